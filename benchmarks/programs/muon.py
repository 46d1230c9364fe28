"""A step of torch.optim.Muon on the matrices of four transformer layers of width 2,048."""

import torch
from harness.arrays import Torch
from harness.program import Setting, Step, main


def build(setting: Setting) -> Step:
    width, layers = setting.size((2048, 4), (32, 1))
    shapes = [(3 * width, width), (width, width), (4 * width, width), (width, 4 * width)] * layers
    # From zero, so that after the first step the weights are the update itself.
    weights = [torch.zeros(shape, device=setting.device, requires_grad=True) for shape in shapes]
    for weight in weights:
        weight.grad = torch.randn_like(weight)
    optimizer = torch.optim.Muon(weights)

    def step() -> list[torch.Tensor]:
        optimizer.step()
        return weights

    return step


if __name__ == "__main__":
    main(build, Torch(), tolerance=5e-2)

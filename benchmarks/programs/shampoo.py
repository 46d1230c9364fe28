"""A step of Shampoo that renews its preconditioners: a transformer layer of width 768 in blocks of 256, in f32."""

import torch
from harness.arrays import Torch
from harness.program import Setting, Step, main


def inverse_fourth_root(matrices: torch.Tensor) -> torch.Tensor:
    values, vectors = torch.linalg.eigh(matrices)
    damped = values + 1e-3 * values[:, -1:]
    return vectors * damped[:, None] ** -0.25 @ vectors.mT


def build(setting: Setting) -> Step:
    width, block = setting.size((768, 256), (32, 16))
    # A layer has 12 times the square of its width in weights.
    weights, left, right = torch.zeros(3, 12 * (width // block) ** 2, block, block, device=setting.device)

    def step() -> torch.Tensor:
        gradients = torch.randn_like(weights)
        left.baddbmm_(gradients, gradients.mT, beta=0.95, alpha=0.05)
        right.baddbmm_(gradients.mT, gradients, beta=0.95, alpha=0.05)
        return weights.sub_(inverse_fourth_root(left) @ gradients @ inverse_fourth_root(right), alpha=1e-3)

    return step


if __name__ == "__main__":
    main(build, Torch(), tolerance=1e-3)

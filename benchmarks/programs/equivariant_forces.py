"""The forces on 2,000 atoms with 30 neighbours each, through an equivariant convolution like NequIP's, in f32."""

import torch
from e3nn import math, nn, o3
from harness.arrays import Torch
from harness.program import Setting, Step, main


def build(setting: Setting) -> Step:
    atoms, neighbours, channels = setting.size((2000, 30, 64), (20, 4, 4))
    irreps = o3.Irreps(f"{channels}x0e + {channels}x1o + {channels}x2e")
    harmonics = o3.SphericalHarmonics(o3.Irreps.spherical_harmonics(2), normalize=True).to(setting.device)
    paths = [
        (i, j, k, "uvu", True)
        for i, (_, feature) in enumerate(irreps)
        for j, (_, harmonic) in enumerate(harmonics.irreps_out)
        for k, (_, output) in enumerate(irreps)
        if output in feature * harmonic
    ]
    product = o3.TensorProduct(irreps, harmonics.irreps_out, irreps, paths, shared_weights=False).to(setting.device)
    radial = nn.FullyConnectedNet([8, 64, 64, product.weight_numel], torch.nn.functional.silu).to(setting.device)
    mix = o3.Linear(irreps, irreps).to(setting.device)
    with torch.device(setting.device):
        positions, features = torch.rand(atoms, 3, requires_grad=True), torch.randn(atoms, irreps.dim)
        targets = torch.arange(atoms).repeat_interleave(neighbours)
        sources = (targets + torch.randint(1, atoms, targets.shape)) % atoms

    def step() -> torch.Tensor:
        bonds = positions[sources] - positions[targets]
        lengths = math.soft_one_hot_linspace(bonds.norm(dim=1), 0, 2, 8, basis="gaussian", cutoff=True)
        messages = product(features[sources], harmonics(bonds), radial(lengths))
        energy = mix(torch.zeros_like(features).index_add(0, targets, messages)).square().sum()
        return -torch.autograd.grad(energy, positions)[0]

    return step


if __name__ == "__main__":
    main(build, Torch(), tolerance=1e-4)

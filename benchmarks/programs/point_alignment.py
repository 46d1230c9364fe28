"""Finds the rotations that align 100,000 pairs of clouds of 32 points, by Kabsch's method in f32."""

import torch
from harness.arrays import Torch
from harness.program import Setting, Step, main


def build(setting: Setting) -> Step:
    with torch.device(setting.device):
        source = torch.randn(setting.size(100_000, 200), 32, 3)
    target = source.roll(1, dims=2) + 0.2 * torch.randn_like(source) + 1

    def step() -> torch.Tensor:
        covariance = (target - target.mean(dim=1, keepdim=True)).mT @ (source - source.mean(dim=1, keepdim=True))
        u, _, vh = torch.linalg.svd(covariance)
        u[:, :, 2] *= torch.linalg.det(u @ vh).sign()[:, None]  # a rotation, never a reflection
        return u @ vh

    return step


if __name__ == "__main__":
    main(build, Torch(), tolerance=1e-4)

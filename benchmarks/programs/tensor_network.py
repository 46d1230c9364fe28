"""A time step of a Heisenberg ring of 64 spins by TEBD, with bonds of dimension 64, in c64."""

import torch
from harness.arrays import Torch
from harness.program import Setting, Step, main


def build(setting: Setting) -> Step:
    sites, bond = setting.size((64, 64), (8, 8))
    with torch.device(setting.device):
        tensors = torch.randn(sites, bond, 2, bond, dtype=torch.complex128) / (2 * bond) ** 0.5
        schmidt = torch.logspace(0, -3, bond, dtype=torch.float64).repeat(sites, 1)  # of the bond left of each site
        identity = torch.eye(4, dtype=torch.complex128)
        # Up to a constant, the Hamiltonian of a pair swaps its spins.
        angle = torch.tensor(0.1, dtype=torch.float64)
        gate = (angle.cos() * identity - 1j * angle.sin() * identity[[0, 2, 1, 3]]).reshape(2, 2, 2, 2)
        even = torch.arange(0, sites, 2)

    def apply_gates(left: torch.Tensor, right: torch.Tensor) -> None:
        pairs = torch.einsum("naib,nbjc->naijc", tensors[left], tensors[right])
        pairs = torch.einsum("klij,naijc->naklc", gate, pairs).reshape(-1, 2 * bond, 2 * bond)
        _, values, vh = torch.linalg.svd(schmidt[left].repeat_interleave(2, dim=1)[..., None] * pairs)
        norms = values[:, :bond].norm(dim=1, keepdim=True)
        schmidt[right] = values[:, :bond] / norms
        tensors[right] = vh[:, :bond].reshape(-1, bond, 2, bond)
        tensors[left] = (pairs @ vh[:, :bond].mH / norms[..., None]).reshape(-1, bond, 2, bond)

    def step() -> torch.Tensor:
        apply_gates(even, even + 1)
        apply_gates(even + 1, (even + 2) % sites)
        return schmidt

    return step


if __name__ == "__main__":
    main(build, Torch(), tolerance=1e-9)

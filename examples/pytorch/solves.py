"""Factorizations and solves: one large system, as in a Gaussian process, and many small ones, as in Kalman filters."""

from functools import partial

import torch
from cases import checksum, report, step_ms


def regress(covariance: torch.Tensor, targets: torch.Tensor) -> torch.Tensor:
    return torch.cholesky_solve(targets, torch.linalg.cholesky(covariance))


def main() -> None:
    torch.manual_seed(0)
    for name, dtype, tolerance, batch, order in [
        ("f64 2048", torch.float64, 1e-12, (), 2048),
        ("f32 20000 of 12", torch.float32, 1e-5, (20_000,), 12),
    ]:
        noise = torch.randn(*batch, order, order, dtype=dtype, device="cuda") / (8 * order**0.5)
        a = noise + noise.mT + torch.eye(order, dtype=dtype, device="cuda")
        b = torch.randn(*batch, order, 1, dtype=dtype, device="cuda")
        for operation, function in {"cholesky_solve": regress, "solve": torch.linalg.solve}.items():
            step = partial(function, a, b)
            report(f"{operation} {name}", step_ms(step, repeats=3), checksum(step()), tolerance)


if __name__ == "__main__":
    main()

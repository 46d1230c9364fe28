"""100,000 small products and triangular solves at once, as in finite elements or Kalman filters."""

from functools import partial

import torch
from cases import checksum, report, step_ms

BATCH = 100_000


def main() -> None:
    torch.manual_seed(0)
    for name, dtype, tolerance in [("f32", torch.float32, 1e-5), ("f64", torch.float64, 1e-13)]:
        for size in (4, 9, 32):
            a, b = torch.randn(2, BATCH, size, size, dtype=dtype, device="cuda")
            lower = a.tril(-1) / size + torch.diag_embed(1 + a.diagonal(dim1=1, dim2=2).abs())
            steps = {
                "bmm": partial(torch.bmm, a, b),
                "solve_triangular": partial(torch.linalg.solve_triangular, lower, b, upper=False),
            }
            for operation, step in steps.items():
                ms = step_ms(step, repeats=5)
                report(f"{operation} {name} {size}", ms, checksum(step()), tolerance)


if __name__ == "__main__":
    main()

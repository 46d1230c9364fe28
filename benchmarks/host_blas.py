#!/usr/bin/env python3
"""Times NumPy's matrix product from host memory. Run it once alone and once under `tilewright run`."""

import argparse
import statistics
import time

import numpy as np


def measure(order: int, dtype: str, repeats: int) -> str:
    random = np.random.default_rng(1)
    a, b = (random.uniform(-1, 1, (order, order)).astype(dtype, copy=False) for _ in range(2))
    product = np.ones_like(a)
    times = []
    for _ in range(1 + repeats):
        start = time.perf_counter()
        np.matmul(a, b, out=product)
        times.append((time.perf_counter() - start) * 1e3)

    # Products with a vector are level 2, which the drop-in leaves to the host's BLAS.
    probe = random.uniform(-1, 1, order).astype(dtype)
    expected = a @ (b @ probe)
    error = np.linalg.norm(product @ probe - expected) / np.linalg.norm(expected)
    if not error < 100 * np.finfo(dtype).eps:
        raise SystemExit(f"order {order}: wrong result, with a relative error of {error:.1e}")
    first, *rest = times
    return f"{order:>6} {first:>9.2f} {statistics.median(rest):>9.2f} {min(rest):>9.2f} {max(rest):>9.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orders", nargs="*", type=int, default=[8192], help="of the square matrices")
    parser.add_argument("--type", default="float64", choices=["float32", "float64", "complex64", "complex128"])
    parser.add_argument("--repeats", type=int, default=5, help="timed calls after the first")
    options = parser.parse_args()
    print(f"{'order':>6} {'first ms':>9} {'median':>9} {'least':>9} {'most':>9}")
    for order in options.orders:
        print(measure(order, options.type, options.repeats), flush=True)


if __name__ == "__main__":
    main()

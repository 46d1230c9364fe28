#!/usr/bin/env python3
"""Times `numpy.linalg.solve`, and the GESV inside it. Run it once alone and once under `tilewright run`.

It needs pip's NumPy. Around its GESV, `solve` makes a transposed copy of the matrix on one core.
"""

import argparse
import ctypes
import statistics
import time
from collections.abc import Callable
from typing import Any

import numpy as np


def numpys_dgesv() -> Any:
    """What NumPy's own call reaches: the dynamic linker looks in preloaded libraries first."""
    for scope in (ctypes.CDLL(None), ctypes.CDLL(np.linalg._umath_linalg.__file__)):
        if function := getattr(scope, "dgesv_64_" if np.__version__.startswith("1.") else "scipy_dgesv_64_", None):
            return function
    raise SystemExit("this NumPy does not have pip's OpenBLAS")


def call_dgesv(a: Any, b: Any) -> tuple[float, Any]:
    """With NumPy's arguments. Returns the time in seconds, and x."""
    factors, x, pivots = a.copy(order="F"), b.copy(), np.empty(len(a), np.int64)
    order, one, info = np.array([len(a)]), np.array([1]), np.array([0])
    arguments = [ctypes.c_void_p(array.ctypes.data) for array in (order, one, factors, order, pivots, x, order, info)]
    dgesv = numpys_dgesv()
    start = time.perf_counter()
    dgesv(*arguments)
    return time.perf_counter() - start, x


def call_solve(a: Any, b: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    x = np.linalg.solve(a, b)
    return time.perf_counter() - start, x


def measure(call: Callable[[Any, Any], tuple[float, Any]], a: Any, b: Any, repeats: int) -> str:
    times = []
    for _ in range(1 + repeats):
        seconds, x = call(a, b)
        times.append(seconds * 1e3)
    error = abs(a @ x - b).max() / (abs(a).sum(axis=1).max() * abs(x).max())
    if not error < len(a) * np.finfo(a.dtype).eps:
        raise SystemExit(f"order {len(a)}: wrong result, with a backward error of {error:.1e}")
    first, *rest = times
    return f"{first:>9.2f} {statistics.median(rest):>9.2f} {min(rest):>9.2f} {max(rest):>9.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("orders", nargs="*", type=int, default=[8192], help="of the square matrices")
    parser.add_argument("--repeats", type=int, default=5, help="timed calls after the first")
    parser.add_argument("--only", choices=["dgesv", "solve"])
    options = parser.parse_args()
    print(f"{'order':>6} {'call':>6} {'first ms':>9} {'median':>9} {'least':>9} {'most':>9}")
    random = np.random.default_rng(1)
    for order in options.orders:
        a, b = random.uniform(-1, 1, (order, order)), random.uniform(-1, 1, order)
        for name, call, layout in (("dgesv", call_dgesv, np.asfortranarray), ("solve", call_solve, np.asarray)):
            if options.only in (None, name):
                print(f"{order:>6} {name:>6} {measure(call, layout(a), b, options.repeats)}", flush=True)


if __name__ == "__main__":
    main()

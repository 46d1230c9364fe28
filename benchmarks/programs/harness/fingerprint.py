"""A few numbers that stand for a large result, so that two processes can compare theirs."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

SUMS = 64


def fingerprint(arrays: Iterable[Any]) -> list[float]:
    """Every element goes into one of the sums with a random sign, which keeps distances between results."""
    random = np.random.default_rng(0)
    sums = np.zeros(SUMS)
    for array in arrays:
        values = np.concatenate([np.ravel(array), np.zeros(-array.size % SUMS, array.dtype)])
        values *= 2 * random.integers(2, size=values.size, dtype=np.int8) - 1
        sums += values.reshape(-1, SUMS).sum(axis=0, dtype=np.float64)
    return sums.tolist()


def difference(expected: list[float], found: list[float]) -> float | None:
    """Relative, in the 2-norm. None where a result is not finite, or the expected one is zero and so proves nothing."""
    distance, size = math.dist(expected, found), math.hypot(*expected)
    return distance / size if math.isfinite(distance) and size > 0 else None

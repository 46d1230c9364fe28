from typing import Any

import numpy as np
from numba import njit, prange

FEATURES = 10
RADIUS = 0.6
LEAST_NEIGHBOURS = 20


@njit(parallel=True)
def connect(points: Any) -> Any:
    adjacent = np.empty((len(points), len(points)), np.bool_)
    for i in prange(len(points)):
        for j in range(len(points)):
            square = 0.0
            for d in range(FEATURES):
                square += (points[i, d] - points[j, d]) ** 2
            adjacent[i, j] = square <= RADIUS**2
    return adjacent


@njit
def flood(adjacent: Any, is_core: Any) -> Any:
    clusters = np.full(len(adjacent), -1)
    for seed in range(len(adjacent)):
        if clusters[seed] >= 0 or not is_core[seed]:
            continue
        pending = [seed]
        while pending:
            core = pending.pop()
            for j in range(len(adjacent)):
                if adjacent[core, j] and clusters[j] < 0:
                    clusters[j] = seed
                    if is_core[j]:
                        pending.append(j)
    return clusters


def compute(xp: Any, parameters: dict[str, int], points: Any) -> dict[str, Any]:
    adjacent = connect(points.reshape(-1, FEATURES))
    return {"clusters": flood(adjacent, adjacent.sum(axis=1) >= LEAST_NEIGHBOURS)}

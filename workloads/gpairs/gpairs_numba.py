from typing import Any

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def count_pairs(p: Any, q: Any, p_weights: Any, q_weights: Any, squared_radii: Any) -> Any:
    by_point = np.zeros((len(p), len(squared_radii)))
    for i in prange(len(p)):
        for j in range(len(q)):
            square = (p[i, 0] - q[j, 0]) ** 2 + (p[i, 1] - q[j, 1]) ** 2 + (p[i, 2] - q[j, 2]) ** 2
            weight = p_weights[i] * q_weights[j]
            for r in range(len(squared_radii)):
                by_point[i, r] += weight * (square <= squared_radii[r])
    return by_point


def compute(
    xp: Any,
    parameters: dict[str, int],
    first: Any,
    second: Any,
    first_weights: Any,
    second_weights: Any,
    squared_radii: Any,
) -> dict[str, Any]:
    by_point = count_pairs(first.reshape(-1, 3), second.reshape(-1, 3), first_weights, second_weights, squared_radii)
    return {"counts": by_point.sum(axis=0)}

from typing import Any

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def distances_of(p: Any, q: Any) -> Any:
    distances = np.empty((len(p), len(q)), p.dtype)
    for i in prange(len(p)):
        for j in range(len(q)):
            distances[i, j] = np.sqrt((p[i, 0] - q[j, 0]) ** 2 + (p[i, 1] - q[j, 1]) ** 2 + (p[i, 2] - q[j, 2]) ** 2)
    return distances


def compute(xp: Any, parameters: dict[str, int], first: Any, second: Any) -> dict[str, Any]:
    return {"distances": distances_of(first.reshape(-1, 3), second.reshape(-1, 3))}

from typing import Any

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def lengths_of(points: Any) -> Any:
    lengths = np.empty(len(points), points.dtype)
    for i in prange(len(points)):
        lengths[i] = np.sqrt(points[i, 0] ** 2 + points[i, 1] ** 2 + points[i, 2] ** 2)
    return lengths


def compute(xp: Any, parameters: dict[str, int], points: Any) -> dict[str, Any]:
    return {"lengths": lengths_of(points.reshape(-1, 3))}

from typing import Any

import numpy as np
from numba import njit, prange

CENTROIDS = 10
SHARES = 64


@njit(parallel=True)
def add_up_members(points: Any, centroids: Any) -> Any:
    sums = np.zeros((SHARES, CENTROIDS, 3))
    for share in prange(SHARES):
        for i in range(len(points) * np.int64(share) // SHARES, len(points) * (np.int64(share) + 1) // SHARES):
            nearest, least = 0, np.inf
            for c in range(CENTROIDS):
                square = (points[i, 0] - centroids[c, 0]) ** 2 + (points[i, 1] - centroids[c, 1]) ** 2
                if square < least:
                    nearest, least = c, square
            sums[share, nearest, 0] += points[i, 0]
            sums[share, nearest, 1] += points[i, 1]
            sums[share, nearest, 2] += 1
    return sums


def compute(xp: Any, parameters: dict[str, int], points: Any) -> dict[str, Any]:
    points = points.reshape(-1, 2)
    centroids = points[:CENTROIDS].copy()
    for _ in range(parameters["iterations"]):
        sums = add_up_members(points, centroids).sum(axis=0)
        np.divide(sums[:, :2], sums[:, 2:], out=centroids, where=sums[:, 2:] > 0)
    return {"centroids": centroids}

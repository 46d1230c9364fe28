from typing import Any

CENTROIDS = 10


def compute(xp: Any, parameters: dict[str, int], points: Any) -> dict[str, Any]:
    x, y = points.reshape(-1, 2).T
    centroids = points.reshape(-1, 2)[:CENTROIDS]
    for _ in range(parameters["iterations"]):
        nearest = ((x[:, None] - centroids[:, 0]) ** 2 + (y[:, None] - centroids[:, 1]) ** 2).argmin(axis=1)
        members = xp.bincount(nearest, minlength=CENTROIDS)[:, None]
        sums = xp.stack([xp.bincount(nearest, axis, minlength=CENTROIDS) for axis in (x, y)], axis=1)
        centroids = xp.where(members > 0, sums / xp.maximum(members, 1), centroids).astype(points.dtype)
    return {"centroids": centroids}

from typing import Any

FEATURES = 10
RADIUS = 0.6
LEAST_NEIGHBOURS = 20


def compute(xp: Any, parameters: dict[str, int], points: Any) -> dict[str, Any]:
    points = points.reshape(-1, FEATURES)
    count = len(points)
    norms = (points * points).sum(axis=1)
    adjacent = norms[:, None] + norms - 2 * points @ points.T <= RADIUS**2
    is_core = adjacent.sum(axis=1) >= LEAST_NEIGHBOURS
    names = xp.where(is_core, xp.arange(count, dtype=xp.int32), count)
    while True:
        reached = xp.where(adjacent, names, count).min(axis=1)
        renamed = xp.where(is_core, reached, count)
        if (renamed == names).all():
            return {"clusters": xp.where(reached < count, reached, -1)}
        names = renamed

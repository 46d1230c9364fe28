from typing import Any

PAIRS_AT_ONCE = 1 << 22


def compute(
    xp: Any,
    parameters: dict[str, int],
    first: Any,
    second: Any,
    first_weights: Any,
    second_weights: Any,
    squared_radii: Any,
) -> dict[str, Any]:
    p, q = first.reshape(-1, 3), second.reshape(-1, 3)
    shells = xp.zeros(len(squared_radii) + 1)
    rows = max(PAIRS_AT_ONCE // len(q), 1)
    for start in range(0, len(p), rows):
        some = slice(start, start + rows)
        squares = (p[some] ** 2).sum(axis=1)[:, None] + (q**2).sum(axis=1) - 2 * p[some] @ q.T
        weights = first_weights[some, None] * second_weights
        shells += xp.bincount(xp.searchsorted(squared_radii, squares.ravel()), weights.ravel(), minlength=len(shells))
    return {"counts": xp.cumsum(shells[:-1])}

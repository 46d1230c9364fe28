from typing import Any


def compute(xp: Any, parameters: dict[str, int], first: Any, second: Any) -> dict[str, Any]:
    p, q = first.reshape(-1, 3), second.reshape(-1, 3)
    squares = (-2 * p) @ q.T
    squares += (p * p).sum(axis=1)[:, None]
    squares += (q * q).sum(axis=1)
    return {"distances": xp.sqrt(xp.maximum(squares, 0, out=squares), out=squares)}

from typing import Any


def compute(xp: Any, parameters: dict[str, int], points: Any) -> dict[str, Any]:
    x, y, z = points.reshape(-1, 3).T
    return {"lengths": xp.sqrt(x * x + y * y + z * z)}

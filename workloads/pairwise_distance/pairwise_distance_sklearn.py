from typing import Any

from sklearn.metrics import pairwise_distances


def compute(xp: Any, parameters: dict[str, int], first: Any, second: Any) -> dict[str, Any]:
    return {"distances": pairwise_distances(first.reshape(-1, 3), second.reshape(-1, 3))}

from typing import Any

FEATURES = 128
COMPONENTS = 2


def compute(xp: Any, parameters: dict[str, int], data: Any) -> dict[str, Any]:
    data = data.reshape(-1, FEATURES)
    centred = data - data.mean(axis=0, dtype=xp.float64).astype(data.dtype)
    variances, vectors = xp.linalg.eigh(centred.T @ centred / (len(data) - 1))
    loadings = vectors[:, ::-1][:, :COMPONENTS]
    return {"variances": variances[::-1][:COMPONENTS], "scores": centred @ (loadings * xp.sign(loadings[0]))}

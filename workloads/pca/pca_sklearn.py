from typing import Any

from sklearn.decomposition import PCA

FEATURES = 128
COMPONENTS = 2


def compute(xp: Any, parameters: dict[str, int], data: Any) -> dict[str, Any]:
    model = PCA(COMPONENTS)
    scores = model.fit_transform(data.reshape(-1, FEATURES))
    return {"variances": model.explained_variance_, "scores": scores * xp.sign(model.components_[:, 0])}

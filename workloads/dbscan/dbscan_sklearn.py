from typing import Any

from sklearn.cluster import DBSCAN

FEATURES = 10
RADIUS = 0.6
LEAST_NEIGHBOURS = 20


def compute(xp: Any, parameters: dict[str, int], points: Any) -> dict[str, Any]:
    model = DBSCAN(RADIUS, min_samples=LEAST_NEIGHBOURS, n_jobs=-1).fit(points.reshape(-1, FEATURES))
    cores = model.core_sample_indices_
    _, first = xp.unique(model.labels_[cores], return_index=True)
    return {"clusters": xp.append(cores[first], -1)[model.labels_]}

from typing import Any

from sklearn.cluster import KMeans

CENTROIDS = 10


def compute(xp: Any, parameters: dict[str, int], points: Any) -> dict[str, Any]:
    points = points.reshape(-1, 2)
    model = KMeans(CENTROIDS, init=points[:CENTROIDS], n_init=1, max_iter=parameters["iterations"], tol=0)
    return {"centroids": model.fit(points).cluster_centers_}

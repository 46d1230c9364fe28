from typing import Any

from sklearn.neighbors import KNeighborsClassifier

FEATURES = 16
NEIGHBOURS = 5


def compute(xp: Any, parameters: dict[str, int], training: Any, labels: Any, queries: Any) -> dict[str, Any]:
    model = KNeighborsClassifier(NEIGHBOURS, algorithm="brute").fit(training.reshape(-1, FEATURES), labels)
    return {"classes": model.predict(queries.reshape(-1, FEATURES))}

from typing import Any

FEATURES = 16
NEIGHBOURS = 5
CLASSES = 3
QUERIES_AT_ONCE = 1 << 15


def compute(xp: Any, parameters: dict[str, int], training: Any, labels: Any, queries: Any) -> dict[str, Any]:
    training, queries = training.reshape(-1, FEATURES), queries.reshape(-1, FEATURES)
    norms = (training * training).sum(axis=1)
    classes = []
    for start in range(0, len(queries), QUERIES_AT_ONCE):
        scores = norms - 2 * queries[start : start + QUERIES_AT_ONCE] @ training.T
        nearest = xp.argpartition(scores, NEIGHBOURS - 1, axis=1)[:, :NEIGHBOURS]
        votes = (labels[nearest][:, :, None] == xp.arange(CLASSES)).sum(axis=1)
        classes.append(votes.argmax(axis=1))
    return {"classes": xp.concatenate(classes)}

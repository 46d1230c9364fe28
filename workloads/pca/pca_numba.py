from typing import Any

import numpy as np
from numba import njit, prange

FEATURES = 128
COMPONENTS = 2
SHARES = 16


@njit(parallel=True)
def scatter_by_share(centred: Any) -> Any:
    lower = np.zeros((SHARES, FEATURES, FEATURES))
    for share in prange(SHARES):
        for row in range(np.int64(share), len(centred), SHARES):
            for i in range(FEATURES):
                value = centred[row, i]
                for j in range(i + 1):
                    lower[share, i, j] += value * centred[row, j]
    return lower


@njit(parallel=True, fastmath={"reassoc"})
def project(centred: Any, loadings: Any) -> Any:
    scores = np.empty((len(centred), COMPONENTS), centred.dtype)
    for row in prange(len(centred)):
        for c in range(COMPONENTS):
            score = 0.0
            for i in range(FEATURES):
                score += centred[row, i] * loadings[i, c]
            scores[row, c] = score
    return scores


def compute(xp: Any, parameters: dict[str, int], data: Any) -> dict[str, Any]:
    data = data.reshape(-1, FEATURES)
    centred = data - data.mean(axis=0, dtype=np.float64).astype(data.dtype)
    variances, vectors = np.linalg.eigh(scatter_by_share(centred).sum(axis=0) / (len(data) - 1), UPLO="L")
    loadings = vectors[:, ::-1][:, :COMPONENTS]
    return {"variances": variances[::-1][:COMPONENTS], "scores": project(centred, loadings * np.sign(loadings[0]))}

from typing import Any

import numpy as np
from numba import njit, prange


@njit(parallel=True)
def generate(polar: Any, azimuth: Any, energy: Any) -> Any:
    momenta = np.empty((len(polar), 4), polar.dtype)
    for i in prange(len(polar)):
        cosine = 2 * polar[i] - 1
        angle = 2 * np.pi * azimuth[i]
        size = -np.log(energy[i])
        across = size * np.sqrt(1 - cosine * cosine)
        momenta[i, 0] = size
        momenta[i, 1] = across * np.sin(angle)
        momenta[i, 2] = across * np.cos(angle)
        momenta[i, 3] = size * cosine
    return momenta


def compute(xp: Any, parameters: dict[str, int], polar: Any, azimuth: Any, energy: Any) -> dict[str, Any]:
    return {"momenta": generate(polar, azimuth, energy)}

from typing import Any


def compute(xp: Any, parameters: dict[str, int], polar: Any, azimuth: Any, energy: Any) -> dict[str, Any]:
    cosine = 2 * polar - 1
    angle = 2 * xp.pi * azimuth
    size = -xp.log(energy)
    across = size * xp.sqrt(1 - cosine * cosine)
    return {"momenta": xp.stack([size, across * xp.sin(angle), across * xp.cos(angle), size * cosine], axis=1)}

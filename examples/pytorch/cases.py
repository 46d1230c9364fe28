"""What the example programs share: timing a step, and a report that `compare.py` reads."""

import json
import statistics
import time
from collections.abc import Callable

import torch

SAMPLES = 15


def step_ms(step: Callable[[], object], repeats: int) -> float:
    """The median wall-clock time of a step, after one sample's worth of warm-up."""
    samples = []
    for _ in range(1 + SAMPLES):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(repeats):
            step()
        torch.cuda.synchronize()
        samples.append((time.perf_counter() - start) * 1e3 / repeats)
    return statistics.median(samples[1:])


def checksum(result: torch.Tensor) -> list[float]:
    """Sixteen sums of all elements with random signs, so that errors cannot cancel or hide."""
    values = result.detach().flatten().double()
    generator = torch.Generator(values.device).manual_seed(1)
    signs = (torch.randint(2, values.shape, generator=generator, device=values.device) * 2 - 1 for _ in range(16))
    return [float((values * sign).sum()) for sign in signs]


def report(case: str, ms: float, sums: list[float], tolerance: float) -> None:
    """Prints a JSON line. Rounding explains a relative difference in `sums` up to `tolerance`."""
    print(json.dumps({"case": case, "ms": ms, "tolerance": tolerance, "checksum": sums}), flush=True)

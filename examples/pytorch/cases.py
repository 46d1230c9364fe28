"""What the example programs share: timing a step, and a report that `compare.py` reads."""

import json
import time
from collections.abc import Callable

import torch

SAMPLES = 25


def step_ms(step: Callable[[], object], repeats: int) -> float:
    """A step's wall-clock time in the fastest sample. A step that the host bounds meets much noise, which only adds."""
    samples = []
    for _ in range(SAMPLES):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(repeats):
            step()
        torch.cuda.synchronize()
        samples.append((time.perf_counter() - start) * 1e3 / repeats)
    return min(samples)


def checksum(result: torch.Tensor) -> list[float]:
    """Sixteen sums of all elements with random signs, so that errors cannot cancel or hide."""
    values = result.detach().flatten().double()
    generator = torch.Generator(values.device).manual_seed(1)
    signs = (torch.randint(2, values.shape, generator=generator, device=values.device) * 2 - 1 for _ in range(16))
    return [float((values * sign).sum()) for sign in signs]


def report(case: str, ms: float, sums: list[float], tolerance: float) -> None:
    """Prints a JSON line. Rounding explains a relative difference in `sums` up to `tolerance`."""
    print(json.dumps({"case": case, "ms": ms, "tolerance": tolerance, "checksum": sums}), flush=True)

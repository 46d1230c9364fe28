"""How long the GPU is busy. PyTorch's profiler sees every kernel of the process, whichever library launched it."""

import json
import math
import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

DEVICE_WORK = ("kernel", "gpu_memcpy", "gpu_memset")
LISTED_KERNELS = 24


def summarize(events: list[Any], steps: int) -> dict[str, Any]:
    """A step's share of a trace. Work that overlaps counts once towards `ms`."""
    work = sorted((event for event in events if event.get("cat") in DEVICE_WORK), key=lambda event: event["ts"])
    busy_us, busy_until = 0.0, -math.inf
    kernels: Counter[str] = Counter()
    for event in work:
        end = event["ts"] + event["dur"]
        busy_us += max(0, end - max(event["ts"], busy_until))
        busy_until = max(busy_until, end)
        kernels[event["name"][:120]] += event["dur"]
    return {
        "ms": busy_us / steps / 1e3,
        "kernels": {name: us / steps / 1e3 for name, us in kernels.most_common(LISTED_KERNELS)},
    }


def profile(take_steps: Callable[[int], object], steps: int) -> dict[str, Any]:
    import torch

    # `torch.profiler` would first spend many seconds on importing PyTorch's compiler.
    with torch.autograd.profiler.profile(use_cpu=False, use_device="cuda", use_kineto=True) as profiler:
        take_steps(steps)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trace.json")
        profiler.export_chrome_trace(str(path))
        return summarize(json.loads(path.read_text())["traceEvents"], steps)

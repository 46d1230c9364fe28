"""The `main` of every program. It knows nothing of Tilewright."""

import argparse
import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from harness import gpu_time
from harness.arrays import Arrays
from harness.fingerprint import fingerprint

# Returns a real array or a list of them. Where a factorization leaves signs free, these must not depend on them.
Step = Callable[[], Any]
Size = TypeVar("Size")

LEAST_STEPS = 3
LEAST_MS = 1000


@dataclass
class Setting:
    device: str
    is_small: bool

    def size(self, full: Size, small: Size) -> Size:
        return small if self.is_small else full


class Program:
    """The public methods are the requests that the runner may make."""

    def __init__(self, build: Callable[[Setting], Step], arrays: Arrays, tolerance: float, setting: Setting) -> None:
        self.build, self.arrays, self.tolerance, self.setting = build, arrays, tolerance, setting

    def start(self) -> dict[str, Any]:
        """Only the first step's result is compared, since a training run amplifies its rounding errors."""
        self.arrays.start(self.setting.device)
        self.step = self.build(self.setting)
        result = self.step()
        arrays = result if isinstance(result, list) else [result]
        return {"fingerprint": fingerprint(map(self.arrays.to_numpy, arrays)), "tolerance": self.tolerance}

    def wall_ms(self, steps: int) -> float:
        begin = time.perf_counter()
        for _ in range(steps):
            result = self.step()
        self.arrays.wait(result)
        return (time.perf_counter() - begin) * 1e3 / steps

    def gpu(self, steps: int) -> dict[str, Any]:
        return gpu_time.profile(self.wall_ms, steps)

    def by_itself(self) -> dict[str, Any]:
        self.start()
        times: list[float] = []
        while len(times) < LEAST_STEPS or sum(times) < LEAST_MS:
            times.append(self.wall_ms(1))
        return {"steps": 1 + len(times), "step_ms": statistics.median(times)}


def main(build: Callable[[Setting], Step], arrays: Arrays, tolerance: float) -> None:
    """`tolerance` is the relative difference between two runs' results that rounding can explain."""
    parser = argparse.ArgumentParser(description=build.__globals__["__doc__"])
    parser.add_argument("--small", action="store_true", help="at a size that a CPU can run")
    parser.add_argument("--cpu", action="store_true", help="without a GPU")
    parser.add_argument("--serve", action="store_true", help="answer the runner's requests on standard input")
    options = parser.parse_args()
    program = Program(build, arrays, tolerance, Setting("cpu" if options.cpu else "cuda", options.small))

    with os.fdopen(os.dup(1), "w", buffering=1) as answers:
        os.dup2(2, 1)  # what a library prints must not pass for an answer
        for request, *arguments in map(json.loads, sys.stdin) if options.serve else [["by_itself"]]:
            print(json.dumps(getattr(program, request)(*arguments)), file=answers)

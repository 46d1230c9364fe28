#!/usr/bin/env python3
"""What the drop-ins add to programs that only loop over tiny host calls. Start this script under `tilewright run`.

NumPy and PyTorch call BLAS or LAPACK once for each matrix of a stack. Each round times them in a process alone and in
one with the drop-ins, on one thread. The best time of all rounds counts.
"""

import argparse
import importlib.util
import json
import os
import subprocess
import sys
import time
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np

STACK = 20_000


def steps_of(order: int) -> dict[str, Callable[[], object]]:
    a = np.random.default_rng(1).standard_normal((STACK, order, order))
    a = a @ a.transpose(0, 2, 1) + np.eye(order)
    stacks = {np: (a, a + 1)}
    if importlib.util.find_spec("torch"):
        torch = importlib.import_module("torch")
        stacks[torch] = (torch.from_numpy(a), torch.from_numpy(a + 1))
    steps: dict[str, Callable[[], object]] = {}
    for library, (left, right) in stacks.items():
        steps[f"{library.__name__} matmul"] = partial(library.matmul, left, right)
        steps[f"{library.__name__} solve"] = partial(library.linalg.solve, left, right[..., :1])
        for name in ("cholesky", "eigh"):
            steps[f"{library.__name__} {name}"] = partial(getattr(library.linalg, name), left)
    return steps


def nanoseconds_of(step: Callable[[], object]) -> float:
    return min(timeit.repeat(step, timer=time.process_time, number=1, repeat=9)) / STACK * 1e9


def times_in_child(order: int, variables: dict[str, str]) -> dict[str, float]:
    command = [sys.executable, __file__, "--order", str(order), "--once"]
    times: dict[str, float] = json.loads(subprocess.check_output(command, env=variables))
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--order", type=int, default=3)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--once", action="store_true", help="print this process's times as JSON")
    options = parser.parse_args()
    if options.once:
        print(json.dumps({name: nanoseconds_of(step) for name, step in steps_of(options.order).items()}))
        return
    if "LD_PRELOAD" not in os.environ:
        parser.error("run it as: tilewright run -- tiny_calls.py")
    preloaded = dict(os.environ, OMP_NUM_THREADS="1")
    plain = {name: value for name, value in preloaded.items() if name != "LD_PRELOAD"}
    rounds = [[times_in_child(options.order, one) for one in (plain, preloaded)] for _ in range(options.rounds)]
    print(f"{'ns a matrix':16}{'alone':>9}{'under run':>11}{'ratio':>7}")
    for name in rounds[0][0]:
        alone, with_them = (min(times[side][name] for times in rounds) for side in (0, 1))
        print(f"{name:16}{alone:9.1f}{with_them:11.1f}{with_them / alone:7.2f}")


if __name__ == "__main__":
    main()

"""Runs a workload's Python version: run_python.py numpy|cupy FILE.

FILE defines `compute(xp, parameters, **inputs)`, which gets the array library, the size's parameters and each input
as a flat array, and returns the outputs by name.
"""

import importlib
import os
import runpy
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

SKIPPED = 77


def use_cuda_device(cupy: Any) -> Callable[[], None]:
    """Selects the device that the harness was given, and returns a function that waits for it."""
    backend, _, index = os.environ["TILEWRIGHT_DEVICE"].partition(":")
    if backend != "cuda":
        sys.exit(SKIPPED)
    device = cupy.cuda.Device(int(index))
    device.use()
    return device.synchronize


def main(library: str, file: str) -> None:
    xp = importlib.import_module(library)
    numpy = importlib.import_module("numpy")
    compute = runpy.run_path(file)["compute"]
    wait = use_cuda_device(xp) if library == "cupy" else lambda: None

    dtype = {"f32": numpy.float32, "f64": numpy.float64}[os.environ["WORKLOAD_TYPE"]]
    pairs = (pair.split("=") for pair in os.environ["WORKLOAD_PARAMETERS"].split(",") if pair)
    parameters = {name: int(value) for name, value in pairs}
    paths = Path(os.environ["WORKLOAD_INPUTS"]).glob("*.bin")
    inputs = {path.stem: xp.asarray(numpy.fromfile(path, dtype)) for path in paths}

    times = []
    outputs: dict[str, Any] = {}
    for _ in range(1 + int(os.environ["WORKLOAD_REPEATS"])):
        outputs.clear()  # they may be large
        start = time.perf_counter()
        outputs = compute(xp, parameters, **inputs)
        wait()
        times.append((time.perf_counter() - start) * 1e6)

    folder = Path(os.environ["WORKLOAD_OUTPUTS"])
    for name, array in outputs.items():
        numpy.asarray(array.get() if library == "cupy" else array, dtype).tofile(folder / f"{name}.bin")
    (folder / "times.txt").write_text("".join(f"{us}\n" for us in times[1:]))


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except ModuleNotFoundError:
        sys.exit(SKIPPED)

#!/usr/bin/env python3
"""Measures what `tilewright profile` costs a program of short kernels, in time and in memory."""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path


@dataclass
class Run:
    us_per_kernel: float
    program_mib: float
    outer_mib: float
    """The peak of the process that was started: the profiler, if there is one."""


def peak_mib(process: int) -> float:
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return max((int(line.split()[1]) / 1024 for line in lines if line.startswith(("VmHWM", "VmRSS"))), default=0)


def run(command: list[str]) -> Run:
    outer_mib = 0.0
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        while process.poll() is None:
            outer_mib = max(outer_mib, peak_mib(process.pid))
            time.sleep(0.02)
        output, _ = process.communicate()
    if process.returncode != 0:
        raise SystemExit(f"{' '.join(command)} ended with status {process.returncode}")
    microseconds, kibibytes = output.split()
    return Run(float(microseconds), int(kibibytes) / 1024, outer_mib)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("api", choices=["cuda", "opencl"])
    parser.add_argument("--build", type=Path, default=Path("build"), help="a build with tests")
    parser.add_argument("--rounds", type=int, default=7, help="pairs of timed runs")
    parser.add_argument("--kernels", type=int, default=20_000, help="in each timed run")
    parser.add_argument("--many", type=int, default=1_000_000, help="kernels in the run that measures memory")
    arguments = parser.parse_args()

    with tempfile.NamedTemporaryFile("r") as report:
        profiler = [str(arguments.build / "bin/tilewright"), "profile", "--json", report.name, "--"]

        def program(kernels: int, steps: int) -> list[str]:
            return [str(arguments.build / f"bin/short_kernels_{arguments.api}"), str(kernels), str(steps)]

        def last_report(field: str) -> float:
            return float(json.loads(Path(report.name).read_text())["kernels"][0][field])

        run(profiler + program(500, 10_000))
        steps = round(10_000 * 20 / last_report("least_us"))
        timed = program(arguments.kernels, steps)
        pairs = [(run(timed), run(profiler + timed)) for _ in range(arguments.rounds)]
        slowdowns = [100 * (profiled.us_per_kernel / alone.us_per_kernel - 1) for alone, profiled in pairs]
        print(
            f"kernels of {last_report('least_us'):.1f} us, "
            f"one every {statistics.median(alone.us_per_kernel for alone, _ in pairs):.1f} us alone: "
            f"slowed by {statistics.median(slowdowns):.1f}% ({min(slowdowns):.1f} to {max(slowdowns):.1f})",
            flush=True,
        )
        many = run(profiler + program(arguments.many, 1))
        print(
            f"{last_report('calls'):.0f} kernels: {many.program_mib - pairs[0][0].program_mib:.1f} MiB more "
            f"in the program, and {many.outer_mib:.1f} MiB in the profiler"
        )


if __name__ == "__main__":
    main()

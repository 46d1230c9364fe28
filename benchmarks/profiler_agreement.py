#!/usr/bin/env python3
"""Compares `tilewright profile` with other tools that measure the same program. Exits with 1 where they differ."""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

COUNTERS = ["dram__bytes_read.sum", "dram__bytes_write.sum", "lts__t_bytes.sum"]
INSTRUCTIONS = {"all": "smsp__inst_executed.sum", "all, by thread": "smsp__thread_inst_executed.sum"}


def output_of(command: list[str], **variables: str) -> str:
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables, check=False)
    if done.returncode != 0:
        raise SystemExit(f"{' '.join(command)} ended with status {done.returncode}\n{done.stderr[-2000:]}")
    return done.stdout


def profile(tool: str, arguments: list[str], **variables: str) -> Any:
    report = json.loads(output_of([tool, "profile", "--json", "-", *arguments], **variables))
    for notice in report["notices"]:
        print("notice:", notice)
    return report


def agree(what: str, ours: float, theirs: float, percent: float) -> bool:
    difference = 100 * (ours - theirs) / max(theirs, 1)
    holds = abs(difference) <= percent
    print(f"{'ok     ' if holds else 'DIFFERS'} {what}: {ours:.0f} against {theirs:.0f} ({difference:+.2f}%)")
    return holds


def compare_kernels(ours: Iterable[tuple[str, float]], theirs: Iterable[tuple[str, float]]) -> bool:
    """Each side has a name and microseconds for every run of a kernel."""
    runs: dict[str, tuple[list[float], list[float]]] = defaultdict(lambda: ([], []))
    for side, kernels in enumerate((ours, theirs)):
        for name, microseconds in kernels:
            runs[name][side].append(microseconds)
    checks = [agree(name[:80], len(a), len(b), 0) for name, (a, b) in runs.items() if len(a) != len(b)]
    counts = [sum(len(pair[side]) for pair in runs.values()) for side in (0, 1)]
    times = [sum(sum(pair[side]) for pair in runs.values()) for side in (0, 1)]
    checks.append(agree(f"runs of {len(runs)} kernels", counts[0], counts[1], 0))
    checks.append(agree("their microseconds", times[0], times[1], 3))
    return bool(runs) and all(checks)


def slices(trace: Path, category: str) -> list[Any]:
    events = json.loads(trace.read_text())["traceEvents"]
    return [event for event in events if event.get("cat") == category and event["ph"] == "X"]


def against_pocl(tool: str, program: list[str], folder: Path) -> bool:
    """PoCL logs every event of the same run."""
    trace, log = folder / "trace.json", folder / "pocl.log"
    profile(tool, ["--trace", str(trace), "--", *program], POCL_TRACING="text", POCL_TRACING_OPT=str(log))
    started: dict[str, int] = {}
    theirs = []
    for line in log.read_text().splitlines():
        if "| ndrange_kernel |" not in line:
            continue
        time, event, _, _, _, status, *rest = (field.strip() for field in line.split("|"))
        if status == "running":
            started[event] = int(time)
        elif status == "complete":
            theirs.append((rest[-1].removeprefix("name="), (int(time) - started.pop(event)) / 1000))
    return compare_kernels(((each["name"], each["dur"]) for each in slices(trace, "kernel")), theirs)


def against_pytorch(tool: str, _program: list[str], folder: Path) -> bool:
    """CUPTI serves one tool, so the same steps are run under each."""
    steps = [sys.executable, str(Path(__file__).parent.parent / "examples/profile/training_steps.py")]
    trace, torch_trace = folder / "trace.json", folder / "torch.json"
    report = profile(tool, ["--trace", str(trace), "--", *steps])
    output_of([*steps, str(torch_trace)])
    for row in report["matrix_calls"][:3]:
        print("matrix call:", *(f"{key}={value}" for key, value in row.items()))
    (window,) = (each for each in slices(trace, "range") if each["name"] == "measured")
    ours = (each for each in slices(trace, "kernel") if 0 <= each["ts"] - window["ts"] <= window["dur"])
    return compare_kernels(
        ((each["name"], each["dur"]) for each in ours),
        ((each["name"], each["dur"]) for each in slices(torch_trace, "kernel")),
    )


def against_ncu(tool: str, program: list[str], folder: Path) -> bool:
    """Compares sums over all kernels. Like us, ncu is to leave the caches and the clocks alone."""
    log = folder / "ncu.csv"
    names = ",".join([*COUNTERS, *INSTRUCTIONS.values()])
    flags = ["--cache-control", "none", "--clock-control", "none", "--print-units", "base", "--csv"]
    output_of(["ncu", *flags, "--metrics", names, "--log-file", str(log), *program])
    theirs: dict[str, float] = defaultdict(float)
    for row in csv.DictReader(line for line in log.read_text().splitlines() if line.startswith('"')):
        theirs[row["Metric Name"]] += float(row["Metric Value"].replace(",", ""))

    report = profile(tool, ["--instructions", "--metrics", ",".join(COUNTERS), "--", *program])
    ours: dict[str, float] = defaultdict(float)
    for row in report["metrics"] + report["instructions"]:
        ours[row.get("metric") or INSTRUCTIONS.get(row["class"], "")] += row["count"] * row["mean"]
    checks = [agree(name, ours[name], value, 5) for name, value in theirs.items()]
    return bool(checks) and all(checks)


def main() -> None:
    peers = {"pocl": against_pocl, "pytorch": against_pytorch, "ncu": against_ncu}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default="build/bin/tilewright")
    parser.add_argument("peer", choices=peers)
    parser.add_argument("program", nargs=argparse.REMAINDER, help="for pocl and ncu")
    arguments = parser.parse_args()
    if arguments.peer != "pytorch" and not arguments.program:
        parser.error(f"{arguments.peer} needs a program to run")
    with tempfile.TemporaryDirectory() as folder:
        sys.exit(0 if peers[arguments.peer](arguments.tool, arguments.program, Path(folder)) else 1)


if __name__ == "__main__":
    main()

"""Tunes whole programs, times each by itself and under `tilewright run`, and compares their results.

Each program's record is written as it comes, and replaces the one that the file had.
Exits with 1 if a program failed, ran out of time or gave different results.
"""

import argparse
import asyncio
import json
import math
import os
import signal
import subprocess
import sys
import time
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

from harness import report
from harness.catalog import NAMES, PACKAGES
from harness.measure import Failure, Method, Record, measure


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        "python3 benchmarks/programs", description=__doc__, epilog=f"programs: {' '.join(NAMES)}"
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="PROGRAM", help="default: all")
    add("--json", type=Path, required=True, metavar="FILE", help="the results")
    add("--chart", type=Path, metavar="FILE", help="also draw them, as SVG")
    add("--show", action="store_true", help="measure nothing; only print and draw the results")
    add("--missing", action="store_true", help="leave out the programs that have good results already")
    add("--small", action="store_true", help="at sizes that a CPU can run")
    add("--cpu", action="store_true", help="without a GPU")
    add("--wall-only", action="store_true", help="without GPU time, for a machine that forbids profiling")
    add("--budget", type=float, default=20, metavar="SECONDS", help="for tuning a program, or 0 (default: 20)")
    add("--rounds", type=int, default=1, metavar="N", help="fresh pairs of processes (default: 1)")
    add("--turns", type=int, default=6, metavar="N", help="samples from each process (default: 6)")
    add("--timeout", type=float, default=180, metavar="SECONDS", help="for a program, beside its budget (default: 180)")
    add("--stop-after", type=float, default=math.inf, metavar="SECONDS", help="for everything")
    add("--store", type=Path, metavar="FILE", help="default: the results' name, with .db added")
    add("--tilewright", default="tilewright", metavar="PATH", help="the command")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"no such program: {' '.join(sorted(unknown))}; --help lists them")
    if min(options.rounds, options.turns, options.timeout, options.stop_after) <= 0 or options.budget < 0:
        parser.error("counts and times must be positive")
    return options


def describe_machine(options: argparse.Namespace) -> dict[str, Any]:
    devices = json.loads(subprocess.check_output([options.tilewright, "devices", "--json", "-"]))["devices"]
    names = [device["name"] for device in devices if device["id"].startswith("opencl" if options.cpu else "cuda")]
    if not names:
        raise Failure(f"`tilewright devices` lists no {'OpenCL device' if options.cpu else 'GPU; try --cpu --small'}")
    return {"device": names[0], "small": options.small}


def installed_versions() -> dict[str, str]:
    found = {package.name.replace("_", "-"): package.version for package in distributions()}
    return {name: found[name] for name in sorted(found) if name.partition("-cuda")[0] in PACKAGES}


def read_results(path: Path) -> dict[str, Any]:
    try:
        results = json.loads(path.read_text())
    except ValueError:
        results = None
    if not isinstance(results, dict) or not {"device", "small", "programs"} <= results.keys():
        raise Failure(f"{path} is not a file of this command's results")
    return results


def save(results: dict[str, Any], path: Path) -> None:
    draft = path.with_name(path.name + ".part")
    draft.write_text(json.dumps(results, indent=1, allow_nan=False) + "\n")
    draft.replace(path)


async def measure_programs(options: argparse.Namespace, results: dict[str, Any]) -> None:
    store = options.store or Path(f"{options.json}.db")
    with_gpu_time = not (options.cpu or options.wall_only)
    method = Method(options.tilewright, store, options.budget, options.rounds, options.turns, with_gpu_time)
    flags = ["--small"] * options.small + ["--cpu"] * options.cpu
    deadline = time.monotonic() + options.stop_after
    limit = options.budget + options.timeout
    for name in options.names or NAMES:
        if options.missing and not report.trouble(results["programs"].get(name)):
            continue
        print(f"== {name}", file=sys.stderr, flush=True)
        program = [sys.executable, str(Path(__file__).with_name(f"{name}.py")), *flags]
        record: Record = {}
        begin = time.monotonic()
        try:
            await asyncio.wait_for(measure(program, method, record), min(limit, deadline - begin))
        except Failure as failure:
            record["error"] = str(failure)
        except asyncio.TimeoutError:
            if deadline - begin < limit:
                print(f"stopped before the end of {name}; --missing goes on from here", file=sys.stderr)
                return
            record["error"] = f"it took more than {limit:g} s"
        results["programs"][name] = record | {"seconds": time.monotonic() - begin}
        save(results, options.json)
        print(f"== {name}: {report.trouble(record) or format(record['wall']['speedup'], '.2f')}", file=sys.stderr)


def interrupt(*_: object) -> None:
    """Unwinds, which ends the programs too. A second signal, as from `timeout`, must not cut that short."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    raise KeyboardInterrupt


def main() -> int:
    options = parse_options()
    if options.show:
        results = read_results(options.json)
    else:
        if "TILEWRIGHT_FORWARD" in os.environ:
            print("TILEWRIGHT_FORWARD is set, so these are not the default settings' times", file=sys.stderr)
        machine = describe_machine(options) | {"forward": os.environ.get("TILEWRIGHT_FORWARD", "auto")}
        results = read_results(options.json) if options.json.exists() else machine | {"programs": {}}
        if any(results.get(key) != value for key, value in machine.items()):
            raise Failure(f"{options.json} is of another device, size or TILEWRIGHT_FORWARD; name a new file")
        results["packages"] = installed_versions()
        results["tilewright"] = subprocess.check_output([options.tilewright, "--version"], text=True).strip()
        save(results, options.json)
        signal.signal(signal.SIGTERM, interrupt)
        asyncio.run(measure_programs(options, results))
    print(report.table(results))
    if options.chart:
        options.chart.write_text(report.chart(results))
    return any(report.trouble(one) for name, one in results["programs"].items() if name in (options.names or NAMES))


if __name__ == "__main__":
    try:
        sys.exit(int(main()))
    except (Failure, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)

"""Tunes the example programs, runs each with and without `tilewright run`, and compares them.

Exits with 1 if any result differs by more than rounding explains.
"""

import argparse
import json
import math
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

PROGRAMS = ["small_batches.py", "llama_layers.py", "solves.py"]


@dataclass
class Case:
    case: str
    ms: float
    tolerance: float
    checksum: list[float]


def parse_cases(output: str) -> list[Case]:
    return [Case(**json.loads(line)) for line in output.splitlines()]


def run_cases(command: list[str]) -> list[Case]:
    return parse_cases(subprocess.check_output(command, text=True))


def run_in_turns(commands: list[list[str]], rounds: int) -> list[list[list[Case]]]:
    """Each command's cases in each round. A step that the host bounds can differ by half between processes."""
    results = [[run_cases(command) for command in commands] for _ in range(rounds)]
    return [list(runs) for runs in zip(*results, strict=True)]


def difference(before: Case, after: Case) -> float:
    return math.dist(before.checksum, after.checksum) / math.hypot(*before.checksum)


def compare(plain: list[list[Case]], tuned: list[list[Case]]) -> bool:
    """Prints the rounds' median times, and returns whether the results of all rounds agree."""
    agree = True
    speed_ups = []
    print(f"{'':34}{'plain ms':>10}{'run ms':>10}{'speed-up':>10}{'by round':>16}{'difference':>12}")
    for before, after in zip(zip(*plain, strict=True), zip(*tuned, strict=True), strict=True):
        plain_ms, run_ms = (statistics.median(case.ms for case in side) for side in (before, after))
        speed_ups.append(plain_ms / run_ms)
        by_round = [b.ms / a.ms for b, a in zip(before, after, strict=True)]
        differences = list(map(difference, before, after))
        close = all(value <= before[0].tolerance for value in differences)
        agree &= close
        print(
            f"{before[0].case:34}{plain_ms:10.3f}{run_ms:10.3f}{speed_ups[-1]:10.3f}"
            f"{f'{min(by_round):.2f} to {max(by_round):.2f}':>16}"
            f"{max(differences):12.1e}{'' if close else '  DIFFERENT'}"
        )
    print(f"{'geometric mean':54}{statistics.geometric_mean(speed_ups):10.3f}\n", flush=True)
    return agree


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    here = Path(__file__).parent
    parser.add_argument("programs", nargs="*", default=[str(here / name) for name in PROGRAMS])
    parser.add_argument("--tilewright", default="tilewright", help="the path of the command")
    parser.add_argument("--budget", type=float, default=60, help="tuning seconds a program, or 0")
    parser.add_argument("--rounds", type=int, default=3, help="how often to run each side")
    options = parser.parse_args()

    agree = True
    for program in options.programs:
        command = [sys.executable, program]
        if options.budget > 0:
            tune = [options.tilewright, "tune", "--budget", str(options.budget), "--", *command]
            subprocess.run(tune, stdout=sys.stderr, check=True)
        agree &= compare(*run_in_turns([command, [options.tilewright, "run", "--", *command]], options.rounds))
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""What the drop-ins add to a process that has nothing to gain. Start this script under `tilewright run`."""

import argparse
import os
import statistics
import subprocess
import time


def milliseconds_of(command: list[str], variables: dict[str, str]) -> float:
    start = time.perf_counter()
    subprocess.run(command, env=variables, stdout=subprocess.DEVNULL, check=True)
    return (time.perf_counter() - start) * 1e3


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200, help="each runs the program alone and with the drop-ins")
    parser.add_argument("program", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if "LD_PRELOAD" not in os.environ or not options.program:
        parser.error("run it as: tilewright run -- process_cost.py PROGRAM...")
    preloaded = dict(os.environ)
    plain = {name: value for name, value in preloaded.items() if name != "LD_PRELOAD"}
    rounds = [[milliseconds_of(options.program, one) for one in (plain, preloaded)] for _ in range(options.rounds)]
    low, median, high = statistics.quantiles(with_them - alone for alone, with_them in rounds)
    print(f"alone: {statistics.median(alone for alone, _ in rounds):.2f} ms")
    print(f"added: {median:.2f} ms, with quartiles of {low:.2f} and {high:.2f}")


if __name__ == "__main__":
    main()

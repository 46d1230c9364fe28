"""Turns a report of `bench --against cublas --json` on Hopper into Markdown tables, or into a chart by group."""

import argparse
import json
import math
from html import escape
from pathlib import Path
from typing import Any

# NVIDIA's data sheets for the SXM cards, without sparsity. Split f32 takes six 16-bit products.
TERABYTES_A_SECOND = {"H100": 3.35, "H200": 4.8}
TERAFLOPS = {"f16": 989, "bf16": 989, "tf32": 495, "f32": 989 / 6, "f64": 67, "c32": 67, "c64": 67}


def limit_us(device: str, result: Any) -> float:
    (bandwidth,) = (rate for card, rate in TERABYTES_A_SECOND.items() if card in device)
    return float(max(result["bytes"] / bandwidth, result["flops"] / TERAFLOPS[result["type"]]) / 1e6)


def cells(device: str, result: Any) -> str:
    mark = "" if result["source"] == "tuned" else "\\*"
    us, peer_us = result["us"], result["peers"]["cublas"]
    return f"{us:.1f}{mark} | {peer_us:.1f} | {peer_us / us:.2f} | {limit_us(device, result) / us:.0%}"


def table(reports: list[Any]) -> str:
    cards = [report["device"].split()[1] for report in reports]
    lines = [
        "| group | problem | " + " | ".join(f"{card} us | cuBLAS us | speed-up | of limit" for card in cards) + " |",
        "|---|---|" + "--:|" * 4 * len(reports),
    ]
    for results in zip(*(report["results"] for report in reports), strict=True):
        figures = (cells(report["device"], result) for report, result in zip(reports, results, strict=True))
        name = results[0]["problem"].removeprefix("gemm ").removeprefix("trsm ")
        lines.append(f"| {results[0]['group']} | {name} | {' | '.join(figures)} |")
    return "\n".join(lines)


def chart(report: Any) -> str:
    """A bar from 1 to each group's mean, and a line from its worst row to its best, on a log scale."""
    groups = [speedup for speedup in report["speedups"] if speedup["group"] not in ("", "all")]
    bottom = 44 + 26 * len(groups)

    def x(speedup: float) -> str:
        return f"{130 + 88 * math.log2(speedup):.1f}"

    font = 'font-family="sans-serif" font-size="13" fill="#222"'
    title = f"Speed-up over cuBLAS on an {report['device']}: geometric mean, and from the worst row to the best"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 700 {bottom + 28}" width="700" {font}>',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="12" y="22">{escape(title)}</text>',
    ]
    for tick in (1, 2, 4, 8, 16, 32):
        parts.append(f'<path d="M{x(tick)} 38V{bottom}" stroke="{"#222" if tick == 1 else "#ddd"}"/>')
        parts.append(f'<text x="{x(tick)}" y="{bottom + 17}" text-anchor="middle">{tick}x</text>')
    for row, group in enumerate(groups):
        y = 56 + 26 * row
        parts += [
            f'<text x="12" y="{y + 4}">{escape(group["group"])}</text>',
            f'<path d="M{x(1)} {y}H{x(group["mean"])}" stroke="#3b82c4" stroke-width="16"/>',
            f'<path d="M{x(group["least"])} {y}H{x(group["most"])}" stroke="#222"/>',
            f'<text x="688" y="{y + 4}" text-anchor="end" font-weight="bold">{group["mean"]:.2f}x</text>',
        ]
    return "\n".join([*parts, "</svg>"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", nargs="+", type=Path, help="of the same shapes, one for each card")
    parser.add_argument("--chart", action="store_true", help="print the first report's chart, as SVG")
    arguments = parser.parse_args()
    reports = [json.loads(path.read_text()) for path in arguments.reports]
    print(chart(reports[0]) if arguments.chart else table(reports))


if __name__ == "__main__":
    main()

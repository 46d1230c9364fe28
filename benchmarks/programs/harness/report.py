"""The runner's results as a Markdown table and as a chart. Both list every program, measured or not."""

import math
import statistics
from collections.abc import Iterable
from html import escape
from typing import Any

from harness.catalog import GROUPS

CLOCKS = {"wall": ("wall time", "#3b82c4"), "gpu": ("GPU time", "#e69f00")}


def trouble(record: Any) -> str | None:
    """Why a program's times do not count."""
    if record is None:
        return "not measured"
    if record.get("same_results") is False:
        return "different results"
    return record.get("error")


def speedup(record: Any, clock: str) -> float | None:
    return None if trouble(record) or clock not in record else record[clock]["speedup"]


def mean_text(results: Any, names: Iterable[str], clock: str) -> str:
    """The geometric mean, and how many programs it covers if not all."""
    speedups = [speedup(results["programs"].get(name), clock) for name in names]
    known = [one for one in speedups if one]
    if not known:
        return ""
    return f"{statistics.geometric_mean(known):.2f}x" + (f" (of {len(known)})" if len(known) < len(speedups) else "")


def cells(record: Any) -> list[str]:
    if reason := trouble(record):
        return [""] * 8 + [reason]
    wall, gpu = record["wall"], record.get("gpu")
    return [
        f"{wall['plain_ms']:.2f}",
        f"{wall['speedup']:.2f}x",
        f"{wall['least']:.2f} to {wall['most']:.2f}",
        f"{gpu['speedup']:.2f}x" if gpu else "",
        f"{record['predicted_saving_ms']:.2f}" if "predicted_saving_ms" in record else "",
        f"{wall['saving_ms']:.2f}",
        f"{gpu['saving_ms']:.2f}" if gpu else "",
        str(record["run"]["taken"]),
        f"{max(record['differences']):.0e}",
    ]


def table(results: Any) -> str:
    titles = "program|step ms|wall time|by turn|GPU time|predicted ms|saved ms|saved GPU ms|calls taken|difference"
    rows = [titles.split("|"), ["---", *["--:"] * 9]]
    for group, programs in GROUPS.items():
        wall, gpu = (mean_text(results, programs, clock) for clock in CLOCKS)
        rows.append([f"**{group}**", "", wall, "", gpu, *[""] * 5])
        rows += ([label, *cells(results["programs"].get(name))] for name, label in programs.items())
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y}" {style}>{escape(words)}</text>'


def chart(results: Any) -> str:
    """A bar for each clock, from 1 to the speed-up, on a logarithmic scale."""
    width, left, right, top, pitch = 860, 320, 660, 58, 22
    columns = {"wall": 756, "gpu": 850}
    bottom = top + pitch * sum(1 + len(programs) for programs in GROUPS.values())
    speedups = [one for record in results["programs"].values() for clock in CLOCKS if (one := speedup(record, clock))]
    low, high = math.floor(math.log2(min([0.5, *speedups]))), math.ceil(math.log2(max([2, *speedups])))

    def x(ratio: float) -> float:
        return left + (right - left) * (math.log2(ratio) - low) / (high - low)

    caveats = ", small sizes" if results["small"] else ""
    if (forward := results.get("forward", "auto")) != "auto":
        caveats += f", forwarding {forward}"
    font = 'font-family="sans-serif" font-size="13" fill="#222"'
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + 28}" width="{width}" {font}>',
        '<rect width="100%" height="100%" fill="white"/>',
        text(12, 22, f"Speed-up of unmodified programs under tilewright run: {results['device']}{caveats}"),
    ]
    for clock, (title, colour) in CLOCKS.items():
        parts.append(text(columns[clock], top - 6, title, f'text-anchor="end" font-weight="bold" fill="{colour}"'))
    for tick in (2.0**power for power in range(low, high + 1)):
        parts.append(f'<path d="M{x(tick):.1f} {top}V{bottom}" stroke="{"#222" if tick == 1 else "#ddd"}"/>')
        parts.append(
            text(x(tick), bottom + 17, f"{tick:g}x" if tick >= 1 else f"1/{1 / tick:g}", 'text-anchor="middle"')
        )

    y = top - pitch // 2
    for group, programs in GROUPS.items():
        y += pitch
        parts.append(text(12, y + 4, group, 'font-weight="bold"'))
        for clock, column in columns.items():
            parts.append(
                text(column, y + 4, mean_text(results, programs, clock), 'text-anchor="end" font-weight="bold"')
            )
        for name, label in programs.items():
            y += pitch
            record = results["programs"].get(name)
            parts.append(text(24, y + 4, label))
            if reason := trouble(record):
                words = "failed" if record and reason == record.get("error") else reason
                parts.append(text(columns["gpu"], y + 4, words, 'text-anchor="end" fill="#777"'))
            for offset, (clock, (_, colour)) in zip((-4, 4), CLOCKS.items(), strict=True):
                if ratio := speedup(record, clock):
                    parts.append(
                        f'<path d="M{x(1):.1f} {y + offset}H{x(ratio):.1f}" stroke="{colour}" stroke-width="8"/>'
                    )
                    parts.append(text(columns[clock], y + 4, f"{ratio:.2f}x", 'text-anchor="end"'))
    return "\n".join([*parts, "</svg>\n"])

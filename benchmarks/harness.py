"""What the benchmarks share: options, timing and Markdown tables."""

import argparse
import statistics
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def arguments(description: str | None) -> argparse.ArgumentParser:
    """A parser with the options that every benchmark takes."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="small inputs only")
    parser.add_argument("--seed", type=int, default=2027, help="the first seed of the random inputs")
    parser.add_argument("--data", type=Path, help="the folder of public data sets; without it their rows are skipped")
    parser.add_argument("--index", type=Path, help="a table of your own real files, for benchmarks.features")
    parser.add_argument("--time-limit", type=float, default=10, help="seconds for each search on real data")
    parser.add_argument("--biqcrunch", type=Path, help="BiqCrunch's k-cluster program, beside its biq_crunch.param")
    parser.add_argument("--checkout", type=Path, help="another checkout of hcverify to compare with")
    return parser


def timed(call: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The median wall time of ``call``, and its last result."""
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        result = call()
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds), result


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[Sequence[object]]:
    """Print each row as soon as it is measured, and return them all."""
    print(f"\n### {title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}", flush=True)
    printed = []
    for row in rows:
        print("| " + " | ".join(_cell(cell) for cell in row) + " |", flush=True)
        printed.append(row)
    return printed


def _cell(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:,.0f}" if abs(cell) >= 100 else f"{cell:.3g}"
    return str(cell)

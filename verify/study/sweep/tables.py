"""From the records of trials to tables, in an order that does not depend on which finished first."""

import csv
import io
import math
import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from verify.results.sweep import Row
from verify.study.sweep.spec import Point, Spec
from verify.study.sweep.trial import Record, bisected_argument, first_seed

# Each end of a 95% interval may err with this probability.
_TAIL = 0.025


def trial_rows(spec: Spec, records: Sequence[Record]) -> list[Row]:
    """A row for each trial, with all that regenerates its instance. A method that leaves no notes gets no column."""
    noted = {key for record in records for key, value in record.columns.items() if value != ""}
    rows = []
    for point, group in _by_point(spec, records):
        start, seed = {"model": spec.procedure.model_name, **_place(point)}, first_seed(spec.seed, point)
        for record in group:
            columns = {key: value for key, value in record.columns.items() if key in noted}
            rows.append(start | {"trial": record.trial, "seed": seed + record.trial} | columns)
    return rows


def timing_rows(spec: Spec, records: Sequence[Record]) -> list[Row]:
    return [spec.points[record.point].values | {"trial": record.trial} | record.seconds for record in records]


def rate_rows(spec: Spec, records: Sequence[Record]) -> list[Row]:
    """A row for each point and method."""
    return [
        _place(point) | {"method": name} | rate(Counter(record.columns[name] for record in group))
        for point, group in _by_point(spec, records)
        for name in spec.procedure.methods
    ]


def rate(outcomes: Counter[str]) -> Row:
    """The share of successes among the decided trials, and Clopper and Pearson's 95% interval.

    Its low end counts the undecided trials as failures and its high end as successes, so it holds whatever they are.
    """
    from scipy.special import betaincinv

    trials, successes, failures = outcomes.total(), outcomes["success"], outcomes["failure"]
    least, most_failing = (
        betaincinv(count, trials - count + 1, _TAIL) if count else 0 for count in (successes, failures)
    )
    return {
        "trials": trials,
        "successes": successes,
        "failures": failures,
        "undecided": outcomes["undecided"],
        "rate": _short(successes / (successes + failures)) if successes + failures else None,
        "low": _short(least),
        "high": _short(1 - most_failing),
    }


def threshold_rows(spec: Spec, records: Sequence[Record]) -> list[Row]:
    """A row for each point and method, in the units of the parameter that the spec bisects."""
    assert spec.procedure.bisection is not None
    rows = []
    for point, group in _by_point(spec, records):
        unit = bisected_argument(spec.procedure, point.arguments)[1]
        for name in spec.procedure.methods:
            lows = _ends((record.columns[f"{name}_fails_at"] for record in group), unit, -math.inf)
            highs = _ends((record.columns[f"{name}_succeeds_at"] for record in group), unit, math.inf)
            counts = {"trials": len(group), "undecided": sum(bool(r.columns[f"{name}_undecided"]) for r in group)}
            about = {"method": name, "parameter": spec.procedure.bisection.parameter}
            rows.append(_place(point) | about | counts | median(lows, highs))
    return rows


def median(lows: Sequence[float], highs: Sequence[float]) -> Row:
    """The median critical signal, from the sorted ends of the brackets.

    The sample's median lies between ``median_low`` and ``median_high``. That of the model lies between ``low`` and
    ``high`` with probability 95% or more, by order statistics, which takes six trials.
    """
    from scipy.special import bdtr

    count, below, above = len(lows), statistics.median(lows), statistics.median(highs)
    rank = int((bdtr(range(count), count, 0.5) <= _TAIL).sum())
    return {
        "median": _short((below + above) / 2),
        "median_low": _short(below),
        "median_high": _short(above),
        "low": _short(lows[rank - 1]) if rank else None,
        "high": _short(highs[-rank]) if rank else None,
    }


def csv_bytes(rows: Sequence[Row]) -> bytes:
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode()


def _by_point(spec: Spec, records: Sequence[Record]) -> Iterator[tuple[Point, list[Record]]]:
    return ((spec.points[index], list(group)) for index, group in groupby(records, lambda record: record.point))


def _place(point: Point) -> Row:
    return point.values | point.arguments


def _ends(ends: Iterable[float | None], unit: float, missing: float) -> list[float]:
    return sorted(missing if end is None else end / unit for end in ends)


def _short(value: float) -> float | None:
    return float(f"{value:.6g}") if math.isfinite(value) else None

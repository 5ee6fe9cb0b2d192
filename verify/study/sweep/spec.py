"""What a sweep is to do, read from a TOML file or a dictionary and checked before any work."""

import itertools
import math
import re
import tomllib
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import numpy as np

from verify.errors import InputError, whole_number
from verify.files import PathLike
from verify.study.sweep import parameters
from verify.study.sweep.methods import COMMUNITY_METHODS, PARTITION_METHODS
from verify.study.sweep.parameters import MODELS, PARAMETERS, SIGNALS, Values

MAX_POINTS, MAX_TRIALS = 100_000, 1_000_000
DEFAULT_MAX_STEPS = 1000
DEFAULT_TOLERANCE = 0.02

_KEYS = ("model", "trials", "seed", "methods", "max_steps", "grid", "bisect", "figure")
_SIZES = ("n", "k", "r")
# The other columns of the tables.
_RESERVED = (
    *("model", "trial", "seed", "method", "trials", "successes", "failures", "undecided", "rate", "low", "high"),
    *("parameter", "median", "median_low", "median_high"),
)
# What starts with a letter is no formula in a spreadsheet.
_WORD = re.compile(r"[^\W\d_][\w .()+-]{0,59}")

Function = Callable[..., Any]


@dataclass(frozen=True)
class Bisection:
    """Look for each instance's critical ``parameter`` in a range, until a bracket's ratio is 1 + ``tolerance``."""

    parameter: str
    low: float
    high: float
    tolerance: float


@dataclass(frozen=True)
class Procedure:
    """All that a worker needs beside a trial's arguments and seed. A function is the user's own."""

    model: str | Function
    methods: dict[str, str | Function]
    max_steps: int
    bisection: Bisection | None

    @property
    def model_name(self) -> str:
        return self.model if isinstance(self.model, str) else "custom"

    @property
    def runs_user_code(self) -> bool:
        return any(map(callable, (self.model, *self.methods.values())))


@dataclass(frozen=True)
class Point:
    """A point of the grid, as the spec gives it and as the generator takes it."""

    values: Values
    arguments: Values


@dataclass(frozen=True)
class Spec:
    """A checked spec. ``figure`` holds the title and the axes that the user chose, and changes no result."""

    procedure: Procedure
    trials: int
    seed: int
    grid: dict[str, list[Any]]
    points: list[Point]
    figure: dict[str, str]

    @property
    def identity(self) -> dict[str, Any]:
        """What decides the results, as JSON holds it."""
        procedure = self.procedure
        return {
            "model": procedure.model_name,
            "trials": self.trials,
            "seed": self.seed,
            "methods": [[name, "custom" if callable(method) else method] for name, method in procedure.methods.items()],
            "max_steps": procedure.max_steps,
            "grid": [[name, values] for name, values in self.grid.items()],
            "bisect": procedure.bisection and vars(procedure.bisection),
        }


def read_spec(source: PathLike | Mapping[str, Any]) -> Spec:
    if isinstance(source, Mapping):
        return _spec(source)
    try:
        return _spec(tomllib.loads(Path(source).read_text(encoding="utf-8-sig")))
    except OSError as error:
        raise InputError(f"cannot read {source}: {error.strerror}") from error
    except (tomllib.TOMLDecodeError, UnicodeError, RecursionError) as error:
        raise InputError(f"{source} is not TOML in UTF-8: {error}") from error
    except ValueError as error:
        raise InputError(f"{source}: {error}") from error


def _spec(table: Mapping[str, Any]) -> Spec:
    _require_keys("the spec", table, _KEYS, required=("model", "grid"))
    model, axes = table["model"], _table("grid", table["grid"])
    if not (callable(model) or (isinstance(model, str) and model in MODELS)):
        raise InputError(f"there is no model {model!r}: choose from {', '.join(MODELS)}")
    grid = {_word("a parameter's name", name): _axis(name, axis, callable(model)) for name, axis in axes.items()}
    _require_keys("the spec", table, _KEYS, required=("trials", "seed"))
    trials, count = whole_number("trials", table["trials"], 1), math.prod(map(len, grid.values()))
    if count > MAX_POINTS or count * trials > MAX_TRIALS:
        limits = f"the limits are {MAX_POINTS:,} points and {MAX_TRIALS:,} trials in all"
        raise InputError(f"the grid has {count:,} points of {trials:,} trials each, and {limits}")
    bisection = _bisection(_table("bisect", table["bisect"]), model, grid) if "bisect" in table else None
    names = [*grid, *([bisection.parameter] if bisection else [])]
    if not callable(model):
        parameters.require_names(model, names)
    methods = _methods(table.get("methods", ["sdp"]), model)
    _require_distinct_columns([*names, *([] if callable(model) else PARAMETERS.keys() - names)], methods)
    procedure = Procedure(
        model, methods, whole_number("max_steps", table.get("max_steps", DEFAULT_MAX_STEPS), 1), bisection
    )
    points = [_point(procedure, dict(zip(grid, each, strict=True))) for each in itertools.product(*grid.values())]
    figure = _figure(_table("figure", table.get("figure", {})), grid, bisection)
    return Spec(procedure, trials, whole_number("seed", table["seed"], 0), grid, points, figure)


def _axis(name: str, axis: Any, words_allowed: bool) -> list[Any]:
    """One value, a list of values, or a range."""
    if name in _KEYS:
        raise InputError(f"{name} is no parameter: put it above the line [grid]")
    if isinstance(axis, Mapping):
        return _range(name, axis)
    several = isinstance(axis, Iterable) and not isinstance(axis, str)
    values = [
        _word(f"a value of {name}", value) if words_allowed and isinstance(value, str) else _number(name, value)
        for value in itertools.islice(axis if several else [axis], MAX_POINTS + 1)
    ]
    if name in _SIZES:
        values = [int(value) if isinstance(value, float) and value.is_integer() else value for value in values]
    if not values:
        raise InputError(f"{name} has no values")
    _require_once(values, f"the value {{}} of {name} is listed twice")
    return values


def _range(name: str, table: Mapping[str, Any]) -> list[Any]:
    """Values at even steps or ratios. Sizes are rounded, and the rest lose the noise in their last digits."""
    _require_keys(f"the range of {name}", table, ("from", "to", "count", "log"), required=("from", "to", "count"))
    first, last = (float(_number(f"{name}.{end}", table[end])) for end in ("from", "to"))
    count, log = whole_number(f"{name}.count", table["count"], 2, MAX_POINTS), table.get("log", False)
    if not isinstance(log, bool):
        raise InputError(f"{name}.log must be true or false, not {log!r}")
    if not first < last or (log and first <= 0):
        raise InputError(f"the range of {name} must rise{' from above 0' * log}, not run from {first:g} to {last:g}")
    values = (np.geomspace if log else np.linspace)(first, last, count).tolist()
    return list(dict.fromkeys(round(value) if name in _SIZES else float(f"{value:.12g}") for value in values))


def _bisection(table: Mapping[str, Any], model: str | Function, grid: Collection[str]) -> Bisection:
    names = [name for name in table if name != "tolerance"]
    if len(names) != 1:
        listed = ", ".join(map(str, names)) or "none"
        raise InputError(f"[bisect] takes a tolerance and one parameter, as in mu = [0.5, 4], and it has {listed}")
    name, ends = _word("a parameter's name", names[0]), table[names[0]]
    if not callable(model) and name not in SIGNALS:
        raise InputError(f"{name} cannot be bisected: only a signal can, one of {', '.join(SIGNALS)}")
    if name in grid:
        raise InputError(f"{name} is in both [grid] and [bisect]")
    if not (isinstance(ends, Sequence) and len(ends) == 2 and 0 <= _number(name, ends[0]) < _number(name, ends[1])):
        raise InputError(f"in [bisect], {name} must be [low, high] with 0 <= low < high, not {ends!r}")
    tolerance = _number("tolerance", table.get("tolerance", DEFAULT_TOLERANCE))
    if not 1e-9 <= tolerance <= 1:
        raise InputError(f"tolerance is a share of the signal, from 1e-9 to 1 (0.02 is 2%), not {tolerance!r}")
    return Bisection(name, float(ends[0]), float(ends[1]), float(tolerance))


def _methods(listed: Any, model: str | Function) -> dict[str, str | Function]:
    if isinstance(listed, str) or callable(listed):
        listed = [listed]
    if not (isinstance(listed, Sequence | Mapping) and listed):
        raise InputError(f'methods must list at least one, as in ["sdp", "swap"], not {listed!r}')
    known = PARTITION_METHODS if model == "blocks" else COMMUNITY_METHODS
    known = known | PARTITION_METHODS if callable(model) else known
    methods = list(listed.values() if isinstance(listed, Mapping) else listed)
    for method in methods:
        if not (callable(method) or (isinstance(method, str) and method in known)):
            raise InputError(f"there is no method {method!r} for this model: choose from {', '.join(known)}")
    names = [_word("a method's name", getattr(method, "__name__", method)) for method in listed]
    _require_once(names, "the method {} is listed twice")
    return dict(zip(names, methods, strict=True))


def _require_distinct_columns(names: list[str], methods: Collection[str]) -> None:
    endings = ("", "_note", "_fails_at", "_succeeds_at", "_undecided")
    columns = [*_RESERVED, *names, *(method + ending for method in methods for ending in endings)]
    _require_once(columns, "two columns of the results would be named {}: choose another name")


def _point(procedure: Procedure, values: Values) -> Point:
    model, bisection = procedure.model, procedure.bisection
    if callable(model):
        return Point(values, values)
    try:
        arguments = parameters.arguments(model, values | ({bisection.parameter: bisection.low} if bisection else {}))
    except InputError as error:
        raise InputError(f"at {parameters.describe(values)}: {error}") from None
    if bisection:
        del arguments[PARAMETERS[bisection.parameter].argument]
    return Point(values, arguments)


def _figure(table: Mapping[str, Any], grid: Collection[str], bisection: Bisection | None) -> dict[str, str]:
    _require_keys("[figure]", table, ("title", "x") if bisection else ("title", "x", "y"))
    for key, text in table.items():
        if not isinstance(text, str) or len(text) > 200:
            raise InputError(f"the figure's {key} must be text of at most 200 characters")
        if key != "title" and text not in grid:
            raise InputError(f"the figure's {key} must be one of {', '.join(grid)}, not {text!r}")
    if "y" in table and table.get("x") in (None, table["y"]):
        raise InputError("a figure with a y needs an x that differs from it")
    return dict(table)


def _require_keys(where: str, table: Mapping[str, Any], known: Sequence[str], required: Sequence[str] = ()) -> None:
    for key in table:
        if key not in known:
            raise InputError(f"{where} has the unknown key {key!r}: it takes {', '.join(known)}")
    for key in required:
        if key not in table:
            raise InputError(f"{where} needs the key {key!r}")


def _require_once(items: Iterable[Any], message: str) -> None:
    item, count = Counter(items).most_common(1)[0]
    if count > 1:
        raise InputError(message.format(repr(item)))


def _table(name: str, value: Any) -> Mapping[str, Any]:
    if not isinstance(value, Mapping) or (name == "grid" and not value):
        raise InputError(f"{name} must be a table that starts with the line [{name}], not {value!r}")
    return value


def _word(what: str, value: Any) -> str:
    if not (isinstance(value, str) and _WORD.fullmatch(value)):
        raise InputError(f"{what} must be a letter, then at most 59 letters, digits, spaces or _.()+-, not {value!r}")
    return value


def _number(name: str, value: Any) -> int | float:
    if isinstance(value, bool) or not isinstance(value, Real) or not -1e300 < value < 1e300:  # type: ignore[operator]
        raise InputError(f"{name} must be a finite number, not {value!r}")
    return int(value) if isinstance(value, Integral) else float(value)

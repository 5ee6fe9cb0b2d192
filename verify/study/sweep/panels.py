"""The kinds of panel in a phase diagram: rates as curves or as a map, and critical signals."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.transforms import ScaledTranslation

from verify.instance import Array
from verify.results.sweep import Row
from verify.study.sweep import theory
from verify.study.sweep.parameters import PARAMETERS

THEORY, RATES = "asymptotic: ", "rates"

# A method's label, colour and marker. A statement about a method has the method's colour.
_METHODS = {
    "sdp": ("SDP", "C0", "o"),
    "theorem1": ("Theorem 1's condition", "C3", "P"),
    "theorem2": ("Theorem 2's condition", "C4", "X"),
    "theorem7": ("Theorem 7's matrix", "C4", "X"),
    "swap": ("swap condition", "0.25", "v"),
    "mle": ("MLE", "black", "*"),
    "thresholding": ("thresholding", "C5", "D"),
    "spectral": ("spectral", "C1", "s"),
    "message-passing": ("message passing", "C2", "^"),
}
_OWN_COLOURS, _OWN_MARKERS = ("#8c564b", "#b8a000", "#00a5b8", "#e377c2", "#5b4bb7"), "hd<>p8"
_CURVES = {
    "SDP sufficient": ("C0", "--"),
    "SDP necessary": ("C0", ":"),
    "spectral": ("C1", "-."),
    "message passing": ("C2", "-."),
    "information limit": ("black", "-"),
    "limit for few blocks": ("black", "-"),
}
_CURVE_POINTS = 60
_DODGE_INCHES = 0.025
# Far enough to show message passing leave the information limit, at rho = 1 / 8e.
_FIGURE_1_LEFT = 0.02
_SHADES = LinearSegmentedColormap.from_list("rates", ["#fffdf7", "#f0c24b"]).with_extremes(bad="0.8")


def method_label(name: str) -> str:
    return _METHODS[name][0] if name in _METHODS else name


def symbol(name: str) -> str:
    return PARAMETERS[name].label.split(" = ")[0] if name in PARAMETERS else name


@dataclass(frozen=True)
class Axis:
    """A parameter of the grid, along an axis. Words go at even steps."""

    model: str
    name: str
    values: Sequence[Any]

    @cached_property
    def worded(self) -> bool:
        return any(isinstance(value, str) for value in self.values)

    @cached_property
    def places(self) -> Array:
        return np.arange(len(self.values), dtype=float) if self.worded else np.sort(np.array(self.values, dtype=float))

    @cached_property
    def logarithmic(self) -> bool:
        """Whether the values span a wide range, at ratios that are more even than their steps."""
        places = self.places
        if len(places) < 3 or not 0 < 5 * places[0] <= places[-1]:
            return False
        steps, ratios = np.diff(places), np.diff(np.log(places))
        return bool(ratios.std() / ratios.mean() < steps.std() / steps.mean())

    @cached_property
    def edges(self) -> Array:
        """The borders of a cell around each value."""
        places = np.log(self.places) if self.logarithmic else self.places
        steps = np.diff(places) if len(places) > 1 else np.array([abs(places[0]) / 5 or 1])
        edges = np.r_[places[0] - steps[0] / 2, (places[1:] + places[:-1]) / 2, places[-1] + steps[-1] / 2]
        return np.exp(edges) if self.logarithmic else edges

    def cell(self, row: Row) -> int:
        value = row[self.name]
        return self.values.index(value) if self.worded else int(np.searchsorted(self.places, value))

    def place(self, row: Row) -> float:
        """Where a row belongs. A scaling gives a K that is then rounded, and it is the rounded K that was measured."""
        if self.model != "custom" and PARAMETERS[self.name].argument == "k":
            return float(row["k"] / PARAMETERS[self.name].unit(row["n"], row["k"]))
        return float(self.places[self.cell(row)])

    def set_up(self, axes: Axes, side: str) -> None:
        axes.set(
            **{f"{side}label": _label(self.model, self.name), f"{side}scale": "log" if self.logarithmic else "linear"}
        )
        axis = getattr(axes, f"{side}axis")
        if self.worded:
            axis.set_ticks(self.places, [str(value) for value in self.values])
        elif self.logarithmic:
            _plain_ticks(axis, self.places[-1] / self.places[0])


def rate_curves(rows: Sequence[Row], x: Axis, names: Sequence[str], axes: Axes) -> None:
    """Each method's success rate with its confidence interval, with the theory as upright lines."""
    x.set_up(axes, "x")
    _draw_estimates(axes, rows, x, "rate")
    _mark_undecided(axes, rows, [x.place(row) for row in rows], np.nan_to_num(_column(rows, "rate"), nan=0.5))
    left, right = axes.set_xlim(axes.get_xlim())
    fixed = {name: rows[0][name] for name in names if name != x.name}
    for curve, values in _distinct([theory.at_finite_n(x.model, x.name, fixed)]).items():
        if left <= values[0] <= right:
            axes.axvline(values[0], **_curve_style(curve))
    axes.set(ylim=(-0.04, 1.04), ylabel="success rate")


def heat_map(rows: Sequence[Row], x: Axis, y: Axis, names: Sequence[str], axes: Axes) -> None:
    """One method's success rate over two parameters, under the theory's curves."""
    rates = np.full((len(y.values), len(x.values)), np.nan)
    rates[[y.cell(row) for row in rows], [x.cell(row) for row in rows]] = _column(rows, "rate")
    axes.pcolormesh(x.edges, y.edges, rates, cmap=_SHADES, vmin=0, vmax=1, gid=RATES, rasterized=True)
    x.set_up(axes, "x")
    y.set_up(axes, "y")
    axes.set(xlim=x.edges[[0, -1]], ylim=y.edges[[0, -1]])
    _mark_undecided(axes, rows, *([axis.places[axis.cell(row)] for row in rows] for axis in (x, y)))
    _draw_theory(axes, x, y.name, {name: rows[0][name] for name in names}, theory.at_finite_n, shaded=False)


def threshold_curves(rows: Sequence[Row], x: Axis, names: Sequence[str], axes: Axes) -> None:
    """Each method's median critical signal with its confidence interval, among the theory's curves."""
    _draw_estimates(axes, rows, x, "median")
    _set_up_thresholds(axes, rows, x)
    _draw_theory(axes, x, rows[0]["parameter"], {name: rows[0][name] for name in names}, theory.at_finite_n)
    _choose_height_scale(axes)


def limit_curves(rows: Sequence[Row], x: Axis, axes: Axes) -> None:
    """The theory's curves as n grows, with the medians at the largest n."""
    n = max(row["n"] for row in rows)
    _draw_estimates(axes, [row for row in rows if row["n"] == n], x, "median")
    _set_up_thresholds(axes, rows, x)
    axes.set_title(f"{axes.get_title()}, with the points of n = {n}")
    if x.model == "gaussian" and x.name == "rho" and x.logarithmic:
        axes.set_xlim(left=min(axes.get_xlim()[0], _FIGURE_1_LEFT))
    _draw_theory(axes, x, rows[0]["parameter"], rows[0], theory.in_the_limit)
    _choose_height_scale(axes)


def _draw_estimates(axes: Axes, rows: Sequence[Row], x: Axis, key: str) -> None:
    """Each method's ``key`` with its interval. Methods often agree, so all but the first are moved a little aside."""
    for index, name in enumerate(dict.fromkeys(row["method"] for row in rows)):
        own = name, _OWN_COLOURS[index % len(_OWN_COLOURS)], _OWN_MARKERS[index % len(_OWN_MARKERS)]
        label, colour, marker = _METHODS.get(name, own)
        series = sorted((row for row in rows if row["method"] == name), key=x.place)
        places, estimates = [x.place(row) for row in series], _column(series, key)
        style = {"marker": marker, "markersize": 4.5, "linewidth": 0.7 if index else 1.2, "zorder": 3 + 1 / (1 + index)}
        (line,) = axes.plot(places, estimates, label=label, color=colour, **style)  # type: ignore[arg-type]
        # An interval with an unknown end is drawn on its known side alone.
        low, high = np.fmin(_column(series, "low"), estimates), np.fmax(_column(series, "high"), estimates)
        bars = axes.vlines(places, low, high, color=colour, linewidth=0.8, alpha=0.55)
        aside = _DODGE_INCHES * ((index + 1) // 2) * (-1) ** index
        for artist in (line, bars):
            artist.set_transform(axes.transData + ScaledTranslation(aside, 0, axes.figure.dpi_scale_trans))


def _set_up_thresholds(axes: Axes, rows: Sequence[Row], x: Axis) -> None:
    x.set_up(axes, "x")
    axes.set_ylabel(f"critical {_label(x.model, rows[0]['parameter'])}")
    axes.grid()
    axes.set_xmargin(0.08)
    axes.set_xlim(axes.get_xlim())


def _choose_height_scale(axes: Axes) -> None:
    bottom, top = axes.dataLim.intervaly
    if 0 < 5 * bottom < top:
        axes.set_yscale("log")
        _plain_ticks(axes.yaxis, top / bottom)


def _mark_undecided(axes: Axes, rows: Sequence[Row], across: Sequence[float], up: Sequence[float] | Array) -> None:
    marked = [(left, height) for row, left, height in zip(rows, across, up, strict=True) if row["undecided"]]
    if marked:
        axes.plot(*zip(*marked, strict=True), "o", color="C4", mfc="none", markersize=9, label="some undecided")


def _draw_theory(
    axes: Axes, x: Axis, name: str, fixed: Row, critical: Callable[..., theory.Critical], *, shaded: bool = True
) -> None:
    """The critical values of ``name`` across the panel, and the band in which the paper leaves the SDP."""
    if x.model == "custom":
        return
    left, right = axes.get_xlim()
    places = (np.geomspace if x.logarithmic else np.linspace)(left, right, _CURVE_POINTS)
    places = places[places > (2 if x.name == "n" else 0)]
    curves = _distinct([critical(x.model, name, fixed | {x.name: place}) for place in places.tolist()])
    for curve, values in curves.items():
        axes.plot(places, values, **_curve_style(curve))
    if shaded and {"SDP necessary", "SDP sufficient"} <= curves.keys():
        axes.fill_between(places, curves["SDP necessary"], curves["SDP sufficient"], color="C0", alpha=0.08, lw=0)


def _distinct(found: Sequence[theory.Critical]) -> dict[str, Array]:
    """Each curve that exists somewhere. Where one only follows the information limit, it is left out."""
    curves = {curve: np.array([each.get(curve, math.nan) for each in found]) for curve in _CURVES}
    for curve in ("spectral", "message passing"):
        curves[curve][curves[curve] == curves["information limit"]] = math.nan
    return {curve: values for curve, values in curves.items() if np.isfinite(values).any()}


def _curve_style(curve: str) -> dict[str, Any]:
    return {"label": THEORY + curve, "color": _CURVES[curve][0], "linestyle": _CURVES[curve][1], "linewidth": 1.2}


def _plain_ticks(axis: Any, ratio: float) -> None:
    """Round numbers along a logarithmic axis whose ends have about this ratio."""
    axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 3, 5) if ratio < 15 else (1, 2, 5) if ratio < 300 else (1,)))
    axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(ticker.NullFormatter())


def _label(model: str, name: str) -> str:
    return name if model == "custom" else PARAMETERS[name].label


def _column(rows: Sequence[Row], key: str) -> Array:
    return np.array([row[key] for row in rows], dtype=float)

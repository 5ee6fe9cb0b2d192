"""The phase diagram: which parameters go on the axes, which get panels of their own, and the files."""

import io
import math
import textwrap
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path

from matplotlib import rc_context
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from verify.report.pictures.figure import styled_figure
from verify.report.text import cell_text, harmless
from verify.results.sweep import Row
from verify.study.sweep import panels, theory
from verify.study.sweep.parameters import SIGNALS
from verify.study.sweep.spec import Spec

MAX_PANELS = 24

_PANEL_SIZE, _LEAST_WIDTH = (3.7, 3.3), 5.6
_STYLE = {"font.size": 9.5, "pdf.fonttype": 42, "axes.titlesize": 10, "legend.fontsize": 9}
# With no dates in them, the files are the same on every run.
_METADATA: dict[str, dict[str, None]] = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}

Panel = tuple[str, Callable[[Axes], None]]


def phase_diagram(spec: Spec, rows: Sequence[Row], names: Iterable[str]) -> dict[str, bytes]:
    """The figure of a sweep's rates or thresholds, in the format of each file name."""
    wanted = _panels(spec, rows)
    shown = wanted[:MAX_PANELS]
    columns = 2 if len(shown) == 4 else min(3, len(shown))
    lines, width = math.ceil(len(shown) / columns), max(_LEAST_WIDTH, columns * _PANEL_SIZE[0])
    files = {}
    with styled_figure((width, lines * _PANEL_SIZE[1] + 1.2)) as figure, rc_context(_STYLE):  # type: ignore[arg-type]
        for place, (title, draw) in enumerate(shown, 1):
            draw(figure.add_subplot(lines, columns, place, title=title))
        figure.suptitle(_title(spec, len(wanted), int(9 * width)))
        _explain(figure, int(width // 2.75))
        for name in names:
            buffer, suffix = io.BytesIO(), Path(name).suffix[1:]
            figure.savefig(buffer, format=suffix, dpi=160, metadata=_METADATA[suffix])
            figure.set_layout_engine("none")
            files[name] = buffer.getvalue()
    return files


def _axes(spec: Spec) -> tuple[str, str | None]:
    """The parameters across and up. By default a map has the signal up, and n is used only if nothing else varies."""
    if "x" in spec.figure:
        return spec.figure["x"], spec.figure.get("y")
    varied = [name for name, values in spec.grid.items() if len(values) > 1]
    names = sorted([name for name in varied if name != "n"] or varied or spec.grid, key=SIGNALS.__contains__)
    if spec.procedure.bisection is not None:
        return names[0], None
    return (names[0], names[-1]) if varied and len(names) > 1 else (names[-1], None)


def _panels(spec: Spec, rows: Sequence[Row]) -> list[Panel]:
    (x, y), model, bisection = _axes(spec), spec.procedure.model_name, spec.procedure.bisection
    others = [name for name, values in spec.grid.items() if len(values) > 1 and name not in (x, y)]
    across = panels.Axis(model, x, spec.grid[x])
    if y is not None:
        up = panels.Axis(model, y, spec.grid[y])
        groups = _split(rows, ["method", *others])
        return [(title, partial(panels.heat_map, group, across, up, list(spec.grid))) for title, group in groups]
    draw = panels.rate_curves if bisection is None else panels.threshold_curves
    found: list[Panel] = [
        (title, partial(draw, group, across, list(spec.grid))) for title, group in _split(rows, others)
    ]
    if bisection is not None and x != "n" and theory.has_limit(model, bisection.parameter, spec.grid):
        for title, group in _split(rows, [name for name in others if name != "n"]):
            found.append((f"n → ∞, {title}".rstrip(", "), partial(panels.limit_curves, group, across)))
    return found


def _split(rows: Sequence[Row], names: Sequence[str]) -> list[tuple[str, list[Row]]]:
    """The rows that agree in ``names``, under a title that gives those."""
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(row[name] for name in names)].append(row)
    return [(_named(names, values), group) for values, group in groups.items()]


def _named(names: Iterable[str], values: Iterable[str | float]) -> str:
    return ", ".join(
        panels.method_label(str(value)) if name == "method" else f"{panels.symbol(name)} = {cell_text(value)}"
        for name, value in zip(names, values, strict=True)
    )


def _title(spec: Spec, count: int, width: int) -> str:
    fixed = {name: values[0] for name, values in spec.grid.items() if len(values) == 1}
    what = "rates" if spec.procedure.bisection is None else "medians"
    details = [_named(fixed, fixed.values()), f"{what} of {spec.trials:,} trial{'s' * (spec.trials > 1)}"]
    details.append(f"the first {MAX_PANELS} of {count:,} panels" * (count > MAX_PANELS))
    title = harmless(spec.figure.get("title", f"{spec.procedure.model_name.capitalize()} model"))
    return "\n".join(textwrap.fill(line, width) for line in (title, f"({'; '.join(filter(None, details))})"))


def _explain(figure: Figure, columns: int) -> None:
    """One legend for all panels, with the measurements before the theory, and one colour bar."""
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries.update(zip(labels, handles, strict=True))
    labels = sorted(entries, key=lambda label: label.startswith(panels.THEORY))
    if labels:
        figure.legend([entries[label] for label in labels], labels, loc="outside lower center", ncols=columns)
    meshes = [mesh for axes in figure.axes for mesh in axes.collections if mesh.get_gid() == panels.RATES]
    if meshes:
        figure.colorbar(meshes[0], ax=figure.axes, label="success rate", fraction=0.05, aspect=30)

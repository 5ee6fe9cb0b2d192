"""The look that all pictures share, and a picture as SVG."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from matplotlib import style, ticker
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from verify.report.document import Picture

SIZE = (4.6, 3.5)

# The colours keep their contrast on white and on near-black. The page's styles turn black into its text colour.
_STYLE = {
    "axes.prop_cycle": cycler(color=["#3987e5", "#e8702a", "#1aa179", "#b266d9", "#d9466f", "#8b93a1"]),
    "axes.edgecolor": "#8b93a1",
    "axes.spines.right": False,
    "axes.spines.top": False,
    "font.size": 10.5,
    "grid.alpha": 0.25,
    "legend.frameon": False,
    "pdf.fonttype": 42,
    "svg.fonttype": "none",
    "svg.hashsalt": "hcverify",
    "text.parse_math": False,
    "xtick.color": "#8b93a1",
    "xtick.labelcolor": "black",
    "ytick.color": "#8b93a1",
    "ytick.labelcolor": "black",
}


@contextmanager
def styled_figure(size: tuple[float, float] = SIZE) -> Iterator[Figure]:
    """A figure to draw and save within the block. It neither reads nor changes the user's Matplotlib settings."""
    with style.context(["default", _STYLE]), warnings.catch_warnings():
        # The browser draws the text, with its own fonts.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield Figure(figsize=size, layout="constrained")


def draw(picture: Picture, axes: Axes) -> None:
    picture.draw(axes)
    for axis in (axes.xaxis, axes.yaxis):
        # A logarithmic axis writes its powers as mathematics, which is switched off.
        if isinstance(axis.get_major_formatter(), ticker.LogFormatterMathtext):
            axis.set_major_formatter(ticker.StrMethodFormatter("{x:g}"))
        if isinstance(axis.get_minor_formatter(), ticker.LogFormatterMathtext):
            axis.set_minor_formatter(ticker.LogFormatter() if axis.get_scale() == "log" else ticker.NullFormatter())


def svg(picture: Picture) -> str:
    """An ``<svg>`` element with a transparent background. Matplotlib escapes its text."""
    text = rendered(picture, "svg", dpi=150).decode()
    return text[text.index("<svg") :]


def rendered(picture: Picture, kind: str, dpi: int) -> bytes:
    """The picture as ``svg`` or ``pdf``. Text stays text, which an editor can change."""
    buffer = io.BytesIO()
    undated = ["Creator", "Date", "Format", "Type"] if kind == "svg" else ["CreationDate"]
    with styled_figure() as figure:
        draw(picture, figure.add_subplot())
        figure.savefig(buffer, format=kind, dpi=dpi, transparent=True, metadata=dict.fromkeys(undated))
    return buffer.getvalue()

"""Why a verdict came about: the vertices' weights, the certificate's spectrum, the search, and the better solution."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from verify.arrays import Floats, Rows, complement
from verify.instance import Instance
from verify.report.document import Axes, Picture
from verify.report.pictures.scale import in_units, label_counted, sample_ranks
from verify.report.text import number, tick_text

MOVERS = 6

_DOTS: dict[str, Any] = {"marker": "o", "markersize": 3.5, "markeredgewidth": 0}


def weights_picture(weights: Floats, members: Rows) -> Picture:
    """The e_i of (4), sorted within each side, so that the strongest outsider meets the weakest insider."""

    def draw(axes: Axes) -> None:
        scaled, name = in_units(weights, "weight to the community")
        outside, inside = np.sort(scaled[complement(members, len(scaled))]), np.sort(scaled[members])
        for values, start, colour in ((outside, 0, "C0"), (inside, 1.08, "C1")):
            ranks = sample_ranks(len(values))
            axes.plot(start + (ranks + 0.5) / len(values), values[ranks], color=colour, linestyle="", **_DOTS)
        axes.axhline(outside[-1], color="C0", linestyle="--", linewidth=1, label="strongest outsider")
        axes.axhline(inside[0], color="C1", linestyle=":", linewidth=1.4, label="weakest insider")
        axes.set_xticks([0.5, 1.58], [f"{len(outside):,} outside", f"{len(inside):,} inside"])
        axes.tick_params(axis="x", length=0)
        axes.set_ylabel(name)
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, columnspacing=1, handlelength=1.5)

    return Picture("Each vertex's total weight to the community, e_i, in increasing order on each side.", draw)


def block_weights_picture(weights: Floats) -> Picture:
    def draw(axes: Axes) -> None:
        scaled, name = in_units(np.sort(weights), "weight to its own block")
        ranks = sample_ranks(len(scaled))
        axes.plot(ranks + 1, scaled[ranks], linestyle="", **_DOTS)
        axes.set(xlabel="vertices, weakest first", ylabel=name)

    return Picture("Each vertex's total weight to its own block, in increasing order.", draw)


def spectrum_picture(spectrum: Floats, zeros: int) -> Picture:
    """The eigenvalues of S, of which ``zeros`` belong to the indicators and are zero by construction."""
    # The term in J gives S one eigenvalue that can dwarf the others.
    dwarfs = len(spectrum) > zeros + 2 and spectrum[-1] / 3 > max(spectrum[-2], -spectrum[0])
    caption = "The eigenvalues of the dual matrix S, estimated. "
    caption += f"A certificate of recovery has {'one zero' if zeros == 1 else f'{zeros} zeros'}, and the rest positive."
    caption += f" The largest, {number(spectrum[-1], 3)}, is off the scale." if dwarfs else ""

    def draw(axes: Axes) -> None:
        scaled, name = in_units(spectrum[:-1] if dwarfs else spectrum, "eigenvalue of S")
        ranks = sample_ranks(len(scaled))
        axes.axhline(0, color="C5", linewidth=0.8)
        axes.plot(ranks + 1, scaled[ranks], linestyle="", **_DOTS)
        if zeros < len(scaled):
            label = f"eigenvalue {zeros + 1}: {number(spectrum[zeros], 3)}"
            axes.plot(zeros + 1, scaled[zeros], "o", color="C1", label=label)
            axes.legend(loc="upper left", handletextpad=0.2)
        axes.set(xlabel="rank, smallest first", ylabel=name, xscale="log" if len(scaled) > 30 else "linear")

    return Picture(caption, draw)


def history_picture(history: Sequence[tuple[float | None, float | None]]) -> Picture:
    def draw(axes: Axes) -> None:
        bounds, name = in_units(np.array(history, dtype=float), "margin")
        steps = np.arange(1, len(bounds) + 1)
        axes.axhline(0, color="C5", linewidth=0.8)
        axes.fill_between(steps, *bounds.T, color="C5", alpha=0.15, linewidth=0)
        for side, colour, label in ((bounds[:, 1], "C1", "upper bound"), (bounds[:, 0], "C0", "lower bound")):
            known = np.isfinite(side)
            if known.any():
                axes.plot(steps[known], side[known], color=colour, label=label, markevery=1 + len(steps) // 40, **_DOTS)
        label_counted(axes, "step of the search", name)

    return Picture("Estimated bounds on the margin, closing in. The verdict needs only its sign.", draw)


def movers(movement: Floats) -> Rows:
    """The rows that gain most, and then those that lose most."""
    order = np.argsort(-movement, kind="stable")
    gaining, losing = order[:MOVERS], order[-MOVERS:]
    return np.concatenate([gaining[movement[gaining] > 0], losing[movement[losing] < 0]])


def movement_picture(instance: Instance, movement: Floats) -> Picture:
    def draw(axes: Axes) -> None:
        rows = movers(movement)
        shares, name = in_units(movement[rows], "share lost or gained")
        names = list(map(tick_text, instance.labels_of(rows)))
        axes.barh(range(len(rows)), shares, color=["C0" if share > 0 else "C1" for share in shares], height=0.7)
        axes.axvline(0, color="C5", linewidth=0.8)
        axes.set_yticks(range(len(rows)), names)
        axes.locator_params(axis="x", nbins=4)
        axes.set(xlabel=name, ylabel="vertex", ylim=(max(len(rows), 4) - 0.4, -0.6))

    if movement.max() > 0:
        return Picture("The vertices that the other solution moves to most (right), and from most (left).", draw)
    return Picture("The vertices that the other solution takes furthest from their own blocks.", draw)

"""What the pages of ``solve`` and ``partition`` share."""

import numpy as np

from verify.outcomes import Status
from verify.report.document import Axes, Cell, Fields, Picture
from verify.report.pages import common
from verify.report.pictures.scale import in_units
from verify.report.text import number_above
from verify.results.optimum import OptimumResult


def headline(result: OptimumResult) -> str:
    conclusion = result.conclusion
    return f"This {conclusion.subject.description}, of value {value(result)}, {conclusion.predicate(result.status)}."


def value(result: OptimumResult) -> str:
    return result.conclusion.text(result.conclusion.subject.value)


def bound(result: OptimumResult) -> str:
    return value(result) if result.status == Status.OPTIMAL else result.conclusion.text(result.exact_bound, bound=True)


def gap(result: OptimumResult) -> str | None:
    return None if result.gap is None else f"{number_above(100 * result.gap, 3)}%"


def fields(result: OptimumResult, *more: tuple[str, Cell]) -> Fields:
    """The value, then ``more``, then the bound and how it was proved."""
    subject = result.conclusion.subject
    items: list[tuple[str, Cell]] = [(subject.measure, value(result)), *more]
    if result.status == Status.BOUNDED:
        side = "most" if subject.unit > 0 else "least"
        items += [("Best possible", f"at {side} {bound(result)}"), ("Gap", gap(result))]
    if result.stopped is not None:
        items.append(("Stopped", result.stopped))
    nodes = f" ({result.nodes:,} {'node' if result.nodes == 1 else 'nodes'})" if result.nodes else ""
    items += [("Proved by", result.method + nodes), ("Assurance", common.assurance_text(result.failure_probability))]
    return Fields([*items, ("Time", f"{result.seconds:.2f} s")])


def standing(result: OptimumResult, behind: float, answer: str) -> str:
    """What is known of the user's own ``answer``. It is ahead only where a resumed run had no time to take it up."""
    if behind > 0:
        return f"It is not a best {answer}."
    return f"It is a best {answer}." if result.status == Status.OPTIMAL else "It is as good as any that was found."


def history_picture(result: OptimumResult, answer: str) -> Picture:
    """``answer`` is what was looked for, such as ``set``."""

    def draw(axes: Axes) -> None:
        table = np.array(result.history)
        weights, name = in_units(table[:, 1:], "value")
        for column, colour, label in ((1, "C1", "bound"), (0, "C0", f"best {answer}")):
            axes.step(
                table[:, 0], weights[:, column], where="post", color=colour, label=label, marker="o", markevery=[-1]
            )
        # The first bounds are far looser than the rest, and would flatten them.
        low, high = weights[:, 0].min(), weights[min(2, len(weights) - 1), 1]
        if np.isfinite([low, high]).all() and high - low > (weights[0, 1] - low) / 1000:
            axes.set_ylim(low - (high - low) / 10, high + (high - low) / 2)
        axes.set(xlabel="seconds", ylabel=name)
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)

    return Picture(f"The best {answer} and the bound, closing in. The last pair has passed the checker.", draw)

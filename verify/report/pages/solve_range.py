"""The page of ``solve``, for several sets."""

from functools import partial

import numpy as np

from verify.instance import Label
from verify.outcomes import Assurance, Status
from verify.report.document import Axes, Block, Cell, Document, Paragraph, Picture, Section, Table
from verify.report.pages import common, members, optimum, solve
from verify.report.pages.meaning import qualified
from verify.report.pictures.scale import in_units, label_counted
from verify.report.text import number, shortened, tick_text
from verify.results.solve import RangeResult, SolveResult

_SHOWN_CHANGES = 3
_NAMED_ROWS = 24
_SIZES_MEANING = (
    "Where the mean weight holds up and then falls, a tight group has been used up. Where many members leave, the best"
    " set has moved to another group, or to one that ties. To choose a size, give the range to hcverify significance."
)
_TOP_MEANING = "Each later set is the best among the vertices that the earlier ones left."


def describe(result: RangeResult, *, brief: bool) -> Document:
    proved = sum(one.status == Status.OPTIMAL for one in result)
    count = len(result) + len(result.skipped)
    noun = "size" if result.top is None else "set"
    headline = f"The best set is proved for {proved:,} of {count:,} {noun}{'s' * (count != 1)}."
    is_probabilistic = result.assurance == Assurance.PROBABILISTIC
    headline += " Those marked probabilistic rest on a randomised check." * is_probabilistic
    blocks: list[Block] = [_table(result)]
    if result.skipped:
        blocks.append(Paragraph(f"No time was left for {len(result.skipped):,} more, from K = {result.skipped[0]:,}."))
    elif result.top is not None and len(result) < result.top * len(result.best):
        blocks.append(Paragraph("Too few vertices are left for more sets."))
    sections = [Section("Best sets", blocks)]
    if result.top is not None or not brief:
        sections.append(Section("Members", [block for one in result for block in solve.listing(one, _name(one))]))
    sections += [section for one in result.best for section in solve.given_section(one)]
    if not brief:
        sections += [section for one in result for section in solve.near_best_section(one)]
        sections.append(Section("Pictures", _pictures(result)))
    sections += [_meaning(result), common.data_section(result.instance, brief=brief)]
    title = qualified(str(result.status), None, is_probabilistic)
    return Document(title, headline, "open" if result.exit_status else "yes", sections)


def reproduce(result: RangeResult) -> Section:
    return solve.reproduce(result.results[0], k=",".join(one.size for one in result.best), top=result.top)


def _meaning(result: RangeResult) -> Section:
    first = result.results[0]
    question = (
        f"In the first row, optimal means that no {first.conclusion.subject.rival} has a better value; bounded, that"
        " none is better than the bound. So too in the others."
    )
    advice = [_SIZES_MEANING] * (len(result.best) > 1) + [_TOP_MEANING] * (result.top is not None)
    return common.meaning_section(question, *advice, common.NOT_SIGNIFICANCE)


def _name(one: SolveResult) -> str:
    size, rank = one.name
    return ", ".join([f"K = {one.size}"] * bool(size) + [f"set {rank}"] * bool(rank))


def _table(result: RangeResult) -> Table:
    columns: dict[str, list[Cell]] = {"K": [one.k if one.rows is None else one.size for one in result]}
    if result.top is not None:
        columns["Set"] = [one.rank for one in result]
    columns["Status"] = [solve.title(one) for one in result]
    columns["Value"] = [optimum.value(one) for one in result]
    columns["Mean"] = [one.mean_weight for one in result]
    columns["Bound"] = [optimum.bound(one) for one in result]
    if result.status == Status.BOUNDED:
        columns["Gap"] = [optimum.gap(one) for one in result]
    if any(one.runner_up for one in result):
        behind = ((one.runner_up.behind, one.runner_up_proved) if one.runner_up else None for one in result)
        columns["Runner-up behind"] = [pair and number(pair[0]) + ("" if pair[1] else " or less") for pair in behind]
    if result.results[0].within is not None:
        columns["Core"] = [f"{len(one.core or ())}{' or more' * (not one.within_settled)}" for one in result]
        columns["Overlap"] = [one.least_overlap for one in result]
    if result.top is None:
        columns["Joined"] = [_listed(change.joined) for change in result.changes]
        columns["Left"] = [_listed(change.left) for change in result.changes]
    return Table(list(columns), list(zip(*columns.values(), strict=True)))


def _listed(labels: list[Label]) -> str:
    more = f" and {len(labels) - _SHOWN_CHANGES:,} more" if len(labels) > _SHOWN_CHANGES else ""
    return ", ".join(shortened(str(label), 20) for label in labels[:_SHOWN_CHANGES]) + more


def _pictures(result: RangeResult) -> list[Block]:
    if len(result.best) == 1:
        first = result.results[0]
        return members.pictures(result.instance, [first.members], least=first.lower_bound is not None)
    sizes = np.array([one.k for one in result.best])
    totals = np.array([(one.value, one.bound) for one in result.best])
    means = totals / np.array([[one.pairs or np.nan] for one in result.best])
    return [
        Picture("The weight of the best set of each size.", partial(_draw_curves, sizes, totals, "weight inside")),
        Picture("The same for each pair of members.", partial(_draw_curves, sizes, means, "mean weight")),
        Picture("Who is in the best set, in order of first joining.", partial(_draw_members, result.best)),
    ]


def _draw_curves(sizes: np.ndarray, weights: np.ndarray, name: str, axes: Axes) -> None:
    weights, name = in_units(weights, name)
    axes.plot(sizes, weights[:, 1], color="C1", linestyle="--", marker="_", label="bound")
    axes.plot(sizes, weights[:, 0], color="C0", marker="o", markersize=3.5, label="best set")
    label_counted(axes, "K", name)


def _draw_members(result: list[SolveResult], axes: Axes) -> None:
    places = {label: None for one in result for label in one.community}
    row_of = {label: row for row, label in enumerate(places)}
    grid = np.full((len(places), len(result)), np.nan)
    for column, one in enumerate(result):
        grid[[row_of[label] for label in one.community], column] = 0.65
    axes.imshow(grid, aspect="auto", cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
    ticks = range(0, len(result), 1 + len(result) // 10)
    axes.set_xticks(ticks, [str(result[tick].k) for tick in ticks])
    axes.set(xlabel="K", ylabel="vertex")
    if len(places) <= _NAMED_ROWS:
        axes.set_yticks(range(len(places)), [tick_text(label) for label in places], fontsize=7)

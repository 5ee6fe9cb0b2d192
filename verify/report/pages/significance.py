"""The page of ``significance``."""

import math
from collections.abc import Sequence
from decimal import MIN_EMIN, ROUND_CEILING, Context, Decimal
from functools import partial
from pathlib import Path

import numpy as np

from verify.outcomes import Objective
from verify.report.document import Axes, Block, Cell, Document, Fields, Paragraph, Picture, Section, Table, Tone
from verify.report.pages import common, members
from verify.report.pictures.scale import in_units, label_counted, sample_ranks
from verify.results.significance import LEVEL, Basis, SignificanceResult, SizeRow

_NULLS = {
    "shuffle": "the same weights, shuffled among the pairs. Hubs and correlated weights are beyond chance in that sense"
    " too, even where they form no group",
    "degrees": "the same graph, rewired so that each vertex keeps its number of edges",
    "samples": "the same measurements, with each variable's samples permuted on their own. A factor that all variables"
    " share is beyond chance in that sense too",
    "function": "the matrices from your function. The test is valid if, by chance, the data would be one more of them",
}
_FOLDER = "the matrices in {}. The test is valid if, by chance, the data would be one more of them"
_SPREADS = (
    "A spread is the standard deviation of the null's best, from a few separate draws. It is rough, so the size that "
    "stands out most need not have the most spreads."
)


def describe(result: SignificanceResult, *, brief: bool) -> Document:
    subject = result.conclusion.subject
    title, tone = _verdict(result)
    rival = "one that stands out as much, at any of the sizes," if result.sizes else "one as good"
    headline = (
        f"This {subject.description} has the value {result.conclusion.text(subject.value)}. Under the null, the "
        f"chance of {rival} is at most p = {p_text(result)}."
    )
    sections = [
        common.meaning_section(_null_sentence(result), _choice_sentence(result), *_cautions(result)),
        Section("Result", [Fields(_fields(result))]),
        common.answer_section(subject, brief=brief),
    ]
    if not brief:
        sections.append(Section("Pictures", _pictures(result)))
        sections += [Section("Sizes", _sizes_table(result.sizes))] if result.sizes else []
    sections.append(common.data_section(result.instance, brief=brief))
    return Document(title, headline, tone, sections)


def p_text(result: SignificanceResult) -> str:
    """The p-value to three digits, rounded up. Its logarithm tells it where a float cannot."""
    digits = Context(prec=3, rounding=ROUND_CEILING, Emin=MIN_EMIN)
    if result.log10_p_value > -300:
        return f"{float(digits.create_decimal(f'{result.p_value:.15g}')):.3g}"
    exponent = math.floor(result.log10_p_value)
    return f"{digits.scaleb(Decimal(10 ** (result.log10_p_value - exponent)), exponent):e}"


def _verdict(result: SignificanceResult) -> tuple[str, Tone]:
    if result.is_undecided:
        return "undecided", "open"
    return (f"significant at {LEVEL}", "yes") if result.p_value <= LEVEL else (f"not significant at {LEVEL}", "no")


def _null_name(result: SignificanceResult) -> str:
    return result.null if result.null in _NULLS else f"{Path(result.null).name or '.'}/"


def _null_sentence(result: SignificanceResult) -> str:
    data = result.instance
    sentence = f"Chance here means {_NULLS.get(result.null) or _FOLDER.format(_null_name(result))}."
    if result.null == "degrees" and len(np.unique(data.entries[data.entries != 0])) > 1:
        sentence += " An edge takes its weight along, so a vertex's total weight changes."
    return sentence + " Rows stay rows, and columns stay columns." * (data.row_count is not None)


def _choice_sentence(result: SignificanceResult) -> str:
    choices = result.choices
    sentence = f"The group was compared with the null's best {result.conclusion.subject.rival}"
    if len(choices) == 1:
        return (
            f"{sentence}, so p holds however its members were found. If the size too was chosen from the data, give "
            "all the sizes that you tried with --k."
        )
    standing = "" if result.is_given else " Its size stands out most."
    return (
        f"{sentence}, and likewise at {len(choices):,} sizes from {choices[0]} to {choices[-1]}. So p holds however "
        f"its members were found, and allows for the choice of size.{standing}"
    )


def _cautions(result: SignificanceResult) -> list[str]:
    cautions = []
    if result.stopped is not None:
        cautions.append(
            f"The test was cut short ({result.stopped}), and the draws that it lacks count against the group. "
            "A longer --time-limit may give a lower p-value."
        )
    if result.unsettled:
        advice = " A larger --max-steps may settle them." * result.is_undecided
        advice += " Chance often gives a set as good, so no long proofs were tried." * result.is_plain_chance
        cautions.append(f"Unsettled draws count against the group, so the true p-value may be lower.{advice}")
    if 0 < result.planned < 1 / LEVEL - 1 and result.p_value > LEVEL:
        cautions.append(f"So few draws cannot give a p-value of {LEVEL} or less.")
    return cautions


def _fields(result: SignificanceResult) -> list[tuple[str, Cell]]:
    source = "a formula that bounds it" if result.method == Basis.FORMULA else "the draws"
    items: list[tuple[str, Cell]] = [("p-value", f"{p_text(result)}, from {source}"), ("Null", _null_name(result))]
    if result.draws:
        has_ended_early = result.draws < result.planned and result.stopped is None
        ending = ", as enough had counted against the group" * has_ended_early
        items.append(("Draws", f"{result.draws:,} of {result.planned:,}{ending}"))
        items.append(("Proved to fall short", f"{result.draws - result.reached - result.unsettled:,}"))
        items.append(("Held a set as good", f"{result.reached:,}"))
        items.append(("Unsettled", f"{result.unsettled:,}"))
        items.append(("Seed", str(result.seed)))
    return [*items, ("Time", f"{result.seconds:.2f} s")]


def _sizes_table(sizes: Sequence[SizeRow]) -> list[Block]:
    if sizes[0].level is None:
        return [Table(("K", "Value"), [(size.k, size.value) for size in sizes])]
    rows = [(size.k, size.value, size.typical, round(size.level or 0, 1)) for size in sizes]
    return [Paragraph(_SPREADS), Table(("K", "Value", "The null's typical best", "Spreads beyond it"), rows)]


def _pictures(result: SignificanceResult) -> list[Block]:
    pictures: list[Block] = []
    if result.draws:
        caption = (
            f"The draws at K = {result.k:,}, in order of the set found in each. A draw's best value lies between that "
            "and its bound, which is only as tight as the test needed."
        )
        caption += " A draw may also count against the group at another size." * bool(result.sizes)
        pictures.append(Picture(caption, partial(_draw_null, result)))
    if result.sizes and len(result.sizes) > 1:
        pictures.append(Picture("The value of the set found at each size.", partial(_draw_sizes, result)))
    return pictures + members.pictures(result.instance, [result.members], least=result.objective == Objective.LEAST)


def _draw_null(result: SignificanceResult, axes: Axes) -> None:
    conclusion = result.conclusion
    unit = abs(conclusion.subject.unit)
    ordered = sorted(result.outcomes, key=lambda draw: draw.found)
    ranks = sample_ranks(len(ordered))
    pairs = [(ordered[rank].found, ordered[rank].bound) for rank in ranks]
    figures = [[np.nan if score is None else conclusion.figure(score / unit) for score in pair] for pair in pairs]
    values, name = in_units(np.array([*figures, [result.value] * 2]), conclusion.subject.measure.lower())
    axes.axhline(values[-1, 0], color="C2", linewidth=1.6, label="the group")
    axes.plot(ranks + 1, values[:-1, 1], "_", color="C1", label="bound")
    axes.plot(ranks + 1, values[:-1, 0], "o", color="C0", markersize=3, label="set found")
    label_counted(axes, "draw", name)


def _draw_sizes(result: SignificanceResult, axes: Axes) -> None:
    rows = result.sizes or ()
    sizes = [row.k for row in rows]
    figures = np.array([(row.value, row.typical) for row in rows], dtype=np.float64)
    values, name = in_units(figures, result.conclusion.subject.measure.lower())
    axes.axvline(result.k, color="C5", linewidth=0.8)
    axes.plot(sizes, values[:, 0], color="C2", marker="o", markersize=3.5, label="the data")
    if rows[0].typical is not None:
        axes.plot(sizes, values[:, 1], color="C0", linestyle="--", label="typical of the null")
    label_counted(axes, "K", name)


def _as_sizes(choices: Sequence[str]) -> str:
    """The value of ``--k``.

    >>> _as_sizes(["4", "6", "8"]), _as_sizes(["4", "5", "8"]), _as_sizes(["3x2"])
    ('4:8:2', '4,5,8', '3x2')
    """
    steps = np.unique(np.diff([int(size) for size in choices if size.isdigit()]))
    return f"{choices[0]}:{choices[-1]}:{steps[0]}" if len(steps) == 1 else ",".join(choices)


def reproduce(result: SignificanceResult) -> Section:
    options: dict[str, object] = {
        "community": "community.txt" if result.is_given else None,
        "k": _as_sizes(result.choices),
        "null": "FOLDER" if result.null == "function" else _null_name(result),
        "objective": None if result.objective == Objective.WEIGHT else result.objective,
        "resolution": result.resolution,
        "draws": result.planned,
        "seed": result.seed,
    }
    note = "community.txt lists the group's labels. " * result.is_given
    note += "FOLDER holds the matrices from your function." * (result.null == "function")
    line = common.data_command("significance", result.instance, **options)
    return common.reproduce_section([line], note, result.instance)

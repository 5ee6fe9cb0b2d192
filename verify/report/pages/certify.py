"""The page of ``certify``, for one community or a partition."""

from pathlib import Path

import numpy as np

from verify.budget import Stop
from verify.report.document import Block, Cell, Document, Fields, Paragraph, Section, Table
from verify.report.pages import common, cross_check, meaning, members, precision
from verify.report.pictures import evidence
from verify.report.text import number
from verify.results.certify import Bracket, CertifyResult, Construction
from verify.results.common import Condition
from verify.results.methods import Method

_ABOUT_MARGIN = (
    "Finding the heaviest set is hard in general. The relaxation is an easier problem that also allows fractional"
    " solutions. The margin is the least eigenvalue of the best dual certificate, its built-in zeros aside: above 0"
    " means recovered, and below 0 not recovered. The width of its bounds is no measure of strength."
)
_ABOUT_CONDITIONS = (
    "Numbers refer to Hajek, Wu and Xu, Semidefinite Programs for Exact Recovery of a Hidden Community. A sufficient"
    " condition that fails, or a necessary one that holds, decides nothing. An outcome marked estimated has not passed"
    " the checker, and neither have the figures on both sides."
)


def describe(result: CertifyResult, *, brief: bool) -> Document:
    """The brief page never asks for ``result.anatomy``, which costs an eigendecomposition."""
    conclusion = result.conclusion
    sections = [_meaning(result), _answer(result, brief)]
    if result.construction is not None:
        sections.append(_construction(result.construction))
    sections.append(_subject(result, brief))
    if not brief:
        groups = conclusion.subject.groups
        sections += [members.section(result.instance, groups[0])] if len(groups) == 1 else []
        sections += [_pictures(result), _movement(result)]
    sections.append(_conditions(result, brief))
    if not brief:
        sections.append(_residuals(result))
    if result.precision is not None:
        sections.append(precision.section(result.precision))
    if result.cross_check is not None:
        sections.append(cross_check.section(result.cross_check))
    sections.append(common.data_section(result.instance, brief=brief))
    headline = f"This {conclusion.subject.answer} {conclusion.predicate(result.verdict)}."
    return Document(meaning.title(conclusion, result.verdict), headline, meaning.TONES[result.verdict], sections)


def _meaning(result: CertifyResult) -> Section:
    remarks = []
    if result.found_by is not None:
        noun = result.conclusion.subject.answer
        found = f"The verdict is about the {noun} that was found (by {result.found_by}), listed below."
        remarks.append(found if result.verdict == "recovered" else f"{found} Another may fare differently.")
    if result.method in (Stop.LIMIT, Stop.INTERRUPTED):
        remarks.append("The search stopped early. Given longer, with --time-limit, it may settle the verdict.")
    return meaning.meaning(result.conclusion, result.verdict, *remarks)


def _answer(result: CertifyResult, brief: bool) -> Section:
    method = result.method
    items: list[tuple[str, Cell]] = [("Settled by", method.words) if isinstance(method, Method) else ("Why", method)]
    items += meaning.fields(result.conclusion, brief=brief)
    items += [("Margin", _margin(result.margin)), ("Time", f"{result.seconds:.3f} s")]
    return Section("Result", [Fields(items)] if brief else [Fields(items), Paragraph(_ABOUT_MARGIN)])


def _margin(margin: Bracket) -> str:
    low, high = (None if bound is None else number(bound, 4) for bound in margin)
    if low is None or high is None:
        bounds = f"at least {low}" if low else f"at most {high}" if high else None
    else:
        bounds = low if low == high else f"between {low} and {high}"
    return "unknown" if bounds is None else f"{bounds} (estimated; above 0 means recovered)"


def _construction(construction: Construction) -> Section:
    outcome = Paragraph(f"{'It succeeded' if construction.succeeded else 'It failed'}: {construction.reason}")
    figures = [Fields(list(construction.figures.items()))] if construction.figures else []
    return Section(f"Construction: {construction.name}", [outcome, *figures])


def _subject(result: CertifyResult, brief: bool) -> Section:
    subject = result.conclusion.subject
    extremes = {"Weakest insider": result.weakest_insider, "Strongest outsider": result.strongest_outsider}
    home = "the community" if len(subject.groups) == 1 else "its own block"
    items = [
        (name, f"vertex {vertex.label}, with weight {number(vertex.weight)} to {home}")
        for name, vertex in extremes.items()
        if vertex is not None
    ]
    more = [Fields(items)] if items else []
    return common.answer_section(subject, *more, brief=brief)


def _conditions(result: CertifyResult, brief: bool) -> Section:
    conditions = result.conditions

    def outcome(condition: Condition) -> str:
        if condition.holds is None:
            return f"not known: {condition.note}" if brief and condition.note else "not known"
        sure = "proved" if condition.proved else "probabilistic" if condition.probabilistic else "estimated"
        return f"{'holds' if condition.holds else 'fails'} ({sure})"

    title = "The paper's conditions"
    if not conditions:
        return Section(title, [])
    if brief:
        rows = [(row.name, row.left, row.relation, row.right, outcome(row)) for row in conditions]
        return Section(title, [Table(("Condition", "Left", "", "Right", "Outcome"), rows)])
    full_rows = [
        (row.name, row.statement + f" ({row.note})" * bool(row.note), row.left, row.relation, row.right, outcome(row))
        for row in conditions
    ]
    table = Table(("Condition", "Inequality", "Left", "Needs", "Right", "Outcome"), full_rows)
    return Section(title, [table, Paragraph(_ABOUT_CONDITIONS)])


def _pictures(result: CertifyResult) -> Section:
    instance, weights, anatomy = result.instance, result.diagnostics.weights, result.anatomy
    groups = result.conclusion.subject.groups
    pictures: list[Block] = members.pictures(instance, groups)
    if len(groups) > 1:
        pictures.append(evidence.block_weights_picture(weights))
    elif result.k < result.n:
        pictures.append(evidence.weights_picture(weights, groups[0]))
    if anatomy.spectrum is not None:
        pictures.append(evidence.spectrum_picture(anatomy.spectrum, len(groups)))
    if len({bound for bracket in result.history for bound in bracket} - {None}) > 1:
        pictures.append(evidence.history_picture(result.history))
    if anatomy.movement is not None and anatomy.movement.any():
        pictures.append(evidence.movement_picture(instance, anatomy.movement))
    return Section("Pictures", pictures)


def _movement(result: CertifyResult) -> Section:
    movement, items = result.anatomy.movement, []
    if movement is not None:
        rows = evidence.movers(movement)
        for name, side in (("To", rows[movement[rows] > 0]), ("From", rows[movement[rows] < 0][::-1])):
            shares = [f"{result.instance.labels[row]} ({movement[row]:+.3g})" for row in side]
            items += [(name, ", ".join(shares))] if shares else []
    return Section("Where the other solution moves most", [Fields(items)] if items else [])


def _residuals(result: CertifyResult) -> Section:
    rows = result.anatomy.residuals
    remark = Paragraph("These are floating-point estimates. The checker relies on none of them.")
    return Section("Residuals", [Table(("Quantity", "Value"), rows), remark] if rows else [])


def reproduce(result: CertifyResult, proof: str = common.PROOF) -> Section:
    """The commands that ask the same question again, and check the answer's proof."""
    instance = result.instance
    options, note = _question(result)
    options["construction"] = result.construction and result.construction.name
    options["proof"] = result.proof and Path(proof)
    checks = [] if result.proof is None else [common.check_command(instance, proof)]
    return common.reproduce_section([common.data_command("certify", instance, **options), *checks], note, instance)


def _question(result: CertifyResult) -> tuple[dict[str, object], str]:
    """The options that ask about the same subject, and what any file that they name holds."""
    subject = result.conclusion.subject
    name = subject.answer
    if result.found_by is not None:
        return dict(subject.terms), ""
    if np.array_equal(getattr(subject.data, name), subject.arrays[name]):
        return {}, ""
    return {name: f"{name}.txt"}, f"{name}.txt stands for your file of the {name}'s labels."

"""The page of ``inspect``."""

from verify.outcomes import Verdict
from verify.report.document import Document, Fields, Paragraph, Section, Table
from verify.report.pages import common, precision
from verify.results.inspection import Finding, InspectResult, Outcome

_TITLES = {
    Outcome.HOLDS_EXACTLY: "holds exactly",
    Outcome.PROVED_AFTER_REPAIR: "proved after this stated repair",
    Outcome.FAILS: "fails",
}


def describe(result: InspectResult, *, brief: bool) -> Document:
    subject = result.conclusion.subject
    sections = [Section(f"The conditions of {result.conditions_of}, as given", [_table(result.conditions)])]
    if (repair := result.repair) is not None:
        moved = Fields([("Largest change of a number", repair.size)])
        sections.append(Section("The repair", [Paragraph(repair.description), moved, _table(repair.conditions)]))
    if result.precision is not None:
        sections.append(precision.section(result.precision))
    sections += [common.answer_section(subject, brief=brief), common.data_section(result.instance, brief=brief)]
    return Document(_TITLES[result.outcome], _headline(result), "yes" if result.valid else "no", sections)


def reproduce(result: InspectResult) -> Section:
    answer = result.conclusion.subject.answer
    files = {answer: f"{answer}.txt", result.kind: f"{result.kind}.json"}
    line = common.data_command("inspect", result.instance, **files, digits=result.precision and result.precision.digits)
    note = f"{' and '.join(files.values())} stand for your own files of labels and of numbers."
    return common.reproduce_section([line], note, result.instance)


def _headline(result: InspectResult) -> str:
    answer = result.conclusion.subject.answer
    if not result.valid:
        return f"{result.reason} That proves nothing either way about the {answer}."
    opening = f"The {answer}"
    if result.verdict == Verdict.UNDECIDED:
        opening += " is an optimum. Neither (39) nor (40) holds, so it"
    return f"{opening} {result.conclusion.predicate(result.verdict)}. {common.NOT_SIGNIFICANCE}"


def _table(findings: list[Finding]) -> Table:
    rows = [
        (
            finding.name if finding.required else f"{finding.name}, optional",
            f"{finding.quantity} {finding.needs}",
            finding.value,
            ", ".join(map(str, finding.worst)) or None,
            finding.holds,
        )
        for finding in findings
    ]
    return Table(("Condition", "Needs", "Found", "At", "Holds"), rows)

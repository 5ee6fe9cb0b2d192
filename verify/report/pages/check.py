"""The page of ``check``."""

from verify.report.document import Cell, Document, Fields, Labels, Section
from verify.report.pages import common, meaning, members, precision
from verify.results.check import Checker, CheckResult

_CHECKERS = {Checker.FLOAT: "floating point, with every rounding error bounded", Checker.EXACT: "exact arithmetic"}
_RECHECKED = "The proof was made for a matrix with another hash, and it holds for this one too."


def describe(result: CheckResult, *, brief: bool) -> Document:
    conclusion, claim = result.conclusion, str(result.claim)
    if conclusion is None:
        return _not_accepted(result, brief)
    subject = conclusion.subject
    pictures = [] if brief else members.pictures(result.instance, subject.groups, least=subject.unit < 0)
    sections = [
        meaning.meaning(conclusion, claim, *[_RECHECKED] * bool(result.rechecked)),
        Section("Result", [Fields([*meaning.fields(conclusion, brief=brief), *_run(result)])]),
        common.answer_section(subject, *pictures, brief=brief),
    ]
    if result.core:
        sections.append(Section("In every near-best set", [Labels(result.core)]))
    if result.precision is not None:
        sections.append(precision.section(result.precision))
    sections.append(common.data_section(result.instance, brief=brief))
    title = f"valid: {meaning.title(conclusion, claim)}"
    return Document(title, conclusion.statement(claim), "yes", sections)


def _not_accepted(result: CheckResult, brief: bool) -> Document:
    sections = [Section("Result", [Fields(_run(result))]), common.data_section(result.instance, brief=brief)]
    if result.stopped is not None:
        advice = common.meaning_section("The proof is neither accepted nor rejected. --time-limit allows more time.")
        return Document("not checked", f"Stopped: {result.reason}.", "open", [advice, *sections])
    caution = common.meaning_section(
        "A rejection shows nothing about the data, either way: the claim may still be true."
    )
    return Document("rejected", f"Not accepted: {result.reason}", "no", [caution, *sections])


def _run(result: CheckResult) -> list[tuple[str, Cell]]:
    return [("Checker", _CHECKERS[result.checker]), ("Time", f"{result.seconds:.3f} s")]


def reproduce(result: CheckResult) -> Section:
    is_exact = result.checker == Checker.EXACT
    again = common.data_command("check", result.instance, common.PROOF, exact=is_exact, recheck=result.rechecked)
    return common.reproduce_section([again], "proof.npz stands for the proof's file.", result.instance)

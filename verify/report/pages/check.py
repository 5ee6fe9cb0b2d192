"""The page of ``check``."""

import numpy as np

from verify.instance import Instance
from verify.report.document import Cell, Document, Fields, Section
from verify.report.pages import common
from verify.report.pages.meaning import Claim
from verify.report.pictures.matrix import matrix_picture
from verify.report.text import number, number_above
from verify.results.check import CheckResult

_CHECKERS = {"float": "floating point, with every rounding error bounded", "exact": "exact arithmetic"}


def describe(result: CheckResult, *, brief: bool) -> Document:
    instance = result.instance
    closing = _closing(result, instance, brief)
    if not result.valid:
        meaning = "A rejection shows nothing about the data, either way: the claim may still be true."
        sections = [common.meaning_section(meaning), Section("Result", [Fields(_run(result))])]
        return Document("rejected", f"Not accepted: {result.reason}", "no", [*sections, *closing])
    size = len(result.partition[0] if result.partition else result.community or [])
    facts = (result.sdp_optimal, result.best_set, result.failure_probability)
    claim = Claim(str(result.claim), result.partition is not None, size, *facts)
    sections = [_meaning(result, claim), _answer(result, claim, brief), _subject(result, instance, brief)]
    if result.precision is not None:
        from verify.report.pages import precision

        sections.append(precision.section(result.precision))
    return Document(f"valid: {claim.title()}", result.statement or "The proof holds.", "yes", [*sections, *closing])


def _meaning(result: CheckResult, claim: Claim) -> Section:
    sentences = claim.meaning()
    if result.rechecked:
        sentences.insert(0, "The proof was made for a matrix with another hash, and it holds for this one too.")
    return common.meaning_section(*sentences)


def _answer(result: CheckResult, claim: Claim, brief: bool) -> Section:
    assurance, *facts = claim.facts()
    items = [assurance, *([] if brief else facts)]
    if result.value is not None:
        items.append(("Weight inside", number(result.value, 10)))
    for name, bound in (("Best possible", result.upper_bound), ("Any other set", result.runner_up_bound)):
        if bound is not None and bound != result.value:
            items.append((name, f"at most {number_above(bound)}"))
    return Section("Result", [Fields([*items, *_run(result)])])


def _run(result: CheckResult) -> list[tuple[str, Cell]]:
    return [("Checker", _CHECKERS[result.checker]), ("Time", f"{result.seconds:.3f} s")]


def _subject(result: CheckResult, instance: Instance, brief: bool) -> Section:
    if result.partition is None:
        labels = result.community or []
        pictures = [] if brief else [matrix_picture(instance, instance.rows_of(labels))]
        return common.community_section(labels, *pictures)
    if brief:
        return common.partition_section(result.partition, brief=True)
    rows = instance.rows_of(label for block in result.partition for label in block)
    blocks = np.argsort(rows) // len(result.partition[0])
    return common.partition_section(result.partition, matrix_picture(instance, blocks=blocks))


def _closing(result: CheckResult, instance: Instance, brief: bool) -> list[Section]:
    data = common.data_section(instance, brief=brief)
    if brief:
        return [data]
    options = " --exact" * (result.checker == "exact") + " --recheck" * bool(result.rechecked)
    again = common.check_command(instance) + options
    return [data, common.reproduce_section([again], "proof.npz stands for the proof's file.", instance)]

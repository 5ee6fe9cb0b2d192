"""The page of ``selftest``."""

from pathlib import Path

from verify.report.document import Commands, Document, Fields, Paragraph, Section, Table
from verify.report.text import command
from verify.results.selftest import Outcome, SelftestResult


def describe(result: SelftestResult, *, brief: bool) -> Document:
    failed = [outcome for outcome in result.properties if not outcome.passed]
    rows = [
        (outcome.name, "holds" if outcome.passed else "FAILS", outcome.examples, outcome.tested, outcome.statement)
        for outcome in result.properties
    ]
    header, columns = ("Property", "Result", "Instances", "Proofs and verdicts", "Statement"), 4 if brief else 5
    run = [
        ("Seed", str(result.seed)),
        ("BLAS", ", ".join(result.blas) or "unknown"),
        ("Time", f"{result.seconds:.1f} s"),
    ]
    again = command("selftest", examples=result.examples, seed=result.seed)
    sections = [
        *map(_failure, failed),
        Section("Properties", [Table(header[:columns], [row[:columns] for row in rows])]),
        Section("This run", [Fields(run), Commands([again])]),
    ]
    if failed:
        headline = f"{len(failed)} of {len(rows)} properties fail on this machine. Do not rely on its proofs."
        return Document("selftest failed", headline, "no", sections)
    headline = f"All {len(rows)} properties hold on this machine, on every instance tried. That is a test, not a proof."
    return Document("selftest passed", headline, "yes", sections)


def _failure(outcome: Outcome) -> Section:
    files = list(map(Path, outcome.files))
    lines = [command("certify", case) for case in files[:1]]
    if len(files) > 1:
        lines += [command("check", *files, recheck=True, exact=exact) for exact in (False, True)]
    blocks = [Paragraph(outcome.statement), Paragraph(f"On the smallest instance found: {outcome.reason}.")]
    return Section(f"{outcome.name} fails", [*blocks, Commands(lines)])

"""The page of ``audit``."""

from verify.report.document import Block, Cell, Commands, Document, Paragraph, Section, Table
from verify.report.text import command
from verify.results.audit import AuditResult, Finding, Kind

# For each kind: its heading, the word for a check that passed, and what that means.
_KINDS = {
    Kind.DETERMINISTIC: (
        "Deterministic statements",
        "held",
        "Each held on every instance or point tried. That tests a statement, and does not prove it in general.",
    ),
    Kind.FINITE: ("Inequalities at finite n", "held", "Each was compared with exact tails or with trials."),
    Kind.ASYMPTOTIC: (
        "Asymptotic statements",
        "consistent",
        "No computation can prove these. Each shows a trend over n, which agrees with the statement or does not.",
    ),
    Kind.CORRECTION: (
        "The authors' slips",
        "confirmed",
        "The printed form fails and the corrected one holds, and no scan makes such an error. These are model-made "
        "findings, which the authors have not confirmed. None was found to make a theorem false.",
    ),
    Kind.MISPRINT: (
        "Misprints",
        "confirmed",
        "A symbol or a word is wrong, and the argument does not rest on it. Only a scan of the paper and the talk's "
        "slides was read, so each may be the original's or the scan's.",
    ),
    Kind.SCAN: ("Damage of the scan", "confirmed", "These are faults of the copy that was read, not of the authors."),
    Kind.CAUTION: (
        "Cautions at finite n",
        "confirmed",
        "These are no errors: each is a formula for large n that misleads at a size that one can run.",
    ),
}


def describe(result: AuditResult, *, brief: bool) -> Document:
    failed = [finding for finding in result.findings if not finding.passed]
    headline = (
        f"{len(result.findings) - len(failed)} of {len(result.findings)} checks of Hajek, Wu and Xu's Semidefinite "
        f"Programs for Exact Recovery of a Hidden Community passed{', at reduced sizes' if result.quick else ''}. "
        f"To pass, a check must also reject each wrong variant of its statement. {len(result.untested)} more items "
        "are untested."
    )
    sections = [_summary(result, kind) for kind in _KINDS]
    sections += [_details(finding) for finding in (failed if brief else result.findings)]
    return Document("audit: failed" if failed else "audit: passed", headline, "no" if failed else "yes", sections)


def reproduce(result: AuditResult) -> Section:
    return Section("Reproduce", [Commands([command("audit", quick=result.quick, out="audit")])])


def _summary(result: AuditResult, kind: Kind) -> Section:
    title, _, meaning = _KINDS[kind]
    rows = [[item.statement, _outcome(item), item.claim] for item in result.findings if item.kind == kind]
    rows += [
        [item.statement, "untested", f"{item.claim} {item.reason}"] for item in result.untested if item.kind == kind
    ]
    return Section(title, [Paragraph(meaning), Table(["Statement", "Outcome", "Claim"], rows)])


def _outcome(finding: Finding) -> str:
    return _KINDS[finding.kind][1] if finding.passed else "FAILED"


def _details(finding: Finding) -> Section:
    forms: list[list[Cell]] = [["the claim", finding.cases, finding.failures]]
    forms += [[f"wrong variant: {variant.name}", variant.cases, variant.failures] for variant in finding.variants]
    blocks: list[Block] = [
        Paragraph(finding.claim),
        Paragraph(finding.evidence),
        Table(["Form", "Cases", "Failures"], forms),
    ]
    if finding.rows:
        blocks.append(Table(list(finding.rows[0]), [list(row.values()) for row in finding.rows]))
    return Section(f"{finding.statement} ({finding.kind}): {_outcome(finding)}", blocks)

"""The page of ``audit``."""

from verify.report.document import Block, Commands, Document, Paragraph, Section, Table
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
        "Corrections",
        "confirmed",
        "The printed form fails and the corrected one holds. These are model-made findings, from a scan of the paper "
        "and the talk's slides, so some may be the scan's faults. None makes a theorem false.",
    ),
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
        f"Programs for Exact Recovery of a Hidden Community passed{', at reduced sizes' if result.quick else ''}."
    )
    sections = []
    for kind, (title, _, meaning) in _KINDS.items():
        rows = [[f.statement, _outcome(f), f.claim] for f in result.findings if f.kind == kind]
        sections.append(Section(title, [Paragraph(meaning), Table(["Statement", "Outcome", "Claim"], rows)]))
    sections += [_details(finding) for finding in (failed if brief else result.findings)]
    if not brief:
        sections.append(Section("Reproduce", [Commands([f"hcverify audit{' --quick' * result.quick} --out audit"])]))
    return Document("audit: failed" if failed else "audit: passed", headline, "no" if failed else "yes", sections)


def _outcome(finding: Finding) -> str:
    return _KINDS[finding.kind][1] if finding.passed else "FAILED"


def _details(finding: Finding) -> Section:
    blocks: list[Block] = [Paragraph(finding.claim), Paragraph(finding.evidence)]
    if finding.rows:
        blocks.append(Table(list(finding.rows[0]), [list(row.values()) for row in finding.rows]))
    return Section(f"{finding.statement} ({finding.kind}): {_outcome(finding)}", blocks)

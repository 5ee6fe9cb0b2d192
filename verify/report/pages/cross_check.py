"""The section that ``--cross-check`` adds to a page."""

from verify.report.document import Block, Cell, Fields, Paragraph, Section
from verify.results.cross_check import CrossCheck


def section(check: CrossCheck) -> Section:
    items: list[tuple[str, Cell]] = [
        ("Solver", f"{check.solver} on {check.program}: {check.status}, in {check.seconds:.3g} s"),
        ("Its optimum", check.sdp_value),
        ("Above the value by", check.gain),
        ("Farthest entry from the cluster matrix", check.distance),
    ]
    if (auxiliary := check.auxiliary) is not None:
        items += [
            (f"V(a) of (6) at a = {auxiliary.a:g}", auxiliary.value),
            ("Left side of (10), e_min", auxiliary.left),
            ("Right side of (10) at that a", auxiliary.right),
        ]
    blocks: list[Block] = [Paragraph(f"{check.summary} A solver's word never changes a verdict."), Fields(items)]
    return Section("Cross-check", blocks)

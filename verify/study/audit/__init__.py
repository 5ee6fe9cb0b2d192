"""An executable check for each of the paper's statements, and for each correction to it."""

import time
from dataclasses import asdict

from verify.budget import Progress
from verify.results.audit import AuditResult, Finding
from verify.study.audit import (
    bernoulli,
    blocks,
    cautions,
    divergences,
    gaussian,
    general,
    misprinted_estimates,
    misprinted_matrices,
    norms,
    slides,
)
from verify.study.audit.checks import Check, Effort
from verify.threads import blas_threads_for

_STATEMENTS = (general, gaussian, bernoulli, blocks, norms, divergences)
_AMENDMENTS = (misprinted_matrices, misprinted_estimates, slides, cautions)

CHECKS = [item for module in _STATEMENTS + _AMENDMENTS for item in vars(module).values() if isinstance(item, Check)]


def audit(*, quick: bool = False, progress: Progress | None = None) -> AuditResult:
    """Run every check, on fixed seeds. With ``quick`` they take fewer trials and smaller sizes."""
    started = time.perf_counter()
    findings: list[Finding] = []
    for check in CHECKS:
        if progress is not None:
            progress(f"check {len(findings) + 1} of {len(CHECKS)}: {check.statement}")
        with blas_threads_for(0):
            seen = asdict(check.run(Effort(quick)))
        seen["passed"] = bool(seen["passed"])
        findings.append(Finding(**seen, statement=check.statement, kind=check.kind, claim=check.claim))
    return AuditResult(findings, quick, time.perf_counter() - started)

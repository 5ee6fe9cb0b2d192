"""The checker: floating-point arithmetic with every rounding error bounded, and no tolerance."""

from fractions import Fraction

import numpy as np

from verify.errors import Rejected
from verify.instance import Array, Instance
from verify.proof.arithmetic.rounding import require_ieee_arithmetic
from verify.proof.arithmetic.sums import set_value
from verify.proof.claims import Facts, Subject, apply_rule, establish
from verify.proof.format import Proof, Step


def subject_of(instance: Instance, groups: Array) -> Subject:
    """The subject whose blocks are the rows of ``groups``. For a community, pass ``members[None, :]``."""
    require_ieee_arithmetic()
    for rows in (*groups, np.sort(groups, axis=None)):
        Step("the subject", rows=rows).vertices("rows", instance.n)
    return Subject(instance, groups, sum((set_value(instance, rows) for rows in groups), Fraction()))


def check_step(subject: Subject, step: Step) -> Facts:
    """What one step proves about ``subject``. Raises ``Rejected`` if it proves nothing."""
    require_ieee_arithmetic()
    try:
        with np.errstate(all="raise", under="ignore"):
            return apply_rule("verify.proof", subject, step)
    except ArithmeticError as error:
        raise Rejected(f"the arithmetic of {step.kind} left the range of float64 ({error})") from error


def check_proof(instance: Instance, proof: Proof, *, recheck: bool = False) -> tuple[Subject, Facts]:
    """All that ``proof`` proves about ``instance``. Raises ``Rejected`` unless that includes its claim."""
    require_ieee_arithmetic()
    return establish(instance, proof, check_step, set_value, recheck=recheck)

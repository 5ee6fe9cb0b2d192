"""The log-likelihood ratio log dP/dQ of two ``scipy.stats`` distributions, which is the paper's general L."""

import math
import warnings
from typing import Any

import numpy as np
from scipy import integrate, stats

from verify.arrays import Floats
from verify.errors import InputError


class LogRatio:
    """log dP/dQ for frozen distributions P and Q, both continuous or both discrete, with one support.

    Where the supports differ, the ratio is infinite at some values, and no matrix of finite weights stands for it.
    """

    def __init__(self, inside: Any, outside: Any) -> None:
        self._inside, self._outside = inside, outside
        discrete = [_is_discrete(name, law) for name, law in (("p", inside), ("q", outside))]
        if discrete[0] != discrete[1]:
            raise InputError("p and q must be both continuous or both discrete, or their ratio is infinite")
        self._density = "logpmf" if discrete[0] else "logpdf"
        if inside.support() != outside.support():
            raise _infinite("their supports differ")

    def __call__(self, values: Floats) -> Floats:
        with np.errstate(invalid="ignore", divide="ignore"):
            inside, outside = (getattr(law, self._density)(values) for law in (self._inside, self._outside))
            return np.asarray(inside - outside)

    def draw(self, law: Any, shape: tuple[int, int], random: np.random.Generator) -> Floats:
        """The ratio at independent draws from ``law``."""
        draws = law.rvs(size=shape, random_state=random)
        ratios = self(draws)
        if not np.isfinite(ratios).all():
            raise _infinite(f"one of them has no mass at {draws[~np.isfinite(ratios)][0]}")
        return ratios

    def mean(self, law: Any) -> float:
        """D(P || Q) under P, and -D(Q || P) under Q, by numerical summation or integration."""
        with warnings.catch_warnings(action="ignore"):
            mean = self._summed(law) if self._density == "logpmf" else self._integrated(law)
        if not math.isfinite(mean):
            raise _infinite("its mean does not converge")
        return mean

    def _summed(self, law: Any) -> float:
        return float(law.expect(lambda at: np.where(np.isneginf(law.logpmf(at)), 0.0, self(at)), maxcount=10**7))

    def _integrated(self, law: Any) -> float:
        """The integral over the quantiles, which does not depend on the law's place and scale."""
        mean, _, _, *trouble = integrate.quad(
            lambda tail: self(law.ppf(tail)) + self(law.isf(tail)), 0, 0.5, epsrel=1e-7, limit=200, full_output=True
        )
        return math.nan if trouble else float(mean)


def _is_discrete(name: str, law: Any) -> bool:
    family = getattr(law, "dist", None)
    if not isinstance(family, stats.rv_continuous | stats.rv_discrete):
        raise InputError(f"{name} must be a frozen scipy.stats distribution, such as scipy.stats.norm(1, 1)")
    low, high = law.support()
    if np.ndim(low) or not low <= high:
        raise InputError(f"{name} = {law_name(law)} must be one distribution, with valid parameters")
    return isinstance(family, stats.rv_discrete)


def law_name(law: Any) -> str:
    """A distribution as it would be typed, such as ``norm(1, scale=2)``."""
    arguments = [*map(str, law.args), *(f"{key}={value}" for key, value in law.kwds.items())]
    return f"{law.dist.name}({', '.join(arguments)})"


def _infinite(reason: str) -> InputError:
    return InputError(
        f"the log-likelihood ratio of p and q is infinite somewhere ({reason}), and weights must be finite; "
        "for a planted clique, use the bernoulli model with p=1"
    )

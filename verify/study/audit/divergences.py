"""The facts about coins: Appendix C, and the bounds on binomial tails."""

from collections.abc import Iterator
from fractions import Fraction
from math import ceil, comb, erfc, floor, log, sqrt
from typing import Any

import numpy as np
from mpmath.ctx_iv import MPIntervalContext

from verify.paper.thresholds import bernoulli
from verify.results.audit import Kind, Observation
from verify.study.audit.bernoulli import critical_regime
from verify.study.audit.checks import Effort, Row, always, check

_INTERVALS = MPIntervalContext()
_INTERVALS.prec = 160
_HUGE = (1e4, 1e8, 1e16, 1e50, 1e300)
_POINTS = "random points, each proved in interval arithmetic"

COINS = [(m, Fraction(tenths, 10)) for m in (5, 10, 27, 60) for tenths in (1, 3, 5, 8)]


def _divergence(p: Any, q: Any) -> Any:
    return p * _INTERVALS.log(p / q) + (1 - p) * _INTERVALS.log((1 - p) / (1 - q))


def _points(effort: Effort) -> Iterator[list[Any]]:
    """Intervals for q < p, from near 0 to near 1, and for three numbers between 0 and 1."""
    random = np.random.default_rng(0)
    for _ in effort.seeds(3000):
        chances = np.sort(1 / (1 + np.exp(random.normal(0, 4) + random.normal(0, 10 ** random.uniform(-4, 0.5), 2))))
        yield [_INTERVALS.mpf(float(number)) for number in (*chances, *random.random(3))]


def normal_tail(x: float) -> float:
    """The paper's Q."""
    return erfc(x / sqrt(2)) / 2


def tail_bound(m: int, p: Fraction, tau: Fraction) -> float:
    """Q(sqrt(2 m d(tau || p)))."""
    return normal_tail(sqrt(2 * m * bernoulli.divergence(float(tau), float(p))))


def binomial_chance(m: int, p: Fraction, low: Fraction | int, high: Fraction | int) -> Fraction:
    """The exact chance that Binom(m, p) lies from ``low`` to ``high``."""
    return sum((comb(m, j) * p**j * (1 - p) ** (m - j) for j in range(ceil(low), floor(high) + 1)), Fraction())


@check("Lemma 12", Kind.DETERMINISTIC, "The bounds (86) and (87) on both divergences of p and q.")
def divergence_bounds(effort: Effort) -> Observation:
    def holds(q: Any, p: Any, *_: Any) -> bool:
        square, forward, backward = (p - q) ** 2, _divergence(p, q), _divergence(q, p)
        least = square / (2 * p * (1 - q))
        gaps = forward - least, backward - least, square / (q * (1 - q)) - forward, square / (p * (1 - p)) - backward
        return all(gap.a >= 0 for gap in gaps)

    return always((holds(*point) for point in _points(effort)), _POINTS)


@check("Lemma 13", Kind.DETERMINISTIC, "The bounds (88) and (89) on the divergence of a point between u and v.")
def divergence_between(effort: Effort) -> Observation:
    def holds(q: Any, p: Any, first: Any, second: Any, eta: Any) -> bool:
        u, v, odds = q + first * (p - q), q + second * (p - q), p * (1 - q) / (q * (1 - p))
        between, forward = (1 - eta) * u + eta * v, _divergence(u, v)
        gaps = [_divergence(between, v) - (1 - 2 * eta * odds) * forward]
        gaps += [_divergence(between, u) - eta**2 / (2 * odds) * either for either in (forward, _divergence(v, u))]
        return all(gap.a >= 0 for gap in gaps)

    return always((holds(*point) for point in _points(effort)), _POINTS)


@check("Lemma 14, identities", Kind.DETERMINISTIC, "The proof's formulas for p - tau* and tau* - q.")
def tau_star_identities(effort: Effort) -> Observation:
    def holds(q: Any, p: Any, entropy: Any, *_: Any) -> bool:
        ratio = _INTERVALS.log(p * (1 - q) / (q * (1 - p)))
        star, forward, backward = (
            (_INTERVALS.log((1 - q) / (1 - p)) + entropy) / ratio,
            _divergence(p, q),
            _divergence(q, p),
        )
        errors = p - star - (forward - entropy) / ratio, star - q - (backward + entropy) / ratio
        return all(0 in error and error.delta < 1e-20 for error in (*errors, forward + backward - (p - q) * ratio))

    points = (holds(*point) for point in _points(effort))
    return always(points, "random points, where each difference has an enclosure of 0 narrower than 1e-20")


@check("Lemma 14", Kind.ASYMPTOTIC, "tau* stays a fixed share of p - q away from both p and q.")
def tau_star_between(effort: Effort) -> Observation:
    rows: list[Row] = [
        {"n": n, "(tau* - q) / (p - q)": (bernoulli.tau_star(n, k, p, q) - q) / (p - q)}
        for n, k, p, q in map(critical_regime, _HUGE)
    ]
    passed = all(0.25 < row["(tau* - q) / (p - q)"] < 0.75 for row in rows)
    return Observation(passed, "Under (32), with rho = b = 1 and a = 14.", rows)


@check(
    "Lemma 15",
    Kind.ASYMPTOTIC,
    "Above the information limit, tau_2 and tau_1 lie a fixed share eta either side of tau*.",
)
def taus_apart(effort: Effort) -> Observation:
    def row(n: float, k: float, p: float, q: float) -> Row:
        star = bernoulli.tau_star(n, k, p, q)
        return {
            "n": n,
            "K d(tau* || q) / log n": k * bernoulli.divergence(star, q) / log(n),
            "eta of tau_1": (bernoulli.tau_1(k, p) - star) / (p - star),
            "eta of tau_2": (star - bernoulli.tau_2(n, k, q)) / (star - q),
        }

    rows = [row(*critical_regime(n)) for n in _HUGE]
    passed = all(0.25 < row[name] < 1 for row in rows for name in ("eta of tau_1", "eta of tau_2"))
    return Observation(passed, "Under (32), with rho = b = 1 and a = 14.", rows)


@check("(48), (49)", Kind.FINITE, "The upper bounds on binomial tails, whether or not m tau is whole.")
def tails_above(effort: Effort) -> Observation:
    def outcomes() -> Iterator[bool]:
        for m, p in COINS:
            for tau in (Fraction(third, 3 * m) for third in range(3 * m + 1)):
                if Fraction(2, m) <= tau <= p:
                    yield binomial_chance(m, p, 0, m * tau - 1) <= tail_bound(m, p, tau)
                if p <= tau <= 1 - Fraction(1, m):
                    yield binomial_chance(m, p, m * tau + 1, m) <= tail_bound(m, p, tau)

    return always(outcomes(), "exact tails")


@check("(66), (67)", Kind.FINITE, "The lower bounds on binomial tails, where m tau is whole.")
def tails_below(effort: Effort) -> Observation:
    def outcomes() -> Iterator[bool]:
        for m, p in COINS:
            for count in range(1, m + 1):
                tail = binomial_chance(m, p, 0, count) if count <= m * p else binomial_chance(m, p, count, m)
                yield tail >= tail_bound(m, p, Fraction(count, m))

    return always(outcomes(), "exact tails")

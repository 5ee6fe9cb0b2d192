"""The bounds on random matrices: Appendices A and B."""

from collections.abc import Callable, Iterator
from functools import partial
from math import exp, expm1, log, sqrt

import mpmath
import numpy as np

from verify.instance import Array
from verify.proof.format import mirror
from verify.results.audit import Kind, Observation
from verify.study.audit.checks import Effort, Row, always, check
from verify.study.audit.samples import graph, noise, norm, pairs

_SIZES = (30, 200, 800)


def _mean(draw: Callable[[int], float], effort: Effort, trials: int = 4) -> float:
    return float(np.mean([draw(seed) for seed in effort.seeds(trials)]))


def _largest(rows: list[Row]) -> float:
    """The largest figure beside the first column, which is the size."""
    return max(max(list(row.values())[1:]) for row in rows)


def tilted_deviation(m: int, tau: float, seed: int) -> float:
    """||g(W) - E[g(W)]||, for g(x) = exp(tau x - tau^2 / 2)."""
    return norm(np.expm1(tau * noise(m, seed) - tau**2 / 2) * pairs(m))


def graph_deviation(n: int, q: float, seed: int) -> float:
    """||M - E[M]|| over sqrt(nq(1-q)): the kappa that one graph needs."""
    return norm(graph(n, q, seed) - q * pairs(n)) / sqrt(n * q * (1 - q))


@check("Lemma 5", Kind.FINITE, "A Gaussian matrix has norm 2 sqrt(n) + t or more with chance at most 2 exp(-t^2/4).")
def gaussian_norm(effort: Effort) -> Observation:
    rows: list[Row] = []
    for n in (2, 10, 50):
        random = np.random.default_rng(n)
        norms = np.array([norm(mirror(random.standard_normal((n, n)))) for _ in effort.seeds(3000)])
        rows += [
            {"n": n, "t": t, "frequency": float(np.mean(norms >= 2 * sqrt(n) + t)), "bound": 2 * exp(-t * t / 4)}
            for t in (0.5, 2, 3)
        ]
    return Observation(
        all(row["frequency"] <= row["bound"] for row in rows), f"{len(norms):,} trials for each n.", rows
    )


@check("Lemma 6", Kind.ASYMPTOTIC, "E||A|| is within a universal constant of its row, column and fourth-moment terms.")
def latala(effort: Effort) -> Observation:
    def ratio(n: int, chance: float) -> float:
        # Centred coins, with rows of unequal scale, in a matrix twice as wide as it is high.
        scales, variance = np.linspace(0.1, 1, n), chance * (1 - chance)
        terms = sqrt(2 * n * variance) + sqrt(variance * (scales**2).sum())
        terms += (2 * n * variance * (1 - 3 * variance) * (scales**4).sum()) ** 0.25

        def draw(seed: int) -> float:
            matrix = ((np.random.default_rng(seed).random((n, 2 * n)) < chance) - chance) * scales[:, None]
            return sqrt(norm(matrix @ matrix.T))

        return float(_mean(draw, effort) / terms)

    rows: list[Row] = [{"n": n, "dense": ratio(n, 0.5), "sparse": ratio(n, 1 / n)} for n in effort.sizes(*_SIZES)]
    return Observation(_largest(rows) < 1, "The constant that centred coins need. It stays below 1.", rows)


@check("Lemma 7", Kind.ASYMPTOTIC, "With a finite fourth moment, ||W_n|| / sqrt(n) tends to 2 sigma.")
def bai_yin(effort: Effort) -> Observation:
    def ratio(n: int, entries: Callable[[np.random.Generator], Array]) -> float:
        return _mean(lambda seed: norm(mirror(entries(np.random.default_rng(seed)))), effort) / sqrt(n)

    def row(n: int) -> Row:
        uniform = ratio(n, lambda random: random.uniform(-sqrt(3), sqrt(3), (n, n)))
        return {"n": n, "uniform": uniform, "exponential": ratio(n, lambda random: random.exponential(size=(n, n)) - 1)}

    rows = [row(n) for n in effort.sizes(*_SIZES)]
    passed = all(abs(rows[-1][name] - 2) < 0.05 for name in ("uniform", "exponential"))
    return Observation(passed, "The mean ratio, for entries with sigma = 1.", rows)


@check("Lemma 8", Kind.FINITE, "E||X|| is at most e^(2/alpha) (2 sigma + 14 alpha max ||X_ij|| sqrt(log n)).")
def bandeira_van_handel(effort: Effort) -> Observation:
    def row(n: int, width: int, alpha: float = 3) -> Row:
        band = np.abs(np.subtract.outer(np.arange(n), np.arange(n))) < width
        mean = _mean(lambda seed: norm(mirror(np.random.default_rng(seed).choice((-1.0, 1.0), (n, n))) * band), effort)
        bound = exp(2 / alpha) * (2 * sqrt(band.sum(axis=1).max()) + 14 * alpha * sqrt(log(n)))
        return {"n": n, "band": width, "mean norm": mean, "bound": bound}

    rows = [row(n, width) for n in effort.sizes(*_SIZES) for width in (3, n)]
    return Observation(
        all(row["mean norm"] <= row["bound"] for row in rows), "Random signs in a band, alpha = 3.", rows
    )


@check(
    "Lemma 9", Kind.ASYMPTOTIC, "Bounded entries give a norm of 2 sigma sqrt(n) + O(sqrt(K sigma) n^(1/4) log n), (79)."
)
def vu(effort: Effort) -> Observation:
    def constant(n: int, q: float) -> float:
        sigma, kappa = sqrt(q * (1 - q)), max(graph_deviation(n, q, seed) for seed in effort.seeds(4))
        return (kappa - 2) * sigma * sqrt(n) / (sqrt(sigma) * n**0.25 * log(n))

    rows: list[Row] = [
        {"n": n, "q = 0.5": constant(n, 0.5), "q = 0.1": constant(n, 0.1)} for n in effort.sizes(*_SIZES)
    ]
    return Observation(_largest(rows) < 1, "The constant that the worst centred graph needs. It stays below 1.", rows)


@check("Lemma 10", Kind.ASYMPTOTIC, "||M - E[M]|| <= kappa sqrt(nr), with kappa bounded, 4 or 2 as the degree grows.")
def graph_norm(effort: Effort) -> Observation:
    def row(n: int) -> Row:
        chances = {"nq = log n": log(n) / n, "nq = log^2 n": log(n) ** 2 / n, "q = 1/2": 0.5}
        worst = {name: max(graph_deviation(n, q, seed) for seed in effort.seeds(4)) for name, q in chances.items()}
        return {"n": n, **worst}

    rows = [row(n) for n in effort.sizes(*_SIZES)]
    passed = _largest(rows) < 4 and abs(rows[-1]["q = 1/2"] - 2) < 0.05
    return Observation(passed, "The kappa that the worst graph needs.", rows)


@check("Lemma 11", Kind.ASYMPTOTIC, "The centred matrix g(W) has the norm bounds (81), and (82) as tau falls to 0.")
def log_normal_norm(effort: Effort) -> Observation:
    def row(m: int) -> Row:
        constants = {
            f"(81), tau = {tau}": _mean(partial(tilted_deviation, m, tau), effort) / sqrt(m * expm1(3 * tau**2))
            for tau in (0.2, 1.5)
        }
        tau = m**-0.25
        worst = max(tilted_deviation(m, tau, seed) for seed in effort.seeds(4))
        return {"m": m, **constants, "(82), tau = m^(-1/4)": worst / (2 * sqrt(m) * (tau + tau**1.5))}

    rows = [row(m) for m in effort.sizes(*_SIZES)]
    passed = _largest(rows) < 2 and rows[-1]["(82), tau = m^(-1/4)"] < 1
    return Observation(passed, "The constant that (81) needs, and the worst norm over the bound of (82).", rows)


@check("Lemma 11, moments", Kind.DETERMINISTIC, "The proof's second and fourth moments of g - 1 and g - 1 - tau x.")
def log_normal_moments(effort: Effort) -> Observation:
    def outcomes(tau: mpmath.mpf) -> Iterator[bool]:
        def moment(slope: mpmath.mpf, power: int) -> mpmath.mpf:
            def integrand(x: mpmath.mpf) -> mpmath.mpf:
                return (mpmath.expm1(tau * x - tau**2 / 2) - slope * x) ** power * mpmath.npdf(x)

            return mpmath.quad(integrand, [-15, -5, 0, 5, 10, 20], method="gauss-legendre")

        t, e = tau**2, mpmath.exp(tau**2)
        fourth = e**6 - 4 * e**3 * (3 * t + 1) + 6 * e * (4 * t * t + 5 * t + 1) - 3 - 4 * t**3 - 21 * t * t - 18 * t
        stated = {(0, 2): e - 1, (0, 4): e**6 - 4 * e**3 + 6 * e - 3, (tau, 2): e - 1 - t, (tau, 4): fourth}
        return (abs(moment(*key) / value - 1) < 1e-15 for key, value in stated.items())

    with mpmath.workdps(30):
        taus = (mpmath.mpf(seed + 1) / 6 for seed in effort.seeds(8))
        return always((held for tau in taus for held in outcomes(tau)), "integrals, at 30 digits")

"""The statements about a planted dense subgraph: Section 5, and Lemma 4."""

from collections.abc import Iterator
from math import ceil, floor, log, sqrt

import numpy as np
from scipy.stats import binom

from verify.outcomes import Verdict
from verify.paper.spreading import edge_matrix, tie_matrix, tuned_gamma
from verify.paper.thresholds import bernoulli
from verify.results.audit import Figures, Kind, Observation
from verify.study.audit.checks import HUGE, ROUNDING, Effort, check, column, nears, trial, wrong
from verify.study.audit.samples import Sample, graph, is_psd, quiet, sample, threshold_trial


def critical_regime(n: float, a: float = 14.0) -> tuple[float, float, float, float]:
    """n, K, p and q under (32), with rho = b = 1."""
    return n, n / log(n), a * log(n) ** 2 / n, log(n) ** 2 / n


@check("Theorem 5", Kind.ASYMPTOTIC, "The SDP recovers the community where (22) holds.")
def sufficient(effort: Effort) -> Observation:
    def draw(n: int, seed: int, factor: float, q: float = 0.2) -> Sample:
        return sample("bernoulli", n, n // 4, seed, p=q + factor * (bernoulli.sdp_sufficient(n, n // 4, q) - q), q=q)

    evidence = "Proved verdicts at the critical p of (22), for K = n/4, q = 0.2 and kappa = 2."
    return threshold_trial(effort, Verdict.RECOVERED, draw, evidence, wrong("half of that p - q", factor=0.5))


@check("Theorem 6, (26)", Kind.ASYMPTOTIC, "The SDP fails below (26), even on a clique with no edge to the rest.")
def least_size(effort: Effort) -> Observation:
    def draw(n: int, seed: int, factor: float, q: float = 0.5) -> Sample:
        k = floor(0.9 * factor * bernoulli.size_sides(n, 0, q)[1])
        return quiet(graph(n - k, q, seed), k, 1.0)

    evidence = "Proved verdicts at 0.9 of (26), for q = 0.5 and kappa = 2. No swap gains on these instances."
    return threshold_trial(effort, Verdict.NOT_RECOVERED, draw, evidence, wrong("(26) times 2.5", factor=2.5))


@check("Theorem 6, (27)", Kind.ASYMPTOTIC, "The outsiders alone defeat the SDP below the leading term of (27).")
def necessary(effort: Effort) -> Observation:
    def draw(n: int, seed: int, factor: float, q: float = 0.3) -> Sample:
        k = n // 4
        tau_2 = bernoulli.tau_2(n, k, q)
        tau_1 = tau_2 + 0.9 * factor * bernoulli.necessary_gap(n, k, q) / k
        return quiet(graph(n - k, q, seed), k, tau_1, tau_2)

    evidence = (
        "Proved verdicts at 0.9 of that term, for K = n/4, q = 0.3 and kappa = 2. The community's rows hold tau_1 and "
        "tau_2 in place of coins, so that (24) and (25) are equalities and no swap gains."
    )
    return threshold_trial(effort, Verdict.NOT_RECOVERED, draw, evidence, wrong("the term times 2.5", factor=2.5))


@check("Remark 6", Kind.ASYMPTOTIC, "With high probability, e_min >= (K-1) tau_1 and e_max <= K tau_2: (24) and (25).")
def extreme_weights(effort: Effort) -> Observation:
    rows: list[Figures] = []

    def row(n: int, share: float, p: float = 0.5, q: float = 0.1) -> Figures:
        k = n // 10
        below = binom.cdf(ceil((k - 1) * (p - share * (p - bernoulli.tau_1(k, p)))) - 1, k - 1, p)
        above = binom.sf(floor(k * (q + share * (bernoulli.tau_2(n, k, q) - q))), k, q)
        chances = {"(24), at least": max(0.0, 1 - k * below), "(25)": np.exp((n - k) * np.log1p(-above))}
        return {"share": share, "n": n, **chances}

    def holds(share: float = 1.0) -> list[bool]:
        rows.extend(found := [row(10**power, share) for power in (3, 7, 11)])
        return [nears(column(found, name), 1, 0.1) for name in ("(24), at least", "(25)")]

    evidence = "Their chances from binomial tails, at K = n/10, p = 0.5 and q = 0.1. They must end above 0.9."
    return trial(holds, evidence, wrong("each tau at 0.95 of its distance from the mean", share=0.95), rows=rows)


@check("Remark 7", Kind.DETERMINISTIC, "A clique is always optimal, and ties with Remark 7's matrix where that is psd.")
def tied_cliques(effort: Effort) -> Observation:
    cases = [sample("bernoulli", 60, 3 + seed % 4, seed, p=1, q=0.5) for seed in effort.seeds(60)]

    def holds(short: int = 1) -> Iterator[bool]:
        for case in cases:
            point = tie_matrix(case.matrix, case.members)
            sums = [point.trace(), point.sum(), np.vdot(case.matrix, point)]
            least = np.linalg.eigvalsh(case.outside)[0]
            predicted = (case.k - short) * len(case.outside) * -least <= case.outside.sum()
            ties = np.allclose(sums, [case.k, case.k**2, case.k * (case.k - 1)]) and predicted == is_psd(point)
            yield ties and bool(case.certify().sdp_optimal) and not (predicted and case.recovered)

    evidence = "On planted cliques, the matrix must be psd exactly when (K-1) m |lambda_min(M)| <= <M, J>."
    return trial(holds, evidence, wrong("K - 2 for K - 1", short=2))


@check("Remark 8, success", Kind.ASYMPTOTIC, "The SDP finds a planted clique above 2 sqrt(n).")
def large_clique(effort: Effort) -> Observation:
    def draw(n: int, seed: int, factor: float) -> Sample:
        return sample("bernoulli", n, ceil(factor * bernoulli.clique_curves(n)["SDP sufficient"]), seed, p=1, q=0.5)

    evidence = "Proved verdicts at the least such K."
    return threshold_trial(effort, Verdict.RECOVERED, draw, evidence, wrong("above 0.7 sqrt(n)", factor=0.35))


@check("Remark 8, failure", Kind.ASYMPTOTIC, "The SDP misses a planted clique below sqrt(n) / 2.")
def small_clique(effort: Effort) -> Observation:
    rows: list[Figures] = []

    def holds(factor: float = 1.0, n: int = 400 if effort.quick else 1000) -> list[bool]:
        k = floor(0.95 * factor * bernoulli.clique_curves(n)["SDP necessary"])
        cases = (sample("bernoulli", n, k, seed, p=1, q=0.5) for seed in effort.seeds(12))
        feasible = [is_psd(tie_matrix(case.matrix, case.members)) for case in cases]
        rows.append({"n": n, "K": k, "share that tie": float(np.mean(feasible))})
        return feasible

    evidence = "At epsilon = 0.05, Remark 7's matrix must be feasible, and so tie with the clique."
    return trial(holds, evidence, wrong("that matrix ties below 0.65 sqrt(n)", factor=1.3), rows=rows)


@check("Corollary 1", Kind.ASYMPTOTIC, "Under (32), the conditions (22), (27) and (29) turn into the corollary's.")
def critical_scaling(effort: Effort) -> Observation:
    limit = bernoulli.scaled_curves(1, 1)["information limit"]
    margin, _ = bernoulli.corollary_sides(1, 14, 1, 0)

    def row(n: float) -> Figures:
        _, k, p, q = critical_regime(n)
        left, right = bernoulli.sdp_sufficient_sides(n, k, p, q, kappa=4)
        sides = {"left": left, "sufficient": right, "necessary": bernoulli.necessary_gap(n, k, q, kappa=4)}
        ratio, _ = bernoulli.exact_limit_sides(*critical_regime(n, limit))
        return {"n": n, **{name: side / log(n) for name, side in sides.items()}, "MLE": ratio}

    rows = [row(n) for n in HUGE]

    def holds(left: float = margin, sufficient: float = 4, necessary: float = 0.25) -> Iterator[bool]:
        yield nears(column(rows, "left"), left, 0.1)
        yield nears(column(rows, "sufficient"), sufficient, 0.6)
        yield nears(column(rows, "necessary"), necessary, 0.01)
        yield nears(column(rows, "MLE"), 1, 0.01)

    return trial(
        holds,
        f"At rho = b = 1, a = 14 and kappa = 4: both sides of (22) and the leading term of (27), over log n. They must "
        f"near gamma_1 - gamma_2 = {margin:.4g}, 4 and 1/4. Where gamma_1 = gamma_2, the ratio of (29) must near 1.",
        wrong("a - b for gamma_1 - gamma_2", left=13),
        wrong("3 sqrt(b) is sufficient", sufficient=3),
        wrong("sqrt(b) / 3 is necessary", necessary=1 / 3),
        rows=rows,
    )


@check("Lemma 4", Kind.ASYMPTOTIC, "The lemma's matrix reaches a - 1, and then (a-1) q + sqrt(mq(1-q)) / kappa.")
def auxiliary_lower_bound(effort: Effort) -> Observation:
    rows: list[Figures] = []

    def holds(small: float = 2.0, large: float = 2.0, q: float = 0.3) -> list[bool]:
        for m in effort.sizes((50, 200, 400, 800)):
            matrix = graph(m, q, 0)
            a = 1 + 0.9 * sqrt(m * q / (1 - q)) / small
            first = tuned_gamma(matrix, a).value / (a - 1)
            lead = tuned_gamma(matrix, m**0.6).value - (m**0.6 - 1) * matrix.sum() / (m * (m - 1))
            second = lead / (sqrt(m * q * (1 - q)) / large)
            rows.append({"kappas": f"{small:g}, {large:g}", "m": m, "small a": first, "a = m^0.6": second})
        return [first > 1 - ROUNDING, second > 0.85]

    evidence = (
        "With gamma tuned, at q = 0.3. For a - 1 at 0.9 of its limit, the value over a - 1 must end at 1. For large a, "
        "what it exceeds a - 1 times the density by must end above 0.85 of the bound's second term."
    )
    changes = wrong("kappa = 1.5 for small a", small=1.5), wrong("kappa = 1.5 for large a", large=1.5)
    return trial(holds, evidence, *changes, rows=rows)


@check("Lemma 4, (100)", Kind.DETERMINISTIC, "The lemma's matrix has trace 1, total a and value (a-1) gamma.")
def edge_identities(effort: Effort) -> Observation:
    def holds(short: int = 1) -> Iterator[bool]:
        for seed in effort.seeds(200):
            a, gamma = np.random.default_rng(seed).uniform((1, 0), (30, 1))
            found = edge_matrix(graph(30, 0.3, seed), a, gamma)
            yield np.allclose([found.U.trace(), found.U.sum(), found.value], [1, a, (a - short) * gamma], rtol=1e-12)

    return trial(holds, "Each case draws the graph, a and gamma.", wrong("value a gamma", short=0))

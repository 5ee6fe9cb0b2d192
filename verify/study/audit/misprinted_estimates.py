"""Corrections to the paper's inequalities and curves."""

import cmath
from fractions import Fraction
from math import ceil, e, exp, floor, log, pi, sqrt

import numpy as np

from verify.paper.spreading import printed_tau
from verify.paper.thresholds import bernoulli, gaussian
from verify.paper.thresholds.roots import boundary
from verify.results.audit import Kind, Observation
from verify.study.audit.bernoulli import critical_regime
from verify.study.audit.checks import Effort, check, correction
from verify.study.audit.divergences import COINS, binomial_chance, normal_tail, tail_bound
from verify.study.audit.norms import tilted_deviation
from verify.study.audit.samples import sample


@check("(66), (67)", Kind.CORRECTION, "In the bounds, m tau must be rounded away from the mean to a whole number.")
def tails_at_real_tau(effort: Effort) -> Observation:
    printed, corrected = [], []
    for m, p in COINS:
        for count in (whole + Fraction(part, 10) for whole in range(1, m) for part in (1, 5, 9)):
            low, high, rounded = (
                (Fraction(0), count, floor(count)) if count <= m * p else (count, Fraction(m), ceil(count))
            )
            tail = binomial_chance(m, p, low, high)
            printed.append(tail >= tail_bound(m, p, count / m))
            corrected.append(tail >= tail_bound(m, p, Fraction(rounded, m)))
    half = Fraction(1, 2)
    evidence = (
        f"At m = 10, p = 0.5 and tau = 0.29 the tail is {float(binomial_chance(10, half, 0, 2)):.4f}, below the bound "
        f"{tail_bound(10, half, Fraction(29, 100)):.4f}. Of {len(printed):,} exact tails, {printed.count(False)} break "
        f"the printed bounds and {corrected.count(False)} the corrected."
    )
    return correction(all(printed), all(corrected), evidence)


@check(
    "Figure 1's caption",
    Kind.CORRECTION,
    "The MLE's curve is rho mu_0^2 = 8, not 1, and the other curves need mu_0 for mu.",
)
def figure_caption(effort: Effort) -> Observation:
    n, rho = 1e300, 0.01
    k, unit = rho * n / log(n), log(n) / sqrt(n)
    limit, mu = rho * (gaussian.information_limit(n, k) / unit) ** 2, gaussian.message_passing(n, k)
    with_mu, with_mu_0 = (rho * mu) ** 2 * e, (rho * mu / unit) ** 2 * e
    evidence = (
        f"At n = 1e300 and rho = 0.01, (18) gives rho mu_0^2 = {limit:.3f}. Where message passing starts to succeed, "
        f"e rho^2 mu_0^2 = {with_mu_0:.3f} and e rho^2 mu^2 = {with_mu:.1e}."
    )
    return correction(
        abs(limit - 1) < 0.1 or abs(with_mu - 1) < 0.1, abs(limit - 8) < 0.1 and abs(with_mu_0 - 1) < 0.1, evidence
    )


@check("Section 4.1", Kind.CORRECTION, "Linear message passing needs rho mu_0 > 1, not 1 / sqrt(e).")
def crossing_curves(effort: Effort) -> Observation:
    def crossing(level: float) -> float:
        return boundary(lambda rho: rho * gaussian.scaled_curves(rho)["SDP necessary"] > level, 1e-9, 1)

    printed, corrected = crossing(1 / sqrt(e)), crossing(1)
    evidence = (
        f"The text has it beat the SDP from rho = 1/32 = 0.03125. The printed condition crosses the SDP's at "
        f"{printed:.5f}, which is optimised message passing's figure, and the corrected one at {corrected:.5f}."
    )
    return correction(np.isclose(printed, 1 / 32), np.isclose(corrected, 1 / 32), evidence)


@check("Section 1.2", Kind.CORRECTION, "The spectral barrier is sqrt(n) / K, not sqrt(n / K).")
def spectral_barrier(effort: Effort) -> Observation:
    n, k = 400, 100

    def overlap(mu: float) -> float:
        case = sample("gaussian", n, k, 0, mu=mu)
        return float(np.linalg.eigh(case.matrix)[1][:, -1] @ case.indicator) ** 2 / k

    below, above = overlap(sqrt(n) / k / 2), overlap(2 * sqrt(n) / k)
    evidence = (
        f"At n = 400 and K = 100, the top eigenvector's squared overlap with the community is {below:.2f} at half of "
        f"sqrt(n) / K, and {above:.2f} at twice that, which is only a fifth of sqrt(n / K)."
    )
    return correction(above < 0.5, below < 0.1 and above > 0.5, evidence)


@check("(82), (96)", Kind.CORRECTION, "The root covers m alone: the bound is 2 sqrt(m) (tau + tau^1.5).")
def extent_of_the_root(effort: Effort) -> Observation:
    m, a = 1000, 126
    tau, limit = printed_tau(m, a)["large"], m / (a - 1) - 2
    printed, corrected = 2 * sqrt(m * tau) + 2 * sqrt(m * tau**1.5), 2 * sqrt(m) * (tau + tau**1.5)
    measured = tilted_deviation(m, tau, 0)
    evidence = (
        f"At m = 1000 and a = 126, (97) allows {limit:g}. The scanned bound is {printed:.3g}, the corrected one "
        f"{corrected:.3g}, and the norm itself {measured:.3g}."
    )
    return correction(printed <= limit, measured <= corrected <= limit, evidence)


@check("Appendix E, last display of Case 1", Kind.CORRECTION, "The root is of 8(a-1), not 8(1-a).")
def sign_under_the_root(effort: Effort) -> Observation:
    m, a = 10**6, 10**4
    value = (a - 1) * printed_tau(m, a)["large"] - a / sqrt(m) + 1
    printed, corrected = (sqrt(m) / 2 - m**0.75 / cmath.sqrt(8 * x) - 2 * a / sqrt(m) for x in (1 - a, a - 1))
    evidence = f"At m = 1e6 and a = 1e4 it bounds {value:.1f} by {corrected.real:.1f}. As printed it is {printed:.1f}."
    return correction(printed.imag == 0, corrected.imag == 0 and corrected.real <= value, evidence)


@check("Appendix E, before (98)", Kind.CORRECTION, "It assumes that a is far above sqrt(m), not above m.")
def range_in_case_1(effort: Effort) -> Observation:
    def scaled_chebyshev(m: float, a: float) -> float:
        tau = printed_tau(int(m), a)["large"]
        return exp(tau**2) * (1 + 4 * tau**2) * 2 / (m - 1) / (1 / sqrt(m) - 1 / (a - 1)) ** 2

    sizes = (1e4, 1e8, 1e12)
    # A matrix of trace 1 has <J, U> <= m, by Cauchy-Schwarz: the largest eigenvalue of J.
    most = float(np.linalg.eigvalsh(np.ones((50, 50)))[-1])
    bounds = [scaled_chebyshev(m, m**0.75) for m in sizes]
    evidence = (
        f"At m = 50 no feasible point has a above {most:g}. With a = m^(3/4), m times Chebyshev's bound in (98) is "
        f"{', '.join(f'{bound:.2f}' for bound in bounds)} at m = 1e4, 1e8 and 1e12, so that bound is O(1/m)."
    )
    return correction(most > 50 + 1e-9, all(1 < bound < 3 for bound in bounds), evidence)


@check("Appendix G", Kind.CORRECTION, "Q(s/4) is at most exp(-s^2/32), not exp(-s^2/8).")
def normal_tail_bound(effort: Effort) -> Observation:
    printed, corrected = (
        all(normal_tail(s / 4) <= exp(-s * s / c) for s in np.linspace(0, 100, 1001)) for c in (8, 32)
    )
    evidence = (
        f"At s = 8, Q(2) = {normal_tail(2):.4f}, against {exp(-8):.5f} as printed and {exp(-2):.3f} as corrected. "
        "Both were tried from s = 0 to 100, in steps of 0.1."
    )
    return correction(printed, corrected, evidence)


@check("Appendix H", Kind.CORRECTION, "The last bound is sqrt(log K) / 2 divided by sqrt(4 pi).")
def last_bound(effort: Effort) -> Observation:
    def over_printed(k: float) -> float:
        delta = 2 * log(log(k)) / log(k)
        return normal_tail(sqrt(2 * (1 - delta) * log(k))) * ceil(k / log(k)) / sqrt(log(k))

    ratios = [over_printed(10.0**power) for power in range(2, 301)]
    evidence = (
        f"For K from 1e2 to 1e300 the left side is {min(ratios):.4f} to {max(ratios):.4f} times sqrt(log K) / 2, and "
        f"1 / sqrt(4 pi) = {1 / sqrt(4 * pi):.4f}."
    )
    return correction(min(ratios) >= 1, min(ratios) >= 1 / sqrt(4 * pi), evidence)


@check("Derivation of (27)", Kind.CORRECTION, "The term delta (p-q) needs the factor K - K_o.")
def lost_factor(effort: Effort) -> Observation:
    n, k, p, q = 10**6, 10**4, 0.02, 0.005
    rest, delta = k - ceil(k / log(k)), max(2 * log(log(k)) / log(k), log(log(n - k)) / log(n - k))
    gap = bernoulli.tau_1(k, p) - bernoulli.tau_2(n, k, q)
    loss = rest * ((1 - delta) * gap + delta * (p - q) - gap)
    evidence = (
        f"At n = 1e6, K = 1e4, p = 0.02 and q = 0.005, going from the primed taus to the others loses {loss:.3g}. The "
        f"printed term allows {delta * (p - q):.3g}, and the corrected one {rest * delta * (p - q):.3g}."
    )
    return correction(loss <= delta * (p - q), loss <= rest * delta * (p - q), evidence)


@check("Lemma 15's proof", Kind.CORRECTION, "It is K times the divergence that exceeds log n.")
def divergence_times_k(effort: Effort) -> Observation:
    n, k, p, q = critical_regime(1e8)
    divergence = bernoulli.divergence(0.9 * bernoulli.tau_star(n, k, p, q) + 0.1 * q, q)
    evidence = (
        f"Under (32) with n = 1e8, rho = b = 1, a = 14 and eta = 0.1, log n = {log(n):.1f}. The divergence is "
        f"{divergence:.2g}, and K times it {k * divergence:.1f}."
    )
    return correction(divergence >= log(n), k * divergence >= log(n), evidence)

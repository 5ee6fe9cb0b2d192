"""The statements about r = n / K communities of equal size (Section 6), for 0 <= q < p <= 1."""

from math import log, sqrt

from verify.paper.thresholds import KAPPA
from verify.paper.thresholds.bernoulli import critical_p
from verify.paper.thresholds.roots import Sides


def sdp_necessary_sides(n: float, k: float, p: float, q: float, kappa: float = KAPPA) -> Sides:
    """(34), from Theorem 7."""
    return k * (p - q) ** 2, n / k * q * (q / p) / kappa**2


def information_order_sides(n: float, k: float, p: float, q: float) -> Sides:
    """(35), with 1 for the constant that the paper leaves open."""
    return k * (p - q) ** 2, q * log(n)


def sharp_sides(n: float, k: float, p: float, q: float) -> Sides:
    """sqrt(a) - sqrt(b) against sqrt(r), where p = a log n / n and q = b log n / n. It is sharp for r = o(log n)."""
    return (sqrt(p) - sqrt(q)) * sqrt(n / log(n)), sqrt(n / k)


def sdp_necessary(n: float, k: float, q: float, kappa: float = KAPPA) -> float:
    """The critical p of Theorem 7."""
    return critical_p(sdp_necessary_sides, n, k, q, kappa)


def information_order(n: float, k: float, q: float) -> float:
    """The critical p of (35)."""
    return critical_p(information_order_sides, n, k, q)


def sharp(n: float, k: float, q: float) -> float:
    """The critical p for few communities, of the SDP and of every estimator."""
    return critical_p(sharp_sides, n, k, q)

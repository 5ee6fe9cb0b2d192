"""The critical mu of each statement about the Gaussian model (Section 4), for 2 <= K <= n - 1."""

from math import e, log, log1p, nan, sqrt


def sdp_sufficient(n: float, k: float) -> float:
    """(11), from Theorem 3.

    >>> round(sdp_sufficient(1000, 100), 3)
    1.305
    """
    return _swap_term(n, k) + 2 * sqrt(n) / k


def entrywise(n: float, k: float) -> float:
    """(12): from here the community's entries are the largest, so thresholding and the SDP both find it."""
    return 2 * sqrt(log(k)) + 2 * sqrt(log(n))


def sdp_necessary(n: float, k: float) -> float:
    """(15), from Theorem 4, for K far above sqrt(n)."""
    return _swap_term(n, k) + sqrt(n) / (2 * k)


def sdp_necessary_near_root(n: float, k: float) -> float:
    """(16), for K of the order of sqrt(n)."""
    return sqrt(log1p(n / (4 * k * k)))


def sdp_necessary_below_root(n: float, k: float) -> float:
    """(17), for K far below sqrt(n). It does not exist above sqrt(n)."""
    return sqrt(log(n / (k * k)) / 3) if k * k <= n else nan


def information_limit(n: float, k: float) -> float:
    """(18) and (19): above it the MLE succeeds, and below it every estimator fails."""
    return max(sqrt(2 * log(k)) + sqrt(2 * log(n)), 2 * sqrt(log(n / k))) / sqrt(k)


def message_passing(n: float, k: float) -> float:
    """Message passing with clean-up needs the information limit and K mu > sqrt(n / e)."""
    return max(information_limit(n, k), sqrt(n / e) / k)


def spectral(n: float, k: float) -> float:
    """The spectral method with clean-up needs the information limit and K mu > sqrt(n)."""
    return max(information_limit(n, k), sqrt(n) / k)


def scaled_curves(rho: float) -> dict[str, float]:
    """Figure 1: each critical mu_0 as n grows, with K = rho n / log n and mu = mu_0 log n / sqrt(n), as in (20)."""
    limit = sqrt(8 / rho)
    return {
        "information limit": limit,
        "message passing": max(limit, 1 / (sqrt(e) * rho)),
        "spectral": max(limit, 1 / rho),
        "SDP necessary": limit + 1 / (2 * rho),
        "SDP sufficient": limit + 2 / rho,
    }


def _swap_term(n: float, k: float) -> float:
    return (sqrt(2 * log(k)) + sqrt(2 * log(n - k))) / sqrt(k)

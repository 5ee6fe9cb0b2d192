"""Fresh planted instances, placed in the band between Theorem 2's necessary and Theorem 1's sufficient condition."""

import math
from collections.abc import Iterator

import numpy as np

import verify
from verify.instance import Instance


def band(n: int, k: int) -> tuple[float, float]:
    """The Gaussian signals at which (15) and (11) hold with equality, with the expected extremes for the two maxima."""
    from scipy.special import ndtri

    extremes = (ndtri(1 - 0.56 / k) + ndtri(1 - 0.56 / (n - k))) / math.sqrt(k)
    return extremes + math.sqrt(n) / (2 * k), extremes + 2 * math.sqrt(n) / k


def across_band(n: int, k: int, count: int, seed: int) -> Iterator[Instance]:
    """Gaussian instances at evenly spread signals, on each of which Theorem 1's condition (5) fails."""
    from verify.paper.dual_certificate import sufficient_condition

    low, high = band(n, k)
    for place in range(count):
        mu, draw = low + (high - low) * (place + 0.5) / count, seed + 1000 * place
        while True:
            instance = verify.generate("gaussian", n=n, k=k, mu=mu, seed=draw)
            left, right = sufficient_condition(instance.dense, instance.community, mu, 0.0)
            if left <= right:
                break
            draw += 1
        yield instance


def awkward(n: int, seed: int) -> Iterator[tuple[str, np.ndarray, int]]:
    """Inputs unlike the Gaussian model, with the community at rows 0 to K - 1."""
    rng = np.random.default_rng(seed)

    def planted(noise: np.ndarray, k: int, signal: float) -> np.ndarray:
        noise[:k, :k] += signal
        return np.triu(noise, 1) + np.triu(noise, 1).T

    def normal(k: int) -> np.ndarray:
        low, high = band(n, k)
        return planted(rng.standard_normal((n, n)), k, 0.7 * low + 0.3 * high)

    k = n // 10
    yield "Student's t, 3 degrees of freedom", planted(rng.standard_t(3, (n, n)), k, 2 * band(n, k)[0]), k
    yield "log-normal", np.exp(normal(k)), k
    yield "times 2^-1000", normal(k) * 2.0**-1000, k
    yield "plus 10^6", normal(k) + 1e6, k
    yield "K = 2", normal(2), 2
    yield "K = n / 2", normal(n // 2), n // 2
    yield "K = n - 2", normal(n - 2), n - 2

"""How often `certify` decides, and whether cvxpy ever disagrees with it."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

import verify
from benchmarks.harness import arguments, print_table
from benchmarks.instances import band
from verify.instance import Instance
from verify.search.outside import solve_community

MODELS = ("gaussian", "bernoulli", "clique")


def draw(model: str, n: int, rng: np.random.Generator) -> Instance:
    """An instance from anywhere in the band, with K from about sqrt(n) / 2 to n / 4."""
    seed, k = (
        int(rng.integers(2**31)),
        round(math.exp(rng.uniform(math.log(max(3, n**0.5 / 2)), math.log(max(4, n / 4))))),
    )
    if model == "clique":
        return verify.generate("bernoulli", n=n, k=max(3, round(rng.uniform(0.5, 2) * n**0.5)), p=1, q=0.5, seed=seed)
    low, high = band(n, k)
    mu, q = rng.uniform(0.9 * low, high), rng.uniform(0.05, 0.5)
    if model == "gaussian":
        return verify.generate("gaussian", n=n, k=k, mu=mu, seed=seed)
    p = math.sin(min(math.asin(math.sqrt(q)) + mu / 2, 1.45)) ** 2
    return verify.generate("bernoulli", n=n, k=k, p=p, q=q, seed=seed)


def agrees_with_cvxpy(instance: Instance) -> bool:
    """An interior-point solver ends in the middle of the optima, so its Z is Z* only where Z* is the only one."""
    result = verify.certify(instance)
    solution = solve_community(instance.dense, result.k, "clarabel")
    inside = np.isin(np.arange(instance.n), instance.community)
    distance, gain = np.abs(solution.matrix - np.outer(inside, inside)).max(), solution.value / 2 - result.value
    if result.verdict == "recovered":
        return gain < 1e-5 and distance < 0.02
    return result.verdict == "not-recovered" and distance > 1e-4 and (gain < 1e-5 or not result.sdp_optimal)


def agreement(count: int, rng: np.random.Generator) -> Iterator[tuple[object, ...]]:
    for model in MODELS:
        yield model, count, sum(agrees_with_cvxpy(draw(model, int(rng.integers(8, 25)), rng)) for _ in range(count))


def decided(trials: dict[int, int], rng: np.random.Generator) -> Iterator[tuple[object, ...]]:
    for model in MODELS:
        for n, count in trials.items():
            tally: Counter[str] = Counter()
            for _ in range(count):
                instance = draw(model, n, rng)
                result = verify.certify(instance, time_limit=60)
                tally[result.verdict] += 1
                if result.verdict == "recovered":
                    tally["found"] += verify.certify(instance, k=result.k).community == result.community
            yield model, n, *(tally[key] for key in ("recovered", "not-recovered", "undecided", "found"))


def main() -> None:
    options = arguments(__doc__).parse_args()
    rng = np.random.default_rng(options.seed)
    print_table(
        "Agreement with Clarabel, n = 8 to 24",
        ("model", "instances", "agree"),
        agreement(10 if options.quick else 170, rng),
    )
    trials = {50: 20, 200: 10} if options.quick else {50: 200, 100: 200, 200: 150, 400: 60, 1000: 25}
    header = ("model", "n", "recovered", "not-recovered", "undecided", "recovered and found by --k")
    print_table("Across the band", header, decided(trials, rng))


if __name__ == "__main__":
    main()

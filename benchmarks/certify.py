"""`certify` and `check` beside cvxpy, our direct solver of (3) and plain factorisations. The check is included."""

import statistics
import tempfile
import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.linalg.lapack import dpotrf

import verify
from benchmarks.harness import arguments, print_table, timed
from benchmarks.instances import across_band, awkward, band
from verify.instance import Instance
from verify.search.outside import solve_community

Row = tuple[object, ...]


def time_certify(instance: Instance, repeats: int = 1) -> tuple[float, str]:
    """From the bare matrix, so that reading and hashing it count every time."""
    seconds, result = timed(partial(verify.certify, instance.dense, instance.community), repeats)
    return seconds, str(result.verdict)


def against(peer: str, n: int, k: int, count: int, seed: int) -> None:
    def rows() -> Iterator[Row]:
        for instance in across_band(n, k, count, seed):
            ours, verdict = time_certify(instance, 3)
            if peer == "direct solver":
                theirs = timed(partial(verify.solve_relaxation, instance.dense, k))[0]
            else:
                theirs = solve_community(instance.dense, k, peer).seconds
            yield instance.model.alpha, verdict, ours, theirs, theirs / ours

    table = print_table(f"Against {peer}, n={n}, K={k}", ("mu", "verdict", "certify, s", "peer, s", "ratio"), rows())
    print(f"\nGeometric mean: {statistics.geometric_mean(row[-1] for row in table):.0f}x")


def in_eigh_calls(n: int, k: int, count: int, seed: int) -> None:
    def rows() -> Iterator[Row]:
        for instance in across_band(n, k, count, seed):
            seconds, verdict = time_certify(instance)
            yield instance.model.alpha, verdict, seconds, seconds / timed(partial(np.linalg.eigh, instance.dense))[0]

    table = print_table(f"In float64 eigh calls, n={n}, K={k}", ("mu", "verdict", "seconds", "eigh calls"), rows())
    print(f"\nMedian: {statistics.median(row[-1] for row in table):.1f}")


def cholesky_seconds(n: int) -> float:
    """LAPACK's own time, which is less than that of ``numpy.linalg.cholesky``."""
    matrix = np.eye(n, order="F") + 1.0
    return min(timed(partial(dpotrf, matrix, lower=True))[0] for _ in range(3 if n < 5000 else 2))


def peak_copies(call: partial, n: int) -> float:
    """The peak of NumPy's allocations in float64 matrices, with one more for the data."""
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return 1 + peak / (8 * n * n)


def large(n: int, easy_n: int, seed: int) -> Iterator[Row]:
    k, unit = n // 13, cholesky_seconds(n)
    low, high = band(n, k)
    with tempfile.TemporaryDirectory() as folder:
        for mu in (low, 0.7 * low + 0.3 * high):
            instance, path = verify.generate("gaussian", n=n, k=k, mu=mu, seed=seed), Path(folder, "proof.npz")
            result = verify.certify(instance)
            result.proof.save(path)
            seconds = timed(partial(verify.check, instance.dense, path), 3)[0]
            copies = peak_copies(partial(verify.certify, instance.dense, instance.community), n)
            yield f"check, {result.proof.steps[-1].kind}", n, seconds, seconds / unit, copies
    k = easy_n // 10
    instance = verify.generate("gaussian", n=easy_n, k=k, mu=1.2 * band(easy_n, k)[1], seed=seed)
    seconds, verdict = time_certify(instance)
    copies = peak_copies(partial(verify.certify, instance.dense, instance.community), easy_n)
    yield f"certify, easy: {verdict}", easy_n, seconds, seconds / cholesky_seconds(easy_n), copies


def unusual(n: int, seed: int) -> Iterator[Row]:
    for name, matrix, k in awkward(n, seed):
        seconds, result = timed(partial(verify.certify, matrix, range(k)))
        yield name, str(result.verdict), result.method, seconds, seconds / timed(partial(np.linalg.eigh, matrix))[0]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=("peers", "scs400", "factorisations"), help="just these parts")
    options = parser.parse_args()
    seed, quick, parts = options.seed, options.quick, options.only or ("peers", "scs400", "factorisations")
    verify.certify(next(across_band(150, 20, 1, 0)))
    if "peers" in parts:
        against("clarabel", *((40, 10, 2) if quick else (80, 16, 3)), seed)
        against("scs", *((80, 16, 2) if quick else (200, 30, 6)), seed)
        against("direct solver", *((200, 30, 2) if quick else (1000, 100, 4)), seed)
    if "scs400" in parts and not quick:
        against("scs", 400, 50, 2, seed)
    if "factorisations" in parts:
        n = 500 if quick else 2000
        in_eigh_calls(n, 3 * n // 40, 9, seed)
        print_table(f"Unusual inputs, n={n}", ("input", "verdict", "method", "seconds", "eigh calls"), unusual(n, seed))
        header = ("call", "n", "seconds", "Cholesky factorisations", "certify's peak, in matrices")
        print_table("Large inputs", header, large(2 * n, 5 * n, seed))


if __name__ == "__main__":
    main()

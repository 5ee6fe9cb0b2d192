"""Time ``solve``, its final check included, beside BiqCrunch and HiGHS.

BiqCrunch is not part of this project. Its times on the public instances are recorded with the data, and are scaled to
this machine by the time of one eigendecomposition. To run it on fresh graphs, build its k-cluster program and name it
with --biqcrunch.
"""

import csv
import math
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy import optimize, sparse
from threadpoolctl import threadpool_limits

import verify
from benchmarks.harness import arguments, print_table, timed

Row = list[object]

_RECORDED_EIGH_SECONDS = 1.3e-3
_FRESH = [(80, 0.25, 20), (80, 0.5, 40), (100, 0.25, 25), (100, 0.5, 50), (120, 0.25, 30), (120, 0.75, 90)]
_DENSE = ["schaefer_100_mean_connectivity_matrix.csv", "stock_correlation_matrix.csv"]
_LARGE = ["ca-GrQc.txt", "facebook_combined.txt", "email-Enron.txt.gz"]


def random_graph(n: int, density: float, seed: int) -> np.ndarray:
    upper = np.triu(np.random.default_rng(seed).random((n, n)) < density, 1)
    return (upper + upper.T).astype(float)


def machine_scale() -> float:
    """How long this machine takes for each second of the one that BiqCrunch's times were recorded on."""
    matrix = np.random.default_rng(0).standard_normal((128, 128))
    with threadpool_limits(1):
        return timed(lambda: np.linalg.eigh(matrix), 51)[0] / _RECORDED_EIGH_SECONDS


def run_command(path: Path, k: int, time_limit: float) -> tuple[float, "verify.Proof", float]:
    """The seconds of the whole process, the proof that it wrote, and the proof's megabytes."""
    with tempfile.TemporaryDirectory() as folder:
        proof = Path(folder, "proof.npz")
        words = [sys.executable, "-m", "verify", "solve", path, f"--k={k}", f"--time-limit={time_limit}"]
        seconds, _ = timed(lambda: subprocess.run([*words, "--proof", proof], capture_output=True, check=False))
        return seconds, verify.Proof.load(proof), proof.stat().st_size / 1e6


def measure(path: Path, k: int, time_limit: float) -> tuple[float, Row]:
    """The command's seconds; and what a second check of its proof gives, with the cost of each."""
    seconds, proof, megabytes = run_command(path, k, time_limit)
    instance = verify.load(path)
    check_seconds, checked = timed(lambda: verify.check(instance, proof))
    return seconds, [
        checked.claim,
        f"{checked.value:.6g}",
        f"{checked.upper_bound:.6g}",
        seconds,
        check_seconds,
        megabytes,
    ]


def run_biqcrunch(program: Path, matrix: np.ndarray, k: int) -> tuple[float, float]:
    """Its seconds and optimum, on the model of its own examples: the size, and the size times each variable."""
    n, pairs = len(matrix), zip(*np.nonzero(np.triu(matrix)), strict=True)
    lines = ["1", str(n + 1), "1", str(n + 1), " ".join([str(k), *["0"] * n])]
    lines += [f"0 1 {i + 1} {j + 1} {matrix[i, j] / 2}" for i, j in pairs]
    lines += [f"1 1 {i} {n + 1} 0.5" for i in range(1, n + 1)]
    for i in range(1, n + 1):
        lines += [f"{i + 1} 1 {i} {j} 0.5" for j in range(1, n + 1) if j != i]
        lines.append(f"{i + 1} 1 {i} {n + 1} {(1 - k) / 2}")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "model.bc").write_text("\n".join(lines) + "\n")
        words = [program.resolve(), "model.bc", program.resolve().with_name("biq_crunch.param")]
        options = {"cwd": folder, "env": {"OPENBLAS_NUM_THREADS": "1"}, "capture_output": True, "text": True}
        seconds, run = timed(lambda: subprocess.run(words, check=True, **options))
    return seconds, float(re.findall(r"Maximum value = (\S+)", run.stdout)[-1])


def run_highs(matrix: np.ndarray, k: int, time_limit: float) -> str:
    """The usual integer program: a variable for each edge, at most those of its ends."""
    n, (first, second) = len(matrix), np.nonzero(np.triu(matrix))
    vertices, edges = sparse.eye_array(n, format="csr"), sparse.eye_array(len(first))
    below_ends = sparse.block_array([[-vertices[first], edges], [-vertices[second], edges]])
    is_vertex = np.arange(n + len(first)) < n
    constraints = [optimize.LinearConstraint(below_ends, ub=0), optimize.LinearConstraint(is_vertex, k, k)]
    costs, options = np.r_[np.zeros(n), -matrix[first, second]], {"time_limit": time_limit, "mip_rel_gap": 0}
    seconds, result = timed(
        lambda: optimize.milp(costs, constraints=constraints, integrality=is_vertex, bounds=(0, 1), options=options)
    )
    return f"{seconds:.3g}" if result.success else f">{time_limit:g} (gap {result.mip_gap or math.inf:.0%})"


def public_rows(data: Path, quick: bool, highs: float, ratios: list[float]) -> Iterator[Row]:
    scale = machine_scale()
    with (data / "expected-solve.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        path, k, recorded = data / row["file"], int(row["k"]), float(row["biqcrunch_seconds"].lstrip(">"))
        if quick and recorded > 3:
            continue
        seconds, cells = measure(path, k, 600)
        assert cells[1] == row["optimum"], row
        more = ">" * row["biqcrunch_seconds"].startswith(">")
        ratios += [recorded * scale / seconds] if recorded > 1 and not more else []
        others = [f"{more}{recorded * scale:.3g}", run_highs(verify.load(path).dense, k, highs) if highs else "-"]
        yield [path.name, k, *cells, *others]


def fresh_rows(seed: int, quick: bool, program: Path | None, highs: float, ratios: list[float]) -> Iterator[Row]:
    for index, (n, density, k) in enumerate(_FRESH[:2] if quick else _FRESH):
        matrix, theirs = random_graph(n, density, seed + index), None
        with tempfile.TemporaryDirectory() as folder:
            np.save(Path(folder, "graph.npy"), matrix)
            seconds, cells = measure(Path(folder, "graph.npy"), k, 600)
        if program is not None:
            theirs, optimum = run_biqcrunch(program, matrix, k)
            assert optimum == float(str(cells[1]))
            ratios += [theirs / seconds] if theirs > 1 else []
        yield [f"n={n}, density {density}", k, *cells, theirs or "-", run_highs(matrix, k, highs) if highs else "-"]


def print_speedup(ratios: list[float]) -> None:
    if ratios:
        mean = statistics.geometric_mean(ratios)
        print(f"\n{mean:.2f} times as fast as BiqCrunch, over the {len(ratios)} rows where it takes over a second.")
    ratios.clear()


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--biqcrunch", type=Path, help="BiqCrunch's k-cluster program, beside its biq_crunch.param")
    parser.add_argument("--highs", type=float, default=2.0, metavar="SECONDS", help="HiGHS's limit; 0 leaves it out")
    parser.add_argument("--only", choices=["fresh", "public", "dense", "large"], help="print this table alone")
    options = parser.parse_args()
    header = ["Data", "K", "Status", "Value", "Bound", "Command (s)", "Check (s)", "Proof (MB)"]
    beside, ratios = [*header, "BiqCrunch (s)", "HiGHS (s)"], []
    if options.only in (None, "fresh"):
        rows = fresh_rows(options.seed, options.quick, options.biqcrunch, options.highs, ratios)
        print_table("Fresh random graphs", beside, rows)
        print_speedup(ratios)
    if options.data is None:
        return
    if options.only in (None, "public"):
        print_table("Public instances", beside, public_rows(options.data, options.quick, options.highs, ratios))
        print_speedup(ratios)
    for name, folder, files, sizes, limit in (
        ("dense", "dense", _DENSE, (5, 10, 20, 30), 60),
        ("large", "networks", _LARGE, (20, 50, 100), 115),
    ):
        if options.only in (None, name):
            cases = [(file, k) for file in files for k in (sizes[:1] if options.quick else sizes)]
            rows = ([file, k, *measure(options.data / folder / file, k, limit)[1]] for file, k in cases)
            print_table(f"Real {name} data, with a limit of {limit} s", header, rows)


if __name__ == "__main__":
    main()

"""Time the whole ``solve`` command, its final check included, on real data and beside other programs."""

import csv
import json
import os
import statistics
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

import verify
from benchmarks.harness import arguments, print_table, timed
from benchmarks.peers import run_biqcrunch, run_highs

Row = list[object]

_FRESH = ["130,0.25,32", "130,0.5,32", "130,0.75,65", "140,0.25,35"]
_NETWORKS = ["ca-GrQc.txt", "facebook_combined.txt", "email-Enron.txt.gz"]
_SLOW = ("SOM-b_6", "SOM-b_7", "SOM-b_8", "SOM-b_12", "MDG", "Enron", "golub")


def random_graph(n: int, density: float, seed: int) -> np.ndarray:
    upper = np.triu(np.random.default_rng(seed).random((n, n)) < density, 1)
    return (upper + upper.T).astype(float)


def run(path: Path, words: str, checkout: Path = Path(__file__).parents[1]) -> tuple[float, dict]:
    """The seconds of the whole process, and its JSON."""
    command = [sys.executable, "-m", "verify", "solve", path.resolve(), *words.split(), "--json"]
    surroundings = os.environ | {"PYTHONPATH": str(checkout.resolve())}
    seconds, done = timed(lambda: subprocess.run(command, cwd=checkout, env=surroundings, capture_output=True))
    return seconds, json.loads(done.stdout)


def listed(folder: Path, name: str) -> list[dict[str, str]]:
    with (folder / name).open() as table:
        return list(csv.DictReader(table, delimiter="\t"))


def real_questions(folder: Path) -> Iterator[tuple[Path, str]]:
    for row in listed(folder, "expected-solve-real.tsv"):
        yield folder / row["file"], f"--k {row['k']} {row['options']}"
    for name in _NETWORKS:
        yield from ((folder / "networks" / name, f"--k {k}") for k in (20, 50, 100))
    yield folder / "networks" / "email-Eu-core.txt", "--k 10:60 --symmetrize max"


def real_rows(options: Namespace) -> Iterator[Row]:
    for path, words in real_questions(options.data):
        is_named = not options.files or any(name in path.name for name in options.files)
        if is_named and not (options.quick and any(name in path.name for name in _SLOW)):
            seconds, answer = run(path, f"{words} --time-limit {options.time_limit}")
            last = answer.get("results", [answer])[-1]
            yield [path.name, words, answer["status"], f"{last['value']:.9g}", f"{last['gap']:.3%}", seconds]


def fresh_graphs(options: Namespace, folder: Path) -> Iterator[tuple[Path, int]]:
    for index, shape in enumerate(options.graphs[:1] if options.quick else options.graphs):
        n, density, k = shape.split(",")
        path = folder / f"n{n}-density{density}.npy"
        np.save(path, random_graph(int(n), float(density), options.seed + index))
        yield path, int(k)


def beside_peers(title: str, questions: Iterable[tuple[Path, int]], options: Namespace) -> None:
    """Each program gets one core, and must reach the same value."""
    ratios = defaultdict(list)

    def rows() -> Iterator[Row]:
        for path, k in questions:
            words = f"--k {k} --jobs 1 --time-limit 3600"
            ours, answer = run(path, words)
            matrix = verify.load(path).dense
            peers = {}
            if options.biqcrunch:
                peers["BiqCrunch"] = run_biqcrunch(options.biqcrunch, matrix, k)
            if options.checkout:
                seconds, other = run(path, words, options.checkout)
                peers["the other checkout"] = seconds, other["value"]
            for name, (seconds, value) in peers.items():
                assert value == answer["value"], (path, name)
                ratios[name] += [seconds / ours] * (seconds > 1)
            times = [f"{peers[name][0]:.3g}" if name in peers else "-" for name in ("BiqCrunch", "the other checkout")]
            highs = run_highs(matrix, k, options.highs) if options.highs else "-"
            yield [path.stem, k, answer["status"], answer["nodes"], ours, *times, highs]

    header = ["Data", "K", "Status", "Nodes", "Ours (s)", "BiqCrunch (s)", "Other checkout (s)", "HiGHS (s)"]
    print_table(title, header, rows())
    for name, found in ratios.items():
        if found:
            print(f"{statistics.geometric_mean(found):.3g} times as fast as {name}, where that takes over a second.")


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--highs", type=float, default=2.0, metavar="SECONDS", help="HiGHS's limit; 0 leaves it out")
    parser.add_argument("--only", choices=["fresh", "public", "real"], help="print this table alone")
    parser.add_argument("--graphs", nargs="+", default=_FRESH, metavar="N,DENSITY,K", help="the fresh random graphs")
    parser.add_argument("--files", nargs="+", help="just the real files whose names hold one of these")
    options = parser.parse_args()
    if options.only in (None, "fresh"):
        with tempfile.TemporaryDirectory() as folder:
            beside_peers("Fresh random graphs", fresh_graphs(options, Path(folder)), options)
    if options.data and options.only in (None, "public"):
        rows = listed(options.data, "expected-solve.tsv")[: 7 if options.quick else None]
        beside_peers("Public instances", ((options.data / row["file"], int(row["k"])) for row in rows), options)
    if options.data and options.only in (None, "real"):
        print_table("Real data", ["Data", "Question", "Status", "Value", "Gap", "Seconds"], real_rows(options))


if __name__ == "__main__":
    main()

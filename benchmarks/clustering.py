"""``partition``: against enumeration, beside igraph's exact solver, and on the public networks and CP-Lib."""

import csv
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import igraph
import numpy as np

import verify
from benchmarks.harness import arguments, print_table, timed
from verify.study.selftest.clustering import hold_against_listing, random_graph, solved

_BESIDE_IGRAPH = ("karate.gml", "dolphins.gml", "lesmis.gml")
_UNLISTED = [{"file": "networks/facebook_combined.txt", "objective": "modularity", "value": ""}]
_QUICK = ("karate", "dolphins", "polbooks", "football", "zoo", "corr40", "kat_97")


def enumeration(count: int, seed: int) -> Iterator[Sequence[object]]:
    """Each proof goes through both checkers, and its value and bound are held against all partitions."""
    outcomes: Counter[tuple[str, str]] = Counter()
    for rng in map(np.random.default_rng, range(seed, seed + count)):
        instance = random_graph(rng)
        result = solved(instance, rng, steps=2000)
        assert hold_against_listing(instance, result.proof)
        outcomes[result.objective, result.status] += 1
    return ((*outcome, times) for outcome, times in sorted(outcomes.items()))


def beside_igraph(folder: Path, names: Sequence[str]) -> Iterator[Sequence[object]]:
    for name in names:
        instance = verify.load(folder / "networks" / name, weight="none")
        graph = igraph.Graph.Adjacency(instance.dense.tolist(), mode="undirected")
        ours, result = timed(lambda: verify.solve_partition(instance), repeats=3)  # noqa: B023
        theirs, clustering = timed(graph.community_optimal_modularity)
        assert result.status == "optimal" and abs(result.value - clustering.modularity) < 1e-12
        yield name, ours, theirs, theirs / ours


def public(folder: Path, names: Sequence[str], time_limit: float) -> Iterator[Sequence[object]]:
    with (folder / "expected-partition.tsv").open() as table:
        rows = [*csv.DictReader(table, delimiter="\t"), *_UNLISTED]
    for row in rows:
        if not names or any(name in row["file"] for name in names):
            weight = "none" if row["objective"] == "modularity" else None
            result = verify.solve_partition(
                folder / row["file"], objective=row["objective"], weight=weight, time_limit=time_limit
            )
            figures = f"{result.value:.6g}", row["value"], f"{result.gap:.3%}", f"{result.nodes:,}", result.seconds
            yield Path(row["file"]).stem, result.n, result.status, *figures


if __name__ == "__main__":
    parser = arguments(__doc__)
    parser.add_argument("--only", nargs="+", default=(), help="just the public files whose names hold one of these")
    options = parser.parse_args()
    if not options.only:
        count = 50 if options.quick else 1000
        print_table("Against enumeration", ("objective", "status", "instances"), enumeration(count, options.seed))
    if options.data and not options.only:
        rows = beside_igraph(options.data, _BESIDE_IGRAPH[: 1 if options.quick else None])
        print_table("Beside igraph", ("network", "ours, s", "igraph, s", "ratio"), rows)
    if options.data:
        header = ("data", "n", "status", "value", "best known", "gap", "nodes", "seconds")
        print_table(
            "Public data", header, public(options.data, options.only or _QUICK * options.quick, options.time_limit)
        )

"""Time ``solve`` with one process and with several, side by side, the final check included.

Run it on an idle machine. Each graph is solved by turns, so that a change in the machine's load hits both alike.
"""

import statistics
from collections.abc import Iterator
from functools import partial

import verify
from benchmarks.harness import arguments, print_table, timed
from benchmarks.solve import random_graph

# Large enough that starting the workers counts for little.
_GRAPHS = [(170, 0.25, 42), (180, 0.5, 27)]


def rows(seed: int, quick: bool, several: dict[str, object], ratios: list[float]) -> Iterator[list[object]]:
    verify.solve(random_graph(60, 0.5, seed), 15, jobs=1)  # Loads what the first run would otherwise be charged for.
    for index, (n, density, k) in enumerate([(100, 0.5, 25)] if quick else _GRAPHS):
        solve = partial(verify.solve, random_graph(n, density, seed + index), k, time_limit=3600)
        alone_seconds, alone = timed(partial(solve, jobs=1))
        seconds, together = timed(partial(solve, **several))
        assert alone.status == together.status == "optimal" and alone.value == together.value
        ratios.append(alone_seconds / seconds)
        yield [f"n={n}, density {density}", k, alone.nodes, alone_seconds, together.nodes, seconds, ratios[-1]]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--jobs", type=int, default=2, help="how many processes to compare with one")
    parser.add_argument("--scheduler", help="compare with the workers of this Dask cluster instead")
    options = parser.parse_args()
    several = {"scheduler": options.scheduler} if options.scheduler else {"jobs": options.jobs}
    name = "the cluster" if options.scheduler else f"{options.jobs} processes"
    header = ["Data", "K", "Nodes", "One process (s)", "Nodes", f"With {name} (s)", "Ratio"]
    ratios: list[float] = []
    print_table(f"One process and {name}", header, rows(options.seed, options.quick, several, ratios))
    print(f"\n{statistics.geometric_mean(ratios):.2f} times as fast with {name}.")


if __name__ == "__main__":
    main()

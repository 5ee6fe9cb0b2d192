"""The whole ``hcverify sweep`` command at n = 200, across the band between Theorems 3 and 4, on one worker and two."""

import csv
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.harness import arguments, print_table, timed

# At K = 30 the relaxation starts to recover near mu = 1.2, and Theorem 3 asks for 2.0.
_SPEC = """
model = "gaussian"
trials = {trials}
seed = {seed}

[grid]
n = 200
k = 30
mu = {{from = 1.0, to = 1.9, count = 10}}
"""


def _rows(folder: Path, trials: int, seed: int) -> Iterator[list[object]]:
    spec, runs = folder / "spec.toml", []
    spec.write_text(_SPEC.format(trials=trials, seed=seed))
    for jobs in (1, 2):
        out = folder / str(jobs)
        command = [sys.executable, "-m", "verify", "sweep", str(spec), "--out", str(out), "--jobs", str(jobs)]
        seconds, _ = timed(partial(subprocess.run, command, check=True, capture_output=True))
        runs.append((seconds, (out / "trials.csv").read_text()))
        outcomes = [row["sdp"] for row in csv.DictReader(runs[-1][1].splitlines())]
        counts = [len(outcomes), outcomes.count("success"), outcomes.count("undecided")]
        yield [jobs, *counts, seconds, runs[0][0] / seconds, "yes" if runs[0][1] == runs[-1][1] else "NO"]


def main() -> None:
    options = arguments(__doc__).parse_args()
    header = ["Workers", "Trials", "Recovered", "Undecided", "Seconds", "Speed-up", "Same CSV"]
    with tempfile.TemporaryDirectory() as folder:
        print_table("Sweeps", header, _rows(Path(folder), 10 if options.quick else 100, options.seed))


if __name__ == "__main__":
    main()

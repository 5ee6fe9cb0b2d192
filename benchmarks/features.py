"""Each feature on real files of your own, as a command and as a Python call. ``--index`` lists the files.

The index is a TSV table. Its columns are ``file``, ``kind`` (network, matrix or table), and any keywords of ``load``.
"""

import csv
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path

import verify
from benchmarks.harness import arguments, print_table, timed
from verify.reading import as_flags, restored

_NULLS = {"network": "degrees", "matrix": "shuffle", "table": "samples"}
_DRAWS = 19


def run(*words: object) -> dict:
    command = [sys.executable, "-m", "verify", *map(str, words), "--json"]
    return json.loads(subprocess.run(command, capture_output=True).stdout or '{"stopped": true, "status": "refused"}')


def outcome(answer: dict) -> str:
    if answer.get("status") == "bounded":
        return f"gap {answer['gap']:.2%}"
    if "p_value" in answer:
        return f"p {answer['p_value']:.2g}"
    return str(answer.get("verdict") or answer.get("status") or answer["claim"])


def features(kind: str) -> dict[str, Callable[..., object]]:
    """Each command, less its data, with the call that does the same."""
    null = _NULLS[kind]
    calls = {
        "certify --k 20": partial(verify.certify, k=20),
        "solve --k 20": partial(verify.solve, k=20),
        "solve --k 50 --proof proof.npz": partial(verify.solve, k=50),
        "check proof.npz": partial(verify.check, proof="proof.npz"),
        f"significance --k 20 --null {null} --draws {_DRAWS}": partial(
            verify.significance, k=20, null=null, draws=_DRAWS
        ),
    }
    return calls | ({"partition": verify.solve_partition} if kind == "network" else {})


def cells(path: Path, kind: str, options: dict[str, str], time_limit: float) -> Iterator[object]:
    """A call is timed only where the command ended before its limit."""
    reading = restored(options)
    yield verify.load(path, **reading).n
    for line, call in features(kind).items():
        name, *words = line.split()
        seconds, answer = timed(partial(run, name, path, *words, *as_flags(options), "--time-limit", time_limit))
        cell = f"{outcome(answer)}: {seconds:.2g}"
        if seconds < time_limit and not answer.get("stopped"):
            cell += f", {timed(partial(call, path, time_limit=time_limit, **reading))[0]:.2g}"
        yield cell


def rows(index: Path, names: list[str], time_limit: float) -> Iterator[list[object]]:
    with index.open() as table:
        listed = [row for row in csv.DictReader(table, delimiter="\t") if any(name in row["file"] for name in names)]
    for row in listed:
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            path = index.parent / row["file"]
            options = {name: text for name, text in row.items() if text}
            yield [path.name, *cells(path, row["kind"], options, time_limit)]


def main() -> None:
    parser = arguments(__doc__)
    parser.add_argument("--files", nargs="+", default=[""], help="just the files whose names hold one of these")
    options = parser.parse_args()
    if options.index:
        header = ["File", "n", "certify", "solve, K = 20", "solve, K = 50", "check", "significance", "partition"]
        title = "The outcome, and the seconds of the command and the call"
        print_table(title, header, rows(options.index.resolve(), options.files, options.time_limit))


if __name__ == "__main__":
    main()

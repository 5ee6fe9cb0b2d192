"""The calls that every release has, beside those of another checkout (``--checkout``). The two take turns."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.harness import arguments, print_table

_TURNS = 2
_TIMER = "import timeit; print(min(timeit.repeat({call!r}, {setup!r}, number=1, repeat=4)))"
_PRELUDE = """
import subprocess, sys, verify
def run(*words):
    assert subprocess.run([sys.executable, "-m", "verify", *words], capture_output=True).returncode == 0
def band(n, k, *signals):
    return [verify.generate("gaussian", n=n, k=k, mu=mu, seed={seed}) for mu in signals]
"""
_SMALL = "cases = band(200, 30, 1.0, 1.1, 1.2, 1.4, 1.8)"
_LARGE = "cases = band(1000, 100, 0.75, 0.85, 1.2)"
_PROVED = f"{_SMALL}; proofs = [verify.certify(case).proof for case in cases]"
_CERTIFY = "[verify.certify(case.dense, case.community) for case in cases]"
_FIND = "[verify.certify(case.dense, k=len(case.community)) for case in cases]"

# Each has its setup, and the call that is timed.
CALLS = {
    "certify, n = 200": (_SMALL, _CERTIFY),
    "certify --k, n = 200": (_SMALL, _FIND),
    "certify, n = 1000": (_LARGE, _CERTIFY),
    "certify --k, n = 1000": (_LARGE, _FIND),
    "check": (_PROVED, "[verify.check(case.dense, proof) for case, proof in zip(cases, proofs)]"),
    "check --exact": (_PROVED, "verify.check(cases[-1].dense, proofs[-1], exact=True)"),
    "certify, ten blocks": (
        "case = verify.generate('blocks', n=400, k=40, p=0.44, q=0.1, seed={seed})",
        "verify.certify(case.dense, partition=case.partition)",
    ),
    "certify, sparse": (
        "case = verify.generate('bernoulli', n=50000, k=4500, p=0.012, q=0.0004, seed={seed})",
        "verify.certify(case.sparse, case.community)",
    ),
    "solve, planted": (_SMALL, "[verify.solve(case.dense, 30, jobs=1) for case in cases[2:]]"),
    "solve_relaxation": ("(case,) = band(100, 15, 1.0)", "verify.solve_relaxation(case, 15)"),
    "the command certify": ("", "run('certify', 'cases/margin-recovered.npz')"),
    "the command solve": ("", "run('solve', 'cases/swap.npz', '--k', '8')"),
    "the command inspect": (
        "verify.save_case(*band(300, 40, 1.6), '{folder}/case.npz'); "
        "run('certify', '{folder}/case.npz', '--export', '{folder}/dual.npz')",
        "run('inspect', '{folder}/case.npz', '--dual', '{folder}/dual.npz')",
    ),
}


def seconds(checkout: Path, setup: str, call: str, seed: int) -> float:
    """A script that is given to Python as text imports from the folder that it runs in."""
    with tempfile.TemporaryDirectory() as folder:
        setup, call = (text.format(seed=seed, folder=Path(folder).as_posix()) for text in (_PRELUDE + setup, call))
        script = _TIMER.format(setup=setup, call=call)
        return float(subprocess.check_output([sys.executable, "-c", script], cwd=checkout))


def rows(other: Path, seed: int, turns: int) -> Iterator[list[object]]:
    for name, (setup, call) in CALLS.items():
        times = [
            [seconds(each, setup, call, seed) for each in (Path(__file__).parents[1], other)] for _ in range(turns)
        ]
        ours, theirs = map(min, zip(*times, strict=True))
        yield [name, ours, theirs, ours / theirs]


if __name__ == "__main__":
    options = arguments(__doc__).parse_args()
    if options.checkout:
        table = rows(options.checkout, options.seed, 1 if options.quick else _TURNS)
        print_table("Beside the other checkout", ("Call", "This, s", "The other, s", "Ratio"), table)

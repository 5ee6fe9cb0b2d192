"""Each command as a whole process beside its Python call, and how closely the time limit is kept."""

import csv
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import chdir
from functools import partial
from pathlib import Path

import verify
from benchmarks.harness import arguments, print_table, timed
from benchmarks.instances import band

Row = tuple[object, ...]


def run(line: str) -> int:
    done = subprocess.run([sys.executable, "-m", "verify", *line.split()], capture_output=True, text=True)
    if done.returncode not in (0, 3):
        raise RuntimeError(f"hcverify {line}: {done.stderr}")
    return done.returncode


def everyday(n: int, seed: int) -> Iterator[Row]:
    """On a Gaussian instance in the middle of the band between the two theorems."""
    k = n // 8
    mu = round(sum(band(n, k)) / 2, 3)
    model = {"n": n, "k": k, "mu": mu}
    flags = " ".join(f"--{name} {value}" for name, value in model.items())
    calls: dict[str, Callable[[], object] | None] = {
        "--help": None,
        f"generate gaussian {flags} --seed {seed} --out case.npz": partial(
            verify.generate, "gaussian", seed=seed, **model
        ),
        "info case.npz": partial(verify.load, "case.npz"),
        "certify case.npz --proof proof.npz": partial(verify.certify, "case.npz"),
        f"certify case.npz --k {k}": partial(verify.certify, "case.npz", k=k),
        "certify case.npz --report report.html": lambda: verify.write_report(verify.certify("case.npz"), "report.html"),
        "check case.npz proof.npz": partial(verify.check, "case.npz", "proof.npz"),
        f"solve case.npz --k {k} --time-limit 30": partial(verify.solve, "case.npz", k, time_limit=30),
        f"thresholds gaussian {flags}": partial(verify.thresholds, "gaussian", **model),
    }
    if n <= 200:
        calls |= {
            "check case.npz proof.npz --exact": partial(verify.check, "case.npz", "proof.npz", exact=True),
            "check case.npz proof.npz --export dual.npz": None,
            "inspect case.npz --dual dual.npz": None,
            "selftest --examples 10": partial(verify.selftest, 10),
        }
    repeats = 5 if n <= 200 else 1
    for line, call in calls.items():
        yield f"`{line}`", timed(partial(run, line), repeats)[0], "" if call is None else timed(call, repeats)[0]


def real_data(folder: Path) -> Iterator[Row]:
    with (folder / "expected-certify.tsv").open() as table:
        for row in csv.DictReader(table, delimiter="\t"):
            path, members = folder / row["file"], row["community"].split()
            Path("members.txt").write_text("\n".join(members))
            seconds, result = timed(partial(verify.certify, path, members), 3)
            process = timed(partial(run, f"certify {path} --community members.txt"), 3)[0]
            yield path.name, result.k, str(result.verdict), process, seconds


def time_limits(sizes: list[int], seed: int) -> Iterator[Row]:
    """Inputs that the limit cuts short: a margin wanted to twelve places, and the best set in pure noise."""
    for n in sizes:
        k = n // 10
        verify.save_case(verify.generate("gaussian", n=n, k=k, mu=1.1 * band(n, k)[0], seed=seed), "case.npz")
        verify.save_case(verify.generate("gaussian", n=n, k=k, mu=1e-9, seed=seed), "noise.npz")
        verify.save_case(verify.generate("blocks", n=n, k=k, p=0.5 + 3 / k**0.5 / 2, q=0.5, seed=seed), "blocks.npz")
        lines = ("certify case.npz --margin-tol 1e-12", f"certify noise.npz --k {k}", f"solve noise.npz --k {k}")
        for line in (*lines, "certify blocks.npz --blocks 10"):
            yield f"`{line}`", n, *(timed(partial(run, f"{line} --time-limit {limit}"))[0] for limit in (1, 5))


def main() -> None:
    options = arguments(__doc__).parse_args()
    folder = options.data and options.data.resolve()
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for n in (200,) if options.quick else (200, 2000):
            print_table(f"Commands, n={n}", ("command", "process, s", "Python call, s"), everyday(n, options.seed))
        if folder:
            print_table(
                "certify on real data", ("file", "K", "verdict", "process, s", "Python call, s"), real_data(folder)
            )
        sizes = [500] if options.quick else [500, 3000, 10_000]
        header = ("command", "n", "seconds at a limit of 1", "at a limit of 5")
        print_table("The time limit", header, time_limits(sizes, options.seed))


if __name__ == "__main__":
    main()

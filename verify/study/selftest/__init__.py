"""``verify.selftest``: properties of the whole product, tried with Hypothesis on this machine and its BLAS."""

import secrets
import tempfile
import time
import traceback
from pathlib import Path

import hypothesis
import numpy as np
from hypothesis import strategies as st
from hypothesis.configuration import set_hypothesis_home_dir
from threadpoolctl import threadpool_info

from verify.budget import Progress
from verify.data.case import save_case
from verify.errors import InputError, whole_number
from verify.files import PathLike
from verify.instance import Instance
from verify.proof.arithmetic.rounding import require_ieee_arithmetic
from verify.results.selftest import DEFAULT_EXAMPLES, DEFAULT_FOLDER, Outcome, SelftestResult
from verify.study.selftest.properties import PROPERTIES, Property
from verify.study.selftest.truth import Failure


def selftest(
    examples: int = DEFAULT_EXAMPLES,
    *,
    seed: int | None = None,
    out: PathLike = DEFAULT_FOLDER,
    progress: Progress | None = None,
) -> SelftestResult:
    """Try each property on ``examples`` instances. Without a ``seed``, a fresh one is drawn and reported.

    A failure is shrunk, and saved as a case in the folder ``out``, which is made only then.
    """
    examples = whole_number("the number of examples", examples, 1)
    require_ieee_arithmetic()
    started = time.perf_counter()
    seed = secrets.randbelow(10**9) if seed is None else whole_number("the seed", seed, 0)
    outcomes = [try_property(each, examples, seed, Path(out), progress) for each in PROPERTIES]
    libraries = (library for library in threadpool_info() if library["user_api"] == "blas")
    blas = sorted({f"{library['internal_api']} {library['version']}" for library in libraries})
    return SelftestResult(outcomes, examples, seed, blas, time.perf_counter() - started)


def try_property(tried: Property, examples: int, seed: int, out: Path, progress: Progress | None = None) -> Outcome:
    started = time.perf_counter()
    counts: list[int] = []
    failures: list[Failure] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=examples,
        deadline=None,
        database=None,
        phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
        suppress_health_check=list(hypothesis.HealthCheck),
        report_multiple_bugs=False,
        verbosity=hypothesis.Verbosity.quiet,
    )
    @hypothesis.given(tried.cases, st.integers(0, 2**32))
    def run(instance: Instance, stream: int) -> None:
        if progress is not None:
            progress(f"{tried.name}: example {len(counts) + 1}")
        try:
            counts.append(tried.test(instance, np.random.default_rng(stream)))
        except Exception as error:
            failures.append(error if isinstance(error, Failure) else Failure(_describe(error), instance))
            raise

    # Hypothesis would otherwise keep a cache in the working folder.
    with tempfile.TemporaryDirectory() as cache:
        set_hypothesis_home_dir(cache)
        try:
            run()
        except Exception:
            if not failures:
                raise
        finally:
            set_hypothesis_home_dir(None)
    # The last failure is the most shrunken one.
    reason, files = _save(failures[-1], tried.name, out) if failures else (None, [])
    seconds = time.perf_counter() - started
    return Outcome(tried.name, tried.statement, not failures, len(counts), sum(counts), seconds, reason, files)


def _describe(error: Exception) -> str:
    last = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {last.name}, at line {last.lineno} of {Path(last.filename).name}: {error}"


def _save(failure: Failure, name: str, out: Path) -> tuple[str, list[str]]:
    """Write the instance and any proof, and give the failure's reason and the files."""
    stem = out / f"{name}-{failure.instance.digest[:8]}"
    files = [f"{stem}.npz"]
    try:
        out.mkdir(parents=True, exist_ok=True)
        save_case(failure.instance, files[0])
        if failure.proof is not None:
            files.append(f"{stem}-proof.npz")
            failure.proof.save(files[1])
    except (OSError, InputError) as error:
        return f"{failure} (the instance could not be saved: {error})", []
    return str(failure), files

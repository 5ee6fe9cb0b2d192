"""``verify.sweep``: how often each method succeeds over a grid of random instances, or where it starts to."""

import time
from collections.abc import Iterator, Mapping
from typing import Any

from verify import interrupts
from verify.budget import Progress
from verify.errors import InputError
from verify.files import PathLike
from verify.report.folder import OutputFolder
from verify.results.sweep import SweepResult
from verify.study.sweep import tables
from verify.study.sweep.folder import FIGURES, SweepFolder
from verify.study.sweep.spec import Spec, read_spec
from verify.study.sweep.trial import Record, Task, first_seed, run_trial
from verify.workers import WorkerLost, Workers

Done = dict[tuple[int, int], Record]


def sweep(
    spec: PathLike | Mapping[str, Any],
    out: PathLike | None = None,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    resume: bool = False,
    progress: Progress | None = None,
) -> SweepResult:
    """Run the trials that a spec describes. The results do not depend on the workers, or on any interruption.

    Args:
        spec: A TOML file, or a dictionary of the same keys, which may also hold your own functions.
        out: The folder for the tables and figures. A sweep that was stopped there goes on from where it was.
        jobs: How many processes run trials. The default is one for each core.
        scheduler: The address of a Dask scheduler, whose workers run them instead.
        resume: Vouch that the spec's functions are those that made the results in ``out``. Other specs need not.
        progress: Called with a line of text as trials finish.

    Your own functions:
        A model takes the parameters that it names, numbers or words, and ``seed``. It returns ``(data, community)``,
        ``(data, partition)`` or a case from ``verify.generate``.
        A method takes the read-only ``Instance``. It returns the community or partition that it found; or True, False,
        or None for undecided. A measure takes the same, and returns a number or None.
        A formula or a curve takes the parameters that it names, and returns a number or a frozen distribution.
        A listed function's column has its name, and a dictionary gives other names.

    >>> grid = {"n": 40, "k": 10, "mu": [0.5, 4]}
    >>> result = sweep({"model": "gaussian", "trials": 3, "seed": 1, "grid": grid}, jobs=1)
    >>> [(row["mu"], row["rate"]) for row in result.rates]
    [(0.5, 0.0), (4.0, 1.0)]
    """
    started = time.perf_counter()
    plan = read_spec(spec)
    workers = Workers(jobs, scheduler)
    folder = None if out is None else SweepFolder(out, plan, resume=resume)
    done = {(record.point, record.trial): record for record in (folder.finished() if folder else ())}
    resumed = len(done)
    with interrupts.deferred():
        if resumed < plan.total:
            try:
                with interrupts.interruptible(), workers:
                    _run(plan, done, folder, workers, progress or (lambda _: None))
            except WorkerLost as error:
                advice = "" if scheduler else " with fewer jobs"
                raise InputError(f"{error}: run the sweep again{advice}") from error
        result = _result(plan, [done[key] for key in sorted(done)], resumed, folder)
        if folder is not None and result.complete:
            result.files = _write(folder, plan, result)
    result.seconds = time.perf_counter() - started
    return result


def _result(spec: Spec, records: list[Record], resumed: int, folder: SweepFolder | None) -> SweepResult:
    has_rates = spec.bisection is None and bool(spec.procedure.methods)
    return SweepResult(
        model=", ".join(spec.procedure.models),
        grid=spec.grid,
        total=spec.total,
        resumed=resumed,
        trials=tables.trial_rows(spec, records),
        timings=tables.timing_rows(spec, records),
        rates=tables.rate_rows(spec, records) if has_rates else None,
        thresholds=tables.threshold_rows(spec, records) if spec.bisection else None,
        measures=tables.measure_rows(spec, records) if spec.procedure.measures else None,
        out=None if folder is None else str(folder.path),
    )


def _run(spec: Spec, done: Done, folder: SweepFolder | None, workers: Workers, progress: Progress) -> None:
    """Add each missing trial to ``done``, and to the folder's journal."""
    total = spec.total
    if folder is not None:
        folder.begin()
    with workers.share(spec.procedure) as procedure:
        for record in workers.map(run_trial, _tasks(spec, set(done)), procedure):
            with interrupts.deferred():
                if folder is not None:
                    folder.add(record)
                done[record.point, record.trial] = record
            progress(f"{len(done):,} of {total:,} trials")


def _tasks(spec: Spec, finished: set[tuple[int, int]]) -> Iterator[Task]:
    """Each point's first trial, then each one's second, and so on, which mixes the quick with the slow."""
    seeds = [first_seed(spec.seed, point) for point in spec.points]
    order = sorted((trial, index) for index, point in enumerate(spec.points) for trial in range(point.trials))
    for trial, index in order:
        if (index, trial) not in finished:
            yield Task(index, trial, spec.points[index], seeds[index] + trial)


def _write(folder: SweepFolder, spec: Spec, result: SweepResult) -> list[str]:
    from verify.study.sweep.figure import phase_diagram

    named = {name: getattr(result, name) for name in ("trials", "rates", "thresholds", "measures", "timings")}
    files = {f"{name}.csv": tables.csv_bytes(rows) for name, rows in named.items() if rows is not None}
    output = OutputFolder(folder.path)
    for name, contents in files.items():
        output.write_bytes(name, contents)
    for name, contents in phase_diagram(spec, result, FIGURES).items():
        output.write_bytes(name, contents)
    return [*files, *FIGURES]

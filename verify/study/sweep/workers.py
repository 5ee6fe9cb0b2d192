"""Running trials on this machine's cores, or on a Dask cluster. Records come back as they finish."""

import os
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from verify import __version__
from verify.errors import InputError
from verify.study.sweep.spec import Procedure
from verify.study.sweep.trial import Record, Task, run_trial

_CONNECT_SECONDS, _WATCH_SECONDS = 10, 0.5
_LEAST_QUEUED, _QUEUED_PER_THREAD = 256, 4

Records = Generator[Record, None, None]


def run_locally(procedure: Procedure, tasks: Iterator[Task], count: int, jobs: int | None) -> Records:
    """Run ``count`` tasks in ``jobs`` processes, or in one for each core. A single job runs in this process."""
    from joblib import Parallel, cpu_count, delayed, parallel_config

    with parallel_config("loky", inner_max_num_threads=1, initializer=_end_with_parent):
        parallel = Parallel(min(jobs or cpu_count(), count), return_as="generator_unordered", pre_dispatch="3*n_jobs")
        records: Records = parallel(delayed(run_trial)(procedure, task) for task in tasks)
    return records


def _end_with_parent() -> None:
    """Left alone, the workers of a killed sweep would hold their memory and its terminal for minutes."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_WATCH_SECONDS)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def connected(scheduler: str) -> Iterator[Any]:
    """A client of the Dask scheduler at that address."""
    try:
        from distributed import Client
        from distributed.comm import resolve_address
    except ImportError as error:
        raise InputError("--scheduler needs Dask: pip install 'hcverify[cluster]'") from error
    # Dask takes a missing address for a request to start a cluster.
    if not (isinstance(scheduler, str) and scheduler.strip()):
        raise InputError(f"the scheduler must be an address such as tcp://127.0.0.1:8786, not {scheduler!r}")
    try:
        resolve_address(scheduler)  # A client that fails on a malformed address hangs when it is collected.
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from error
    with client:
        yield client


def run_on_cluster(procedure: Procedure, tasks: Iterator[Task], client: Any) -> Records:
    """Keep a few tasks queued for each thread. The scheduler gives those of a lost worker to another."""
    from concurrent.futures import CancelledError

    from distributed import KilledWorker, as_completed

    running = as_completed(loop=client.loop)

    def submit(count: int) -> None:
        for task in islice(tasks, count):
            running.add(client.submit(_run_remotely, __version__, procedure, task, pure=False))

    submit(max(_LEAST_QUEUED, _QUEUED_PER_THREAD * sum(client.nthreads().values())))
    try:
        for futures in running.batches():
            yield from client.gather(futures)
            submit(len(futures))
    except (CancelledError, KilledWorker, OSError) as error:
        raise InputError(f"the cluster stopped before the sweep was done, so run it again: {error}") from error


def _run_remotely(release: str, procedure: Procedure, task: Task) -> Record:
    if release != __version__:
        raise InputError(f"a worker has hcverify {__version__}, and the sweep was started with {release}")
    return run_trial(procedure, task)

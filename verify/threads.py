"""Keeping small problems on one BLAS thread.

Threads gain them nothing, and on a busy machine each of their many short calls would wait for a core.
"""

from contextlib import AbstractContextManager, nullcontext
from functools import cache
from typing import Any

_THREADED_SIZE = 500


def blas_threads_for(n: int) -> AbstractContextManager[Any]:
    """A context in which BLAS uses a number of threads that suits matrices of n rows."""
    return nullcontext() if n >= _THREADED_SIZE else _controller().limit(limits=1, user_api="blas")


@cache
def _controller() -> Any:
    import scipy.linalg  # noqa: F401 - the controller knows only the libraries that are already loaded
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()

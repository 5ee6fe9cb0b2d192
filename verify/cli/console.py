"""Standard output and standard error. Neither one's failure may cost an answer."""

import math
import os
import shutil
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from time import monotonic
from typing import TextIO

from verify.budget import Progress
from verify.errors import InputError
from verify.report.text import harmless

_QUIET_SECONDS = 1.0
_LOG_SECONDS = 5.0
_REDRAW_SECONDS = 0.1
_CLEAR_LINE = "\r\x1b[K"


def say(text: str) -> None:
    """Print one line to standard error, if there is one."""
    _to_stderr(harmless(text) + "\n")


def show(text: str) -> None:
    """Print to standard output. A reader that has left, as ``head`` does, is no failure."""
    try:
        with suppress(BrokenPipeError):
            _write(sys.stdout, text)
    except OSError as error:
        raise InputError(f"cannot write to standard output: {error.strerror}") from error


def failure(error: Exception) -> tuple[int, str]:
    """The exit status and the message for an error. The traceback of one that is hcverify's own is printed."""
    if isinstance(error, InputError):
        return 2, str(error)
    if isinstance(error, MemoryError):
        return 2, "this input needs more memory than is free"
    for line in "".join(traceback.format_exception(error)).splitlines():
        say(line)
    return 70, f"this is a fault of hcverify itself ({type(error).__name__})"


def is_terminal(stream: TextIO | None) -> bool:
    return stream is not None and stream.isatty()


@contextmanager
def progress(time_limit: float = math.inf) -> Iterator[Progress]:
    """Give a callback that shows where a long run stands: one line redrawn on a terminal, else one now and then."""
    live = is_terminal(sys.stderr)
    started = monotonic()
    due = started + _QUIET_SECONDS

    def report(message: str) -> None:
        nonlocal due
        now = monotonic()
        if now < due:
            return
        due = now + (_REDRAW_SECONDS if live else _LOG_SECONDS)
        left = f", at most {max(started + time_limit - now, 0):.0f} s left" if math.isfinite(time_limit) else ""
        line = harmless(f"[{now - started:.0f} s{left}] {message}")
        _to_stderr(_CLEAR_LINE + line[: shutil.get_terminal_size().columns - 1] if live else line + "\n")

    try:
        yield report
    finally:
        if live and due > started + _QUIET_SECONDS:
            _to_stderr(_CLEAR_LINE)


def _to_stderr(text: str) -> None:
    with suppress(OSError):
        _write(sys.stderr, text)


def _write(stream: TextIO | None, text: str) -> None:
    if stream is None:
        return
    try:
        stream.write(text)
        stream.flush()
    except OSError:
        # Python flushes again as it exits, and another failure there would replace the exit status.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise

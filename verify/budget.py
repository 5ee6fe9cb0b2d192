"""How long a search may go on, and where it reports its progress."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Real

from verify.errors import InputError

DEFAULT_TIME_LIMIT = 300.0

Progress = Callable[[str], None]


@dataclass
class Budget:
    """A limit in seconds and in steps. With steps alone, a search gives the same result on every run."""

    time_limit: float = DEFAULT_TIME_LIMIT
    max_steps: float = math.inf
    progress: Progress | None = None
    steps: int = field(default=0, init=False)
    exhausted: bool = field(default=False, init=False)
    started: float = field(default_factory=time.perf_counter, init=False)

    def __post_init__(self) -> None:
        for name, limit in (("time limit", self.time_limit), ("limit on steps", self.max_steps)):
            if not (isinstance(limit, Real) and float(limit) >= 0):
                raise InputError(f"the {name} must be a number from 0 to math.inf, not {limit!r}")
        if not (self.progress is None or callable(self.progress)):
            raise InputError(f"progress must be a function of one line of text, such as print, not {self.progress!r}")

    @property
    def elapsed(self) -> float:
        return time.perf_counter() - self.started

    @property
    def remaining(self) -> float:
        return self.time_limit - self.elapsed

    def allows(self, seconds: float = 0.0) -> bool:
        """Whether there is room for one more step that takes about ``seconds``. A refusal is remembered."""
        room = self.steps < self.max_steps and self.remaining > seconds
        self.exhausted |= not room
        return room

    def step(self, message: str) -> None:
        """Count a step, and say where the search stands."""
        self.steps += 1
        self.report(message)

    def report(self, message: str) -> None:
        if self.progress is not None:
            self.progress(message)

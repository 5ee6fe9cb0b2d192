"""The answer of ``selftest``."""

from dataclasses import dataclass

from verify.results.common import Result

DEFAULT_EXAMPLES = 100
DEFAULT_FOLDER = "selftest-failures"


@dataclass(frozen=True)
class Outcome:
    """How one property fared.

    Attributes:
        examples: The instances on which it held.
        tested: The proofs and verdicts that it put to the test on them.
        reason: What went wrong, on the most shrunken instance.
        files: That instance as a case, and the proof if there is one.
    """

    name: str
    statement: str
    passed: bool
    examples: int
    tested: int
    seconds: float
    reason: str | None
    files: list[str]


@dataclass(eq=False)
class SelftestResult(Result):
    """Every property's outcome, with the seed that repeats the run and the BLAS libraries that it used."""

    page = "selftest"
    keys = ("passed", "properties", "examples", "seed", "blas", "seconds")

    properties: list[Outcome]
    examples: int
    seed: int
    blas: list[str]
    seconds: float

    def __bool__(self) -> bool:
        return self.passed

    @property
    def passed(self) -> bool:
        return all(outcome.passed for outcome in self.properties)

    @property
    def exit_status(self) -> int:
        return 0 if self.passed else 1

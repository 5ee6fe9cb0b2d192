"""The answer of ``certify`` on several files."""

from dataclasses import dataclass, field

from verify.results.common import Result


@dataclass(frozen=True)
class Entry:
    """What came of one file: a verdict, or an error.

    Attributes:
        exit_status: What ``certify`` would give for this file alone.
        report: The name of its report in the output folder.
        proof: The name of its proof there.
    """

    file: str
    exit_status: int
    verdict: str | None = None
    sdp_optimal: bool | None = None
    assurance: str | None = None
    n: int | None = None
    k: int | None = None
    value: float | None = None
    method: str | None = None
    found_by: str | None = None
    seconds: float | None = None
    report: str | None = None
    proof: str | None = None
    error: str | None = None


@dataclass(eq=False)
class BatchResult(Result):
    """One entry for each file, in order, and the files of a folder that were not taken for data."""

    page = "batch"
    keys = ("results", "skipped")

    results: list[Entry]
    skipped: list[str] = field(default_factory=list)

    @property
    def exit_status(self) -> int:
        """The gravest status of any file: a fault, then bad input, then an undecided verdict."""
        statuses = {entry.exit_status for entry in self.results}
        return next((status for status in (70, 2, 1, 3) if status in statuses), 0)

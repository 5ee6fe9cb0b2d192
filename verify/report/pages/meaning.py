"""What each claim does and does not prove, in plain words. The pages of ``certify`` and ``check`` share them."""

from dataclasses import dataclass

from verify.report.document import Cell, Tone
from verify.report.pages.common import NOT_SIGNIFICANCE, assurance_text

TONES: dict[str, Tone] = {"recovered": "yes", "not-recovered": "no", "undecided": "open"}


def qualified(claim: str, sdp_optimal: bool | None, probabilistic: bool) -> str:
    """A claim's own word, qualified where it could mislead."""
    remarks = {"a tie": claim == "not-recovered" and sdp_optimal, "probabilistic": probabilistic}
    return f"{claim} ({', '.join(filter(remarks.get, remarks))})" if any(remarks.values()) else claim


@dataclass(frozen=True)
class Claim:
    """A verdict or status, with the facts that were proved beside it. None is a fact that was not settled."""

    name: str
    is_partition: bool
    k: int
    sdp_optimal: bool | None
    best_set: bool | None
    failure_probability: float | None

    @property
    def subject(self) -> str:
        return "partition" if self.is_partition else "community"

    @property
    def rival(self) -> str:
        return f"partition into blocks of {self.k:,}" if self.is_partition else f"set of size {self.k:,}"

    def title(self) -> str:
        return qualified(self.name, self.sdp_optimal, self.failure_probability is not None)

    def headline(self) -> str:
        relaxation = "the semidefinite (SDP) relaxation"
        if self.name == "recovered":
            return (
                f"This {self.subject} is the only optimum of {relaxation}, so solving the relaxation finds it exactly."
            )
        if self.name == "undecided":
            return f"It was not settled whether this {self.subject} is the only optimum of {relaxation}."
        if self.sdp_optimal:
            return f"This {self.subject} is an optimum of {relaxation}, but another solution ties with it."
        if self.sdp_optimal is None:
            return f"Another solution of {relaxation} scores at least as much as this {self.subject}: a tie or a loss."
        return f"Another solution of {relaxation} scores more than this {self.subject}, so the relaxation misses it."

    def meaning(self) -> list[str]:
        """What follows for the user's own question, which is seldom about the relaxation."""
        return [" ".join(filter(None, [self._about_rivals(), self._advice()])), NOT_SIGNIFICANCE]

    def facts(self) -> list[tuple[str, Cell]]:
        answers = {True: "yes", False: "no", None: "not settled"}
        return [
            ("Assurance", assurance_text(self.failure_probability)),
            ("An optimum of the SDP", answers[self.sdp_optimal]),
            (f"A best {'partition' if self.is_partition else 'set of its size'}", answers[self.best_set]),
        ]

    def _about_rivals(self) -> str:
        if self.name == "recovered":
            return f"It is also the one best {self.rival}: every other has less total weight inside."
        if self.best_set:
            return f"No {self.rival} has more total weight inside, though another may have as much."
        if self.best_set is False:
            return f"Another {self.rival} has more total weight inside, so this one is not the best."
        if self.name == "not-recovered":
            return (
                f"This does not say that the {self.subject} is wrong, or that a better one exists: the other solution"
                " may be a fractional one, and on real data the relaxation is seldom tight."
            )
        return f"Nothing is claimed about whether it is the best {self.rival}."

    def _advice(self) -> str:
        if self.best_set and self.sdp_optimal is False:
            return f"So the {self.subject} is not wrong: the relaxation is not tight here."
        if self.is_partition or self.best_set:
            return ""
        return f"To find and prove the best set, use hcverify solve with --k {self.k}."

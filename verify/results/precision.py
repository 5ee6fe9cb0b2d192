"""The account of a proof that ``--digits`` gives."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    """One number as a decimal string, and what the proof needs of it, such as ``>= 0``. Only zero is written ``0``."""

    name: str
    value: str
    needs: str = ""


@dataclass(frozen=True)
class Account:
    """The figures of one step of the proof, or of a researcher's own certificate or point."""

    title: str
    figures: list[Figure]


@dataclass(frozen=True)
class Precision:
    """A proof's residuals and eigenvalues in the data's own units, each within one unit of its last digit.

    Attributes:
        lambda_2: The second least eigenvalue of the dual slack matrix S, where there is a dual certificate. For r
            blocks, whose S has r eigenvalues of zero, it is the least of the others.
    """

    digits: int
    lambda_2: str | None
    accounts: list[Account]

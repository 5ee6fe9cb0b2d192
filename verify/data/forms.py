"""The two forms that readers give, before the input rules make a symmetric matrix of them."""

from dataclasses import dataclass, field
from typing import Any

from verify.errors import InputError
from verify.instance import Array

NO_WEIGHT = "none"


@dataclass
class Table:
    """A matrix: an array, or a CSR array of its nonzeros in order. Without labels, its rows are numbered from 0."""

    values: Any
    labels: Array | None = None
    notes: list[str] = field(default_factory=list)


@dataclass
class Arcs:
    """Ordered pairs of rows, as they were listed. Without weights, each weighs 1.

    Attributes:
        entries: The arcs are the nonzeros of a matrix, so that a missing reverse arc stands for a zero.
    """

    tails: Array
    heads: Array
    weights: Array | None
    labels: Array
    notes: list[str] = field(default_factory=list)
    entries: bool = False


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def pair_name(labels: Array, row: int, column: int) -> str:
    first, second = labels[[row, column]].tolist()
    return f"({first!r}, {second!r})"


def require_square(shape: tuple[int, ...]) -> int:
    """The order of a matrix of this shape."""
    if len(shape) != 2:
        raise InputError(f"the data has {counted(len(shape), 'dimension')}, and a matrix has 2")
    if shape[0] != shape[1]:
        raise InputError(f"the matrix is {shape[0]} x {shape[1]}, which is not square")
    return shape[0]

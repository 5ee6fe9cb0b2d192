"""Weights as float64, from arrays and from text. A value that would change on the way is refused."""

import re
from collections.abc import Callable
from decimal import Decimal
from numbers import Rational, Real

import numpy as np

from verify.errors import InputError
from verify.instance import Array

Place = Callable[[int], str]
"""Names the cell at a flat index, for a message."""

EXACT_INTEGERS = 2.0**53
_NUMBER = re.compile(r"[-+\u2212]?(([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?|nan|inf|infinity)", re.IGNORECASE)
_GROUPED = re.compile(r"[-+]?[1-9][0-9]{0,2},[0-9]{3}")
_DIGITS = re.compile(r"[-+]?[0-9]+")


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def as_number(text: str) -> float:
    """The value of text that ``is_number``, with any comma as the decimal mark."""
    return float(text.replace(",", ".").replace("\u2212", "-"))


def exact_floats(values: Array, place: Place) -> Array:
    """``values`` as float64, with no copy where they are that already."""
    if values.dtype == np.float64:
        return values
    kind = values.dtype.kind
    if kind == "c":
        raise InputError("the weights are complex numbers: give their real parts or their magnitudes")
    if kind not in "biufO":
        raise InputError(f"the weights must be real numbers, not {'text' if kind in 'SUT' else values.dtype}")
    if kind == "O":
        floats = [_real(value, index, place) for index, value in enumerate(values.flat)]
        return np.array(floats, dtype=np.float64).reshape(values.shape)
    with np.errstate(over="ignore", invalid="ignore"):
        converted = values.astype(np.float64)
        if values.dtype.itemsize >= 8:
            # The largest integers round up to a float that their own type cannot hold.
            overflowed = converted >= float(np.iinfo(values.dtype).max) if kind in "iu" else False
            changed = np.flatnonzero(((converted.astype(values.dtype) != values) | overflowed) & (values == values))
            if changed.size:
                raise _inexact(values.flat[changed[0]], place(int(changed[0])))
    return converted


def _real(value: object, index: int, place: Place) -> float:
    if isinstance(value, np.generic):
        value = value.item()
    if not isinstance(value, Real | Decimal):
        raise InputError(f"{place(index)} is {value!r}, which is not a real number")
    try:
        rounded = float(value)
    except OverflowError:
        raise _inexact("a huge number", place(index)) from None
    if isinstance(value, Rational) and rounded != value:
        raise _inexact(value, place(index))
    return rounded


def _inexact(value: object, place: str) -> InputError:
    return InputError(f"{place} is {value!s}, which float64 cannot hold exactly: round or rescale the weights first")


class NumberReader:
    """Reads one file's numbers, correctly rounded, and sees that they agree on what a comma means."""

    def __init__(self, *, decimal_comma_expected: bool) -> None:
        self._comma_is_decimal = decimal_comma_expected
        self._first_comma: str | None = None
        self._has_point = False

    def read(self, cells: list[str], place: Place) -> Array:
        joined = "".join(cells)
        self._has_point |= "." in joined
        try:
            if "_" in joined or not joined.isascii():
                raise ValueError  # Python's float reads more than people mean, such as 1_0.
            values = np.fromiter(map(float, cells), np.float64, len(cells))
        except ValueError:
            values = np.array([self._unusual(cell.strip(), index, place) for index, cell in enumerate(cells)])
        for index in np.flatnonzero(np.isfinite(values) & (np.abs(values) >= EXACT_INTEGERS)).tolist():
            if _DIGITS.fullmatch(cell := cells[index].strip()) and Decimal(cell) != Decimal(values[index]):
                raise _inexact(cell, place(index))
        return values

    def _unusual(self, cell: str, index: int, place: Place) -> float:
        if not is_number(cell):
            held = f"{cell[:40]!r}, which is not a number" if cell else "empty"
            advice = ": save percentages as plain numbers" if cell.endswith("%") else ""
            raise InputError(f"{place(index)} is {held}{advice}")
        if "," in cell:
            self._first_comma = self._first_comma or f"{place(index)} is {cell!r}"
            self._comma_is_decimal = self._comma_is_decimal or not _GROUPED.fullmatch(cell)
        return as_number(cell)

    def saw(self, values: Array) -> None:
        """Take account of numbers that another parser read, with decimal points only."""
        self._has_point = self._has_point or bool(np.any(values != np.rint(values)))

    def finish(self) -> None:
        """Refuse the file if its commas may separate thousands."""
        if self._first_comma and (self._has_point or not self._comma_is_decimal):
            raise InputError(
                f"{self._first_comma}, and the file does not show whether a comma marks decimals or thousands: "
                "write the numbers with decimal points and no separators"
            )

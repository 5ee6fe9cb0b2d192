"""Weights as float64, from arrays and from text. A value that would change on the way is refused."""

import re
from collections.abc import Callable
from decimal import Decimal
from numbers import Rational, Real

import numpy as np
from numpy.typing import NDArray

from verify.arrays import Floats
from verify.errors import InputError

Place = Callable[[int], str]
"""Names the cell at a flat index, for a message."""

EXACT_INTEGERS = 2.0**53
_NUMBER = re.compile(r"[-+\u2212]?(([0-9]+([.,][0-9]*)?|[.,][0-9]+)(e[-+]?[0-9]+)?|nan|inf|infinity)", re.IGNORECASE)
_EXTREME = re.compile(r"(?<![\w.])-?(?=[0-9.]{16}|[0-9.]+e-[0-9]{3})[0-9]++\.?[0-9]*+(e[-+]?[0-9]+)?", re.IGNORECASE)
_GROUPED = re.compile(rb"\s*[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}\s*")


def is_number(text: str) -> bool:
    return _NUMBER.fullmatch(text) is not None


def is_whole(text: str) -> bool:
    """Whether ``text`` can be a count, or the number of a vertex."""
    return text.isascii() and text.isdigit() and len(text) <= 18


def is_fraction(text: str) -> bool:
    return is_number(text) and float(plain_number(text)) % 1 > 0


def plain_number(text: str) -> str:
    return text.replace(",", ".").replace("\u2212", "-").strip()


def require_finite(values: Floats, place: Place) -> None:
    finite = np.isfinite(values)
    if not finite.all():
        index = int(np.argmin(finite))
        fault = "NaN" if np.isnan(values.flat[index]) else "infinite"
        raise InputError(f"{place(index)} is {fault}, and weights must be finite")


def exact_floats(values: NDArray, place: Place) -> Floats:
    """``values`` as float64, with no copy where they are that already."""
    kind = values.dtype.kind
    if kind == "O":
        floats = [_real(value, index, place) for index, value in enumerate(values.flat)]
        return np.array(floats, dtype=np.float64).reshape(values.shape)
    if kind not in "biuf":
        raise InputError(f"the weights must be real numbers, not {'text' if kind in 'SUT' else values.dtype}")
    with np.errstate(over="ignore"):
        converted = values.astype(np.float64, copy=False)
    if values.dtype.itemsize >= 8 and values.dtype != np.float64:
        # NumPy compares a large integer with a float by rounding it first.
        doubtful = np.abs(converted) >= EXACT_INTEGERS if kind in "iu" else (converted != values) & (values == values)
        for index in np.flatnonzero(doubtful).tolist():
            if kind == "f" or int(converted.flat[index]) != int(values.flat[index]):
                raise _inexact(values.flat[index], place(index))
    return converted


def _real(value: object, index: int, place: Place) -> float:
    if isinstance(value, np.generic):
        value = value.item()
    if not isinstance(value, Real | Decimal):
        raise InputError(f"{place(index)} is {value!r}, which is not a real number")
    if isinstance(value, Rational) and int(value.numerator).bit_length() > 1023:
        raise _inexact("a huge number", place(index))
    if (isinstance(value, Rational) and float(value) != value) or (isinstance(value, Decimal) and _is_lost(str(value))):
        raise _inexact(value, place(index))
    return float(value)


def _is_lost(text: str) -> bool:
    """Whether the nearest float is 0 for another number, or is too large to keep the last digit that was typed."""
    value = float(text)
    if not EXACT_INTEGERS <= abs(value) < np.inf:
        return value == 0 and re.match(r"[-+]?[0.]*[1-9]", text) is not None
    return abs(Decimal(text) - Decimal(value)) >= Decimal(10) ** int(Decimal(text).as_tuple().exponent)


def _inexact(value: object, place: str) -> InputError:
    return InputError(f"{place} is {value!s:.40}, which float64 cannot hold exactly: round or rescale the weights")


def read_numbers(texts: list[str] | NDArray, place: Place, delimiter: str | None = None) -> Floats:
    """The correctly rounded values of a list of text, or of an array of UTF-8 bytes, with one decimal mark."""
    cells = np.array(list(map(str.encode, texts)), dtype=object) if isinstance(texts, list) else texts
    joined = b"".join(cells) if cells.dtype == object else cells.tobytes()
    try:
        if b"_" in joined:
            raise ValueError  # Python's float reads more than people mean, such as 1_0.
        values = cells.astype(np.float64)
    except ValueError:
        values = np.array([_unusual(cell.decode().strip(), at, place) for at, cell in enumerate(cells)])
    for cell in dict.fromkeys(cells[(values == 0) | (values >= EXACT_INTEGERS) | (values <= -EXACT_INTEGERS)].tolist()):
        if _is_lost(plain_number(cell.decode())):
            raise _inexact(cell.decode(), place(cells.tolist().index(cell)))
    # Where semicolons separate the cells, a comma marks decimals, and 1.234 is often a thousand and more.
    mark = b"." if delimiter == ";" else b","
    marked = [at for at, cell in enumerate(cells) if mark in cell] if mark in joined else []
    if marked and ((b"." in joined and b"," in joined) or all(map(_GROUPED.fullmatch, cells[marked]))):
        doubt = f"{place(marked[0])} is {cells[marked[0]].decode()[:40]!r}, whose mark could mean decimals or thousands"
        raise InputError(f"{doubt}: write the numbers with one decimal mark and no separators")
    return values


def _unusual(cell: str, index: int, place: Place) -> float:
    if not is_number(cell):
        advice = ": save percentages as plain numbers" if cell.endswith("%") else ""
        raise InputError(f"{place(index)} is {cell[:40]!r}, which is not a number{advice}")
    return float(plain_number(cell))


def require_exact(weights: NDArray | None, text: str) -> None:
    """Look in ``text`` for the numbers that a library's parser has rounded to ``weights`` without a word."""
    doubtful = set() if weights is None else set(weights[(weights == 0) | (abs(weights.astype(float)) >= 2**53)])
    for found in _EXTREME.finditer(text) if doubtful else ():
        if float(found[0]) in doubtful and _is_lost(found[0]):
            raise _inexact(found[0], "the weight on line " + str(text.count("\n", 0, found.start()) + 1))

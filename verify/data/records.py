"""Columns from lines that all have the same fields, as edge lists, Matrix Market and DIMACS files do.

NumPy's parser reads a run of lines at a time. A run that it refuses, or might misread, is read line by line, which
either copes with it or names the line at fault.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from verify.data.numbers import EXACT_INTEGERS, NumberReader
from verify.data.text import Line, content_lines, whole_numbers
from verify.errors import InputError
from verify.instance import Array

_RUN_CHARACTERS = 2**19
_PACKED_BYTES = 32


class Field(Enum):
    LABEL = auto()
    INDEX = auto()
    WEIGHT = auto()
    UNUSED = auto()


@dataclass(frozen=True)
class Records:
    """How to read the lines of a file."""

    fields: Sequence[Field]
    comments: tuple[str, ...]
    delimiter: str | None = None

    def read(self, text: str, start: int) -> dict[int, Array]:
        """The used columns, by position, from ``start`` on. Labels are UTF-8 bytes."""
        numbers = NumberReader(decimal_comma_expected=self.delimiter == ";")
        parts = [self._by_line([], numbers)]
        for first, last in _runs(text, start):
            try:
                parts.append(self._at_once(text[first:last], numbers))
            except ValueError:
                parts.append(self._by_line(list(content_lines(text, self.comments, first, last)), numbers))
        numbers.finish()
        return {column: np.concatenate([part.pop(column) for part in parts]) for column in list(parts[0])}

    def _at_once(self, run: str, numbers: NumberReader) -> dict[int, Array]:
        """Raises ``ValueError`` where the run must be read line by line."""
        lines = run.strip("\n").split("\n")
        if any(marker in run for marker in self.comments):
            lines = [line for line in lines if not line.lstrip().startswith(self.comments)]
        if not any(map(str.strip, lines)):
            raise ValueError
        if self.delimiter and lines[0].count(self.delimiter) >= len(self.fields):
            lines = [line.rstrip(self.delimiter) for line in lines]
        quoted = '"' in run
        if quoted and (self.delimiter is None or ' "' in run or run.count('"') % 2):
            raise ValueError
        dtype = self._dtype(run, lines)
        table = np.loadtxt(lines, dtype, comments=None, delimiter=self.delimiter, quotechar='"', ndmin=1)
        if quoted and len(table) != len(lines):
            raise ValueError
        return {
            column: _packed(table[str(column)]) if field == Field.LABEL else _checked(table[str(column)], numbers)
            for column, field in enumerate(self.fields)
            if field != Field.UNUSED
        }

    def _dtype(self, run: str, lines: list[str]) -> np.dtype:
        longest = max(map(len, lines)) if Field.LABEL in self.fields else 1
        types = {
            Field.LABEL: f"S{longest}" if longest <= 4 * _PACKED_BYTES and run.isascii() else "O",
            Field.INDEX: "i8",
            Field.WEIGHT: "O" if self.delimiter != "," and "," in run else "f8",
            Field.UNUSED: "U1",
        }
        return np.dtype([(str(column), types[field]) for column, field in enumerate(self.fields)])

    def _by_line(self, lines: list[Line], numbers: NumberReader) -> dict[int, Array]:
        split = [(line, cells) for line in lines if (cells := line.cells(self.delimiter))]
        used = {column: field for column, field in enumerate(self.fields) if field != Field.UNUSED}
        for line, cells in split:
            least = len(self.fields) if self.delimiter is None else max(used) + 1
            if not least <= len(cells) <= len(self.fields):
                raise InputError(f"{line.quoted()} should have {len(self.fields)} fields, and has {len(cells)}")
            if not all(cells[column] for column in used):
                raise InputError(f"{line.quoted()} has an empty field")
        columns = {}
        for column, field in used.items():
            texts = [cells[column] for _, cells in split]
            if field == Field.LABEL:
                columns[column] = _packed(np.array(texts, dtype=object))
            elif field == Field.WEIGHT:
                columns[column] = numbers.read(texts, lambda index: f"the weight on {split[index][0]}")
            else:
                columns[column] = np.array([whole_numbers(line, [cells[column]])[0] for line, cells in split], np.int64)
        return columns


def _runs(text: str, start: int) -> Iterator[tuple[int, int]]:
    while start < len(text):
        end = text.find("\n", start + _RUN_CHARACTERS) + 1 or len(text)
        yield start, end
        start = end


def _checked(values: Array, numbers: NumberReader) -> Array:
    """A column of numbers, which are still text if they may have decimal commas."""
    if values.dtype == object:
        return numbers.read(values.tolist(), lambda _: "a weight")
    if np.any(np.abs(values) >= EXACT_INTEGERS):
        raise ValueError
    numbers.saw(values)
    return values.copy()


def _packed(labels: Array) -> Array:
    """Labels as bytes of one width, a multiple of 8, unless one is so long that this would waste memory."""
    if labels.dtype == object:
        labels = np.array([label.strip().encode() for label in labels.tolist()], dtype=object)
        lengths = np.fromiter(map(len, labels), np.int64, len(labels))
    else:
        labels = np.strings.strip(labels)
        lengths = np.strings.str_len(labels)
    if not lengths.all():
        raise ValueError
    width = -(-int(lengths.max(initial=1)) // 8) * 8
    return labels.astype(f"S{width}" if width <= _PACKED_BYTES else object)

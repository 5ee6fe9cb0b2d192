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
_PACKED_BYTES = 64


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
        """The used columns, by position, from ``start`` on. Labels are UTF-8 bytes, and may have space around them."""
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
        lines = run.strip("\n").split("\n")
        if any(marker in run for marker in self.comments):
            lines = [line for line in lines if not line.lstrip().startswith(self.comments)]
        quoted = '"' in run
        if not any(map(str.strip, lines)) or (quoted and (self.delimiter is None or ' "' in run or run.count('"') % 2)):
            raise ValueError
        longest = max(map(len, lines)) if Field.LABEL in self.fields else 1
        label = f"S{longest}" if longest <= 2 * _PACKED_BYTES and run.isascii() else "O"
        types = {Field.LABEL: label, Field.INDEX: "i8", Field.WEIGHT: "f8", Field.UNUSED: "U1"}
        dtype = np.dtype([(str(column), types[field]) for column, field in enumerate(self.fields)])
        table = np.loadtxt(lines, dtype, comments=None, delimiter=self.delimiter, quotechar='"', ndmin=1)
        if quoted and len(table) != len(lines):
            raise ValueError
        columns = {column: table[str(column)] for column, field in enumerate(self.fields) if field != Field.UNUSED}
        for column, values in columns.items():
            if self.fields[column] == Field.LABEL:
                columns[column] = _packed(values)
                continue
            if np.any(np.abs(values) >= EXACT_INTEGERS):
                raise ValueError
            numbers.saw(values)
            columns[column] = values.copy()
        return columns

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


def _packed(labels: Array) -> Array:
    """Labels as bytes of one width, a multiple of 8, unless one is so long that this would waste memory."""
    if labels.dtype == object:
        encoded = [label.strip().encode() for label in labels.tolist()]
        labels = np.array(encoded, dtype=object if max(map(len, encoded), default=0) > _PACKED_BYTES else bytes)
        if labels.dtype == object:
            if not all(encoded):
                raise ValueError
            return labels
    labels = np.strings.strip(labels)
    lengths = np.strings.str_len(labels)
    if not lengths.all():
        raise ValueError
    return labels.astype(f"S{-(-int(lengths.max(initial=1)) // 8) * 8}")

"""A first look at delimited text: its delimiter, its width, and the title above the table."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from verify.data.numbers import is_number
from verify.data.readers.columns import ends_by_name
from verify.data.text import Line, content_lines, unquoted
from verify.errors import InputError

COMMENTS = ("#", "%")

_SPREADSHEET_ERROR = re.compile(r"#(N/A|(DIV/0|REF|VALUE|NUM|NULL)!|NAME\?)(?=[\t,;\n]|\Z)")
_SAMPLE_LINES = 30
_MAX_TITLE_LINES = 10


@dataclass(frozen=True)
class Row:
    line: Line
    cells: list[str]


@dataclass(frozen=True)
class Sheet:
    """Delimited text.

    Attributes:
        delimiter: None for white space.
        margin: How many empty columns lie to the left of the table.
        titles: The lines above the table.
        head: The table's first rows. They are all of them if there are few.
    """

    text: str
    delimiter: str | None
    margin: int
    titles: list[Row]
    head: list[Row]

    @property
    def width(self) -> int:
        return max(len(row.cells) for row in self.head)

    def lines(self) -> Iterator[Line]:
        """Every line of the table."""
        return filter(_is_filled, content_lines(self.text, COMMENTS, self.head[0].line.start))

    def cells(self, line: Line) -> list[str]:
        cells = line.cells(self.delimiter)
        if any(cells[: self.margin]):
            raise InputError(f"{line.quoted()} has a cell to the left of the table")
        return cells[self.margin :]

    def notes(self) -> list[str]:
        return [f"Skipped {row.line.quoted()} as a title." for row in self.titles]


def look_at(text: str, delimiter: str | None = None) -> Sheet:
    # Such a cell would pass for a comment or a label.
    if "#" in text and (found := _SPREADSHEET_ERROR.search(text)):
        raise InputError(f"{Line(text, *found.span())} has the spreadsheet error {found[0]}")
    lines = list(islice(filter(_is_filled, content_lines(text, COMMENTS)), _SAMPLE_LINES))
    if not lines:
        raise InputError("the file holds no data")
    delimiter = delimiter or _delimiter(lines[-max(3, len(lines) * 2 // 3) :])
    rows = [Row(line, line.cells(delimiter)) for line in lines]
    count = _title_count(rows, delimiter)
    margin = min(next((at for at, cell in enumerate(row.cells) if cell), 0) for row in rows[count:])
    return Sheet(text, delimiter, margin, rows[:count], [Row(row.line, row.cells[margin:]) for row in rows[count:]])


def _is_filled(line: Line) -> bool:
    return bool(line.text.strip(',;|" \t'))


def _delimiter(lines: list[Line]) -> str | None:
    """The first of the usual delimiters that most lines have outside quotes, unless white space does its job."""
    bare = [unquoted(line.raw) for line in lines]
    marked = (mark for mark in "\t;,|" if 2 * sum(mark in text for text in bare) > len(bare))
    mark = next(marked, None)
    spaced = [text.split() for text in bare]
    if mark == ",":
        # Decimal commas, as in "a b 0,5".
        decimal = [cells for cells in spaced if len(cells) > 2 and all(map(is_number, cells[2:]))]
        if 2 * len(decimal) > len(bare) and not any(", " in text or " ," in text for text in bare):
            return None
    if mark == "\t" and not any('"' in line.text for line in lines):
        # Tabs mixed with spaces, or repeated to line up the columns of an edge list.
        widths, tabbed = {len(cells) for cells in spaced}, {len(line.cells(mark)) for line in lines}
        numeric = all(is_number(cell) for cells in spaced for cell in cells)
        if len(widths) == 1 and widths != tabbed and (numeric or (len(tabbed) > 1 and max(widths) <= max(tabbed))):
            return mark if _has_blank_diagonal(lines) else None
    return mark


def _has_blank_diagonal(lines: list[Line]) -> bool:
    """Whether each line has one empty cell, one further to the right than the line above."""
    gaps = [[*line.cells("\t"), ""].index("") for line in lines]
    return gaps == list(range(gaps[0], gaps[0] + len(gaps)))


def _title_count(rows: list[Row], delimiter: str | None) -> int:
    """How many of the first rows are words that do not fit the table below them."""
    usual, agreeing = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0]
    candidates = rows[: min(len(rows) - 1, _MAX_TITLE_LINES)]
    for count, row in enumerate(candidates):
        filled = [cell for cell in row.cells if cell]
        # A header may lack its corner, and may name columns that the first rows leave empty.
        longer = len(row.cells) > usual and (
            delimiter is None or row.line.raw.count(delimiter) > rows[-1].line.raw.count(delimiter)
        )
        like_data = len(filled) > 2 and is_number(filled[2])
        misfit = 2 * agreeing >= len(rows) and (longer or len(row.cells) < usual - 1) and not like_data
        if (
            all(map(is_number, filled))
            or (delimiter and ends_by_name(row.cells))
            or not (misfit or len(filled) == 1 < usual)
        ):
            return count
    return len(candidates)

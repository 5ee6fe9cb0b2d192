"""Delimited text, which may be a matrix or an edge list. Where it could be either, the user is asked."""

import re
from itertools import islice

from verify.data.forms import Arcs, Table
from verify.data.labels import counts_up
from verify.data.numbers import as_number, is_number
from verify.data.readers.columns import ends_by_name, names_a_weight
from verify.data.readers.edge_list import read_edge_list
from verify.data.readers.grid import is_staircase, is_word, labels_cross, mostly_words, read_grid
from verify.data.readers.notation import without_notation
from verify.data.readers.objects import refuse_weight
from verify.data.readers.sheet import Sheet, look_at
from verify.data.text import Line
from verify.errors import InputError

_POINTED_CELL = re.compile(r';[ "]*[-+]?([0-9]*\.[0-9]+(?:[eE][-+]?[0-9]+)?)[ "]*(?=;|$)', re.MULTILINE)
_GROUPED = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")


def read_delimited(text: str, weight: str | None, *, shape: str | None, delimiter: str | None = None) -> Table | Arcs:
    """Read ``text`` in the given ``shape``, ``matrix`` or ``edgelist``, or else in the one that fits it."""
    sheet = without_notation(look_at(text, delimiter))
    if sheet.delimiter == ";":
        _require_decimal_points(sheet)
    if shape == "matrix" or (shape != "edgelist" and _is_matrix(sheet, weight)):
        refuse_weight(weight)
        return read_grid(sheet, certain=shape == "matrix")
    return read_edge_list(sheet, weight, certain=shape == "edgelist")


def _require_decimal_points(sheet: Sheet) -> None:
    """Where semicolons separate cells, 1.234 is often a thousand and more. Another number must show that it is not."""
    first = None
    for found in _POINTED_CELL.finditer(sheet.text, sheet.head[0].line.start):
        if not _GROUPED.fullmatch(found[1]):
            return
        first = first or found
    if first:
        raise InputError(
            f"{Line(sheet.text, *first.span())} has {first[1]!r}, and the file does not show whether a point marks "
            "decimals or thousands: write decimal commas, or no separators"
        )


def _is_matrix(sheet: Sheet, weight: str | None) -> bool:
    rows, width = [row.cells for row in sheet.head], sheet.width
    if mostly_words([cells[1] for cells in rows[1:] or rows if len(cells) > 1]):
        # A matrix with words in its cells, which the grid's reader will name.
        return not rows[0][0] and mostly_words(rows[0]) and labels_cross(rows)
    if labels_cross(rows):
        return True
    if weight is not None or any(ends_by_name(cells) for cells in rows[:3] if mostly_words(cells)):
        return False
    if is_staircase(rows) or width == 1:
        return True
    height = sum(1 for _ in islice(sheet.lines(), width + 2))
    if width > 3:
        described = sheet.text.startswith(("% sym", "% asym", "% bip")) or any(map(names_a_weight, rows[0][2:4]))
        return not described or _is_symmetric(rows[-width:])
    if any(is_number(cell) and not as_number(cell).is_integer() for cells in rows for cell in cells[:2]):
        return True
    return width <= height <= width + 1 and _is_small_matrix(rows, width)


def _is_symmetric(rows: list[list[str]]) -> bool:
    if any(len(cells) != len(rows) or not all(map(is_number, cells)) for cells in rows):
        return False
    values = [list(map(as_number, cells)) for cells in rows]
    return values == [list(column) for column in zip(*values, strict=True)]


def _is_small_matrix(rows: list[list[str]], width: int) -> bool:
    """Decide for two or three columns of whole numbers, and as many rows, perhaps under a header."""
    header, body = rows[:-width], rows[-width:]
    if any(not cell for cells in rows for cell in cells[:2]):
        return True
    if any(len(cells) != width or any(map(is_word, cells)) for cells in body):
        return False
    numbered = bool(header) and counts_up(header[0])
    if header and not mostly_words(header[0]) and not (numbered and _is_symmetric(body)):
        return False
    if width == 2:
        return _is_symmetric(body) and as_number(body[0][0]) == as_number(body[1][1]) == 0 and not numbered
    if header and names_a_weight("".join(header[0][2:])):
        return False
    if _is_symmetric(body) and not numbered:
        return True
    raise InputError(
        "this 3 x 3 table of numbers could be a matrix or three weighted edges: "
        "say which with --format matrix or --format edgelist"
    )

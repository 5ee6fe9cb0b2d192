"""Whether an edge list opens with a header."""

import re
from dataclasses import replace
from statistics import median

import numpy as np

from verify.data.forms import Arcs
from verify.data.numbers import is_number
from verify.data.readers.columns import ends_by_name, names_a_kind, names_a_weight
from verify.data.readers.sheet import COMMENTS, Row, Sheet
from verify.data.text import content_lines
from verify.errors import InputError
from verify.instance import Array

MISSING = ("na", "n/a", "nan", "null", "none")

_NAME = re.compile(r"[^\W\d][\w .:()/-]*|")
_NUMBERING = re.compile("[0-9]+")
_DEFAULT_NAMES = re.compile(r"((|index|Unnamed: 0),)?(0,1(,2)?|level_0,level_1(,[^,]+)?|,0|([VX])1,\6[2](,\6[3])?)")


def split_header(sheet: Sheet) -> tuple[Sheet, Row | None]:
    """Take the header, and any title of the table's own width above it, off the sheet."""
    rows = [row.cells for row in sheet.head]
    if _lacks_row_numbers(sheet):
        return replace(sheet, head=sheet.head[1:]), Row(sheet.head[0].line, ["", *rows[0]])
    if _is_usual_header(rows[0], rows[1:]) or _has_default_names(sheet):
        at = 0
    elif len(rows) > 1 and not is_number(rows[0][0]) and _is_usual_header(rows[1], rows[2:]):
        at = 1
    elif len(rows) > 1 and _is_words_over_numbers(rows[0], rows[1:]):
        at = 0
    else:
        _require_no_hidden_header(sheet)
        return sheet, None
    return replace(sheet, titles=sheet.titles + sheet.head[:at], head=sheet.head[at + 1 :]), sheet.head[at]


def _lacks_row_numbers(sheet: Sheet) -> bool:
    """R's write.table has no name for its column of row numbers, which it quotes."""
    first, *below = sheet.head
    numbers = {row.cells[0] for row in below if row.cells[0].isdigit() and row.line.text.startswith('"')}
    return len(numbers) == len(below) and 1 < len(first.cells) == sheet.width - 1 and not is_number(first.cells[0])


def _has_default_names(sheet: Sheet) -> bool:
    """Whether the first row has the names that pandas and R give to columns, above labels of another kind."""
    first, *below = sheet.head
    written = sheet.delimiter is not None or first.line.text.startswith('"')
    named = _DEFAULT_NAMES.fullmatch(",".join(first.cells))
    return bool(written and named and below and _are_unlike(first.cells[:1], [row.cells for row in below]))


def _is_usual_header(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row has names such as ``source`` and ``target`` that are not labels like those below it."""
    names = cells[:2] if cells[2:] == ["0"] else cells  # pandas calls an unnamed column 0.
    kinds = len(names) == 2 and all(map(names_a_kind, names))
    if not (kinds or ends_by_name(names)) or any(map(is_number, names)):
        return False
    if len(names) > 2:
        return True
    # u and v are vertices in a file of names.
    return _are_unlike(names, [row for row in below if row != cells]) and (len(names[0]) > 1 or _all_integers(below))


def _are_unlike(names: list[str], rows: list[list[str]]) -> bool:
    """node1 and node2 are vertices in a file of node3 and node4."""
    stems = {_NUMBERING.sub("1", cell) for row in rows for cell in row[:2]}
    return stems.isdisjoint(_NUMBERING.sub("1", name) for name in names)


def _is_words_over_numbers(cells: list[str], below: list[list[str]]) -> bool:
    if len(cells) < 2 or not all(map(_NAME.fullmatch, cells[:3])) or any(map(is_number, cells)):
        return False
    if len(cells) == 2:
        return len(below[0]) == 2 and _all_integers(below)
    return any(map(names_a_weight, cells)) or (cells[2].lower() not in MISSING and any(map(is_number, below[0])))


def _all_integers(rows: list[list[str]]) -> bool:
    return bool(rows) and all(cell.isdigit() for cells in rows for cell in cells[:2])


def _require_no_hidden_header(sheet: Sheet) -> None:
    """A comment such as ``#,source,target`` may say that the ends are not the first two columns."""
    for line in list(content_lines(sheet.text, end=sheet.head[0].line.start))[-1:]:
        if line.text.startswith(COMMENTS) and '"' not in line.text:
            names = line.text[1:].split(sheet.delimiter)
            if len(names) == sheet.width and max(ends_by_name(names) or (0, 1)) > 1:
                raise InputError(f"{line.quoted()} is a comment: remove its mark if it is the header, or else the line")


def may_be_header(sheet: Sheet, arcs: Arcs) -> bool:
    """Whether the first line is so unlike the others that it may be a header, though nothing marks it as one."""
    first = sheet.head[0]
    ends, others = first.cells[:2], len(arcs.tails) - 1
    if others < 3:
        return False
    if first.cells in (["0", "1"], ["0", "1", "2"]) and (sheet.delimiter or arcs.labels.dtype == object):
        return _stands_alone(arcs) or _has_odd_weight(sheet, arcs)
    if any(map(is_number, first.cells[2:])):
        return False
    if arcs.labels.dtype != object:
        # The numbers of vertices and of edges, such as "34 78", of which the second is no other line's label.
        counts = ends[1] == str(others) and arcs.labels[-1] == others > int(ends[0]) >= arcs.labels[-2]
        return bool(counts and len(arcs.labels) - 1 not in np.concatenate([arcs.tails[1:], arcs.heads[1:]]))
    if _NAME.fullmatch(ends[0]) and all(label in ends or label.isdigit() for label in arcs.labels):
        return bool(_degrees(arcs)[arcs.tails[0]] == 1)
    lengths = [len(cell) for row in sheet.head[1:] for cell in row.cells[:2]]
    letters = max(*map(len, ends), median(lengths)) <= 2
    return not letters and all(map(_NAME.fullmatch, ends)) and _stands_alone(arcs)


def _degrees(arcs: Arcs) -> Array:
    return np.bincount(np.concatenate([arcs.tails, arcs.heads]))


def _stands_alone(arcs: Arcs) -> bool:
    """Whether the first edge, and no other, touches no other edge."""
    single = _degrees(arcs) == 1
    alone = single[arcs.tails] & single[arcs.heads]
    return bool(alone[0] and not alone[1:].any())


def _has_odd_weight(sheet: Sheet, arcs: Arcs) -> bool:
    """Whether only the first weight has no decimal point, or the first arc comes once more with another weight."""
    if arcs.weights is None:
        return False
    again = arcs.weights[(arcs.tails == arcs.tails[0]) & (arcs.heads == arcs.heads[0])]
    return (len(again) == 2 and again[0] != again[1]) or all("." in row.cells[-1] for row in sheet.head[1:])

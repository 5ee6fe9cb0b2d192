"""Community and partition files. The data's own labels, ``known``, settle how a line is to be split."""

import re
from pathlib import Path

from verify.data.formats import text_of
from verify.data.numbers import is_number
from verify.data.readers.sheet import COMMENTS, Row
from verify.data.text import content_lines, unquoted
from verify.errors import InputError

_HEADING = re.compile(r"(labels?|vertex|vertices|nodes?|names?|ids?|members?|community|x)([ _]?(id|name|label))?", re.I)
_BLOCK = re.compile(r"(block|cluster|community|group|class|part|partition)([ _]?id)?", re.IGNORECASE)
_LIST_ITEM = re.compile(r"""'([^']*)'|"([^"]*)"|([^\s,]+)""")


def read_labels(path: Path, known: set[str]) -> list[str]:
    """The labels of a community: one on each line, or all on one."""
    rows = _rows(path, known)
    if rows and _HEADING.fullmatch(heading := " ".join(rows[0].cells)) and heading not in known:
        rows = rows if known.issuperset(rows[0].cells) else rows[1:]
    if len(rows) == 1:
        return _labels_on_one_line(rows[0], known)
    labels = []
    for row in rows:
        whole = row.line.text
        if whole not in known and len(row.cells) > 1 and known.issuperset(row.cells):
            raise InputError(f"{row.line.quoted()} has several labels: list one on each line, or all on one line")
        labels.append(whole if whole in known or len(row.cells) > 1 else row.cells[0])
    return labels


def _labels_on_one_line(row: Row, known: set[str]) -> list[str]:
    whole = row.line.text
    if whole in known:
        if len(row.cells) > 1 and known.issuperset(row.cells):
            raise InputError(f"{row.line.quoted()} could be one label or several: quote it, or list one on each line")
        return [whole]
    if whole[0] + whole[-1] in ("[]", "{}") and not known.issuperset(row.cells):  # As Python prints them.
        return ["".join(groups) for groups in _LIST_ITEM.findall(whole[1:-1])]
    spaced = {cell for cell in row.cells if cell not in known and known.issuperset(cell.split())}
    return [label for cell in row.cells for label in (cell.split() if cell in spaced else [cell])]


def read_pairs(path: Path, known: set[str]) -> list[tuple[str, str]]:
    """The label and the block on each line of a partition."""
    rows = _named_columns(_rows(path, known), known)
    for row in rows:
        spaced = row.line.text.rsplit(None, 1)
        if len(spaced) == 2 and spaced[0] in known and (len(row.cells) != 2 or row.cells[0] not in known):
            row.cells[:] = spaced
    above = max(len(rows) - len(known), bool(rows and _HEADING.fullmatch(rows[0].cells[0])))
    if all(_is_heading(row, rows[-1].cells, known) for row in rows[:above]):
        rows = rows[above:]
    for row in rows:
        if len(row.cells) != 2:
            raise InputError(f"{row.line.quoted()} should hold a label and its block")
    return [(row.cells[0], row.cells[1]) for row in rows]


def _named_columns(rows: list[Row], known: set[str]) -> list[Row]:
    """The two columns that a header names, such as ``node`` and ``block``, without the header."""
    for at, header in enumerate(rows[:5]):
        blocks = [column for column, name in enumerate(header.cells) if _BLOCK.fullmatch(name)]
        labels = [column for column, name in enumerate(header.cells) if _HEADING.fullmatch(name)]
        labels = [column for column in labels if column not in blocks]
        if not known.isdisjoint(header.cells):
            break
        if len(labels) == len(blocks) == 1 and all(len(row.cells) == len(header.cells) for row in rows[at:]):
            return [Row(row.line, [row.cells[labels[0]], row.cells[blocks[0]]]) for row in rows[at + 1 :]]
    return rows


def _is_heading(row: Row, usual: list[str], known: set[str]) -> bool:
    """Whether a line above a partition is a title or a header: it has a word where the others have a number."""
    if row.line.raw.startswith((",", ";")) and len(row.cells) == 1:  # pandas leaves the index unnamed.
        return True
    if row.cells[0] in known:
        return False
    wordy = any(is_number(other) and not is_number(cell) for cell, other in zip(row.cells, usual, strict=False))
    named = bool(_HEADING.fullmatch(row.cells[0]))
    return len(row.cells) != 2 or named or (wordy and row.cells[1] != usual[-1] and not is_number(row.cells[1]))


def _rows(path: Path, known: set[str]) -> list[Row]:
    """The filled cells of each line. A line that opens with # or % is a comment, unless it opens with a label."""
    rows = []
    for line in content_lines(text_of(path)):
        whole = line.text
        if whole.startswith(COMMENTS) and whole not in known and re.split(r"[\s,;]", whole)[0] not in known:
            continue
        delimiter = next((mark for mark in "\t;," if mark in unquoted(whole)), None)
        if cells := [cell for cell in line.cells(delimiter) if cell]:
            rows.append(Row(line, cells))
    return rows

"""Edges that are written as ``(1, 2)``, as ``1 -> 2``, or in Cytoscape's SIF as ``1 pp 2``."""

import re

import numpy as np

from verify.data.forms import NO_WEIGHT, Arcs
from verify.data.labels import index_labels
from verify.data.readers.objects import refuse_weight
from verify.data.readers.sheet import Sheet, look_at
from verify.data.text import content_lines
from verify.errors import InputError

_BRACKETED = re.compile(r"^[ \t]*\[?[(\[{]([^()\[\]{}\n]+)[)\]}]\]?,?[ \t]*$", re.MULTILINE)
_SINGLE_QUOTED = re.compile(r"(?<![^\s,])'([^'\"\n]*)'(?![^\s,])")
_ARROW = re.compile(r"<?(-+|=+)>?|[\u2013\u2014\u2192\u2194]")
_RELATIONS = {"pp", "pd", "pr", "rc", "cr", "gl", "pm", "mp"}


def without_notation(sheet: Sheet) -> Sheet:
    """The sheet without the brackets around each line, or the arrow that is each line's second cell."""
    rows = sheet.head[1:] or sheet.head  # The first may be a header.
    if all(_BRACKETED.fullmatch(row.line.raw) for row in rows):
        return look_at(_SINGLE_QUOTED.sub(r'"\1"', _BRACKETED.sub(r"\1", sheet.text)))
    if all(
        len(row.cells) > 2 and _ARROW.fullmatch(row.cells[1]) and row.cells[1] != row.cells[2] for row in sheet.head
    ):
        gap = re.escape(sheet.delimiter) if sheet.delimiter else r"[ \t]"
        return look_at(re.sub(rf"{gap} *({_ARROW.pattern}) *(?={gap})", "", sheet.text), sheet.delimiter)
    return sheet


def has_relations(sheet: Sheet) -> bool:
    """Whether each second cell is one of Cytoscape's relations, or the same word between two numbers."""
    rows = [row.cells for row in sheet.head]
    if any(len(cells) < 3 for cells in rows):
        return False
    if _RELATIONS.issuperset(cells[1] for cells in rows):
        return True
    between = len(rows) > 1 and rows[0][1][:1].isalpha() and all((cells[0] + cells[2]).isdigit() for cells in rows)
    return between and all(sheet.cells(line)[1:2] == rows[0][1:2] for line in sheet.lines())


def read_sif(text: str, weight: str | None) -> Arcs:
    """Each line is a vertex alone, or a vertex, a relation and its neighbours. Any tab makes tabs the delimiter."""
    refuse_weight(None if weight == NO_WEIGHT else weight)
    delimiter = "\t" if "\t" in text else None
    names: list[str] = []
    pairs: list[tuple[int, int]] = []
    for line in content_lines(text):
        cells = [cell for cell in line.cells(delimiter) if cell]
        if len(cells) == 2:
            raise InputError(f"{line.quoted()} should hold a vertex, a relation and other vertices")
        pairs += [(len(names), len(names) + step) for step in range(1, len(cells) - 1)]
        names += cells[:1] + cells[2:]
    rows, labels = index_labels(np.array(pairs, dtype=np.int64).reshape(-1, 2), names)
    return Arcs(rows[:, 0], rows[:, 1], None, labels)

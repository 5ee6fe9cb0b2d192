"""An edge list in delimited text: two labels on each line and perhaps a weight, with or without a header."""

import re
from dataclasses import replace
from itertools import islice
from statistics import mode

import numpy as np

from verify.data.forms import Arcs, counted
from verify.data.labels import appearance, counts_up, index_labels
from verify.data.numbers import is_number
from verify.data.readers.columns import choose_columns, ends_by_name, names_a_weight
from verify.data.readers.sheet import COMMENTS, Row, Sheet, look_at
from verify.data.records import Field, Records
from verify.data.text import Line
from verify.errors import InputError
from verify.instance import Array
from verify.limits import require_sparse

_NAME = re.compile(r"[^\W\d][\w .()/-]*|")
_KONECT_SIZE = re.compile(r"% a?sym \S+\s*\n% ([0-9]{1,18}) ([0-9]{1,18}) \2\s*\n")
_NETWORKX_DATA = re.compile(r" (\{('[^\n]*)?\})[ \t]*$", re.MULTILINE)
_UNSPACED_COMMENT = re.compile(r"^[ \t]*[#%][^\s#%].*", re.MULTILINE)
_MISSING = ("na", "n/a", "nan", "null", "none")
_NUMBERING = re.compile("[0-9]+")
_SORTED_UP_TO = 200_000


def read_edge_list(sheet: Sheet, weight: str | None, *, certain: bool) -> Arcs:
    """Read an edge list. Where it is ``certain`` to be one, a first line that can be an edge is one."""
    if sheet.text.startswith("% bip"):
        raise InputError("it is a bipartite KONECT file, whose two columns number different vertices")
    if _NETWORKX_DATA.search(sheet.head[0].line.raw):
        sheet, weight = look_at(_without_dictionaries(sheet.text, weight)), None
    sheet, header = _split_header(sheet)
    if not sheet.head:
        raise InputError("the edge list has a header, but no edges")
    arcs = _arcs(sheet, header, weight)
    _require_no_edge_skipped(sheet, header, arcs)
    if arcs.labels.dtype == object:
        _require_sound_labels(arcs.labels.tolist())
    if header is None and not certain and _may_be_header(sheet.head[0], arcs):
        raise InputError(
            f"{sheet.head[0].line.quoted()} is unlike the other lines: put # before it if it is a header, "
            "or give --format edgelist if it is an edge"
        )
    return arcs


def _arcs(sheet: Sheet, header: Row | None, weight: str | None) -> Arcs:
    names = None if header is None else header.cells
    numbered = counts_up([row.cells[0] for row in sheet.head]) and sheet.head[0].line.text.startswith('"')
    if names and len(names) == sheet.width - 1 and numbered:
        names = ["", *names]  # R's write.table has no name for its column of row numbers.
    width = max(2, len(names) if names else mode(len(row.cells) for row in sheet.head))
    chosen = choose_columns(names, width, [row.cells for row in sheet.head], weight)
    fields = [Field.UNUSED] * (sheet.margin + width)
    tail, head = (sheet.margin + column for column in chosen.ends)
    fields[tail] = fields[head] = Field.LABEL
    if chosen.weight is not None:
        fields[sheet.margin + chosen.weight] = Field.WEIGHT
    columns = Records(fields, COMMENTS, sheet.delimiter).read(sheet.text, sheet.head[0].line.start)
    count = len(columns[tail])
    codes, texts = _distinct(np.concatenate([columns.pop(tail), columns.pop(head)]))
    rows, labels = index_labels(codes, texts + _declared_vertices(sheet.text, count))
    weights = next(iter(columns.values()), None)
    return Arcs(rows[:count], rows[count:], weights, labels, _notes(sheet, header) + chosen.notes)


def _without_dictionaries(text: str, weight: str | None) -> str:
    """Put the weight in place of the attributes that ``networkx.write_edgelist`` writes, as in {'weight': 4}."""
    entry = re.compile(rf"[{{ ]'{re.escape(weight or 'weight')}': (?:np\.\w+\()?([^,)}}]+)")
    if weight not in (None, "none") and not entry.search(text):
        raise InputError(f"the edges have no attribute {weight!r} for --weight")
    return _NETWORKX_DATA.sub(lambda held: f" {found[1] if (found := entry.search(held[1])) else 1}", text)


def _split_header(sheet: Sheet) -> tuple[Sheet, Row | None]:
    """Take the header, and any title of the table's own width above it, off the sheet."""
    rows = [row.cells for row in sheet.head]
    if _is_usual_header(rows[0], rows[1:]):
        at = 0
    elif len(rows) > 1 and not is_number(rows[0][0]) and _is_usual_header(rows[1], rows[2:]):
        at = 1
    elif len(rows) > 1 and _is_words_over_numbers(rows[0], rows[1:]):
        at = 0
    else:
        return sheet, None
    return replace(sheet, titles=sheet.titles + sheet.head[:at], head=sheet.head[at + 1 :]), sheet.head[at]


def _is_usual_header(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row has names such as ``source`` and ``target`` that are not labels like those below it."""
    if not ends_by_name(cells) or any(map(is_number, cells)):
        return False
    if len(cells) > 2:
        return True
    # node1 and node2 are vertices in a file of node3 and node4, and so are u and v in a file of names.
    stems = {_NUMBERING.sub("1", cell) for row in below if row != cells for cell in row[:2]}
    return stems.isdisjoint(_NUMBERING.sub("1", cell) for cell in cells) and (len(cells[0]) > 1 or _all_integers(below))


def _is_words_over_numbers(cells: list[str], below: list[list[str]]) -> bool:
    if len(cells) < 2 or not all(map(_NAME.fullmatch, cells[:3])) or any(map(is_number, cells)):
        return False
    if len(cells) == 2:
        return len(below[0]) == 2 and _all_integers(below)
    return any(map(names_a_weight, cells)) or (cells[2].lower() not in _MISSING and any(map(is_number, below[0][2:])))


def _all_integers(rows: list[list[str]]) -> bool:
    return bool(rows) and all(cell.isdigit() for cells in rows for cell in cells[:2])


def _distinct(labels: Array) -> tuple[Array, list[str]]:
    """A code for each label, and the text of each code."""
    if len(labels) <= _SORTED_UP_TO:
        distinct, codes = np.unique(labels, return_inverse=True)
        return codes, [label.decode() for label in distinct.tolist()]
    from pandas import factorize

    if labels.dtype == object:
        codes, distinct = factorize(labels)
    else:
        # Hash eight bytes at a time: the code so far, and the code of the next word, make the next key.
        words = labels.view(np.uint64).reshape(len(labels), -1).T
        codes, seen = factorize(words[0])
        for word in words[1:]:
            codes, seen = factorize(codes << 32 | factorize(word)[0])
        distinct = np.empty(len(seen), labels.dtype)
        distinct[codes] = labels
    require_sparse(len(distinct), 0)
    return codes, [label.decode() for label in distinct.tolist()]


def _declared_vertices(text: str, edges: int) -> list[str]:
    """KONECT's second line counts the edges and the vertices, which are numbered from 1."""
    declared = _KONECT_SIZE.match(text)
    if not declared:
        return []
    promised, n = map(int, declared.groups())
    if edges < promised:
        raise InputError(f"the header promises {promised} edges, but the file has {edges}")
    require_sparse(n, edges)
    return list(map(str, range(1, n + 1)))


def _require_no_edge_skipped(sheet: Sheet, header: Row | None, arcs: Arcs) -> None:
    """A title, header or comment that names a vertex may have been meant as an edge."""
    if arcs.labels.dtype != object and not sheet.titles:
        return
    labels = set(map(str, arcs.labels.tolist()))
    for row in sheet.titles:
        if not labels.isdisjoint(row.cells[: 1 if is_number("".join(row.cells[1:2])) else 2]):
            raise InputError(f"{row.line.quoted()} names a vertex, but does not have the fields of the other lines")
    if header is not None and not labels.isdisjoint(filter(None, header.cells[:2])):
        raise InputError(
            f"{header.line.quoted()} reads as a header, but its names are vertices too: "
            "mend it if it is an edge, or remove it and any copies of it"
        )
    if any(label.startswith(COMMENTS) for label in labels) and (found := _UNSPACED_COMMENT.search(sheet.text)):
        raise InputError(
            f"{Line(sheet.text, *found.span()).quoted()} could be a comment or an edge, as labels here open with "
            "# or %: put its first label in double quotes, or a space after the comment's mark"
        )


def _require_sound_labels(labels: list[str]) -> None:
    """Any text in an edge list makes a vertex, so two spellings of one label, or a missing value, would invent one."""
    seen: dict[str, str] = {}
    for label in labels:
        if (other := seen.setdefault(appearance(label), label)) != label:
            raise InputError(f"the labels {other!a} and {label!a} look like one vertex: spell them alike")
    words = list(islice((label for label in labels if not label.isdigit()), 2))
    if len(words) == 1 < len(labels) and words[0].lower() in _MISSING:
        raise InputError(f"an edge has the missing value {words[0]!r} where the others have a vertex's number")


def _notes(sheet: Sheet, header: Row | None) -> list[str]:
    notes = sheet.notes() + ([] if header is None else [f"Read {header.line.quoted()} as a header."])
    among_edges = sum(sheet.text.count("\n" + mark, sheet.head[0].line.start) for mark in COMMENTS)
    return notes + ([f"Skipped {counted(among_edges, 'comment line')} among the edges."] if among_edges else [])


def _may_be_header(first: Row, arcs: Arcs) -> bool:
    """Whether the first line is so unlike the others that it may be a header, though nothing marks it as one."""
    ends, others = first.cells[:2], len(arcs.tails) - 1
    if others < 3 or any(map(is_number, first.cells[2:])):
        return False
    if arcs.labels.dtype != object:
        # The numbers of vertices and of edges, such as "34 78", of which the second is no other line's label.
        counts = ends[1] == str(others) and arcs.labels[-1] == others > int(ends[0]) >= arcs.labels[-2]
        return bool(counts and len(arcs.labels) - 1 not in np.concatenate([arcs.tails[1:], arcs.heads[1:]]))
    degrees = np.bincount(np.concatenate([arcs.tails, arcs.heads]))
    single = degrees[arcs.tails] == 1
    if single[0] and _NAME.fullmatch(ends[0]) and all(label in ends or label.isdigit() for label in arcs.labels):
        return True
    alone = single & (degrees[arcs.heads] == 1)
    return bool(alone[0] and not alone[1:].any() and all(len(end) > 2 and _NAME.fullmatch(end) for end in ends))

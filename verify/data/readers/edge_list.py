"""An edge list in delimited text: two labels on each line and perhaps a weight, with or without a header."""

import re
from dataclasses import replace

import numpy as np

from verify.data.forms import Arcs, counted
from verify.data.labels import INTEGER, index_labels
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
_SORTED_UP_TO = 200_000


def read_edge_list(sheet: Sheet, weight: str | None, *, certain: bool) -> Arcs:
    """Read an edge list. Where it is ``certain`` to be one, a first line that can be an edge is one."""
    if sheet.text.startswith("% bip"):
        raise InputError("it is a bipartite KONECT file, whose two columns number different vertices")
    if _NETWORKX_DATA.search(sheet.head[0].line.raw):
        sheet, weight = look_at(_without_dictionaries(sheet.text, weight)), None
    sheet, header = _split_header(sheet)
    names = None if header is None else header.cells
    if names and sheet.head and len(names) == sheet.width - 1 and ends_by_name(names):
        names = ["", *names]  # R's write.table has no name for its column of row numbers.
    if not sheet.head:
        raise InputError("the edge list has a header, but no edges")
    chosen = choose_columns(names, [row.cells for row in sheet.head], weight)
    width = len(names or sheet.head[0].cells)
    fields = [Field.UNUSED] * (sheet.margin + max(2, width, (chosen.weight or 0) + 1))
    tail, head = (sheet.margin + column for column in chosen.ends)
    fields[tail] = fields[head] = Field.LABEL
    if chosen.weight is not None:
        fields[sheet.margin + chosen.weight] = Field.WEIGHT
    columns = Records(fields, COMMENTS, sheet.delimiter).read(sheet.text, sheet.head[0].line.start)
    count = len(columns[tail])
    codes, texts = _distinct(np.concatenate([columns.pop(tail), columns.pop(head)]))
    rows, labels = index_labels(codes, texts + _declared_vertices(sheet.text, count))
    notes = sheet.notes() + ([] if header is None else [f"Read {header.line.quoted()} as a header."]) + chosen.notes
    arcs = Arcs(rows[:count], rows[count:], next(iter(columns.values()), None), labels, notes)
    _require_no_edge_skipped(sheet, header, arcs)
    if header is None and not certain:
        _require_first_line_is_edge(sheet.head[0], arcs)
    return arcs


def _without_dictionaries(text: str, weight: str | None) -> str:
    """Put the weight in place of the attributes that ``networkx.write_edgelist`` writes, as in {'weight': 4}."""
    entry = re.compile(rf"[{{ ]'{re.escape(weight or 'weight')}': (?:np\.\w+\()?([^,)}}]+)")
    if weight not in (None, "none") and not entry.search(text):
        raise InputError(f"the edges have no attribute {weight!r} for --weight")
    return _NETWORKX_DATA.sub(lambda held: f" {found[1] if (found := entry.search(held[1])) else 1}", text)


def _split_header(sheet: Sheet) -> tuple[Sheet, Row | None]:
    """Take the header, and any title of the table's own width above it, off the sheet."""
    for at in (1, 0):
        rows = sheet.head[at:]
        if rows and _is_header(rows[0].cells, [row.cells for row in rows[1:]], under_title=at > 0):
            if at and any(map(is_number, sheet.head[0].cells[:1])):
                continue
            return replace(sheet, titles=sheet.titles + sheet.head[:at], head=rows[1:]), rows[0]
    return sheet, None


def _is_header(cells: list[str], below: list[list[str]], *, under_title: bool) -> bool:
    if len(cells) < 2 or not all(map(_NAME.fullmatch, cells[:2])) or any(map(is_number, cells)):
        return False
    if ends := ends_by_name(cells):
        # node1 and node2 are vertices in a file of node3 and node4.
        stems = {re.sub(r"[0-9]+|.$", "", cells[end]) for end in ends} - {""}
        like_labels = any(re.sub(r"[0-9]+|.$", "", cell) in stems for row in below for cell in row[:2])
        reused = any(cells[end] in row for row in below if row != cells for end in ends)
        return len(cells) > 2 or not (like_labels or reused or (not stems and not _all_integers(below)))
    if under_title or not below:
        return False
    if len(cells) > 2:
        return any(map(names_a_weight, cells)) or (cells[2] != "NA" and any(map(is_number, below[0][2:])))
    return len(below[0]) == 2 and _all_integers(below)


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
    if any(label.startswith(COMMENTS) for label in labels):
        for match in re.finditer(r"^[ \t]*[#%][^\s#%].*", sheet.text, re.MULTILINE):
            raise InputError(
                f"{Line(sheet.text, *match.span()).quoted()} could be a comment or an edge, as labels here open with "
                "# or %: put its first label in double quotes, or a space after the comment's mark"
            )


def _require_first_line_is_edge(first: Row, arcs: Arcs) -> None:
    """A first line that is unlike all the others may be a header that nothing marks as one."""
    ends, others = first.cells[:2], len(arcs.tails) - 1
    if others < 3 or (arcs.labels.dtype != object and ends[1] != str(others)):
        return
    degrees = np.bincount(np.concatenate([arcs.tails, arcs.heads]), minlength=len(arcs.labels))
    alone = (degrees[arcs.tails] == 1) & (degrees[arcs.heads] == 1)
    if arcs.labels.dtype != object:
        # The counts of vertices and edges, such as "34 78".
        suspect = len(first.cells) == 2 and len(arcs.labels) > 2 and arcs.labels[-2:].tolist() == [int(ends[0]), others]
        suspect = suspect and degrees[-1] == 1
    else:
        words = {label for label in arcs.labels.tolist() if not INTEGER.fullmatch(label)}
        titled = (
            len(first.cells) == 2 and words <= set(ends) and degrees[arcs.tails[0]] == 1 and _NAME.fullmatch(ends[0])
        )
        named = len(first.cells) == 2 and all(len(end) > 2 and _NAME.fullmatch(end) for end in ends)
        suspect = bool(titled or (named and alone[0] and not alone[1:].any()))
    if suspect:
        raise InputError(
            f"{first.line.quoted()} is unlike the other {counted(others, 'line')}: put # before it if it is a header, "
            "or give --format edgelist if it is an edge"
        )

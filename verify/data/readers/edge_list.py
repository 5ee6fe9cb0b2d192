"""An edge list in delimited text: two labels on each line and perhaps a weight, with or without a header."""

import re
from itertools import islice
from statistics import mode

import numpy as np

from verify.data.forms import NO_WEIGHT, Arcs, counted
from verify.data.labels import appearance, index_labels
from verify.data.numbers import is_number
from verify.data.readers.columns import choose_columns
from verify.data.readers.header import MISSING, may_be_header, split_header
from verify.data.readers.notation import has_relations
from verify.data.readers.sheet import COMMENTS, Row, Sheet, look_at
from verify.data.records import Field, Records
from verify.data.text import Line
from verify.errors import InputError
from verify.instance import Array
from verify.limits import require_sparse

_KONECT_SIZE = re.compile(r"% a?sym \S+\s*\n% ([0-9]{1,18}) ([0-9]{1,18}) \2\s*\n")
_NETWORKX_DATA = re.compile(r" (\{('[^\n]*)?\})[ \t]*$", re.MULTILINE)
_UNSPACED_COMMENT = re.compile(r"^[ \t]*[#%][^\s#%].*", re.MULTILINE)
_SORTED_UP_TO = 200_000


def read_edge_list(sheet: Sheet, weight: str | None, *, certain: bool) -> Arcs:
    """Read an edge list. Where it is ``certain`` to be one, a first line that can be an edge is one."""
    if sheet.text.startswith("% bip"):
        raise InputError("it is a bipartite KONECT file, whose two columns number different vertices")
    if _NETWORKX_DATA.search(sheet.head[0].line.raw):
        sheet, weight = look_at(_without_dictionaries(sheet.text, weight)), None
    if not certain and has_relations(sheet):
        raise InputError(
            f"{sheet.head[0].line.quoted()} could be two vertices with a relation between them: "
            "give --format sif if it is, or --format edgelist if the third field is a weight"
        )
    sheet, header = split_header(sheet)
    if not sheet.head:
        raise InputError("the edge list has a header, but no edges")
    arcs = _arcs(sheet, header, weight)
    _require_no_edge_skipped(sheet, header, arcs)
    if arcs.labels.dtype == object:
        _require_sound_labels(arcs.labels.tolist())
    if header is None and not certain and may_be_header(sheet, arcs):
        raise InputError(
            f"{sheet.head[0].line.quoted()} is unlike the other lines: put # before it if it is a header, "
            "or give --format edgelist if it is an edge"
        )
    return arcs


def _arcs(sheet: Sheet, header: Row | None, weight: str | None) -> Arcs:
    names = None if header is None else header.cells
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
    if weight not in (None, NO_WEIGHT) and not entry.search(text):
        raise InputError(f"the edges have no attribute {weight!r} for --weight")
    return _NETWORKX_DATA.sub(lambda held: f" {found[1] if (found := entry.search(held[1])) else 1}", text)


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
    if header is not None and header.cells[0] and not labels.isdisjoint(header.cells[:2]):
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
    if len(words) == 1 < len(labels) and words[0].lower() in MISSING:
        raise InputError(f"an edge has the missing value {words[0]!r} where the others have a vertex's number")


def _notes(sheet: Sheet, header: Row | None) -> list[str]:
    notes = sheet.notes() + ([] if header is None else [f"Read {header.line.quoted()} as a header."])
    among_edges = sum(sheet.text.count("\n" + mark, sheet.head[0].line.start) for mark in COMMENTS)
    return notes + ([f"Skipped {counted(among_edges, 'comment line')} among the edges."] if among_edges else [])

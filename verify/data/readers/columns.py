"""Which columns of an edge list hold the two ends and the weight."""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from verify.data.forms import NO_WEIGHT
from verify.data.labels import counts_up
from verify.errors import InputError

_VERTEX = r"(node|vertex|id|name|label|gene|protein|user|author|character|item|person|var)"
_TAIL = re.compile(rf"{_VERTEX}?(from|source|src|start|origin|sender|tail){_VERTEX}*|{_VERTEX}+[1aiu]")
_HEAD = re.compile(
    rf"{_VERTEX}?(to|target|tgt|dst|dest|destination|end|receiver|recipient|head){_VERTEX}*|{_VERTEX}+[2bjv]"
)
_THIRD = re.compile(rf"{_VERTEX}+[3c]")
_DESCRIPTIVE = re.compile(
    r"(edge)?(type|id|label|key|name|kind|colou?r|directed|interaction|relation|comments?|notes?)|"
)
_TEMPORAL = re.compile(r".*(time|timestamp|date|year)")
_KIND = re.compile(rf"{_VERTEX}|tf|regulator|source|target")
_PAIRS = ("01", "12", "ab", "ij", "uv", "xy")
_ROW_NUMBER = re.compile(r"(row|edge)?(index|idx|no|nr|num|number)?|rowid|x|unnamed0|level0")
_LIKE_WEIGHT = re.compile(
    r".*(weights?|score|strength|similarity|correlation)|(edge)?(value|count)s?|w|wt|wgt|val|n|freq|frequency|corr?"
)
_NO_STRENGTH = re.compile(r"(adj)?[pq](val|value|adj)?|fdr|rank|dist(ance)?|cost|.*(index|number)")
_THIRD_BY_DEFAULT = re.compile(r"(v|x|col|column)?[023]|x")


@dataclass
class Columns:
    ends: tuple[int, int]
    weight: int | None
    notes: list[str] = field(default_factory=list)


def _plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()


def ends_by_name(names: list[str]) -> tuple[int, int] | None:
    """The columns with names such as ``source`` and ``target``, if there are such."""
    plain = [_plain(name) for name in names]
    for tail, head in (("source", "target"), ("from", "to")):
        if tail in plain and head in plain:
            return plain.index(tail), plain.index(head)
    if plain[:2] in (["u", "v"], ["i", "j"], ["row", "col"], ["row", "column"]) and plain[2:3] != ["k"]:
        return 0, 1
    tails, heads = ([at for at, name in enumerate(plain) if end.fullmatch(name)] for end in (_TAIL, _HEAD))
    # node1, node2, node3 label the columns of a matrix.
    return (tails[0], heads[0]) if tails and heads and not any(map(_THIRD.fullmatch, plain)) else None


def names_a_weight(name: str) -> bool:
    return _plain(name) in ("weight", "weights", "edgeweight")


def names_a_kind(name: str) -> bool:
    """Whether the name is that of a kind of vertex, such as ``gene``."""
    return _KIND.fullmatch(_plain(name)) is not None


def choose_columns(names: list[str] | None, width: int, sample: list[list[str]], weight: str | None) -> Columns:
    """Choose from the header's ``names``, if there is a header, and from some rows."""
    ends = (ends_by_name(names) or _leading_ends(names, sample)) if names and width > 2 else (0, 1)
    others = [column for column in range(width) if column not in ends]
    if weight == NO_WEIGHT:
        return Columns(ends, None)
    if weight is not None:
        return Columns(ends, _asked_column(names, others, weight))
    if not names:
        notes = ["The columns after the third were not read."] if width > 3 else []
        return Columns(ends, others[0] if others else None, notes)
    chosen = _weight_column(names, ends, others, sample)
    unread = ", ".join(repr(names[column]) for column in others if column != chosen and names[column])
    notes = [] if chosen is None else [f"The weights are the column {names[chosen]!r}."]
    return Columns(ends, chosen, notes + ([f"These columns were not read: {unread}."] if unread else []))


def _leading_ends(names: list[str], sample: list[list[str]]) -> tuple[int, int]:
    """A pair such as ``country1`` and ``country2`` near the start, or else the first two after any row numbers."""
    plain = [_plain(name) for name in names]
    if not names[1].isdigit() and any(row[0] == names[1] for row in sample):
        raise InputError(f"{names[1]!r} is in the header and opens a row, as in a matrix, but the table is not square")
    for at, (tail, head) in enumerate(pairwise(plain[:3])):
        if tail[:-1] == head[:-1] and tail[-1:] + head[-1:] in _PAIRS:
            return at, at + 1
    if not plain[1] or all(map(_LIKE_WEIGHT.fullmatch, plain[2:])):
        return 0, 1
    first = int(not plain[0] or (_numbers_rows(plain[0], sample) and counts_up([row[0] for row in sample])))
    for name in plain[first : first + 2]:
        if name in ("id", "edgeid") or names_a_weight(name) or _TEMPORAL.fullmatch(name) or _ROW_NUMBER.fullmatch(name):
            raise InputError("it is not clear which columns hold the ends of each edge: name them source and target")
    return first, first + 1


def _numbers_rows(name: str, sample: list[list[str]]) -> bool:
    """Whether the first column, of this name, numbers the rows."""
    numbers = {row[0] for row in sample if row[0].isdigit()}
    return _ROW_NUMBER.fullmatch(_plain(name)) is not None and len(numbers) == len(sample)


def _asked_column(names: list[str] | None, others: list[int], weight: str) -> int:
    called = {column: names[column] if names else str(column + 1) for column in others}
    exact = [column for column in others if called[column] == weight]
    found = exact or [column for column in others if weight.lower() in (called[column].lower(), str(column + 1))]
    if len(found) != 1:
        listed = ", ".join(map(repr, called.values())) or "none"
        raise InputError(f"--weight {weight} must name one column; beside the two ends there are: {listed}")
    return found[0]


def _weight_column(names: list[str], ends: tuple[int, int], others: list[int], sample: list[list[str]]) -> int | None:
    """The column ``weight``, or the only one with numbers if it is the last of three or its name is no obstacle."""
    named = [column for column in others if names_a_weight(names[column])]
    if len(named) == 1:
        return named[0]
    possible = [column for column in others if not _DESCRIPTIVE.fullmatch(_plain(names[column]))]
    if 0 in possible and _numbers_rows(names[0], sample):
        possible.remove(0)
    with_digits = [
        column for column in possible if any(re.search("[0-9]", "".join(row[column : column + 1])) for row in sample)
    ]
    if not possible:
        return None
    if len(with_digits) == 1:
        column, name = with_digits[0], _plain(names[with_digits[0]])
        third = column == 2 == len(names) - 1 and not (_TEMPORAL.fullmatch(name) or _NO_STRENGTH.fullmatch(name))
        if third or (column > max(ends) and _THIRD_BY_DEFAULT.fullmatch(name)):
            return column
        # A first column called n may number the rows.
        if _LIKE_WEIGHT.fullmatch(name) and (column, name) != (0, "n"):
            return column
    listed = ", ".join(repr(names[column]) for column in possible[:10])
    raise InputError(
        f"it is not clear which column, if any, holds the weights ({listed}) of the edges from {names[ends[0]]!r} to "
        f"{names[ends[1]]!r}: give --weight NAME, or --weight {NO_WEIGHT}; if other columns are the ends, "
        "name them source and target"
    )

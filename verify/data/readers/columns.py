"""Which columns of an edge list hold the two ends and the weight."""

import re
from dataclasses import dataclass, field

from verify.data.forms import NO_WEIGHT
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


def choose_columns(names: list[str] | None, width: int, sample: list[list[str]], weight: str | None) -> Columns:
    """Choose from the header's ``names``, if there is a header, and from some rows."""
    # pandas and R write an unnamed column of row numbers first.
    ends = (names and (ends_by_name(names) or (width > 2 and not names[0] and (1, 2)))) or (0, 1)
    others = [column for column in range(width) if column not in ends]
    if weight == NO_WEIGHT:
        return Columns(ends, None)
    if weight is not None:
        return Columns(ends, _asked_column(names, others, weight))
    if not names:
        notes = ["The columns after the third were not read."] if width > 3 else []
        return Columns(ends, others[0] if others else None, notes)
    chosen = _weight_column(names, others, sample)
    unread = ", ".join(repr(names[column]) for column in others if column != chosen and names[column])
    notes = [] if chosen is None else [f"The weights are the column {names[chosen]!r}."]
    return Columns(ends, chosen, notes + ([f"These columns were not read: {unread}."] if unread else []))


def _asked_column(names: list[str] | None, others: list[int], weight: str) -> int:
    called = {column: names[column] if names else str(column + 1) for column in others}
    exact = [column for column in others if called[column] == weight]
    found = exact or [column for column in others if weight.lower() in (called[column].lower(), str(column + 1))]
    if len(found) != 1:
        listed = ", ".join(map(repr, called.values())) or "none"
        raise InputError(f"--weight {weight} must name one column; beside the two ends there are: {listed}")
    return found[0]


def _weight_column(names: list[str], others: list[int], sample: list[list[str]]) -> int | None:
    named = [column for column in others if names_a_weight(names[column])]
    if len(named) == 1:
        return named[0]
    possible = [column for column in others if not _DESCRIPTIVE.fullmatch(_plain(names[column]))]
    with_digits = [
        column for column in possible if any(re.search("[0-9]", "".join(row[column : column + 1])) for row in sample)
    ]
    if not possible:
        return None
    if len(with_digits) == 1 and not _TEMPORAL.fullmatch(_plain(names[with_digits[0]])):
        return with_digits[0]
    listed = ", ".join(repr(names[column]) for column in possible[:10])
    raise InputError(
        f"it is not clear which column of this edge list holds the weights ({listed}): "
        f"give --weight NAME, or --weight {NO_WEIGHT}"
    )

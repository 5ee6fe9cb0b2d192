"""Values as plain text, the same in every renderer."""

import math
import os
import re
import shlex
from collections.abc import Iterable, Sized
from decimal import ROUND_CEILING, Context
from pathlib import Path

import numpy as np

from verify.report.document import Cell, Link

# Control characters, line separators, the marks that reverse the direction of text, and what UTF-8 or XML cannot hold.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def harmless(text: str) -> str:
    r"""Spell out the characters that could move a cursor, break a line or reorder text.

    >>> print(harmless("caf\xe9\x1b[2J\n"))
    café\x1b[2J\n
    """
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def number(value: float, digits: int = 6) -> str:
    """A whole number in full, and any other to ``digits`` significant digits.

    >>> number(12345678.0), number(2 / 3), number(-0.0), number(1e300)
    ('12345678', '0.666667', '0', '1e+300')
    """
    if math.isnan(value):
        return "unknown"
    return str(int(value)) if abs(value) < 1e15 and value == int(value) else f"{value:.{digits}g}"


def number_above(bound: float, digits: int = 10) -> str:
    """An upper bound, rounded up so that what is printed is one too.

    >>> number_above(1 / 3, 3), number_above(-1 / 3, 3), number_above(42.0)
    ('0.334', '-0.333', '42')
    """
    return number(float(Context(prec=digits, rounding=ROUND_CEILING).create_decimal(bound)), digits)


def cell_text(cell: Cell) -> str:
    """What a reader sees of one value."""
    if cell is None:
        return "-"
    if isinstance(cell, bool | np.bool_):
        return "yes" if cell else "no"
    if isinstance(cell, float | np.floating):
        return number(float(cell))
    return harmless(cell.text if isinstance(cell, Link) else str(cell))


def is_number(cell: Cell) -> bool:
    return isinstance(cell, int | float | np.number) and not isinstance(cell, bool)


def block_sizes(blocks: Iterable[Sized]) -> str:
    """The shape of a partition.

    >>> block_sizes(["ab", "cd"]), block_sizes(["a", "bcd"])
    ('2 blocks of 2', '2 blocks of 1 to 3')
    """
    sizes = [len(block) for block in blocks]
    return f"{len(sizes):,} blocks of " + " to ".join(f"{size:,}" for size in sorted({min(sizes), max(sizes)}))


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def tick_text(label: object) -> str:
    """A label, short enough to stand in a picture."""
    return harmless(shortened(str(label), 16))


def without_folders(word: str) -> str:
    """A word of a command with any path cut to its last part, since a report is for others to read.

    >>> without_folders("--proof=/home/me/p.npz"), without_folders("a/b,c"), without_folders("tcp://host:1")
    ('--proof=p.npz', 'a/b,c', 'tcp://host:1')
    """
    flag, equals, value = word.partition("=") if word.startswith("--") else ("", "", word)
    is_path = os.path.isabs(value) or os.path.isdir(os.path.dirname(value))  # noqa: PTH112, PTH117, PTH120
    return flag + equals + str(Path(value).name or ".") if is_path else word


def command(*words: object, **options: object) -> str:
    """One ``hcverify`` command, quoted for a POSIX shell. A path never reads as an option.

    An option that is True is a flag alone, and one that is None or False is left out.

    >>> from pathlib import Path
    >>> print(command("check", Path("my data.csv"), Path("-p.npz"), time_limit=0, exact=True, k=None))
    hcverify check 'my data.csv' ./-p.npz --time-limit 0 --exact
    """
    for name, value in options.items():
        if value is not None and value is not False:
            flag = f"--{name.replace('_', '-')}"
            words += (flag,) if value is True else (flag, value)
    texts = (f"./{word}" if isinstance(word, os.PathLike) and str(word)[0] == "-" else str(word) for word in words)
    return shlex.join(["hcverify", *texts])

"""A document as plain text for a terminal."""

import textwrap
from collections.abc import Iterator, Sequence

from verify.report.document import Block, Commands, Document, Fields, Labels, Paragraph, Table
from verify.report.text import cell_text, harmless, is_number, shortened

SHOWN_LABELS = 20

_INDENT = "  "
_TONE_STYLES = {"yes": "1;32", "no": "1;31", "open": "1;33", "neutral": "1"}


def render(document: Document, *, width: int = 100, colour: bool = False) -> str:
    """The document, wrapped at ``width``. Commands are never wrapped, so that they can be copied."""

    def styled(text: str, style: str) -> str:
        return f"\x1b[{style}m{harmless(text)}\x1b[0m" if colour else harmless(text)

    lines = [styled(document.title, _TONE_STYLES[document.tone]), *_wrapped(document.headline, width)]
    for section in document.sections:
        body = [_INDENT + line for block in section.blocks for line in _lines(block, width - len(_INDENT))]
        if body:
            lines += ["", styled(section.title, "1"), *body]
    return "".join(line.rstrip() + "\n" for line in lines)


def _lines(block: Block, width: int) -> Iterator[str]:
    match block:
        case Paragraph(text):
            yield from _wrapped(text, width)
        case Fields(items):
            name_width = max((len(harmless(name)) for name, _ in items), default=0)
            for name, value in items:
                yield from _wrapped(cell_text(value), width, lead=harmless(name).ljust(name_width + 2))
        case Table():
            yield from _table(block, width)
        case Labels(labels, name):
            yield from _wrapped(_abbreviated(labels), width, lead=f"{harmless(name)}  " if name else "")
        case Commands(lines):
            yield from (f"$ {harmless(line)}" for line in lines)


def _wrapped(text: str, width: int, lead: str = "") -> list[str]:
    """``text`` after ``lead``, with its later lines under its first."""
    lines = textwrap.wrap(harmless(text), max(20, width - len(lead)), break_long_words=False, break_on_hyphens=False)
    return [(" " * len(lead) if index else lead) + line for index, line in enumerate(lines or [""])]


def _abbreviated(labels: Sequence[str | int]) -> str:
    shown = ", ".join(shortened(str(label), 40) for label in labels[:SHOWN_LABELS])
    return shown if len(labels) <= SHOWN_LABELS else f"{shown}, and {len(labels) - SHOWN_LABELS:,} more"


def _table(table: Table, width: int) -> Iterator[str]:
    """Aligned columns. The last one wraps."""
    rows = [[cell_text(cell) for cell in row] for row in (table.header, *table.rows)]
    columns = range(len(table.header))
    widths = [max(len(row[column]) for row in rows) for column in columns]
    numeric = [any(is_number(row[column]) for row in table.rows) for column in columns]
    for row in rows:
        cells = [row[c].rjust(widths[c]) if numeric[c] else row[c].ljust(widths[c]) for c in columns]
        yield from _wrapped(cells[-1], width, lead="".join(f"{cell}  " for cell in cells[:-1]))

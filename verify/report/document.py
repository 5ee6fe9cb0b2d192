"""What a page says, apart from how it is shown. One document renders to the terminal, Markdown and HTML.

Every string here is plain text. Only the renderers know any markup, and they escape all of it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
else:
    Axes = object  # Pages name it, and a summary must not wait for Matplotlib.


@dataclass(frozen=True)
class Link:
    """A file beside the page."""

    text: str
    file: str


Cell = str | int | float | bool | Link | None
Tone = Literal["yes", "no", "open", "neutral"]


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Fields:
    """Names with their values."""

    items: Sequence[tuple[str, Cell]]


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]


@dataclass(frozen=True)
class Labels:
    """Vertices by label. The terminal shows only the first few."""

    labels: Sequence[str | int]
    name: str = ""


@dataclass(frozen=True)
class Commands:
    """Lines to type into a shell. ``verify.report.text.command`` quotes one."""

    lines: Sequence[str]


@dataclass(frozen=True)
class Picture:
    """A plot, drawn only by the renderers that show pictures.

    Black follows the reader's theme, the colours "C0" to "C5" suit both themes, and ``$`` starts no mathematics.
    """

    caption: str
    draw: Callable[[Axes], None]


Block = Paragraph | Fields | Table | Labels | Commands | Picture


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Document:
    """A page: the answer in a word, the same in a sentence, and the rest."""

    title: str
    headline: str
    tone: Tone = "neutral"
    sections: Sequence[Section] = field(default_factory=list)

"""A document as one HTML page that needs no network and runs no script."""

from functools import cache
from itertools import groupby
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from verify.report.document import Document, Link, Picture, Section
from verify.report.text import cell_text, is_number

# A longer list is plain text in a box that scrolls: a browser lays out a million elements too slowly.
MOST_CHIPS = 300


def render(document: Document) -> str:
    return _environment().get_template("page.html").render(document=document)


def fragment(document: Document) -> str:
    """The page's body and styles alone, to sit inside another page."""
    return _environment().get_template("document.html").render(document=document)


def _runs(section: Section) -> list[tuple[str, list[object]]]:
    """The section's blocks, in runs of one kind, so that neighbouring pictures share a row."""
    return [(kind, list(run)) for kind, run in groupby(section.blocks, lambda block: type(block).__name__)]


def _svg(picture: Picture) -> Markup:
    from verify.report.pictures.figure import svg

    return Markup(svg(picture))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("verify.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"text": cell_text, "runs": _runs, "svg": _svg}
    environment.filters["address"] = lambda file: quote(file, errors="surrogateescape")
    environment.tests |= {"numeric": is_number, "link": lambda cell: isinstance(cell, Link)}
    environment.globals["most_chips"] = MOST_CHIPS
    return environment

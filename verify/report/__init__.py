"""Results as a reader sees them: in the terminal, in a notebook, and as JSON, Markdown or HTML files."""

import json
from dataclasses import replace
from importlib import import_module
from pathlib import Path

from verify.errors import InputError
from verify.files import PathLike, write_text
from verify.report.document import Document, Section
from verify.results.common import Result

SUFFIXES = (".html", ".md", ".json")


def describe(result: Result, *, brief: bool = False, reproduce: Section | None = None) -> Document:
    """The page of ``result``. The brief one is the terminal's summary, and the full one ends with how to repeat it."""
    page = import_module(f"verify.report.pages.{result.page}")
    document: Document = page.describe(result, brief=brief)
    if reproduce is None and not brief and hasattr(page, "reproduce"):
        reproduce = page.reproduce(result)
    return document if reproduce is None else replace(document, sections=[*document.sections, reproduce])


def json_text(result: Result, indent: int | None = None) -> str:
    """One strict JSON object, in ASCII."""
    return json.dumps(result.to_dict(), allow_nan=False, indent=indent) + "\n"


def report_suffix(path: PathLike) -> str:
    """The suffix that chooses a report's format."""
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise InputError(f"cannot write the report {path}: its name must end in .html, .md or .json")
    return suffix


def write_report(result: Result, path: PathLike, *, reproduce: Section | None = None) -> None:
    """Write ``result`` as HTML, Markdown or JSON, by the suffix of ``path``, atomically.

    A caller that knows the real commands and file names gives them as ``reproduce``, in place of the page's own.
    """
    suffix = report_suffix(path)
    if suffix == ".json":
        write_text(path, json_text(result, indent=2))
        return
    renderer = import_module("verify.report.html" if suffix == ".html" else "verify.report.markdown")
    write_text(path, renderer.render(describe(result, reproduce=reproduce)))


def notebook_html(result: Result) -> str:
    """The summary as a piece of HTML that leaves the notebook's own styles alone."""
    from verify.report.html import fragment

    return fragment(describe(result, brief=True))

"""The page of ``info`` and ``generate``."""

from verify.report.document import Cell, Document, Fields, Section
from verify.report.pages.common import data_section
from verify.report.text import number
from verify.results.info import InfoResult


def describe(result: InfoResult, *, brief: bool) -> Document:
    items: list[tuple[str, Cell]] = [("Total weight", number(result.total_weight))]
    if result.weight_range is not None:
        low, high = result.weight_range
        items.append(("Nonzero weights", f"all {number(low)}" if low == high else f"{number(low)} to {number(high)}"))
    items.append(("Isolated vertices", f"{result.isolated:,}"))
    more = ", ..." if result.n > len(result.first_labels) else ""
    items.append(("Labels", ", ".join(map(str, result.first_labels)) + more))
    if result.k is not None:
        planted = "one community" if result.instance.partition is None else f"{result.n // result.k:,} blocks"
        items.append(("Holds", f"{planted} of {result.k:,} vertices, which certify uses by default"))
    headline = f"{result.n:,} vertices, and {result.edges:,} pairs of nonzero weight."
    return Document("Data", headline, sections=[data_section(result.instance), Section("Contents", [Fields(items)])])

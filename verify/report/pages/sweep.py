"""The page of ``sweep``."""

from verify.report.document import Block, Document, Fields, Paragraph, Section, Table
from verify.results.sweep import SweepResult

_BRIEF_ROWS = 40
_RATES = (
    "The rate is the share of successes among the decided trials. Low and high are a 95% interval, which holds "
    "whatever the undecided trials are."
)
_THRESHOLDS = (
    "The median is that of the instances' critical {}. Low and high are a 95% interval for it, which takes six "
    "trials. A dash is also what lies outside the range that was searched."
)


def describe(result: SweepResult, *, brief: bool) -> Document:
    headline = f"{result.finished:,} of {result.total:,} trials of the {result.model} model are done"
    headline += f", {result.resumed:,} of them by an earlier run." if result.resumed else "."
    if result.undecided:
        headline += f" Undecided: {result.undecided:,}. A larger max_steps may settle them."
    if not result.complete and result.out is not None:
        headline += " Run the same sweep again to finish it."
    sections = [_summary(result, brief)] if result.summary else []
    if result.files:
        sections.append(Section("Files", [Fields([("Folder", result.out), ("Written", ", ".join(result.files))])]))
    title = "sweep: finished" if result.complete else "sweep: stopped"
    return Document(title, headline, "neutral" if result.complete else "open", sections)


def _summary(result: SweepResult, brief: bool) -> Section:
    rows = result.summary[: _BRIEF_ROWS if brief else None]
    if result.rates:
        title, meaning, columns = "Success rates", _RATES, ["successes", "failures", "undecided", "rate"]
    else:
        title, meaning, columns = "Thresholds", _THRESHOLDS.format(rows[0]["parameter"]), ["undecided", "median"]
    header = [*(name for name, values in result.grid.items() if len(values) > 1), "method", *columns, "low", "high"]
    blocks: list[Block] = [Table(header, [[row[name] for name in header] for row in rows])]
    if len(rows) < len(result.summary):
        blocks.append(Paragraph(f"These are the first {len(rows)} of {len(result.summary):,} rows."))
    return Section(title, [*blocks, Paragraph(meaning)])

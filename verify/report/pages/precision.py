"""The section that ``--digits`` adds to a page."""

from verify.report.document import Block, Fields, Paragraph, Section
from verify.results.precision import Precision


def section(precision: Precision) -> Section:
    blocks: list[Block] = [Paragraph("All figures are in the data's units. One that reads 0 is exactly zero.")]
    for account in precision.accounts:
        blocks.append(Paragraph(account.title))
        if account.figures:
            names = (f"{figure.name} ({figure.needs})" if figure.needs else figure.name for figure in account.figures)
            blocks.append(Fields([(name, figure.value) for name, figure in zip(names, account.figures, strict=True)]))
    return Section(f"To {precision.digits} digits", blocks)

"""The section that ``--digits`` adds to a page."""

from verify.report.document import Block, Fields, Paragraph, Section
from verify.results.precision import Figure, Precision


def section(precision: Precision) -> Section:
    blocks: list[Block] = [Paragraph("All figures are in the data's units. One that reads 0 is exactly zero.")]
    for account in precision.accounts:
        blocks.append(Paragraph(account.title))
        if account.figures:
            blocks.append(Fields([(_name(figure), figure.value) for figure in account.figures]))
    return Section(f"To {precision.digits} digits", blocks)


def _name(figure: Figure) -> str:
    needs = figure.needs and figure.needs.replace(" ", "\N{NO-BREAK SPACE}")
    return f"{figure.name} ({needs})" if needs else figure.name

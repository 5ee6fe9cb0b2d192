"""The page of ``partition``."""

import numpy as np

from verify.outcomes import Objective, Status
from verify.report.document import Axes, Block, Cell, Document, Fields, Labels, Paragraph, Picture, Section
from verify.report.pages import common, optimum
from verify.report.pages.meaning import meaning
from verify.report.pictures.matrix import matrix_picture
from verify.report.text import number, number_above
from verify.results.partition import PartitionResult

_NO_EVIDENCE = {
    Objective.MODULARITY: "The best modularity is no evidence of structure: random graphs score high too.",
    Objective.WEIGHT: "The best value is no evidence of structure: even pure noise has a best partition.",
}
_MOST_BARS = 60


def describe(result: PartitionResult, *, brief: bool) -> Document:
    is_optimal = result.status == Status.OPTIMAL
    sections = [
        meaning(result.conclusion, result.status, caution=_NO_EVIDENCE[result.conclusion.subject.objective]),
        Section("Result", [optimum.fields(result)]),
        common.partition_section(result.partition, brief=brief),
        *_given_section(result),
    ]
    if not brief:
        matrix = matrix_picture(result.instance, result.conclusion.subject.groups)
        sections.append(
            Section("Pictures", [matrix, _sizes_picture(result), optimum.history_picture(result, "partition")])
        )
    sections.append(common.data_section(result.instance, brief=brief))
    return Document(str(result.status), optimum.headline(result), "yes" if is_optimal else "open", sections)


def _given_section(result: PartitionResult) -> list[Section]:
    given = result.given
    if given is None:
        return []
    items: list[tuple[str, Cell]] = [(result.conclusion.subject.measure, number(given.value, 10))]
    if given.behind:
        items.append(("Behind by", number(given.behind, 10)))
    if result.status != Status.OPTIMAL:
        items.append(("Behind the best by", f"at most {number_above(given.behind_at_most)}"))
    blocks: list[Block] = [Paragraph(optimum.standing(result, given.behind, "partition")), Fields(items)]
    if given.moved:
        blocks.append(Labels(given.moved, f"Moved ({len(given.moved):,})"))
    return [Section(f"Your partition ({given.blocks:,} {'block' if given.blocks == 1 else 'blocks'})", blocks)]


def _sizes_picture(result: PartitionResult) -> Picture:
    sizes = np.bincount(result.membership)

    def draw(axes: Axes) -> None:
        shown = sizes[:_MOST_BARS]
        axes.bar(np.arange(1, len(shown) + 1), shown, color="C0")
        axes.set(xlabel="block", ylabel="vertices")
        axes.locator_params(integer=True)

    which = "each block" if len(sizes) <= _MOST_BARS else f"the {_MOST_BARS} largest of {len(sizes):,} blocks"
    return Picture(f"The size of {which}.", draw)


def reproduce(result: PartitionResult) -> Section:
    search = common.data_command("partition", result.instance, **result.asked, proof=common.PROOF)
    return common.reproduce_section([search, common.check_command(result.instance)], instance=result.instance)

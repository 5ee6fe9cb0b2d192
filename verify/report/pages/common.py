"""The sections and sentences that several pages share."""

from __future__ import annotations

import platform
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from verify import __version__
from verify.instance import Instance, Label
from verify.reading import as_flags
from verify.report.document import Block, Cell, Commands, Fields, Labels, Paragraph, Section
from verify.report.text import block_sizes, command, number_above

if TYPE_CHECKING:
    from verify.proof.subject import Subject

NOT_SIGNIFICANCE = (
    "Even pure noise has a best set. To test whether a group is more than chance, use hcverify significance."
)

PROOF = "proof.npz"

_SHOWN_BLOCKS = 5


def assurance_text(failure_probability: float | None) -> str:
    """How sure a checked claim is."""
    if failure_probability is None:
        return "proved, with no tolerance"
    return f"probabilistic: the check errs with probability at most {number_above(failure_probability, 3)}"


def meaning_section(*sentences: str) -> Section:
    return Section("What this does and does not prove", [Paragraph(sentence) for sentence in sentences])


def data_section(instance: Instance, *, brief: bool = False) -> Section:
    """The data as it was read, with its notes and, in full, its hash."""
    notes: list[tuple[str, Cell]] = [("Note", note) for note in instance.notes]
    source = f"{Path(instance.source).name if instance.source else 'given in memory'} ({instance.format})"
    if brief:
        return Section("Data", [Fields([("Read", f"{source}, {instance.n:,} vertices"), *notes])])
    items: list[tuple[str, Cell]] = [("Source", source), ("Vertices", f"{instance.n:,}")]
    items.append(("Pairs of nonzero weight", f"{instance.edges:,}"))
    if instance.options:
        items.append(("Read with", " ".join(as_flags(instance.options))))
    if instance.model is not None:
        parameters = (f"{name} = {value}" for name, value in instance.model.parameters.items())
        items.append(("Generated from", ", ".join([instance.model.name, *parameters])))
    return Section("The data as read", [Fields([*items, ("SHA-256 of the matrix", instance.digest), *notes])])


def partition_section(partition: Sequence[Sequence[Label]], *more: Block, brief: bool = False) -> Section:
    """A partition by label, and then ``more``."""
    shown = partition[:_SHOWN_BLOCKS] if brief else partition
    blocks: list[Block] = [Labels(labels, f"Block {index}") for index, labels in enumerate(shown, 1)]
    if len(shown) < len(partition):
        blocks.append(Paragraph(f"and {len(partition) - len(shown):,} more, which --json and --report list"))
    return Section(f"Partition ({block_sizes(partition)})", [*blocks, *more])


def answer_section(subject: Subject, *more: Block, brief: bool) -> Section:
    """A subject's groups by label, and then ``more``."""
    groups = [subject.data.labels_of(rows) for rows in subject.groups]
    if len(groups) == 1:
        return Section(f"Community (K = {len(groups[0]):,})", [Labels(groups[0]), *more])
    return partition_section(groups, *more, brief=brief)


def data_command(name: str, instance: Instance, *words: object, **options: object) -> str:
    """A command that reads this data again."""
    if instance.source is None:
        return command(name, "data.npz", *words, **options)
    return command(name, Path(Path(instance.source).name), *words, *as_flags(instance.options), **options)


def check_command(instance: Instance, proof: str = PROOF) -> str:
    return data_command("check", instance, Path(proof))


def reproduce_section(commands: Sequence[str], note: str = "", instance: Instance | None = None) -> Section:
    """The commands that reproduce and re-check a result, with the versions that made it.

    Give ``instance`` where they are its ``data_command``.
    """
    import scipy

    if instance is not None and instance.source is None:
        note = f"The data was given in memory: verify.save_case(verify.load(data), 'data.npz') writes it. {note}"
    python = platform.python_version()
    versions = f"hcverify {__version__}, Python {python}, NumPy {np.__version__}, SciPy {scipy.__version__}"
    blocks: list[Block] = [Paragraph(note.strip())] if note else []
    return Section("Reproduce and re-check", [*blocks, Commands(commands), Fields([("Versions", versions)])])

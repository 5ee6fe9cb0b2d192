"""A folder that holds all that someone else needs to check a result."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from verify.errors import InputError
from verify.files import PathLike, write_text
from verify.instance import Instance
from verify.report import write_report
from verify.report.document import Section
from verify.report.folder import OutputFolder
from verify.report.pages.common import reproduce_section
from verify.report.text import command, harmless
from verify.results.common import Result

DATA, PROOF = "data.npz", "proof.npz"
REPORTS = ("report.html", "report.md", "report.json")
FILES = (DATA, PROOF, "labels.txt", *REPORTS)


def write_bundle(result: Result, folder: PathLike) -> None:
    """Write the exact matrix, its labels, the proof and the report of a result of ``certify`` or ``solve``.

    In that folder, ``hcverify check data.npz proof.npz`` checks the claim. An earlier bundle is replaced, and no
    other file is: if one is in the way, nothing is written.
    """
    from verify.data.case import save_case

    if result.page not in ("certify", "solve") or not hasattr(result, "proof"):
        raise InputError("a bundle holds one result of certify or solve")
    answer: Any = result
    case = _case_of(answer)
    # The case file is the matrix as read, so the options that read the original no longer apply.
    proof = None if answer.proof is None else replace(answer.proof, options={})
    labels = "".join(f"{harmless(str(label))}\n" for label in case.labels.tolist())
    reproduce = _instructions(answer)

    def save_report(path: Path) -> None:
        write_report(result, path, reproduce=reproduce)

    with OutputFolder(folder) as output:
        output.require_free(*FILES)
        output.write(DATA, lambda path: save_case(case, path))
        output.write(PROOF, None if proof is None else proof.save)
        output.write("labels.txt", lambda path: write_text(path, labels))
        for name in REPORTS:
            output.write(name, save_report)


def _case_of(result: Any) -> Instance:
    """The data, holding the community or partition that the result is about. A model describes only its own."""
    instance: Instance = result.instance
    blocks = getattr(result, "blocks", None)
    members = None if blocks is not None else np.sort(instance.rows_of(result.community))
    planted, subject = (instance.partition, blocks) if members is None else (instance.community, members)
    same = planted is not None and subject is not None and np.array_equal(planted, subject)
    return replace(instance, community=members, partition=blocks, model=instance.model if same else None, options={})


def _instructions(result: Any) -> Section:
    again = command("solve", DATA, "--k", result.k) if result.page == "solve" else command("certify", DATA)
    if result.proof is None:
        return reproduce_section([again], "Nothing was proved, so this folder has no proof. This searches again.")
    note = "In this folder, the first command checks the proof, and the second searches again."
    return reproduce_section([command("check", DATA, PROOF), again], note)

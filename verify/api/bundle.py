"""A folder that holds all that someone else needs to check a result."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from verify.errors import InputError, Rejected
from verify.files import PathLike
from verify.instance import Instance
from verify.proof.format import Proof
from verify.proof.subject import Subject
from verify.report import write_report
from verify.report.document import Section
from verify.report.folder import OutputFolder
from verify.report.pages.common import reproduce_section
from verify.report.text import command, harmless
from verify.results.certify import CertifyResult
from verify.results.common import ProvedResult, Result
from verify.results.optimum import OptimumResult

DATA, PROOF = "data.npz", "proof.npz"
REPORTS = ("report.html", "report.md", "report.json")
FILES = (DATA, PROOF, "labels.txt", *REPORTS)


def write_bundle(result: Result, folder: PathLike) -> bool:
    """Write the exact matrix, its labels, the proof and the report of one answer, and say whether that was done.

    In that folder, ``python -m verify.proof data.npz proof.npz`` checks the claim. An earlier bundle is replaced
    unless it proves more. No other file is: if one is in the way, nothing is written.
    """
    from verify.data.case import save_case

    if not isinstance(result, CertifyResult | OptimumResult):
        raise InputError("a bundle holds one result of certify, solve or partition")
    # The case file is the matrix as read, so the options that read the original no longer apply.
    proof = result.conclusion.proof and replace(result.conclusion.proof, options={})
    output = OutputFolder(folder)
    output.require_free(*FILES)
    if is_stronger(output.path / PROOF, proof):
        return False
    case = _case_of(result.conclusion.subject)
    labels = "".join(f"{harmless(str(label))}\n" for label in case.labels.tolist())
    reproduce = _instructions(result)
    output.write(DATA, lambda path: save_case(case, path))
    if proof is not None:
        output.write(PROOF, proof.save)
    output.write_bytes("labels.txt", labels.encode())
    for name in REPORTS:
        output.write(name, lambda path: write_report(result, path, reproduce=reproduce))
    return True


def is_stronger(path: Path, proof: Proof | None) -> bool:
    """Whether the file holds a proof that ``proof`` does not supersede: it is none, or leaves that one's claim open."""
    if not path.is_file() or (proof is not None and proof.claim != "bounded"):
        return False
    try:
        earlier = Proof.load(path)
    except (Rejected, InputError):
        return False
    return proof is None or (earlier.data == proof.data and earlier.claim != "bounded")


def _case_of(subject: Subject) -> Instance:
    """The data, holding the community or equal blocks that the result is about. A model describes only its own."""
    data, blocks = subject.data, subject.arrays.get("partition")
    answers = {
        "community": subject.arrays.get("community"),
        "partition": None if blocks is None or np.ptp(np.bincount(blocks)) else blocks,
    }
    is_planted = np.array_equal(getattr(data, subject.answer), subject.arrays[subject.answer])
    model = data.model if is_planted else None
    return replace(data, community=answers["community"], partition=answers["partition"], model=model, options={})


def _instructions(result: ProvedResult) -> Section:
    again = command(result.page, DATA, **result.asked)
    if result.conclusion.proof is None:
        return reproduce_section([again], "Nothing was proved, so this folder has no proof. This searches again.")
    note = (
        "In this folder, the first command checks the proof with the checker alone, which needs only NumPy and SciPy."
        " The second does the same with a summary, and the third searches again."
    )
    note += " community.txt stands for the set that is kept." * bool(result.asked.get("keep"))
    return reproduce_section([f"python -m verify.proof {DATA} {PROOF}", command("check", DATA, PROOF), again], note)

"""``certify`` on several files or folders: a report and a proof for each, and an index."""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NoReturn

from verify import interrupts
from verify.api.bundle import is_stronger
from verify.cli.console import failure, say
from verify.cli.output import finish
from verify.errors import InputError
from verify.report import write_report
from verify.report.folder import OutputFolder
from verify.report.pages.certify import reproduce
from verify.results.batch import BatchResult, Entry
from verify.results.certify import CertifyResult

INDEXES = ("index.html", "index.json")

# What is never data. Any other file in a folder is tried, so that no data is passed over for its name.
_NOT_DATA = ("proof.npz", ".html", ".json", ".md", ".pdf", ".png", ".py", ".svg", ".toml")
_COPIED = ("verdict", "sdp_optimal", "assurance", "n", "k", "value", "method", "found_by", "seconds")

Certify = Callable[[Path], CertifyResult]


def run_batch(
    paths: Sequence[Path], certify_one: Certify, *, out: Path | None, as_json: bool, listing: Path | None = None
) -> NoReturn:
    """Certify each file in turn, whatever came of the others, and exit with the gravest status.

    Ctrl-C keeps what is done, and leaves the remaining files undecided. ``listing`` is the community or partition
    file, which is not data even if it lies in one of the folders.
    """
    files, skipped = _expand(paths, listing)
    folder = None if out is None else OutputFolder(out)
    if folder is not None:
        folder.require_free(*INDEXES)
    entries = []
    names = {"index"}
    with interrupts.deferred():
        for place, path in enumerate(files, 1):
            entry = _stopped(path) if interrupts.received() else _attempt(path, certify_one, folder, names)
            say(f"[{place}/{len(files)}] {path}: {entry.verdict or entry.error}")
            entries.append(entry)
        result = BatchResult(entries, [str(path) for path in skipped])
        if folder is not None:
            _write_index(result, folder)
        finish(result, as_json=as_json)


def _expand(paths: Sequence[Path], listing: Path | None) -> tuple[list[Path], list[Path]]:
    """The files to certify, each once, and those of a folder that are not data. Subfolders are not entered."""
    files: dict[str, Path] = {}
    skipped = []
    for path in paths:
        is_folder = path.is_dir()
        for member in sorted(path.glob("[!.]*")) if is_folder else [path]:
            is_listing = listing is not None and member.resolve() == listing.resolve()
            if not is_folder or (member.is_file() and not is_listing and not member.name.lower().endswith(_NOT_DATA)):
                files.setdefault(os.path.realpath(member), member)
            else:
                skipped.append(member)
    if not files:
        raise InputError(f"there are no data files in {', '.join(map(str, paths))}")
    return list(files.values()), skipped


def _stopped(path: Path) -> Entry:
    return Entry(str(path), 3, error="stopped by Ctrl-C")


def _attempt(path: Path, certify_one: Certify, folder: OutputFolder | None, names: set[str]) -> Entry:
    try:
        result = certify_one(path)
        entry = Entry(str(path), result.exit_status, **{key: getattr(result, key) for key in _COPIED})
        return entry if folder is None else _save(result, entry, folder, names)
    except KeyboardInterrupt:
        return _stopped(path)
    except Exception as error:
        status, message = failure(error)
        return Entry(str(path), status, error=message)


def _save(result: CertifyResult, entry: Entry, folder: OutputFolder, names: set[str]) -> Entry:
    """Write under the first name that holds nothing, or only a result that this one supersedes."""
    about = _question(result)
    for attempt in count(1):
        name = Path(entry.file).stem + (f"-{attempt}" if attempt > 1 else "")
        report, proof = f"{name}.html", f"{name}.proof.npz"
        is_free = name.casefold() not in names and folder.is_free(report, about) and folder.is_free(proof, about)
        if is_free and not is_stronger(folder.path / proof, result.proof):
            break
    names.add(name.casefold())
    if result.proof is not None:
        folder.write(proof, result.proof.save, about)
    commands = reproduce(result, proof)
    folder.write(report, lambda path: write_report(result, path, reproduce=commands), about)
    return replace(entry, report=report, proof=None if result.proof is None else proof)


def _question(result: CertifyResult) -> str:
    """A hash of what was asked: of the data, and of the community or partition unless that was to be found."""
    subject = result.conclusion.subject
    given = None if result.found_by else (result.community, result.partition)
    asked = (subject.data.digest, subject.data.labels_digest, subject.terms, given)
    return hashlib.sha256(json.dumps(asked).encode()).hexdigest()


def _write_index(result: BatchResult, folder: OutputFolder) -> None:
    """The index also lists what earlier runs have left in the folder."""
    earlier = []
    if folder.owns("index.json"):
        rewritten = {entry.report for entry in result.results}
        entries = (Entry(**fields) for fields in json.loads((folder.path / "index.json").read_bytes())["results"])
        earlier = [entry for entry in entries if entry.report not in rewritten and folder.owns(entry.report or "")]
    index = replace(result, results=[*earlier, *result.results])
    for name in INDEXES:
        folder.write(name, lambda target: write_report(index, target))
    say(f"wrote the index to {folder.path / INDEXES[0]}")

"""``certify`` on several files or folders: a report and a proof for each, and an index."""

import os
import signal
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import NoReturn

from verify.cli.output import finish, say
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
    result = BatchResult([], [str(path) for path in skipped])
    with nullcontext() if out is None else OutputFolder(out) as folder, _noting_interrupts() as interrupts:
        if folder is not None:
            folder.require_free(*INDEXES)
        names = {"index"}
        for place, path in enumerate(files, 1):
            entry = _stopped(path) if interrupts else _attempt(path, certify_one, folder, names)
            say(f"[{place}/{len(files)}] {path}: {entry.verdict or entry.error}")
            result.results.append(entry)
        if folder is not None:
            for name in INDEXES:
                folder.write(name, lambda target: write_report(result, target))
            say(f"wrote the index to {folder.path / INDEXES[0]}")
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


@contextmanager
def _noting_interrupts() -> Iterator[list[int]]:
    """A search answers Ctrl-C with its best result, so the batch has to notice the signal for itself."""
    interrupts: list[int] = []

    def note(number: int, _frame: object) -> None:
        interrupts.append(number)
        raise KeyboardInterrupt

    previous = signal.signal(signal.SIGINT, note)
    try:
        yield interrupts
    finally:
        signal.signal(signal.SIGINT, previous)


def _stopped(path: Path) -> Entry:
    return Entry(str(path), 3, error="stopped by Ctrl-C")


def _attempt(path: Path, certify_one: Certify, folder: OutputFolder | None, names: set[str]) -> Entry:
    try:
        outputs = None if folder is None else _free_names(path, folder, names)
        result = certify_one(path)
        entry = Entry(str(path), result.exit_status, **{key: getattr(result, key) for key in _COPIED})
        return entry if folder is None or outputs is None else _save(result, entry, folder, *outputs)
    except KeyboardInterrupt:
        return _stopped(path)
    except InputError as error:
        return Entry(str(path), 2, error=str(error))
    except MemoryError:
        return Entry(str(path), 2, error="it needs more memory than is free")
    except Exception as error:
        traceback.print_exc()
        return Entry(str(path), 70, error=f"a fault of hcverify itself ({type(error).__name__})")


def _free_names(path: Path, folder: OutputFolder, names: set[str]) -> tuple[str, str]:
    """Names for the report and the proof that no other input has taken, in any case, and that are not the user's."""
    for attempt in count(1):
        name = path.stem if attempt == 1 else f"{path.stem}-{attempt}"
        report, proof = f"{name}.html", f"{name}.proof.npz"
        if name.casefold() not in names and folder.is_free(report) and folder.is_free(proof):
            break
    names.add(name.casefold())
    return report, proof


def _save(result: CertifyResult, entry: Entry, folder: OutputFolder, report: str, proof: str) -> Entry:
    folder.write(proof, None if result.proof is None else result.proof.save)
    folder.write(report, lambda path: write_report(result, path, reproduce=reproduce(result, folder.path / proof)))
    return replace(entry, report=report, proof=None if result.proof is None else proof)

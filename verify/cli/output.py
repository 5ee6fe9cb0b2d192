"""The end of a command: its files, its summary and its exit status. One that fails does not stop the others."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, NoReturn

from verify import interrupts
from verify.cli.console import is_terminal, say, show
from verify.errors import InputError
from verify.report import describe, json_text, terminal, write_report
from verify.report.document import Section
from verify.report.figures import write_figures
from verify.report.text import command, without_folders
from verify.results.common import Result, Saved
from verify.results.members import write_members

if TYPE_CHECKING:
    from verify.proof.format import Proof

_COMMANDS = {"inspection": "inspect", "solve_range": "solve"}


class Part(NamedTuple):
    """One of several answers in a result, with its own files."""

    result: Result
    proof: Path | None
    bundle: Path | None


def finish(
    result: Result,
    *,
    as_json: bool,
    report: Path | None = None,
    proof: Path | None = None,
    bundle: Path | None = None,
    export: Path | None = None,
    members: Path | None = None,
    figures: Path | None = None,
    parts: Sequence[Part] = (),
) -> NoReturn:
    """Write the files that were asked for, the proofs first; print the summary or the JSON object; and exit."""
    failures: list[InputError] = []

    @contextmanager
    def attempt() -> Iterator[None]:
        try:
            yield
        except InputError as error:
            failures.append(error)

    with interrupts.deferred():
        answers = [Part(result, proof, bundle), *parts]
        for part in answers:
            with attempt():
                _save_proof(part.result, part.proof)
        for part in answers:
            with attempt():
                _save_bundle(part.result, part.bundle)
        if members is not None:
            with attempt():
                write_members(result.member_rows(), members)  # type: ignore[attr-defined]
                say(f"wrote the members to {members}")
        if report is not None:
            with attempt():
                write_report(result, report, reproduce=_as_typed(result, proof))
                say(f"wrote the report to {report}")
        if figures is not None:
            with attempt():
                say(f"wrote {len(write_figures(result, figures))} figures to {figures}")
        for note in getattr(result, "notes", ()) if as_json else ():
            say(f"note: {note}")
        with attempt():
            show(json_text(result) if as_json else _summary(result))
    if export is not None:
        with attempt():
            _export(result, export)
    for failure in failures:
        say(f"error: {failure}")
    sys.exit(2 if failures else result.exit_status)


def _save_proof(result: Result, path: Path | None) -> None:
    if path is None:
        return
    proof: Proof | None = getattr(result, "proof", None)
    if proof is None:
        say(f"nothing was proved, so {path} was not written")
        return
    saved: Saved | None = getattr(result, "saved", None)
    if saved == Saved.KEPT_EARLIER:
        say(f"kept the earlier proof in {path}, which proves more")
        return
    try:
        if saved is None:
            _keep_stronger(proof, path)
            proof.save(path)
    except InputError as error:
        raise InputError(f"{error}. {_rescue(proof, path.name)}") from error
    say(f"wrote the proof to {path}")


def _keep_stronger(proof: Proof, path: Path) -> None:
    """Move aside an earlier proof that this one does not supersede."""
    from verify.api.bundle import is_stronger

    if is_stronger(path, proof):
        names = (path.with_stem(f"{path.stem}-earlier{number if number > 1 else ''}") for number in count(1))
        aside = next(name for name in names if not os.path.lexists(name))
        try:
            path.rename(aside)
        except OSError as error:
            raise InputError(f"cannot move the earlier {path} aside: {error.strerror}") from error
        say(f"the earlier {path} may prove more, and is kept as {aside}")


def _rescue(proof: Proof, name: str) -> str:
    try:
        path = Path(tempfile.mkdtemp(prefix="hcverify-")) / name[-100:]
        proof.save(path)
    except (OSError, InputError):
        return "Nor could it be written to the folder for temporary files."
    return f"The proof is in {path} instead."


def _save_bundle(result: Result, folder: Path | None) -> None:
    if folder is not None:
        from verify.api.bundle import write_bundle

        written = write_bundle(result, folder)
        say(f"wrote the bundle to {folder}" if written else f"kept the earlier bundle in {folder}, which proves more")


def _export(result: Result, path: Path) -> None:
    conclusion = getattr(result, "conclusion", None)
    if conclusion is None or conclusion.proof is None:
        say(f"nothing was proved, so {path} was not written")
        return
    from verify.api.export import export

    try:
        export(conclusion.subject.data, conclusion.proof, path)
    except InputError as error:
        raise InputError(f"the answer stands, but --export wrote nothing: {error}") from error
    say(f"exported the proof's matrices to {path}")


def _as_typed(result: Result, proof: Path | None) -> Section | None:
    """The command as it was typed, and the one that checks its proof. None leaves the page's own commands."""
    from verify.report.pages.common import check_command, reproduce_section

    words = list(map(without_folders, sys.argv[1:]))
    instance = getattr(result, "instance", None)
    if instance is None or words[:1] != [_COMMANDS.get(result.page, result.page)]:
        return None
    if result.page == "check" or getattr(result, "proof", None) is None:
        return reproduce_section([command(*words)])
    if proof is None:
        proof = Path("proof.npz")
        words = [words[0], "--proof", str(proof), *words[1:]]
    return reproduce_section([command(*words), check_command(instance, proof.name)])


def _summary(result: Result) -> str:
    colour = is_terminal(sys.stdout) and not os.environ.get("NO_COLOR")
    width = min(110, shutil.get_terminal_size((100, 24)).columns)
    return terminal.render(describe(result, brief=True), width=width, colour=colour)

"""A sweep's folder: which spec it belongs to, the journal of finished trials, and the files made from that."""

import json
import os
from pathlib import Path

from verify import __version__
from verify.errors import InputError
from verify.files import PathLike, write_text
from verify.report.folder import OutputFolder
from verify.study.sweep.spec import Spec
from verify.study.sweep.trial import Record

FORMAT = "hcverify-sweep"
# A spec of version 1 has one model, no formulas and no measures. The last version is the one written.
VERSIONS = (1, 2)
HEADER = "sweep.json"
JOURNAL = "journal.jsonl"
FIGURES = ("phase-diagram.png", "phase-diagram.svg", "phase-diagram.pdf")


class SweepFolder:
    """Making one refuses a folder that this sweep may not use, and writes nothing."""

    def __init__(self, path: PathLike, spec: Spec, *, resume: bool) -> None:
        self.path = Path(path)
        self._spec = spec
        tables = ["trials.csv", "timings.csv"]
        if spec.procedure.methods:
            tables.append("rates.csv" if spec.bisection is None else "thresholds.csv")
        if spec.procedure.measures:
            tables.append("measures.csv")
        output = OutputFolder(path)
        if os.path.lexists(self.path / HEADER):
            self._require_same_spec(resume)
        else:
            output.require_free(JOURNAL)
        output.require_free(*tables, *FIGURES)

    def _require_same_spec(self, resume: bool) -> None:
        try:
            header = json.loads((self.path / HEADER).read_bytes())
            stored = dict(header["spec"]) if header["format"] == FORMAT and header["version"] in VERSIONS else None
        except (OSError, ValueError, LookupError, TypeError):
            stored = None
        if stored is None:
            raise InputError(f"this release cannot read {self.path / HEADER}: choose another folder")
        changed = [key for key, value in self._spec.identity.items() if stored.get(key) != value]
        if changed:
            raise InputError(
                f"{self.path} holds the results of another spec, which differs in {', '.join(changed)}: "
                "choose another folder"
            )
        if self._spec.procedure.runs_user_code and not resume:
            raise InputError(
                f"{self.path} holds results of your own functions: pass resume=True if they have not changed, "
                "or choose another folder"
            )

    def finished(self) -> list[Record]:
        """The journal's records. A line that a kill cut short is no JSON, and its trial runs again."""
        path = self.path / JOURNAL
        lines = path.read_bytes().splitlines() if path.is_file() else []
        return [record for record in map(self._record, lines) if record is not None]

    def _record(self, line: bytes) -> Record | None:
        try:
            record = Record(**json.loads(line))
        except (ValueError, TypeError):
            return None
        points = self._spec.points
        is_asked = record.point in range(len(points)) and record.trial in range(points[int(record.point)].trials)
        return record if is_asked else None

    def begin(self) -> None:
        """Claim the folder, and end any line that was cut short."""
        if not (self.path / HEADER).exists():
            header = {"format": FORMAT, "version": VERSIONS[-1], "release": __version__, "spec": self._spec.identity}
            try:
                self.path.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise InputError(f"cannot write to {self.path}: {error.strerror}") from error
            write_text(self.path / HEADER, json.dumps(header) + "\n")
        else:
            self._append("")

    def add(self, record: Record) -> None:
        self._append(json.dumps(record._asdict(), separators=(",", ":")))

    def _append(self, line: str) -> None:
        try:
            with (self.path / JOURNAL).open("ab") as journal:
                journal.write(line.encode() + b"\n")
        except OSError as error:
            raise InputError(f"cannot write {self.path / JOURNAL}: {error.strerror}") from error

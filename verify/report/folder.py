"""A folder of output that may hold the user's own files too, which are never replaced."""

import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path

from verify.errors import InputError
from verify.files import PathLike, write_text

MANIFEST = ".hcverify-files.json"
VERSION = 1


class OutputFolder:
    """Replaces or removes a file only if its manifest shows that hcverify wrote it, and it has not changed since.

    The folder is made by the first ``write``, and the manifest is saved when the ``with`` block ends.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        nearest = next(folder for folder in (self.path, *self.path.absolute().parents) if os.path.lexists(folder))
        if not nearest.is_dir():
            raise InputError(f"cannot write to {path}: {nearest} is not a folder")
        if not os.access(nearest, os.W_OK):
            raise InputError(f"cannot write to {path}: {nearest} is read-only")
        self._hashes = _read_manifest(self.path / MANIFEST)

    def __enter__(self) -> "OutputFolder":
        return self

    def __exit__(self, *_: object) -> None:
        if self._hashes:
            write_text(self.path / MANIFEST, json.dumps({"version": VERSION, "sha256": self._hashes}, indent=2) + "\n")

    def owns(self, name: str) -> bool:
        path = self.path / name
        return name in self._hashes and path.is_file() and not path.is_symlink() and self._hashes[name] == _hash(path)

    def is_free(self, name: str) -> bool:
        return not os.path.lexists(self.path / name) or self.owns(name)

    def require_free(self, *names: str) -> None:
        for name in names:
            if not self.is_free(name):
                raise InputError(f"{self.path / name} would be lost: move it, or choose another folder")

    def write(self, name: str, save: Callable[[Path], None] | None) -> None:
        """Have ``save`` write the file. With None, remove what an earlier run left under that name."""
        self.require_free(name)
        path = self.path / name
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            if save is None:
                path.unlink(missing_ok=True)
                self._hashes.pop(name, None)
                return
        except OSError as error:
            raise InputError(f"cannot write to {self.path}: {error.strerror}") from error
        save(path)
        self._hashes[name] = _hash(path)


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_manifest(path: Path) -> dict[str, str]:
    if not os.path.lexists(path):
        return {}
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["version"] == VERSION:
            return dict(manifest["sha256"])
    except (OSError, ValueError, LookupError, TypeError):
        pass
    raise InputError(f"this release cannot read {path}: choose another folder")

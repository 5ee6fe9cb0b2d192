"""A folder of output that may hold the user's own files too, which are never replaced."""

import hashlib
import json
import os
import secrets
from collections.abc import Callable
from functools import partial
from pathlib import Path

from verify.errors import InputError
from verify.files import PathLike, write_text

MANIFEST = ".hcverify-files.json"
VERSION = 1


class OutputFolder:
    """Replaces or removes a file only if its manifest shows that hcverify wrote it, and it has not changed since.

    The manifest learns of each file before it is in place, so a run that is killed at any moment disowns nothing.
    """

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        nearest = next(folder for folder in (self.path, *self.path.absolute().parents) if os.path.lexists(folder))
        if not nearest.is_dir():
            raise InputError(f"cannot write to {path}: {nearest} is not a folder")
        if not os.access(nearest, os.W_OK):
            raise InputError(f"cannot write to {path}: {nearest} is read-only")
        self._hashes, self._replaced, self._about = _read_manifest(self.path / MANIFEST)

    def owns(self, name: str) -> bool:
        path = self.path / name
        is_listed = name in self._hashes and path.is_file() and not path.is_symlink()
        return is_listed and _hash(path) in (self._hashes[name], self._replaced.get(name))

    def is_free(self, name: str, about: str | None = None) -> bool:
        """With ``about``, a file that was written about anything else is not free either."""
        is_superseded = about is None or self._about.get(name) == about
        return not os.path.lexists(self.path / name) or (is_superseded and self.owns(name))

    def require_free(self, *names: str) -> None:
        for name in names:
            if not self.is_free(name):
                raise InputError(f"{self.path / name} would be lost: move it, or choose another folder")

    def write(self, name: str, save: Callable[[Path], object], about: str | None = None) -> None:
        """Have ``save`` write the file, and the folder if need be."""
        self.require_free(name)
        path = self.path / name
        draft = self.path / f".hcverify-{secrets.token_hex(6)}{path.suffix}"
        try:
            self.path.mkdir(parents=True, exist_ok=True)
            save(draft)
            self._replaced |= {name: _hash(path)} if path.exists() else {}
            self._hashes[name] = _hash(draft)
            self._about |= {} if about is None else {name: about}
            manifest = {"version": VERSION, "sha256": self._hashes, "replaced": self._replaced, "about": self._about}
            write_text(self.path / MANIFEST, json.dumps(manifest, indent=2) + "\n")
            draft.replace(path)
            self._replaced.pop(name, None)
        except OSError as error:
            raise InputError(f"cannot write to {self.path}: {error.strerror}") from error
        except InputError as error:
            raise InputError(str(error).replace(draft.name, name)) from error
        finally:
            draft.unlink(missing_ok=True)

    def write_bytes(self, name: str, contents: bytes) -> None:
        self.write(name, partial(Path.write_bytes, data=contents))


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read_manifest(path: Path) -> list[dict[str, str]]:
    if not os.path.lexists(path):
        return [{}, {}, {}]
    try:
        manifest = json.loads(path.read_bytes())
        if manifest["version"] == VERSION:
            return [dict(manifest["sha256"]), dict(manifest.get("replaced", {})), dict(manifest.get("about", {}))]
    except (OSError, ValueError, LookupError, TypeError):
        pass
    raise InputError(f"this release cannot read {path}: choose another folder")

"""Reading an untrusted .npz file: no pickles, and no allocation that the file does not justify."""

import math
import tokenize
import zipfile
import zlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from verify.errors import InputError
from verify.files import PathLike
from verify.limits import fits_in_memory

_MAX_MEMBERS = 1000
# What zipfile and numpy.lib.format raise on a damaged file.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, tokenize.TokenError, SyntaxError, EOFError, OSError),
    *(ValueError, TypeError, LookupError, OverflowError, RuntimeError, MemoryError),
)


class MalformedArchive(InputError):
    """The file is not a sound .npz file. The message says why, without naming the file."""


def read_arrays(path: PathLike, *, max_bytes: int | None = None) -> dict[str, NDArray]:
    """The arrays in the file at ``path``, by name. Together they may take ``max_bytes``, and must fit in memory."""
    try:
        file = Path(path).open("rb")  # noqa: SIM115 - only a failure to open is the user's mistake
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            members = archive.infolist()
            size = sum(member.file_size for member in members)
            _expect(len(members) <= _MAX_MEMBERS, "it holds too many arrays")
            _expect((max_bytes is None or size <= max_bytes) and fits_in_memory(size), f"it inflates to {size:,} bytes")
            arrays = {member.filename.removesuffix(".npy"): _read_member(archive, member) for member in members}
    except MalformedArchive:
        raise
    except _DAMAGE as error:
        raise MalformedArchive(f"it is not a whole .npz file ({error})") from error
    _expect(len(arrays) == len(members), "it holds two arrays of one name")
    return arrays


def _expect(condition: bool, reason: str) -> None:
    if not condition:
        raise MalformedArchive(reason)


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> NDArray:
    name = member.filename
    _expect(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), f"{name!r} has an unknown compression")
    with archive.open(member) as file:
        _expect(np.lib.format.read_magic(file) == (1, 0), f"{name!r} is not in version 1.0 of the .npy format")
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        _expect(not dtype.hasobject and dtype.itemsize > 0, f"{name!r} holds pickled or empty objects")
        _expect(math.prod(shape) * dtype.itemsize == member.file_size - file.tell(), f"{name!r} declares a wrong size")
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)

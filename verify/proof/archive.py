"""Reading an untrusted .npz file: no pickles, and no allocation that the file's size does not justify."""

import math
import tokenize
import zipfile
import zlib
from pathlib import Path

import numpy as np

from verify.errors import InputError, Rejected, require
from verify.files import PathLike
from verify.instance import Array
from verify.limits import fits_in_memory

_FREE_BYTES = 2**26
_MAX_INFLATION = 20
_MAX_MEMBERS = 1000
_DTYPES = {np.dtype(code) for code in ("u1", "i1", "<u2", "<i2", "<u4", "<i4", "<i8", "<f4", "<f8")}
# What zipfile and numpy.lib.format raise on a damaged file.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, tokenize.TokenError, SyntaxError, EOFError, OSError),
    *(ValueError, TypeError, LookupError, OverflowError, RuntimeError),
)


def read_arrays(path: PathLike) -> dict[str, Array]:
    """The arrays in the file at ``path``, by name."""
    try:
        file = Path(path).open("rb")  # noqa: SIM115 - only a failure to open is the user's mistake
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    try:
        with file, zipfile.ZipFile(file) as archive:
            members = archive.infolist()
            size = sum(member.file_size for member in members)
            require(len(members) <= _MAX_MEMBERS, "the proof holds too many arrays")
            require(size <= _FREE_BYTES + _MAX_INFLATION * Path(path).stat().st_size, "the proof inflates too far")
            require(fits_in_memory(size), "the proof is larger than the free memory")
            arrays = {member.filename.removesuffix(".npy"): _read_member(archive, member) for member in members}
    except Rejected:
        raise
    except _DAMAGE as error:
        raise Rejected(f"the proof is not a whole .npz file ({error})") from error
    require(len(arrays) == len(members), "the proof holds two arrays of one name")
    return arrays


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Array:
    name = member.filename
    require(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED), f"{name!r} has an unknown compression")
    with archive.open(member) as file:
        require(np.lib.format.read_magic(file) == (1, 0), f"{name!r} is not in version 1.0 of the .npy format")
        shape, _, dtype = np.lib.format.read_array_header_1_0(file)
        require(dtype in _DTYPES, f"{name!r} does not hold plain numbers")
        require(math.prod(shape) * dtype.itemsize == member.file_size - file.tell(), f"{name!r} declares a wrong size")
        file.seek(0)
        return np.lib.format.read_array(file, allow_pickle=False)

"""Random changes to a valid proof or its data, and the test that what is still accepted is true."""

import io
import json
import tempfile
import zipfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.sparse import csr_array

from verify.api.check import CLAIMS, check
from verify.exact.checker import check_proof as check_exactly
from verify.instance import Instance
from verify.proof.checker import check_proof
from verify.proof.format import Proof, Step
from verify.search.tree import with_leaves
from verify.study.selftest import truth
from verify.study.selftest.cases import ENUMERATED_ROWS, mirrored

T = TypeVar("T")
Arrays = dict[str, NDArray]

PARTS = ("arrays", "header", "subject", "data", "bytes")

_FLOATS = (0.0, -0.0, 1.0, -1.0, -1e-12, 5e-324, 1e-300, 2.0**70, -(2.0**70), 1e300, -1e300, np.inf, -np.inf, np.nan)
_INTEGERS = (0, 1, -1, 2, 127, 255, 2200, -2200, 2**31, 2**62, 2**63 - 1, -(2**63))
_TYPES = ("f2", "f4", "f8", ">f8", "g", "i1", "u1", "i8", ">i4", "u8", "c16", "?", "U3", "M8[s]", "O")
_JSON: tuple[Any, ...] = (None, True, 0, 1, -1, 10**30, 1.5, "", "\0", "tie.dual", [], [[]], {}, {"format": "x"})


def _pick(rng: Generator, choices: Sequence[T]) -> T:
    return choices[int(rng.integers(len(choices)))]


def _with_entry(array: NDArray, rng: Generator) -> NDArray:
    """One entry, or a few, nudged or made extreme."""
    whole = array.dtype.kind in "iu"
    flat = array.astype(np.int64 if whole else float).ravel()
    places = rng.integers(flat.size, size=_pick(rng, (1, 1, 3))) if flat.size else slice(0)
    old = flat[places]
    nudged = (old + 1, old - 1) if whole else (np.nextafter(old, _pick(rng, _FLOATS)), old * rng.uniform(0.5, 1.5))
    flat[places] = _pick(rng, (*nudged, -old, _pick(rng, _INTEGERS if whole else _FLOATS)))
    return flat.reshape(array.shape)


def _with_scale(array: NDArray, rng: Generator) -> NDArray:
    return np.asarray(array * _pick(rng, (0, 2, 100) if array.dtype.kind in "iu" else (0.5, 1.01, *_FLOATS)))


def _with_shape(array: NDArray, rng: Generator) -> NDArray:
    rows = np.atleast_1d(array)
    return _pick(rng, (rows[:-1], rows[1:], rows[:0], rows[::-1], rows.T, array[None], np.r_[rows, rows[-1:]]))


def _with_type(array: NDArray, rng: Generator) -> NDArray:
    return array.astype(_pick(rng, _TYPES))


def _changed(array: NDArray, rng: Generator) -> NDArray:
    changes: tuple[Callable[[NDArray, Generator], NDArray], ...] = (_with_scale, _with_shape, _with_type)
    return _pick(rng, changes + 3 * (_with_entry,))(array, rng)


def _alter_arrays(arrays: Arrays, rng: Generator) -> None:
    names = [name for name in arrays if "." in name] or ["header"]
    name, fate = _pick(rng, names), rng.integers(12)
    if fate == 0:
        del arrays[name]
    elif fate == 1:
        arrays[_pick(rng, [*names, "0.scale", "0.limit", "9.rows", "extra"])] = arrays[name]
    else:
        arrays[name] = _changed(arrays[name], rng)


def _with_altered_leaf(proof: Proof, rng: Generator) -> Proof:
    """One array of one leaf changed, or that leaf left out."""
    steps = list(proof.steps)
    index = _pick(rng, [index for index, step in enumerate(steps) if _has_leaves(step)])
    leaves = [leaf.arrays for leaf in steps[index].leaves()]
    place = int(rng.integers(len(leaves)))
    name = _pick(rng, list(leaves[place]))
    changed = _changed(leaves[place][name], rng)
    if rng.integers(12) and not changed.dtype.hasobject:
        leaves[place][name] = changed
    else:
        del leaves[place]
    steps[index] = with_leaves(steps[index], leaves)
    return replace(proof, steps=tuple(steps))


def _has_leaves(step: Step) -> bool:
    return "leaves" in step and step.leaf_count > 0


def _alter_header(arrays: Arrays, rng: Generator) -> None:
    header = json.loads(arrays["header"].tobytes())
    kinds = ("dual", "direction", "witness", "rival", "separation")
    kind = f"{_pick(rng, ('community', 'tie', 'partition', 'sparse'))}.{_pick(rng, kinds)}"
    steps = (header["steps"][::-1], header["steps"][:-1], [*header["steps"], kind], [kind, *header["steps"][1:]])
    changes = [("claim", _pick(rng, CLAIMS)), ("steps", _pick(rng, steps))] * 2
    key, value = _pick(rng, [*changes, (_pick(rng, list(header)), _pick(rng, _JSON))])
    arrays["header"] = np.frombuffer(json.dumps(header | {key: value}).encode(), np.uint8)


def _alter_subject(arrays: Arrays, n: int, rng: Generator) -> None:
    name = "partition" if "partition" in arrays else "community"
    old, swap, pair = arrays[name], np.arange(n), rng.integers(n, size=2)
    swap[pair] = pair[::-1]
    if name == "partition":
        changes = [old[swap], old[swap], rng.permutation(old), np.arange(n), 0 * old]
    else:
        changes = [np.sort(swap[old]), np.sort(rng.permutation(n)[: len(old)]), np.union1d(old, pair), np.arange(n)]
    arrays[name] = _pick(rng, [*changes, _changed(old, rng)])


def _altered_data(instance: Instance, rng: Generator) -> Instance:
    matrix = instance.dense.copy()
    size, (i, j) = np.abs(matrix).max() or 1.0, np.sort(rng.choice(instance.n, 2, replace=False))
    change = _pick(rng, (-1, 1)) * size * _pick(rng, (2.0**-52, 1e-6, 0.1, 1, 1, 10, 1e6))
    if rng.integers(4):
        matrix[i, j] += change
    else:
        matrix += change * rng.random(matrix.shape)
    matrix = mirrored(np.nan_to_num(matrix))
    return replace(instance, matrix=csr_array(matrix) if instance.is_sparse else matrix)


def _damaged(content: bytes, rng: Generator) -> bytes:
    at, byte = int(rng.integers(len(content))), _pick(rng, (rng.bytes(1), b"\0", b"\xff", b"9", b"-", b"("))
    head, tail = content[:at], content[at:]
    return _pick(rng, (head, head + tail[1:], head + byte + tail, *3 * [head + byte + tail[1:]]))


def _damaged_member(content: bytes, rng: Generator) -> bytes:
    """Damage inside a sound archive, which its checksums do not catch."""
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(result, "w") as target:
        victim = _pick(rng, source.namelist())
        for name in source.namelist():
            target.writestr(name, _damaged(source.read(name), rng) if name == victim else source.read(name))
    return result.getvalue()


def alter(instance: Instance, proof: Proof, part: str, rng: Generator, path: Path) -> Instance:
    """Write ``proof`` to ``path`` with one of ``PARTS`` changed, and give the data to check it against."""
    with np.errstate(all="ignore"):
        if part == "data":
            instance = _altered_data(instance, rng)
        if part == "arrays" and any(map(_has_leaves, proof.steps)) and rng.integers(3):
            _with_altered_leaf(proof, rng).save(path)
            return instance
        replace(proof, data=instance.digest).save(path)
        if part == "bytes":
            path.write_bytes(_pick(rng, (_damaged, _damaged_member))(path.read_bytes(), rng))
        elif part != "data":
            with np.load(path) as stored:
                arrays = dict(stored)
            if part == "subject":
                _alter_subject(arrays, instance.n, rng)
            else:
                (_alter_arrays if part == "arrays" else _alter_header)(arrays, rng)
            np.savez(path, **arrays)
    return instance


def hold_altered(instance: Instance, proof: Proof, rng: Generator, hold: Callable[[Instance, Path], bool]) -> int:
    """Alter each of ``PARTS`` in turn, and have ``hold`` judge the data and the file."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "proof.npz"
        for part in PARTS:
            hold(alter(instance, proof, part, rng, path), path)
    return len(PARTS)


def accepted_and_true(instance: Instance, path: Path) -> bool:
    """Whether either checker accepts the file. Raises ``Failure`` if what it then claims is found to be false."""
    by_floats, exactly = (check(instance, path, exact=exact).valid for exact in (False, True))
    if not (by_floats or exactly):
        return False
    proof = Proof.load(path)
    if by_floats:
        truth.hold_against_exact_checker(instance, check_proof(instance, proof)[1], proof)
    subject, facts = check_exactly(instance, proof)
    if instance.n <= ENUMERATED_ROWS:
        truth.hold_against_enumeration(subject, facts, proof)
    about = {"community": None, "partition": None} | {
        name: rows.astype(np.int64) for name, rows in proof.subject.arrays.items()
    }
    truth.hold_against_result(facts, truth.decide(replace(instance, **about)), proof)  # type: ignore[arg-type]
    return True

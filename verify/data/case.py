"""The case format: one .npz file with a matrix, its labels, and any community, partition and model.

docs/formats.md specifies it. A case is untrusted input, so every array is checked as it is read.
"""

from __future__ import annotations

import json
import math
from dataclasses import asdict, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from verify.data.forms import Table
from verify.data.labels import distinct_labels
from verify.data.models import SIGNALS
from verify.data.rules import apply_rules
from verify.data.storage import mirrored_sparse
from verify.errors import InputError
from verify.files import PathLike, atomic_write
from verify.instance import Array, Instance, Model
from verify.limits import require_sparse

if TYPE_CHECKING:
    from scipy.sparse import csr_array

HEADER = "hcverify_case"
VERSION = 1


def save_case(instance: Instance, path: PathLike) -> None:
    """Write ``instance`` so that ``load`` gives back the same matrix, labels, community, partition and model."""
    named = instance.labels.dtype == object
    header = {
        "version": VERSION,
        "n": instance.n,
        "labels": list(map(str, instance.labels.tolist())) if named else None,
        "notes": instance.notes,
        "model": None if instance.model is None else asdict(instance.model),
    }
    arrays: dict[str, Any] = {
        HEADER: np.frombuffer(json.dumps(header, allow_nan=False).encode(), np.uint8),
        "labels": None if named else instance.labels,
        "community": instance.community,
        "partition": instance.partition,
    }
    if isinstance(instance.matrix, np.ndarray):
        arrays["matrix"] = instance.matrix
    else:
        counts, columns, weights = map(np.concatenate, zip(*instance.upper_nonzeros(), strict=True))
        arrays |= {"counts": counts.astype("<i4"), "columns": columns.astype("<i4", copy=False)}
        arrays["weights"] = None if np.all(weights == 1) else weights
    # Deflating random floats saves little, and a large case would take many times longer to read.
    write = np.savez_compressed if not instance.is_sparse and instance.n <= 500 else np.savez
    with atomic_write(path) as file:
        write(file, **{name: array for name, array in arrays.items() if array is not None})


def case_from_arrays(arrays: dict[str, Array]) -> Instance:
    header = _header(arrays[HEADER])
    n = header["n"]
    require_sparse(n, 0)
    labels = _labels(header.get("labels"), arrays, n)
    if "matrix" in arrays:
        _expect(arrays["matrix"].shape == (n, n), "its matrix is not n x n")
        instance = apply_rules(Table(arrays["matrix"], labels), None)
    else:
        instance = Instance(_sparse_matrix(arrays, n), labels)
    return replace(
        instance,
        notes=(*header["notes"], *instance.notes),
        community=_community(_integers(arrays, "community"), n) if "community" in arrays else None,
        partition=_partition(_integers(arrays, "partition"), n) if "partition" in arrays else None,
        model=None if header.get("model") is None else _model(header["model"]),
    )


def _expect(condition: object, reason: str) -> None:
    if not condition:
        raise InputError(f"the case is damaged: {reason}")


def _header(stored: Array) -> dict[str, Any]:
    try:
        header = json.loads(stored.tobytes())
    except (ValueError, RecursionError):
        header = None
    _expect(isinstance(header, dict), "its header is not a JSON object")
    if header.get("version") != VERSION:
        raise InputError(
            f"it is a case of version {header.get('version')!r}, and this hcverify reads version {VERSION}"
        )
    _expect(type(header.get("n")) is int and header["n"] >= 1, "its n is not a positive integer")
    _expect(_is_texts(header.get("notes")), "its notes are not text")
    return dict(header)


def _is_texts(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _is_number(value: Any) -> bool:
    return (type(value) is float and math.isfinite(value)) or (type(value) is int and abs(value) < 2**1000)


def _integers(arrays: dict[str, Array], name: str) -> Array:
    array = arrays.get(name, np.empty(0))
    _expect(array.ndim == 1 and array.dtype.kind in "iu" and array.dtype != np.uint64, f"it has no integers {name!r}")
    return array


def _labels(names: Any, arrays: dict[str, Array], n: int) -> Array:
    if names is not None:
        _expect(_is_texts(names) and len(names) == n, "it does not have a label for each row")
        return distinct_labels(names)
    labels = _integers(arrays, "labels").astype(np.int64, copy=False)
    _expect(
        len(labels) == n and np.all(np.diff(np.sort(labels)) != 0), "it does not have a distinct label for each row"
    )
    return labels


def _sparse_matrix(arrays: dict[str, Array], n: int) -> csr_array:
    counts, columns = _integers(arrays, "counts"), _integers(arrays, "columns")
    require_sparse(n, len(columns))
    _expect(len(counts) == n and 0 <= counts.min() <= counts.max() < n, "it does not have a count for each row")
    starts = np.concatenate([[0], np.cumsum(counts, dtype=np.int64)])
    _expect(starts[-1] == len(columns), "its counts do not add up to its columns")
    rows = np.flatnonzero(counts)
    rising = np.ones(len(columns), dtype=bool)
    np.greater(columns[1:], columns[:-1], out=rising[1:])
    rising[starts[rows]] = columns[starts[rows]] > rows
    _expect(rising.all() and columns.max(initial=0) < n, "its columns do not rise from the diagonal to below n")
    weights = arrays.get("weights")
    if weights is None:
        return mirrored_sparse(starts, columns, np.ones(len(columns), np.int8))
    _expect(weights.dtype == np.float64 and weights.shape == columns.shape, "it does not have a float for each edge")
    _expect(np.isfinite(weights).all() and weights.all(), "a weight is zero, NaN or infinite")
    return mirrored_sparse(starts, columns, weights)


def _community(rows: Array, n: int) -> Array:
    rows = rows.astype(np.int64)
    _expect(len(rows) and rows[0] >= 0 and rows[-1] < n and np.all(rows[1:] > rows[:-1]), "its community is not rows")
    return rows


def _partition(blocks: Array, n: int) -> Array:
    _expect(len(blocks) == n and 0 <= blocks.min() <= blocks.max() < n, "its partition is not a block for each row")
    _expect(np.ptp(np.bincount(blocks)) == 0, "its blocks differ in size")
    return blocks.astype(np.int64)


def _model(stored: Any) -> Model:
    _expect(
        isinstance(stored, dict) and stored.keys() == {"name", "alpha", "beta", "parameters"}, "its model is not one"
    )
    model = Model(**stored)
    _expect(isinstance(model.name, str) and model.name in SIGNALS, "its model is unknown")
    _expect(_is_number(model.alpha) and _is_number(model.beta), "its model's means are not numbers")
    parameters = model.parameters
    _expect(
        isinstance(parameters, dict) and parameters.keys() >= {"n", "k", *SIGNALS[model.name]}, "its model lacks a part"
    )
    for name, value in parameters.items():
        described = model.name == "likelihood-ratio" and name in ("p", "q")
        _expect(isinstance(value, str) if described else _is_number(value), f"its model's {name!r} is not a number")
    return model

"""Communities and partitions, from files or from Python objects, as rows of an instance."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from verify.data.forms import counted
from verify.data.labels import respelled
from verify.data.text import naming
from verify.errors import InputError
from verify.instance import Array, Instance


def community_rows(instance: Instance, community: Any) -> Array:
    """The sorted rows of a community: a file of labels, the labels themselves, or a boolean mask of the rows."""
    if isinstance(community, str | os.PathLike):
        from verify.data.readers.vertex_lists import read_labels

        with naming(community):
            return community_rows(instance, read_labels(Path(community), _known(instance)))
    labels = _items(community, "a community is a file's path or a list of labels")
    if getattr(community, "ndim", 1) > 1:
        raise InputError("a community is one list or column of labels, not a table")
    if not labels:
        raise InputError("the community is empty")
    if all(isinstance(label, bool | np.bool_) for label in labels):
        if is_pandas(community) and any(labels):
            rows = indexed_rows(instance, community.index.tolist())
            if rows is not None:
                return np.sort(rows[np.array(labels)])
        if len(labels) != instance.n or not any(labels):
            raise InputError(f"a community's mask needs one entry for each of {instance.n} rows, and one that is true")
        return np.flatnonzero(labels)
    return np.sort(_rows(instance, labels))


def partition_blocks(instance: Instance, partition: Any) -> Array:
    """The block of each row, numbered from 0 in the order of the blocks' first rows.

    The partition is a file of ``label block`` lines, lists of labels, a mapping from labels to blocks, or the block
    of each row.
    """
    if isinstance(partition, str | os.PathLike):
        from verify.data.readers.vertex_lists import read_pairs

        with naming(partition):
            return _blocks(instance, read_pairs(Path(partition), _known(instance)))
    if hasattr(partition, "items"):
        return _blocks(instance, list(partition.items()))
    parts = _items(partition, "a partition is a file's path, lists of labels, or a mapping from labels to blocks")
    if all(map(_is_collection, parts)):
        lists = [list(part) for part in parts]
        blocks = _blocks(instance, [(label, block) for block, part in enumerate(lists) for label in part])
        _require_equal(list(map(len, lists)))
        return blocks
    if len(parts) != instance.n or any(map(_is_collection, parts)):
        raise InputError(f"a partition given as one list needs a block for each of the {instance.n} rows")
    return _blocks(instance, list(zip(instance.labels.tolist(), parts, strict=True)))


def is_pandas(value: object) -> bool:
    return hasattr(value, "iloc")


def is_default_index(index: list[Any]) -> bool:
    return index == list(range(len(index)))


def indexed_rows(instance: Instance, index: list[Any]) -> Array | None:
    """The rows that a pandas index names, or None for the default 0, 1, 2, ..., which stands for the data's order."""
    if not is_default_index(index):
        return _rows(instance, index)
    if _known(instance) == set(map(str, index)) and instance.labels.tolist() != index:
        raise InputError(
            "the index 0, 1, 2, ... could be labels or positions, as the data has those labels in another order: "
            "use .to_numpy() for positions, or .loc[verify.load(data).labels] for labels"
        )
    return None


def _known(instance: Instance) -> set[str]:
    return set(map(str, instance.labels.tolist()))


def _is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes) and getattr(value, "ndim", 1) > 0


def _items(collection: Any, expected: str) -> list[Any]:
    if not _is_collection(collection) or isinstance(collection, dict):
        raise InputError(f"{expected}, not {collection!r}")
    return list(collection.tolist() if isinstance(collection, np.ndarray) else collection)


def _rows(instance: Instance, labels: list[Any]) -> Array:
    if instance.labels.dtype != object and all(type(label) is int for label in labels):
        # Rows that are numbered in order need no table of all labels.
        first = int(instance.labels[0])
        rows = [label - first for label in labels]
        fits = len(set(rows)) == len(rows) and all(0 <= row < instance.n for row in rows)
        if fits and instance.labels[rows].tolist() == labels:
            return np.array(rows, dtype=np.int64)
    return instance.rows_of(respelled(list(map(str, labels)), list(map(str, instance.labels.tolist()))))


def _blocks(instance: Instance, pairs: list[tuple[Any, Any]]) -> Array:
    if any(_is_collection(block) for _, block in pairs):
        raise InputError("a partition given as a mapping goes from each label to its block")
    for label, block in pairs:
        if str(block) in ("None", "nan", "NaN", "NA", "<NA>"):
            raise InputError(f"the partition gives {label!r} no block")
    rows = _rows(instance, [label for label, _ in pairs])
    if len(rows) < instance.n:
        missing = instance.labels_of(np.setdiff1d(np.arange(instance.n), rows))
        raise InputError(f"the partition leaves out {counted(len(missing), 'label')}, such as {missing[0]!r}")
    names = [str(pairs[index][1]) for index in np.argsort(rows).tolist()]
    sizes = Counter(names)
    _require_equal([sizes[name] for name in sorted(sizes, key=lambda name: (len(name), name))])
    number = {name: index for index, name in enumerate(sizes)}
    return np.array([number[name] for name in names], dtype=np.int64)


def _require_equal(sizes: list[int]) -> None:
    if len(set(sizes)) > 1:
        tally = [f"{size} ({counted(count, 'block')})" for size, count in Counter(sizes).most_common(20)]
        listed = ", ".join(map(str, sizes) if len(sizes) <= 50 else tally)
        raise InputError(f"the blocks must be of equal size, and their sizes are {listed}")

"""The answer of ``info`` and ``generate``."""

from dataclasses import dataclass, field

import numpy as np

from verify.instance import Instance, Label, Model
from verify.results.common import DataResult


@dataclass(eq=False)
class InfoResult(DataResult):
    """The data as it was read.

    Attributes:
        total_weight: The sum over unordered pairs, in floating point.
        weight_range: The least and the greatest nonzero weight, if there is an edge.
        isolated: How many vertices have no edge.
        k: The size of a case's community, or of each of its blocks.
    """

    page = "info"
    keys = ("n", "edges", "total_weight", "format", "notes", "weight_range", "isolated", "first_labels", "sha256")
    optional_keys = ("k", "model")

    instance: Instance = field(repr=False)
    edges: int
    total_weight: float
    format: str
    weight_range: tuple[float, float] | None
    isolated: int
    first_labels: list[Label]
    sha256: str
    k: int | None
    model: Model | None

    @classmethod
    def of(cls, instance: Instance) -> "InfoResult":
        matrix = instance.matrix
        with np.errstate(over="ignore", invalid="ignore"):
            runs = [(run.sum(), run.min(), run.max()) for _, _, run in instance.upper_nonzeros() if run.size]
            sums, lows, highs = np.reshape(runs, (-1, 3)).T
            total = float(sums.sum())
        linked = matrix.any(axis=1) if isinstance(matrix, np.ndarray) else np.diff(matrix.indptr)
        k = None if instance.community is None else len(instance.community)
        return cls(
            instance,
            edges=instance.edges,
            total_weight=total,
            format=instance.format,
            weight_range=(float(lows.min()), float(highs.max())) if runs else None,
            isolated=instance.n - int(np.count_nonzero(linked)),
            first_labels=instance.labels[:10].tolist(),
            sha256=instance.digest,
            k=k if instance.partition is None else int(np.count_nonzero(instance.partition == 0)),
            model=instance.model,
        )

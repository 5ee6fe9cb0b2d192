"""``certify`` for a partition into blocks of one size, given or found."""

from collections.abc import Iterator

import numpy as np

from verify.arrays import Rows, rows_by_block
from verify.budget import Budget, Stop
from verify.instance import Instance
from verify.limits import require_dense
from verify.problems.partition.data import blocks_of, working_matrix
from verify.problems.partition.decide import search_partition
from verify.problems.partition.figures import ANATOMIES, diagnose
from verify.problems.partition.finder import find_partition
from verify.problems.partition.sparse_data import find_sparse, takes_sparse_path
from verify.problems.partition.theorem7 import attempt_theorem7
from verify.problems.recovery import Recovery
from verify.proof.evidence import Evidence
from verify.proof.subjects.partition import Partition
from verify.results.certify import Construction
from verify.search.found import Found
from verify.search.pace import CHECK_COST, Copies, affordable, fits_dense
from verify.search.units import Units

_MAX_REPLACEMENTS = 3


def in_order(blocks: Rows) -> Rows:
    """The same partition, with its blocks numbered in the order of their first rows."""
    groups = rows_by_block(blocks)
    return blocks_of(groups[np.argsort(groups[:, 0])])


def find_blocks(instance: Instance, count: int, budget: Budget) -> Rows | None:
    """The block of each row of a heavy partition into ``count`` blocks. None if there is no time to look."""
    if takes_sparse_path(instance, count):
        return find_sparse(instance, count, budget)
    require_dense(instance.n, Copies.PARTITION)
    if not affordable(budget, instance.n, CHECK_COST):
        return None
    return find_partition(working_matrix(instance, Units.typical(instance), np.arange(instance.n)), count, budget)


class PartitionRecovery(Recovery[Partition]):
    constructions = ("theorem7",)
    anatomies = ANATOMIES
    spectral_kinds = ("partition.dual", "partition.direction", "partition.witness")
    diagnose = staticmethod(diagnose)

    def __init__(self) -> None:
        self._replacements = 0

    def find(self, subject: Partition, budget: Budget) -> Iterator[Found]:
        n = subject.n
        if subject.k in (1, n):
            yield Found(subject.blocks, "the number of blocks alone")
            return
        if (blocks := find_blocks(subject.instance, n // subject.k, budget)) is not None:
            yield Found(in_order(blocks), "the best assignment" if subject.k == 2 else "spectral clustering")

    def search(
        self, evidence: Evidence[Partition], budget: Budget, margin_tol: float | None, *, seeking: bool
    ) -> Found | None:
        seeking = seeking and self._replacements < _MAX_REPLACEMENTS
        heavier = search_partition(evidence, budget, margin_tol, seeking=seeking)
        if heavier is None or not seeking or not budget.allows():
            return None
        self._replacements += 1
        return Found(in_order(heavier), "rounding and local search")

    def construct(self, name: str, evidence: Evidence[Partition], budget: Budget) -> Construction:
        return attempt_theorem7(evidence, budget)

    def why_unsettled(self, subject: Partition) -> Stop:
        is_general = len(subject.groups) == 2 or fits_dense(subject.n, Copies.PARTITION)
        return Stop.MARGIN_NEAR_ZERO if is_general else Stop.NO_SPARSE_PROOF

"""From the options that pose a question to its terms. ``solve`` and ``check`` read them in the same way."""

import math
import os
from collections.abc import Iterable
from numbers import Integral
from typing import NamedTuple

import numpy as np

from verify.arrays import Rows
from verify.case import is_case
from verify.data.members import community_rows, listed_rows
from verify.decimals import as_typed_number
from verify.errors import InputError, option, whole_number
from verify.instance import Instance
from verify.outcomes import Objective
from verify.reading import Reading

Size = int | tuple[int, int]
"""K, or the rows and the columns of a block."""

_RANGES = {"resolution": (0, math.inf), "baseline": (-math.inf, math.inf), "within": (0, 1)}


def is_block(k: object) -> bool:
    """A pair is rows by columns. Several sizes are a list or a range."""
    return isinstance(k, tuple) and len(k) == 2 and all(isinstance(side, Integral) for side in k)


def is_several(k: object) -> bool:
    return isinstance(k, Iterable) and not (isinstance(k, str) or is_block(k)) and getattr(k, "ndim", 1) > 0


def reading_for(data: object, k: object, reading: Reading) -> Reading:
    """Rows by columns imply bipartite data. A case or an instance says for itself what it is."""
    is_read = isinstance(data, Instance) or (isinstance(data, str | os.PathLike) and is_case(data))
    if not is_block(k) or is_read:
        return reading
    if reading.get("bipartite") is False:
        raise InputError(f"a size of rows by columns contradicts {option('bipartite', False)}")
    return reading | {"bipartite": True}


def checked_size(instance: Instance, k: object) -> Size:
    if not isinstance(k, tuple):
        return whole_number("K", k, 1, instance.n)
    if instance.row_count is None:
        raise InputError(f"a size of rows by columns needs data that was read with {option('bipartite', True)}")
    rows = whole_number("the number of rows", k[0], 1, instance.row_count)
    return rows, whole_number("the number of columns", k[1], 1, instance.n - instance.row_count)


def given_rows(instance: Instance, community: object, group: str | None, reading: Reading) -> Rows | None:
    """The rows of the user's own set, if they gave one."""
    return None if community is None else community_rows(instance, community, group=group, header=reading.get("header"))


class Asked(NamedTuple):
    """The options of a question beside its size, as the user gave them."""

    objective: str | None = None
    resolution: float | None = None
    include: object = None
    exclude: object = None
    keep: int | None = None
    within: float | None = None
    baseline: float | None = None

    def terms(self, instance: Instance, given: Rows | None) -> dict[str, object]:
        """Those that were given, in the form of ``Subject.terms``. ``keep`` is about ``given``, or a case's own set."""
        terms: dict[str, object] = {}
        if self.objective is not None:
            if self.objective not in tuple(Objective):
                raise InputError(f"there is no objective {self.objective!r}: choose from {', '.join(Objective)}")
            terms["objective"] = Objective(self.objective)
        for name, (least, most) in _RANGES.items():
            if (number := getattr(self, name)) is not None:
                terms[name] = as_typed_number(name, number, least=least, most=most)
        for name, labels in (("include", self.include), ("exclude", self.exclude)):
            if labels is not None:
                terms[name] = np.sort(listed_rows(instance, labels)).tolist()
        if self.keep is not None:
            near = instance.community if given is None else given
            if near is None:
                raise InputError(f"{option('keep')} needs your set: give {option('community', 'FILE')}")
            terms["keep"] = (whole_number("keep", self.keep, 0, len(near)), near.tolist()) if self.keep else None
        return terms

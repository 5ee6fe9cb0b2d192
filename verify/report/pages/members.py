"""Who is in a group and why: each member's weight to it, and the outsiders who come nearest."""

import numpy as np

from verify.arrays import Rows, complement
from verify.instance import Instance
from verify.report.document import Block, Paragraph, Section, Table
from verify.report.pictures.matrix import matrix_picture, named_picture
from verify.report.pictures.neighbourhood import is_drawable, neighbourhood_picture
from verify.results.members import weights_to

_LISTED_MEMBERS = 200
_LISTED_OUTSIDERS = 10
_NAMED_MEMBERS = 30
_NAMED_OUTSIDERS = 5


def section(instance: Instance, members: Rows, *, least: bool = False) -> Section:
    """With ``least``, a low weight is what holds a member in the group."""
    weights = weights_to(instance, members)
    inside, outside = _ranked(instance, members, least)
    blocks: list[Block] = []
    if len(inside) > _LISTED_MEMBERS:
        blocks.append(Paragraph(f"These are the {_LISTED_MEMBERS} weakest members. --members writes them all."))
    for name, rows in (("Member", inside[-_LISTED_MEMBERS:]), ("Nearest outsider", outside[:_LISTED_OUTSIDERS])):
        table = list(zip(map(str, instance.labels_of(rows)), weights[rows].tolist(), strict=True))
        blocks += [Table((name, "Weight to the group"), table)] if table else []
    return Section("Who is in the group, and who is nearly", blocks)


def pictures(instance: Instance, groups: Rows | list[Rows], *, least: bool = False) -> list[Block]:
    """The whole matrix and, for one group, that group from close by."""
    shown: list[Block] = [matrix_picture(instance, groups)]
    if len(groups) == 1 and len(groups[0]) <= _NAMED_MEMBERS:
        inside, outside = _ranked(instance, groups[0], least)
        shown.append(named_picture(instance, inside, outside[:_NAMED_OUTSIDERS]))
    if len(groups) == 1 and is_drawable(instance, groups[0]):
        shown.append(neighbourhood_picture(instance, groups[0]))
    return shown


def _ranked(instance: Instance, members: Rows, least: bool) -> tuple[Rows, Rows]:
    """The members and the outsiders, the most strongly attached first."""
    weakness = weights_to(instance, members) * (1 if least else -1)
    outsiders = complement(members, instance.n)
    inside, outside = (rows[np.argsort(weakness[rows], kind="stable")] for rows in (members, outsiders))
    return inside, outside

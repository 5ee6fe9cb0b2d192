"""Deciding recovery where the margin is exactly zero, by facial reduction.

Each round finds a semidefinite matrix that vanishes on every optimum of (3), first in floats and then exactly. The rounds
end with the line of xi, which proves recovery, or with a face whose interior holds another optimum.
"""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from verify.budget import Budget
from verify.limits import fits_in_memory
from verify.proof.tie import MAX_ROUNDS
from verify.search.evidence import Evidence
from verify.search.recovery.clique import clique_polyhedron
from verify.search.recovery.polyhedron import CommunityPolyhedron
from verify.search.recovery.singular.face import Face, Round
from verify.search.recovery.singular.interior import MAX_DIMENSION, interior_rounds, interior_witness
from verify.search.recovery.singular.splitting import splitting_rounds
from verify.search.units import choose_frame

METHOD = "facial-reduction"

_BYTES_PER_ENTRY = 400
_GUESSES = 4
_NEGLIGIBLE = (1e-7, 1e-3)
_NO_CLIPPING = 2.0**60


def settle_tie(evidence: Evidence, budget: Budget) -> None:
    """Add exact steps to ``evidence`` about a community of 2 to n - 1 vertices whose margin seems to be zero."""
    subject = evidence.subject
    if not fits_in_memory(_BYTES_PER_ENTRY * subject.n**2):
        return
    face = Face(subject, choose_frame(subject.instance))
    while not evidence.settled and len(face.rounds) < MAX_ROUNDS:
        narrower = _next_face(face, evidence, budget)
        if narrower is None or (face.rounds and narrower.dimension == face.dimension):
            break
        face = narrower
    if face.rounds and not evidence.settled and face.dimension <= MAX_DIMENSION and budget.allows():
        if (witness := interior_witness(face)) is not None:
            evidence.offer(witness, METHOD)


def _next_face(face: Face, evidence: Evidence, budget: Budget) -> Face | None:
    """The face after one more round that the checker accepts."""
    for guess in islice(_guesses(face, evidence, budget), _GUESSES):
        for negligible in _NEGLIGIBLE:
            narrower = face.narrowed(guess, negligible)
            if narrower is not None and evidence.offer(narrower.step(), METHOD):
                return narrower
    return None


def _guesses(face: Face, evidence: Evidence, budget: Budget) -> Iterator[Round]:
    subject = face.subject
    rivals = [step.arrays["rows"] for step in evidence.steps if step.kind == "community.rival"]
    kernel = face.coordinates([subject.members, *rivals])
    if face.dimension <= MAX_DIMENSION:
        yield from interior_rounds(face, kernel, budget)
    elif not face.rounds:
        polyhedron = CommunityPolyhedron(subject, face.frame, _NO_CLIPPING)
        yield from splitting_rounds(face, polyhedron, kernel, budget)

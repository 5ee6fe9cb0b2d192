"""The step of docs/proofs/bound.md."""

from verify.exact.bound.tree import tree
from verify.proof.claims import Rule

RULES: dict[str, Rule] = {"tree": tree}

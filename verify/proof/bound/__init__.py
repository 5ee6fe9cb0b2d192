"""Bounds on the value of every K-set, from a branch-and-bound tree. docs/proofs/bound.md specifies the step."""

from verify.proof.bound.tree import check_tree

RULES = {"tree": check_tree}

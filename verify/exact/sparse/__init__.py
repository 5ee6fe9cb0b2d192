"""The steps of docs/proofs/sparse.md. Where the first checker tests a matrix at random, this one decides it."""

from verify.exact.sparse.certificate import dominance, dual
from verify.exact.sparse.refutation import spread, vector
from verify.proof.claims import Rule

RULES: dict[str, Rule] = {"dominance": dominance, "dual": dual, "vector": vector, "spread": spread}

"""The steps about one community that need no n x n matrix. docs/proofs/sparse.md specifies them."""

from verify.proof.sparse.directions import check_spread, check_vector
from verify.proof.sparse.dual import check_dominance, check_dual

RULES = {"dominance": check_dominance, "dual": check_dual, "vector": check_vector, "spread": check_spread}

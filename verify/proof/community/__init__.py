"""The steps that decide whether (3) recovers one community. docs/proofs/community.md specifies them."""

from verify.proof.community.counting import check_rival, check_separation
from verify.proof.community.direction import check_direction
from verify.proof.community.dual import check_dual
from verify.proof.community.witness import check_witness

RULES = {
    "separation": check_separation,
    "rival": check_rival,
    "dual": check_dual,
    "direction": check_direction,
    "witness": check_witness,
}

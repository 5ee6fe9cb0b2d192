"""The certificate or the feasible point of (3) that a step stands for, whatever its kind."""

from collections.abc import Callable

from verify.exact import community, tie
from verify.exact.community import Point, Slack
from verify.proof.claims import Subject
from verify.proof.format import Step

SLACKS: dict[str, Callable[[Subject, Step], Slack]] = {
    "community.dual": community.slack,
    "tie.dual": tie.first_slack,
}
POINTS: dict[str, Callable[[Subject, Step], Point]] = {
    "community.witness": community.witness_of,
    "tie.witness": tie.witness_of,
}

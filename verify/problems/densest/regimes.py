"""How a round of the relaxation moves. The numbers were fitted to the time on random graphs, and affect speed alone."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Regime:
    """The settings of one round.

    Attributes:
        momentum: The share of its velocity that V keeps at each step.
        memory: The multipliers answer each violation less this share of the last. Near 1 they hardly drift.
        stride: The length of the steps, beside that which is stable in any round.
        faint: A column of V with less than this squared length is not in use.
        spare_columns: V keeps so many faint columns, from which its rank can grow.
        new_columns: V gains so many columns, in the directions in which the Lagrangian rises most.
    """

    momentum: float
    memory: float
    stride: float
    faint: float
    spare_columns: int
    new_columns: int = 0


TRIANGLES = Regime(momentum=0.857, memory=0.946, stride=1.0, faint=0.0007, spare_columns=8)
# Wide cuts keep moving the optimum, so the multipliers and the rank must be quicker to follow.
WIDE_CUTS = Regime(momentum=0.87, memory=0.91, stride=1.06, faint=0.0045, spare_columns=5)
# V converges under multipliers that stand nearly still. That leaves the Lagrangian nearly semidefinite.
SETTLING = Regime(momentum=0.895, memory=0.985, stride=1.8, faint=0.0006, spare_columns=0, new_columns=4)

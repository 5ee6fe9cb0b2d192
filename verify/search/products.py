"""The pace of a search that only multiplies by a large matrix."""

import math
from typing import TYPE_CHECKING

import numpy as np

from verify.arrays import Floats
from verify.budget import Budget
from verify.search.pace import allows, quickest_time
from verify.search.spectrum import lanczos

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from verify.proof.arithmetic.randomised import Operator

# In products with the data: a step of Lanczos or of conjugate gradients, and the hashing that follows the search.
ITERATION_COST = 1.5
_CLOSING_COST = 20.0
_LANCZOS_STEPS = (12, 48, 192, 768)
# The randomised test is allowed so many times the iterations that it seems to need, and so many more.
_ITERATIONS_FACTOR = 3
_SPARE_ITERATIONS = 50


class Products:
    """Costs are in products of the data with a vector."""

    def __init__(self, matrix: "Floats | csr_array", budget: Budget) -> None:
        self.n = int(matrix.shape[0])
        self.budget = budget
        self._entries = matrix.size + self.n
        self._seconds = quickest_time(lambda: matrix @ np.ones(self.n))

    def affords(self, products: float) -> bool:
        return allows(self.budget, (products + _CLOSING_COST) * self._seconds)

    def rehearse(self, operator: "Operator") -> tuple[float, int | None]:
        """An estimate of the least eigenvalue and, if that is positive and there is time, the test's ``iterations``."""
        cost = max(1.0, (operator.matrix.nnz + 2 * operator.left.nnz) / self._entries)
        start = np.random.default_rng(0).standard_normal(self.n)
        for steps in _LANCZOS_STEPS:
            if not self.affords(steps * cost * ITERATION_COST):
                return -math.inf, None
            values, errors = lanczos(operator.times, start, steps)
            if not 0 < values[0] < 2 * errors[0]:
                break
        least = values[0] - errors[0] if values[0] <= 0 else max(values[0] - errors[0], values[0] / 2)
        return float(least), self.iterations(least, values[-1] + errors[-1], cost) if least > 0 else None

    def iterations(self, least: float, greatest: float, cost: float = 1.0) -> int | None:
        """Iterations that are ample for the randomised test on such a spectrum. None if there is no time for it."""
        from verify.proof.arithmetic.randomised import MAX_ITERATIONS, THRESHOLD, TRIALS

        needed = math.sqrt(greatest / least) / 2 * math.log(2 * math.sqrt(self.n) / THRESHOLD)
        if needed > MAX_ITERATIONS or not self.affords(TRIALS * needed * cost * ITERATION_COST):
            return None
        return min(int(_ITERATIONS_FACTOR * needed) + _SPARE_ITERATIONS, MAX_ITERATIONS)

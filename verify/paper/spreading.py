"""The feasible points of (6) behind Lemmas 3 and 4, and Remark 7's matrix.

Each is I/m on the diagonal, and spreads a - 1 over the other entries in proportion to a nonnegative pattern. That
meets every constraint of (6) but semidefiniteness, which holds up to some largest a.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from verify.arrays import Floats, complement
from verify.budget import DEFAULT_TIME_LIMIT, Budget
from verify.errors import InputError, whole_number
from verify.paper.arguments import ROUNDING, Members, as_budget, as_members, as_number, as_weights
from verify.search.pace import affordable
from verify.search.spectrum import least_eigenvalue
from verify.search.units import off_diagonal

# A pattern for each parameter from 0, where it is uniform, to 1, where it leans most to the heavy pairs.
Family = Callable[[float], Floats]

# Each trial costs an eigenvalue. Tuned on Gaussian and Bernoulli noise among 60 to 200 outsiders.
_TRIALS = 18
_PARAMETER_TOLERANCE = 5e-4
# In Cholesky factorisations: a trial, and then building the best matrix and having it checked.
_TRIAL_AND_REST_COST = 40.0


@dataclass(frozen=True)
class Spread:
    """A matrix U of trace 1 and total ``a``, with <M, U> and the tau or gamma that it was built from."""

    U: Floats
    a: float
    parameter: float
    value: float

    @property
    def least_eigenvalue(self) -> float:
        return least_eigenvalue(self.U, accurate=True)[0]

    @property
    def feasible(self) -> bool:
        """Whether U is nonnegative and semidefinite, up to rounding."""
        return bool(self.U.min() >= 0 and self.least_eigenvalue >= -1e-12)


def tilted_matrix(outside: ArrayLike, a: float, tau: float) -> Spread:
    """Lemma 3's matrix, whose pattern is exp(tau W), for W = ``outside`` with entries of variance 1."""
    noise = as_weights(outside, least=2)
    tau = as_number("tau", tau)
    return _spread(noise, _tilt(noise, tau), as_number("a", a, 1, len(noise)), tau)


def edge_matrix(outside: ArrayLike, a: float, gamma: float) -> Spread:
    """Lemma 4's matrix, which puts the share ``gamma`` of a - 1 on the edges of a graph neither empty nor complete."""
    graph = _as_graph(outside)
    gamma = as_number("gamma", gamma)
    return _spread(graph, _favour_edges(graph, gamma), as_number("a", a, 1, len(graph)), gamma)


def tie_matrix(adjacency: ArrayLike, members: Members) -> Floats:
    """Remark 7's n x n matrix: K times Lemma 4's at a = K and gamma = 1. The outsiders must have an edge.

    It scores K(K-1), so where it is feasible it ties with a clique and beats any other community.
    """
    adjacency = as_weights(adjacency)
    members = as_members(members, len(adjacency))
    block = np.ix_(*(complement(members, len(adjacency)),) * 2)
    if not _is_graph(adjacency) or not adjacency[block].any():
        raise InputError("Remark 7's matrix needs a graph of zeros and ones, with an edge among the outsiders")
    point = np.zeros(adjacency.shape)
    point[block] = len(members) * _spread(adjacency[block], adjacency[block], len(members), 1.0).U
    return point


def printed_tau(m: int, a: float) -> dict[str, float]:
    """The paper's tau for each range of a: (92), the limit that a constant tau must stay below, and (99).

    A formula that has no value at this m and a gives NaN.
    """
    m = whole_number("m", m, 2)
    ratio = m / as_number("a", a, 1, m) ** 2
    root = math.sqrt(m)
    return {
        "large": root / (2 * (a - 1)) - m**0.75 / math.sqrt(8 * (a - 1) ** 3) - 1 / root if a > 1 else math.nan,
        "middle": math.sqrt(math.log1p(ratio / 4)),
        "small": math.sqrt((math.log(ratio) - math.log(math.log(ratio))) / 3) if ratio > 1 else math.nan,
    }


def printed_gamma(m: int, a: float, q: float, kappa: float = 2.0) -> float:
    """The gamma of (103), for a > 1. It lies above q only once min(m sqrt(q), m / a) exceeds e^2."""
    m = whole_number("m", m, 2)
    if not (as_number("a", a, 1, m) > 1 and as_number("q", q, 0, 1) > 0 and as_number("kappa", kappa) > 0):
        raise InputError("(103) needs a > 1, q > 0 and kappa > 0")
    logarithm = math.log(m * min(math.sqrt(q), 1 / a))
    if logarithm == 0:
        return math.nan
    return min(q + (1 - 2 / logarithm) * math.sqrt(m * q * (1 - q)) / (kappa * (a - 1)), 1.0)


def tuned_tau(outside: ArrayLike, a: float) -> Spread:
    """Lemma 3's matrix at about the largest tau that keeps it semidefinite."""
    noise = as_weights(outside, least=2)
    top = _largest_tau(noise)
    place = _boundary(lambda t: _tilt(noise, top * t), as_number("a", a, 1, len(noise)))
    return tilted_matrix(noise, a, top * place)


def tuned_gamma(outside: ArrayLike, a: float) -> Spread:
    """Lemma 4's matrix at the largest gamma that keeps it semidefinite."""
    graph = _as_graph(outside)
    gap = 1 - float(off_diagonal(graph).mean())
    place = _boundary(lambda t: _favour_edges(graph, 1 - gap * (1 - t)), as_number("a", a, 1, len(graph)))
    return edge_matrix(graph, a, 1 - gap * (1 - place))


def best_tilted(
    outside: ArrayLike, rate: float, limit: float, time_limit: float | Budget = DEFAULT_TIME_LIMIT
) -> Spread:
    """Lemma 3's matrix with tau, and a up to ``limit``, tuned to make <M, U> - a rate large."""
    noise = as_weights(outside, least=2)
    top = _largest_tau(noise)
    place, a = _best_in_family(noise, lambda t: _tilt(noise, top * t**2), rate, limit, as_budget(time_limit))
    return tilted_matrix(noise, a, top * place**2)


def best_on_edges(
    outside: ArrayLike, rate: float, limit: float, time_limit: float | Budget = DEFAULT_TIME_LIMIT
) -> Spread:
    """Lemma 4's matrix with gamma, and a up to ``limit``, tuned to make <M, U> - a rate large."""
    graph = _as_graph(outside)
    gap = 1 - float(off_diagonal(graph).mean())
    budget = as_budget(time_limit)
    place, a = _best_in_family(graph, lambda t: _favour_edges(graph, 1 - gap * (1 - t)), rate, limit, budget)
    return edge_matrix(graph, a, 1 - gap * (1 - place))


def _is_graph(matrix: Floats) -> bool:
    return np.array_equal(matrix, matrix != 0)


def _as_graph(outside: ArrayLike) -> Floats:
    graph = as_weights(outside, least=2)
    if not _is_graph(graph) or not 0 < off_diagonal(graph).mean() < 1:
        raise InputError("Lemma 4's matrix needs a graph of zeros and ones that is neither empty nor complete")
    return graph


def _spread(outside: Floats, pattern: Floats, a: float, parameter: float) -> Spread:
    point = pattern * ((a - 1) / pattern.sum())
    np.fill_diagonal(point, 1 / len(point))
    return Spread(point, a, parameter, float(np.vdot(outside, point)))


def _tilt(outside: Floats, tau: float) -> Floats:
    exponents = tau * outside
    np.fill_diagonal(exponents, -np.inf)
    return np.asarray(np.exp(exponents - exponents.max()))


def _favour_edges(outside: Floats, gamma: float) -> Floats:
    density = off_diagonal(outside).mean()
    pattern = np.where(outside > 0, gamma / density, (1 - gamma) / (1 - density))
    np.fill_diagonal(pattern, 0)
    return pattern


def _largest_tau(outside: Floats) -> float:
    """Past this, a few of m^2 standard normal entries carry the whole pattern."""
    return 2 * math.sqrt(math.log(len(outside))) + 1


def _largest_total(pattern: Floats) -> float:
    """The largest a at which the pattern's matrix is semidefinite."""
    return 1 + float(pattern.sum()) / (len(pattern) * -least_eigenvalue(pattern, accurate=True)[0])


def _boundary(family: Family, a: float) -> float:
    """A parameter just short of one at which the family stops being semidefinite at ``a``; 1 if it never does."""
    from scipy.optimize import brentq

    def room(place: float) -> float:
        return _largest_total(family(place)) - a * (1 + ROUNDING)

    if room(1.0) >= 0:
        return 1.0
    return float(brentq(room, 0.0, 1.0)) if room(0.0) > 0 else 0.0


def _best_in_family(outside: Floats, family: Family, rate: float, limit: float, budget: Budget) -> tuple[float, float]:
    """The parameter and the a that make <M, U> - a rate large.

    The score is linear in a, so a is 1 or as large as it may be.
    """
    from scipy.optimize import minimize_scalar

    rate = as_number("rate", rate)
    limit = min(as_number("limit", limit, 1), len(outside))
    tried: list[tuple[float, float, float]] = []

    def loss(place: float) -> float:
        if not tried or affordable(budget, len(outside), _TRIAL_AND_REST_COST):
            pattern = family(place)
            a = min(limit, _largest_total(pattern))
            tried.append(((a - 1) * (float(np.vdot(outside, pattern) / pattern.sum()) - rate), float(place), a))
            budget.step(f"tuning the matrix: {len(tried)} trials")
        return -tried[-1][0]

    loss(1.0)
    minimize_scalar(loss, bounds=(0, 1), method="bounded", options={"maxiter": _TRIALS, "xatol": _PARAMETER_TOLERANCE})
    score, place, a = max(tried)
    return place, a if score >= 0 else 1.0

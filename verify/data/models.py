"""Random instances with a planted community or planted blocks, at random rows.

For one seed, n and K, instances are coupled: they share the community and the noise, and raising mu or p only adds
weight inside the community.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.random import Generator

from verify.arrays import Floats, Integers, Rows, row_blocks
from verify.case import SIGNALS
from verify.data import load
from verify.data.forms import Matrix
from verify.data.storage import matrix_of_pairs, pair_keys, run_starts
from verify.errors import ON_COMMAND_LINE, InputError, option, whole_number
from verify.instance import Instance, Model
from verify.limits import require_dense, require_sparse

Size = int | tuple[int, int]

# Up to this probability, edges are drawn one by one. Beyond it, a draw for every pair costs little more.
_RARE = 1 / 32


def generate(model: str, *, n: Size, k: Size, mu: Any = None, p: Any = None, q: Any = None, seed: int) -> Instance:
    """Draw an instance that holds its community, or partition, and its model.

    Args:
        model: ``gaussian``: N(mu, 1) inside the community and N(0, 1) outside. ``bernoulli``: edges of probability
            p inside and q outside; p = 1 plants a clique. ``blocks``: the same inside and between n / k blocks.
            ``submatrix``: a table of N(0, 1) with a block of N(mu, 1), where n and k are (rows, columns).
            ``likelihood-ratio``: log dP/dQ of entries drawn from the frozen ``scipy.stats`` distributions p and q.

    >>> clique = generate("bernoulli", n=30, k=4, p=1, q=0, seed=1)
    >>> clique.edges, len(clique.community)
    (6, 4)
    """
    _require_signals(model, {"mu": mu, "p": p, "q": q})
    seed = whole_number("seed", seed, 0)
    if model == "submatrix":
        return _planted_submatrix(n, k, _finite("mu", mu), seed)
    n = whole_number("n", n, 1)
    k = whole_number("k", k, 1)
    if k > n:
        raise InputError(f"k must be at most n, and {k} is more than {n}")
    if model == "blocks" and n % k:
        raise InputError(f"n must be a multiple of the block size k, and {n} is not a multiple of {k}")
    require_sparse(n, 0)
    placing, outside, inside = np.random.default_rng(seed).spawn(3)
    groups = np.sort(placing.permutation(n)[: n if model == "blocks" else k].reshape(-1, k))
    if model == "gaussian":
        alpha, beta = _finite("mu", mu), 0.0
        signals: dict[str, float | str] = {"mu": alpha}
        matrix = _symmetric_draws(n, outside.standard_normal)
        matrix[np.ix_(groups[0], groups[0])] += alpha
        np.fill_diagonal(matrix, 0)
    elif model == "likelihood-ratio":
        from verify.data.likelihood import LogRatio, law_name

        ratio = LogRatio(p, q)
        alpha, beta = ratio.mean(p), ratio.mean(q)
        signals = {"p": law_name(p), "q": law_name(q)}
        matrix = _symmetric_draws(n, lambda shape: ratio.draw(q, shape, outside))
        matrix[np.ix_(groups[0], groups[0])] = _symmetric_draws(k, lambda shape: ratio.draw(p, shape, inside))
    else:
        alpha, beta = _probability("p", p), _probability("q", q)
        signals = {"p": alpha, "q": beta}
        matrix = _planted_graph(n, groups, alpha, beta, inside, outside)
    return Instance(
        matrix,
        np.arange(n, dtype=np.int64),
        format="generated",
        community=None if model == "blocks" else groups[0],
        partition=_group_of(n, groups[np.argsort(groups[:, 0])]) if model == "blocks" else None,
        model=Model(model, alpha, beta, {"n": n, "k": k, **signals, "seed": seed}),
    )


def _planted_submatrix(n: Size, k: Size, mu: float, seed: int) -> Instance:
    if not (isinstance(n, tuple | list) and isinstance(k, tuple | list) and len(n) == len(k) == 2):
        shapes = ("600x80", "30x10") if ON_COMMAND_LINE.get() else ((600, 80), (30, 10))
        raise InputError(f"a submatrix has rows and columns, as in {option('n', shapes[0])} {option('k', shapes[1])}")
    rows, columns = (whole_number("n", side, 1) for side in n)
    block_rows = whole_number("the rows of k", k[0], 1, rows)
    block_columns = whole_number("the columns of k", k[1], 1, columns)
    require_sparse(rows + columns, rows * columns)
    placing, noise = np.random.default_rng(seed).spawn(2)
    chosen_rows = np.sort(placing.permutation(rows)[:block_rows])
    chosen_columns = np.sort(placing.permutation(columns)[:block_columns])
    table = noise.standard_normal((rows, columns))
    table[np.ix_(chosen_rows, chosen_columns)] += mu
    sizes = {"n": rows + columns, "k": block_rows + block_columns, "rows": rows, "block_rows": block_rows}
    return replace(
        load(table, bipartite=True),
        options={},
        format="generated",
        community=np.concatenate([chosen_rows, rows + chosen_columns]),
        model=Model("submatrix", mu, 0.0, {**sizes, "mu": mu, "seed": seed}),
    )


def _symmetric_draws(n: int, draw: Callable[[tuple[int, int]], Floats]) -> Floats:
    """A symmetric matrix with a zero diagonal, and independent draws above it."""
    require_dense(n, copies=1.5)
    matrix = np.zeros((n, n))
    for run in row_blocks(n, n):
        strip = np.triu(draw((run.stop - run.start, n - run.start)), 1)
        matrix[run, run.start :] = strip
        matrix[run.start :, run] += strip.T
    return matrix


def _group_of(n: int, groups: Integers) -> Rows:
    """The group of each row, or -1."""
    group = np.full(n, -1, dtype=np.int64)
    group[groups] = np.arange(len(groups))[:, None]
    return group


def _planted_graph(n: int, groups: Integers, p: float, q: float, inside: Generator, outside: Generator) -> Matrix:
    count, k = groups.shape
    all_pairs, group_pairs = n * (n - 1) // 2, k * (k - 1) // 2
    require_sparse(n, round(q * all_pairs + p * count * group_pairs))
    first, second = _pair_at(_successes(all_pairs, q, outside), n)
    group = _group_of(n, groups).astype(np.int32)
    apart = (group[first] != group[second]) | (group[first] < 0)
    between = pair_keys(first, second)[apart]
    block, index = np.divmod(_successes(count * group_pairs, p, inside), max(1, group_pairs))
    first, second = _pair_at(index, k)
    keys = np.concatenate([between, pair_keys(groups[block, first], groups[block, second])])
    keys.sort()
    return matrix_of_pairs(n, keys[run_starts(keys)], None)


def _pair_at(index: Integers, n: int) -> tuple[Integers, Integers]:
    """Number the n (n - 1) / 2 pairs of n points on a circle: first all neighbours, then all two apart, and so on."""
    gap, first = np.divmod(index, n)
    return first, (first + gap + 1) % n


def _successes(trials: int, chance: float, random: Generator) -> Integers:
    """Which of many independent trials succeed, perhaps with repeats, in time linear in their number.

    Darts that hit each trial at rate 1 until the time -log(1 - c) hit it with probability c. A larger chance lets
    the same darts fall for longer, so it only adds successes. Past ``_RARE``, each trial gets a second attempt.
    """
    clock, aim, again = random.spawn(3)
    mean = -math.log1p(-min(chance, _RARE)) * trials
    times = clock.standard_exponential(int(mean + 12 * math.sqrt(mean)) + 60).cumsum()
    hits = aim.integers(max(1, trials), size=int(np.searchsorted(times, mean)))
    if chance <= _RARE:
        return hits
    rest = (chance - _RARE) / (1 - _RARE)
    later = [run.start + np.flatnonzero(again.random(run.stop - run.start) < rest) for run in row_blocks(trials, 1)]
    return np.concatenate([hits, *later])


def _require_signals(model: str, given: dict[str, Any]) -> None:
    if model not in SIGNALS:
        raise InputError(f"there is no model {model!r}: choose from {', '.join(SIGNALS)}")
    for name, value in given.items():
        if (value is None) == (name in SIGNALS[model]):
            raise InputError(f"the {model} model {'needs' if value is None else 'does not take'} {option(name)}")


def _finite(name: str, value: Any) -> float:
    if not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}")
    return float(value)


def _probability(name: str, value: Any) -> float:
    if not 0 <= _finite(name, value) <= 1:
        raise InputError(f"{name} must be a probability from 0 to 1, not {value!r}")
    return float(value)

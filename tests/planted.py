"""Planted matrices with fixed streams of random numbers. The community, or each block, is a run of rows from 0."""

import numpy as np

from verify.instance import Instance


def mirrored(square):
    above = np.triu(square, 1).astype(float)
    return above + above.T


def gaussian(n, k, mu, seed):
    inside = np.arange(n) < k
    return mirrored(np.random.default_rng(seed).standard_normal((n, n)) + mu * np.outer(inside, inside))


def graph(together, p, q, seed):
    return mirrored(np.random.default_rng(seed).random(together.shape) < np.where(together, p, q))


def bernoulli(n, k, p, q, seed):
    inside = np.arange(n) < k
    return graph(np.outer(inside, inside), p, q, seed)


def blocks(r, k, p, q, seed):
    return graph(np.kron(np.eye(r), np.ones((k, k))) > 0, p, q, seed)


def instance(matrix):
    return Instance(matrix, np.arange(matrix.shape[0]))

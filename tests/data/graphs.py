"""Instances as plain values, for comparing."""

import numpy as np


def edges_of(instance):
    """The weight of each edge, by its two labels as text, in sorted order."""
    labels, matrix = list(map(str, instance.labels.tolist())), instance.dense
    assert matrix.dtype == np.float64 and np.array_equal(matrix, matrix.T) and not matrix.diagonal().any()
    return {" ".join(sorted((labels[i], labels[j]))): matrix[i, j] for i, j in np.argwhere(np.triu(matrix))}


def noted(instance, words):
    return any(words in note for note in instance.notes)

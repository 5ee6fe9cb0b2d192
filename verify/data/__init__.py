"""Reading data as one graph, as two sides, or as correlations. docs/formats.md gives the formats and the rules."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np

from verify.arrays import Floats, Labels
from verify.case import require_sides
from verify.data.correlation import correlations, standardised
from verify.data.formats import read_file, require_applicable
from verify.data.forms import Arcs, Grid, aligned, counted, distinct_labels, label_notes, require_square
from verify.data.numbers import exact_floats, require_finite
from verify.data.readers.objects import read_object
from verify.data.rules import FLOAT_MERGES, MERGES, from_arcs, from_matrix
from verify.data.text import naming
from verify.errors import InputError, option
from verify.instance import Instance
from verify.limits import require_dense, require_memory, require_sparse
from verify.reading import Reading, recorded, restored
from verify.sides import side_labels

_TOTALS = ("total", "totals", "grand total", "sum", "all")


def load(data: object, **reading: Unpack[Reading]) -> Instance:
    """Read a weighted graph, and apply the input rules. Data that has two readings is refused until an option chooses.

    Args:
        data: A path, an array, a SciPy sparse matrix, a DataFrame, a NetworkX or igraph graph, or an ``Instance``.
        format: The file's format, where its name and its contents leave doubt.
        weight: The column, attribute or array that holds the weights; ``"none"`` gives each edge the weight 1.
        symmetrize: ``sum``, ``mean`` or ``max`` of repeated and opposite edges; ``float-sum`` and ``float-mean`` round.
        header: Whether the first line names the columns.
        row_labels: Whether the first column of a table holds labels.
        comments: Whether lines that open with # or % are comments.
        ends: The two columns that hold the ends of the edges, by name or by number from 1.
        sheet: A workbook's sheet.
        relation: A Pajek file's relation or network.
        encoding: The text's encoding, if it is not UTF-8.
        bipartite: Whether the two ends, or the rows and the columns, are different things.
        correlate: ``rows`` or ``columns``: use the Pearson correlations between those of a table of measurements.

    >>> graph = load([[0, 2], [0, 0]])
    >>> graph.dense.tolist(), graph.notes
    ([[0.0, 2.0], [2.0, 0.0]], ('The matrix was given as one triangle, and was mirrored.',))
    """
    options = recorded(reading)
    reading = restored(options)
    _require_sound(reading)
    if isinstance(data, Instance):
        return _confirmed(data, reading)
    if not isinstance(data, str | os.PathLike):
        return _instance(*read_object(data, reading), reading)
    with naming(data):
        return replace(_instance(*read_file(Path(data), reading), reading), source=os.fspath(data))


def _require_sound(reading: Reading) -> None:
    if reading.get("symmetrize") not in (None, *MERGES, *FLOAT_MERGES):
        raise InputError(f"{option('symmetrize')} takes sum, mean or max, not {reading['symmetrize']!r}")
    if reading.get("correlate") not in (None, "rows", "columns"):
        raise InputError(f"{option('correlate')} takes rows or columns, not {reading['correlate']!r}")
    if reading.get("correlate") and (reading.get("bipartite") or reading.get("symmetrize")):
        raise InputError(f"{option('correlate')} goes with neither {option('bipartite')} nor {option('symmetrize')}")


def _instance(kind: str, contents: Grid | Arcs | Instance, reading: Reading) -> Instance:
    require_applicable(reading, kind, contents)
    if isinstance(contents, Instance):
        _require_as_read(contents, reading)
        return replace(contents, format=kind, options=recorded(reading))
    instance = _of_arcs(contents, reading) if isinstance(contents, Arcs) else _of_grid(contents, reading)
    notes = [note for side in np.split(instance.labels, [instance.row_count or 0]) for note in label_notes(side)]
    return replace(instance, format=kind, options=recorded(reading), notes=(*instance.notes, *notes))


def _require_as_read(instance: Instance, reading: Reading) -> None:
    """A matrix that has been read is no longer a table, so these options cannot change it."""
    if reading.get("bipartite") and instance.row_count is None:
        raise InputError(f"the data has no rows and columns: read its table with {option('bipartite', True)}")
    if reading.get("correlate") not in (None, instance.options.get("correlate")):
        raise InputError(f"{option('correlate')} applies to a table, and this data was read as a graph already")


def _confirmed(instance: Instance, reading: Reading) -> Instance:
    """A copy with nothing cached. An instance may be made by hand."""
    _require_as_read(instance, reading)
    clean = load(instance.matrix)
    if clean.notes or len(set(map(str, instance.labels.tolist()))) != clean.n or len(instance.labels) != clean.n:
        raise InputError("an Instance needs a symmetric matrix with a zero diagonal, and one label for each row")
    if instance.row_count is not None:
        require_sides(instance.row_count, clean.matrix)
    return replace(instance, matrix=clean.matrix)


def _of_grid(form: Grid, reading: Reading) -> Instance:
    """The instance that ``form`` stands for, under the options ``bipartite``, ``correlate`` and ``symmetrize``."""
    if form.values.ndim != 2:
        raise InputError(f"the data has {counted(form.values.ndim, 'dimension')}, and a matrix has 2")
    if 0 in form.values.shape:
        raise InputError("the data is empty: it has no vertices")
    require_sparse(max(form.values.shape), 0)
    for names, table in ((form.rows, form.values), (form.columns, form.values.T)):
        is_named = names and len(names) > 2 and names[-1].lower() in _TOTALS and table.dtype.kind in "iuf"
        if is_named and np.allclose(table[:-1, :-1].sum(axis=0), table[-1, :-1], rtol=0.01, atol=0):
            raise InputError("the last row or column holds the totals of the others: remove the totals")
    if reading.get("correlate"):
        return _correlated(form, str(reading["correlate"]))
    if reading.get("bipartite"):
        return _bipartite(form)
    require_square(*form.values.shape)
    form = aligned(form)
    return from_matrix(form.values, _labels(form, 0), form.notes, reading.get("symmetrize"))


def _of_arcs(arcs: Arcs, reading: Reading) -> Instance:
    """One graph, or two sides. Each side has vertices of its own, even where a label is on both."""
    if reading.get("correlate"):
        raise InputError(f"{option('correlate')} takes a table of measurements, and this data is a list of edges")
    if not len(arcs.labels) or (arcs.sides and not len(arcs.sides[0])):
        raise InputError("the data is empty: it has no vertices")
    if arcs.sides is None:
        if reading.get("bipartite"):
            raise InputError(f"{option('bipartite')} does not apply: this graph does not mark each vertex's side")
        return from_arcs(arcs, reading.get("symmetrize"))
    first, second = arcs.sides
    tails = np.searchsorted(first, arcs.tails)
    heads = np.searchsorted(second, arcs.heads) + len(first)
    apart = Arcs(tails, heads, arcs.weights, side_labels(arcs.labels[first], arcs.labels[second]), arcs.notes)
    return replace(from_arcs(apart, reading.get("symmetrize")), row_count=len(first))


def _bipartite(grid: Grid) -> Instance:
    """[[0, T], [T', 0]], for the table T."""
    table = _floats(grid) if isinstance(grid.values, np.ndarray) else grid.values
    rows, columns = table.nonzero()
    weights = table[rows, columns] if len(rows) else None
    arcs = Arcs(rows, table.shape[0] + columns, weights, side_labels(_labels(grid, 0), _labels(grid, 1)), grid.notes)
    return replace(from_arcs(arcs, None), row_count=table.shape[0])


def _correlated(grid: Grid, variables: str) -> Instance:
    labels = _labels(grid, 0 if variables == "rows" else 1)
    require_dense(len(labels), copies=2)
    table = _floats(grid)
    samples = standardised(table if variables == "rows" else table.T, labels)
    note = f"The weights are the correlations between the {variables}, over {counted(samples.shape[1], 'sample')}."
    return Instance(correlations(samples), labels, notes=(*grid.notes, note), samples=samples)


def _labels(grid: Grid, axis: int) -> Labels:
    names = grid.columns if axis else grid.rows
    return np.arange(grid.values.shape[axis]) + grid.first_number if names is None else distinct_labels(names)


def _floats(grid: Grid) -> Floats:
    """The cells of a table whose rows and columns are different things, so that it has no diagonal to drop."""
    height, width = grid.values.shape
    require_memory(24 * height * width, "the table")

    def place(index: int) -> str:
        return f"the cell {(_labels(grid, 0).item(index // width), _labels(grid, 1).item(index % width))}"

    table = exact_floats(grid.values if isinstance(grid.values, np.ndarray) else grid.values.toarray(), place)
    require_finite(table, place)
    return table

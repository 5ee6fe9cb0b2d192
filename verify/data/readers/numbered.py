"""Matrix Market, DIMACS and METIS: a header that declares the size, and vertices numbered from 1."""

import io
import re
import warnings
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from verify.data.forms import Arcs, Grid, ask, is_two_sided, require_square
from verify.data.numbers import is_whole, read_numbers, require_exact
from verify.data.storage import pair_keys, run_starts
from verify.data.text import Line, lines_of, parsing
from verify.errors import InputError
from verify.limits import require_sparse
from verify.reading import Reading

_BANNER = re.compile(r"\s*%+ ?MatrixMarket\s+matrix\s+(coordinate|array)\s+(\w+)\s+([\w-]+)", re.IGNORECASE)


def read_matrix_market(text: str, reading: Reading) -> Grid | Arcs:
    """SciPy's parser would read ``1x`` as 1 and ``0,5`` as 0, and add up repeated entries."""
    banner = _BANNER.match(text)
    if not banner:
        raise InputError("a Matrix Market file opens with a line like '%%MatrixMarket matrix coordinate real general'")
    layout, kind, symmetry = map(str.lower, banner.groups())
    if kind not in ("real", "double", "integer", "pattern") or symmetry not in ("general", "symmetric", "hermitian"):
        raise InputError(f"the matrix is {kind} and {symmetry}, and weights must be real and symmetric")
    header, (height, width, *promised) = _header(text, "%", "N N" if layout == "array" else "N N N", "4 4 1")
    symmetric = symmetry != "general"
    if symmetric or not is_two_sided(reading):
        require_square(height, width)
    if layout == "array":
        (entries,) = _columns(text, header, "%", ["f8"])
        _require_count(height * (height + 1) // 2 if symmetric else height * width, len(entries), "entries")
        if not symmetric:
            return Grid(entries.reshape(width, height).T, first_number=1)
        values = np.zeros((height, height))
        upper = np.triu_indices(height)
        values[upper] = values.T[upper] = entries
        return Grid(values, first_number=1)
    tails, heads, *weights = _columns(text, header, "%", ["i8", "i8"] + ["f8"] * (kind != "pattern"))
    _require_count(promised[0], len(tails), "entries")
    arcs = _numbered_arcs([tails, heads, *weights], (height, width), reading)
    keys = pair_keys(tails, heads) if symmetric else tails << 32 | heads
    keys = np.sort(keys if is_two_sided(reading) else keys[tails != heads])
    if (is_two_sided(reading) or "symmetrize" not in reading) and not run_starts(keys).all():
        pair = divmod(int(keys[~run_starts(keys)][0]), 2**32)
        raise ask(f"the entry {pair} is listed twice. In one graph", symmetrize=("sum", "max"))
    if not is_two_sided(reading):
        return replace(arcs, entries=not symmetric)
    from scipy.sparse import csr_array, diags_array

    entries = np.ones(len(tails)) if arcs.weights is None else arcs.weights
    table = csr_array((entries, (arcs.tails, arcs.heads)), (height, width))
    return Grid(table + (table.T - diags_array(table.diagonal())) if symmetric else table, first_number=1)


def read_dimacs(text: str, reading: Reading) -> Arcs:
    header, (n, promised) = _header(text, "c", r"p \w+ N N", "p edge 4 1")
    weighted = len(next(lines_of(text, ("c", "n", "p")), Line("", 0)).cells()) > 3
    # A line that opens with n gives the weight of a vertex.
    marks, tails, heads, *weights = _columns(text, header, "cn", ["U2", "i8", "i8"] + ["f8"] * weighted)
    for strange in marks[(marks != "e") & (marks != "a")][:1].tolist():
        raise InputError(f"a line opens with {strange!r}, where a DIMACS edge opens with 'e' or 'a'")
    arcs = _numbered_arcs([tails, heads, *weights], (n, n), reading)
    # Some files list each edge both ways, and count it once.
    if len(tails) != promised and len(np.unique(pair_keys(tails, heads))) != promised:
        _require_count(promised, len(tails), "edges")
    return arcs


def read_metis(text: str, reading: Reading) -> Arcs:
    """Each line, even a blank one, lists the neighbours of a vertex, after any size and weights of its own."""
    header, (n, promised, *others) = _header(text, "%", "N N(?: ([01]{1,3}))?(?: N)?", "4 1 001")
    code = f"{others[0] if others else 0:03}"
    leading = int(code[0]) + int(code[1]) * (others[1] if others[1:] else 1)
    step = 1 + int(code[2])
    lines = [line for line in text.split("\n")[header.number :] if not line.lstrip().startswith("%")]
    _require_count(n, len(lines[:n]) + sum(1 for line in lines[n:] if line.strip()), "vertices")
    degrees = []
    cells: list[str] = []
    for line in lines[:n]:
        listed = line.split()[leading:]
        if len(listed) % step or not all(map(is_whole, listed[::step])):
            raise InputError(f"the line {line[:60]!r} has a neighbour with no weight, or one that is no whole number")
        degrees.append(len(listed) // step)
        cells += listed
    tails = np.repeat(np.arange(1, n + 1), degrees)
    heads = np.array(cells[::step], dtype=np.int64)
    weights = [read_numbers(cells[1::2], lambda at: f"a weight of vertex {tails[at]}")] if step == 2 else []
    arcs = _numbered_arcs([tails, heads, *weights], (n, n), reading)
    keys = pair_keys(tails, heads)
    order = np.argsort(keys, kind="stable")
    up = order[(tails < heads)[order]]
    down = order[(tails > heads)[order]]
    # A lost or added line shifts every later vertex, and shows here.
    if not np.array_equal(keys[up], keys[down]):
        raise InputError("an edge is listed at one end only; in METIS each line, even a blank one, is a vertex")
    kept = tails <= heads
    if promised not in (len(heads) / 2, np.count_nonzero(kept)):
        _require_count(promised, len(up), "edges")
    if arcs.weights is not None and not np.array_equal(arcs.weights[up], arcs.weights[down]):
        return arcs
    return _numbered_arcs([column[kept] for column in (tails, heads, *weights)], (n, n), reading)


def _header(text: str, comment: str, pattern: str, example: str) -> tuple[Line, list[int]]:
    """The first line that is no comment, and its numbers, for which ``pattern`` has an N."""
    for line in lines_of(text, (comment,)):
        found = re.fullmatch(pattern.replace("N", "([0-9]{1,18})"), " ".join(line.text.split()))
        if not found:
            raise InputError(f"{line} is not the size or problem line, such as {example!r}")
        require_sparse(int(found[1]), 0)
        return line, list(map(int, filter(None, found.groups())))
    raise InputError("it has no line that gives its size")


def _columns(text: str, header: Line, comments: str, kinds: list[str]) -> list[NDArray]:
    """The columns below the header, without the lines that open with one of ``comments``."""
    body = text[header.start + len(header.text) :]
    if any(mark in body for mark in comments):
        body = re.sub(rf"\n[ \t]*[{comments}].*", "\n", body)
    with parsing("sound below its header", "no data"):
        warnings.simplefilter("error", DeprecationWarning)  # NumPy 2.0 would read the vertex 1.5 as 1.
        types = [(str(column), kind) for column, kind in enumerate(kinds)]
        columns = list(np.loadtxt(io.BytesIO(body.encode()), types, comments=None, ndmin=1, unpack=True))
    require_exact(columns[-1], text)
    return columns


def _require_count(promised: int, found: int, things: str) -> None:
    if promised != found:
        raise InputError(f"the header promises {promised} {things}, but the file has {found}")


def _numbered_arcs(columns: list[NDArray], shape: tuple[int, int], reading: Reading) -> Arcs:
    tails, heads, *weights = columns
    require_sparse(max(shape), 0)
    for ends, n in zip((tails, heads), shape, strict=True):
        for outside in ends[(ends < 1) | (ends > n)][:1]:
            raise InputError(f"it names the vertex {outside}, but its header numbers the vertices from 1 to {n}")
    rows = [np.subtract(ends, 1, dtype=np.int32) for ends in (tails, heads)]
    kept = weights[0] if weights and "weight" not in reading else None
    return Arcs(rows[0], rows[1], kept, np.arange(1, max(shape) + 1))

"""Matrix Market, DIMACS and METIS: a header that declares the size, and vertices numbered from 1."""

import re
from itertools import islice

import numpy as np

from verify.data.forms import NO_WEIGHT, Arcs, Table, pair_name, require_square
from verify.data.numbers import NumberReader
from verify.data.readers.objects import refuse_weight
from verify.data.records import Field, Records
from verify.data.storage import pair_keys
from verify.data.text import Line, content_lines, whole_numbers
from verify.errors import InputError
from verify.instance import Array
from verify.limits import require_dense, require_sparse

_BANNER = re.compile(r"\s*%+ ?MatrixMarket\s+matrix\s+(coordinate|array)\s+(\w+)\s+([\w-]+)", re.IGNORECASE)


def read_matrix_market(text: str, weight: str | None) -> Table | Arcs:
    banner = _BANNER.match(text)
    if not banner:
        raise InputError("a Matrix Market file opens with a line like '%%MatrixMarket matrix coordinate real general'")
    layout, kind, symmetry = map(str.lower, banner.groups())
    if kind not in ("real", "double", "integer", "pattern") or symmetry not in ("general", "symmetric", "hermitian"):
        raise InputError(f"the matrix is {kind} and {symmetry}, and weights must be real and symmetric")
    header = _header(text, ("%",))
    size = whole_numbers(header, header.cells(None))
    if len(size) != (2 if layout == "array" else 3):
        raise InputError(f"{header.quoted()} is not the size line of a Matrix Market {layout} file")
    n = require_square(tuple(size[:2]))
    if layout == "array":
        refuse_weight(weight)
        return _market_array(text, header, n, symmetric=symmetry != "general")
    require_sparse(n, 0)
    fields = [Field.INDEX, Field.INDEX, *([] if kind == "pattern" else [_weight_field(weight)])]
    columns = Records(fields, ("%",)).read(text, header.end)
    _require_count(size[2], len(columns[0]), "entries")
    arcs = _numbered_arcs(n, columns[0], columns[1], columns.get(2), weight)
    arcs.entries = symmetry == "general"
    return arcs


def _market_array(text: str, header: Line, n: int, *, symmetric: bool) -> Table:
    require_dense(n, copies=0)
    entries = Records([Field.WEIGHT], ("%",)).read(text, header.end)[0]
    _require_count(n * (n + 1) // 2 if symmetric else n * n, len(entries), "entries")
    if not symmetric:
        return Table(entries.reshape(n, n).T, np.arange(1, n + 1))
    require_dense(n)
    values, upper = np.zeros((n, n)), ~np.tri(n, k=-1, dtype=bool)
    values[upper] = values.T[upper] = entries
    return Table(values, np.arange(1, n + 1))


def read_dimacs(text: str, weight: str | None) -> Arcs:
    header = _header(text, ("c",))
    cells = header.cells(None)
    if len(cells) != 4 or cells[0] != "p":
        raise InputError(f"{header.quoted()} is not a DIMACS problem line, such as 'p edge 4 1'")
    n, promised = whole_numbers(header, cells[2:])
    require_sparse(n, 0)
    skipped = ("c", "n")  # Comments, and the weights of vertices.
    weighted = any(len(line.cells(None)) > 3 for line in islice(content_lines(text, skipped, header.end), 1))
    fields = [Field.LABEL, Field.INDEX, Field.INDEX, *([_weight_field(weight)] if weighted else [])]
    columns = Records(fields, skipped).read(text, header.end)
    strange = columns[0][(columns[0] != b"e") & (columns[0] != b"a")]
    if strange.size:
        raise InputError(f"a line opens with {strange[0].decode()[:40]!r}, where a DIMACS edge opens with 'e' or 'a'")
    arcs = _numbered_arcs(n, columns[1], columns[2], columns.get(3), weight)
    # Some files list each edge both ways, and count it once.
    if len(arcs.tails) != promised and len(np.unique(pair_keys(arcs.tails, arcs.heads))) != promised:
        _require_count(promised, len(arcs.tails), "edges")
    return arcs


def read_metis(text: str, weight: str | None) -> Arcs:
    header = _header(text, ("%",))
    size = whole_numbers(header, header.cells(None))
    code = f"{size[2] if len(size) > 2 else 0:03}"
    if not 2 <= len(size) <= 4 or not re.fullmatch("[01]{3}", code):
        raise InputError(f"{header.quoted()} is not a METIS header: vertices, edges and perhaps a format code")
    n, promised = size[:2]
    require_sparse(n, 0)
    leading = int(code[0]) + int(code[1]) * (size[3] if len(size) > 3 else 1)
    degrees, heads, weights = _adjacency_lists(text, header, n, leading, weighted=code[2] == "1")
    arcs = _numbered_arcs(n, np.repeat(np.arange(1, n + 1), degrees), heads, weights, weight)
    upward, downward = arcs.tails < arcs.heads, arcs.tails > arcs.heads
    keys = pair_keys(arcs.tails, arcs.heads)
    # A lost or added line shifts every later vertex, and shows here.
    if not np.array_equal(np.sort(keys[upward]), np.sort(keys[downward])):
        lone = np.setxor1d(keys[upward], keys[downward])
        pair = f"the edge {pair_name(arcs.labels, *divmod(lone[0], 2**32))}" if lone.size else "a repeated edge"
        raise InputError(f"{pair} is listed at one end only; in METIS each line, even a blank one, is a vertex")
    if len(heads) != 2 * promised and np.count_nonzero(~downward) != promised:
        _require_count(promised, int(np.count_nonzero(upward)), "edges")
    if arcs.weights is not None:
        up, down = (arcs.weights[side][np.argsort(keys[side], kind="stable")] for side in (upward, downward))
        if not np.array_equal(up, down):
            return arcs
    kept = ~downward
    return Arcs(arcs.tails[kept], arcs.heads[kept], None if arcs.weights is None else arcs.weights[kept], arcs.labels)


def _adjacency_lists(
    text: str, header: Line, n: int, leading: int, *, weighted: bool
) -> tuple[list[int], Array, Array | None]:
    """Each vertex's degree, and all neighbours with their weights. ``leading`` numbers open each line."""
    degrees: list[int] = []
    heads: list[int] = []
    weights: list[str] = []
    end = header.end
    while len(degrees) < n and end < len(text):
        line = Line(text, end + 1, end := text.find("\n", end + 1) % (len(text) + 1))
        if line.text.startswith("%"):
            continue
        cells = line.text.split()[leading:]
        if weighted and len(cells) % 2:
            raise InputError(f"{line.quoted()} has a neighbour with no weight")
        neighbours = whole_numbers(line, cells[::2] if weighted else cells)
        degrees.append(len(neighbours))
        heads += neighbours
        weights += cells[1::2] if weighted else []
    _require_count(n, len(degrees) + sum(1 for _ in content_lines(text, ("%",), end)), "vertices")
    numbers = NumberReader(decimal_comma_expected=False)
    values = numbers.read(weights, lambda index: f"the weight of an edge to vertex {heads[index]}")
    numbers.finish()
    return degrees, np.array(heads, dtype=np.int64), values if weighted else None


def _header(text: str, comments: tuple[str, ...]) -> Line:
    for line in content_lines(text, comments):
        return line
    raise InputError("it has no line that gives its size")


def _weight_field(weight: str | None) -> Field:
    return Field.UNUSED if weight == NO_WEIGHT else Field.WEIGHT


def _require_count(promised: int, found: int, things: str) -> None:
    if promised != found:
        raise InputError(f"the header promises {promised} {things}, but the file has {found}")


def _numbered_arcs(n: int, tails: Array, heads: Array, weights: Array | None, weight: str | None) -> Arcs:
    refuse_weight(None if weight == NO_WEIGHT else weight)
    for ends in (tails, heads):
        outside = ends[(ends < 1) | (ends > n)]
        if outside.size:
            raise InputError(f"it names the vertex {outside[0]}, but its header numbers the vertices from 1 to {n}")
    rows = (np.subtract(ends, 1, dtype=np.int32) for ends in (tails, heads))
    return Arcs(next(rows), next(rows), None if weight == NO_WEIGHT else weights, np.arange(1, n + 1))

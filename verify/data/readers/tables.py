"""A table is a matrix or an edge list, and if it could be either, we ask. A matrix may be given as one triangle."""

import re
from itertools import islice, pairwise

import numpy as np

from verify.arrays import Floats, Mask, row_blocks
from verify.data.forms import (
    EITHER,
    INTEGER,
    Arcs,
    Grid,
    appearance,
    ask,
    counts_up,
    is_two_sided,
    listed_arcs,
    require_square,
)
from verify.data.numbers import is_fraction, is_number, plain_number, read_numbers
from verify.data.readers import names as known
from verify.data.readers.edge_list import KONECT, read_edge_list
from verify.data.readers.layout import Layout, header_or_data, lay_out
from verify.data.readers.names import BLANKS, SPELLED, ends_by_name, is_a, is_identifier, is_word, mostly_words
from verify.data.text import Line, lines_of
from verify.errors import InputError
from verify.limits import MAX_DENSE_VERTICES, MAX_VERTICES, require_dense, require_memory
from verify.reading import Reading

_BRACKETED = re.compile(r"^[ \t]*\[?[(\[{]([^()\[\]{}\n]+)[)\]}]\]?,?[ \t]*$", re.MULTILINE)
_SINGLE_QUOTED = re.compile(r"(?<![^\s,])'([^'\"\n]*)'(?![^\s,])")
_ARROW = "<?(-+|=+)>?|[\u2013\u2014\u2192\u2194]"
_LEAST_IN_ORDER = 8  # So many measurements are in order by chance once in 20,000 times.
_SIF_RELATIONS = {"pp", "pd", "pr", "rc", "cr", "gl", "pm", "mp"}
_NETWORKX_DATA = re.compile(r" \{(?:.*'weight': (?:np\.\w+\()?([^,)}]+).*|'.*|)\}[ \t]*$", re.MULTILINE)


def read_delimited(text: str, reading: Reading, shape: str, delimiter: str | None = None) -> Grid | Arcs:
    """Read ``text`` in the given ``shape``, ``matrix`` or ``edgelist``, or else in the one that fits it."""
    table = lay_out(text, delimiter, reading)
    if plain := _without_notation(table):
        table = lay_out(plain, None, reading)
    rows = [table.commented_header, *table.rows] if table.commented_header else table.rows
    is_open = shape not in ("matrix", "edgelist") and not text.startswith(KONECT)
    middles = {cells[1] if len(cells) > 2 else "" for cells in rows}
    is_verb = len(middles) == 1 < len(rows) and is_word(*middles) and rows[0][0].isdigit()
    if is_open and "ends" not in reading and (is_verb or middles <= _SIF_RELATIONS):
        raise ask(f"{table.head[0]} could have a relation between two vertices", format=("sif", "edgelist"))
    as_grid = is_grid(rows, reading, has_size=bool(table.size)) if is_open else shape == "matrix"
    form = read_grid(table, reading, certain=not is_open) if as_grid else read_edge_list(table, reading)
    form.notes += [f"Skipped {line} as a title." for line in table.titles]
    return form


def is_grid(rows: list[list[str]], reading: Reading, *, has_size: bool) -> bool:
    """Decide from the first rows. Ends are never fractions, and the entries of a matrix are never words."""
    first, *below = rows
    width = max(map(len, rows))
    if "ends" in reading or "correlate" in reading or "row_labels" in reading:
        return "ends" not in reading
    if any(mostly_words([cells[at] for cells in below or rows if cells[at:]]) for at in (1, 2, 3)):
        return not first[0] and labels_cross(rows)  # So that the message names the word.
    if labels_cross(rows) or (first[2:] and all(map(is_word, first[1:])) and first[1] in (row[0] for row in below)):
        return True
    if "weight" in reading or ends_by_name(first):
        return False
    steps = {len(lower) - len(upper) for upper, lower in pairwise(rows[len(rows) > 3 :])}
    is_triangle = steps in ({1}, {-1}) and (len(rows) > 2 or has_size)
    body = below if mostly_words(first) else rows
    if width == 1 or is_triangle or _is_symmetric(body) or any(is_fraction(cell) for row in rows for cell in row[:2]):
        return True
    names_ends = all(is_identifier(name) or is_a(name, known.KIND) for name in first[:2])
    if width == 2 or names_ends or any(is_a(name, known.LIKE_WEIGHT) for name in first[2:4]):
        return False
    has_labels = not first[0] or (body == below and is_word(rows[-1][0]) and width == 4)
    is_square = len(body) == 3 or (counts_up(first) and _is_symmetric(below))
    is_bare = width == 3 and not has_size and not any(is_word(row[0]) for row in body)
    if (is_square and is_bare) or (is_two_sided(reading) and width <= 4 and not has_labels):
        raise ask("this could be a matrix or a list of edges", format=("matrix", "edgelist"))
    return width > 3 or is_two_sided(reading)


def _is_symmetric(rows: list[list[str]]) -> bool:
    """Whether the rows are a symmetric matrix with one number on its diagonal, which is 0 if there are two."""
    if not rows or any(len(cells) != len(rows) for cells in rows):
        return False
    cells = np.array([list(map(appearance, cells)) for cells in rows])
    return np.array_equal(cells, cells.T) and set(cells.diagonal()) == {"0" if len(rows) == 2 else cells[0, 0]}


def _without_notation(table: Layout) -> str:
    """Plain text, for edges that are written ``(1, 2)``, ``1 -> 2``, or ``1 2 {'weight': 4}`` as NetworkX does."""
    if all(_BRACKETED.fullmatch(line.text) for line in table.head[1:] or table.head):
        return _SINGLE_QUOTED.sub(r'"\1"', _BRACKETED.sub(r"\1", table.text))
    if all(len(cells) > 2 and re.fullmatch(_ARROW, cells[1]) and cells[1] != cells[2] for cells in table.rows):
        gap = f"[{table.delimiter}]" if table.delimiter else r"[ \t]"
        return re.sub(f"{gap} *({_ARROW}) *(?={gap})", "", table.text)
    if _NETWORKX_DATA.search(table.head[0].text):
        return "source target weight\n" + _NETWORKX_DATA.sub(lambda found: f" {found[1] or 1}", table.text)
    return ""


def read_sif(text: str, reading: Reading) -> Arcs:
    """Each line is a vertex alone, or a vertex, a relation and its neighbours. Any tab makes tabs the delimiter."""
    delimiter = "\t" if "\t" in text else None
    names: list[str] = []
    pairs: list[tuple[int, int]] = []
    for line in lines_of(text):
        cells = list(filter(None, line.cells(delimiter)))
        if len(cells) == 2:
            raise InputError(f"{line} should hold a vertex, a relation and other vertices")
        pairs += [(len(names), len(names) + step) for step in range(1, len(cells) - 1)]
        names += cells[:1] + cells[2:]
    return listed_arcs(np.array(pairs, dtype=np.int64).T, names, None, reading)


def read_grid(table: Layout, reading: Reading, *, certain: bool) -> Grid:
    """Read a table. Unless it is ``certain`` to be one, messages also point to the edge list."""
    two_sided = is_two_sided(reading)
    lines = list(islice(table.lines(), (MAX_VERTICES if two_sided else MAX_DENSE_VERTICES) + 2))
    widest = max(len(lines[-1].cells(table.delimiter)), *map(len, table.rows))
    has_header = len(lines) > max([1, *table.size[:1]]) and _has_header(table, len(lines), reading)
    lines = lines[has_header:]
    labelled = _has_row_labels(table.rows, has_header, widest == len(lines) + 1, reading)
    rows = [line.cells(table.delimiter)[0] for line in lines] if labelled else []
    columns = table.rows[0] if has_header else table.commented_header if labelled or two_sided else []
    if labelled and len(columns) == widest and (two_sided or widest != len(lines) or columns[0] not in rows):
        columns = columns[1:]  # The corner.
    if "" in rows + columns or widest == labelled:
        raise InputError("the table has labels and no numbers, or a row or column with no label among others")
    width = len(columns) or widest - labelled
    # A size or labels show that a triangle lacks its diagonal, and so has an empty row.
    if table.size[:1] == [len(lines) + 1] and not labelled and len(set(map(len, table.rows))) > 1:
        lines.insert(len(lines) if len(table.rows[0]) > 1 else 0, Line("", 0))
    if table.size[:1] not in ([], [len(lines)]):
        raise InputError(f"the header promises {table.size[0]} rows, but the table has {len(lines)}")
    if not two_sided:
        width += bool(width == len(lines) - 1 and not columns and (labelled or table.size))
        require_square(len(lines), width, **({} if certain else {"ends": "A,B", "format": "edgelist"}))
        require_dense(width, copies=1.5)
    values, blank = _entries(table, lines, width, labelled, two_sided=two_sided)
    if blank.any() and not two_sided:
        _allow_one_triangle(values, blank, anchored=bool(certain or columns or table.size))
    for row, column in np.argwhere(blank)[:1]:
        names = (rows[row] if rows else int(row) + 1, columns[column] if columns else int(column) + 1)
        advice = "remove its row or column, or fill it" if "correlate" in reading else "write 0 where there is no edge"
        place = f"line {lines[row].number:,}, column {column + labelled + 1}"
        raise InputError(f"the cell on {place}, is empty or a missing value {names}: {advice}")
    return Grid(values, rows or None, columns or None)


def labels_cross(rows: list[list[str]]) -> bool:
    """Whether the first row is a header that lists the cells that open the other rows."""
    header = rows[0]
    openers = {cells[0] for cells in rows[1:]}
    if any(map(is_fraction, header)) or (is_number(header[0]) and len(rows[-1]) != len(header) + 1):
        return False
    return len(openers) == len(rows) - 1 > 1 and openers <= set(header)


def _has_header(table: Layout, height: int, reading: Reading) -> bool:
    """Words are a header. Numbers are one if a matrix cannot have them there, and we ask if it can."""
    first, second, *_ = table.rows
    if "header" in reading or mostly_words(first[1:] or first):
        return bool(reading.get("header", True))
    if not first[0]:
        is_diagonal_empty = "".join(second[1:2]) in BLANKS and is_number(second[0]) and not is_two_sided(reading)
        if is_diagonal_empty == _may_be_labels(first[1:]) and not (len(first) > 3 and counts_up(first[1:])):
            raise header_or_data(table.head[0])
        return _may_be_labels(first[1:])
    if is_two_sided(reading) and _may_be_labels(first[not is_number(first[0]) :]):
        raise header_or_data(table.head[0])
    has_spare_row = len(first) == height - 1 > 1 and (counts_up(first) or len(second) == height)
    return has_spare_row or labels_cross(table.rows)


def _has_row_labels(rows: list[list[str]], has_header: bool, has_spare_column: bool, reading: Reading) -> bool:
    """Words are labels, and so is a column under an empty corner, or one that a matrix with a header has to spare."""
    corner = rows[0][0] if has_header else "values"
    openers = [cells[0] for cells in rows[has_header:]]
    if "row_labels" in reading or mostly_words(openers) or not corner:
        return bool(reading.get("row_labels", True))
    if not is_two_sided(reading):
        return has_header and has_spare_column and (counts_up(openers) or set(openers) <= set(rows[0]))
    if not is_identifier(corner) and (is_a(corner, known.KIND, known.OTHER_MEASURE) or _may_be_labels(openers)):
        raise ask("the first column could hold labels or values", row_labels=EITHER)
    return is_identifier(corner)


def _may_be_labels(cells: list[str]) -> bool:
    """Whether the cells are distinct integers, or numbers that only rise or only fall, as wavelengths and times do."""
    numbers = [float(plain_number(cell)) for cell in cells if is_number(cell)]
    are_in_order = any(all(sign * left < sign * right for left, right in pairwise(numbers)) for sign in (1, -1))
    are_integers = len(set(cells)) == len(cells) > 1 and all(map(INTEGER.fullmatch, cells))
    return are_integers or (are_in_order and len(numbers) >= _LEAST_IN_ORDER)


def _entries(table: Layout, lines: list[Line], width: int, labelled: bool, *, two_sided: bool) -> tuple[Floats, Mask]:
    """The numbers, with 0 for a blank cell, and where the blank cells are."""
    if len(table.text) < len(lines) * (width - 1) // 2:
        raise InputError(f"the file is too short for a table of {len(lines):,} x {width:,}")
    require_memory(12 * len(lines) * width, "the table")
    values = np.zeros(len(lines) * width)
    blank = np.zeros(len(values), dtype=bool)
    # An upper triangle that is written without its empty cells ends at the last column.
    counts = [len(line.cells(table.delimiter)) - labelled for line in lines[:2] + lines[-1:]]
    from_right = not two_sided and width > 2 and counts[1:] == [counts[0] - 1, counts[0] - width + 1]
    for run in row_blocks(len(lines), width):
        cells: list[str] = []
        for line in lines[run]:
            row = line.cells(table.delimiter)[labelled:]
            if len(row) > width:
                raise InputError(f"{line} has {len(row)} entries, in a table of {width} columns")
            padding = [""] * (width - len(row))
            cells += padding + row if from_right else row + padding

        def place(index: int, first: int = run.start) -> str:
            return f"the cell on line {lines[first + index // width].number:,}, column {index % width + labelled + 1},"

        if not SPELLED.keys().isdisjoint(cells):
            blank[run.start * width : run.stop * width] = [cell in BLANKS for cell in cells]
            cells = [SPELLED.get(cell, cell) for cell in cells]
        values[run.start * width : run.stop * width] = read_numbers(cells, place, table.delimiter)
    return values.reshape(-1, width), blank.reshape(-1, width)


def _allow_one_triangle(values: Floats, blank: Mask, *, anchored: bool) -> None:
    """Clear the blank cells on the diagonal, and those that fill one side of it."""
    np.fill_diagonal(blank, False)
    below = np.tri(len(blank), k=-1, dtype=bool)
    if np.array_equal(blank, below) or np.array_equal(blank, below.T):
        blank[:] = False
        # Without a header, a triangle that lacks its diagonal looks just like a smaller one that has it.
        are_correlations = np.allclose(values.diagonal(), 1) and np.any(values != np.rint(values))
        if values.diagonal().any() and not (anchored or are_correlations):
            doubt = "it is not clear that this triangle includes the diagonal. If not, put its size on a line above"
            raise ask(f"{doubt}; if it does", format="matrix")

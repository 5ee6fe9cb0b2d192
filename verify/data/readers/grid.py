"""A matrix in delimited text: bare or labelled on either side, whole or as one triangle."""

from functools import partial
from itertools import islice, pairwise

import numpy as np

from verify.data.forms import Table
from verify.data.labels import INTEGER, counts_up, labelled_table
from verify.data.numbers import NumberReader, as_number, is_number
from verify.data.readers.sheet import Sheet
from verify.data.text import Line
from verify.errors import InputError
from verify.instance import Array
from verify.limits import MAX_DENSE_VERTICES, require_dense

_BLANKS = frozenset(("", "NA", "N/A", "-", "--", "\u2013", "\u2014"))
_TRUTHS = {"TRUE": "1", "True": "1", "true": "1", "FALSE": "0", "False": "0", "false": "0"}
_SPELLED = _TRUTHS | dict.fromkeys(_BLANKS, "0")


def is_word(cell: str) -> bool:
    return cell not in _SPELLED and not is_number(cell.removesuffix("%").rstrip())


def mostly_words(cells: list[str]) -> bool:
    return 2 * sum(map(is_word, cells)) > sum(cell not in _BLANKS for cell in cells)


def labels_cross(rows: list[list[str]]) -> bool:
    """Whether the first row is a header that lists the cells that open the other rows."""
    header, openers = rows[0], {cells[0] for cells in rows[1:]}
    if is_number(header[0]) and any(len(cells) != len(header) + 1 for cells in rows[1:]):
        return False
    return len(openers) == len(rows) - 1 > 1 and openers <= set(header)


def is_staircase(rows: list[list[str]]) -> bool:
    """Whether each row, after the first, is one cell longer than the last, or each is one shorter."""
    steps = [len(below) - len(above) for above, below in pairwise(rows)]
    return len(steps) > 1 and set(steps[1:] if len(steps) > 2 else steps) in ({1}, {-1})


def read_grid(sheet: Sheet, *, certain: bool) -> Table:
    """Read a matrix. Unless it is ``certain`` to be one, messages also point to the edge list."""
    lines = list(islice(sheet.lines(), MAX_DENSE_VERTICES + 2))
    header, labelled = _frame(sheet, len(lines))
    lines = lines[header is not None :]
    n = len(lines)
    width = max(len(sheet.cells(line)) for line in (*lines[:2], *lines[-1:], sheet.head[-1].line)) - labelled
    columns = width if header is None else len(header)
    if columns != n and not (header is None and labelled and columns == n - 1):
        height = n if n <= MAX_DENSE_VERTICES else f"over {MAX_DENSE_VERTICES:,}"
        hint = "" if certain else " (if it is an edge list, give --format edgelist)"
        raise InputError(f"the matrix is {height} x {columns}, which is not square{hint}")
    if len(sheet.text) < n * (n - 1) // 2:
        raise InputError(f"the file is too short for a matrix of {n:,} rows")
    require_dense(n, copies=1.5)
    names = [sheet.cells(line)[0] for line in lines] if labelled else None
    if "" in (*(names or ()), *(header or ())):
        raise InputError("a row or column of the matrix has no label, where others have one")
    values, blank = _entries(sheet, lines, labelled)
    if blank is not None:
        _require_one_triangle(sheet, values, blank, lines, labelled, anchored=certain or header is not None)
    table = labelled_table(values, names, header)
    table.notes[:0] = sheet.notes()
    return table


def _frame(sheet: Sheet, height: int) -> tuple[list[str] | None, bool]:
    """The columns' labels, if any, and whether each row opens with a label."""
    rows = [row.cells for row in sheet.head]
    first, openers = rows[0], [cells[0] for cells in rows[1:]]
    crossed = labels_cross(rows) and not _are_weights(first[1:])
    blank_corner = first[0] in _BLANKS
    if mostly_words(first[1:]) or (crossed and is_word(first[0])):
        # R's write.table leaves out the corner above the row labels.
        has_corner = blank_corner or len(first) != height - 1
        labelled = crossed or blank_corner or mostly_words(openers) or len(first) < sheet.width
        labelled = labelled or (has_corner and counts_up(openers))
        return first[1:] if labelled and has_corner and len(first) >= sheet.width else first, labelled
    if blank_corner and len(rows) > 1 and _is_numbered_header(rows):
        return first[1:], True
    if len(first) == height - 1 and (counts_up(first) or crossed) and not is_staircase(rows):
        return first, sheet.width > len(first)
    return None, mostly_words([first[0], *openers])


def _are_weights(cells: list[str]) -> bool:
    """Fractions in no order. A symmetric matrix with a damaged corner repeats them in its first column, like labels."""
    values = [as_number(cell) for cell in cells if is_number(cell)]
    return len(values) == len(cells) and values != sorted(values) and not all(value.is_integer() for value in values)


def _is_numbered_header(rows: list[list[str]]) -> bool:
    """Whether an empty corner is followed by numbers that are labels, or is the first cell of an empty diagonal."""
    numbers = rows[0][1:]
    if _are_weights(numbers):
        return False
    if "".join(rows[1][1:2]) not in _BLANKS or is_word(rows[1][0]) or (len(numbers) > 2 and counts_up(numbers)):
        return True
    if len(set(numbers)) == len(numbers) > 3 and all(map(INTEGER.fullmatch, numbers)):
        raise InputError("the first row could be labels, or weights beside an empty diagonal: fill the diagonal with 0")
    return False


def _entries(sheet: Sheet, lines: list[Line], labelled: bool) -> tuple[Array, Array | None]:
    """The numbers, with 0 for a blank cell, and where the blank cells are if there are any."""
    n = len(lines)
    values, blank = np.zeros((n, n)), np.zeros((n, n), dtype=bool)
    numbers = NumberReader(decimal_comma_expected=sheet.delimiter == ";")
    # An upper triangle that is written without its empty cells ends at the last column.
    counts = [len(sheet.cells(line)) - labelled for line in lines[:2] + lines[-1:]]
    from_right = n > 2 and counts[1] == counts[0] - 1 and counts[2] == counts[0] - n + 1
    for row, line in enumerate(lines):
        cells = sheet.cells(line)[labelled:]
        if len(cells) > n:
            raise InputError(f"{line} has {len(cells)} entries, in a matrix of {n} rows")
        padding = [""] * (n - len(cells))
        cells = padding + cells if from_right else cells + padding
        if not _SPELLED.keys().isdisjoint(cells):
            blank[row] = [cell in _BLANKS for cell in cells]
            cells = [_SPELLED.get(cell, cell) for cell in cells]
        values[row] = numbers.read(cells, partial(_cell_name, line, labelled))
    numbers.finish()
    return values, blank if blank.any() else None


def _cell_name(line: Line, labelled: bool, column: int) -> str:
    return f"the cell on {line}, column {column + labelled + 1},"


def _require_one_triangle(
    sheet: Sheet, values: Array, blank: Array, lines: list[Line], labelled: bool, *, anchored: bool
) -> None:
    """Blank cells may lie on the diagonal, and may fill one side of it."""
    np.fill_diagonal(blank, False)
    below = np.tri(len(blank), k=-1, dtype=bool)
    for side in (below, below.T):
        if side.any() and blank[side].all():
            blank &= ~side
            # Without a header, a triangle that lacks its diagonal looks just like a smaller one that has it.
            if not (anchored or blank.any() or _is_usual_diagonal(values)):
                raise InputError(
                    "it is not clear that this triangle includes the diagonal: if it does, give --format matrix; "
                    "if not, add a diagonal of zeros"
                )
            break
    if blank.any():
        row, column = divmod(int(np.argmax(blank)), len(blank))
        cell = "".join(sheet.cells(lines[row])[column + labelled :][:1])
        held = f"{cell!r}, a missing value" if cell and cell in _BLANKS else "empty"
        raise InputError(f"{_cell_name(lines[row], labelled, column)} is {held}: write 0 where there is no edge")


def _is_usual_diagonal(values: Array) -> bool:
    """All zeros, or all ones as in a matrix of correlations."""
    diagonal = values.diagonal()
    return bool(not diagonal.any() or (np.allclose(diagonal, 1) and np.any(values != np.rint(values))))

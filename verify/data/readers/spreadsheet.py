"""An .xlsx workbook's one table, as tab-separated text, so that it is read by the same rules as a CSV file."""

import csv
import io
import warnings
import zipfile
from pathlib import Path
from typing import Any

from verify.data.text import require_inflation
from verify.errors import InputError
from verify.limits import require_memory

_MAX_ROWS = 2**20


def sheet_text(path: Path) -> str:
    import openpyxl

    try:
        with path.open("rb") as file, warnings.catch_warnings():
            warnings.simplefilter("ignore")
            size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            require_inflation(path, size)
            require_memory(2 * size, "reading it")
            book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            texts = {sheet.title: _text(sheet, path) for sheet in book.worksheets if sheet.sheet_state == "visible"}
    except (InputError, MemoryError):
        raise
    except Exception as error:  # openpyxl raises many types on a damaged file.
        raise InputError(f"it is not a sound .xlsx workbook ({error})") from error
    filled = {title: text for title, text in texts.items() if text.strip()}
    # A sheet of notes has one column.
    tables = {title: text for title, text in filled.items() if "\t" in text} or filled
    if len(tables) > 1:
        raise InputError(f"it has tables on the sheets {', '.join(map(repr, tables))}: save the one you want by itself")
    return next(iter(tables.values()), "")


def _text(sheet: Any, path: Path) -> str:
    sheet.reset_dimensions()  # The declared size is often wrong, and would cut rows off.
    text, cell_count = io.StringIO(), 0
    writer = csv.writer(text, delimiter="\t", lineterminator="\n")
    for number, row in enumerate(sheet.iter_rows(values_only=True)):
        cell_count += len(row)
        require_inflation(path, 8 * cell_count)
        if number >= _MAX_ROWS:
            raise InputError("it has more rows than a worksheet can hold")
        cells = [_cell_text(value) for value in row]
        while cells and not cells[-1]:
            cells.pop()
        writer.writerow(cells)
    return text.getvalue()


def _cell_text(value: object) -> str:
    if isinstance(value, str):
        return " ".join(value.splitlines()).strip()
    # A spreadsheet's numbers are floats, however they are written in the file.
    return (
        "" if value is None else repr(float(value)).removesuffix(".0") if isinstance(value, int | float) else str(value)
    )

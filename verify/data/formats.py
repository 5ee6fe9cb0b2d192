"""The file formats, and which one a file is in: by ``--format``, else by its contents, else by its name."""

import re
from pathlib import Path

from verify.data.forms import Arcs, Table
from verify.data.readers import binary, delimited, graphs, notation, numbered
from verify.data.readers.spreadsheet import sheet_text
from verify.data.text import first_bytes, read_text
from verify.errors import InputError
from verify.instance import Instance

_BINARY = {"npy": binary.read_npy, "npz": binary.read_npz, "mat": binary.read_matlab}
_TEXT = {
    "mtx": numbered.read_matrix_market,
    "dimacs": numbered.read_dimacs,
    "metis": numbered.read_metis,
    "gml": graphs.read_gml,
    "graphml": graphs.read_graphml,
    "pajek": graphs.read_pajek,
    "sif": notation.read_sif,
}
FORMATS = ("matrix", "edgelist", *_TEXT, *_BINARY, "xlsx")
_OTHER_NAMES = {
    **dict.fromkeys(("edges", "edge-list", "el", "ncol", "konect", "snap"), "edgelist"),
    **dict.fromkeys(("mm", "matrix-market", "matrixmarket"), "mtx"),
    **dict.fromkeys(("csv", "tsv", "txt"), "delimited"),
    **{"clq": "dimacs", "col": "dimacs", "graph": "metis", "net": "pajek", "xlsm": "xlsx"},
    **{"matlab": "mat", "case": "npz", "dense": "matrix"},
}
_OPENINGS = {
    "mtx": r"\A\s*%+ ?MatrixMarket",
    "graphml": r"\A\s*<(\?xml|graphml|!--)",
    "pajek": r"^\*vertices[ \t]+[0-9]",
    "gml": r"^[ \t]*graph\s*\[\s",
    "dimacs": r"^p[ \t]+(edges?|col|clq|sp)[ \t]+[0-9]+[ \t]+[0-9]+[ \t]*$",
}


def read_file(path: Path, format: str | None, weight: str | None) -> tuple[str, Table | Arcs | Instance]:
    """The name of the file's format, and its contents."""
    asked = None if format is None else _canonical(format)
    if asked not in (None, "delimited", *FORMATS):
        raise InputError(f"there is no --format {format!r}: choose from {', '.join(FORMATS)}")
    named = _canonical(Path(path.name.lower().removesuffix(".gz")).suffix[1:])
    container = _container(path, named)
    if (kind := asked or container) in _BINARY:
        parsed = _BINARY[kind](path, weight)
        return "case" if isinstance(parsed, Instance) else kind, parsed
    if "xlsx" in (asked, container):
        return "xlsx", delimited.read_delimited(sheet_text(path), weight, shape=asked, delimiter="\t")
    text = read_text(path)
    kind = asked or _opening(text) or named
    if kind in _TEXT:
        return kind, _TEXT[kind](text, weight)
    form = delimited.read_delimited(text, weight, shape=kind if asked or kind == "edgelist" else None)
    return "matrix" if isinstance(form, Table) else "edgelist", form


def text_of(path: Path) -> str:
    """The text of a file that lists vertices."""
    return sheet_text(path) if _container(path, _canonical(path.suffix[1:])) == "xlsx" else read_text(path)


def _canonical(name: str) -> str:
    return _OTHER_NAMES.get(name.lower(), name.lower())


def _container(path: Path, named: str) -> str | None:
    """The format of a file that is not text."""
    magic = first_bytes(path)
    if not magic:
        raise InputError("the file is empty")
    if magic.startswith(b"\x93NUMPY"):
        return "npy"
    if magic.startswith(b"PK\x03\x04"):
        return "xlsx" if named == "xlsx" else "npz"
    if magic.startswith(b"MATLAB ") and b"MAT-file" in magic:
        return "mat"
    if magic.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("it is an old or encrypted Excel workbook: save it as .xlsx or .csv")
    if named == "lgl":
        raise InputError("LGL files are not read: export GraphML or an edge list")
    return named if named in ("npy", "npz", "xlsx") or (named == "mat" and b"\0" in magic) else None


def _opening(text: str) -> str | None:
    head = text[: 2**14]
    return next((kind for kind, sign in _OPENINGS.items() if re.search(sign, head, re.IGNORECASE | re.MULTILINE)), None)

"""GML, GraphML and Pajek files, which igraph parses, and igraph's and NetworkX's own graphs."""

import html
import math
import re
import tempfile
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from verify.data.forms import NO_WEIGHT, Arcs, counted, pair_name
from verify.data.labels import distinct_labels
from verify.data.numbers import NumberReader
from verify.data.text import unquoted
from verify.errors import InputError
from verify.instance import Array
from verify.limits import require_sparse

_PAJEK_SIZE = re.compile(r"^[ \t]*\*vertices[ \t]+([0-9]{1,30})[ \t]*([0-9]{0,30})", re.IGNORECASE | re.MULTILINE)
_PAJEK_MATRIX = re.compile(r"^[ \t]*\*matrix.*\n([^*%]*)", re.IGNORECASE | re.MULTILINE)
_CHARACTER_CODE = re.compile(r"&#(?:[0-9]{1,7}|x[0-9a-fA-F]{1,6});")
_WRITTEN_NAN = re.compile(r"[\s>][-+]?nan(?![^\s<\]])", re.IGNORECASE)
_LONG_INTEGER = re.compile(r"(?<![\w.])-?[0-9]{16,}(?![\w.])")
_BARE_POINT = re.compile(r'("[^"]*")|(?<=[0-9])\.(?=E[-+][0-9])')
_KEY = re.compile(r"<key\s([^<>]*?)(?:/>|>(?:[^<]*<default>[^<]*</default>)?\s*</key>)")
_KEY_USE = re.compile(r'(?<=<data key=")[^"]*')
_LABEL_NAMES = ("label", "name", "id")
_SOURCE_PLACE = re.compile(r"Error at \S+: | -- .*", re.DOTALL)


def read_gml(text: str, weight: str | None) -> Arcs:
    if len(re.findall(r"^graph\s*\[", text, re.MULTILINE)) > 1:
        raise InputError("it holds several graphs: save the one that you want by itself")
    # igraph decodes &amp; and &quot;, but not the numbered characters that NetworkX writes.
    text = _CHARACTER_CODE.sub(lambda code: html.escape(html.unescape(code[0])).replace("&#x27;", "'"), text)
    if ".E" in text:  # NetworkX writes 1.E-05, and igraph wants a digit after the point.
        text = _BARE_POINT.sub(lambda found: found[1] or ".0", text)
    return _file_arcs(_parse(text, "Read_GML"), text, weight, ("weight", "value"), _LABEL_NAMES)


def read_graphml(text: str, weight: str | None) -> Arcs:
    if re.search(r"<gexf[\s>]", text):
        raise InputError("it is a GEXF file, which is not read: export the graph as GraphML or GML")
    if "<!ENTITY" in text:
        raise InputError("it declares XML entities, which are not read")
    if len(re.findall(r"<(?:\w+:)?graph[\s>]", text)) > 1 or "<hyperedge" in text:
        raise InputError("it holds several or nested graphs, or hyperedges: save one plain graph by itself")
    return _file_arcs(_parse(_merged_keys(text).lstrip(), "Read_GraphML"), text, weight, ("weight",), _LABEL_NAMES)


def _merged_keys(text: str) -> str:
    """NetworkX declares an attribute once for each type of its values. Make those one attribute, of text."""
    firsts: dict[tuple[str | None, str], tuple[str, str]] = {}
    renamed: dict[str, str] = {}
    declared: dict[str, str] = {}
    for key in _KEY.finditer(text):
        held = dict(re.findall(r'([\w.]{1,20})="([^"]*)"', key[1]))
        if "id" in held and "attr.name" in held:
            first, declaration = firsts.setdefault((held.get("for"), held["attr.name"]), (held["id"], key[0]))
            if first != held["id"]:
                renamed[held["id"]] = first
                declared[key[0]] = ""
                declared[declaration] = re.sub(r'attr\.type="\w+"', 'attr.type="string"', declaration)
    if not renamed:
        return text
    text = _KEY.sub(lambda key: declared.get(key[0], key[0]), text)
    return _KEY_USE.sub(lambda use: renamed.get(use[0], use[0]), text)


def read_pajek(text: str, weight: str | None) -> Arcs:
    sizes = _PAJEK_SIZE.findall(text)
    if len(sizes) != 1:
        raise InputError(f"a Pajek network has one line like '*Vertices 34', and this file has {len(sizes)}")
    n, first_mode = int(sizes[0][0]), int(sizes[0][1] or 0)
    require_sparse(n, 0)
    # igraph would fill a short matrix with zeros.
    for entries in _PAJEK_MATRIX.findall(text):
        if len(entries.split()) != (first_mode * (n - first_mode) if first_mode else n * n):
            raise InputError(f"it is not sound Pajek: its matrix has {len(entries.split())} entries for {n} vertices")
    graph = _parse(text + "\n", "Read_Pajek")
    return _file_arcs(graph, text, weight, ("weight",), ("name",), first_number=1)


def _parse(text: str, reader: str) -> Any:
    import igraph

    # igraph reads real files only.
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        path = Path(folder, "graph")
        path.write_bytes(text.encode())
        try:
            return getattr(igraph.Graph, reader)(str(path))
        except (igraph.InternalError, NotImplementedError, UnicodeDecodeError) as error:
            reason = _SOURCE_PLACE.sub("", str(error)).strip()
            raise InputError(f"it is not sound {reader.removeprefix('Read_')}: {reason}") from error


def _file_arcs(
    graph: Any,
    text: str,
    weight: str | None,
    weight_names: Sequence[str],
    label_names: Sequence[str],
    first_number: int = 0,
) -> Arcs:
    notes: list[str] = []
    name = _weight_attribute(graph.es.attributes(), weight, weight_names, notes)
    values = None if name is None else graph.es[name]
    if values is not None:
        # igraph gives a NaN or an empty string for a missing weight, and rounds long integers without a word.
        if any(value != value or value == "" for value in values) and not _WRITTEN_NAN.search(unquoted(text)):
            values = [None if value != value or value == "" else value for value in values]
        huge = {value for value in values if isinstance(value, float) and abs(value) >= 2**53}
        written = [digits for digits in _LONG_INTEGER.findall(text) if float(digits) in huge] if huge else []
        NumberReader(decimal_comma_expected=False).read(written, lambda _: "a weight")
    return _arcs(graph.get_edgelist(), values, _igraph_labels(graph, label_names, first_number, notes), notes)


def igraph_arcs(graph: Any, weight: str | None) -> Arcs:
    notes: list[str] = []
    name = _weight_attribute(graph.es.attributes(), weight, ("weight",), notes)
    labels = _igraph_labels(graph, ("name", "label"), 0, notes)
    return _arcs(graph.get_edgelist(), None if name is None else graph.es[name], labels, notes)


def networkx_arcs(graph: Any, weight: str | None) -> Arcs:
    notes: list[str] = []
    edges = list(graph.edges(data=True))
    name = _weight_attribute(list({key: None for *_, held in edges for key in held}), weight, ("weight",), notes)
    row_of = {vertex: row for row, vertex in enumerate(graph)}
    values = None if name is None else [held.get(name) for *_, held in edges]
    return _arcs([(row_of[tail], row_of[head]) for tail, head, _ in edges], values, distinct_labels(graph), notes)


def _weight_attribute(present: list[Any], weight: str | None, usual: Sequence[str], notes: list[str]) -> Any:
    listed = ", ".join(repr(name) for name in present if name != "id") or "none"
    if weight == NO_WEIGHT:
        return None
    if weight is not None:
        if weight not in present:
            raise InputError(f"the edges have no attribute {weight!r} for --weight (they have {listed})")
        return weight
    found = [name for wanted in usual for name in present if str(name).lower() == wanted]
    if found and len(present) > 1:
        notes.append(f"The weights are the edge attribute {found[0]!r}.")
    elif not found and listed != "none":
        notes.append(f"Every edge has the weight 1; --weight can choose one of the attributes {listed}.")
    return found[0] if found else None


def _igraph_labels(graph: Any, names: Sequence[str], first_number: int, notes: list[str]) -> Array:
    """The first attribute that tells all vertices apart, or else their numbers."""
    for name in names:
        if name not in graph.vs.attributes():
            continue
        try:
            texts = [_label_text(value) for value in graph.vs[name]]
        except UnicodeDecodeError as error:
            raise InputError(f"a vertex's {name} is not UTF-8 text") from error
        if name == "id":  # igraph leaves an ampersand in a GraphML id encoded.
            texts = [text.replace("&#38;", "&") for text in texts]
        if all(texts) and len(set(texts)) == len(texts):
            return distinct_labels(texts)
        notes.append(f"Not every vertex has a {name} of its own, so those are not used as labels.")
    return np.arange(first_number, first_number + graph.vcount(), dtype=np.int64)


def _label_text(value: object) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _arcs(pairs: list[tuple[int, int]], values: list[Any] | None, labels: Array, notes: list[str]) -> Arcs:
    tails, heads = np.array(pairs, dtype=np.int32).reshape(-1, 2).T
    if values is None:
        return Arcs(tails, heads, None, labels, notes)
    if missing := sum(value is None for value in values):
        notes.append(f"Gave the weight 1 to {counted(missing, 'edge')} with none.")
    weights = np.fromiter((1.0 if value is None else value for value in values), object, len(values))
    written = [index for index, value in enumerate(values) if isinstance(value, str)]
    numbers = NumberReader(decimal_comma_expected=False)
    weights[written] = numbers.read(
        weights[written].tolist(), lambda index: f"the weight of {pair_name(labels, *pairs[written[index]])}"
    )
    numbers.finish()
    return Arcs(tails, heads, weights, labels, notes)

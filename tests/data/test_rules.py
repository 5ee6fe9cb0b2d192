import subprocess
import sys
from dataclasses import replace
from fractions import Fraction

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import verify
from tests.data.graphs import edges_of, noted
from tests.planted import bernoulli, gaussian
from verify.data import load
from verify.errors import InputError

STORAGES = [np.array, sparse.csr_array]


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("writeable", [True, False])
def test_a_clean_array_is_not_shared_or_touched(order, writeable):
    matrix = np.array(gaussian(300, 5, 1, 1), order=order)
    matrix.flags.writeable = writeable
    graph = load(matrix)
    assert not np.shares_memory(graph.matrix, matrix) and graph.matrix.flags.c_contiguous
    assert (matrix.flags.writeable, graph.notes) == (writeable, ())
    assert np.shares_memory(load(graph).matrix, graph.matrix)


def test_a_clean_sparse_matrix_is_not_shared():
    matrix = sparse.csr_matrix(bernoulli(30, 5, 1, 0.2, 1))
    graph = load(matrix)
    assert isinstance(graph.matrix, sparse.csr_array) and not np.shares_memory(graph.matrix.data, matrix.data)


def test_small_inputs_import_no_heavy_library(tmp_path):
    script = """
import sys, numpy, verify
matrix = 1 - numpy.eye(4)
numpy.save("m.npy", matrix); numpy.savetxt("m.csv", matrix, delimiter=",")
verify.save_case(verify.generate("bernoulli", n=9, k=3, p=1, q=0.1, seed=1), "m.npz")
open("m.mtx", "w").write("%%MatrixMarket matrix coordinate pattern general\\n2 2 1\\n1 2\\n")
for data in (matrix, "m.npy", "m.csv", "m.npz", "m.mtx"):
    verify.load(data)
print({"pandas", "igraph", "scipy", "openpyxl", "numba"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True) == "set()\n"


@pytest.mark.parametrize(
    "convert",
    [
        np.ndarray.tolist,
        np.ma.masked_invalid,
        lambda matrix: matrix.astype(bool),
        lambda matrix: matrix.astype(np.uint64),
        lambda matrix: matrix.astype(">f8"),
        lambda matrix: matrix.astype(np.longdouble),
        lambda matrix: np.kron(matrix, np.ones((2, 2)))[::2, ::2],
        lambda matrix: matrix + np.diag(np.full(20, np.nan)),
        np.triu,
        np.tril,
        sparse.triu,
        sparse.csc_matrix,
        sparse.dok_array,
        sparse.lil_array,
        sparse.bsr_array,
        pd.DataFrame,
        lambda matrix: pd.DataFrame(matrix).iloc[:, ::-1],
        lambda matrix: pd.DataFrame(matrix).convert_dtypes(),
        lambda matrix: pd.DataFrame(matrix).rename(columns=str),
        lambda matrix: nx.to_pandas_edgelist(nx.from_numpy_array(matrix)),
        nx.from_numpy_array,
        lambda matrix: nx.from_numpy_array(matrix, create_using=nx.MultiDiGraph),
        lambda matrix: igraph.Graph.Weighted_Adjacency(matrix.tolist()),
    ],
)
def test_every_kind_of_object_gives_the_same_instance(convert):
    matrix = bernoulli(20, 5, 1, 0.4, 1)
    graph, clean = load(convert(matrix.copy())), load(matrix)
    assert (graph.digest, graph.labels_digest, graph.matrix.dtype) == (clean.digest, clean.labels_digest, np.float64)


def test_arguments_are_never_changed():
    dense = np.array([[5.0, 1], [0, 5]])
    messy = sparse.csr_array(([1.0, 0, 2, 7], [2, 1, 2, 1], [0, 3, 4, 4]), shape=(3, 3))
    graph = load(messy)
    assert edges_of(graph) == {"0 2": 3} and graph.is_sparse and graph.matrix.has_canonical_format
    assert noted(load(dense), "diagonal") and dense.tolist() == [[5, 1], [0, 5]]
    assert (messy.data.tolist(), messy.indices.tolist()) == ([1, 0, 2, 7], [2, 1, 2, 1])


@pytest.mark.parametrize("storage", STORAGES)
def test_asymmetry_from_rounding_is_averaged(storage):
    matrix = np.corrcoef(np.random.default_rng(1).standard_normal((30, 50)))
    assert not np.array_equal(matrix, matrix.T)
    graph = load(storage(matrix))
    assert noted(graph, "rounding") and np.array_equal(np.triu(graph.dense), np.triu(matrix + matrix.T, 1) / 2)


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize("scale", [1, 2.0**-1000, 2.0**900])
def test_real_asymmetry_is_refused_at_any_scale_and_beside_a_huge_entry(storage, scale):
    matrix = 1 - np.eye(300)
    matrix[0, 1] = matrix[1, 0] = 1e20
    matrix[299, 150] += 1e-9
    with pytest.raises(InputError, match=r"\(150, 299\).*--symmetrize"):
        load(storage(scale * matrix))


@pytest.mark.parametrize("storage", STORAGES)
@pytest.mark.parametrize(("how", "expected"), [("sum", (4, -2, 8)), ("mean", (2, -1, 4)), ("max", (3, 0, 4))])
def test_symmetrize_merges_a_matrix_with_its_transpose(storage, how, expected):
    graph = load(storage([[0, 1, -2], [3, 0, 4], [0, 4, 0]]), symmetrize=how)
    assert tuple(graph.dense[np.triu_indices(3, 1)]) == expected and graph.options == {"symmetrize": how}


@pytest.mark.parametrize(("how", "expected"), [("sum", 9), ("mean", 3), ("max", 6)])
def test_symmetrize_merges_the_arcs_that_are_listed(read, how, expected):
    assert edges_of(read("a b 1\nb a 2\na b 6\nb c -5\n", symmetrize=how)) == {"a b": expected, "b c": -5}


@pytest.mark.parametrize("storage", STORAGES)
def test_an_arc_with_no_reverse_is_an_edge(storage):
    graph = load(storage([[0, 1, 0], [1, 0, 1], [1, 0, 0]]))
    assert edges_of(graph) == {"0 1": 1, "0 2": 1, "1 2": 1} and noted(graph, "2 arcs with no reverse")


@pytest.mark.parametrize("storage", STORAGES)
def test_the_mean_of_huge_weights_does_not_overflow(storage):
    matrix = storage([[0, 2.0**1023], [1.5 * 2.0**1023, 0]])
    assert edges_of(load(matrix, symmetrize="mean")) == {"0 1": 1.25 * 2.0**1023}
    with pytest.raises(InputError, match="infinite"):
        load(matrix, symmetrize="sum")


@pytest.mark.parametrize("storage", STORAGES)
def test_typed_decimals_are_merged_as_decimals(read, storage):
    for how, expected in {"sum": 0.3, "mean": 0.15, "float-sum": 0.1 + 0.2, "float-mean": (0.1 + 0.2) / 2}.items():
        assert edges_of(load(storage([[0, 0.1], [0.2, 0]]), symmetrize=how)) == {"0 1": expected}
        assert edges_of(read("a b 0.1\nb a 0.2\n", symmetrize=how)) == {"a b": expected}
    assert edges_of(read("a b 0.1\nb a 0.2\na b 0.3\n", symmetrize="mean")) == {"a b": 0.2}


THIRD = "a b 0.1\nb c 0.2\nd e 0.3\nx y 0.1\ny x 0.1\nx y 0.2\n"


@pytest.mark.parametrize(
    ("text", "how", "pair"),
    [
        (THIRD, "mean", "'x', 'y'"),
        ("a b 1\nx y 1\ny x 1\nx y 2\n", "mean", "'x', 'y'"),
        ("a b 0.1\nx y 90000000000000\ny x 90000000000000\n", "sum", "'x', 'y'"),
        ("a b 0.1\nb a 0.2\nx y 90000000000000\n", "mean", "'x', 'y'"),
        # The float of this seventh is also that of 90000000000000.3.
        ("x y 90000000000002\n" + "x y 90000000000000\n" * 6, "mean", "'x', 'y'"),
    ],
)
def test_a_merge_that_would_round_typed_decimals_is_refused(read, text, how, pair):
    with pytest.raises(InputError, match=rf"the {how} at the pair \({pair}\).*--symmetrize float-{how}"):
        read(text, symmetrize=how)
    assert read(text, symmetrize=f"float-{how}").edges


@pytest.mark.parametrize("storage", STORAGES)
def test_a_matrix_whose_mean_needs_too_many_digits_is_refused(storage):
    with pytest.raises(InputError, match=r"the mean at the pair \(1, 2\)"):
        load(storage([[0, 0.1, 0], [0.2, 0, 9e13], [0, 9e13, 0]]), symmetrize="mean")


@pytest.mark.parametrize(
    ("text", "how", "edges"),
    [
        ("a b 0.1\nb a 0.2\n" + "x y 90000000.5\nx y -90000000\n" * 6000, "sum", {"a b": 0.3, "x y": 3000}),
        ("a b 0.1\nb a 0.2\na b 0.3\n" + "x y 90000000000000.1\n" * 11, "mean", {"a b": 0.2, "x y": 9e13 + 0.1}),
        ("a b 999999999999999\nb a 2\n", "mean", {"a b": 500000000000000.5}),
        ("a b 1e-22\n" * 4 + "a b 6e-22\n", "mean", {"a b": 2e-22}),
    ],
    ids=["many terms", "a long total", "a float that is exact", "many places"],
)
def test_long_merges_stay_exact(read, text, how, edges):
    assert edges_of(read(text, symmetrize=how)) == edges


@pytest.mark.parametrize("seed", range(60))
def test_a_mean_is_exact_or_refused(seed):
    random = np.random.default_rng(seed)
    tenths = [random.integers(1, 10 ** random.integers(1, 4), size).tolist() for size in random.integers(1, 7, 3)]
    rows = [("a", f"b{at}", weight / 10) for at, run in enumerate(tenths) for weight in run]
    frame = pd.DataFrame(rows, columns=["source", "target", "weight"])
    means = [Fraction(sum(run), 10 * len(run)) for run in tenths]
    if any(mean.denominator % 3 == 0 for mean in means):
        with pytest.raises(InputError, match="float-mean"):
            load(frame, symmetrize="mean")
    else:
        whole = load(frame, symmetrize="mean").in_whole_numbers
        assert [Fraction(weight) * whole.unit for weight in whole.dense[0, 1:]] == means


def test_a_proof_of_version_1_about_a_rounded_mean_still_checks(write):
    path = write(THIRD)
    proof = verify.certify(path, ["d", "e"], symmetrize="float-mean").proof
    stored = replace(proof, options={"symmetrize": "mean"}, decimals=None)
    assert verify.check(path, stored).valid and verify.check(path, stored, symmetrize="mean", expect="recovered").valid


def test_a_whole_float_beside_an_integer_is_that_integer():
    graph = load(pd.DataFrame({"source": [1, 2], "target": [2.0, 3.0]}))
    assert graph.labels.tolist() == [1, 2, 3]
    with pytest.raises(InputError, match="look like one vertex"):
        load(pd.DataFrame({"source": ["1", "2"], "target": [2.0, 3.0]}).astype(str))


def pair(weight, dtype=None):
    return np.array([[0, weight], [weight, 0]], dtype=dtype)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (pair(np.nan), r"\(0, 1\) is NaN"),
        (pair(np.inf), r"\(0, 1\) is infinite"),
        (sparse.csr_array(pair(-np.inf)), r"\(0, 1\) is infinite"),
        (pair(2**53 + 1), "cannot hold"),
        (pair(2**63 - 1), "cannot hold"),
        (pair(2**64 - 1, np.uint64), "cannot hold"),
        (sparse.csr_array(pair(2**53 + 1)), "cannot hold"),
        ([[0.0, 2**53 + 1], [2**53 + 1, 0.0]], "cannot hold"),
        (pair(10**400, object), "cannot hold"),
        (pd.DataFrame({0: [0.0, 2.0**53], 1: [2**53 + 1, 0]}), "cannot hold"),
        (np.array([[0, 2**50], [2**50 + 1, 0]]), "--symmetrize"),
        (np.array([[0, 2.0, 0], [2, 0, 3], [1, 3, 0]]), "--symmetrize"),
        (pair(1j), "complex"),
        (pair("1"), "text"),
        (pair(None), "not a real number"),
        (pair(1, "m8[s]"), "real numbers"),
        (np.ma.masked_equal(pair(7), 7), r"\(0, 1\) is masked"),
        (np.zeros((2, 3)), "2 x 3"),
        (np.zeros(4), "1 dimension"),
        (np.zeros((0, 0)), "empty"),
        (nx.Graph(), "empty"),
        ([[0, 1], [1]], "differ in length"),
        (None, "cannot read a NoneType"),
        (np.broadcast_to(0.0, (20_001, 20_001)), "too many"),
        (sparse.coo_array((10**12, 10**12)), "too many"),
        (pd.DataFrame(pair(1), index=["a", "b"], columns=["a", "c"]), "'b', but no such column"),
        (pd.DataFrame({"source": ["a", None], "target": ["b", "c"]}), "row 1.*lacks a vertex"),
        (nx.Graph([(1, "1")]), "two vertices"),
        (nx.Graph([(1, 2, {"weight": float("nan")})]), r"\(1, 2\) is NaN"),
        (nx.DiGraph([(1, 2, {"weight": 1}), (2, 1, {"weight": 2})]), "--symmetrize"),
    ],
)
def test_bad_objects_are_refused(data, message):
    with pytest.raises(InputError, match=message):
        load(data)


@pytest.mark.parametrize("options", [{"symmetrize": "min"}, {"weight": "cost"}, {"format": "gml"}])
def test_options_that_do_not_apply_are_refused(options):
    with pytest.raises(InputError, match=next(iter(options))):
        load(pair(1.0), **options)


def test_graphs_keep_their_labels_and_isolated_vertices():
    graph = nx.Graph([("b", "a", {"weight": 2, "cost": 5}), ("a", "c", {"cost": 7})])
    graph.add_node("z")
    assert load(graph).labels.tolist() == ["b", "a", "c", "z"]
    assert edges_of(load(graph)) == {"a b": 2, "a c": 1} and noted(load(graph), "weight 1 to 1 edge")
    assert edges_of(load(graph, weight="cost")) == {"a b": 5, "a c": 7}
    assert edges_of(load(graph, weight="none")) == {"a b": 1, "a c": 1}
    assert edges_of(load(igraph.Graph.TupleList([("x", "y", 3)], weights=True))) == {"x y": 3}

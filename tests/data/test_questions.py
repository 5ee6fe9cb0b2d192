"""A file with two readings is refused with the option that settles it, and is then read that way."""

import time

import numpy as np
import pytest

from tests.data.graphs import edges_of, noted
from verify.errors import InputError

PATH = {"a b": 1, "b c": 1}
WEIGHTED = {"a b": 0.5, "b c": 2}
STRING = "#node1\tnode2\tnode1_string_id\tnode2_string_id\tcoexpression\tcombined_score\n"
BIOGRID = "Interaction ID\tEntrez Gene Interactor A\tEntrez Gene Interactor B\tSymbol A\tSymbol B\tSystem\n"
BIOGRID_ROWS = "901\t11\t22\ta\tb\tTwo-hybrid\n902\t22\t33\tb\tc\tPCA\n"
PAJEK = '*Vertices 3\n1 "a"\n2 "b"\n3 "c"\n'
RELATIONS = PAJEK + '*Arcs :1 "advice"\n1 3 7\n*Arcs :2 "friends"\n1 2\n*Edges :2\n2 3\n'
PROJECT = f"*Network one\n{PAJEK}*Edges\n1 3\n\n*Network two\n{PAJEK}*Edges\n1 2\n2 3\n"
GML = 'graph [\nnode [ id 1 label "a" ] node [ id 2 label "b" ] edge [ source 1 target 2 capacity 3 ] ]\n'
MARKET = "%%MatrixMarket matrix coordinate real general\n2 2 2\n1 2 3\n1 2 3\n"


@pytest.mark.parametrize(
    ("text", "answer", "edges"),
    [
        (STRING + "a\tb\t41\t42\t0\t0.5\nb\tc\t42\t43\t0.1\t2\n", {"weight": "combined_score"}, WEIGHTED),
        ("#x\ty\tpvalue\na\tb\t0.5\nb\tc\t2\n", {"weight": "pvalue"}, WEIGHTED),
        ("# bait prey distance\na b 0.5\nb c 2\n", {"weight": "none"}, PATH),
        ("source,target,distance_km\na,b,0.5\nb,c,2\n", {"weight": "3"}, WEIGHTED),
        ("from,to,letters\na,b,0.5\nb,c,2\n", {"weight": "letters"}, WEIGHTED),
        ("# bait, prey, fold\n# made in May\na,b,0.5\nb,c,2\n", {"weight": "fold"}, WEIGHTED),
        ("from,to,dissimilarity\na,b,0.5\nb,c,2\n", {"weight": "none"}, PATH),
        ("Table 2\n1 2\n2 3\n", {"header": True}, {"1 2": 1, "2 3": 1}),
        ("3 2\na b\nb c\n", {"header": True}, PATH),
        ("5 8\n0 1\n1 2\n2 3\n3 4\n", {"header": True}, {"0 1": 1, "1 2": 1, "2 3": 1, "3 4": 1}),
        ("#x,#y\na,b\n", {"comments": True}, {"a b": 1}),
        ("a b 1082040961\nb c 1082155839\n", {"weight": "none"}, PATH),
        ("a,b,20200131\nb,c,20211231\n", {"weight": "none"}, PATH),
        ("a b 0.5 7\nb c 2 9\n", {"weight": "3"}, WEIGHTED),
        (GML, {"weight": "capacity"}, {"a b": 3}),
        (BIOGRID + BIOGRID_ROWS, {"ends": "Symbol A,Symbol B"}, PATH),
        ("#" + BIOGRID + BIOGRID_ROWS, {"ends": (2, 3)}, {"11 22": 1, "22 33": 1}),
        ("SUID,name,selected,weight\n1,a (pp) b,false,0.5\n2,b (binds to) c,true,2\n", {"ends": "name"}, WEIGHTED),
        ("id,name,weight\n1,a (pp) b,0.5\n2,b (pp) c,2\n", {"ends": "name"}, WEIGHTED),
        ("link,buyer,seller\nL1,a,b\nL2,b,c\n", {"ends": "buyer,seller"}, PATH),
        ("#my graph\na b\nb c\n", {"comments": True}, PATH),
        ("x a b\ny b c\n", {"ends": "2,3"}, PATH),
        ("id,buyer,seller\n7,a,b\n9,b,c\n", {"ends": "buyer,seller"}, PATH),
        ("from_id,to_id,from_name,to_name\n1,2,a,b\n2,3,b,c\n", {"ends": "3,4"}, PATH),
        ("a,likes,b\nb,knows,c\n", {"ends": "1,3"}, PATH),
        ("0,1\n0,2\n1,2\n", {"header": True}, {"0 2": 1, "1 2": 1}),
        ("0\t1\n0\t2\n1\t2\n", {"header": False}, {"0 1": 1, "0 2": 1, "1 2": 1}),
        ("0,1,2\n0,2,5\n1,2,6\n2,3,7\n3,4,1\n", {"header": True}, {"0 2": 5, "1 2": 6, "2 3": 7, "3 4": 1}),
        ("bait,prey\nTP53,ATM\nMYC,MAX\n", {"header": True}, {"ATM TP53": 1, "MAX MYC": 1}),
        ("bait,prey\nTP53,ATM\n", {"header": False}, {"ATM TP53": 1, "bait prey": 1}),
        ("source target\nsource a\n", {"header": False}, {"source target": 1, "a source": 1}),
        ("node1 node2\nnode3 node4\n", {"header": True}, {"node3 node4": 1}),
        ("exporter,importer,2019\nPeru,Chad,5\n", {"header": False}, {"exporter importer": 2019, "Chad Peru": 5}),
        ("3 2\n0 1\n1 2\n", {"header": True}, {"0 1": 1, "1 2": 1}),
        ("user_id,item_id\n1,1\n2,1\n", {"bipartite": True}, {"column:1 row:1": 1, "column:1 row:2": 1}),
        ("student,course\n1,2\n2,3\n", {"bipartite": False}, {"1 2": 1, "2 3": 1}),
        ("from,to\na,b\n#x,b\n", {"comments": False}, {"a b": 1, "#x b": 1}),
        ("a b\n#c b\nb c\n", {"comments": True}, PATH),
        ("1 2 3\n2 3 4\n3 4 5\n", {"format": "edgelist"}, {"1 2": 3, "2 3": 4, "3 4": 5}),
        ("Zoë b\n".encode("utf-16"), {"encoding": "utf-16"}, {"Zoë b": 1}),
        ("Zoë b\n".encode("cp1252"), {"encoding": "cp1252"}, {"Zoë b": 1}),
        (RELATIONS, {"relation": "friends"}, PATH),
        (RELATIONS, {"relation": "1"}, {"a c": 7}),
        (PROJECT, {"relation": "two"}, PATH),
        (MARKET, {"symmetrize": "sum"}, {"1 2": 6}),
    ],
    ids=lambda value: str(value)[:24],
)
def test_an_option_settles_the_question(read, text, answer, edges):
    with pytest.raises(InputError, match=f"--{next(iter(answer))}"):
        read(text)
    graph = read(text, **answer)
    assert edges_of(graph) == edges and graph.options.keys() == answer.keys()


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ('"from","to"\n"a","b"\n"c",NA\n', {}, "line 3.*NA"),
        ('"from","to"\n"NA","b"\n"c",NA\n', {}, "line 3.*NA"),
        ("1: 2 3\n2: 3 4\n3: 1 4\n4: 1 2\n", {}, "adjacency lists"),
        ("a,b,9007199254740993.0\n", {}, "line 1.*cannot hold"),
        ("a,b,9.007199254740993e15\n", {}, "cannot hold"),
        ("a,b,1\nb,c,1e-400\n", {}, "line 2.*cannot hold"),
        (",a,b\na,0,1e-400\nb,0,0\n", {}, "line 2.*cannot hold"),
        ("9 5\n1 2 1\n2 3 1\n3 4 1\n", {}, "does not count"),
        ("5\n1 0 0\n2 0\n3\n", {}, "promises 5 rows"),
        ("a,b,c\n1,2,3\n", {"ends": "a,z"}, "'z'.*'a', 'b', 'c'"),
        ("a,b,c\n1,2,3\n", {"ends": "z"}, "two columns"),
        ("a,b,weight\n1,2,3\n", {"ends": "a"}, "two columns"),
        ("a,b,c\n1,2,3\n", {"ends": "a,1"}, "one column twice"),
        ("0,1,2\na,b,c\n", {"ends": "1,2"}, "#1,#2"),
        ("a b\n", {"sheet": "One"}, "--sheet One does not apply"),
        ("a b\n", {"encoding": "rot13"}, "no --encoding rot13"),
        (GML, {"ends": "1,2", "weight": "none"}, "--ends 1,2 does not apply"),
        (RELATIONS, {"relation": "foes"}, "'advice', 'friends'"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_what_has_no_reading_is_refused(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


@pytest.mark.parametrize(
    ("text", "label", "note"),
    [
        ("from,to\nTP53,NA\n", "NA", "missing value"),
        ('"from","to"\n"TP53","NA"\n', "NA", "missing value"),
        ("from,to\nCarla,Bo\nBo,CARLA\n", "CARLA", "'CARLA', 'Carla'"),
        ("from,to\nTP53,2-Sep\n", "2-Sep", "date"),
    ],
)
def test_a_label_that_may_be_a_slip_is_kept_with_a_note(read, text, label, note):
    graph = read(text)
    assert label in graph.labels and noted(graph, note)


@pytest.mark.parametrize("weight", ["1e23", "9.999999999999999161e+22", "9007199254740992.0", "5e-324", "0e-999"])
def test_large_and_small_numbers_that_floats_hold(read, weight):
    assert read(f"from,to,weight\na,b,{weight}\n").dense[0, 1] == float(weight)


@pytest.mark.parametrize("step", [1.5, -2.0])
@pytest.mark.parametrize(("answer", "variables"), [("header", "columns"), ("row_labels", "rows")])
def test_a_scale_of_wavelengths_is_not_taken_for_a_sample(read, step, answer, variables):
    spectra = np.random.default_rng(0).random((5, 9))
    table = np.vstack([428 + step * np.arange(9), spectra])
    text = "".join(",".join(map(str, row)) + "\n" for row in (table if answer == "header" else table.T))
    with pytest.raises(InputError, match=f"--{answer.replace('_', '-')}"):
        read(text, correlate=variables)
    graph = read(text, correlate=variables, **{answer: True})
    assert graph.labels[0] == "428.0" and np.allclose(graph.dense + np.eye(9), np.corrcoef(spectra.T), atol=1e-6)


def test_a_parsers_warning_is_kept(read):
    assert noted(read(GML.replace("capacity 3", "graphics [ width 2 ]")), "graphics")


def test_a_very_long_weight_is_refused_at_once(read):
    read("a b\n")
    started = time.process_time()
    with pytest.raises(InputError, match="not a number"):
        read("a,b,1\nb,c," + "1" * 200_000 + "x\n")
    assert time.process_time() - started < 5

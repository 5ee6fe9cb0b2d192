"""Labelled numbers given to ``inspect``, and the command on its page."""

import sys

import networkx as nx
import pandas as pd
import pytest

import verify
from verify.errors import InputError
from verify.report import write_report

PATH = nx.path_graph("abc")
POINT = pd.DataFrame([[0, 0, 0], [0, 1, 1], [0, 1, 1]], index=list("abc"), columns=list("abc"))


@pytest.mark.parametrize(("rows", "columns"), [("cab", "cab"), ("cab", "bca"), ("cb", "bc")])
def test_a_point_is_matched_by_its_labels(rows, columns):
    point = POINT.loc[list(rows), list(columns)]
    for labels in (None, sorted(rows)):
        assert verify.check_witness(PATH, ["a", "b"], point, labels=labels).outcome == "holds-exactly"


def test_each_part_of_a_certificate_is_matched_by_its_labels():
    graph = nx.Graph([("a", "b")])
    graph.add_node("c")
    crossing = pd.DataFrame([[0, "1/4", "1/4"], ["1/4", 0, 0], ["1/4", 0, 0]], index=list("cab"), columns=list("cab"))
    diagonal = pd.Series({"b": "1/4", "c": 0, "a": "1/4"})
    result = verify.check_kkt(graph, ["a", "b"], lam="1/4", eta="1/4", D=diagonal, B=crossing)
    assert result.outcome == "holds-exactly"


def test_a_default_index_takes_the_labels_that_are_given():
    graph, point = nx.path_graph([2, 0, 1]), pd.DataFrame(POINT.to_numpy())
    assert verify.check_witness(graph, [2, 0], point, labels=[2, 0, 1]).outcome == "holds-exactly"
    with pytest.raises(InputError, match="labels or positions"):
        verify.check_witness(graph, [2, 0], point)
    with pytest.raises(InputError, match="labels of its own"):
        verify.check_witness(PATH, ["a", "b"], POINT, labels=["a", "b"])


def test_the_page_shows_the_command_as_typed(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {"g.txt": "a b\nb c\n", "mine.txt": "a b", "z.txt": "0 0 0\n0 1 1\n0 1 1\n"}.items():
        (tmp_path / name).write_text(text)
    line = "hcverify inspect g.txt --community mine.txt --witness z.txt --digits 20 --report page.md"
    monkeypatch.setattr(sys, "argv", line.split())
    assert cli(*line.split()[1:]).status == 0
    assert line in (tmp_path / "page.md").read_text()


def test_a_page_made_in_python_says_which_files_it_assumes(tmp_path):
    write_report(verify.check_witness(PATH, ["a", "b"], POINT, digits=20), tmp_path / "page.md")
    page = (tmp_path / "page.md").read_text()
    assert "--digits 20" in page and "stand for your own files" in page

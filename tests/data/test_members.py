import networkx as nx
import numpy as np
import pandas as pd
import pytest

from verify.data import load
from verify.data.members import community_rows, partition_blocks
from verify.errors import InputError

NUMBERED = load(nx.empty_graph([1, 2, 3, 4, 5, 7]))
NAMED = load(nx.empty_graph(["Zoë", "New York", "#tag", "Doe, J", "007", "label"]))


@pytest.mark.parametrize(
    "text",
    [
        "7\n1\n3\n",
        "\ufeff7\r\n\r\n 1 \r\n3",
        "7\r1\r3\r",
        "7 1 3",
        "7,1,3\n",
        "7, 1, 3,\n",
        "7;1;3",
        "7\t1\t3",
        "7, 1 3",
        "[7, 1, 3]\n",
        "# mine\nvertex\n7,\n1,\n,\n3,\n",
        '"x"\n"7"\n"1"\n"3"\n',
        "7.000000000000000000e+00\n1.0\n3.0\n",
    ],
)
def test_community_files(write, text):
    assert community_rows(NUMBERED, write(text)).tolist() == [0, 2, 5]


@pytest.mark.parametrize(
    "text",
    [
        "label\nZoë\nNew York\n#tag\n# a comment\nDoe, J\n007\n",
        "label\nZoe\u0308\nNew\u00a0York\n#tag\nDoe, J\n007\n",
        'label,Zoë,New York,#tag,"Doe, J",007',
        'name\nlabel\nZoë\n"New York"\n#tag\n"Doe, J"\n007\n',
        'label Zoë "New York" #tag "Doe, J" 007',
        "['label', 'Zoë', 'New York', '#tag', 'Doe, J', '007']",
    ],
)
def test_labels_are_matched_as_typed(write, text):
    assert community_rows(NAMED, str(write(text))).tolist() == list(range(6))


@pytest.mark.parametrize(
    "labels",
    [[7, 1, 3], {7, 1, 3}, ("7", "1", "3"), np.array([7.0, 1, 3]), pd.Series([7, 1, 3]), [*np.array([7, 1, 3])]],
)
def test_communities_in_python(labels):
    rows = community_rows(NUMBERED, labels)
    assert rows.tolist() == [0, 2, 5] and rows.dtype == np.int64


def test_a_mask_is_not_mistaken_for_the_labels_0_and_1():
    assert community_rows(NUMBERED, np.isin(NUMBERED.labels, [1, 3, 7])).tolist() == [0, 2, 5]


@pytest.mark.parametrize(
    ("community", "message"),
    [
        ("1\n6\n", "labelled '6'"),
        ("1\n007\n", "labelled '007'"),
        ("one\n1\n", "labelled 'one'"),
        ("1 2 1", "'1' is listed twice"),
        ("1 2\n3 4\n", "line 1.*several labels"),
        ("# nothing\n", "empty"),
        ([1, 1], "twice"),
        ([0, 1], "labelled '0'"),
        ([-1], "labelled '-1'"),
        ([1.5], "labelled '1.5'"),
        ([True, False], "mask"),
        ([], "empty"),
        ({1: "a", 2: "b"}, "list of labels"),
        (3, "list of labels"),
    ],
)
def test_bad_communities(write, community, message):
    with pytest.raises(InputError, match=message):
        community_rows(NUMBERED, write(community) if isinstance(community, str) else community)


def test_one_line_that_is_one_label_or_two(write):
    with pytest.raises(InputError, match="one label or several"):
        community_rows(load(nx.empty_graph(["a", "b", "a b"])), write("a b\n"))


PAIRS = "7 a\n1 b\n2 a\n3 b\n4 c\n5 c\n"


@pytest.mark.parametrize(
    "partition",
    [
        PAIRS,
        "\ufeffMy blocks in May\r\n\r\nwho;where\r\n" + PAIRS.replace(" ", ";").replace("\n", "\r\n") + ";\r\n",
        ",block\n" + PAIRS.replace(" ", ", "),
        "# hi\nlabel\tblock\n" + PAIRS.replace(" ", "\t"),
        "cluster,node,checked\n" + "".join(f"{line[2]},{line[0]},yes\n" for line in PAIRS.splitlines()),
        [[7, 2], [1, 3], [4, 5]],
        np.array([[7, 2], [1, 3], [4, 5]]),
        ({7, 2}, {1, 3}, {4, 5}),
        dict(line.split() for line in PAIRS.splitlines()),
        pd.Series([9, 8, 9, 8, 7, 7], index=[7, 1, 2, 3, 4, 5]),
        np.array([5, 6, 5, 0, 0, 6]),
    ],
)
def test_partitions(write, partition):
    blocks = partition_blocks(NUMBERED, write(partition) if isinstance(partition, str) else partition)
    assert blocks.tolist() == [0, 1, 0, 2, 2, 1]


def test_partitions_with_awkward_labels(write):
    text = "label 1\nZoë 0\nNew York 0\n#tag 0\nDoe, J 1\n007 1\n"
    assert partition_blocks(NAMED, write(text)).tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(
    ("partition", "message"),
    [
        (PAIRS.replace("5 c", "5 a"), "sizes are 3, 2, 1"),
        ([[1, 2, 3, 4], [5, 7]], "sizes are 4, 2"),
        ([[1, 2, 3], [4, 5, 7], []], "sizes are 3, 3, 0"),
        (PAIRS[4:], "leaves out 1 label, such as 7"),
        (PAIRS + "7 b\n", "'7' is listed twice"),
        ("9 a\n" + PAIRS, "labelled '9'"),
        ("9 z\n" + PAIRS, "labelled '9'"),
        (PAIRS.replace("4 c", "4"), "line 5"),
        ([0, 1], "each of the 6 rows"),
        ({"a": [1, 2, 3], "b": [4, 5, 7]}, "from each label"),
        ([0, 0, 1, 1, np.nan, np.nan], "no block"),
    ],
)
def test_bad_partitions(write, partition, message):
    with pytest.raises(InputError, match=message):
        partition_blocks(NUMBERED, write(partition) if isinstance(partition, str) else partition)


def test_a_series_is_matched_by_its_index():
    mask = pd.Series([True, True, True, False, False, False], index=[7, 1, 3, 2, 4, 5])
    assert community_rows(NUMBERED, mask).tolist() == [0, 2, 5]
    assert community_rows(NUMBERED, mask.reset_index(drop=True)).tolist() == [0, 1, 2]
    with pytest.raises(InputError, match="labels or positions"):
        community_rows(load(nx.empty_graph([2, 0, 1])), pd.Series([True, True, False]))
    with pytest.raises(InputError, match="not a table"):
        community_rows(NUMBERED, pd.DataFrame({1: [2, 3]}))

"""Tables of nodes and of labels."""

import numpy as np
import pytest

import gcfm
from gcfm.io.given_labels import read_labels
from gcfm.io.tables.node_table import read_node_table


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


def test_a_node_table_adds_nodes_and_attributes(write):
    edges = write("source,target\n1,2\n2,3\n")
    network = gcfm.read(edges, nodes=write("Staff list\nname;id;code;height\nAnn;1;007;1,5\nDi;4;;NA\n", "staff.csv"))
    assert network.nodes == ("1", "2", "3", "4")
    assert network.attributes["code"].tolist() == ["007", None, None, None]
    np.testing.assert_array_equal(network.attributes["height"], [1.5, np.nan, np.nan, np.nan])
    with pytest.raises(gcfm.InputError, match="names such as 'x'"):
        gcfm.read(edges, nodes=write("node\nx\n", "others.csv"))


@pytest.mark.parametrize(
    "content", ["node,x\na,1\nb,2\n", "x,ID\n1,a\n2,b\n", "person,x\na,1\nb,2\na,1\n", "a 1\nb 2\n", ",0\na,1\nb,2\n"]
)
def test_the_key_of_a_node_table(write, content):
    names, columns = read_node_table(write(content), "ab")
    assert (names, [column.tolist() for column in columns.values()]) == (["a", "b"], [[1, 2]])


def test_frames_as_node_tables(pd):
    frame = pd.DataFrame({"x": [1.5, None], "code": ["7", None]}, ["a", "b"])
    for source in frame, frame.rename_axis("who").reset_index():
        names, columns = read_node_table(source, "ab")
        assert (names, columns["x"][0], columns["code"].tolist()) == (["a", "b"], 1.5, ["7", None])
    assert read_node_table(frame.set_axis([7, 3]), [3, 7])[0] == [7, 3]
    assert read_node_table(frame.set_axis([7, 3]).assign(node=["p", "q"]), "pq")[0] == ["p", "q"]


def test_labels(write):
    labels, strangers = read_labels(write("a x\nb 01\nc 1\nd -1\nz x\n"), "abcde")
    assert (labels.tolist(), strangers) == ([0, 1, 2, -1, -1], ["z"])
    with pytest.raises(gcfm.InputError, match="line 4: the node 'a' has the label 'x', and later 'y'"):
        read_labels(write("node,label\na,x\nb,x\na,y\n"), "ab")

"""Cytoscape's simple interaction format."""

import pytest
from networks import named_edges

import gcfm


@pytest.mark.parametrize(("space", "name"), [(" ", "c"), ("\t", "c 1")])
def test_several_targets_lone_nodes_and_repeats(write, space, name):
    rows = [["a", "pp", "b", name], ["a", "pp", "b"], ["a", "pd", "b"], ["d"]]
    network = gcfm.read(write("\n".join(map(space.join, rows)), "x.sif"))
    assert network.nodes == ("a", "b", name, "d")
    assert named_edges(network) == {
        ("pp", frozenset("ab")): 1,
        ("pp", frozenset(["a", name])): 1,
        ("pd", frozenset("ab")): 1,
    }


def test_a_line_without_a_target_is_refused(write):
    with pytest.raises(gcfm.InputError, match="line 2: found 'a b'"):
        gcfm.read(write("a pp b\na b\n", "x.sif"))

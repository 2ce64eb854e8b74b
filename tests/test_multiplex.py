import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given
from networks import cliques, named_edges, small_multiplexes

import gcfm
from gcfm import InputError, Multiplex


def build(rows, **options):
    source, target, layer, weight = zip(*rows, strict=True)
    return Multiplex.from_edges("abcd", ["x", "y"], source, target, layer, weight, **options)


@given(small_multiplexes())
def test_matrices_come_back_as_they_went_in(layers):
    kept = [matrix.copy() for matrix in layers]
    network = gcfm.read(layers, directed=True)
    for s, matrix in enumerate(kept):
        np.testing.assert_array_equal(network.adjacency(s).toarray(), matrix)
        np.testing.assert_array_equal(layers[s], matrix)


@pytest.mark.parametrize(
    "form", [sp.csr_array, sp.csc_matrix, sp.coo_array, sp.lil_array, lambda m: m.astype(bool), np.triu]
)
def test_every_form_of_matrix_gives_the_same_network(form):
    assert named_edges(gcfm.read([form(cliques(3, 2))])) == named_edges(gcfm.read(cliques(3, 2)))


def test_empty_layers_and_isolated_nodes_are_kept():
    network = gcfm.read({"work": cliques(2, 1), "none": np.zeros((3, 3))})
    assert (network.n_nodes, network.layer_names, network.n_edges) == (3, ("work", "none"), 1)
    assert network.isolated.tolist() == [False, False, True]


def test_an_edge_listed_both_ways_is_one_edge():
    network = build([(0, 1, 0, 2), (1, 0, 0, 2), (2, 3, 1, 1)])
    assert not network.directed
    assert named_edges(network) == {("x", frozenset("ab")): 2, ("y", frozenset("cd")): 1}


def test_repeats_add_up_and_what_is_left_out_is_said():
    network = build([(0, 1, 0, 2), (0, 1, 0, 3), (2, 2, 0, 1), (2, 3, 0, 0), (1, 3, 0, -1e-12)])
    assert named_edges(network) == {("x", frozenset("ab")): 5}
    assert network.notes == ("loops left out: 1", "rows of weight zero left out: 2", "repeated rows added up: 1")


def test_direction_is_inferred_and_can_be_overruled():
    rows = [(0, 1, 0, 2), (1, 0, 0, 3), (2, 1, 0, 1), (3, 2, 1, 1)]
    assert [layer.directed for layer in build(rows).layers] == [True, True]
    assert build(rows).n_edges == 4
    assert named_edges(build(rows, directed=False))["x", frozenset("ab")] == 5


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ([], "no layers"),
        ([np.ones((2, 3))], "square"),
        ([np.ones((2, 2)), np.ones((3, 3))], r"layer '1' has shape \(3, 3\), but layer '0' has shape \(2, 2\)"),
        ([np.array([[0, np.nan], [1, 0]])], "from 0 to 1 has weight nan"),
        ([sp.csr_array([[0, np.inf], [1, 0]])], "has weight inf"),
        ([np.array([[0, -1], [1, 0]])], "not negative"),
        ([np.array([["a", "b"], ["c", "d"]])], "real numbers"),
        ([None], "NoneType"),
        (42, "cannot read"),
    ],
)
def test_bad_matrices_are_refused(source, message):
    with pytest.raises(InputError, match=message):
        gcfm.read(source)


def test_bad_edge_lists_are_refused():
    with pytest.raises(InputError, match="'a' is used more than once"):
        Multiplex.from_edges("aa", ["x"], [0], [1], [0])
    with pytest.raises(InputError, match="target must be"):
        Multiplex.from_edges("ab", ["x"], [0], [2], [0])
    with pytest.raises(InputError, match="same length"):
        Multiplex.from_edges("ab", ["x"], [0, 1], [1], [0])

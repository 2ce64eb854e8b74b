import pickle
from collections import Counter

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, strategies as st
from networks import cliques, named_edges, small_multiplexes

import gcfm
from gcfm import InputError, Multiplex
from gcfm.core.merging import Pairs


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
    assert network.notes == (
        "loops left out: 1",
        "rows of weight zero left out: 1",
        "weights within round-off of zero left out: 1",
        "repeated rows added up: 1",
    )


def test_negative_weights_are_kept_and_round_off_is_not():
    network = build([(0, 1, 0, 1e9), (1, 2, 0, -1), (0, 1, 1, 1), (1, 2, 1, -2e-17), (2, 3, 1, 3e-17), (0, 3, 1, 1e-9)])
    assert [layer.weight.tolist() for layer in network.layers] == [[1e9, -1], [1, 1e-9]]
    assert [network.signed, *(layer.signed for layer in network.layers)] == [True, True, False]


def test_weights_that_cancel_are_no_edge():
    network = build([(0, 1, 0, 0.1), (0, 1, 0, 0.2), (0, 1, 0, -0.3), (1, 2, 0, 1), (2, 1, 0, -1)], directed=False)
    assert network.n_edges == 0
    assert "pairs left out because their weights cancel: 2" in network.notes


@pytest.mark.parametrize("n_nodes", [4, 70_000])
@given(st.lists(st.tuples(*[st.integers(0, 3)] * 2, st.integers(0, 1), st.integers(-2, 3)), min_size=1))
def test_merging_agrees_with_a_count_by_hand(n_nodes, rows):
    rows = [(n_nodes - 1 - u, n_nodes - 1 - v, s, w) for u, v, s, w in rows]
    sums = Counter()
    for u, v, s, w in rows:
        sums["xy"[s], (u, v)] += w * (u != v)
    network = Multiplex.from_edges(range(n_nodes), "xy", *zip(*rows, strict=True), directed=True)
    assert named_edges(network) == {edge: w for edge, w in sums.items() if w}


@pytest.mark.parametrize("n_nodes", [300, 1 << 26])
def test_many_rows_merge_as_scipy_sums_them(n_nodes):
    """With the larger number of nodes, a row's number no longer fits beside its ends in one integer."""
    u, v, w = np.random.default_rng(0).integers(1, 300, (3, 100_000), dtype=np.int32)
    shift = n_nodes - 300
    source, target, weight = Pairs.from_rows(range(n_nodes), "x", u + shift, v + shift, w).directed()
    found = sp.coo_array((weight, (source - shift, target - shift)), (300, 300))
    np.testing.assert_array_equal(found.toarray(), sp.coo_array((w * (u != v), (u, v)), (300, 300)).toarray())
    assert found.nnz == found.tocsr().nnz


def test_each_layer_may_have_its_own_direction():
    network = build([(0, 1, 0, 1), (1, 0, 0, 1), (0, 1, 1, 1), (1, 0, 1, 1)], directed=[True, None])
    assert [(layer.directed, layer.n_edges) for layer in network.layers] == [(True, 2), (False, 1)]


def test_attributes_survive_pickling():
    network = build([(0, 1, 0, 1)], attributes={"age": [1, 2, 3, 4], "code": ["007", None, "7", "x"]})
    attributes = pickle.loads(pickle.dumps(network)).attributes
    assert (attributes["age"].dtype, attributes["code"].tolist()) == (np.float64, ["007", None, "7", "x"])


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

"""Fixed nodes, the minimum size and the resolution."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from networks import cliques, from_pairs, packed, small_multiplexes
from planted import planted
from scipy.sparse.csgraph import connected_components

import gcfm
from gcfm.cli import main
from gcfm.clustering.groups import compact
from gcfm.model.search.constraints import connected


def ring(*sizes):
    first = np.cumsum([0, *sizes[:-1]])
    return cliques(*sizes) + from_pairs(sum(sizes), zip(first + 1, np.roll(first, -1), strict=True))


def test_no_community_is_under_the_minimum_size():
    chain = cliques(10, 10, 2) + from_pairs(22, [(9, 10), (19, 20)])
    assert gcfm.detect([chain], min_size=5).sizes.tolist() == [12, 10]
    assert gcfm.detect([ring(10, 10, 4)]).sizes.tolist() == [10, 10, 4]
    assert gcfm.detect([ring(10, 10, 4)], min_size=5).sizes.tolist() == [14, 10]
    assert gcfm.detect([ring(10, 10, 4)], 3, min_size=5).sizes.min() == 5


def test_a_component_under_the_minimum_size_gets_no_community():
    result = gcfm.detect([cliques(6, 6, 3)], min_size=4)
    assert result.labels.tolist() == [0] * 6 + [1] * 6 + [-1] * 3
    assert "3 nodes" in result.verdict


def test_a_fixed_node_in_a_component_under_the_minimum_size_needs_company():
    with pytest.raises(gcfm.InputError, match="the fixed node 6 and all others"):
        gcfm.detect([cliques(6, 2)], min_size=5, fixed={6: "a"})
    assert gcfm.detect([cliques(6, 6, 2)], min_size=5, fixed={0: "a", 12: "a"}).sizes.min() >= 5


def test_higher_resolutions_give_more_communities():
    layers, truth = planted("clear", n=400, k=4)
    found = [gcfm.detect(layers, resolution=resolution) for resolution in (0.05, 1, 6)]
    assert found[0].n_communities == 1
    assert gcfm.ami(truth, found[1].labels) > 0.9
    assert found[2].n_communities > 8
    assert gcfm.modularity(found[2].network, found[2].labels, 6) > gcfm.modularity(found[2].network, truth, 6)


def test_one_fixed_node_is_an_exception_and_two_are_a_pattern():
    network, truth = [ring(8, 8, 8, 8)], np.arange(32) // 8
    moved = gcfm.detect(network, fixed={2: "a", 3: "a", 12: "a"}).labels
    assert gcfm.ari(np.where(np.arange(32) == 12, 0, truth), moved) == 1
    merged = gcfm.detect(network, fixed={2: "a", 3: "a", 20: "a", 21: "a"}).labels
    assert gcfm.ari(np.where(truth == 2, 0, truth), merged) == 1


def test_with_k_given_the_groups_follow_their_fixed_nodes():
    result = gcfm.detect([ring(8, 8, 8, 8)], 2, fixed={4: "a", 12: "b", 20: "a", 28: "b"})
    assert gcfm.ari(np.arange(32) // 8 % 2, result.labels) == 1


def test_fixed_nodes_choose_between_two_structures():
    rng, side, row = np.random.default_rng(0), np.arange(200) % 2, np.arange(200) // 100
    matrix = np.triu(rng.random((200, 200)) < 0.01 + 0.15 * (side[:, None] == side) + 0.15 * (row[:, None] == row), 1)
    for truth in side, row:
        fixed = {node: truth[node] for node in (*range(5), *range(100, 105))}
        assert gcfm.ami(truth, gcfm.detect([matrix * 1.0], 2, fixed=fixed).labels) > 0.9


def test_a_few_true_labels_do_no_harm_where_the_signal_is_faint():
    layers, truth = planted("faint", n=1500, k=6)
    plain = gcfm.ami(truth, gcfm.detect(layers).labels)
    for count in 6, 100:
        assert gcfm.ami(truth, gcfm.detect(layers, fixed=dict(enumerate(truth[:count]))).labels) > plain - 0.03


def test_fixed_nodes_come_from_a_file(write, capsys):
    names = gcfm.read(gcfm.example_path()).nodes
    fixed = write(f"node,community\n{names[0]},x\n{names[1]},y\n{names[2]},z\n", "fixed.csv")
    assert main(["detect", str(gcfm.example_path()), "--fixed", str(fixed), "--min-size", "2", "-q"]) == 0
    assert len({row.split(",")[1] for row in capsys.readouterr().out.splitlines()[1:4]}) == 3


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed": {0: 1, "x": 1}}, "'x' is not in the network"),
        ({"fixed": {0: 1, 1: 2, 2: 3}, "n_communities": 2}, "3 different labels"),
        ({"fixed": {6: 1}}, "none can follow"),
        ({"min_size": 4}, "no connected part"),
        ({"min_size": 4, "n_communities": 2}, "cannot make 2 communities of at least 4 nodes"),
        ({"min_size": 3, "fixed": {0: 1, 1: 2, 2: 3}}, "cannot make 3 communities of at least 3"),
        ({"resolution": 0}, "above 0"),
        ({"resolution": 1, "n_communities": 2}, "not both"),
    ],
)
def test_impossible_demands_are_refused(options, message):
    with pytest.raises(gcfm.InputError, match=message):
        gcfm.detect([cliques(3, 3, 1)], **options)


@given(small_multiplexes(), st.data())
def test_all_demands_are_met_at_once(layers, data):
    n = len(layers[0])
    options = {
        "fixed": data.draw(st.dictionaries(st.integers(0, n - 1), st.integers(0, 2), max_size=5)),
        "min_size": data.draw(st.sampled_from([None, 2, 3])),
        "features": data.draw(st.sampled_from([None, np.arange(n)[:, None]])),
        **data.draw(st.sampled_from([{}, {"n_communities": 2}, {"n_communities": 4}, {"resolution": 3}])),
    }
    try:
        result = gcfm.detect(layers, **options)
    except gcfm.InputError:
        return
    assert result.n_communities == options.get("n_communities", result.n_communities)
    assert result.sizes.min() >= (options["min_size"] or 1)
    pairs = {(label, result.labels[node]) for node, label in options["fixed"].items()}
    assert len(pairs) == len({a for a, _ in pairs}) == len({b for _, b in pairs} - {-1})


@given(small_multiplexes(), st.integers(0, 99))
def test_loose_pieces_join_a_neighbouring_community(layers, seed):
    graph, dense = packed(gcfm.read(layers))
    before = compact(np.random.default_rng(seed).integers(0, 3, graph.n_nodes) + 3 * graph.component)
    after = connected(before, graph, graph.edges.count, singles=True)
    assert set(after) == set(before)
    assert connected_components(dense.sum(0) * (after[:, None] == after))[0] == after.max() + 1
    np.testing.assert_array_equal(connected(after, graph, graph.edges.count, singles=True), after)

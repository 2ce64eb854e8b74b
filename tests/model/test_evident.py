"""Networks whose right answer anyone can see, and the strength that is claimed for it."""

import tracemalloc

import numpy as np
import pytest
import scipy.sparse as sp
from networks import cliques, from_pairs
from planted import Planter, planted, random_layers
from scipy.sparse.csgraph import connected_components
from sklearn.neighbors import kneighbors_graph

import gcfm


@pytest.fixture
def rng():
    return np.random.default_rng(3)


def symmetric(matrix):
    return np.triu(matrix, 1) + np.triu(matrix, 1).T


def neighbours(points, k=12):
    graph = kneighbors_graph(points, k)
    return graph.maximum(graph.T)


def test_weights_alone_show_the_communities(rng):
    truth = np.arange(400) % 4
    weights = (rng.random((400, 400)) < 0.06) * np.where(truth[:, None] == truth, 8.0, 1.0)
    result = gcfm.detect(symmetric(weights))
    assert (gcfm.ami(truth, result.labels) > 0.9, result.strength) == (True, "clear")


def test_correlations_with_blocks_and_a_common_trend(rng):
    truth = np.arange(90) % 6
    series = rng.normal(size=(6, 300))[truth] + 2 * rng.normal(size=300) + rng.normal(size=(90, 300))
    result = gcfm.detect(np.corrcoef(series))
    assert (gcfm.ami(truth, result.labels), result.strength) == (pytest.approx(1), "clear")


def test_the_layers_that_a_node_is_in_show_its_community():
    p = Planter(500, 4, 0, shares=np.ones(4))
    layers = [p.layer(5, 1, present=p.rng.random(500) < np.where(p.truth == s % 4, 0.5, 0.03)) for s in range(32)]
    assert gcfm.ami(p.truth, gcfm.detect(layers).labels) > 0.8


def test_distant_clouds_are_one_community_each(rng):
    truth = np.arange(600) % 4
    result = gcfm.detect(neighbours(rng.normal(size=(600, 2)) + 15 * truth[:, None]))
    assert (gcfm.ami(truth, result.labels), result.strength) == (pytest.approx(1), "clear")


def test_complementary_views_add_up_and_views_of_noise_are_ignored(rng):
    truth = np.arange(480) % 6
    first, second = (1.5 * rng.normal(size=(3, 20))[x] + rng.normal(size=(480, 20)) for x in (truth % 2, truth // 2))
    assert gcfm.ami(truth, gcfm.detect([neighbours(first), neighbours(second)]).labels) > 0.9
    result = gcfm.detect([neighbours(view) for view in (second, *rng.normal(size=(2, 480, 3)))])
    assert gcfm.ami(truth // 2, result.labels) > 0.9
    assert result.layer_weights[0] > 0.8


def test_many_small_cliques_in_a_ring_stay_apart():
    ring = cliques(*[5] * 60) + from_pairs(300, [(5 * c, (5 * c + 6) % 300) for c in range(60)])
    assert gcfm.ami(np.arange(300) // 5, gcfm.detect(ring).labels) == pytest.approx(1)


@pytest.mark.parametrize("dimensions", [2, 3, 10])
def test_a_continuum_is_called_one(rng, dimensions):
    result = gcfm.detect(neighbours(rng.random((700, dimensions)), 20))
    assert result.strength == "weak"
    assert "continuum" in result.verdict


def test_a_line_is_never_clear(rng):
    assert gcfm.detect(neighbours(rng.random((700, 1)), 20)).strength == "weak"


def test_correlations_of_noise_are_never_clear(rng):
    for length in 40, 400:
        assert gcfm.detect(np.corrcoef(rng.normal(size=(120, length)))).strength != "clear"


def test_strength_follows_the_signal():
    networks = planted("clear")[0], planted("faint")[0], random_layers(500, 0)
    clear, faint, none = map(gcfm.detect, networks)
    assert (clear.strength, faint.strength, none.strength) == ("clear", "weak", "none")
    assert "Try" in none.verdict
    assert (clear.at_level(clear.n_communities).strength, clear.at_level(2).strength) == ("clear", None)
    assert gcfm.detect(networks[0], runs=2, executor=1).strength == "clear"
    assert gcfm.detect(networks[0], method="genlouvain").strength is None


def test_communities_are_connected_and_leaves_stay_with_their_hub(rng):
    core, hub = neighbours(rng.normal(size=(300, 4)), 4), rng.integers(0, 300, 500)
    leaves = sp.csr_array((np.ones(500), (np.arange(500), hub)), shape=(500, 300))
    layer = sp.block_array([[core, leaves.T], [leaves, None]], format="csr")
    labels = gcfm.detect(layer).labels
    np.testing.assert_array_equal(labels[300:], labels[hub])
    assert connected_components(layer.toarray() * (labels[:, None] == labels))[0] == labels.max() + 1 > 1


def test_a_hub_costs_linear_memory():
    def peak(n):
        star = gcfm.read([(0, leaf) for leaf in range(1, n)])
        tracemalloc.start()
        assert gcfm.detect(star, 4).n_communities == 4
        return tracemalloc.get_traced_memory()[1], tracemalloc.stop()

    assert peak(16_000)[0] < 6 * peak(4000)[0]


def test_tiny_components_do_not_use_up_a_given_k():
    layers, truth = planted("clear", n=900, k=6)
    result = gcfm.detect([sp.block_diag([layer, cliques(4, 5)], "csr") for layer in layers], 3)
    assert result.sizes.min() > 50
    assert gcfm.purity(result.labels[:900], truth) > 0.95

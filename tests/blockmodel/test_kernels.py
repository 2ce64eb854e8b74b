"""The fast code against slow, obvious versions."""

from itertools import combinations, product

import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, strategies as st
from networks import by_edges, packed, small_multiplexes
from planted import planted
from scipy.linalg import eigh
from scipy.sparse.csgraph import connected_components
from scipy.special import entr

import gcfm
from gcfm.blockmodel.borders import _entropy_between
from gcfm.blockmodel.counts import Counts
from gcfm.blockmodel.dendrogram import Dendrogram, Linkage
from gcfm.blockmodel.encoding import _leading_directions, hide
from gcfm.blockmodel.sampler import Sampler
from gcfm.clustering.groups import compact


@given(small_multiplexes(), st.integers(0, 99))
def test_counts_components_and_lookups(layers, seed):
    graph, dense = packed(gcfm.read(layers))
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 4, graph.n_nodes, np.int32)
    found, member = Counts.of(graph, labels, 4), np.eye(4)[labels]
    counts, between = np.zeros((graph.n_layers, 4, 4)), found.between
    counts[between.layer, between.first, between.second] = between.edges
    counts[:, range(4), range(4)] = found.totals.inside.T
    np.testing.assert_allclose(counts, member.T @ dense @ member, rtol=1e-5)
    np.testing.assert_allclose(found.totals.degree.T, counts.sum(2), rtol=1e-5)
    assert gcfm.ari(graph.component, connected_components(dense.sum(0) > 0)[1]) == 1
    u, v = rng.integers(0, graph.n_nodes, (2, 20), np.int32)
    np.testing.assert_allclose(graph.between(u, v, np.ones(graph.n_layers)), dense.sum(0)[u, v], rtol=1e-5)


def test_a_hidden_pair_is_hidden_in_every_layer():
    edges = packed(gcfm.read(planted("clear", n=300)[0]))[0].edges
    seen, hidden = hide(edges, np.random.default_rng(0))
    assert len(hidden) == len(edges) - len(seen) == pytest.approx(0.15 * len(edges), rel=0.1)
    assert not np.isin(hidden.pair, seen.pair).any()


@pytest.mark.parametrize("seed", range(5))
def test_the_dendrogram_always_joins_the_most_attracted_pair(seed):
    rng = np.random.default_rng(seed)
    graph, dense = packed(gcfm.read([np.triu(rng.random((40, 40)) * (rng.random((40, 40)) < 0.2)) for _ in range(2)]))
    labels, weights = compact(rng.integers(0, 12, graph.n_nodes)), np.array([1, 0.4])
    dendrogram = Dendrogram(Linkage(Counts.of(graph, labels), by_edges(*weights)))
    observed = np.tensordot(weights, dense, 1)
    expected = np.outer(observed.sum(0), observed.sum(0)) / observed.sum()
    groups = [labels == c for c in range(labels.max() + 1)]
    assert len(dendrogram.resolution) == len(groups) - 1
    for step, resolution in enumerate(dendrogram.resolution, 1):
        ratio = {
            (i, j): (a @ observed @ b) / (a @ expected @ b) for (i, a), (j, b) in combinations(enumerate(groups), 2)
        }
        i, j = max(ratio, key=ratio.get)
        assert resolution == pytest.approx(ratio[i, j], rel=1e-5)
        groups[i] |= groups.pop(j)
        assert gcfm.ari(np.argmax(groups, 0), dendrogram._after(step)[labels]) == 1


def test_dispersion_counts_copies_of_a_layer_once():
    (layer, *_), truth = planted("clear")
    for copies in 1, 3:
        network = gcfm.read([layer] * copies)
        graph, labels = packed(network)[0], truth[~network.isolated].astype(np.int32)
        sampler = Sampler(graph, by_edges(*[1] * copies), np.zeros(copies, bool), np.random.default_rng(0))
        assert sampler.dispersion.beta(labels, sampler.fit(labels), 0.25)[0].edges == pytest.approx(1 / copies, rel=0.1)
        assert sampler.triangles(labels).per_edge < 0.05


@given(small_multiplexes(), st.integers(0, 99))
def test_merged_counts_are_the_counts_of_the_merged_labels(layers, seed):
    graph, rng = packed(gcfm.read(layers))[0], np.random.default_rng(seed)
    labels, into = rng.integers(0, 6, graph.n_nodes, np.int32), compact(rng.integers(0, 3, 6))
    merged, counted = Counts.of(graph, labels, 6).merged(into), Counts.of(graph, into[labels], into.max() + 1)
    np.testing.assert_array_equal(merged.size, counted.size)
    np.testing.assert_allclose(merged.totals, counted.totals, rtol=1e-5, atol=1e-5)
    pairs = np.array(list(product(range(merged.k), repeat=2)))
    np.testing.assert_allclose(merged.across(pairs), counted.across(pairs), rtol=1e-5, atol=1e-5)


def test_the_entropy_that_a_merge_removes():
    rng = np.random.default_rng(0)
    membership = rng.dirichlet(np.ones(5), 30) * (rng.random((30, 5)) < 0.6)
    pairs = np.array([[0, 1], [0, 4], [2, 3]])
    slow = (entr(membership[:, pairs]).sum(2) - entr(membership[:, pairs].sum(2))).sum(0)
    np.testing.assert_allclose(_entropy_between(sp.csr_array(membership), pairs), slow, rtol=1e-5)


def test_the_encoding_holds_the_leading_directions():
    graph, dense = packed(gcfm.read(planted("clear", n=500, k=4)[0]))
    flat = dense.sum(0)
    degree, y = flat.sum(1), np.random.default_rng(0).standard_normal((len(flat), 16), np.float32)
    exact = eigh(flat - np.outer(degree, degree) / degree.sum(), np.diag(degree + degree.mean()), eigvals_only=True)
    for _ in range(3):
        y, values = _leading_directions(graph, by_edges(1, 1, 1, 1), y, None)
    np.testing.assert_allclose(values[:3], exact[:-4:-1], rtol=0.01)


def test_a_lookup_can_keep_to_one_layer():
    graph, dense = packed(gcfm.read(planted("clear", n=60)[0]))
    u, v, s = np.random.default_rng(0).integers(0, [[graph.n_nodes], [graph.n_nodes], [4]], (3, 500), np.int32)
    np.testing.assert_array_equal(graph.between(u, v, np.ones(4), s), dense[s, u, v])

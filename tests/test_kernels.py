"""The fast code against slow, obvious versions."""

from itertools import combinations, product

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from hypothesis import given
from hypothesis import strategies as st
from networks import from_pairs, packed, small_multiplexes
from planted import planted
from scipy.linalg import eigh
from scipy.sparse.csgraph import connected_components
from scipy.special import entr

import gcfm
from gcfm.compute.partition import compact
from gcfm.model import centres
from gcfm.model.autoencoder import Convolutions
from gcfm.model.encoding import _leading_directions, hide
from gcfm.model.target.blocks import Blocks
from gcfm.model.target.evidence import _entropy_between
from gcfm.model.target.ladder import Ladder
from gcfm.model.target.rates import Rates
from gcfm.model.target.sampler import Sampler
from gcfm.model.target.sweep import Chain, Sweeper, new_table


@given(small_multiplexes())
def test_convolutions_are_powers_of_each_layers_operator(layers):
    graph, dense = packed(gcfm.read(layers))
    x = np.random.default_rng(0).standard_normal((graph.n_nodes, 3), np.float32)
    nodes = np.arange(graph.n_nodes)[::-2]
    batch = Convolutions(graph, torch.from_numpy(x), np.ones(graph.n_layers), depth=3)[nodes]
    assert len(batch.node) == np.count_nonzero(dense.sum(2)[:, nodes])
    for row, (node, s) in enumerate(zip(batch.node, batch.layer, strict=True)):
        degree = dense[s].sum(1)
        step = dense[s] / (degree + degree[degree > 0].mean())[:, None]
        for t, rows in enumerate(batch.scales, 1):
            np.testing.assert_allclose(rows[row], (np.linalg.matrix_power(step, t) @ x)[nodes[node]], atol=0.02)


@given(small_multiplexes(), st.integers(0, 99))
def test_counts_components_and_lookups(layers, seed):
    graph, dense = packed(gcfm.read(layers))
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 4, graph.n_nodes, np.int32)
    blocks, member = Blocks.count(graph, labels, 4), np.eye(4)[labels]
    counts = np.zeros((graph.n_layers, 4, 4))
    counts[blocks.layer, blocks.first, blocks.second] = blocks.between
    counts[:, range(4), range(4)] = blocks.inside.T
    np.testing.assert_allclose(counts, member.T @ dense @ member, rtol=1e-5)
    np.testing.assert_allclose(blocks.volume.T, counts.sum(2), rtol=1e-5)
    assert gcfm.ari(graph.component, connected_components(dense.sum(0) > 0)[1]) == 1
    u, v = rng.integers(0, graph.n_nodes, (2, 20), np.int32)
    np.testing.assert_allclose(graph.weight_between(u, v, np.ones(graph.n_layers)), dense.sum(0)[u, v], rtol=1e-5)


def test_a_hidden_pair_is_hidden_in_every_layer():
    edges = packed(gcfm.read(planted("clear", n=300)[0]))[0].edges
    seen, hidden = hide(edges, np.random.default_rng(0))
    assert len(hidden) == len(edges) - len(seen) == pytest.approx(0.15 * len(edges), rel=0.1)
    assert not np.isin(hidden.pair, seen.pair).any()


def test_sweeps_sample_the_exact_posterior():
    """Three nodes move and the rest are held by a strong lean, so the posterior can be enumerated."""
    n, k, free, sharpness = 63, 3, 3, 0.8
    held = np.arange(n, dtype=np.int32) % k
    ring = from_pairs(n, [(i, free + (i + 1 - free) % (n - free)) for i in range(free, n)])
    graph, dense = packed(
        gcfm.read([ring + from_pairs(n, [(0, 1), (0, 3), (1, 2)]), ring + from_pairs(n, [(0, 2), (2, 4), (2, 7)])])
    )
    within = np.array([[3.0, 2.0], [2.0, 4.0], [5.0, 1.5]])
    tie = np.array([1.8, 1.8])  # communities 0 and 1, in layer 1
    ties = np.array([0, 0, 1, 1, 2, 2, 2], np.int32), np.array([1, 0], np.int32), tie, tie
    rates = Rates(Blocks.count(graph, held), (np.inf, np.inf), np.array([0.5, 0.7]), within, *ties)
    omega = np.ones((2, k, k))
    omega[:, range(k), range(k)] = within.T
    omega[1, 0, 1] = omega[1, 1, 0] = 1.8
    degree = dense.sum(2)
    expected = degree[:, :, None] * degree[:, None, :] * rates.unit[:, None, None]

    exact = np.zeros((free, k))
    for choice in product(range(k), repeat=free):
        labels = np.concatenate([choice, held[free:]])
        rate = omega[:, labels][:, :, labels]
        exact[range(free), choice] += np.exp(sharpness * (dense * np.log(rate) - expected * (rate - 1)).sum() / 2)

    lean = held[:, None].copy(), np.full((n, 1), 200, np.float32)
    lean[1][:free] = 0
    sweeper, chain, seen = Sweeper(graph, np.random.default_rng(0)), Chain.at(held), np.zeros((free, k))
    for _ in range(6000):
        sweeper.sweep(
            chain,
            rates,
            np.full(len(graph.copy_node), sharpness, np.float32),
            np.zeros(n, np.int32),
            lean,
            new_table(n, 0),
        )
        seen[range(free), chain.labels[:free]] += 1
    np.testing.assert_allclose(seen / 6000, exact / exact.sum(1, keepdims=True), atol=0.035)


def test_separation_is_the_likelihood_that_merging_loses():
    layers, truth = planted("clear", n=400, k=4)
    graph, dense = packed(gcfm.read(layers))
    rates = Rates.fit(Blocks.count(graph, truth.astype(np.int32)), 1.0, ties=False)

    def evidence(*cells):
        total = 0
        for matrix, unit in zip(dense, rates.unit, strict=True):
            for rows, columns, share in cells:
                observed = matrix[rows][:, columns].sum() * share
                expected = matrix[rows].sum() * matrix[columns].sum() * unit * share
                total += max(0, observed * np.log(observed / expected) - observed + expected - 0.5) * (
                    observed > expected
                )
        return total

    pairs = np.array(list(combinations(range(4), 2)))
    for (a, b), found in zip(pairs, rates.separation(pairs, 1.0), strict=True):
        a, b = truth == a, truth == b
        assert found == pytest.approx(evidence((a, a, 0.5), (b, b, 0.5), (a, b, 1)) - evidence((a | b, a | b, 0.5)))


@pytest.mark.parametrize("seed", range(5))
def test_the_ladder_always_joins_the_most_attracted_pair(seed):
    rng = np.random.default_rng(seed)
    graph, dense = packed(gcfm.read([np.triu(rng.random((40, 40)) * (rng.random((40, 40)) < 0.2)) for _ in range(2)]))
    labels, weights = compact(rng.integers(0, 12, graph.n_nodes)), np.array([1, 0.4])
    ladder = Ladder(Blocks.count(graph, labels), weights)
    observed = np.tensordot(weights, dense, 1)
    expected = sum(w * np.outer(a.sum(0), a.sum(0)) / a.sum() for w, a in zip(weights, dense, strict=True))
    groups = [labels == c for c in range(labels.max() + 1)]
    assert len(ladder.resolution) == len(groups) - 1
    for resolution in ladder.resolution:
        ratio = {
            (i, j): (a @ observed @ b) / (a @ expected @ b) for (i, a), (j, b) in combinations(enumerate(groups), 2)
        }
        i, j = max(ratio, key=ratio.get)
        assert resolution == pytest.approx(ratio[i, j], rel=1e-5)
        groups[i] |= groups.pop(j)
        assert gcfm.ari(np.argmax(groups, 0), ladder.at_resolution(resolution * (1 - 1e-9))[labels]) == 1


def test_dispersion_counts_copies_of_a_layer_once():
    (layer, *_), truth = planted("clear")
    for copies in 1, 3:
        network = gcfm.read([layer] * copies)
        graph, labels = packed(network)[0], truth[~network.isolated].astype(np.int32)
        sampler = Sampler(graph, np.ones(copies), np.zeros(copies, bool), np.random.default_rng(0))
        assert sampler.dispersion.of_pairs(labels, sampler.fit(labels))[0] == pytest.approx(copies, rel=0.1)
        assert sampler.triangles(labels) < 0.05


def test_bisection_finds_clusters_and_can_split_equal_rows():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 4, 200)
    z = torch.from_numpy((5 * np.eye(8)[truth] + rng.normal(0, 0.3, (200, 8))).astype(np.float32))
    assert gcfm.ari(truth, centres.k_means(z, 4)) == 1
    assert sorted(centres.split_to(torch.ones(7, 3), np.zeros(7, np.int32), 7)) == list(range(7))


@given(small_multiplexes(), st.integers(0, 99))
def test_merged_counts_are_the_counts_of_the_merged_labels(layers, seed):
    graph, rng = packed(gcfm.read(layers))[0], np.random.default_rng(seed)
    labels, into = rng.integers(0, 6, graph.n_nodes, np.int32), compact(rng.integers(0, 3, 6))
    merged, counted = Blocks.count(graph, labels, 6).merged(into), Blocks.count(graph, into[labels], into.max() + 1)
    for name in "size", "volume", "inside":
        np.testing.assert_allclose(getattr(merged, name), getattr(counted, name), rtol=1e-5)
    between = [
        dict(zip(zip(b.first, b.second, b.layer, strict=True), b.between, strict=True)) for b in (merged, counted)
    ]
    assert between[0] == pytest.approx(between[1], rel=1e-5)


def test_the_entropy_that_a_merge_removes():
    rng = np.random.default_rng(0)
    membership = rng.dirichlet(np.ones(5), 30) * (rng.random((30, 5)) < 0.6)
    pairs = np.array([[0, 1], [0, 4], [2, 3]])
    slow = (entr(membership[:, pairs]).sum(2) - entr(membership[:, pairs].sum(2))).sum(0)
    np.testing.assert_allclose(_entropy_between(sp.csr_array(membership), pairs), slow, rtol=1e-5)


def test_the_encoding_holds_the_leading_directions():
    graph, dense = packed(gcfm.read(planted("clear", n=500, k=4)[0]))
    flat = dense.sum(0)
    degree, y = flat.sum(1), torch.from_numpy(np.random.default_rng(0).standard_normal((len(flat), 16), np.float32))
    exact = eigh(flat - np.outer(degree, degree) / degree.sum(), np.diag(degree + degree.mean()), eigvals_only=True)
    for _ in range(3):
        y, values = _leading_directions(graph, np.ones(4), y, None)
    np.testing.assert_allclose(values[:3], exact[:-4:-1], rtol=0.01)

"""The generators make what was asked for, refuse what cannot be made, and repeat with the seed."""

import subprocess
import sys
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from networks import named_edges

import gcfm
from gcfm.generators import bazzi, mlfr
from gcfm.generators.blocks import block_edges
from gcfm.generators.wiring import Wiring
from gcfm.io.given_labels import read_labels

both = pytest.mark.parametrize("generate", [mlfr, bazzi])


def degrees(network, s):
    return network.adjacency(s).sum(1)


def repeats(network):
    """Of the linked pairs, the shares that are linked in 1, 2, ... layers."""
    counts = sum(network.adjacency(s) for s in range(network.n_layers)).data.astype(int)
    return np.bincount(counts, minlength=network.n_layers + 1)[1:] / len(counts)


@both
def test_the_seed_decides(generate):
    first, again, other = (generate(200, seed=seed, noise_layers=1, absent=0.1) for seed in (0, 0, 1))
    assert named_edges(first.network) == named_edges(again.network) != named_edges(other.network)
    assert np.array_equal(first.layer_labels, again.layer_labels)


@both
def test_the_order_of_the_nodes_says_nothing(generate):
    made = generate(2000)
    assert abs(gcfm.ami(made.labels, np.arange(2000) // 100)) < 0.02


@pytest.mark.parametrize("mixing", [0, 0.2, 0.5, 0.8, 1])
def test_mlfr_has_the_degrees_sizes_and_mixing_asked_for(mixing):
    made = mlfr(5000, 3, mixing, mean_degree=12.5, max_degree=40, min_size=25, max_size=90)
    sizes, degree = np.bincount(made.labels), degrees(made.network, 0)
    assert 25 <= sizes.min() <= sizes.max() <= 90
    assert degree.max() <= 40
    assert degree.mean() == pytest.approx(12.5, abs=0.3)
    assert np.mean(degrees(made.network, 2) == degree) > 0.95
    assert made.mixing == pytest.approx(mixing, abs=0.01)
    edges = made.network.adjacency(0).tocoo()
    leaving = np.bincount(edges.row, made.labels[edges.row] != made.labels[edges.col])
    assert np.abs(leaving - mixing * degree).max() < 2  # for each node, not just on average


def test_mlfr_degrees_follow_the_power_law():
    count = np.bincount(degrees(mlfr(40_000, 1, 0.5, max_degree=40, degree_exponent=2.5).network, 0).astype(int))
    assert np.polyfit(np.log(np.arange(8, 30)), np.log(count[8:30]), 1)[0] == pytest.approx(-2.5, abs=0.15)


def test_a_vast_range_of_sizes_with_a_steep_law():
    assert mlfr(150_000, 1, 1, mean_degree=2, max_size=10**20, size_exponent=4).n_communities > 30_000


def test_the_first_layer_is_wired_at_random_and_the_others_repeat_it():
    network = mlfr(4000, 2, 0.5, min_size=1000, max_size=2000).network
    first, degree = network.layers[0], degrees(network, 0)
    assert abs(np.corrcoef(degree[first.source], degree[first.target])[0, 1]) < 0.04
    # A pair that one of two layers links is taken again with chance 1 - F(1) = 2^-2 / (1 + 2^-2), if stubs are left.
    assert 0.16 < network.adjacency(0).multiply(network.adjacency(1)).sum() / degree.sum() < 0.22
    assert repeats(mlfr(overlap_exponent=0).network)[0] < repeats(mlfr(overlap_exponent=4).network)[0] - 0.2


def test_layers_overlap_as_in_the_authors_sample(data):
    sample = gcfm.read(data / "gcfm_mlfr200_mu035" / "edges.csv")
    assert np.bincount(read_labels(data / "gcfm_mlfr200_mu035" / "labels.csv", sample.nodes)[0]).min() == 50
    ours = [repeats(mlfr(200, 4, 0.006, max_degree=20, min_size=50, max_size=95, seed=s).network) for s in range(5)]
    assert np.mean(ours, axis=0) == pytest.approx(repeats(sample), abs=0.06)


def test_exchanges_move_nodes_and_degrees_but_keep_the_totals():
    made = mlfr(2000, 2, 0.2, membership_exchange=0.1)
    first, second = made.layer_labels
    assert np.array_equal(first, made.labels)
    assert np.array_equal(np.bincount(first), np.bincount(second))
    assert 0.15 < np.mean(first != second) < 0.21
    assert made.mixing == pytest.approx(0.2, abs=0.02)
    network = mlfr(2000, 2, 0.2, degree_exchange=0.3).network
    assert np.mean(degrees(network, 0) != degrees(network, 1)) > 0.25
    assert network.layers[1].n_edges == pytest.approx(network.layers[0].n_edges, rel=0.01)


@given(st.integers(0, 10_000), st.booleans())
def test_wiring_realises_any_degrees_that_a_graph_can_have(seed, within):
    rng = np.random.default_rng(seed)
    n = rng.integers(2, 25)
    graph = np.triu(rng.random((n, n)) < rng.random(), 1)
    stubs = graph.sum(0) + graph.sum(1)
    wiring, labels = Wiring(np.linspace(0, 1, 4), within), np.arange(n, dtype=np.int32) * (not within)
    for s in range(3):
        source, target = wiring.layer(stubs, labels, rng)
        reached = np.bincount(np.concatenate([source, target]), minlength=n)
        assert len(set(zip(source, target, strict=True))) == len(source)
        assert (reached <= stubs).all()
        assert s > 0 or (reached == stubs).all()


def test_block_edges_have_the_stated_expectation():
    rng = np.random.default_rng(0)
    labels, degree = rng.integers(0, 3, 600), rng.uniform(1, 8, 600)
    mass = np.bincount(labels, degree)
    expected = np.outer(degree, degree) * (0.4 / degree.sum() + 0.6 * (labels[:, None] == labels) / mass[labels])
    found = np.zeros((600, 600))
    for _ in range(60):
        found[block_edges(degree, labels, 0.4, rng)] += 1 / 60
    kinds = np.eye(6)[labels * 2 + (degree > 4)]
    assert kinds.T @ (found + found.T) @ kinds == pytest.approx(kinds.T @ expected @ kinds, rel=0.2)
    assert found.sum() == pytest.approx(degree.sum() / 2, rel=0.01)


def test_a_community_too_small_for_its_degrees_becomes_a_clique():
    source, _ = block_edges(np.full(15, 20.0), np.arange(15) // 5, 0, np.random.default_rng(0))
    assert len(source) == 3 * 10


def test_bazzi_mixing_counts_background_edges_that_leave_their_community():
    made = bazzi(5000, 2, 0.5, n_communities=4, concentration=1000)
    assert made.mixing == pytest.approx(0.5 * 3 / 4, abs=0.015)
    assert degrees(made.network, 0).mean() == pytest.approx(np.log(14) / (1 / 5 - 1 / 70), rel=0.04)
    assert (made.layer_labels == made.labels).all()


def test_labels_are_copied_as_often_as_asked():
    made = bazzi(4000, 4, temporal=True, copying=[1, 0, 0.8], concentration=1000)
    same = np.mean(made.layer_labels[1:] == made.layer_labels[:-1], axis=1)
    assert same == pytest.approx([1, 0.1, 0.82], abs=0.03)
    assert made.labels.tolist() == [Counter(column).most_common(1)[0][0] for column in made.layer_labels.T]
    # Of three layers, two agree with chance a = p (1 + a) / 2 + (1 - p) / k.
    labels = np.hstack([bazzi(500, 3, copying=0.8, concentration=1000, seed=s).layer_labels for s in range(30)])
    assert np.mean(labels == np.roll(labels, 1, 0)) == pytest.approx(0.42 / 0.6, abs=0.04)


@both
def test_noise_layers_have_hubs_and_no_communities(generate):
    plain, made = generate(2000, 2), generate(2000, 2, noise_layers=2, noise_degree=25)
    assert made.network.layer_names == ("layer1", "layer2", "noise1", "noise2")
    assert named_edges(plain.network).items() < named_edges(made.network).items()
    assert np.abs(gcfm.layer_modularity(made.network, made.labels)[2:]).max() < 0.015
    assert degrees(made.network, 2).mean() == pytest.approx(25, rel=0.03)
    assert np.corrcoef(degrees(made.network, 0), degrees(made.network, 3))[0, 1] > 0.8
    assert made.mixing == plain.mixing
    assert (made.layer_labels[2:] == -1).all()


@both
def test_absent_nodes_lose_their_edges_and_nothing_else(generate):
    plain, made = generate(2000, 3), generate(2000, 3, absent=0.3)
    present = made.layer_labels >= 0
    assert present.mean() == pytest.approx(0.7, abs=0.02)
    for s, here in enumerate(present):
        assert (plain.network.adjacency(s).multiply(here).multiply(here[:, None]) != made.network.adjacency(s)).nnz == 0


@settings(max_examples=150)
@given(
    st.integers(6, 150),
    st.floats(0, 1),
    st.floats(1, 25),
    st.none() | st.integers(3, 60),
    st.none() | st.integers(3, 90),
)
def test_mlfr_makes_a_simple_network_within_its_limits_or_says_why_not(n, mixing, mean, low, high):
    try:
        made = mlfr(n, 3, mixing, mean_degree=mean, min_size=low, max_size=high, membership_exchange=0.1)
    except gcfm.InputError:
        return
    sizes = np.bincount(made.labels)
    assert len(sizes) > 1
    assert (low or 3) <= sizes.min() <= sizes.max() <= (high or n)
    assert not made.network.notes  # no loops, no repeats


@given(st.integers(6, 60), st.integers(1, 4), st.floats(0, 1), st.integers(1, 6), st.floats(0, 1), st.booleans())
def test_bazzi_makes_a_simple_network_at_any_density(n, layers, mixing, k, copying, temporal):
    made = bazzi(n, layers, mixing, n_communities=k, copying=copying, temporal=temporal, concentration=0.1)
    assert not made.network.notes
    assert made.layer_labels.shape == (layers, n)
    assert 0 <= made.layer_labels.min() <= made.layer_labels.max() < k


@pytest.mark.parametrize(
    ("generate", "arguments", "message"),
    [
        (mlfr, {"mixing": 1.5}, "mixing must be a number from 0 to 1"),
        (mlfr, {"mixing": float("nan")}, "mixing must be"),
        (mlfr, {"n_nodes": 100.5}, "whole number"),
        (mlfr, {"n_layers": 0}, "number of layers"),
        (mlfr, {"max_degree": 5}, "maximum degree must be a number from 10"),
        (mlfr, {"mean_degree": 2, "max_degree": 500}, "mean of at least 4.13"),
        (mlfr, {"max_size": 10}, "need a community of"),
        (mlfr, {"min_size": 50, "max_size": 40}, "above the largest"),
        (mlfr, {"min_size": 600}, "too few for two communities"),
        (mlfr, {"min_size": 400, "max_size": 450}, "cannot divide 1,000 nodes"),
        (mlfr, {"mean_degree": 20, "max_degree": 20, "mixing": 0, "min_size": 3, "max_size": 23}, "too little room"),
        (mlfr, {"n_nodes": 10**8, "mean_degree": 100}, "the limit is"),
        (mlfr, {"n_nodes": 10**12}, "nodes; the limit is"),
        (bazzi, {"n_nodes": 10**7, "n_layers": 1000}, "their product"),
        (mlfr, {"absent": 1}, "below 1"),
        (bazzi, {"n_communities": 2000}, "number of communities"),
        (bazzi, {"min_degree": 80}, "minimum degree"),
        (bazzi, {"copying": [0.5, 0.5, 0.5]}, "one number"),
        (bazzi, {"copying": [0.5], "temporal": True}, "3 numbers"),
        (bazzi, {"copying": "most"}, "chance of copying"),
        (bazzi, {"seed": -1}, "seed"),
    ],
)
def test_impossible_requests_are_refused(generate, arguments, message):
    with pytest.raises(gcfm.InputError, match=message):
        generate(**arguments)


def test_generating_does_not_load_pytorch():
    code = "import sys, gcfm; gcfm.generators.mlfr(); gcfm.generators.bazzi(); sys.exit('torch' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_community_sizes_do_not_jump_when_copying_becomes_certain():
    def spread(copying):
        made = [bazzi(500, 8, n_communities=5, copying=copying, seed=seed) for seed in range(12)]
        return np.mean([np.bincount(one.layer_labels[0], minlength=5).std() for one in made])

    assert spread(1) == pytest.approx(spread(0.999), rel=0.25)

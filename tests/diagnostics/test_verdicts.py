"""The verdicts on layers, and the calibration of confidence, on networks where the truth is known."""

from collections import Counter
from functools import cache

import numpy as np
import pytest
import scipy.sparse as sp
from networks import cliques, from_pairs
from planted import REGIMES, Planter, planted, random_layers
from results import result_of
from scipy.optimize import linear_sum_assignment

import gcfm
from gcfm.core.labels import codes
from gcfm.diagnostics import NOISE, OWN, SUPPORTS, UNDECIDED
from gcfm.report.summary import describe_result


def verdicts(layers, labels):
    return result_of(gcfm.read(layers), codes(labels)).layer_table()["verdict"]


def weighted(layer, rng):
    half = sp.triu(layer, format="csr")
    half.data = rng.lognormal(0, 1.5, half.nnz)
    return half + half.T


@cache
def detected(regime):
    layers, truth = planted(regime)
    return gcfm.detect(layers), truth


@pytest.mark.parametrize(
    ("n", "k", "degree"), [(60, 3, 20), (200, 4, 10), (200, 2, 60), (1000, 6, 5), (1000, 50, 20), (10_000, 10, 6)]
)
def test_layers_of_all_three_kinds_are_told_apart(n, k, degree):
    for seed in range(3 if n < 10_000 else 1):
        p = Planter(n, k, seed)
        layers = [p.layer(degree, 0.3), p.layer(degree, 1), p.layer(degree, 0.2, p.other(k))]
        assert verdicts(layers, p.truth) == [SUPPORTS, NOISE, OWN]
        if n > 100:
            assert verdicts([weighted(layer, p.rng) for layer in layers], p.truth) == [SUPPORTS, NOISE, OWN]


def test_random_layers_are_seldom_taken_for_anything_else():
    found = Counter()
    for seed in range(8):
        for n in 40, 150, 800:
            p = Planter(n, 4, seed)
            layers = [p.layer(degree, 1) for degree in (2, 5, 15)]
            layers += [weighted(layer, p.rng) for layer in layers]
            p.activity = 0.3 + p.rng.pareto(1, n)
            found.update(verdicts([*layers, p.layer(3, 1), p.layer(15, 1), p.layer(10, 0.2)], p.truth)[:-1])
    assert found[SUPPORTS] + found[OWN] <= 1
    assert found[NOISE] > 150


@pytest.mark.parametrize("regime", REGIMES)
def test_the_verdicts_on_a_detection_are_the_planted_ones(regime):
    found = detected(regime)[0].layer_table()["verdict"]
    odd = {"noise layers": [NOISE] * 4, "contrary layer": [OWN]}.get(regime, [])
    assert found == [SUPPORTS] * (len(found) - len(odd)) + odd


def test_communities_that_were_fitted_to_noise_get_no_support():
    result = gcfm.detect(random_layers(1000, 0), method="genlouvain")
    assert result.modularity > 0.15
    assert result.layer_table()["verdict"] == [NOISE] * 3
    p = Planter(1000, 5, 0)
    result = gcfm.detect([p.layer(8, 0.4), p.layer(8, 0.4), p.layer(20, 1)], method="genlouvain")
    assert result.layer_table()["verdict"] == [SUPPORTS, SUPPORTS, NOISE]


def test_negative_edges_support_communities_by_running_between_them():
    p = Planter(400, 4, 0)
    apart, rival = p.truth[:, None] != p.truth, p.other(2)
    hostile = -p.layer(10, 1).multiply(apart)
    camps = p.layer(10, 1).multiply(np.where(rival[:, None] == rival, 1, -1))
    coin = np.triu(p.rng.choice([-1, 1], apart.shape))
    layers = [p.layer(8, 0.3) + hostile, hostile, -p.layer(10, 1), p.layer(10, 1).multiply(coin + coin.T), camps]
    assert verdicts([*layers, -hostile], p.truth) == [SUPPORTS, SUPPORTS, NOISE, NOISE, OWN, OWN]


@pytest.mark.parametrize("n", [60, 600])
def test_complete_layers_are_judged_by_their_weights(n):
    rng, truth = np.random.default_rng(0), np.arange(n) % 3

    def similarities(groups, strength):
        matrix = np.triu(6 + rng.normal(size=(n, n)) + strength * (groups[:, None] == groups), 1)
        return matrix + matrix.T

    layers = [similarities(truth, 1), similarities(truth, 0), similarities(np.arange(n) * 3 // n, 1)]
    assert verdicts(layers, truth) == [SUPPORTS, NOISE, OWN]


def test_hubs_that_reach_almost_everyone_do_not_hide_a_structure():
    p = Planter(150, 3, 0)
    p.activity = p.rng.lognormal(0, 1.5, 150)
    assert verdicts([p.layer(40, 0.5), p.layer(40, 1)], np.zeros(150)) == [OWN, NOISE]


def test_small_empty_and_confined_layers():
    p = Planter(300, 4, 0)
    confined = p.layer(6, 1, present=p.truth == 1)
    layers = [p.layer(10, 0.2), from_pairs(300, [(0, 1), (2, 3)]), np.zeros((300, 300)), confined]
    assert verdicts(layers, p.truth) == [SUPPORTS, UNDECIDED, UNDECIDED, SUPPORTS]


def test_a_single_community_has_no_supporters():
    p = Planter(300, 4, 0)
    assert verdicts([p.layer(10, 0.2), p.layer(10, 1)], np.zeros(300)) == [OWN, NOISE]


@pytest.mark.parametrize("regime", REGIMES)
def test_mean_confidence_is_the_share_of_nodes_placed_rightly(regime):
    result, truth = detected(regime)
    placed = result.labels >= 0
    table = sp.coo_array((np.ones(placed.sum()), (truth[placed], result.labels[placed]))).toarray()
    right = table[linear_sum_assignment(-table)].sum() / placed.sum()
    assert result.confidence[placed].mean() == pytest.approx(right, abs=0.05)


@pytest.mark.parametrize(("size", "ties"), [(8, 1), (30, 3), (60, 10), (100, 5), (10, 3), (30, 10)])
def test_a_node_tied_equally_to_two_groups_gets_about_one_half(size, ties):
    last = 3 * size
    layer = cliques(size, size, size, 1) + from_pairs(last + 1, [(last, i + j) for i in range(ties) for j in (0, size)])
    table = gcfm.detect([layer, layer]).node_table()
    assert {table["community"][last], table["runner_up"][last]} == set(table["community"][[0, size]])
    assert [table["confidence"][last], table["runner_up_confidence"][last]] == pytest.approx([0.5, 0.5], abs=0.2)


def test_a_verdict_names_the_term_that_speaks_for_the_layer():
    p = Planter(300, 4, 0)
    half = sp.triu(p.layer(20, 1), format="coo")
    half.data = p.rng.lognormal(2 * (p.truth[half.row] == p.truth[half.col]))
    layers = [p.layer(10, 0.2), half + half.T, p.layer(6, 1, present=p.truth == 1), p.layer(10, 1)]
    result = result_of(gcfm.read(layers), codes(p.truth))
    assert result.layer_table()["through"] == ["edges", "weights", "activity", ""]
    assert "supports the communities, by its weights" in describe_result(result)


def test_a_layer_has_no_structure_where_the_default_method_finds_none():
    correlations = np.corrcoef(np.random.default_rng(0).normal(size=(120, 40)))
    result = gcfm.detect(correlations)
    assert (result.strength, result.layer_table()["verdict"]) == ("none", [NOISE])

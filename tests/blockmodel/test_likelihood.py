"""The gains that the likelihood reports, and the draws made from it, against sums over all pairs of nodes."""

from itertools import combinations, product

import numpy as np
import pytest
from networks import from_pairs, packed
from scipy.special import gammaln, xlogy

import gcfm
from gcfm.blockmodel.counts import Counts
from gcfm.blockmodel.edges import scores
from gcfm.blockmodel.likelihood import Beta, Likelihood
from gcfm.blockmodel.sweep import Chain, Sweeper, no_candidates

K = 4


class Slow:
    """The log-likelihood of any labels under the parameters of a fitted model, from dense matrices."""

    def __init__(self, graph, model):
        edges, shape = graph.edges, (graph.n_layers, graph.n_nodes, graph.n_nodes)
        arcs, score, self.activity = np.zeros(shape), np.zeros(shape), np.zeros(shape[1::-1])
        arcs[edges.layer, edges.source, edges.target] = edges.count
        score[edges.layer, edges.source, edges.target] = edges.score
        self.activity[graph.copy_node, graph.copy_layer] = graph.copy_activity
        self.model, self.linked, self.score = model, arcs + arcs.swapaxes(1, 2), score + score.swapaxes(1, 2)
        self.chance = np.zeros(shape)
        for s, layer in enumerate(arcs):
            if not edges.directed[edges.layer == s].any():
                layer = self.linked[s] / 2
            one_way = np.outer(layer.sum(1), layer.sum(0)) / layer.sum()
            self.chance[s] = one_way + one_way.T

    def of_edges(self, labels):
        term, k = self.model.edges, self.model.counts.k
        omega = np.ones((len(self.linked), k, k))
        omega[:, range(k), range(k)] = term.within.T
        start, partner, rate = term.affinities
        community, layer = np.divmod(np.repeat(np.arange(len(start) - 1), np.diff(start)), len(omega))
        omega[layer, community, partner] = rate
        rates = (omega * term.background[:, None, None])[:, labels][:, :, labels]
        return (xlogy(self.linked, rates) - self.chance * (rates - 1)).sum((1, 2)) / 2

    def of_weights(self, labels):
        """Over that of one normal distribution for all the scores of a layer."""
        term, same = self.model.weights, labels[:, None] == labels
        mean = term.background[:, None, None] + term.lift.T[:, labels, None] * same
        overall = (self.score.sum((1, 2)) / self.linked.sum((1, 2)))[:, None, None]
        fall = 2 * self.score * (mean - overall) - self.linked * (mean**2 - overall**2)
        return fall.sum((1, 2)) / (4 * term.variance)

    def of_activity(self, labels):
        term = self.model.activity
        return (self.activity * np.log(term.shares[labels] / term.usual)).sum(0)

    def __call__(self, labels):
        beta = self.model.beta
        return beta.edges * self.of_edges(labels) + beta.weights * self.of_weights(labels) + self.of_activity(labels)


def mixed(seed, n=120):
    """A directed layer, a weighted one, a negative one, and one that sees the communities 0 and 1 as one."""
    rng, truth = np.random.default_rng(seed), np.arange(n, dtype=np.int32) % K
    same, paired = truth[:, None] == truth, np.maximum(truth, 1)[:, None] == np.maximum(truth, 1)

    def undirected(chance, weight=1.0):
        half = np.triu((rng.random((n, n)) < chance) * weight, 1)
        return half + half.T

    sent = (rng.random((n, n)) < np.where(same, 0.2, 0.04) * rng.uniform(0.2, 2, (n, 1))) * ~np.eye(n, dtype=bool) * 1.0
    busy = np.where(truth == 3, 2.5, 1)
    heavy = undirected(np.outer(busy, busy) * np.where(same, 0.1, 0.06), rng.lognormal(1.0 * same))
    layers = [sent, heavy, -undirected(np.where(same, 0.01, 0.1)), undirected(np.where(paired, 0.3, 0.02))]
    return packed(gcfm.read(layers))[0], truth


@pytest.mark.parametrize("seed", range(4))
def test_each_terms_gain_is_its_sum_over_all_pairs(seed):
    graph, truth = mixed(seed)
    model = Likelihood(Counts.of(graph, truth), Beta(0.9, 0.7), affinities=True)
    slow = Slow(graph, model)
    assert len(model.edges.affinities.rate)
    assert min(model.edges.gain.min(), model.weights.gain.sum(), model.activity.gain.sum()) > 5
    np.testing.assert_allclose(model.edges.gain, slow.of_edges(truth), rtol=1e-4)
    np.testing.assert_allclose(model.weights.gain, slow.of_weights(truth), rtol=1e-3, atol=0.01)
    np.testing.assert_allclose(model.activity.gain, slow.of_activity(truth), rtol=1e-4, atol=1e-4)
    np.testing.assert_allclose(model.gain, slow(truth), rtol=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_a_nodes_odds_are_those_of_moving_it_and_recomputing(seed):
    graph, truth = mixed(seed)
    model, n = Likelihood(Counts.of(graph, truth), Beta(0.9, 0.7), affinities=True), graph.n_nodes
    slow, tempered = Slow(graph, model), np.full(len(graph.copy_node), 0.1, np.float32)
    for node in np.random.default_rng(seed).choice(n, 6):
        # All other nodes are held where they are, and every community is on offer.
        prior = np.tile(np.arange(K, dtype=np.int32), (n, 1)), 1e6 * np.eye(K, dtype=np.float32)[truth]
        prior[1][node], record = 0, no_candidates(n, K)
        sweeper = Sweeper(graph, np.random.default_rng(0))
        sweeper.sweep(Chain.at(truth), model.votes, tempered, np.zeros(n, np.int32), prior, record)
        odds = np.exp([0.1 * (slow(np.where(np.arange(n) == node, c, truth)) - slow(truth)).sum() for c in range(K)])
        odds *= np.bincount(np.delete(truth, node))
        found = np.bincount(record[0][node].clip(0), record[1][node], K)
        np.testing.assert_allclose(found, odds / odds.sum(), rtol=0.01, atol=0.001)


def test_sweeps_sample_the_exact_posterior():
    """Three nodes move and the rest are held by their prior, so the posterior can be enumerated."""
    n, k, free = 63, 3, 3
    held = np.arange(n, dtype=np.int32) % k
    rings = from_pairs(n, [(i, free + (i + step - free) % (n - free)) for i in range(free, n) for step in (1, 3, 6)])
    own = [(0, 1), (0, 3), (1, 2)], [(0, 2), (2, 4), (2, 7)]
    graph = packed(gcfm.read([rings + from_pairs(n, pairs) for pairs in own]))[0]
    model = Likelihood(Counts.of(graph, held), Beta(0.8), affinities=True)
    slow, exact = Slow(graph, model), np.zeros((free, k))
    for choice in product(range(k), repeat=free):
        exact[range(free), choice] += np.exp((slow(np.append(choice, held[free:])) - slow(held)).sum())

    prior, votes = (held[:, None].copy(), np.full((n, 1), 200, np.float32)), model.votes
    prior[1][:free] = 0
    sweeper, chain, seen = Sweeper(graph, np.random.default_rng(0)), Chain.at(held), np.zeros((free, k))
    for _ in range(6000):
        whole = np.ones(len(graph.copy_node), np.float32)
        sweeper.sweep(chain, votes, whole, np.zeros(n, np.int32), prior, no_candidates(n, 0))
        seen[range(free), chain.labels[:free]] += 1
    np.testing.assert_allclose(seen / 6000, exact / exact.sum(1, keepdims=True), atol=0.035)


@pytest.mark.parametrize("seed", range(3))
def test_a_border_is_worth_what_merging_loses_in_each_term(seed):
    graph, truth = mixed(seed)
    model = Likelihood(Counts.of(graph, truth), Beta(), affinities=False)
    slow, pairs = Slow(graph, model), np.array(list(combinations(range(K), 2)))

    def cell(matrices, rows, columns):
        return matrices[:, rows][:, :, columns].sum((1, 2)) / (2 if rows is columns else 1)

    def of_edges(rows, columns, most=np.inf):
        observed = np.minimum(cell(slow.linked, rows, columns), np.where(graph.sign > 0, most, np.inf))
        expected = cell(slow.chance, rows, columns) * model.edges.background
        gain = xlogy(observed, observed / expected) - observed + expected
        return np.maximum(gain - 0.5, 0) @ (graph.sign * (observed - expected) > 0)

    def of_activity(rows):
        prior, counts = model.activity.prior, slow.activity[rows].sum(0)
        return (gammaln(prior + counts) - gammaln(prior)).sum() + gammaln(prior.sum()) - gammaln((prior + counts).sum())

    for (a, b), found in zip(pairs, model.separation(pairs, Beta()), strict=True):
        a, b, both = truth == a, truth == b, np.isin(truth, [a, b])
        ceiling = 2 * np.sqrt(cell(slow.linked, a, a) * cell(slow.linked, b, b))
        lost = of_edges(a, a) + of_edges(b, b) + of_edges(a, b, ceiling) - of_edges(both, both)
        lost += max(of_activity(a) + of_activity(b) - of_activity(both), 0)
        count = np.array([cell(slow.linked, *ends) for ends in ((a, a), (b, b), (a, b))]) + 1e-9
        mean = np.array([cell(slow.score, *ends) for ends in ((a, a), (b, b), (a, b))]) / count
        contrast = np.array([0.5, 0.5, -1])
        z = np.maximum(contrast @ mean, 0) / np.sqrt(model.weights.variance * (contrast**2 @ (1 / count)))
        assert found == pytest.approx(lost + np.maximum(z**2 / 2 - 0.5, 0).sum(), rel=1e-4)


def test_scores_leave_out_what_the_two_nodes_explain():
    rng, (source, target) = np.random.default_rng(0), np.triu_indices(80, 1)
    size, same = rng.normal(0, 2, 80), source % 4 == target % 4
    weight = np.exp(size[source] + size[target] + rng.normal(1.0 * same, 0.5))
    found = scores(source, target, weight)
    assert abs(np.corrcoef(found, size[source] + size[target])[0, 1]) < 0.1
    assert found[same].mean() - found[~same].mean() > 1
    np.testing.assert_array_equal(scores(source, target, np.log(weight)), found)

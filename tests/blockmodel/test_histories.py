"""The sampler of histories and its prior, against slow and obvious versions."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, strategies as st
from planted import history, merge

import gcfm
from gcfm.blockmodel import histories
from gcfm.blockmodel.copies import Copies
from gcfm.blockmodel.flows import Flows
from gcfm.blockmodel.markov import Markov
from gcfm.blockmodel.sweep import Weighed, no_candidates, normalised
from gcfm.model.changing import spans


def copies_of(**settings):
    layers, truth = history(**settings)
    copies = Copies(gcfm.read(layers), np.arange(len(layers)))
    return copies, truth[copies.node, copies.step].astype(np.int32)


@pytest.mark.parametrize("seed", range(4))
def test_a_history_is_drawn_from_its_exact_posterior(seed):
    rng, k, step, draws = np.random.default_rng(seed), 3, np.array([0, 1, 3, 4], np.int32), 20_000
    n, value, share = len(step), rng.normal(0, 1.5, (4, 3)), rng.dirichlet([3] * 3, 5)
    kept = np.append(0, rng.random(3))
    flows = np.array([0, 0, 0, 1, 2, 2]), np.array([0, 1]), np.array([2, 0]), np.array([0.6, 0.3])
    carried = np.tile(np.eye(k), (n, 1, 1))
    carried[2] = np.array([[0.4, 0, 0.6], [0, 1, 0], [0, 0, 1]]) @ np.array([[1, 0, 0], [0.3, 0.7, 0], [0, 0, 1]])

    def posterior(kept):
        chance = np.zeros((k,) * n)
        for path in product(range(k), repeat=n):
            steps = [
                kept[t] * carried[t, path[t - 1], c] + (1 - kept[t]) * share[step[t], c] for t, c in enumerate(path)
            ]
            chance[path] = np.prod(steps) * np.exp(value[range(n), path].sum())
        return chance

    weighed = Weighed.room_for(np.full(n * draws, k))
    weighed.stop[:], weighed.option[:], weighed.value[:] = (
        weighed.start + k,
        np.tile(range(k), n * draws),
        np.tile(value.ravel(), draws),
    )
    labels, factor, record = np.zeros(n * draws, np.int32), np.ones(n * draws), no_candidates(n * draws, 4)
    prior = np.arange(draws + 1) * n, np.tile(step, draws), np.tile(kept, draws), share, flows
    chance = np.zeros(n * draws), labels.copy(), rng.random(n * draws)
    histories._draw(0, draws, np.arange(draws), prior, tuple(weighed), *chance, labels, factor, record)

    exact = posterior(kept) / posterior(kept).sum()
    drawn = np.bincount(np.ravel_multi_index(labels.reshape(-1, n).T, exact.shape), minlength=exact.size) / draws
    assert np.abs(drawn - exact.ravel()).max() < 0.012
    marginals = [exact.sum(tuple({*range(n)} - {t})) for t in range(n)]
    assert normalised(record, k + 1)[:n, :k].toarray() == pytest.approx(np.array(marginals), abs=2e-3)
    for t in range(1, n):
        afresh, stayed = (posterior(np.where(np.arange(n) == t, x, kept)).sum() for x in (0, 1))
        assert factor[t] == pytest.approx(afresh / stayed, rel=1e-4)


def test_sizes_count_a_silent_node_where_it_was():
    copies, labels = copies_of(n=40, k=3, steps=8, rate=0.2, present=0.5)
    expected = np.zeros((8, 3), int)
    for node, t in product(range(40), range(8)):
        steps = copies.step[copies.node == node]
        if len(steps) and steps[0] <= t <= steps[-1]:
            expected[t, labels[copies.node == node][steps <= t][-1]] += 1
    assert np.array_equal(copies.sizes(labels, 3), expected)


def test_the_hazard_of_a_step_is_found_across_silences():
    copies, labels = copies_of(n=4000, k=2, steps=6, present=0.6, degree=4)
    rng, hazard = np.random.default_rng(0), np.array([0, 0.02, 0.02, 0.4, 0.02, 0.02])
    draws = (rng.random((4000, 6)) > np.exp(-hazard)).cumsum(1)[copies.node, copies.step]
    factor, markov = np.where(draws[copies.later] > draws[copies.later - 1], 1e9, 0), Markov(copies, labels)
    for _ in range(20):
        markov.refit(factor)
    markov.pool(factor, peaks=True)
    markov.refit(factor)
    assert markov.own.tolist() == [False, False, False, True, False, False]
    assert markov.hazard == pytest.approx(hazard, rel=0.2)


def test_a_merge_is_one_flow_however_late_its_nodes_are_seen_and_drift_is_none():
    copies, labels = copies_of(n=600, k=4, steps=10, rate=0.03, events={5: merge(1, 2)}, present=0.5)
    size = copies.sizes(labels, 4)
    flows = Flows.of(copies, labels, np.full(10, 0.03), size / size.sum(1, keepdims=True))
    assert (np.diff(flows.start).tolist(), *flows.source, *flows.target) == ([0] * 5 + [1] + [0] * 4, 1, 2)
    assert flows.share[0] > 0.9


@given(st.integers(0, 10**6))
def test_the_best_spans_are_the_best_of_all(seed):
    rng = np.random.default_rng(seed)
    gain, opening, closing = rng.normal(0, 2, (1, 6)), *rng.random((2, 1, 6)) * 3

    def worth(inside):
        change = np.diff(inside, prepend=0)
        return gain[0] @ inside - opening[0] @ (change > 0) - closing[0] @ (change < 0)

    found = spans._best_spans(gain, opening, closing)[0].astype(int)
    assert worth(found) == pytest.approx(max(worth(np.array(x)) for x in product((0, 1), repeat=6)))

"""Nested levels, and negative weights."""

import numpy as np
import pytest
from hypothesis import given, strategies as st
from networks import cliques, from_pairs, small_multiplexes

import gcfm


def blocks(truth, rates, seed=0):
    rng = np.random.default_rng(seed)
    upper = np.triu(rng.random((len(truth),) * 2) < rates, 1)
    return (upper | upper.T) * 1.0


def same(labels):
    return labels[:, None] == labels


def test_coarser_levels_follow_the_planted_nesting():
    fine = np.arange(360) // 30
    layers = [blocks(fine, 0.004 + 0.04 * same(fine // 3) + 0.3 * same(fine), seed) for seed in range(2)]
    result = gcfm.detect(layers)
    assert gcfm.ami(fine, result.labels) == pytest.approx(1)
    assert gcfm.ami(fine // 3, result.at_level(4).labels) == pytest.approx(1)
    assert result.hierarchy.margin[:8].min() > 1
    assert result.hierarchy.resolution[7] > 3 * result.hierarchy.resolution[8]

    coarse = gcfm.detect(layers, 4)
    assert gcfm.ami(fine, coarse.at_level(12).labels) == pytest.approx(1)
    with pytest.raises(gcfm.InputError, match="levels of 1 to 12 communities, not 13"):
        coarse.at_level(13)


def test_each_levels_modularity_is_that_of_its_labels():
    fine = np.arange(200) // 25
    result = gcfm.detect([blocks(fine, 0.01 + 0.05 * same(fine // 2) + 0.5 * same(fine))], 3)
    levels = result.hierarchy.levels
    assert levels["n_communities"].tolist() == list(range(8, 0, -1))
    assert levels["modularity"] == pytest.approx([result.at_level(k).modularity for k in range(8, 0, -1)], abs=1e-6)


@given(small_multiplexes(), st.sampled_from([None, 1, 2]), st.booleans())
def test_levels_nest_and_one_of_them_is_the_result(layers, k, signed):
    if signed:
        layers = [layer * np.where(np.add(*np.indices(layer.shape)) % 3, 1, -1) for layer in layers]
    result = gcfm.detect(layers, k)
    own = result.at_level(result.n_communities)
    assert (own.labels == result.labels).all()
    np.testing.assert_allclose(own.membership.toarray(), result.membership.toarray(), atol=1e-4)
    assert np.isfinite(np.append(result.hierarchy.margin, result.hierarchy.resolution)).all()
    finer = None
    for count in result.hierarchy.n_communities:
        level = result.at_level(count)
        assert level.n_communities == count
        assert finer is None or gcfm.purity(level.labels, finer.labels) == 1
        finer = level


@pytest.mark.parametrize("size", [4, 5, 20])
def test_two_camps_with_hostility_between_them(size):
    friendly = cliques(size, size)
    hostile = friendly - cliques(2 * size)
    for layers in [friendly + hostile], [friendly, hostile], [cliques(2 * size), hostile], [hostile]:
        assert gcfm.ari(np.arange(2 * size) // size, gcfm.detect(layers).labels) == 1


@pytest.mark.parametrize("k", [2, 4])
def test_hostility_alone_can_carry_the_signal(k):
    truth = np.arange(400) % k
    noise, hostile = blocks(truth, 0.03), -blocks(truth, 0.08 * ~same(truth), seed=1)
    for layers in [noise, hostile], [hostile]:
        assert gcfm.ami(truth, gcfm.detect(layers).labels) > 0.9
    assert gcfm.ami(truth, gcfm.detect([noise, hostile], layer_weights=[1, 1]).labels) > 0.9


def test_random_hostility_neither_makes_nor_hides_communities():
    truth = np.arange(400) % 4
    hostile = -blocks(truth, 0.05, seed=1)
    assert not any(gcfm.detect([blocks(truth, 0.03, seed), hostile]).has_structure for seed in (0, 2, 4))
    assert gcfm.ami(truth, gcfm.detect([blocks(truth, 0.01 + 0.12 * same(truth)), hostile]).labels) > 0.9


def test_enemies_are_no_community_for_being_a_component():
    assert not gcfm.detect([-cliques(*[2] * 10)]).has_structure
    couples = cliques(2, 2) - from_pairs(4, [(1, 2)])
    assert gcfm.detect([couples]).labels.tolist() == [0, 0, 1, 1]

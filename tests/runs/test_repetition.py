from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, strategies as st
from planted import planted
from results import planted_result, result_of
from stand_ins import Scripted

import gcfm
from gcfm.cli import main
from gcfm.core.hierarchy import Hierarchy, with_level
from gcfm.methods import Options
from gcfm.runs.repetition import consensus


def of_rows(rows, **options):
    network = planted_result(len(rows[0]), 1, 1).network
    return consensus(network, Scripted(rows), Options(**options), len(rows), 1)


def test_stability_counts_the_runs_that_agree():
    usual = np.repeat([0, 1, 2], [10, 8, 6])
    moved, split, merged = usual.copy(), usual.copy(), usual.clip(max=1)
    moved[0], split[:4] = 2, 3
    result = of_rows([usual, 2 - usual, moved, split, merged])
    assert result.labels.tolist() == usual.tolist()
    assert result.stability.node == pytest.approx([0.8] + [1] * 17 + [0.8] * 6)
    assert result.stability.community * 5 == pytest.approx([3 + 0.9 + 0.6, 4 + 8 / 14, 3 + 6 / 7 + 6 / 14])
    assert result.stability.n_communities.tolist() == [3, 3, 3, 4, 2]
    assert result.stability.agreement == pytest.approx([1, 1, *(gcfm.ami(usual, x) for x in (moved, split, merged))])
    assert result.confidence[0] < result.confidence[1]
    assert result.node_table()["stability"][0] == result.stability.node[0]


def test_the_consensus_is_right_where_every_run_is_wrong_somewhere():
    truth = np.repeat(np.arange(10), 6)
    result = of_rows([np.where(truth == 2 * r + 1, 2 * r, truth) for r in range(5)])
    assert gcfm.ari(truth, result.labels) == 1
    assert (result.stability.n_communities.max(), result.hierarchy) == (9, None)


def test_runs_that_agree_on_nothing_do_not_look_stable():
    result = of_rows(np.random.default_rng(0).integers(0, 8, (8, 800)))
    assert result.n_communities > 4
    assert max(result.stability.node.mean(), result.confidence.mean(), result.stability.community.mean()) < 0.5


@given(st.integers(0, 999), st.integers(2, 6), st.integers(1, 4), st.sets(st.sampled_from(["k", "size", "fixed"])))
def test_the_consensus_meets_whatever_each_run_met(seed, k, least, demands):
    rng, n = np.random.default_rng(seed), 30
    fixed = np.full(n, -1)
    fixed[:4] = 0, 0, 1, 1
    rows = []
    for _ in range(rng.integers(2, 6)):
        rest = np.r_[np.repeat(np.arange(k), least), rng.integers(0, 2, n - 5 - k * least)]
        rows.append(np.r_[rng.permutation(k)[fixed[:4]], rng.permutation(rest), -1])
    result = of_rows(
        rows,
        n_communities=k if "k" in demands else None,
        min_size=least if "size" in demands else None,
        fixed=fixed if "fixed" in demands else None,
    )
    assert result.n_communities == k or "k" not in demands
    assert result.sizes.min() >= least or "size" not in demands
    assert result.labels[0] == result.labels[1] != result.labels[2] == result.labels[3] or "fixed" not in demands
    assert (result.labels >= 0).tolist() == [True] * (n - 1) + [False]
    assert result.membership.sum(1)[:-1] == pytest.approx(1)


def test_a_consensus_of_the_default_method_keeps_a_hierarchy_and_doubts_the_wrong_nodes():
    layers, truth = planted("sparse", n=600, k=4)
    result = gcfm.detect(layers, seed=1, runs=4, executor=1)
    assert (result.seed, result.stability.seeds, result.settings["runs"]) == (1, (4, 5, 6, 7), 4)
    assert result.at_level(2).n_communities == 2
    steady = result.stability.node == 1
    assert (
        gcfm.purity(truth[steady], result.labels[steady]) > gcfm.purity(truth[~steady], result.labels[~steady]) + 0.15
    )


def test_the_command_line_shows_the_stability(capsys):
    assert main(["detect", str(gcfm.example_path()), "--method", "mdlpa", "--runs", "3", "--workers", "1"]) == 0
    summary = capsys.readouterr().err
    assert "consensus of 3 runs" in summary
    assert "confidence  stability" in summary


@pytest.mark.parametrize("k", [None, 6])
def test_the_consensus_is_a_level_of_its_own_hierarchy(k, tmp_path):
    result = gcfm.detect(planted("sparse", n=600, k=4)[0], k, runs=2, executor=1)
    result.save(tmp_path / "saved.gcfm")
    for found in result, gcfm.load(tmp_path / "saved.gcfm"):
        level = found.at_level(found.n_communities)
        assert level.labels.tolist() == result.labels.tolist()
        assert level.confidence == pytest.approx(result.confidence, abs=1e-5)


@given(st.integers(0, 999), st.integers(1, 8), st.integers(1, 8))
def test_any_partition_can_become_a_level(seed, leaves, k):
    rng, k, network = np.random.default_rng(seed), min(k, leaves), planted_result(14, 1, 1).network
    fine, coarse = (
        result_of(network, rng.permutation(np.r_[np.arange(n), rng.integers(-1, n, 14 - n)])) for n in (leaves, k)
    )
    joins = rng.permutation([(a, rng.integers(a)) for a in range(1, leaves)]).astype(np.int32).reshape(-1, 2)
    before = Hierarchy(fine.labels, fine.membership, joins, *rng.random((2, leaves - 1)), rng.random(leaves))
    result = replace(coarse, hierarchy=with_level(before, coarse.labels, coarse.membership))
    assert result.at_level(k).labels.tolist() == coarse.labels.tolist()
    assert result.at_level(k).confidence == pytest.approx(coarse.confidence)
    levels = result.hierarchy.n_communities.tolist()
    assert [result.at_level(n).n_communities for n in levels] == levels
    assert result.hierarchy.margin[levels.index(k) :].tolist() == before.margin[leaves - k :].tolist()

    own = replace(fine, hierarchy=before).at_level(k)
    same = with_level(before, own.labels, own.membership)
    assert (same.leaf.tolist(), same.margin.tolist()) == (before.leaf.tolist(), before.margin.tolist())

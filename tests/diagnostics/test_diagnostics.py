from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse as sp
from hypothesis import given, strategies as st
from networks import cliques, from_pairs
from results import planted_result, result_of
from signed import signed_multiplexes

import gcfm
from gcfm.core.labels import codes
from gcfm.diagnostics import distances
from gcfm.report.summary import describe_result

TABLES = "layer_table", "community_table", "support_table", "node_table", "side_table", "switch_table"


@st.composite
def results(draw):
    network, rng = draw(signed_multiplexes()), np.random.default_rng(draw(st.integers(0, 99)))
    labels = rng.integers(-1, draw(st.integers(1, 5)), network.n_nodes)
    labels[0] = 0
    return result_of(network, codes(labels), rng.uniform(0.55, 1, network.n_nodes))


def both_ways(network, s):
    a = network.adjacency(s).toarray()
    return [a, a.T] if network.layers[s].directed else [a]


@given(st.integers(0, 999))
def test_a_result_numbers_the_preferred_columns_by_size(seed):
    rng = np.random.default_rng(seed)
    placed, votes = rng.permutation(12)[:9], rng.integers(0, 3, (9, 6)) + np.eye(6)[rng.integers(0, 6, 9)]
    given = sp.csr_array(votes)
    facts = {"has_structure": True, "verdict": "", "losses": {}, "method": "", "seed": 0}
    result = gcfm.Result.from_membership(gcfm.read(cliques(12)), placed, given, votes, np.ones(1), **facts)
    best = votes.argmax(1)
    columns = sorted(set(best), key=lambda c: (-(best == c).sum(), placed[best == c].min()))
    expected = np.zeros((12, len(columns)))
    expected[placed] = votes[:, columns] / votes[:, columns].sum(1, keepdims=True)
    assert result.labels[placed].tolist() == [columns.index(c) for c in best]
    assert result.membership.toarray() == pytest.approx(expected, abs=1e-8)
    assert result.confidence == pytest.approx(expected.max(1), abs=1e-8)
    assert (result.embedding[placed] == votes).all()
    assert (given.toarray() == votes).all()


@given(results())
def test_pandas_and_polars_take_every_table(result):
    for name in TABLES:
        table = getattr(result, name)()
        assert pd.DataFrame(table).shape == pl.DataFrame(table).shape
        assert pl.Object not in pl.DataFrame(table).dtypes
    assert np.isfinite(result.layer_table()["support"]).all()
    assert all(verdict in describe_result(result) for verdict in result.layer_table()["verdict"])


@given(results())
def test_the_runner_up_is_the_second_likeliest(result):
    table, membership = result.node_table(), result.membership.toarray()
    for label, row, second, chance in zip(
        result.labels, membership, table["runner_up"], table["runner_up_confidence"], strict=True
    ):
        row[label] = 0
        assert (second, chance) == (row.argmax() if row.any() else -1, row.max())
    assert result.membership.sum() == pytest.approx((result.labels >= 0).sum())


@given(results())
def test_sides_match_a_count_by_node_and_layer(result):
    expected, member = [], result.labels[:, None] == np.arange(result.n_communities)
    for i, own in enumerate(result.labels):
        for s, name in enumerate(result.layer_names):
            rows = np.array([a[i] for a in both_ways(result.network, s)])
            weight = rows.sum(0) @ member
            side = -1 if weight.max() <= 0 else own if own >= 0 and weight[own] == weight.max() else weight.argmax()
            share = pytest.approx(max(weight.max(), 0) / (rows.clip(min=0).sum() or 1))
            expected += [(result.nodes[i], name, own, side, share, np.count_nonzero(rows))] * bool(rows.any())
    assert list(zip(*result.side_table().values(), strict=True)) == expected
    chosen = result.nodes[::3]
    assert list(zip(*result.side_table(chosen).values(), strict=True)) == [row for row in expected if row[0] in chosen]


@given(results())
def test_support_matches_a_count_by_community_and_layer(result):
    expected = []
    for c in range(result.n_communities):
        for s, name in enumerate(result.layer_names):
            ways, member = np.array(both_ways(result.network, s)), result.labels == c
            linked, positive, a = (ways != 0).sum(0), ways.clip(min=0).sum(0), ways[0]
            if not linked[member].any():
                continue
            inside, volume = np.ix_(member, member), positive[member].sum()
            chance = sum(np.outer(x.sum(1), x.sum(0)) / (x.sum() or 1) for x in (a.clip(min=0), a.clip(max=0)))
            counts = linked[member].any(1).sum(), linked[inside].sum() // 2, linked[member][:, ~member].sum()
            shares = positive[inside].sum() / (volume or np.nan), volume / (positive.sum() or np.nan)
            values = *shares, (a - chance)[inside].sum() / np.abs(a).sum()
            expected.append((c, name, *counts, *(pytest.approx(value, nan_ok=True) for value in values)))
    assert list(zip(*result.support_table().values(), strict=True)) == expected


def slow_distances(result, encoding):
    network = result.network
    matrix = np.zeros((network.n_layers,) * 2)
    for s, r in np.ndindex(matrix.shape):
        if len(present := np.union1d(network.layers[s].present, network.layers[r].present)):
            matrix[s, r] = gcfm.encoding_distance(network, s, r, encoding)[present].mean()
    return matrix


@given(results())
def test_layer_distances_are_mean_encoding_distances(result):
    assert result.layer_distances() == pytest.approx(slow_distances(result, result.embedding), abs=1e-3)
    bare = replace(result, embedding=result.embedding[:, :0])
    assert bare.layer_distances() == pytest.approx(slow_distances(result, result.membership), abs=1e-3)


def test_sampled_layer_distances_are_close_even_for_a_tiny_layer(monkeypatch):
    large = planted_result(4000, 2, 5).network
    network = gcfm.read(
        [large.adjacency(0), large.adjacency(1), sp.coo_array(([1], ([0], [1])), shape=(4000, 4000))] * 2
    )
    result = result_of(network, np.arange(4000) % 5)
    monkeypatch.setattr(distances, "_SAMPLE", 400)
    assert result.layer_distances() == pytest.approx(slow_distances(result, result.embedding), rel=0.1, abs=1e-3)


def test_a_node_that_sides_with_another_group_in_one_layer_is_named():
    moved = cliques(6, 6)
    moved[0], moved[:, 0] = 0, 0
    moved += from_pairs(12, [(0, 6), (0, 7), (0, 8)])
    u, v = np.concatenate([np.argwhere(np.triu(a)) for a in (cliques(6, 6), moved)]).T
    names = ["Ann", *"bcdefghijkl"]
    result = gcfm.detect(gcfm.Multiplex.from_edges(names, ["work", "lunch"], u, v, np.arange(len(u)) // 30))
    home, away = result.labels[[1, 6]]
    assert pd.DataFrame(result.switch_table()).to_dict("records") == [
        {"node": "Ann", "layer": "lunch", "community": home, "side": away, "share": 1, "edges": 3}
    ]
    assert result.side_table("Ann")["side"].tolist() == [home, away]
    with pytest.raises(gcfm.InputError, match="no node 'Zed'"):
        result.side_table(["Zed"])


def test_nobody_switches_sides_in_a_noise_layer():
    result = gcfm.detect(gcfm.example_path())
    sides = pd.DataFrame(result.side_table()).query("side != community and share > 0.5 and edges > 1")
    assert "car park" in set(sides.layer)
    assert len(result.switch_table()["node"]) == (sides.layer != "car park").sum()


def test_each_community_names_the_layer_that_holds_it():
    network = gcfm.read(
        {
            "left": cliques(5, 1, 1, 1, 1, 1),
            "right": cliques(1, 1, 1, 1, 1, 4, 1),
            "link": from_pairs(10, [(4, 5), (0, 9)]),
        }
    )
    table = result_of(network, [0] * 5 + [1] * 4 + [2]).community_table()
    assert table["main_layer"] == ["left", "right", None]
    assert table["inside"] == pytest.approx([20 / 22, 12 / 13, 0])


def test_the_summary_shows_the_attributes_share_and_counts_all_verdicts():
    text = describe_result(planted_result(300, 20, 3, feature_weight=0.25))
    assert "attributes gave 25%" in text
    assert "all 20 layers: supports the communities: 20" in text

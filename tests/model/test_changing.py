"""The temporal and the per-layer mode, on networks whose changes are known."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from planted import Planter, birth, death, history, merge, shock, split
from signed import signed_multiplexes

import gcfm
from gcfm.cli import main
from gcfm.core.multiplex import Crossings


def events_of(result):
    table = result.event_table()
    return list(zip(map(int, table["layer"]), table["event"], strict=True))


def groups_of(result):
    return sorted(map(sorted, pd.DataFrame(result.group_table()).groupby("group").layer.agg(list)))


def alternating(**settings):
    """Six layers, of which the even ones have one partition and the odd ones another."""
    layers, truth = history(400, 4, 6, **settings)
    order = [0, 3, 1, 4, 2, 5]
    return [layers[s] for s in order], truth[:, order]


@pytest.fixture(scope="module")
def eventful():
    layers, truth = history(600, 6, 12, 0.02, {3: merge(1, 0), 5: split(5, 6), 7: birth(7), 9: death(3)}, mixing=0.35)
    return gcfm.detect(layers, mode="temporal"), truth


def test_each_kind_of_event_is_found_when_it_happens(eventful):
    result, truth = eventful
    assert events_of(result) == [(3, "merge"), (5, "split"), (7, "birth"), (9, "death")]
    assert np.mean([gcfm.ami(*pair) for pair in zip(truth.T, result.layer_labels.T, strict=True)]) > 0.95
    assert np.array_equal(result.layer_labels < 0, truth < 0)
    table = result.event_table()
    assert (table["after"] > table["before"]).tolist() == [True, False, True, False]
    assert table["evidence"].min() > 8


def test_the_tables_agree_with_the_labels(eventful):
    result, labels = eventful[0], eventful[0].layer_labels
    frame = result.to_frame().astype({"layer": int})
    assert np.array_equal(labels[frame.node, frame.layer], frame.community)
    assert np.array_equal(result.layer_confidence[frame.node, frame.layer], frame.confidence)
    sizes = pd.DataFrame(result.size_table()).astype({"layer": int}).set_index(["community", "layer"]).nodes
    assert sizes.to_dict() == frame.groupby(["community", "layer"]).size().to_dict()
    moved = frame[frame.groupby("node").community.diff().fillna(0) != 0]
    moves = pd.DataFrame(result.move_table()).astype({"layer": int, "previous_layer": int})
    assert set(zip(moves.node, moves.layer, strict=True)) == set(zip(moved.node, moved.layer, strict=True))
    assert np.array_equal(labels[moves.node, moves.previous_layer], moves.previous_community)
    assert result.community_table()["nodes"].tolist() == frame.groupby("community").node.nunique().tolist()
    assert result.modularity == pytest.approx(gcfm.modularity(result.network, labels))
    assert set(result.layer_table()["verdict"]) == {gcfm.diagnostics.SUPPORTS}
    assert result.side_table([5])["community"].tolist() != []


def test_the_rate_of_drift_and_the_confidence_are_right():
    layers, truth = history(800, 5, 10, 0.1, degree=5, mixing=0.5)
    result, present = gcfm.detect(layers, mode="temporal"), truth >= 0
    assert result.group_table()["rate"][1:] == pytest.approx([0.1] * 9, abs=0.03)
    name = pd.crosstab(result.layer_labels[present], truth[present]).to_numpy().argmax(1)
    right = name[result.layer_labels[present]] == truth[present]
    assert right.mean() == pytest.approx(result.layer_confidence[present].mean(), abs=0.02)
    assert events_of(result) == []
    assert 'mode="temporal"' in gcfm.detect(layers).verdict


@pytest.mark.parametrize("mode", ["temporal", "per-layer"])
def test_where_nothing_changes_nobody_moves(mode):
    layers, _ = history(400, 4, 8, degree=3, mixing=0.55, present=0.8)
    result, shared = gcfm.detect(layers, mode=mode), gcfm.detect(layers)
    assert np.array_equal(result.layer_labels, shared.layer_labels)
    assert (result.move_table()["node"], result.group_table()["group"].max(), result.mode) == ([], 0, mode)
    assert "mode=" not in shared.verdict


def test_random_layers_have_no_structure():
    result = gcfm.detect(history(200, 1, 6, mixing=1)[0], mode="temporal")
    assert (result.n_communities, result.strength, events_of(result)) == (1, "none", [])


def test_a_few_who_move_are_named_and_no_others():
    def ten_move(labels, _):
        return np.where(np.isin(np.arange(len(labels)), np.flatnonzero(labels == 0)[:10]), 1, labels)

    layers, truth = history(150, 3, 8, events={4: ten_move}, degree=14, mixing=0.2)
    result = gcfm.detect(layers, mode="temporal")
    moves = result.move_table()
    assert (moves["node"], set(moves["layer"])) == (np.flatnonzero(truth[:, 0] != truth[:, 7]).tolist(), {"4"})
    assert (result.n_communities, events_of(result)) == (3, [])


def test_a_change_point_in_thin_layers_where_nodes_fall_silent():
    layers, truth = history(400, 4, 16, events={7: shock(4)}, degree=4, mixing=0.4, present=0.6)
    result = gcfm.detect(layers, mode="temporal")
    assert (events_of(result), result.n_communities) == ([(7, "change point")], 8)
    assert gcfm.ami(truth, result) > 0.93


def test_a_community_that_comes_back_has_its_old_number():
    first = history(300, 4, 1)[1][:, 0]
    layers, truth = history(300, 4, 14, events={5: merge(1, 0), 8: lambda *_: first.clip(0)}, degree=10, mixing=0.3)
    result = gcfm.detect(layers, mode="temporal")
    assert (events_of(result), result.n_communities) == ([(5, "merge"), (8, "split")], 4)
    assert gcfm.ami(truth, result) > 0.97


def test_two_cliques_that_join_in_the_last_layer_merge():
    before, after = np.repeat([0, 1, 2], [18, 14, 13]), np.repeat([0, 1, 0], [18, 14, 13])
    result = gcfm.detect([x[:, None] == x for x in [before] * 5 + [after]], mode="temporal")
    assert events_of(result) == [(5, "merge")]
    assert result.layer_labels.T.tolist() == [before.tolist()] * 5 + [after.tolist()]


def test_partitions_that_take_turns_keep_their_numbers():
    layers, truth = alternating(events={3: shock(4)}, degree=5)
    result = gcfm.detect(layers, mode="temporal")
    assert (result.n_communities, result.group_table()["layer"]) == (8, list("012345"))
    assert gcfm.ami(truth, result) > 0.85


def a_fifth_moves(labels, rng):
    return np.where(rng.random(len(labels)) < 0.25, rng.permutation(labels), labels)


@pytest.mark.parametrize(("change", "k"), [(shock(4), 8), (a_fifth_moves, 4)])
def test_groups_of_layers_are_found_in_any_order(change, k):
    layers, truth = alternating(events={3: change}, degree=9, mixing=0.35)
    result = gcfm.detect(layers, mode="per-layer")
    assert (groups_of(result), result.n_communities) == ([["0", "2", "4"], ["1", "3", "5"]], k)
    assert gcfm.ami(truth, result) > 0.95
    assert 'mode="per-layer"' in gcfm.detect(layers).verdict
    with pytest.raises(gcfm.InputError, match="order of time"):
        result.event_table()


def test_changes_that_lie_in_the_weights_alone():
    truth, rng = history(90, 3, 6, events={3: a_fifth_moves}, degree=30)[1], np.random.default_rng(0)
    series = [rng.normal(size=(3, 80))[labels] + rng.normal(size=(90, 80)) for labels in truth.T]
    result = gcfm.detect([np.corrcoef(x) for x in series], mode="temporal")
    assert gcfm.ami(truth, result) > 0.97
    assert result.group_table()["group"].tolist() == [0, 0, 0, 1, 1, 1]


def test_edges_between_layers_place_nodes_that_have_no_others():
    planter, linked = Planter(200, 4, 0), np.arange(200) >= 20
    network = gcfm.read([planter.layer(10, 0.2, present=linked) for _ in range(2)])
    source, target = np.nonzero((planter.truth[:, None] == planter.truth) & (planter.rng.random((200, 200)) < 0.1))
    ends = np.array([source, 0 * source, target, 0 * target + 1], np.int32)
    result = gcfm.detect(replace(network, crossings=Crossings(*ends, np.ones(len(source)))), mode="per-layer")
    assert (result.labels[~linked] >= 0).all()
    assert gcfm.ari(planter.truth, result.labels) > 0.95


def test_a_given_number_threads_and_runs():
    layers, _ = history(200, 4, 5, 0.1, mixing=0.3)
    assert gcfm.detect(layers, 2, mode="temporal").n_communities == 2
    one, two = (gcfm.detect(layers, mode="temporal", threads=threads) for threads in (1, 2))
    assert np.array_equal(one.layer_confidence, two.layer_confidence)
    several = gcfm.detect(layers, mode="temporal", runs=2)
    assert (several.stability.runs, several.settings["mode"]) == (2, "temporal")
    assert gcfm.ami(one, several) > 0.95


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"mode": "dynamic"}, "mode must be"),
        ({"mode": "temporal", "min_size": 3}, "temporal mode cannot use min_size"),
        ({"mode": "per-layer", "method": "mdlpa"}, "mdlpa cannot use mode"),
    ],
)
def test_what_a_mode_cannot_use_is_refused(options, message):
    with pytest.raises(gcfm.InputError, match=message):
        gcfm.detect(gcfm.example_path(), **options)


@settings(max_examples=12)
@given(signed_multiplexes())
@pytest.mark.parametrize("mode", ["temporal", "per-layer"])
def test_any_small_network_gets_a_label_wherever_it_has_an_edge(tmp_path_factory, mode, network):
    result = gcfm.detect(network, mode=mode)
    assert [np.flatnonzero(x >= 0).tolist() for x in result.layer_labels.T] == [
        x.present.tolist() for x in network.layers
    ]
    assert np.unique(result.layer_labels[result.layer_labels >= 0]).tolist() == list(range(result.n_communities))
    assert result.membership.sum(1) == pytest.approx(1.0 * ~network.isolated)
    gcfm.write(result, tmp_path_factory.getbasetemp() / "result.json")


def test_genlouvain_returns_its_labels_by_layer():
    layers, truth = history(90, 3, 4, events={2: merge(0, 1)}, degree=14, mixing=0.1)
    result = gcfm.detect(layers, method=gcfm.baselines.GenLouvain(coupling=0.5, layer_order="ordinal"))
    assert (result.mode, events_of(result)) == ("temporal", [(2, "merge")])
    assert gcfm.ami(truth, result) > 0.95


def test_one_command_takes_a_log_to_communities_by_day(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    layers, _ = history(90, 3, 4, events={2: merge(0, 1)}, degree=14, mixing=0.1)
    rows = [
        f"p{u},p{v},2024-03-0{s + 1} 10:{u % 60:02}" for s, x in enumerate(layers) for u, v in np.argwhere(x.toarray())
    ]
    (tmp_path / "log.csv").write_text("\n".join(["from,to,time", *rows]))
    outputs = "-o out.csv -o out.json -o out.xlsx -o out.graphml --report out.html --table events=events.csv"
    assert main(f"detect log.csv --window 1d --mode temporal {outputs}".split()) == 0
    assert list(pd.read_csv("out.csv")) == ["node", "layer", "community", "confidence"]
    assert pd.read_csv("events.csv")[["layer", "event"]].to_numpy().tolist() == [["2024-03-03", "merge"]]
    assert json.loads((tmp_path / "out.json").read_text())["events"][0]["layer"] == "2024-03-03"
    said = capsys.readouterr().err
    assert "Clear events: 1 merge." in said
    assert "main community" in said
    assert main(["detect", "log.csv", "--table", "events=never.csv"]) == 1


def test_the_conferences_of_a_real_league(data):
    result = gcfm.detect(next((data / "ncaa_women").glob("edges.csv*")), mode="temporal")
    truth = pd.read_csv(data / "ncaa_women" / "layer_labels.csv").rename(columns={"label": "community"})
    assert gcfm.ami(truth, result) > 0.96
    assert (2000, "split") in events_of(result)

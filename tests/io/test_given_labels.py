"""Partitions are matched by name, in every form and wherever one is taken."""

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, strategies as st
from planted import history, merge

import gcfm
from gcfm.cli import main


@pytest.fixture(scope="module")
def result():
    return gcfm.detect(gcfm.example_path(), method="genlouvain")


def shuffled(result):
    return pd.Series(result.labels, result.nodes).sample(frac=1, random_state=0)


def written(result, path):
    gcfm.write(result, path)
    return path


def clustering(series):
    return igraph.VertexClustering(igraph.Graph(len(series), vertex_attrs={"name": list(series.index)}), series)


FORMS = {
    "series": lambda x, _: shuffled(x),
    "series of text": lambda x, _: shuffled(x).map("team {}".format).astype("category"),
    "dict": lambda x, _: shuffled(x).to_dict(),
    "sets": lambda x, _: [set(members) for members in x.communities[::-1]],
    "lists": lambda x, _: x.communities,
    "generator": lambda x, _: map(frozenset, x.communities),
    "named groups": lambda x, _: dict(zip("abcd", x.communities, strict=True)),
    "frame": lambda x, _: x.to_frame().sample(frac=1, random_state=0),
    "frame by its index": lambda x, _: shuffled(x).to_frame("team"),
    "polars": lambda x, _: pl.DataFrame(x.node_table()).reverse(),
    "columns": lambda x, _: x.node_table(),
    "igraph": lambda x, _: clustering(shuffled(x)),
    "result": lambda x, _: x,
    "saved": lambda x, folder: str(written(x, folder / "run.gcfm")),
    "file": lambda x, folder: written(x, folder / "run.csv"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_is_the_same_partition(result, form, tmp_path):
    def labels():
        return FORMS[form](result, tmp_path)

    in_order = pd.Series(result.labels, result.nodes)
    assert gcfm.ami(labels(), in_order) == gcfm.ari(result, labels()) == gcfm.nmi(labels(), labels()) == 1
    assert gcfm.agreement(in_order[:30], labels())["compared"] == 30
    assert gcfm.modularity(gcfm.example_path(), labels()) == pytest.approx(result.modularity)
    assert gcfm.layer_modularity(result.network, labels()) == pytest.approx(result.layer_modularity)
    assert gcfm.compare(result.network, ["genlouvain"], truth=labels(), seeds=1).table["ami"].tolist() == [1]


@pytest.mark.parametrize("form", ["sets", "result", "saved"])
def test_fixed_nodes_come_in_those_forms_too(result, form, tmp_path):
    two = gcfm.detect(result.network, 2, method="genlouvain")
    assert gcfm.ari(two, gcfm.detect(result.network, fixed=FORMS[form](two, tmp_path))) == 1


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=2, max_size=20), st.randoms())
def test_no_order_of_rows_changes_a_score(pairs, random):
    a, b = (pd.Series(column) for column in zip(*pairs, strict=True))
    expected, mixed = gcfm.agreement(a.to_numpy(), b.to_numpy()), b.iloc[random.sample(range(len(b)), len(b))]
    for first, second in (a, mixed), (a.to_numpy(), mixed), (a.rename(str), mixed), (a.tolist(), mixed.to_dict()):
        assert gcfm.agreement(first, second) == pytest.approx(expected)


def test_a_graph_and_its_communities_from_networkx():
    graph = nx.les_miserables_graph()
    communities = nx.community.louvain_communities(graph, seed=0)
    assert gcfm.modularity(graph, communities) == pytest.approx(nx.community.modularity(graph, communities))


def test_a_column_with_only_row_numbers_goes_by_position(result):
    column = result.to_frame().community
    assert gcfm.modularity(result.network, column) == pytest.approx(result.modularity)
    assert gcfm.ami(column, result) == gcfm.ami(result, result.labels) == 1


def test_gaps_in_a_series_are_no_labels():
    labels = pd.Series([1, 1, None, -1, 2], list("abcde"), "Int64")
    assert gcfm.agreement(labels, dict.fromkeys("abcde", 0))["compared"] == 3


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ({"a": 0, "b": 1}, [0, 1], "has names, such as 'a', and the other has none"),
        ({1: 0, 2: 1}, [0, 1], "the other has none"),
        ([{"a", "b"}, {"b"}], {"a": 0, "b": 1}, "'b' is in two communities"),
        ({"a": 0}, {"b": 0}, "name none of the other partition's nodes"),
    ],
)
def test_what_cannot_be_matched_is_refused(first, second, message):
    with pytest.raises(gcfm.InputError, match=message):
        gcfm.ami(first, second)


def test_labels_by_layer_are_matched_by_node_and_layer(tmp_path, capsys):
    layers, truth = history(60, 3, 4, events={2: merge(0, 1)}, degree=12, mixing=0.1)
    result = gcfm.detect(layers, method=gcfm.baselines.GenLouvain(coupling=0.5, layer_order="ordinal"))
    long = result.to_frame().sample(frac=1, random_state=0)
    wide = pd.DataFrame(result.layer_labels, columns=result.layer_names).sample(frac=1, random_state=0).iloc[:, ::-1]
    for labels in result, long, wide, long.set_index(["node", "layer"]).community, result.layer_labels.tolist():
        assert gcfm.modularity(layers, labels) == pytest.approx(result.modularity)
    assert gcfm.ami(long, result) == 1
    assert gcfm.ami(truth, result) == gcfm.ami(truth.ravel(), result.layer_labels.ravel()) > 0.9
    assert gcfm.agreement(dict(enumerate(truth[:, 0])), result)["compared"] == np.count_nonzero(truth >= 0)

    edges, saved = written(result.network, tmp_path / "edges.csv"), written(result, tmp_path / "run.gcfm")
    assert main(["score", str(edges), str(saved), "--per-layer"]) == 0
    assert f"modularity {result.modularity:.3f}" in capsys.readouterr().out

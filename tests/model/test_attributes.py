"""Node attributes: how they are read, and what they do to the communities."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given, strategies as st
from networks import cliques, small_multiplexes
from planted import planted

import gcfm
from gcfm.cli import main
from gcfm.io.side_inputs import attach

EDGES = "source,target\n" + "".join(f"{a},{b}\n" for g in ("abcde", "fghij") for a in g for b in g if a < b) + "a,f\n"
TABLE = "name,side,height\n" + "".join(
    f"{x},{'left' if x < 'f' else 'right'},{i}\n" for i, x in enumerate("abcdefghij")
)


@pytest.fixture(scope="module")
def faint():
    layers, truth = planted("faint", n=1500, k=6)
    return layers, truth, gcfm.detect(layers, 6)


def test_random_attributes_get_no_say(faint):
    layers, truth, plain = faint
    result = gcfm.detect(layers, 6, np.random.default_rng(0).normal(size=(len(truth), 50)))
    assert gcfm.ami(truth, result.labels) > gcfm.ami(truth, plain.labels) - 0.02
    assert result.feature_weight < 0.01
    assert plain.feature_weight is None


def test_clusters_in_the_attributes_that_the_edges_ignore_get_no_say(faint):
    layers, truth, plain = faint
    rng = np.random.default_rng(0)
    features = rng.normal(3 * rng.normal(size=(6, 10))[rng.integers(0, 6, len(truth))])
    assert gcfm.ami(truth, gcfm.detect(layers, 6, features).labels) > gcfm.ami(truth, plain.labels) - 0.02


def test_weak_attributes_help(faint):
    layers, truth, plain = faint
    rng = np.random.default_rng(0)
    result = gcfm.detect(layers, 6, rng.normal(0.2 * rng.normal(size=(6, 50))[truth]))
    assert gcfm.ami(truth, result.labels) > gcfm.ami(truth, plain.labels) + 0.05
    assert 0.03 < result.feature_weight < 0.5


def test_attributes_overrule_a_layer_of_cliques_that_agrees_with_nothing():
    rng = np.random.default_rng(0)
    truth, rating = rng.integers(0, 3, (2, 600))
    venue = np.where(rng.random(600) < 0.7, truth, rng.integers(0, 3, 600)) * 4 + rng.integers(0, 4, 600)
    layers = [(column[:, None] == column) * 1.0 for column in (rating, venue)]
    words = sp.csr_array(rng.random((600, 300)) < 0.03 + 0.06 * (np.arange(300) % 3 == truth[:, None]))
    assert gcfm.ami(truth, gcfm.detect(layers, 3).labels) < 0.5
    assert gcfm.ami(truth, gcfm.detect(layers, 3, words).labels) > 0.7


def test_a_node_with_attributes_and_no_edges_is_placed_by_them(write):
    result = gcfm.detect(write(EDGES), features=write(TABLE + "lone,right,8\nblank,,\n", "table.csv"))
    label = dict(zip(result.nodes, result.labels, strict=True))
    assert label["lone"] == label["j"] != label["a"]
    assert label["blank"] == -1
    assert "nodes added from the features: 2, such as 'lone'" in result.network.notes
    assert (result.at_level(2).labels == result.labels).all()


def test_tables_are_matched_by_name(write):
    network, frame = gcfm.read(write(EDGES)), pd.read_csv(write(TABLE, "table.csv"))
    rows = frame.set_index("name").to_dict("index")
    forms = frame, frame[::-1], frame.set_index("name")[::-1], write(TABLE, "table.csv"), dict(reversed(rows.items()))
    for form in forms:
        matrix = attach(network, form)[1].matrix.toarray()
        assert matrix[:, 0].tolist() == [1] * 5 + [0] * 5
        np.testing.assert_allclose(matrix[:, 2], (np.arange(10) - 4.5) / np.arange(10).std(), rtol=1e-5)


def test_a_frame_with_no_column_of_names_is_keyed_by_its_index():
    values = np.array([[1, 5], [1, 4], [0, 1], [2, 2]])
    found = attach(gcfm.read([cliques(2, 2)]), pd.DataFrame(values, columns=["x", "y"])[::-1])[1]
    np.testing.assert_allclose(found.matrix, (values - values.mean(0)) / values.std(0), atol=1e-6)


def test_a_matrix_file_is_matched_by_the_nodes_numbers(write, tmp_path):
    np.save(tmp_path / "x.npy", np.arange(12.0)[:, None])
    network, features = attach(gcfm.read(write("source,target\n0,11\n2,10\n")), tmp_path / "x.npy")
    assert [network.nodes[at] for at in features.matrix[:, 0].argsort()] == list(map(str, range(12)))
    np.save(tmp_path / "x.npy", np.arange(10.0)[:, None])
    with pytest.raises(gcfm.InputError, match="no names"):
        attach(gcfm.read(write(EDGES)), tmp_path / "x.npy")


def test_a_pickle_is_not_loaded(tmp_path):
    np.save(tmp_path / "x.npy", np.array([{}, {}], object))
    with pytest.raises(gcfm.InputError, match="pickle"):
        attach(gcfm.read([cliques(2)]), tmp_path / "x.npy")


def test_declared_attributes_are_used_only_when_named(write, capsys):
    inputs = [str(write(EDGES)), "--nodes", str(write(TABLE + "lone,right,8\n", "table.csv"))]
    assert main(["detect", *inputs]) == 0
    assert "lone,-1," in capsys.readouterr().out
    assert main(["detect", *inputs, "--attributes", "side"]) == 0
    assert "lone,-1," not in capsys.readouterr().out
    assert main(["detect", *inputs, "--attributes", "age"]) == 1
    assert "its attributes are side, height" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("features", "message"),
    [
        (np.ones((6, 2)), "cannot group nodes"),
        (np.eye(5), "have 5 rows"),
        (np.full((6, 1), np.inf), "infinite"),
        (np.array([["a"]] * 6), "matrix of numbers"),
        (pd.DataFrame({"node": ["x", "y"], "size": [1, 2]}), "none of the nodes"),
    ],
)
def test_unusable_features_are_refused(features, message):
    with pytest.raises(gcfm.InputError, match=message):
        gcfm.detect([cliques(3, 3)], features=features)


@given(small_multiplexes(), st.sampled_from([None, 1, 2]), st.integers(1, 30), st.booleans())
def test_any_features_give_a_valid_result(layers, k, columns, counts):
    rng = np.random.default_rng(columns)
    features = rng.normal(size=(len(layers[0]), columns))
    features[2:][rng.random(features[2:].shape) < 0.2] = np.nan
    features = 1.0 * (features > 0.8) if counts else features
    features[:2, 0] = 1, 2
    result = gcfm.detect(layers, k, features)
    np.testing.assert_allclose(result.membership.sum(1), result.labels >= 0)
    assert np.isfinite(result.embedding).all()
    assert 0 <= result.feature_weight <= 1
    assert result.n_communities == (k or result.n_communities)


@pytest.mark.parametrize(("name", "least"), [("acm", 0.77), ("imdb3550", 0.19)])
def test_public_networks_with_attributes(data, name, least, capsys):
    folder = data / name
    files = next(folder.glob("edges.csv*")), "--features", folder / "features.npz", "--truth", folder / "labels.csv"
    assert main(["detect", *map(str, files), "-k", "3"]) == 0
    assert float(capsys.readouterr().err.split("NMI ")[1].split(",")[0]) > least

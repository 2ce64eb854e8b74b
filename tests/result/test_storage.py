import dataclasses
import datetime as dt
import io
import json
import os
import zipfile
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from uuid import UUID

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from hypothesis import given, strategies as st
from networks import cliques
from planted import history, merge
from results import result_of
from signed import signed_multiplexes

import gcfm
from gcfm.core.multiplex import Crossings
from gcfm.core.partition import Stability
from gcfm.report.summary import describe_result
from gcfm.result.values import decoded, encoded


def assert_same(a, b, where="result"):
    assert type(a) is type(b), where
    if dataclasses.is_dataclass(a):
        for field in dataclasses.fields(a):
            assert_same(getattr(a, field.name), getattr(b, field.name), f"{where}.{field.name}")
    elif isinstance(a, dict):
        assert_same(list(a.items()), list(b.items()), where)
    elif isinstance(a, list | tuple):
        for x, y in zip(a, b, strict=True):
            assert_same(x, y, where)
    elif sp.issparse(a):
        assert_same(a.toarray(), b.toarray(), where)
    elif isinstance(a, np.ndarray):
        np.testing.assert_array_equal(a, b, where, strict=True)
    else:
        assert a == b or (a != a and b != b), where


def reloaded(result, folder):
    result.save(folder / "result.gcfm")
    return gcfm.load(folder / "result.gcfm")


@pytest.fixture(scope="module")
def full():
    """A result in which nothing is left at its default."""
    network = gcfm.read(gcfm.example_path())
    result, n = gcfm.detect(network), network.n_nodes
    attributes = {"age": np.r_[np.nan, np.arange(n - 1)], "../$role": np.array([None, *["Zoë"] * (n - 1)], object)}
    stability = Stability(np.linspace(0, 1, n), np.linspace(0, 1, 4), (0, 2**70), np.array([4, 5]), np.array([1, 0.9]))
    network = dataclasses.replace(network, notes=("a note",), attributes=attributes)
    between = Crossings(*np.array([[0, 5], [0, 1], [3, 5], [2, 3]], np.int32), np.array([1, 2.5]))
    numbered = tuple(dataclasses.replace(layer, name=str(2020 + s)) for s, layer in enumerate(network.layers))
    kinds = np.array(["user", "item"] * (n // 2), object)
    network = dataclasses.replace(network, layers=numbered, numbered_layers=True, kinds=kinds, crossings=between)
    return dataclasses.replace(result, network=network, feature_weight=0.25, stability=stability)


@pytest.fixture
def saved(full, tmp_path):
    full.save(tmp_path / "full.gcfm")
    return tmp_path / "full.gcfm"


def rewritten(path, changes, compression=zipfile.ZIP_STORED):
    """The same archive with some members replaced or, for None, left out."""
    with zipfile.ZipFile(path) as old:
        members = {name: old.read(name) for name in old.namelist()}
    with zipfile.ZipFile(path, "w", compression) as new:
        for name, content in (members | changes).items():
            if isinstance(content, np.ndarray):
                np.save(file := io.BytesIO(), content)
                content = file.getvalue()
            if content is not None:
                new.writestr(name, content)
    return path


def test_every_field_is_stored(full, saved):
    for part in full, full.network, full.network.layers[0], full.hierarchy, full.stability:
        for field in (field for field in dataclasses.fields(part) if field.name != "by_layer"):
            default = field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
            value = getattr(part, field.name)
            assert type(value) is not type(default) or value != default, f"{field.name} must be set in `full`"
    assert_same(full, gcfm.load(saved))
    assert_same(full.at_level(2).labels, gcfm.load(saved).at_level(2).labels)


def test_a_file_of_format_version_1_still_opens():
    """If this fails, mend the reader. The file stands for those that users have kept, and is never made again."""
    result = gcfm.load(Path(__file__).parent / "data" / "version1.gcfm")
    assert (result.nodes[:2], result.layer_names[-1], result.network.n_edges) == (("Ada", "Anders"), "car park", 661)
    assert result.sizes.tolist() == [15, 13, 11, 9]
    assert gcfm.ari(result.network.attributes["label"], result.labels) == 1
    assert gcfm.modularity(result.network, result.labels) == pytest.approx(result.modularity)
    assert result.layer_weights == pytest.approx([0.525, 0.253, 0.222, 0], abs=1e-3)
    assert result.embedding[0, :2] == pytest.approx([0.9844192, 0.0497893])
    assert result.hierarchy.margin == pytest.approx([3.154, 4.443, 3.676], abs=1e-3)
    assert result.at_level(2).sizes.tolist() == [28, 20]
    assert (result.stability.seeds, result.settings["runs"], len(result.losses["reconstruction"])) == ((0, 1, 2), 3, 30)
    assert "consensus of 3 runs" in describe_result(result)


@pytest.fixture(scope="module")
def temporal():
    return gcfm.detect(history(60, 3, 5, events={2: merge(0, 1)}, degree=12, mixing=0.1)[0], mode="temporal")


def test_labels_by_layer_are_stored_with_communities_that_are_nobodys_main_one(temporal, tmp_path):
    assert temporal.sizes[-1] == 0
    assert_same(temporal, reloaded(temporal, tmp_path))


@pytest.mark.parametrize("name", ["node", "layer", "label", "order"])
def test_labels_by_layer_that_make_no_sense_get_a_clear_error(temporal, tmp_path, name):
    temporal.save(path := tmp_path / "result.gcfm")
    with pytest.raises(gcfm.InputError, match="damaged"):
        gcfm.load(rewritten(path, {f"by_layer/{name}.npy": 0 * getattr(temporal.by_layer, name)}))


def test_a_file_of_format_version_2_still_opens():
    """As for version 1, the file is never made again."""
    result = gcfm.load(Path(__file__).parent / "data" / "version2.gcfm")
    assert (result.mode, result.layer_labels.shape, result.n_communities) == ("temporal", (60, 5), 3)
    assert (result.event_table()["event"], result.event_table()["layer"]) == (["merge"], ["2"])
    assert result.group_table()["group"].tolist() == [0, 0, 1, 1, 1]
    assert gcfm.modularity(result.network, result) == pytest.approx(result.modularity)


@given(signed_multiplexes())
def test_any_network_comes_back(tmp_path_factory, network):
    result = result_of(network, np.where(network.isolated, -1, 0), has_structure=None)
    result = dataclasses.replace(result, embedding=result.embedding[:, :0])
    assert_same(result, reloaded(result, tmp_path_factory.getbasetemp()))


def test_names_of_any_plain_type_come_back_as_they_were(tmp_path):
    noon = dt.datetime(2020, 1, 2, 12, tzinfo=dt.UTC)
    names = [
        "007",
        7,
        "7",
        7.5,
        True,
        None,
        "",
        "\ud800\0",
        b"\xff",
        ("a", (1, 2.0)),
        frozenset({1, "b"}),
        np.inf,
        2**70,
    ]
    names += [noon, noon.date(), noon.time(), dt.timedelta(1, 2, 3), Decimal("1.10"), Fraction(1, 3), UUID(int=5), 2j]
    names += [np.datetime64("2021-01-01T00:00:00.000000001")]
    network = dataclasses.replace(gcfm.read(cliques(len(names))), nodes=tuple(names))
    assert_same(network.nodes, reloaded(result_of(network, [0] * len(names)), tmp_path).nodes)
    network = dataclasses.replace(gcfm.read(cliques(3)), nodes=(np.int32(3), np.str_("a"), pd.Timestamp("2020-01-01")))
    assert reloaded(result_of(network, [0] * 3), tmp_path).nodes == network.nodes


@given(
    st.recursive(
        st.none() | st.booleans() | st.integers() | st.floats() | st.text() | st.binary(),
        lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(st.sampled_from(["a", "$tuple", 1]), inner),
        max_leaves=8,
    )
)
def test_plain_values_pass_through_strict_json(value):
    assert_same(value, json.loads(json.dumps(encoded(value), allow_nan=False), object_hook=decoded))


def test_a_failed_save_leaves_the_old_file(full, saved, monkeypatch):
    before = saved.read_bytes()
    network = dataclasses.replace(full.network, nodes=(object(), *full.nodes[1:]))
    with pytest.raises(gcfm.OutputError, match=r"full\.gcfm: a saved result holds plain values only"):
        dataclasses.replace(full, network=network).save(saved)

    def no_space(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", no_space)
    with pytest.raises(gcfm.OutputError, match="No space left"):
        full.at_level(2).save(saved)
    assert (saved.read_bytes(), list(saved.parent.iterdir())) == (before, [saved])


def test_saving_again_gives_the_same_bytes_and_numpy_opens_them(full, saved, tmp_path):
    gcfm.load(saved).save(tmp_path / "again.gcfm")
    assert (tmp_path / "again.gcfm").read_bytes() == saved.read_bytes()
    with np.load(saved) as arrays:
        assert_same(arrays["labels"], full.labels)


def test_a_cut_or_changed_file_is_refused_or_still_right(full, saved):
    content, rng, refused = saved.read_bytes(), np.random.default_rng(0), 0
    for at in rng.integers(4, len(content), 30):
        saved.write_bytes(content[:at])
        with pytest.raises(gcfm.InputError, match="damaged: it was cut short"):
            gcfm.load(saved)
    for at in np.r_[rng.integers(0, len(content), 100), -rng.integers(1, 2500, 200)]:
        changed = bytearray(content)
        changed[at] ^= rng.integers(1, 256)
        saved.write_bytes(changed)
        try:
            assert_same(full, gcfm.load(saved))
        except gcfm.InputError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"gcfm.json": '{"format": "gcfm-result", "version": 3, "written_by": "9.0"}'},
            "gcfm 9.0 in format 3.*upgrade",
        ),
        ({"gcfm.json": None}, "not a saved result"),
        ({"embedding.npy": None}, "a part is missing"),
        ({"labels.npy": np.array([print] * 48)}, "labels has the wrong type"),
        ({"labels.npy": np.zeros(47, int)}, "labels has the wrong size"),
        ({"labels.npy": np.zeros(48, int)}, "a community is empty"),
        ({"layers/0/source.npy": np.full(3, 48)}, "out of range"),
        ({"confidence.npy": np.full(48, np.nan)}, "not finite"),
        ({"nodes.json": json.dumps(["a"] * 48)}, "used twice"),
        ({"nodes.json": '[{"$eval": "1"}]'}, "damaged"),
        ({"result.json": "[" * 100_000}, "damaged"),
    ],
)
def test_a_file_that_makes_no_sense_gets_a_clear_error(saved, changes, message):
    with pytest.raises(gcfm.InputError, match=message):
        gcfm.load(rewritten(saved, changes))


def test_other_files_are_refused(saved):
    with pytest.raises(gcfm.InputError, match="not a saved result"):
        gcfm.load(gcfm.example_path())
    with pytest.raises(gcfm.InputError, match="cannot read"):
        gcfm.load(saved.with_name("missing.gcfm"))
    with pytest.raises(gcfm.InputError, match="compressed"):
        gcfm.load(rewritten(saved, {}, zipfile.ZIP_DEFLATED))


def test_parts_that_a_later_release_adds_are_passed_over(full, saved):
    with zipfile.ZipFile(saved) as packed:
        facts = json.loads(packed.read("result.json")) | {"later": 1}
    assert_same(full, gcfm.load(rewritten(saved, {"later.npy": np.ones(3), "result.json": json.dumps(facts)})))

"""A network that is written and read again is the same network."""

import re
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import example, given, settings, strategies as st
from networks import named_edges
from results import HOSTILE, planted_result

import gcfm
from gcfm.cli import main
from gcfm.io.formats.registry import NETWORK_FORMATS
from gcfm.io.writer import write_file

TRICKY = [*HOSTILE, "Ann Lee", "AnnLee", "Zoë", "NA", "007", "7", "1.0", "123456789012345678", "source", "*Edges"]
TRICKY += ["a,b", "a;b", "a\tb", '"', "'", "\\", "# a", "#a", "%a", "//a", "-- a", " a", "a ", "a\nb", "_x0041_"]
TRICKY += ["'=1", "@f(1)", "-OH"]
PLAIN = st.text("abZ019_.", min_size=1, max_size=4)
ANY = st.sampled_from(TRICKY) | st.text(st.characters(codec="utf-8"), min_size=1, max_size=4)


@st.composite
def networks(draw, names):
    nodes = draw(st.lists(names, min_size=2, max_size=7, unique=True))
    layers = draw(st.lists(names, min_size=1, max_size=3, unique=True))
    node, layer = st.integers(0, len(nodes) - 1), st.integers(0, len(layers) - 1)
    weight = draw(st.sampled_from([st.just(1.0), st.floats(1e-6, 1e22), st.sampled_from([-2.5, 1.234, 1000.0])]))
    rows = draw(st.lists(st.tuples(node, node, layer, weight), max_size=12, unique_by=lambda row: row[:3]))
    rows = [(0, 1, 0, 1.0), *(row for row in rows if {*row[:2]} != {0, 1})]
    directed = draw(st.lists(st.booleans(), min_size=len(layers), max_size=len(layers)))
    return gcfm.Multiplex.from_edges(nodes, layers, *zip(*rows, strict=True), directed=directed)


def assert_same(read, written, format, reordered=False):
    assert named_edges(read) == pytest.approx(named_edges(written), rel=1e-15 * (format == "xlsx"), abs=0)
    assert set(read.nodes) == set(written.nodes)
    names = [layer.name for layer in written.layers if layer.n_edges or format != "gexf"]
    assert (sorted if reordered else list)(read.layer_names) == (sorted if reordered else list)(names)


@pytest.mark.parametrize("format", [*NETWORK_FORMATS, "csv.gz"])
@settings(max_examples=30)
@given(networks(PLAIN) | networks(ANY))
@example(planted_result(["Ann Lee", "AnnLee", "Zoë", "NA", "007", "7"], ["car park", "2"], 2).network)
def test_a_network_comes_back_the_same_or_is_refused(tmp_path_factory, format, network):
    path = tmp_path_factory.getbasetemp() / f"round-trip.{format}"
    try:
        notes = write_file(network, path)
    except gcfm.OutputError:
        names = network.nodes + network.layer_names
        is_plain = all(re.fullmatch(r"[\w.]+( [\w.]+)*", name) for name in names)
        assert format != "parquet"
        assert not is_plain or (format == "net" and network.signed)
    else:
        assert_same(gcfm.read(path), network, format.removesuffix(".gz"), "order of their numbers" in str(notes))


@pytest.mark.parametrize("format", ["graphml", "gexf", "mpx"])
def test_attributes_come_back(tmp_path, format):
    given = {"team": ["a, b", None, "007"], "age": [1.5, 2, 3], "height": [1.7, np.nan, 2]}
    if format == "mpx":  # which has no gaps
        given = {"team": ["a, b", "c", "007"], "age": given["age"]}
    write_file(gcfm.Multiplex.from_edges("abc", "x", [0], [1], [0], attributes=given), path := tmp_path / f"x.{format}")
    network = gcfm.read(path)
    order = [network.nodes.index(name) for name in "abc"]
    np.testing.assert_equal({name: column[order].tolist() for name, column in network.attributes.items()}, given)


def test_convert_leads_through_every_format_and_back(tmp_path):
    path = gcfm.example_path()
    for format in *NETWORK_FORMATS, "csv":
        assert main(["convert", str(path), "-q", "-o", str(tmp_path / f"office.{format}")]) == 0
        path = tmp_path / f"office.{format}"
    assert_same(gcfm.read(path), gcfm.read(gcfm.example_path()), "csv")


def crossings_of(network):
    x, nodes, layers = network.crossings, network.nodes, network.layer_names
    rows = zip(x.source, x.source_layer, x.target, x.target_layer, x.weight, strict=True)
    pair = tuple if network.directed else frozenset
    return {pair([(nodes[u], layers[s]), (nodes[v], layers[t])]): w for u, s, v, t, w in rows}


BETWEEN = "source,source_layer,target,target_layer,weight,directed\na,x,b,x,1,{0}\nb,y,c,y,1,{1}\na,z,c,z,1,{1}\n"
BETWEEN += "a,x,a,y,2,{0}\nc,y,b,x,1,{0}\nc,y,b,x,2,{0}\nd,z,a,x,0.5,{0}\n"


@pytest.mark.parametrize("directed", [(False, False), (True, True), (True, False)])
@pytest.mark.parametrize("format", NETWORK_FORMATS)
def test_edges_between_layers_come_back(write, tmp_path, format, directed):
    network = gcfm.read(write(BETWEEN.format(*directed)))
    pair = tuple if network.directed else frozenset
    expected = {(("a", "x"), ("a", "y")): 2, (("c", "y"), ("b", "x")): 3, (("d", "z"), ("a", "x")): 0.5}
    assert crossings_of(network) == {pair(ends): weight for ends, weight in expected.items()}
    assert network.notes[-1].endswith("only the temporal and per-layer modes use: 3, from 4 rows")
    notes = write_file(network, path := tmp_path / f"x.{format}")
    assert_same(back := gcfm.read(path), network, format)
    if format == "paj":
        assert "edges between layers are left out: 3" in notes[0]
    else:
        assert crossings_of(back) == crossings_of(network)


def test_edges_between_layers_follow_their_nodes_and_layers(write):
    path = write(BETWEEN.format(False, False) + "Zo\xeb,x,a,y,1,false\nZoe\u0308,x,a,y,1,false\n")
    whole = gcfm.read([write("source,target\n0,b\n", "other.csv"), path])
    expected = {frozenset([("a", "x"), ("a", "y")]): 2, frozenset([("c", "y"), ("b", "x")]): 3}
    for chosen in gcfm.read(path, layers="y,x"), gcfm.read(whole, layers=["y", "x"]):
        (zoe,) = (name for name in chosen.nodes if name.startswith("Z"))
        assert crossings_of(chosen) == expected | {frozenset([(zoe, "x"), ("a", "y")]): 2}
        assert sum("between layers" in note for note in chosen.notes) == 1
    assert gcfm.read(whole, layers="x").crossings is None


@pytest.mark.parametrize("format", NETWORK_FORMATS)
@pytest.mark.parametrize("kinds", ["uuuii", "uiuiu"])
def test_kinds_of_node_come_back(tmp_path, format, kinds):
    users, items = ([at for at, kind in enumerate(kinds) if kind == wanted] for wanted in "ui")
    network = gcfm.Multiplex.from_edges("abcde", "x", users[:2], items, [0, 0])
    network = replace(network, kinds=np.array([{"u": "user", "i": "item"}[kind] for kind in kinds], object))
    notes = write_file(network, path := tmp_path / f"x.{format}")
    assert_same(back := gcfm.read(path), network, format)
    assert dict(zip(back.nodes, back.kinds, strict=True)) == dict(zip(network.nodes, network.kinds, strict=True))
    assert not back.attributes
    assert "left out" not in str(notes)

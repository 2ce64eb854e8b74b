"""Networks that gcfm writes, read by the tools that they are for."""

import networkx as nx
import numpy as np
import pytest
from networks import named_edges

import gcfm
from gcfm.io.writer import write_file

NODES = ["007", "7", "NA", "=1+1", "<b>", "alone"]
LAYERS = ["work", "R&D", "empty"]


def network(directed=False, nodes=NODES, weights=(1 / 3, 2, 1e-9, 1, 5e20), **options):
    edges = [0, 1, 2, 1, 4], [1, 2, 3, 0, 3], [0, 0, 0, 1, 1]
    return gcfm.Multiplex.from_edges(nodes, LAYERS, *edges, weights, directed=directed, **options)


@pytest.mark.parametrize("directed", [False, True, [True, False, False]])
def test_uunet_reads_mpx(tmp_path, directed):
    ml = pytest.importorskip("uunet.multinet")
    attributes = {"team": ["a, b", "c", None, "d e", "c", "c"], "age": np.arange(6) / 2, "gaps": [1, np.nan, *range(4)]}
    ours = network(directed, attributes=attributes)
    path = tmp_path / "x.mpx"
    assert ["those of team, gaps are written as the text NA" in note for note in write_file(ours, path)] == [True]
    theirs = ml.read(str(path))
    assert (sorted(ml.actors(theirs)["actor"]), sorted(ml.layers(theirs))) == (sorted(NODES), sorted(LAYERS))
    edges = ml.edges(theirs)
    rows = (
        *(edges[x] for x in ("from_layer", "from_actor", "to_actor", "dir")),
        ml.get_values(theirs, "w_", edges=edges)["w_"],
    )
    found = {(s, (tuple if arc else frozenset)((a, b))): w for s, a, b, arc, w in zip(*rows, strict=True)}
    assert found == pytest.approx(named_edges(ours), rel=1e-14, abs=0)
    values = {name: ml.get_values(theirs, name, actors={"actor": NODES[:3]})[name] for name in attributes}
    assert values == {"team": ["a, b", "c", "NA"], "age": [0, 0.5, 1], "gaps": ["1", "NA", "0"]}


@pytest.mark.parametrize("directed", [False, True, [True, False, False]])
def test_infomap_reads_net(tmp_path, directed):
    infomap = pytest.importorskip("infomap")
    names = ["Ann Lee", "Zoë", 'say "hi"', "# 1", "*Intra", "alone"]
    ours = network(directed, names, weights=(3, 2, 1, 1, 4))
    notes = write_file(ours, path := tmp_path / "x.net")
    assert ["--directed" in note for note in notes] == [True] * ours.directed

    built = infomap.Network()
    for s in range(ours.n_layers):
        for (a, b), weight in ours.adjacency(s).todok().items():
            if ours.directed or a < b:
                built.add_multilayer_intra_link(s + 1, int(a) + 1, int(b) + 1, weight)
    read, expected = (infomap.run(x, directed=ours.directed, seed=1) for x in (str(path), built))
    assert read.names == dict(enumerate(names, 1))
    flow, expected_flow = (
        {(x.layer_id, x.node_id): x.flow for x in run.nodes(states=True) if x.node_id != 6} for run in (read, expected)
    )
    assert flow == pytest.approx(expected_flow)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize(("extension", "read"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_networkx_reads_xml(tmp_path, extension, read, directed):
    write_file(network(directed), path := tmp_path / f"x.{extension}")
    graph, pair = read(path), tuple if directed else frozenset
    assert (list(graph), graph.is_directed()) == (NODES, directed)
    edges = {(x["layer"], pair((a, b))): x["weight"] for a, b, x in graph.edges(data=True)}
    assert edges == named_edges(network(directed))


@pytest.mark.parametrize(
    ("extension", "options", "said"),
    [
        ("csv", {}, "1 node and 1 layer with no edge"),
        ("parquet", {"attributes": {"age": range(6)}}, "attributes are left out: age"),
        ("net", {"attributes": {"age": range(6)}}, "attributes are left out: age"),
        ("paj", {"attributes": {"age": range(6)}}, "attributes are left out: age"),
        ("gexf", {}, "layers with no edge are left out: 1"),
        ("mpx", {"nodes": [*NODES[1:], "Ann Lee"]}, "deletes the spaces in names such as 'Ann Lee'"),
        ("mpx", {"nodes": [*NODES[1:], "Zoë"]}, "outside ASCII, such as 'Zoë'"),
        ("mpx", {"attributes": {"motto": ['"no"'] * 6}}, "'motto' is left out"),
    ],
)
def test_what_is_left_out_is_reported(tmp_path, extension, options, said):
    assert any(said in note for note in write_file(network(**options), tmp_path / f"x.{extension}"))


@pytest.mark.parametrize(
    ("extension", "options", "said"),
    [
        ("net", {"weights": [1, 1, 1, 1, -1]}, "negative weights"),
        ("net", {"nodes": [*NODES[1:], "a\n*Inter"]}, "one line"),
        ("mpx", {"nodes": [*NODES[1:], "Lee, Ann"]}, "'Lee, Ann'"),
        ("paj", {"nodes": [*NODES[1:], '5" disk']}, "quotation mark"),
        ("gexf", {"attributes": {"note": ["\a"] * 6}}, "control characters"),
        ("csv", {"nodes": [*NODES[1:], "# 1"]}, "'# 1'; .parquet can"),
        ("clu", {}, "expected one of"),
    ],
)
def test_what_would_be_misread_is_refused(tmp_path, extension, options, said):
    with pytest.raises(gcfm.OutputError, match=said):
        gcfm.write(network(**options), tmp_path / f"x.{extension}")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("extension", "read"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_an_undirected_layer_beside_a_directed_one_runs_both_ways(tmp_path, extension, read):
    write_file(network([True, False, False]), path := tmp_path / f"x.{extension}")
    arcs = {(x["layer"], a, b) for a, b, x in read(path).edges(data=True)}
    assert {(a, b) for layer, a, b in arcs if layer == "R&D"} == {
        ("7", "007"),
        ("007", "7"),
        ("<b>", "=1+1"),
        ("=1+1", "<b>"),
    }
    assert len(arcs) == 7


def test_uunet_and_infomap_read_edges_between_layers(write, tmp_path):
    ml, infomap = pytest.importorskip("uunet.multinet"), pytest.importorskip("infomap")
    ours = gcfm.read(write("a x b x 1\nb y c y 1\na x c y 2\n"))
    write_file(ours, tmp_path / "x.mpx")
    edges = ml.edges(ml.read(str(tmp_path / "x.mpx")))
    assert sorted(sorted(pair) for pair in zip(edges["from_layer"], edges["to_layer"], strict=True)) == [
        ["x", "x"],
        ["x", "y"],
        ["y", "y"],
    ]
    write_file(ours, tmp_path / "x.net")
    flow = {(x.layer_id, x.node_id): x.flow for x in infomap.run(str(tmp_path / "x.net"), seed=1).nodes(states=True)}
    assert flow == pytest.approx({(1, 1): 3 / 8, (1, 2): 1 / 8, (2, 2): 1 / 8, (2, 3): 3 / 8})

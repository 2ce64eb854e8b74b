"""Networks in memory."""

import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest
from networks import named_edges

import gcfm

ROWS = [("Ann", "Bo", "work", 2.0), ("Bo", "Cy", "work", 1.0), ("Ann", "Cy", "home", 3.0)]
EDGES = {(layer, frozenset((a, b))): weight for a, b, layer, weight in ROWS}
COLUMNS = dict(zip(("From", "To", "Layer", "Weight"), map(list, zip(*ROWS, strict=True)), strict=True))


@pytest.fixture
def pd():
    return pytest.importorskip("pandas")


@pytest.fixture
def nx():
    return pytest.importorskip("networkx")


def test_frames_of_every_kind(pd):
    pl = pytest.importorskip("polars")
    frame, polars = pd.DataFrame(COLUMNS), pl.DataFrame(COLUMNS)
    by_layer = {name: part.drop(columns="Layer") for name, part in frame.groupby("Layer")}
    sources = [frame, frame.astype("category"), frame.set_index(["From", "To"]), pd.DataFrame(ROWS), by_layer]
    sources += [polars, polars.lazy(), polars.cast({"Layer": pl.Categorical}), pa.table(COLUMNS), COLUMNS, ROWS]
    assert [named_edges(gcfm.read(source)) for source in sources] == [EDGES] * len(sources)


def test_names_in_frames_keep_their_type(pd):
    assert gcfm.read(pd.DataFrame({"source": [10, 9], "target": [9.0, 2.0]})).nodes == (2, 9, 10)
    assert gcfm.read(pd.DataFrame({"source": ["007", " a"], "target": ["7", "NA"]})).nodes == ("7", "007", " a", "NA")
    with pytest.raises(gcfm.InputError, match="the data frame, row 1: the target is empty"):
        gcfm.read(pd.DataFrame({"source": [1, 2], "target": [2, None]}))


def test_adjacency_frames_are_matched_by_name(pd):
    work = pd.DataFrame([[0, 2, 0], [2, 0, 1], [0, 1, 0]], ["Ann", "Bo", "Cy"], ["Ann", "Bo", "Cy"])
    home = pd.DataFrame([[3, 0], [0, 3]], ["Cy", "Ann"], ["Ann", "Cy"])
    assert named_edges(gcfm.read({"work": work, "home": home})) == EDGES
    numbered = gcfm.read(pd.DataFrame([[0, 5], [5, 0]], [20, 10], [20, 10]))
    assert named_edges(numbered) == {("0", frozenset([10, 20])): 5}


def test_graphs_are_matched_by_name_and_never_by_position(nx):
    ig = pytest.importorskip("igraph")
    work, home = nx.Graph(), nx.Graph()
    work.add_weighted_edges_from([("Ann", "Bo", 2), ("Bo", "Cy", 1)])
    home.add_edge("Cy", "Ann", weight=3)
    home.add_node("Di", code="007", age=40)
    keyed = nx.MultiGraph([(a, b, layer, {"weight": w}) for a, b, layer, w in ROWS])
    labelled = ig.Graph.TupleList(ROWS, edge_attrs=["layer", "weight"])
    layers = {"work": work, "home": home}
    sources = [layers, keyed, labelled, {name: ig.Graph.from_networkx(graph) for name, graph in layers.items()}]
    assert [named_edges(gcfm.read(source)) for source in sources] == [EDGES] * 4
    attributes = gcfm.read(layers).attributes
    assert (attributes["code"].tolist(), attributes["age"][3]) == ([None, None, None, "007"], 40)


def test_a_graph_keeps_its_nodes_and_its_direction(nx):
    network = gcfm.read([nx.DiGraph([((0, 1), "a"), ("a", (0, 1))]), nx.Graph([("a", 5)])])
    assert network.nodes == ((0, 1), "a", 5)
    assert [(layer.directed, layer.n_edges) for layer in network.layers] == [(True, 2), (False, 1)]


@pytest.mark.parametrize("kind", ["graphml", "gexf", "gml"])
def test_what_networkx_writes_is_read(nx, tmp_path, kind):
    graph = nx.MultiGraph([(a, b, layer, {"weight": w}) for a, b, layer, w in ROWS])
    getattr(nx, f"write_{kind}")(graph, tmp_path / "graph")
    assert named_edges(gcfm.read(tmp_path / "graph")) == EDGES


def test_edges_with_attributes_as_networkx_lists_them(nx):
    graph = nx.MultiGraph([(a, b, layer, {"weight": w}) for a, b, layer, w in ROWS])
    listed = [(a, b, {"layer": layer, "weight": w}) for a, b, layer, w in ROWS]
    sources = listed, graph.edges(keys=True, data=True), nx.node_link_data(graph)
    assert [named_edges(gcfm.read(source)) for source in sources] == [EDGES] * 3
    karate = nx.karate_club_graph()
    for edges in karate.edges, list(karate.edges(data=True)), list(karate.edges(data="weight")):
        assert named_edges(gcfm.read(edges)) == named_edges(gcfm.read(karate))
    assert gcfm.read(list(karate.edges(data="weight")), layer="layer").n_layers == 7
    assert gcfm.read([("a", "b", 1_300_000_000), ("a", "b", 1_300_000_020)]).layers[0].weight.tolist() == [2]


def test_the_keys_of_a_multigraph_are_layers_unless_they_count(nx, tmp_path):
    years = nx.MultiGraph([("a", "b", 2020, {}), ("a", "b", 2019, {}), ("b", "c", 2020, {})])
    assert gcfm.read(years).layer_ids == (2019, 2020)
    for kind in "gexf", "graphml", "gml":
        getattr(nx, f"write_{kind}")(years, tmp_path / "graph")
        assert gcfm.read(tmp_path / "graph").layer_ids == ("2019", "2020")
    parallel = nx.MultiGraph([("a", "b"), ("a", "b"), ("b", "c")])
    assert (gcfm.read(parallel).n_layers, gcfm.read(parallel, layer="key").layer_ids) == (1, (0, 1))


def test_igraph_graphs_from_files_are_matched_by_their_ids():
    graph = pytest.importorskip("igraph").Graph([(0, 1), (1, 2)], vertex_attrs={"id": list("abc")})
    network = gcfm.read([graph, graph.permute_vertices([2, 0, 1])])
    assert set(named_edges(network)) == {(layer, frozenset(pair)) for layer in "01" for pair in ("ab", "bc")}


def test_layers_that_came_as_integers_go_back_as_integers(pd):
    frame, matrix = pd.DataFrame({"source": list("ab"), "target": list("bc"), "layer": [10, 2]}), np.eye(2)[::-1]
    sources = [frame, frame.astype({"layer": "category"}), [("a", "b", 10), ("a", "b", 2)], {2: matrix, 10: matrix}]
    for source in [*sources, {np.int64(2): [("a", "b")], 10: [("b", "c")]}]:
        network = gcfm.read(source)
        assert (network.layer_ids, network.layer_names) == ((2, 10), ("2", "10"))
        assert gcfm.read(network, layers=10).layer_ids == (10,)
    assert gcfm.read(frame.astype(str)).layer_ids == ("2", "10")


def test_periods_dates_and_ordered_categories_name_layers_in_order(pd):
    def names(layer):
        return gcfm.read(pd.DataFrame({"source": list("ab"), "target": list("bc"), "layer": layer})).layer_names

    assert names(pd.period_range("2020-01", periods=2, freq="M")[::-1]) == ("2020-01", "2020-02")
    assert names(pd.to_datetime(["2020-01-02", "2020-01-01"])) == ("2020-01-01", "2020-01-02")
    assert names(pd.cut([11, 1], [0, 5, 20])) == ("(0, 5]", "(5, 20]")
    assert names(pd.Categorical(["late", "early"], ["early", "late"], ordered=True)) == ("early", "late")


def test_layers_may_have_the_names_of_two_ends():
    assert gcfm.read({"citing": [("a", "b")], "cited": [("b", "c")]}).n_layers == 2
    assert gcfm.read({"citing": ["a", "b"], "cited": ["b", "c"]}).n_layers == 1


def test_a_stack_may_lie_along_its_last_axis():
    stack = np.stack([np.eye(4)[::-1], np.roll(np.eye(4), 1, 0)])
    assert named_edges(gcfm.read(np.moveaxis(stack, 0, 2))) == named_edges(gcfm.read(stack))


def test_layers_are_picked_from_a_network():
    network = gcfm.read([*ROWS, ("Di", "Ann", "club", 1.0)], nodes={"name": ["Di"], "age": [40]}, directed=True)
    picked = gcfm.read(network, layers="home,work")
    assert (picked.nodes, picked.layer_names, picked.attributes["age"][3]) == (network.nodes, ("home", "work"), 40)
    assert named_edges(picked) == {(layer, (a, b)): weight for a, b, layer, weight in ROWS}
    with pytest.raises(gcfm.InputError, match="already read"):
        gcfm.read(network, weight="age")


@pytest.mark.parametrize("option", ["weight", "layer", "time"])
@pytest.mark.parametrize("source", [np.eye(3), [np.eye(3)], np.array([[0, 1, 2], [1, 2, 0]]), ROWS, [("a", "b", {})]])
def test_a_column_that_is_not_there_is_refused(source, option):
    with pytest.raises(gcfm.InputError, match=f"nonsense|the option {option}"):
        gcfm.read(source, **{option: "nonsense"})


def test_a_node_table_must_have_columns():
    with pytest.raises(gcfm.InputError, match="expected a column of values for 'a'"):
        gcfm.read(ROWS, nodes={"a": 1})


def test_reading_a_small_file_loads_no_heavy_package():
    heavy = {"networkx", "numba", "polars", "scipy.io", "torch"}
    code = f"import sys, gcfm; gcfm.read(gcfm.example_path()); print(*{heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"

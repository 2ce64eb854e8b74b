"""Networks in memory."""

import subprocess
import sys
from types import SimpleNamespace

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


def test_edge_indices():
    import torch

    index, types = torch.tensor([[0, 1, 1, 2, 0], [1, 0, 2, 1, 3]]), torch.tensor([0, 0, 0, 0, 4])
    expected = {("0", frozenset([0, 1])): 1, ("0", frozenset([1, 2])): 1, ("4", frozenset([0, 3])): 1}
    data = SimpleNamespace(edge_index=index, edge_type=types, num_nodes=6)
    by_type = {("paper", "0", "paper"): index[:, :4], ("paper", "4", "paper"): index[:, 4:]}
    matrices = {"0": torch.zeros(4, 4).index_put(tuple(index[:, :4]), torch.ones(4)), "4": torch.zeros(4, 4)}
    matrices["4"][0, 3] = 1
    sources = [(index, types), data, by_type, matrices, {name: x.to_sparse() for name, x in matrices.items()}]
    assert [named_edges(gcfm.read(source)) for source in sources] == [expected] * 5
    assert gcfm.read(data).n_nodes == 6
    with pytest.raises(gcfm.InputError, match="different types of node"):
        gcfm.read({("paper", "by", "author"): index})


def test_reading_a_small_file_loads_no_heavy_package():
    heavy = {"networkx", "numba", "polars", "scipy.io", "torch"}
    code = f"import sys, gcfm; gcfm.read(gcfm.example_path()); print(*{heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"

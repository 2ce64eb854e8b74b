"""The objects of PyTorch Geometric."""

import warnings

import networkx as nx
import pytest
import torch
from networks import named_edges

import gcfm

with warnings.catch_warnings(action="ignore"):  # It uses parts of PyTorch that are deprecated.
    pyg = pytest.importorskip("torch_geometric")

RING = torch.tensor([[0, 1, 2, 3], [1, 2, 3, 0]])


def heterogeneous(sizes, relations):
    data = pyg.data.HeteroData()
    for kind, size in sizes.items():
        data[kind].num_nodes = size
    for relation, index in relations.items():
        data[relation].edge_index = index
    return data


def test_every_form_gives_the_same_layers():
    index, types = torch.tensor([[0, 1, 1, 2, 0], [1, 0, 2, 1, 3]]), torch.tensor([0, 0, 0, 0, 4])
    expected = {("0", frozenset([0, 1])): 1, ("0", frozenset([1, 2])): 1, ("4", frozenset([0, 3])): 1}
    data = pyg.data.Data(edge_index=index, edge_type=types, num_nodes=6)
    by_type = {("paper", "0", "paper"): index[:, :4], ("paper", "4", "paper"): index[:, 4:]}
    matrices = {"0": torch.zeros(4, 4).index_put(tuple(index[:, :4]), torch.ones(4)), "4": torch.zeros(4, 4)}
    matrices["4"][0, 3] = 1
    sources = [(index, types), data, by_type, heterogeneous({"paper": 4}, by_type), matrices]
    sources += [{name: x.to_sparse() for name, x in matrices.items()}, {0: index[:, :4], 4: index[:, 4:]}]
    assert [named_edges(gcfm.read(source)) for source in sources] == [expected] * 7
    assert (gcfm.read(data).n_nodes, gcfm.read(data).layer_ids) == (6, (0, 4))
    assert [x.n_edges for x in gcfm.read({"a": RING, "b": RING[:, :2]}).layers] == [4, 2]


def test_weights_beside_an_index():
    karate = nx.karate_club_graph()
    pair = pyg.utils.from_scipy_sparse_matrix(nx.to_scipy_sparse_array(karate))
    assert named_edges(gcfm.read(pair)) == named_edges(gcfm.read(karate))
    assert gcfm.read(pair, layer="edge_type").layer_ids == tuple(range(1, 8))
    assert gcfm.read((RING[:, :3], torch.tensor([0.5, 2, 2]))).layers[0].weight.tolist() == [0.5, 2, 2]


def test_attributes_are_used_named_or_noted():
    graph = nx.Graph([(0, 1, {"often": 5.0, "how": "work"}), (1, 2, {"often": 2.0, "how": "home"})])
    data = pyg.utils.from_networkx(graph)
    data.x, data.y, data.edge_attr = torch.ones(3, 2), torch.tensor([0, 0, 1]), torch.ones(4, 2)
    network = gcfm.read(data, weight="often", layer="how")
    assert named_edges(network) == {("work", frozenset([0, 1])): 5, ("home", frozenset([1, 2])): 2}
    assert network.attributes["y"].tolist() == [0, 0, 1]
    assert {"x", "edge_attr"} <= {note.rpartition(": ")[2] for note in network.notes}
    assert "ignored: often, how" in str(gcfm.read(data).notes)
    with pytest.raises(gcfm.InputError, match="nonsense"):
        gcfm.read(data, weight="nonsense")


@pytest.mark.filterwarnings("ignore:Sparse")
def test_a_transposed_sparse_matrix_in_place_of_the_index():
    data = heterogeneous({"p": 4}, {("p", "a", "p"): RING})
    expected = named_edges(gcfm.read(data, directed=True))
    assert named_edges(gcfm.read(pyg.transforms.ToSparseTensor()(data), directed=True)) == expected


def test_times_are_cut_into_windows():
    data = pyg.data.TemporalData(src=RING[0], dst=RING[1], t=torch.tensor([0, 5, 10, 25]))
    assert [(x.name, x.n_edges) for x in gcfm.read(data, window=10).layers] == [
        ("0 to 9", 2),
        ("10 to 19", 1),
        ("20 to 29", 1),
    ]


def test_a_relation_between_two_types_has_two_modes():
    data = heterogeneous({"user": 5, "item": 4}, {("user", "rates", "item"): RING})
    network = gcfm.read(pyg.transforms.ToUndirected()(data))
    assert network.kinds.tolist() == ["user"] * 5 + ["item"] * 4
    assert set(named_edges(network)) == {("rates", frozenset([f"user:{a}", f"item:{b}"])) for a, b in RING.T.tolist()}
    assert "only reverse another: rev_rates" in str(network.notes)

    data["user", "knows", "user"].edge_index = RING[:, :3]
    assert (gcfm.read(data).n_nodes, gcfm.read(data).layer_names) == (5, ("knows",))
    assert "rates" in gcfm.read(data).notes[0]
    assert [x.n_edges for x in gcfm.read(data, two_mode=True).layers] == [4, 3]
    assert gcfm.read(data, layers="rates").n_nodes == 9


@pytest.mark.parametrize("names", [("cites", "knows"), ("to", "to")])
def test_relations_within_two_types_are_refused(names):
    relations = {("paper", names[0], "paper"): RING, ("author", names[1], "author"): RING[:, :3]}
    for source in relations, heterogeneous({"paper": 4, "author": 4}, relations):
        with pytest.raises(gcfm.InputError, match="types of node: paper, author"):
            gcfm.read(source)

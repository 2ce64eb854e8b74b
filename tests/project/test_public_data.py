"""Checks on public networks. They run if GCFM_DATA names a folder that holds them."""

import json

import pytest
import scipy.sparse as sp
from scipy.sparse.csgraph import connected_components

import gcfm
from gcfm.cli import main
from gcfm.common.text import counted
from gcfm.io.given_labels import read_labels


def labelled(folder):
    network = gcfm.read(folder / "edges.csv")
    return network, read_labels(folder / "labels.csv", network.nodes)[0]


def test_every_network_is_counted_rightly_and_runs(data, tmp_path, capsys):
    folders = sorted(path.parent for path in data.glob("*/meta.json"))
    assert folders
    for folder in folders:
        facts, edges = json.loads((folder / "meta.json").read_text()), next(folder.glob("edges.csv*"))
        assert main(["detect", str(edges), "-o", str(tmp_path / "out.csv")]) == 0
        nodes = facts["nodes"] - facts["isolated_nodes"]
        layers = counted(facts["layers"], "layer")
        assert f"{nodes:,} nodes, {layers}, {facts['edges']:,} edges" in capsys.readouterr().err


def test_a_folder_adds_the_nodes_without_edges(data):
    facts, network = json.loads((data / "eu_air/meta.json").read_text()), gcfm.read(data / "eu_air")
    assert (network.n_nodes, network.n_edges) == (facts["nodes"], facts["edges"])
    assert network.isolated.sum() == facts["isolated_nodes"] > 0


def test_modularity_of_the_authors_sample(data):
    network, truth = labelled(data / "gcfm_mlfr200_mu035")
    assert gcfm.modularity(network, truth, coupling=1) == pytest.approx(0.71704, abs=1e-5)
    assert gcfm.modularity(network, truth) == pytest.approx(0.62927, abs=1e-5)


@pytest.mark.parametrize(
    ("name", "least"), [("aucs", 0.72), ("primaryschool_days", 0.95), ("uci_mfeat", 0.88), ("100leaves", 0.9)]
)
def test_known_groups_are_found(data, name, least):
    network, truth = labelled(data / name)
    assert gcfm.ami(truth, gcfm.detect(network).labels) > least


@pytest.mark.parametrize("name", ["gatne_amazon", "eu_air"])
def test_networks_of_hubs_get_connected_communities(data, name):
    network = gcfm.read(data / name / "edges.csv")
    flat = sum(network.adjacency(s) for s in range(network.n_layers)).tocoo()
    for seed in 0, 1:
        result = gcfm.detect(network, seed=seed)
        inside = sp.coo_array((result.labels[flat.row] == result.labels[flat.col], flat.coords), flat.shape).tocsr()
        inside.eliminate_zeros()
        assert connected_components(inside, directed=False)[0] == result.n_communities > 1

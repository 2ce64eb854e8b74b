"""Networks that lie in several files."""

import pytest
from networks import named_edges

import gcfm
from gcfm.cli import main


def test_comune_with_its_side_files(write):
    edges = write("2 1 2 1\n2 2 3 0.5\n", "town_multiplex.edges")
    assert gcfm.read(edges).nodes == ("1", "2", "3")
    with pytest.raises(gcfm.InputError, match="--columns"):
        gcfm.read(write("1 1 2 1\n3 1 4 1\n5 2 6 2\n", "extended_multiplex.edges"))
    edges.with_name("extended_multiplex.edges").unlink()
    write("layerID layerLabel\n1 Night bus\n2 Tram\n", "town_layers.txt")
    write("nodeID nodeLabel nodeLat\n1 North End 1.5\n2 b 2\n3 c 3\n4 d 4\n", "town_nodes.txt")
    network = gcfm.read(edges.parent)
    assert (network.nodes, network.layer_names) == (("North End", "b", "c", "d"), ("Night bus", "Tram"))
    assert named_edges(network) == {("Tram", frozenset(["North End", "b"])): 1, ("Tram", frozenset("bc")): 0.5}


def test_a_muxviz_config_opens_from_any_folder(write, capsys):
    config = write("data/x/a.edges;Day one;data\\x\\layout.txt\ndata/x/b.edges;;data/x/layout.txt\n", "x_config.txt")
    write("nodeID nodeLabel\n1 Ann\n2 Bo\n3 Cy\n", "layout.txt")
    first = write("1 2 4\n", "a.edges")
    with pytest.raises(gcfm.InputError, match=r"line 2: there is no file 'data/x/b\.edges'"):
        gcfm.read(config)
    write("# nodes\n#\n2 3\n", "b.edges")
    assert named_edges(gcfm.read(config)) == {
        ("Day one", frozenset(["Ann", "Bo"])): 4,
        ("b", frozenset(["Bo", "Cy"])): 1,
    }
    assert main(["detect", str(config), "-o", str(first)]) == 1
    assert first.read_text() == "1 2 4\n"

"""Networks with two kinds of node."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
from networks import named_edges
from results import result_of

import gcfm
from gcfm.cli import main

MATRIX = np.array([[1, 0, 0, 0], [1, 1, 0, 0], [0, 1, 1, 1]])
ROWS, COLUMNS = (ids + 1 for ids in MATRIX.nonzero())


def lines(form):
    return "".join(form.format(*pair) + "\n" for pair in zip(ROWS, COLUMNS, strict=True))


def matrix_lines(form):
    return "".join(form.format(at, *row) + "\n" for at, row in enumerate(MATRIX, 1))


def incidence(network):
    first = network.kinds == network.kinds[0]
    adjacency = network.adjacency(0).toarray()
    assert network.n_edges == np.count_nonzero(adjacency[first][:, ~first])
    return adjacency[first][:, ~first].tolist()


FILES = {
    "KONECT": ("% bip unweighted\n% 6 3 4\n" + lines("{} {} "), {}),
    "known names": ("userId,movieId\n" + lines("{},{}"), {}),
    "other names": ("lake,fish\n" + lines("l{},f{}"), {}),
    "provenance": ("drug,target,source\n" + lines("d{},t{},lit"), {}),
    "types": ("source,target,source_type,target_type\n" + lines("{},{},a,b"), {}),
    "Neo4j": (":START_ID(Person),:END_ID(Movie)\n" + lines("{},{}"), {}),
    "declared": (lines("{} {}"), {"two_mode": True}),
    "declared by columns": (lines("{} {} 1"), {"columns": "user,item,rating"}),
    "incidence": (",e1,e2,e3,e4\n" + matrix_lines("p{},{},{},{},{}"), {}),
    "incidence with a corner": ("person,gene1,gene2,gene3,gene4\n" + matrix_lines("p{},{},{},{},{}"), {}),
    "incidence with ids": ("user,1,2,3,4\n" + matrix_lines("{},{},{},{},{}"), {}),
    "incidence without names": (matrix_lines("{1} {2} {3} {4}"), {"two_mode": True}),
    "incidence from R": ('"e1" "e2" "e3" "e4"\n' + matrix_lines('"p{}" {} {} {} {}'), {}),
    "incidence with names above": ("e1,e2,e3,e4\n" + matrix_lines("{1},{2},{3},{4}"), {"two_mode": True}),
    "incidence with names beside": (matrix_lines("p{} {} {} {} {}"), {}),
    "UCINET": ("dl nr=3 nc=4\ndata:\n" + matrix_lines("{1} {2} {3} {4}"), {}),
    "Pajek": ("*Vertices 7 3\n*Matrix\n" + matrix_lines("{1} {2} {3} {4}"), {}),
    "Matrix Market": ("%%MatrixMarket matrix coordinate pattern general\n3 4 6\n" + lines("{} {}"), {}),
    "Infomap": ("*Vertices\n1\n2\n3\n*Bipartite 11\n" + lines("{} 1{}"), {}),
}


@pytest.mark.parametrize("name", FILES)
def test_every_form_of_file_gives_the_same_matrix(write, name):
    assert incidence(gcfm.read(write(FILES[name][0]), **FILES[name][1])) == MATRIX.tolist()


def test_every_form_of_object_gives_the_same_matrix():
    columns = {"user": ROWS, "item": COLUMNS}
    graph = nx.bipartite.from_biadjacency_matrix(sp.csr_array(MATRIX))
    tables = [pd.crosstab(ROWS, COLUMNS, margins=margins) for margins in (False, True)]
    tables.append(pd.DataFrame(MATRIX))
    for source in columns, pd.DataFrame(columns), *tables, MATRIX, sp.csr_array(MATRIX), graph:
        assert incidence(gcfm.read(source)) == MATRIX.tolist()
    assert incidence(gcfm.read(MATRIX[:, :3] * 2.5, two_mode=True)) == (MATRIX[:, :3] * 2.5).tolist()
    with pytest.raises(gcfm.InputError, match="--two-mode"):
        gcfm.read(MATRIX * 2.5)


def test_zeros_and_ones_without_names_get_a_question(write):
    with pytest.raises(gcfm.InputError, match="3 rows of 4 zeros and ones; expected a square matrix, or --two-mode"):
        gcfm.read(write(FILES["incidence without names"][0]))


def test_a_table_of_measurements_gets_a_question(write):
    path = write(",g1,g2\ns1,0.5,-1.2\ns2,2.5,0.1\ns3,1.5,3\n")
    with pytest.raises(gcfm.InputError, match=r"--views .* or --two-mode"):
        gcfm.read(path)
    assert gcfm.read(path, two_mode=True).n_nodes == 5


def test_a_square_matrix_of_ucinet_may_have_two_modes(write):
    network = gcfm.read(write("dl nr=2 nc=2\nrow labels embedded\ncolumn labels embedded\ndata:\nx y\na 1 1\nb 0 1\n"))
    assert (network.nodes, incidence(network)) == (tuple("abxy"), [[1, 1], [0, 1]])


@pytest.mark.parametrize(
    ("rows", "names"),
    [
        ("Ann,tea\nBo,tea\n", ("Ann", "Bo", "tea")),
        ("Cher,Cher\nBo,Abba\n", ("Bo", "user:Cher", "Abba", "item:Cher")),
        ("7,7\n8,7\n", ("user:7", "user:8", "item:7")),
    ],
)
def test_names_change_only_where_they_must(write, rows, names):
    assert gcfm.read(write("user,item\n" + rows)).nodes == names


def test_ids_that_overlap_under_unknown_names_get_a_question(write):
    path = write("buyer,sku\n" + lines("{},{}"))
    with pytest.raises(gcfm.InputError, match=r"both have '1'; give --one-mode .* or --two-mode"):
        gcfm.read(path)
    assert [gcfm.read(path, two_mode=answer).n_nodes for answer in (False, True)] == [4, 7]
    assert gcfm.read(path, source="buyer", target="sku").n_nodes == 4


def test_several_files_match_up_though_only_one_has_ids_in_both_columns(write):
    network = gcfm.read([write("user,item\n1,1\n2,1\n", "buy.csv"), write("Item ID,User ID\n3,2\n", "view.csv")])
    assert network.nodes == ("user:1", "user:2", "item:1", "item:3")
    assert ("view", frozenset(["user:2", "item:3"])) in named_edges(network)
    with pytest.raises(gcfm.InputError, match="'1' is of the kinds"):
        gcfm.read([write("user,item\n1,1\n", "buy.csv"), write("source,target\n1,2\n", "friends.csv")])


def test_kinds_that_were_only_guessed_never_split_a_node(write):
    files = [
        write(f"boss,aide,n\n{rows}", f"{at}.csv")
        for at, rows in enumerate(["a,x,1\na,y,1\nb,x,1\n", "x,a,1\nx,b,1\ny,a,1\n"])
    ]
    network = gcfm.read(files)
    assert (network.nodes, network.kinds) == (tuple("abxy"), None)


def test_an_attribute_is_the_kind_only_if_every_edge_joins_its_values():
    nodes = {"name": list("abc"), "kind": ["staff", "guest", "guest"]}
    assert gcfm.read([("a", "b"), ("a", "c")], nodes=nodes).kinds.tolist() == nodes["kind"]
    assert gcfm.read([("a", "b"), ("b", "c")], nodes=nodes).kinds is None


def test_the_summary_and_the_result_say_the_kinds(write, tmp_path, capsys):
    network = gcfm.read(path := write(FILES["known names"][0]))
    assert main(["info", str(path)]) == 0
    for shown in capsys.readouterr().out, network._repr_html_():
        assert "two-mode, with nodes by kind: user 3, movie 4" in shown
    gcfm.write(result_of(network, [0, 0, 1, 0, 0, 1, 1]), tmp_path / "found.csv")
    assert (tmp_path / "found.csv").read_text().split()[:5:4] == [
        "node,kind,community,confidence",
        "movie:1,movie,0,0.9",
    ]

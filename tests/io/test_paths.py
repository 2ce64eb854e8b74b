"""Several files, folders, patterns and archives."""

import zipfile

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest
from networks import named_edges

import gcfm
from gcfm.io.paths import files_used


def test_several_files_are_one_layer_each(write):
    network = gcfm.read([write("source,target\na,b\n", "work.csv"), write("target,source,note\nc,b,old\n", "home.csv")])
    assert set(named_edges(network)) == {("work", frozenset("ab")), ("home", frozenset("bc"))}
    assert network.notes == ("home.csv: columns ignored: note",)


def test_names_that_print_alike_are_one_node(write):
    network = gcfm.read(write("source,target\nZo\xeb,Ann Lee\nZoe\u0308,Bo\nBo,Ann\xa0Lee\n"))
    assert (network.n_nodes, network.n_edges) == (3, 3)
    assert "names merged with others that look the same: 2" in network.notes


def test_numbers_in_one_input_match_their_text_in_another(write):
    assert gcfm.read([pa.table({"source": [1], "target": [2]}), write("2 3\n")]).nodes == ("1", "2", "3")


def test_a_folder_a_pattern_and_an_archive(write, tmp_path):
    layers = [write("a b\n", "day2.txt"), write("b c 2\n", "day10.txt"), write("", "day11.txt")]
    others = [write("About this", "README.md"), write("id,age\nz,1\na,2\n", "nodes.csv")]
    network = gcfm.read(tmp_path)
    assert (network.nodes, network.layer_names) == (("a", "b", "c", "z"), ("day2", "day10", "day11"))
    assert "files passed over: README.md" in network.notes
    assert files_used([tmp_path]) == [*layers, others[1]]
    assert named_edges(gcfm.read(tmp_path / "day*.txt")) == named_edges(network)
    assert gcfm.read({"early": layers[0], "late": layers[1]}).layer_names == ("early", "late")
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for path in layers + others:
            archive.write(path, f"data/{path.name}")
    assert named_edges(gcfm.read(tmp_path / "all.zip")) == named_edges(network)
    with pytest.raises(gcfm.InputError, match="given twice"):
        gcfm.read([layers[0], layers[0]])


def test_other_layers_show_that_a_first_row_is_an_edge(write):
    assert gcfm.read([write("Ann Bo\nCy Di\n", "a.txt"), write("Ann Cy\nCy Ed\n", "b.txt")]).n_edges == 4


def test_matrices_without_names_must_agree_in_size(write):
    with pytest.raises(gcfm.InputError, match=r"has 3 nodes, but .* has 2"):
        gcfm.read([write("0 1\n1 0\n", "a.txt"), write("0 1 0\n1 0 0\n0 0 0\n", "b.txt")])


def test_layers_whose_names_print_alike_are_one(write):
    assert gcfm.read(write("source,target,layer\na,b,caf\xe9\nb,c,cafe\u0301\n")).layer_names == ("caf\xe9",)


def test_files_of_one_stem_in_an_archive_are_named_by_their_place_in_it(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "all.zip", "w") as archive:
        archive.writestr("day.csv", "a,b\n")
        archive.writestr("day.txt", "b c\n")
    assert gcfm.read(path).layer_names == (str(path / "day.csv"), str(path / "day.txt"))


def test_numbered_files_are_in_natural_order_unless_the_user_chose_another(write, tmp_path):
    paths = {n: write("a b\n", f"wave{n}.txt") for n in (1, 10, 2)}
    for source in tmp_path, tmp_path / "wave*", list(paths.values()), [paths[10], paths[1], paths[2]]:  # two shells
        assert gcfm.read(source).layer_names == ("wave1", "wave2", "wave10")
    assert gcfm.read([paths[2], paths[1]]).layer_names == ("wave2", "wave1")
    assert gcfm.read(tmp_path / "wave[12].txt").layer_names == ("wave1", "wave2")

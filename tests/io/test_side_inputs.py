"""What comes beside a network: labels, features and fixed nodes, as people save them."""

import unicodedata

import numpy as np
import pandas as pd
import pytest

import gcfm
from gcfm.cli import main
from gcfm.io.given_labels import read_labels
from gcfm.io.side_inputs import attach

NAMES = ["Ann Lee", "Bo", "Cy", "Zoë"]
CHAIN = gcfm.read({"source": NAMES[:-1], "target": NAMES[1:]})
NUMBERED = gcfm.read({"source": list(map(str, range(1, 20))), "target": list(map(str, range(2, 21)))})


def labels(source, network=CHAIN):
    return read_labels(source, network.nodes)[0].tolist()


@pytest.mark.parametrize("gap", ["", "NA", "N/A", "#N/A", "nan", "NULL", "None", "<NA>", "?", "-1", "#DIV/0!"])
def test_a_word_for_a_gap_is_no_label(write, gap):
    assert labels(write(f"node,team\nAnn Lee,red\nBo,{gap}\nCy,{gap}\nZoë,blue\n")) == [0, -1, -1, 1]


def test_na_among_codes_of_two_letters_is_a_label(write):
    assert labels(write("node,continent\nAnn Lee,EU\nBo,NA\nCy,NA\nZoë,AS\n")) == [0, 1, 1, 2]


def test_a_word_for_a_gap_is_no_category(write):
    features = attach(CHAIN, write("node,team\nAnn Lee,red\nBo,NA\nCy,NA\nZoë,red\nDi,blue\nEd,blue\n"))[1]
    assert (features.matrix.shape[1], features.known.tolist()) == (2, [True, False, False, True, True, True])


def test_names_that_print_alike_are_matched_in_every_table(write):
    table = write(unicodedata.normalize("NFD", "node,team\nAnn\xa0Lee,x\nBo,x\nCy,y\nZoë,y\n"), "teams.csv")
    assert read_labels(table, CHAIN.nodes)[1] == []
    assert attach(CHAIN, table)[0].nodes == CHAIN.nodes
    assert gcfm.read({"source": NAMES[:-1], "target": NAMES[1:]}, nodes=table).nodes == CHAIN.nodes


def test_labels_that_print_alike_are_one_and_a_slip_of_case_is_refused(write):
    assert labels(write("node,team\nAnn Lee,caf\xe9\nBo,cafe\u0301\nCy,a\nZoë,A\n")) == [0, 0, 1, 2]
    with pytest.raises(gcfm.InputError, match="differ only in case or spelling: 'red', 'RED'"):
        labels(write("node,team\nAnn Lee,red\nBo,RED\n"))


def test_labels_come_in_any_form():
    given = {"1": "x", "2": "x", "20": "y"}
    series = pd.Series({1: "x", 2: "x", 3: pd.NA, 20: "y"}, dtype="string")
    frames = series.rename_axis("gene").reset_index(name="module"), series.to_frame("class")
    for form in given, {int(node): label for node, label in given.items()}, series, series.astype("category"), *frames:
        assert labels(form, NUMBERED) == [0, 0, *[-1] * 17, 1]


def test_row_numbers_are_not_taken_for_nodes_that_count_from_one():
    frame = pd.DataFrame({"x": np.arange(20.0), "y": np.arange(20.0) ** 2})
    with pytest.raises(gcfm.InputError, match="only counts its rows"):
        attach(NUMBERED, frame)
    with pytest.raises(gcfm.InputError, match="only counts its rows"):
        labels(frame["x"], NUMBERED)
    assert attach(NUMBERED, frame.set_axis(range(1, 21)))[0].nodes == NUMBERED.nodes


def test_a_frame_may_list_many_nodes_that_the_network_lacks():
    frame = pd.DataFrame({"gene": [*NAMES, *"abcdefgh"], "module": ["x", "x", "y", "y", *"zzzzzzzz"]})
    assert labels(frame) == [0, 0, 1, 1]


def test_a_misspelt_fixed_node_is_named_even_in_the_first_row(write):
    with pytest.raises(gcfm.InputError, match="the fixed node 'Anne' is not in the network"):
        gcfm.detect(CHAIN, fixed=write("Anne,red\nBo,red\nCy,blue\n"))


def test_groups_given_as_lists_are_refused():
    with pytest.raises(gcfm.InputError, match="one label for each node"):
        gcfm.detect(CHAIN, fixed={"Bo": ["Cy"]})


def test_a_slip_does_not_turn_measurements_into_categories(write):
    rows = "".join(f"{node},{'12 kg' if node == 7 else 50 + node},{node % 2}\n" for node in range(1, 21))
    with pytest.raises(gcfm.InputError, match="the feature mass holds numbers, but also '12 kg'"):
        attach(NUMBERED, write("node,mass,side\n" + rows))


def test_the_decimal_mark_reaches_the_features(write, capsys):
    table = write("node\tmass\n" + "".join(f"{name}\t1,{at}00\n" for at, name in enumerate(NAMES)), "mass.tsv")
    command = ["detect", str(write("source,target\nAnn Lee,Bo\nCy,Zoë\n")), "--features", str(table)]
    assert main(command) == 1
    assert "--decimal" in capsys.readouterr().err
    assert main([*command, "--decimal", ","]) == 0
    assert "features read as numbers: mass" in capsys.readouterr().err


def test_the_notes_say_what_each_column_of_features_was_taken_for():
    columns = {"Unnamed: 0": range(4), "node": NAMES, "age": [1, 2, 3, 5], "team": list("xxyy"), "mail": list("abcd")}
    assert attach(CHAIN, pd.DataFrame(columns))[0].notes[-3:] == (
        "features read as numbers: age",
        "features read as categories: team",
        "columns ignored, as no two nodes share a value: mail",
    )


def test_an_attribute_can_be_the_truth_or_the_partition(write, capsys):
    edges, nodes = write("source,target\na,b\nc,d\n"), write("node,team\na,x\nb,x\nc,y\nd,y\n", "nodes.csv")
    assert main(["score", str(edges), "team", "--nodes", str(nodes), "--truth", "team"]) == 0
    assert "2 communities, modularity 0.500" in capsys.readouterr().out


def test_the_encoding_holds_for_every_table_that_is_not_utf8(write, capsys):
    edges, teams = "source,target\nЮля,Ия\nЯн,Лиля\n", "node,team\nЮля,1\nИя,1\nЯн,2\nЛиля,2\n"
    files = write(edges.encode("cp1251")), write(teams, "found.csv"), "--truth", write(teams.encode("cp1251"), "t.csv")
    assert main(["score", *map(str, files), "--encoding", "cp1251"]) == 0
    assert "on the 4 nodes with both labels: NMI 1.000" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("x.npy", b"\x93NUMPY\x01\x00\x10\x00{'descr': '<f8'#"),
        ("x.mtx", "%%MatrixMarket matrix coordinate real general\n9999999999 2 1\n1 1 1\n"),
    ],
)
def test_a_damaged_matrix_of_features_is_refused(write, name, content):
    with pytest.raises(gcfm.InputError, match=name):
        attach(NUMBERED, write(content, name))


def test_a_frame_that_was_read_as_text_still_has_measurements():
    frame = pd.DataFrame({"node": range(1, 21), "mass": np.arange(20) / 8, "dose": [0.5, 1.5] * 10}).astype(str)
    assert attach(NUMBERED, frame)[0].notes[-2:] == (
        "features read as numbers: mass",
        "features read as categories: dose",
    )

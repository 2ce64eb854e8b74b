"""Results and tables in every format that is written."""

import csv
import gzip
import io
import json
import os
import zipfile

import networkx as nx
import numpy as np
import openpyxl
import pyarrow.parquet
import pytest
import python_calamine
from hypothesis import given, strategies as st
from results import HOSTILE, planted_result, result_of

import gcfm
from gcfm.io import OutputWarning, output_file
from gcfm.io.writer import check_network, write_file, write_stream

NAMES = ["Ann Lee", "AnnLee", "Zoë", "NA", "007", "7", "123456789012345678", "1e5", "SEPT2", "TRUE", *HOSTILE]
NAMES += ['say "hi"', "a,b;c\td", " padded ", "two\r\nlines", "# tag", "@bo", "{=1+1}", "http://example.org", "_x0041_"]
NAMES += ["<r><t>raw</t></r>", "alone"]


@pytest.fixture(scope="module")
def result():
    return planted_result(NAMES, ["=work", "<i>play</i>"], 3, alone=1)


def delimited(path, delimiter=","):
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter=delimiter))


def sheet(path):
    header, *rows = (
        python_calamine.CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False).to_python()
    )
    return [dict(zip(header, row, strict=True)) for row in rows]


def graph_nodes(graph):
    return [{"node": name, **facts} for name, facts in graph.nodes(data=True)]


READERS = {
    "csv": delimited,
    "csv.gz": delimited,
    "tsv": lambda path: delimited(path, "\t"),
    "parquet": lambda path: pyarrow.parquet.read_table(path).to_pylist(),
    "json": lambda path: json.loads(path.read_bytes())["nodes"],
    "xlsx": sheet,
    "graphml": lambda path: graph_nodes(nx.read_graphml(path)),
    "GEXF": lambda path: graph_nodes(nx.read_gexf(path)),
}


@pytest.mark.parametrize("extension", READERS)
def test_names_come_back_as_they_came(result, tmp_path, extension, monkeypatch):
    monkeypatch.setattr(output_file, "BATCH", 7)
    write_file(result, path := tmp_path / f"found.{extension}")
    rows = READERS[extension](path)
    guarded = {"=1+1": "'=1+1"} if "sv" in extension else {}
    assert [row["node"] for row in rows] == [guarded.get(name, name) for name in NAMES]
    assert [int(row["community"]) for row in rows] == result.labels.tolist()
    assert [float(row["confidence"]) for row in rows] == pytest.approx(result.confidence, abs=5e-5)
    assert int(rows[-1]["community"]) == -1


@given(
    st.lists(
        st.tuples(
            st.none() | st.text(min_size=1).map("a{}".format), st.floats(allow_infinity=False), st.integers(-9, 9)
        )
    )
)
def test_any_table_is_read_back_by_the_standard_library(rows):
    table = {name: [row[at] for row in rows] for at, name in enumerate(['a "text"', "x,y", "n"])}
    expected = [[text, None if np.isnan(x) else x, n] for text, x, n in rows]
    write_stream(table, file := io.BytesIO(), "json", "")
    assert json.loads(file.getvalue()) == [dict(zip(table, row, strict=True)) for row in expected]
    write_stream(table, file := io.BytesIO(), "csv", "")
    header, *found = csv.reader(io.StringIO(file.getvalue().decode(), newline=""))
    assert header == list(table)
    assert [[text or None, float(x) if x else None, int(n)] for text, x, n in found] == expected


def test_a_float_keeps_its_point():
    write_stream({"x": [1.0, -20.0, 0.5, 1e22, np.inf], "n": [1] * 5}, file := io.BytesIO(), "tsv", "")
    assert file.getvalue().split()[2::2] == [b"1.0", b"-20.0", b"0.5", b"1e+22", b"inf"]


def test_a_workbook_holds_no_formula_and_no_link(result, tmp_path):
    gcfm.write(result, path := tmp_path / "found.xlsx")
    book = openpyxl.load_workbook(path)
    assert {(cell.data_type, cell.hyperlink) for cell in book["nodes"]["A"]} == {("s", None)}
    assert {cell.data_type for cell in book["nodes"]["B"][1:]} == {"n"}
    assert dict(book["run"].values)["seed"] == "0"
    with zipfile.ZipFile(path) as archive:
        assert not any(b"<f>" in archive.read(name) for name in archive.namelist())


RUNS = ["=1+1", "=A1", "@SUM(A1)", "+cmd|' /C calc'!A0", "-1+HYPERLINK (A1)", "-[x.xls]a!B2", "'=1", "''@f(1)"]
STAYS = ["@ann", "-OH", "-1.5", "+44 20 7946", "+1 (555) 0100", "@ann!", "(+)-catechin", "'t Hooft", "'-OH", "a=b"]


@pytest.mark.parametrize(("extension", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_only_what_a_spreadsheet_would_run_is_guarded_and_reading_undoes_it(tmp_path, extension, delimiter):
    result, path = planted_result(RUNS + STAYS, ["=work"], 2), tmp_path / f"x.{extension}"
    assert ["apostrophe" in note for note in write_file(result, path)] == [True]
    assert [row["node"] for row in delimited(path, delimiter)] == [f"'{name}" for name in RUNS] + STAYS
    write_file(result.network, edges := tmp_path / f"edges.{extension}")
    network = gcfm.read(edges, nodes=path)
    assert (sorted(network.nodes), network.layer_names) == (sorted(RUNS + STAYS), ("=work",))
    assert write_file({"node": STAYS}, path) == []
    write_file({"=title": [-1]}, path)
    assert delimited(path, delimiter) == [{"'=title": "-1"}]


def test_a_network_without_nodes_is_refused_before_the_work():
    with pytest.raises(gcfm.OutputError, match="at least one node"):
        check_network(gcfm.Multiplex((), ()), "xlsx")


@pytest.mark.parametrize(("extension", "read"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_gephi_gets_the_users_nodes_with_community_and_layer(tmp_path, extension, read):
    own = {"community": ["x", None, "<y>"], "age": [30.5, 41, np.nan]}
    edges = [0, 0, 1], [1, 1, 2], [0, 1, 1], [2.5, 1, -0.5]
    network = gcfm.Multiplex.from_edges(["Ann", "Bo", "Cy"], ["work", "R&D"], *edges, attributes=own)
    with pytest.warns(OutputWarning, match="'community' is written as 'input_community'"):
        gcfm.write(result_of(network, [0, 0, 1]), path := tmp_path / f"found.{extension}")
    graph = read(path)
    assert dict(graph.nodes(data="community")) == {"Ann": 0, "Bo": 0, "Cy": 1}
    assert dict(graph.nodes(data="input_community")) == {"Ann": "x", "Bo": None, "Cy": "<y>"}
    assert dict(graph.nodes(data="age")) == {"Ann": 30.5, "Bo": 41, "Cy": None}
    assert sorted((a, b, x["layer"], x["weight"]) for a, b, x in graph.edges(data=True)) == [
        ("Ann", "Bo", "R&D", 1),
        ("Ann", "Bo", "work", 2.5),
        ("Bo", "Cy", "R&D", -0.5),
    ]


def test_pajek_counts_communities_from_one(tmp_path):
    network = gcfm.Multiplex.from_edges(["a", "b b", "c", "d"], ["x"], [0, 1], [1, 2], [0, 0])
    result = result_of(network, [0, 0, 1, -1])
    with pytest.warns(OutputWarning, match="no names"):
        gcfm.write(result, tmp_path / "found.clu")
    assert (tmp_path / "found.clu").read_text() == "*Vertices 4\n1\n1\n2\n0\n"
    gcfm.write(result, tmp_path / "found.paj")
    net, partition, vector = (tmp_path / "found.paj").read_text().split("\n\n")
    assert list(nx.parse_pajek(net).edges()) == [("a", "b b"), ("b b", "c")]
    assert partition == "*Partition community\n*Vertices 4\n1\n1\n2\n0"
    assert vector == "*Vector confidence\n*Vertices 4\n0.9\n0.9\n0.9\n0.0\n"


@pytest.mark.parametrize(
    ("names", "file", "message"),
    [
        (["a", "bell\a"], "x.graphml", "control characters"),
        (["a", "b" * 40_000], "x.xlsx", "32,767 characters"),
        ([1, "1"], "x.csv", "2 different nodes"),
        (["a", "\udc80"], "x.json", "not valid Unicode"),
        (["a", "b,c"], "x.mpx", "no comma"),
        (["a", "b"], "x.xls", "expected one of csv"),
        (["a", "b"], "x.xlsx.gz", "leave out .gz"),
    ],
)
def test_what_a_format_cannot_hold_is_refused_and_the_old_file_stays(write, tmp_path, names, file, message):
    path = write("old", file)
    with pytest.raises(gcfm.OutputError, match=f"cannot write .*{file}.*{message}"):
        gcfm.write(result_of(gcfm.Multiplex.from_edges(names, ["x"], [0], [1], [0]), [0, 0]), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_long_ids_keep_their_digits_in_a_workbook(tmp_path):
    gcfm.write({"node": [123456789012345678, 7], "size": [1, 2]}, path := tmp_path / "ids.xlsx")
    assert sheet(path) == [{"node": "123456789012345678", "size": 1}, {"node": "7", "size": 2}]


@pytest.mark.parametrize("content", [{}, {"a": 3}, {"a": [1], "b": []}, [1], gcfm.Multiplex(("a",), ())])
def test_what_is_no_table_or_network_is_refused(tmp_path, content):
    with pytest.raises(gcfm.GcfmError, match=r"needs|expected"):
        gcfm.write(content, tmp_path / "x.csv")


def test_a_sheet_with_too_many_rows_is_refused(tmp_path):
    with pytest.raises(gcfm.OutputError, match="1,048,575 rows"):
        gcfm.write({"n": np.arange(1 << 20)}, tmp_path / "long.xlsx")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("format", ["csv", "parquet", "xlsx", "graphml"])
def test_a_full_disk_gets_one_clear_error(format):
    with pytest.raises(gcfm.OutputError, match="No space left"):
        gcfm.write(planted_result(3000, 1, 2, degree=2), "/dev/full", format=format)

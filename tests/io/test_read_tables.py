"""Tables in every container and layout. `test_edge_table` has the ways of saving one CSV file."""

import bz2
import io
import lzma
import sys
import zipfile

import numpy as np
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st
from networks import named_edges

import gcfm
from gcfm.cli import main
from gcfm.readers import delimited
from gcfm.readers.interning import Interner
from gcfm.readers.paths import files_used

ROWS = [("Ann", "Bo", "work", 2), ("Bo", "Cy", "work", 1), ("Ann", "Cy", "home", 3)]
EDGES = {(layer, frozenset((a, b))): weight for a, b, layer, weight in ROWS}
COLUMNS = dict(zip(("source", "target", "layer", "weight"), zip(*ROWS, strict=True), strict=True))


def text(form, header=None):
    return "".join(f"{line}\n" for line in [*filter(None, [header]), *(form.format(*row) for row in ROWS)])


CSV = text("{},{},{},{}", "source,target,layer,weight")
LAYOUTS = {
    "runs of spaces": text("  {}   {}\t{} {} ", "from to relation weight"),
    "header in a comment": text("{}\t{}\t{}\t{}", "# Edges from A to B\n# FromNodeId ToNodeId layer weight"),
    "numbered names": text("{},{},{},{}", "Gene 1,Gene 2,Interaction,Count"),
    "unknown names": text("{},{},{},{}", "who,whom,relation,weight"),
    "CoMuNe's names": text("{2} {0} {1} {3}", "layerID nodeID nodeID weight"),
    "Gephi": text("{},{},Undirected,{},{}", "Source,Target,Type,Layer,Weight"),
    "R": 'source target layer weight\n"1" Ann Bo work 2\n"2" Bo Cy work 1\n"3" Ann Cy home 3\n',
    "pandas": text("0,{},{},{},{}", ",source,target,layer,weight"),
    "Excel's hint": text("{};{};{};{}", "sep=;\nsource;target;layer;weight"),
    "a layer at each end": text("{0},{2},{1},{2},{3}", "node1,layer1,node2,layer2,weight"),
    "no header": text("{},{},{},{}"),
    "no header, layer first": text("{2} {0} {1} {3}"),
    "no header, layer last": text("{0} {1} {3} {2}"),
    "no header, extended": text("{0} {2} {1} {2} {3}"),
    "a column for each layer": "source,target,work,home\nAnn,Bo,2,0\nBo,Cy,1,\nAnn,Cy,0,3\n",
    "NetworkX": text("{} {} {{'layer': '{}', 'weight': {}}}"),
    "empty fields after the rows": text("{},{},{},{},,", "source,target,layer,weight"),
    "a long preamble": "# about this file\n" * 500 + CSV,
    "bzip2": bz2.compress(CSV.encode()),
    "xz": lzma.compress(CSV.encode()),
    "UTF-16": CSV.replace(",", "\t").encode("utf-16"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_network(write, layout):
    assert named_edges(gcfm.read(write(LAYOUTS[layout]))) == EDGES


@pytest.mark.parametrize(
    ("content", "options"),
    [
        (
            text("{},{},{},{},9", "p,q,how,often,weight"),
            {"source": "p", "target": "Q", "layer": "how", "weight": "often"},
        ),
        (text("{3} x {2} {1} {0}"), {"columns": "weight,_,layer,target,source"}),
        (text("{3} {2} {1} {0}", "a b c d"), {"columns": ["weight", "layer", "target", "source"]}),
        (text("{},{},{},{},1999"), {"layer": "3", "weight": "4"}),
        (CSV + "Ann,Bo,other,1\n", {"layers": "work,home"}),
        ("from,to,year,work,home\nAnn,Bo,1,2,0\nBo,Cy,1,1,0\nAnn,Cy,1,0,3\n", {"layers": "work,home"}),
        ("Ann Bo 2 0\nBo Cy 1 0\nAnn Cy 0 3\n", {"columns": "source,target,work,home"}),
    ],
)
def test_options_settle_the_columns(write, content, options):
    assert named_edges(gcfm.read(write(content), **options)) == EDGES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1 1 2 1\n1 2 3 1\n2 1 3 1\n", "line 1: found 4 columns with no header.*--columns layer,source,target,weight"),
        ("1 2 1\n1 2 2\n2 3 1\n3 4 1\n", "--columns source,target,weight or --columns source,target,layer"),
        ("".join(f"{1 + n % 2} {n} {n + 1}\n" for n in range(20)), "--columns layer,source,target"),
        ("giver,taker\nAnn,Bo\nBo,Cy\n", "line 1: cannot tell whether 'giver, taker' is a header"),
        ("source;target;weight\na;b;1.500\n", "line 2: the weight '1.500' is ambiguous.*--decimal"),
        ("source,target\n1.23457E+17,b\n", "line 2: the source '1.23457E\\+17' is a long id"),
        ("1 2 0.5\n2 3 0.25\n3 4 x\n4 5 1\n", "line 3: the weight is 'x'"),
        ("1 2\n2 3\n\n3\n", "line 4: found 1 fields, but other rows have 2"),
        (",a,b\na,0,1\nc,1,0\n", "line 1: the column 'b' has no row"),
        (",a,b,c\na,#DIV/0!,1,0\nb,1,0,0\nc,0,0,0\n", "line 2: the weight in column 2 is '#DIV/0!'"),
        ("source,target,x,y\na,b,1,0\nb,c,inf,0\na,c,0,2\nc,d,1,1\n", "--layers x,y"),
        ("source,target,liver,lung\na,b,0.5,0.1\nb,c,0.2,0.3\n", "line 1: cannot tell .* --layers liver,lung"),
        ("Source,Target,SOURCE\na,b,c\n", "line 1: there are two columns named 'Source'"),
        ('{"nodes": []}', "this is JSON"),
        (b"PAR1 and no more", "damaged Parquet"),
        (bytes(range(256)), "not text"),
    ],
)
def test_what_is_unclear_or_wrong_is_refused(write, content, message):
    with pytest.raises(gcfm.InputError, match=f"edges.csv.*{message}"):
        gcfm.read(write(content))


@pytest.mark.parametrize(
    ("weights", "options", "expected"),
    [
        (["1,500", "2"], {}, [1.5, 2]),
        (["1.234,5", "2,5"], {}, [1234.5, 2.5]),
        (["1,234.5", "2.5"], {}, [1234.5, 2.5]),
        (["1 234", "\u22122"], {}, [1234, -2]),
        (["1.500", "2"], {"decimal": ","}, [1500, 2]),
        (["1,5", "0"], {"weight": False}, [1]),
        (["strong", "weak"], {"weight": False}, [1, 1]),
    ],
)
def test_numbers_are_read_as_people_write_them(write, weights, options, expected):
    network = gcfm.read(write("source;target;weight\na;b;{}\na;c;{}\n".format(*weights)), **options)
    assert network.layers[0].weight.tolist() == expected


def test_names_that_print_alike_are_one_node(write):
    network = gcfm.read(write("source,target\nZo\xeb,Ann Lee\nZoe\u0308,Bo\nBo,Ann\xa0Lee\n"))
    assert (network.n_nodes, network.n_edges) == (3, 3)
    assert "names merged with others that look the same: 2" in network.notes


def test_comments_above_numbered_nodes_need_no_space(write):
    assert gcfm.read(write("#Directed graph\n%Nodes: 3\n1 2\n2 3\n")).nodes == ("1", "2", "3")
    assert gcfm.read(write("#cats #dogs\n#dogs #mice\n")).nodes == ("#cats", "#dogs", "#mice")


def test_numbers_in_one_input_match_their_text_in_another(write):
    assert gcfm.read([pa.table({"source": [1], "target": [2]}), write("2 3\n")]).nodes == ("1", "2", "3")


def test_encodings(write):
    assert gcfm.read(write("source,target\nZoë,Müller\n".encode("cp1252"))).nodes == ("Müller", "Zoë")
    assert gcfm.read(write("source,target\n山田,田中\n".encode("shift_jis")), encoding="shift_jis").nodes[0] == "山田"


def test_standard_input_and_open_files(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CSV.encode())))
    assert named_edges(gcfm.read("-")) == named_edges(gcfm.read(io.StringIO(CSV))) == EDGES


@pytest.mark.parametrize("save", [pyarrow.parquet.write_table, pyarrow.feather.write_feather])
def test_typed_files(tmp_path, save):
    save(pa.table(COLUMNS), tmp_path / "edges")
    assert named_edges(gcfm.read(tmp_path / "edges")) == EDGES
    save(pa.table({"from": [123456789012345678], "to": [123456789012345679]}), tmp_path / "ids")
    assert gcfm.read(tmp_path / "ids").nodes == (123456789012345678, 123456789012345679)


def test_a_workbook_with_a_sheet_for_each_layer(tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    book.active.append(["A survey of our office"])
    sheets = {
        "work": [["Work ties"], [], ["From", "To", "Weight"], ["Ann ", 7, 2], ["007", "Ann", 1.5]],
        "home": [[None, "Ann", "Bo"], ["Ann", None, 3], ["Bo", 3, None]],
        "Nodes": [["name", "age"], ["Ann", 30], ["Di", 40]],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path := tmp_path / "survey.xlsx")
    network = gcfm.read(path)
    assert set(network.nodes) == {"7", "007", "Ann", "Bo", "Di"}
    assert [(layer.name, sorted(layer.weight)) for layer in network.layers] == [("work", [1.5, 2]), ("home", [3])]
    assert network.attributes["age"][network.nodes.index("Di")] == 40
    assert "sheets ignored: Sheet" in network.notes
    assert gcfm.read(path, layers="home").layer_names == ("home",)
    book["work"]["XFD1000000"] = "stray"
    book.save(path)
    with pytest.raises(gcfm.InputError, match="column XFD and row 1,000,000"):
        gcfm.read(path)


@pytest.mark.parametrize(
    "content",
    [
        ",a,b,c\na,0,2,0\nb,1,0,3\nc,0,0,0\n",
        "name;c;a;b\na;0;0;2\nb;3,0;1;\nc;0;0;NA\n",
        '"a" "b" "c"\n"a" 0 2 0\n"b" 1 0 3\n"c" 0 0 0\n',
        "a,b,c\n0,2,0\n1,0,3\n0,0,0\n",
        "a\t0\t2\t0\nb\t1\t0\t3\nc\t0\t0\t0\n",
        ",a,b,c,\na,0,2,0,\nb,1,0,3,\nc,0,0,0,\n",
        "0 2 0\n1 0 3\n0 0 0\n",
        "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 2 2\n2 1 1\n2 3 3\n",
    ],
)
def test_adjacency_matrices_with_and_without_names(write, content):
    network = gcfm.read(write(content))
    assert "".join(network.nodes) in ("abc", "123")
    assert network.adjacency(0).toarray().tolist() == [[0, 2, 0], [1, 0, 3], [0, 0, 0]]


def test_layer1_and_layer2_may_hold_weights(write):
    network = gcfm.read(write("source,target,layer1,layer2\na,b,0.5,0\nb,c,0,2\n"))
    assert named_edges(network) == {("layer1", frozenset("ab")): 0.5, ("layer2", frozenset("bc")): 2}


def test_three_edges_are_no_matrix(write):
    assert gcfm.read(write("1 2 5\n2 4 1\n3 4 1\n")).nodes == ("1", "2", "3", "4")


def test_edges_between_layers_are_set_aside_and_counted(write, capsys):
    assert main(["info", str(write("a x b x\na x b y\nb y c y\nc y c x\n"))]) == 0
    shown = capsys.readouterr().out
    assert "3 nodes, 2 layers, 2 edges" in shown
    assert "edges between layers set aside, as only those within one count: 2" in shown


def test_a_column_states_each_layers_direction(write):
    network = gcfm.read(write("source,target,layer,directed\na,b,x,true\nb,c,x,false\na,b,y,FALSE\n"))
    assert set(named_edges(network)) == {
        ("x", ("a", "b")),
        ("x", ("b", "c")),
        ("x", ("c", "b")),
        ("y", frozenset("ab")),
    }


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


@given(st.lists(st.lists(st.text("aé\0", max_size=20), max_size=30), max_size=4))
def test_the_interner_agrees_with_arrow(chunks):
    interner, whole = Interner(1), pa.array([x for chunk in chunks for x in chunk], pa.string())
    for chunk in chunks:
        interner.append(pa.array(["skipped", *chunk])[1:])
    assert interner.encoded().equals(whole.dictionary_encode())


def test_a_large_file_reads_like_a_small_one(write, monkeypatch):
    rows = np.random.default_rng(0).integers(1, [300, 300, 4, 5], (3000, 4))
    body = "".join(f'n{u}, n{v},"l{s}",{w}\n' for u, v, s, w in rows)
    path = write(f"source,target,layer,weight\n{body}# a, b, c, d\n,,,\n{body}")
    small = gcfm.read(path)
    for name, value in ("_LARGE", 0), ("_MANY_ROWS", 0), ("_BLOCK", 1 << 14):
        monkeypatch.setattr(delimited, name, value)
    large = gcfm.read(path)
    assert (large.nodes, large.notes, named_edges(large)) == (small.nodes, small.notes, named_edges(small))
    with pytest.raises(gcfm.InputError, match="line 3002: the weight is 'x'"):
        gcfm.read(write(f"source,target,layer,weight\n{body}a,b,c,x\n"))


@pytest.mark.parametrize(
    "text", ["Ann Bo\twork\nBo Cy\twork\nAnn Cy\thome\n", "Ann\tBo work\nBo Cy\twork\nAnn\tCy home\n"]
)
def test_tabs_and_spaces_may_be_mixed_between_names(write, text):
    network = gcfm.read(write(text, "x.txt"))
    assert named_edges(network) == dict.fromkeys(EDGES, 1)
    assert "both tabs and spaces" in network.notes[0]


@pytest.mark.parametrize(
    "text", ["Ann Lee\tBo Kim\nBo Kim\tAnn Wu\n", "Ann Lee\tclub1\nBo Kim\tclub1\nAnn Wu\tclub2\n"]
)
def test_names_between_tabs_keep_their_spaces(write, text):
    assert {"Ann Lee", "Ann Wu", "Bo Kim"} <= set(gcfm.read(write(text, "x.txt")).nodes)


def test_layers_whose_names_print_alike_are_one(write):
    assert gcfm.read(write("source,target,layer\na,b,caf\xe9\nb,c,cafe\u0301\n")).layer_names == ("caf\xe9",)


def test_a_named_matrix_may_end_each_line_with_a_delimiter(write):
    rows = [["", *"abcde"], *([a, *(str(int(a < b)) for b in "abcde")] for a in "abcde")]
    network = gcfm.read(write("".join(",".join(row) + ",\n" for row in rows)))
    assert (network.nodes, network.n_edges) == (tuple("abcde"), 10)

"""Delimited text as people save it."""

import csv
import gzip
import io

import pytest
from edge_tables import EDGES
from hypothesis import given, strategies as st
from networks import named_edges

import gcfm

CLEAN = "source,target,layer,weight\nAnn Lee,Zoë,work,1.5\nNA,007,work,2\n7,007,home,0.25\n"
AS_SAVED = {
    "byte-order mark": "\ufeff" + CLEAN,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "spaces": CLEAN.replace(",", " , "),
    "spaces before quotes": CLEAN.replace(",Zoë", ', "Zoë"'),
    "title": "Our survey, 2024\n\n" + CLEAN,
    "comments": "# made by hand\n" + CLEAN + "# one, two, three, four\n#end\n",
    "empty rows": CLEAN.replace("\nNA", "\n\n,,,\n  \nNA"),
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "other names and order": "Weight,Type,To,From\n1.5,work,Zoë,Ann Lee\n2,work,007,NA\n.25,home,007,7\n",
    "a note over two lines": CLEAN.replace("\n", ",x\n").replace("2,x", '2,"see\nbelow"'),
    "repeated header": CLEAN.replace("NA,", "source,target,layer,weight\nNA,"),
    "gzip": gzip.compress(CLEAN.encode()),
}


def test_names_stay_text(write):
    network = gcfm.read(write(CLEAN))
    assert network.nodes == ("7", "007", "Ann Lee", "NA", "Zoë")
    assert named_edges(network) == {
        ("work", frozenset(["Ann Lee", "Zoë"])): 1.5,
        ("work", frozenset(["NA", "007"])): 2,
        ("home", frozenset(["7", "007"])): 0.25,
    }


@pytest.mark.parametrize("form", AS_SAVED)
def test_a_file_as_people_save_it_reads_like_a_clean_one(write, form):
    clean, saved = gcfm.read(write(CLEAN, "clean.csv")), gcfm.read(write(AS_SAVED[form]))
    assert (saved.nodes, named_edges(saved)) == (clean.nodes, named_edges(clean))


names = st.text(st.sampled_from('ab7é,;"#=< '), min_size=1, max_size=5).filter(
    lambda s: s == s.strip() and "# " not in s
)


@given(st.lists(names, min_size=2, max_size=6, unique=True))
def test_any_names_survive(tmp_path_factory, nodes):
    text = io.StringIO()
    csv.writer(text).writerows([("source", "target"), *((nodes[0], other) for other in nodes[1:])])
    path = tmp_path_factory.mktemp("names") / "edges.csv"
    path.write_bytes(text.getvalue().encode())
    assert sorted(gcfm.read(path).nodes) == sorted(nodes)


def test_names_that_differ_in_case_are_pointed_out(write):
    network = gcfm.read(write("source,target\nAnn,Bo\nann,Bo\n"))
    assert network.n_nodes == 3
    assert "'Ann', 'ann'" in network.notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("source,target,layer\n", "no edges"),
        ("source,layer\na,x\n", "line 1: no target column"),
        ("source,target,target\na,b,c\n", "line 1: there are two columns named 'target'"),
        ("title\nsource,target,layer\na,b,x\n\nb,c\n", "line 5: found 2 fields, but the header has 3"),
        ("source,target,layer\na,b,x,y\n", "line 2: found 4 fields"),
        ("source,target,layer\na,b,x\n,,\na,,x\n", "line 4: the target is empty"),
        ('source,target,layer\na,b,"x\nb,c,x\n', "line 2: .* quotation mark"),
        ('source,target,note\na,b,"x\nb,c,x\n', "line 2: .* quotation mark"),
        *(
            (f"source,target,weight\na,b,1\nb,c,{w}\n", f"line 3: the weight is '{w}'")
            for w in ("nan", "inf", "1e999", "x")
        ),
        ('source,target,weight\na,b,"1,000"\n', "line 2: the weight '1,000' is ambiguous"),
        ("source,target\n Иван, Мария\n Пётр, Анна\n".encode("cp1251"), "give --encoding"),
        (gzip.compress(CLEAN.encode())[:-12], "cannot read"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(write, content, message):
    with pytest.raises(gcfm.InputError, match=message) as caught:
        gcfm.read(write(content))
    assert "edges.csv" in str(caught.value)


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


def test_comments_above_numbered_nodes_need_no_space(write):
    assert gcfm.read(write("#Directed graph\n%Nodes: 3\n1 2\n2 3\n")).nodes == ("1", "2", "3")
    assert gcfm.read(write("#cats #dogs\n#dogs #mice\n")).nodes == ("#cats", "#dogs", "#mice")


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

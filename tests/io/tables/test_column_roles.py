"""Edge tables in every layout."""

import bz2
import lzma

import pytest
from edge_tables import CSV, EDGES, text
from networks import named_edges

import gcfm
from gcfm.cli import main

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


def test_layer1_and_layer2_may_hold_weights(write):
    network = gcfm.read(write("source,target,layer1,layer2\na,b,0.5,0\nb,c,0,2\n"))
    assert named_edges(network) == {("layer1", frozenset("ab")): 0.5, ("layer2", frozenset("bc")): 2}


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

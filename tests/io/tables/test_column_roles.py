"""Edge tables in every layout."""

import bz2
import lzma

import pytest
from edge_tables import CLIQUES, CSV, EDGES, cliques_text, pairs_of, text
from networks import named_edges

import gcfm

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
        ("user,item,rating\na,x,1\nb,x,2\nb,y,?!\n", "line 4: the weight in rating is"),
        ("1 2\n2 3\n\n3\n", "line 4: found 1 fields, but other rows have 2"),
        (",a,b\na,0,1\nc,1,0\n", "line 1: the column 'b' has no row"),
        (",a,b,c\na,0,#DIV/0!,0\nb,1,0,0\nc,0,0,0\n", "line 2: the weight in column 3 is '#DIV/0!'"),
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


def test_layers_may_have_names_like_those_of_times(write):
    path = write("source,target,free_time,day2\na,b,1,0\nb,c,0,2\n")
    assert gcfm.read(path).layer_names == ("free_time", "day2")
    assert gcfm.read(path, columns="source,target,day,night").layer_names == ("day", "night")


def test_a_column_states_each_layers_direction(write):
    network = gcfm.read(write("source,target,layer,directed\na,b,x,true\nb,c,x,false\na,b,y,FALSE\n"))
    assert set(named_edges(network)) == {
        ("x", ("a", "b")),
        ("x", ("b", "c")),
        ("x", ("c", "b")),
        ("y", frozenset("ab")),
    }


@pytest.mark.parametrize(
    ("header", "form"),
    [
        ("from,to,source", "g{a},g{b},{c}"),
        ('"",source,from,to', "{i},{c},{a},{b}"),
        ("gene1\tgene2\tsource", "g{a}\tg{b}\t{c}"),
        ("#node1,node2,source", "{a},{b},{c}"),
        ("Source,Interactor A,Interactor B", "{c},g{a},g{b}"),
        ("source,from_station,to_station", "{c},{a},{b}"),
        ("source_ip,destination_ip", "g{a},g{b}"),
        ("country1,country2,start,end", "g{a},g{b},{date},{date}"),
        ("from,to,person1,person2", "{year},{year},g{a},g{b}"),
        ("regulator,target,source", "g{a},g{b},{c}"),
        ("who,whom,team1,team2", "g{a},g{b},t{w},t{w}"),
        ("follower,followee", "{a},{b}"),
        ("source,target,p_value", "{a},{b},{w}"),
        ("source,target,when", "{a},{b},{unix}"),
        ("0,1", "g{a},g{b}"),
        ("0,1", "10{a:02},10{b:02}"),
        ("0,1,", "g{a},g{b},"),
        (",0,1", "{i},{a},{b}"),
        ("12 31", "{a} {b}"),
        ("31 12", "{a} {b}"),
        ("20 31", "{a} {b}"),
        ("12 31", "g{a} g{b}"),
        ("12 12 31", "{a} {b} 1"),
        ("", "{a} {b} {unix}"),
        ("", "{unix}000 {a} {b}"),
        ("", "{a} {b} 1 {unix}"),
        ("", "{date},g{a},g{b}"),
        ("", "{seconds} g{a} g{b}"),
    ],
)
def test_only_the_two_ends_make_the_edges(write, header, form):
    network = gcfm.read(write(cliques_text(form, header)))
    assert (pairs_of(network), network.layer_names, network.weighted) == (set(CLIQUES), ("edges",), False)
    assert network.kinds is None


@pytest.mark.parametrize(
    "content", ["1 2\n2 3\n", "3 2\n1 2\n3 1\n", "0 1\n5 6\n", "n1,n2\nn3,n4\n", "gene1,gene2\ngene3,gene4\n"]
)
def test_a_first_edge_that_resembles_a_header_is_never_dropped(write, content):
    assert gcfm.read(write(content)).n_edges == content.count("\n")


@pytest.mark.parametrize("title", ["Freq", "weight:float", "Weight (kg)", "n", "n_emails", "edge count", "rating"])
def test_the_names_of_weights(write, title):
    assert named_edges(gcfm.read(write(text("{},{},{},{}", f":START_ID,:END_ID,:TYPE,{title}")))) == EDGES


@pytest.mark.parametrize(
    ("form", "right"),
    [
        ("{unix} {a} {b} {c} {c}", "time,source,target,_,_"),
        ("{seconds} {a} {b}", "time,source,target"),
        ("{a} {b} {seconds}", "source,target,time"),
        ("{a} {b} {year}", "source,target,time"),
        ("{a} {b} 1 {seconds}", "source,target,weight,time"),
    ],
)
def test_a_refusal_offers_the_right_order(write, form, right):
    path = write(cliques_text(form))
    with pytest.raises(gcfm.InputError, match=f"--columns {right} "):
        gcfm.read(path)
    network = gcfm.read(path, columns=right)
    assert (pairs_of(network), network.layer_names, network.weighted) == (set(CLIQUES), ("edges",), False)


@pytest.mark.parametrize(
    ("title", "options", "expected"),
    [
        ("Distance (km)", {}, [0.5, 0.125, 1]),
        ("dist", {"weight": "dist"}, [0.5, 0.125, 1]),
        ("km", {"weight": "km", "distances": True}, [0.5, 0.125, 1]),
        ("km", {"columns": "source,target,distance"}, [0.5, 0.125, 1]),
        ("distance", {"distances": False}, [2, 8]),
        ("distance", {"weight": False}, [1, 1, 1]),
    ],
)
def test_near_means_strong(write, title, options, expected):
    network = gcfm.read(write(f"source,target,{title}\na,b,2\na,c,8\nb,c,0\nc,c,0\n"), **options)
    assert network.layers[0].weight.tolist() == expected


def test_a_negative_distance_is_refused(write):
    with pytest.raises(gcfm.InputError, match="the distance -2; expected none below 0"):
        gcfm.read(write("source,target,distance\na,b,-2\n"))


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("10 2 1", "1 2 10"),
        ("0.5 -1 0.25", "-1 0.25 0.5"),
        ("wave10 wave2", "wave2 wave10"),
        ("2020-02-01 2020-01-31 2019-12-31", "2019-12-31 2020-01-31 2020-02-01"),
        ("31/01/2020 01/02/2020", "31/01/2020 01/02/2020"),
        ("work home h2o", "work home h2o"),
    ],
)
def test_a_series_of_layers_is_in_natural_order_and_others_keep_theirs(write, given, expected):
    network = gcfm.read(write("source,target,layer\n" + "".join(f"a,{name},{name}\n" for name in given.split())))
    assert all(layer in pair for layer, pair in named_edges(network))
    assert network.layer_names == tuple(expected.split())


@pytest.mark.parametrize("layer", [["channel", "year"], "channel,year"])
def test_two_columns_name_the_layer(write, layer):
    path = write("source,target,year,channel\na,b,2020,mail\na,c,2019,phone\nb,c,2019,mail\n")
    network = gcfm.read(path, layer=layer)
    assert list(named_edges(network)) == [
        ("mail 2019", frozenset("bc")),
        ("mail 2020", frozenset("ab")),
        ("phone 2019", frozenset("ac")),
    ]

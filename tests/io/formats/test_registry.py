"""What holds for every format, in small files that hold what real ones vary in."""

import contextlib
import gzip
import io

import numpy as np
import pytest
from hypothesis import given, strategies as st
from networks import named_edges

import gcfm
from gcfm.cli import main
from gcfm.io.formats.registry import FORMATS, INPUT_FORMATS

# Every file below holds these edges, and the node Di without any.
EDGES = {("work", ("Ann Lee", "Zoë")): 2, ("work", ("Zoë", "007")): 1, ("home", frozenset(["Ann Lee", "007"])): 1}
FILES = {
    "new.mpx": """#VERSION\n3.0\n#TYPE\nmultiplex\n#LAYERS\nwork,DIRECTED,LOOPS\nhome,undirected
#ACTOR ATTRIBUTES\ntown,STRING\nage,NUMERIC\n#EDGE ATTRIBUTES\nsince,NUMERIC\nwork,weight,NUMERIC
#ACTORS\nAnn Lee,"Oslo, Norway",30\nDi,Rome,NA
#EDGES\nAnn Lee, Zoë, work, 2, 1999\n\n-- a, comment, here\nZoë,007,work,1,2001\nAnn Lee,007,home,2002\n""",
    "old.txt": """#TYPE multilayer\n#LAYERS\nwork,work,DIRECTED\nhome,home,UNDIRECTED\nwork,home,UNDIRECTED
#EDGE ATTRIBUTES\nw_,DOUBLE\n#NODES\nDi,home
#EDGES\nAnn Lee,work,Zoë,work,2\nZoë,work,007,work,1\nAnn Lee,home,007,home,1\nZoë,work,Zoë,home,1\n""",
    "infomap.net": """# layer 1 "work" directed\n# layer 2 "home" undirected
*Vertices 4\n0 "Ann Lee" 0.5\n2 "Zoë"\n3 007\n9 "Di"
*Intra\n1 0 2 2 # strong\n1 2 3\n*Inter\n1 0 2 0.5\n*Multilayer\n2 0 2 3\n""",
    "pajek.net": """% made by hand\n*Vertices 4\n1 "Ann Lee" 0.1 0.2\n2 Zoë\n3 "007"\n4 Di
*Arcs :1 "work"\n1 2 2 c Blue\n*Edges :2 "home"\n*Arcslist\n1: 2 3\n*Edges\n2: 1 3 [1-5]
*Vector age.vec\n*Vertices 4\n30\n1\n2\n3\n""",
    "project.paj": """*Network work\n*Vertices 4\n1 "Ann Lee"\n2 Zoë\n3 007\n4 Di\n*Matrix
0 2 0 0\n0 0 1 0\n0 0 0 0\n0 0 0 0
*Network home\n*Vertices 2\n1 007\n2 "Ann Lee"\n*Edges\n1 2\n""",
    "igraph.graphml": """<?xml version="1.0"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
<key id="n" for="node" attr.name="name" attr.type="string"/><key id="a" for="node" attr.name="age" attr.type="int"/>
<key id="t" for="edge" attr.name="type"><default>work</default></key><key id="w" for="edge" attr.name="Weight"/>
<graph edgedefault="directed"><edge source="n0" target="n1"><data key="w">2</data></edge>
<node id="n0"><data key="n">Ann Lee</data><data key="a">30</data></node>
<node id="n1"><data key="n">Zo&#235;</data></node>
<node id="n2"><data key="n">007</data></node><node id="n3"><data key="n">Di</data></node><edge source="n1" target="n2"/>
<edge source="n0" target="n2" directed="false"><data key="t">home</data></edge></graph></graphml>""",
    "gephi.gexf": """<gexf xmlns="http://gexf.net/1.3"><graph defaultedgetype="directed"><nodes>
<node id="0" label="Ann Lee"/>
<node id="1" label="Zoë"/><node id="2" label="007"/><node id="3" label="Di"/></nodes><edges>
<edge source="0" target="1" weight="2.0" kind="work"/><edge source="1" target="2" kind="work"/>
<edge source="0" target="2" kind="home" type="undirected"/></edges></graph></gexf>""",
    "two.gml": """Creator "someone"\ngraph [ name "work" directed 1 # a comment
node [ id 1 label "Ann Lee" age 30 graphics [ x 1 ] ] node [ id 2 label "Zo&euml;" ] node [ id 3 label "007" ]
edge [ source 1 target 2 value 2 ] edge [ source 2 target 3 ] ]
graph [ name "home" node [ id 1 label "007" ] node [ id 2 label "Ann Lee" ] node [ id 3 label "Di" ]
edge [ source 1 target 2 ] ]""",
}
DL_HEAD = 'DL n=3, nm = 2 format = {}\nlabels:\n"Ann Lee", b, c\nmatrix labels:\nwork home\ndata:\n'
DL = {
    "full": DL_HEAD.format("fullmatrix") + "0 2 0 2 0\n1 0 1 0\n0 0 1\n0 0 0\n1 0 0\n",
    "upper half": DL_HEAD.format("upperhalf diagonal absent") + "2 0\n1\n0 1\n0\n",
    "lower half": DL_HEAD.format("lh") + "0\n2 0\n0 1 0\n0\n0 0\n1 0 0\n",
    "edge lists": DL_HEAD.format("edgelist1") + "1 2 2\n2,3\n!\n1 3\n",
    "edge array": DL_HEAD.format("edgearray1") + "1 2 2 0\n2 3 1 0\n1 3 0 1\n",
    "node lists": "dl n 3 nm 2 format=nodelist1\nlabels embedded\nlevel labels: work,home\ndata:\n"
    'b "Ann Lee" "Ann Lee" c\n|\nc "Ann Lee"\n',
    "embedded": 'dl n=3 nm=2\nlabels embedded\nmatrix labels:\nwork\nhome\ndata:\n"Ann Lee" b c\n'
    '"Ann Lee" 0 2 0\nb 2 0 1\nc 0 1 0\nc b "Ann Lee"\nb 0 0 0\nc 0 0 1\n"Ann Lee" 1 0 0\n',
}


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(
    "save",
    [str.encode, lambda x: x.replace("\n", "\r\n").encode("utf-8-sig"), lambda x: gzip.compress(x.encode("cp1252"))],
)
def test_every_format_gives_the_same_network(write, name, save):
    network = gcfm.read(write(save(FILES[name]), name))
    assert (named_edges(network), set(network.nodes)) == (EDGES, {"Ann Lee", "Zoë", "007", "Di"})
    if "age" in FILES[name]:
        assert network.attributes["age"][network.nodes.index("Ann Lee")] == 30


@pytest.mark.parametrize("form", DL)
def test_every_form_of_dl_gives_the_same_network(write, form):
    expected = {("work", frozenset(["Ann Lee", "b"])): 2, ("work", frozenset("bc")): 1}
    assert named_edges(gcfm.read(write(DL[form], "x.dat"))) == expected | {("home", frozenset(["Ann Lee", "c"])): 1}


def test_two_modes_are_all_nodes(write):
    dl = write("dl nr=1 nc=2\nrow labels:\na\ncol labels:\nx y\ndata:\n1 3\n", "x.dl")
    pajek = write("*Vertices 3 1\n1 a\n2 x\n3 y\n*Matrix\n1 3\n", "x.net")
    expected = {("x", frozenset("ax")): 1, ("x", frozenset("ay")): 3}
    assert named_edges(gcfm.read(dl)) == named_edges(gcfm.read(pajek)) == expected


def test_what_a_format_holds_beyond_edges_is_named(write, capsys):
    path = write(FILES["new.mpx"], "x.mpx")
    assert main(["info", str(path)]) == 0
    shown = capsys.readouterr().out
    for part in "partly directed", "direction: as the input states", "ignored: since", "node attributes: town, age":
        assert part in shown
    assert gcfm.read(path).attributes["town"][0] == "Oslo, Norway"
    assert gcfm.read(path, weight="since").layers[1].weight.tolist() == [2002]


LAUGHS = '<?xml version="1.0"?>\n<!DOCTYPE graphml [<!ENTITY a "ha"><!ENTITY b "&a;&a;">]>\n<graphml>&b;</graphml>'


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.net", "*Vertices 9999999999\n*Edges\n1 2\n", "line 1: 9,999,999,999 nodes are declared; the limit"),
        ("x.net", "*Vertices 2\n*Edges\n1 3\n", "line 3: found the vertex '3'; expected one of the 2"),
        ("x.net", "*Vertices 2\n*Arcs\n1 2 nan\n", "line 3: the weight is 'nan'"),
        ("x.net", "*Vertices 900000\n*Matrix\n0 1\n", "line 2: the matrix has 2 cells"),
        ("x.net", "*Intra\n1 1 2\n1 2\n", "line 3: found 2 fields; expected layer node node"),
        ("x.net", "*Intra\n" + "".join(f"{s} 1 2\n" for s in range(10_001)), "10,001 layers; the limit"),
        ("x.paj", "*Vertices 99\n*Vertices 999999\n", "line 2: 1,000,098 nodes are declared"),
        ("x.dl", "dl n=9999999999\ndata:\n0\n", "nodes are declared; the limit"),
        ("x.dl", "dl n=2 nm=9999999999\ndata:\n0\n", "layers; the limit"),
        ("x.dl", "dl n=900000\ndata:\n0 1\n", "line 3: the matrices end after 2 values"),
        ("x.dl", "dl n=2\ndata:\n0 1\nx 0\n", "line 4: the weight is 'x'"),
        ("x.mtx", "%%MatrixMarket matrix coordinate real general\n9 9 9999999999\n", "too short"),
        ("x.mpx", "#EDGES\na,b,x\na,b\n", "line 3: found 'a,b'; expected actor,actor,layer"),
        ("x.mpx", "#EDGES\na,b,x,5\n", "line 2: found 4 fields; expected 3"),
        ("x.mpx", "#LAYERS\nx,SIDEWAYS\n", "line 2: .* DIRECTED or UNDIRECTED"),
        ("x.graphml", LAUGHS, "line 2: the XML entity 'a' is declared"),
        ("x.graphml", FILES["igraph.graphml"][:-30], "line 9: this is not well-formed XML"),
        ("x.gexf", FILES["gephi.gexf"].replace("2.0", "much"), "line 4: .* weight 'much'"),
        ("x.gml", "graph [\nedge [ source 1 ]\n]", "line 2: this edge has no target"),
        ("x.gml", "graph [" + " a [" * 5000, "the file ends inside a"),
        ("x.mat", b"MATLAB 5.0" + bytes(200), "cannot read"),
    ],
    ids=lambda value: value[:32] if isinstance(value, str) else "",
)
def test_faults_and_limits_are_named(write, name, content, message):
    with pytest.raises(gcfm.InputError, match=message) as caught:
        gcfm.read(write(content, name))
    assert name in str(caught.value)


OTHERS = {
    "dl": DL["embedded"],
    "json": '{"nodes": [{"id": "a"}, {"id": 1}], "links": [{"source": "a", "target": 1, "key": 9, "value": 2}]}',
    "konect": "% bip posweighted\n% 2 2 2\n1 2 3 1300000000\n2 1 1 1300000009\n",
}


@pytest.mark.parametrize("content", [*FILES.values(), *OTHERS.values()], ids=[*FILES, *OTHERS])
@given(st.integers(0, 1000), st.integers(0, 9), st.text('0 9-,"*#\n[', max_size=2))
def test_a_damaged_file_gives_a_network_or_our_own_error(content, at, length, new):
    at %= len(content)
    with contextlib.suppress(gcfm.InputError):
        network = gcfm.read(io.StringIO(content[:at] + new + content[at + length :]))
        assert all(np.isfinite(layer.weight).all() for layer in network.layers)


@pytest.mark.parametrize("name", FORMATS)
def test_the_functions_that_a_format_names_exist(name):
    format = FORMATS[name]
    functions = [format.function(function) for function in (format.read, format.write, format.test) if function]
    assert functions
    assert all(map(callable, functions))


def test_the_docstring_of_read_lists_the_formats():
    assert f"One of {', '.join(INPUT_FORMATS[:-1])} and {INPUT_FORMATS[-1]}." in " ".join(gcfm.read.__doc__.split())


GEXF = """<gexf><graph mode="dynamic"><attributes class="edge" mode="dynamic">
<attribute id="0" title="{}"/></attributes>
<edges><edge source="a" target="b"><attvalues><attvalue for="0" value="{}" start="1" end="2"/>
<attvalue for="0" value="{}" start="3" end="4"/></attvalues></edge></edges></graph></gexf>"""
YED = '<node id="n{}"><data key="d"><y:NodeLabel>{}<y:LabelModel><y:Smart/></y:LabelModel></y:NodeLabel></data></node>'
AB = frozenset("ab")


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (GEXF.format("weight", 5, 0), {}, {("x", AB): 5}),
        (GEXF.format("weight", 5, 2), {"window": 1}, {("1", AB): 5, ("3", AB): 2}),
        (GEXF.format("layer", "work", "home"), {}, {("work", AB): 1, ("home", AB): 1}),
        (GEXF.format("colour", "red", "blue"), {}, {("x", AB): 1}),
        (
            f"<graphml><graph>{YED.format(0, 'a')}{YED.format(1, 'b')}"
            '<edge source="n0" target="n1"/></graph></graphml>',
            {},
            {("x", AB): 1},
        ),
        ("dl n=3\nrow labels:\na,c,b\ncolumn labels:\nB,C,A\ndata:\n1 0 0\n0 0 0\n0 0 1\n", {}, {("x", AB): 1}),
        ("dl n=2 format=edgelist1\nlabels embedded\ndata:\na b\nA B\n", {}, {("x", AB): 2}),
        ("#LAYERS\nw,LOOPS,DIRECTED\n#EDGES\na,b,w\n", {}, {("w", ("a", "b")): 1}),
        ("#LAYERS\nw,LOOPS\n#EDGES\na,b,w\n", {}, {("w", AB): 1}),
        ("*vertices 2\n1 a\n2 b\n*edges\n1 2 1.0 layer v\n1 2 2.0 layer w\n", {}, {("v", AB): 1, ("w", AB): 2}),
        ("*Vertices 2\n1 0.1 0.2 0.5\n2 0.3 0.4 0.5\n*Edges\n1 2\n", {}, {("x", frozenset("12")): 1}),
    ],
    ids=lambda value: value[:32] if isinstance(value, str) else "",
)
def test_the_corners_of_the_specifications(write, content, options, expected):
    assert named_edges(gcfm.read(write(content, "x.txt"), **options)) == expected

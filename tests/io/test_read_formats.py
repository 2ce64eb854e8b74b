"""The field's own formats, in small files that hold what real ones vary in."""

import contextlib
import gzip
import io

import numpy as np
import pytest
import scipy.io
import scipy.sparse as sp
from hypothesis import given
from hypothesis import strategies as st
from networks import named_edges

import gcfm
from gcfm.cli import main
from gcfm.core import limits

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


@pytest.mark.parametrize("heading", ['*Matrix :{} "{}"', "*Matrix {}: {}", '*Matrix "{1}"'])
def test_every_way_to_name_a_relation_in_pajek(write, heading):
    blocks = (f"{heading.format(*relation)}\n0 1\n1 0\n" for relation in [(1, "work"), (2, "at home")])
    assert gcfm.read(write("*Vertices 2\n" + "".join(blocks), "x.net")).layer_names == ("work", "at home")


def test_nodes_that_share_a_label_stay_apart(write):
    assert gcfm.read(write("*Vertices 3\n1 a\n2 a\n*Edges\n1 2\n", "x.net")).nodes == ("a (1)", "a (2)", "3")


def test_infomap_links_are_arcs_if_any_pair_is_listed_both_ways(write):
    assert [gcfm.read(write(f"*Intra\n1 1 2\n{more}", "x.net")).directed for more in ("2 2 1", "1 2 1")] == [
        False,
        True,
    ]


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


A, B = np.array([[0, 2, 0], [2, 0, 0], [0, 0, 0.0]]), np.array([[0, 0, 1], [0, 0, 1], [1, 1, 0.0]])


def cell(*items):
    array = np.empty(len(items), object)
    for at, item in enumerate(items):
        array[at] = item
    return array


@pytest.mark.parametrize(
    "variables",
    [
        {"work": A, "home": sp.csc_array(B), "features": np.ones((3, 5))},
        {"stack": np.stack([A, B], axis=2), "gamma": 1.0},
        {"layers": cell(sp.csc_array(A), B.astype(bool)), "other": np.ones((4, 4))},
        {"data": {"work": A, "home": B}},
    ],
)
def test_matlab_layers_are_found_wherever_they_lie(tmp_path, variables):
    extra = {"names": cell("Ann", "Zoë", "007"), "age": [30, 40, 50]}
    scipy.io.savemat(tmp_path / "x.mat", variables | extra, do_compression=True)
    network = gcfm.read(tmp_path / "x.mat")
    np.testing.assert_array_equal([network.adjacency(s).toarray() for s in range(network.n_layers)], [A, B])
    assert (network.nodes, network.attributes["age"].tolist()) == (("Ann", "Zoë", "007"), [30, 40, 50])


def test_matlab_matrices_of_two_sizes_need_a_choice(tmp_path):
    scipy.io.savemat(tmp_path / "x.mat", {"A": A, "C": np.ones((4, 4))})
    with pytest.raises(gcfm.InputError, match="--layers"):
        gcfm.read(tmp_path / "x.mat")
    assert gcfm.read(tmp_path / "x.mat", layers="C").n_nodes == 4


def test_matlab_v73_is_stored_transposed_and_leads_to_no_other_file(tmp_path):
    h5py = pytest.importorskip("h5py")
    arcs = np.triu(B)
    with h5py.File(tmp_path / "other.h5", "w") as file:
        file["secret"] = A
    with h5py.File(tmp_path / "x.mat", "w", userblock_size=512) as file:
        file["dense"] = arcs.T
        sparse, matrix = file.create_group("#refs#/a"), sp.csc_array(arcs)
        sparse.attrs["MATLAB_sparse"] = 3
        sparse["data"], sparse["ir"], sparse["jc"] = matrix.data, matrix.indices, matrix.indptr
        file.create_dataset("cell", data=[[sparse.ref]], dtype=h5py.ref_dtype)
        file["link"] = h5py.ExternalLink(tmp_path / "other.h5", "secret")
    network = gcfm.read(tmp_path / "x.mat", directed=True)
    assert network.layer_names == ("cell{1}", "dense")
    np.testing.assert_array_equal([network.adjacency(s).toarray() for s in range(2)], [arcs, arcs])


def test_files_of_numpy_and_scipy_run_no_code(tmp_path):
    np.save(tmp_path / "stack.npy", np.stack([A, B]))
    sp.save_npz(tmp_path / "one.npz", sp.csr_array(B))
    assert gcfm.read([tmp_path / "stack.npy", tmp_path / "one.npz"]).n_edges == 5
    np.save(tmp_path / "pickled.npy", cell(A, B))
    with pytest.raises(gcfm.InputError, match="pickle"):
        gcfm.read(tmp_path / "pickled.npy")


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
    ids=lambda value: str(value)[:30],
)
def test_faults_and_limits_are_named(write, name, content, message):
    with pytest.raises(gcfm.InputError, match=message) as caught:
        gcfm.read(write(content, name))
    assert name in str(caught.value)


def test_a_file_that_unpacks_beyond_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(gcfm.InputError, match="unpacks to more than"):
        gcfm.read(write(gzip.compress(b"a,b\n" * 2_000_000)))


@pytest.mark.parametrize("content", [*FILES.values(), DL["embedded"]], ids=[*FILES, "dl"])
@given(st.integers(0, 1000), st.integers(0, 9), st.text('0 9-,"*#\n[', max_size=2))
def test_a_damaged_file_gives_a_network_or_our_own_error(content, at, length, new):
    at %= len(content)
    with contextlib.suppress(gcfm.InputError):
        network = gcfm.read(io.StringIO(content[:at] + new + content[at + length :]))
        assert all(np.isfinite(layer.weight).all() for layer in network.layers)


def test_a_matlab_file_that_crashes_scipy_is_refused(write):
    scipy.io.savemat(saved := io.BytesIO(), {"A": np.eye(3)})
    data = bytearray(saved.getvalue())
    data[-80] = 14  # the type of the nine numbers
    with pytest.raises(gcfm.InputError, match=r"cannot read .* as a MATLAB file"):
        gcfm.read(write(bytes(data), "x.mat"))

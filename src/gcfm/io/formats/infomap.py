"""Infomap's multilayer format."""

import json
import re

import numpy as np
import pyarrow as pa

from gcfm.core.multiplex import Multiplex
from gcfm.errors import OutputError
from gcfm.io.formats.pajek import read_kinds, write_kinds, write_vertices
from gcfm.io.input_file import InputFile
from gcfm.io.names import distinct_names
from gcfm.io.output_file import NetworkColumns, OutputFile
from gcfm.io.raw_network import ROWS_AND_COLUMNS, EdgeCollector, RawNetwork
from gcfm.io.read_options import ReadOptions

# For each section of links: its fields, and where the two layers and the two nodes are among them.
_LINKS = {
    "multilayer": ("layer node layer node", (0, 2, 1, 3)),
    "multiplex": ("layer node layer node", (0, 2, 1, 3)),
    "intra": ("layer node node", (0, 0, 1, 2)),
    "inter": ("layer node layer", (0, 2, 1, 1)),
}
_ONE_LAYER = ("links", "edges", "arcs", "bipartite")
# The format has no place for a layer's name and direction, so gcfm writes them in comments.
_LAYER = re.compile(r'# layer (\d{1,18}) (".*") (directed|undirected)')


def read_infomap(file: InputFile, options: ReadOptions) -> RawNetwork:
    """The format does not state direction. Its links are arcs if any pair is listed both ways."""
    found = EdgeCollector(file.label)
    labels: dict[int, str] = {}
    described: dict[int, tuple[str, bool]] = {}
    section, second_mode = "links", None
    for line, text in file.lines():
        if text[0] in "#%":
            if comment := _LAYER.fullmatch(text):
                with file.parsing(f"{{}}, line {line}: the layer's name is not a JSON string"):
                    described[found.layer(str(int(comment[1])))] = json.loads(comment[2]), comment[3] == "directed"
        elif text[0] == "*":
            section = (text[1:].split() or [""])[0].lower()
            if section not in (*_LINKS, *_ONE_LAYER, "vertices", "nodes"):
                expected = "expected *Vertices, *Multilayer, *Intra, *Inter or *Links"
                raise file.fault(line, f"found the heading {text[:80]!r}; {expected}")
            if section == "bipartite":
                second_mode = file.whole(line, text.split()[-1], "first id of the second kind of node")
        elif section in ("vertices", "nodes"):
            own, *rest = text.split(None, 1)
            name = rest[0] if rest else ""
            name = name[name.find('"') + 1 : name.rfind('"')] if name.count('"') > 1 else (name.split() or [""])[0]
            labels[found.node(str(file.whole(line, own, "node's id")))] = name
        else:
            _link(file, line, text.partition("#")[0].split(), section, found)

    raw = found.raw_network()
    if second_mode is not None:
        raw.kinds = np.array([ROWS_AND_COLUMNS[int(str(own)) >= second_mode] for own in raw.nodes], object)
    read_kinds(file, raw)
    raw.name_nodes([labels.get(at) for at in range(len(raw.nodes))])
    raw.layers = distinct_names([described.get(at, [None])[0] for at in range(len(raw.layers))], raw.layers)
    if not described and _lists_a_pair_both_ways(raw):
        raw.directed = dict.fromkeys(range(len(raw.layers)), True)
        raw.why_directed = "Infomap's format does not state it, and some pairs are listed both ways"
    raw.directed |= {at: way for at, (_, way) in described.items()}
    if not described:
        raw.sort_layers()
    return raw


def _lists_a_pair_both_ways(raw: RawNetwork) -> bool:
    within = slice(None) if raw.target_layer is None else raw.layer == raw.target_layer
    rows = raw.source[within], raw.target[within], raw.layer[within]
    arcs, edges = (Multiplex.from_edges(range(len(raw.nodes)), raw.layers, *rows, directed=x) for x in (True, False))
    return arcs.n_edges > edges.n_edges


def _link(file: InputFile, line: int, fields: list[str], section: str, found: EdgeCollector) -> None:
    form, places = _LINKS.get(section, ("node node", None))
    width = form.count(" ") + 1
    if not width <= len(fields) <= width + 1:
        raise file.fault(line, f"found {len(fields)} fields; expected {form}, and perhaps a weight")
    ids = [x if x.isdecimal() and x[0] != "0" else str(file.whole(line, x, "id")) for x in fields[:width]]
    layer, other, source, target = (file.stem, file.stem, *ids) if places is None else [ids[at] for at in places]
    weight = file.weight(line, fields[width]) if len(fields) > width else 1.0
    found.add(found.node(source), found.node(target), found.layer(layer), weight)
    if other != layer:
        found.end_in(found.layer(other))


def write_infomap(out: OutputFile) -> None:
    """The format has no place for a layer's name or direction, so these stand in comments, which gcfm reads."""
    graph = NetworkColumns(out)
    network = graph.network
    if graph.weight.to_numpy().min(initial=0) < 0:
        raise OutputError("Infomap's format cannot hold negative weights; .csv, .mpx and .graphml can")
    for s, layer in enumerate(network.layers, 1):
        out.write_text(f"# layer {s} {json.dumps(layer.name)} {'directed' if layer.directed else 'undirected'}")
    write_kinds(out, network, "#")
    write_vertices(out, graph.nodes)
    out.write_text("*Multilayer" if network.crossings else "*Intra")
    for s, layer in enumerate(network.layers, 1):
        # Infomap has one direction for all layers.
        for u, v in [(layer.source, layer.target), (layer.target, layer.source)][
            : 1 + (graph.mixed and not layer.directed)
        ]:
            second = f" {s} " if network.crossings else " "
            out.write_lines(f"{s} ", pa.array(u + 1), second, pa.array(v + 1), " ", pa.array(layer.weight), "\n")
    if x := network.crossings:
        ends = (pa.array(ids + 1) for ids in (x.source_layer, x.source, x.target_layer, x.target))
        out.write_lines(*(part for ids in ends for part in (ids, " ")), pa.array(x.weight), "\n")
    if network.directed:
        out.note("Infomap takes direction from its options and not from the file, so run it with --directed")
    graph.note_attributes()

"""GraphML and GEXF, the formats of Gephi, Cytoscape, NetworkX and igraph."""

import json
import re
from dataclasses import dataclass, field
from xml.parsers import expat

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gcfm.common import palette
from gcfm.io.input_file import InputFile
from gcfm.io.names import key as plain_key, noted
from gcfm.io.output_file import ArrowColumns, NetworkColumns, OutputFile, check_names, is_text, optional, spelled, texts
from gcfm.io.property_graph import REQUIRED, PropertyGraph, read_graphs
from gcfm.io.raw_network import RawNetwork
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.column_names import DIRECTIONS, ROLES, is_amount, is_distance

_OTHER_ENCODING = re.compile(rb"<\?xml[^>]*encoding\s*=\s*.(?!utf)\w", re.IGNORECASE)
# Parsers turn a bare tab or line break in an attribute into a space.
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
)
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'


def read_graphml(file: InputFile, options: ReadOptions) -> RawNetwork:
    """Each graph at the top is a layer, unless its edges name theirs. Nested graphs belong to the one around them."""
    return read_graphs(_XmlParser(file, "graphml", options).parse(), file, options)


def read_gexf(file: InputFile, options: ReadOptions) -> RawNetwork:
    """A dynamic graph is read as all that it ever holds. The time of an edge is that at which it starts."""
    return read_graphs(_XmlParser(file, "gexf", options).parse(), file, options)


@dataclass(slots=True)
class _Element:
    """A graph, a node or an edge whose end tag is yet to come, with the attributes of its tag and its own values."""

    tag: str
    own: dict[str, str]
    line: int
    values: dict[str, str]
    # In GEXF, the times at which it starts to exist, and the values that it has from each time on.
    starts: list[str] = field(default_factory=list)
    changes: dict[str, dict[str, str]] = field(default_factory=dict)


class _XmlParser:
    """Reads either format as a stream. Entities are refused, so nothing expands and nothing is fetched."""

    def __init__(self, file: InputFile, root: str, options: ReadOptions) -> None:
        self.file, self.root, self.options = file, root, options
        self.last_tag = ""
        self.graphs: list[PropertyGraph] = []
        self.open: list[_Element] = []
        self.text: list[str] = []
        self.titles: dict[tuple[str, str], str] = {}  # by the element's tag and the attribute's id
        self.defaults: dict[str, dict[str, str]] = {"graph": {}, "node": {}, "edge": {}}
        self.text_attributes: set[str] = set()
        self.declaring: list[tuple[str, str]] = []  # the tags and the title of the last attribute declared
        self.key, self.kind = "", "node"  # of the last <data> in GraphML, and the last <attributes> in GEXF
        self.edge_ids: list[str] = []
        self.n_hyperedges = 0
        self.own_encoding = bool(_OTHER_ENCODING.match(file.data[:200]))
        self.expat = expat.ParserCreate(None if self.own_encoding else "utf-8")

    def parse(self) -> list[PropertyGraph]:
        self.expat.buffer_text = True
        self.expat.StartElementHandler = self._on_root
        self.expat.EndElementHandler = self._on_end
        self.expat.CharacterDataHandler = self.text.append
        self.expat.EntityDeclHandler = self._on_entity
        try:
            self.expat.Parse(self.file.data if self.own_encoding else self.file.utf8, True)
        except expat.ExpatError as error:
            raise self.file.fault(
                error.lineno, f"this is not well-formed XML: {expat.ErrorString(error.code)}"
            ) from None
        except (LookupError, ValueError) as error:
            if type(error) not in (LookupError, ValueError, UnicodeError):
                raise
            raise self.file.fault(1, f"cannot read the encoding that is declared here: {error}") from None
        return self.graphs

    def _on_entity(self, name: str, *_: object) -> None:
        raise self.file.fault(self.expat.CurrentLineNumber, f"the XML entity {name!r} is declared; the limit is none")

    def _on_root(self, tag: str, own: dict[str, str]) -> None:
        if tag.rpartition(":")[2] != self.root:
            raise self.file.fault(self.expat.CurrentLineNumber, f"found <{tag}>; expected <{self.root}>")
        self.expat.StartElementHandler = self._on_start

    def _on_start(self, tag: str, own: dict[str, str]) -> None:
        if self.last_tag == "NodeLabel":  # In yEd's files, other elements may follow the text.
            self._set_label()
        self.text.clear()
        self.last_tag = tag = tag.rpartition(":")[2]
        if tag in self.defaults:
            self._open(tag, own, self.expat.CurrentLineNumber)
        elif self.root == "graphml":
            if tag == "data":
                self.key = own.get("key", "")
            elif tag == "key":
                tags = list(self.defaults) if own.get("for", "all") == "all" else [own["for"]]
                self._declare(tags, own.get("id", ""), own.get("attr.name"), own.get("attr.type"))
            elif tag == "hyperedge":
                self.n_hyperedges += 1
        elif tag == "attvalue":
            self._set_value(own.get("for", own.get("id", "")), own.get("value", ""), _start(own))
        elif tag == "spell" and self.open:
            self.open[-1].starts.append(_start(own))
        elif tag == "attributes":
            self.kind = own.get("class", "node")
        elif tag == "attribute":
            self._declare([self.kind], own.get("id", ""), own.get("title"), own.get("type"))

    def _on_end(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag in self.defaults:
            self._close(self.open.pop(), self.graphs[-1])
        elif tag == "default":
            for owner, title in self.declaring:
                self.defaults[owner][title] = "".join(self.text).strip()
        elif self.root == "graphml" and (text := "".join(self.text)).strip():
            if tag == "data":
                self._set_value(self.key, text.strip() if text[0] == "\n" else text)
            elif tag == "NodeLabel":
                self._set_label()
        self.text.clear()
        self.last_tag = ""

    def _set_label(self) -> None:
        if self.open and (text := "".join(self.text).strip()):
            self.open[-1].values.setdefault("label", text)

    def _declare(self, tags: list[str], key: str, title: str | None, type: str | None) -> None:
        title = key if title is None else title
        self.declaring = [(tag, title) for tag in tags if tag in self.defaults]
        self.titles |= {(tag, key): title for tag in tags}
        if type == "string" and "node" in tags:
            self.text_attributes.add(title)

    def _set_value(self, key: str, value: str, start: str = "") -> None:
        if not self.open:
            return
        element = self.open[-1]
        title = self.titles.get((element.tag, key), key)
        if element.tag == "edge" and (start or title in element.values) and self._has_role(title):
            if title in element.values and not element.changes:  # the value that it had from the beginning
                element.changes[""] = {title: element.values[title]}
            element.changes.setdefault(start, {})[title] = value
            element.values.setdefault(title, value)
        else:
            element.values[title] = value

    def _has_role(self, title: str) -> bool:
        named = map(plain_key, self.options.named.values())
        return plain_key(title) in (*ROLES["layer"], *ROLES["weight"], *named) or is_amount(title) or is_distance(title)

    def _open(self, tag: str, own: dict[str, str], line: int) -> None:
        if tag == "graph" and not self.open:
            stated = own.get("edgedefault", "") if self.root == "graphml" else own.get("defaultedgetype", "undirected")
            way = DIRECTIONS.get(stated.lower())
            self.graphs.append(PropertyGraph(self.file.label, own.get("id", ""), way))
            self.graphs[-1].text_attributes = self.text_attributes
        elif not self.open:
            raise self.file.fault(line, f"found <{tag}> outside any <graph>")
        for name in REQUIRED.get(tag, ()):
            if not own.get(name):
                raise self.file.fault(line, f"this <{tag}> has no {name}")
        self.open.append(_Element(tag, own, line, {}))

    def _close(self, element: _Element, graph: PropertyGraph) -> None:
        tag, own, line = element.tag, element.own, element.line
        values = self.defaults[tag] | element.values
        if tag == "node":
            graph.add_node(own["id"], ({"label": own["label"]} if "label" in own else {}) | values)
        elif tag == "edge" and self.root == "graphml":
            self.edge_ids.append(own.get("id", ""))
            graph.add_edge(own["source"], own["target"], values, DIRECTIONS.get(own.get("directed", "").lower()), line)
        elif tag == "edge":
            values = {name: own[name] for name in ("weight", "kind", "label") if name in own} | values
            if values.get("kind") == values.get("layer"):
                values.pop("kind", None)
            # An edge whose weight or layer changes is a row for each state. Its spells count only for windows.
            starts = element.starts[: None if self.options.window is not None else 1] or [_start(own)]
            for start, changed in (element.changes or {start: {} for start in starts}).items():
                values |= changed
                timed = {"start": start or starts[0]} | values
                graph.add_edge(own["source"], own["target"], timed, DIRECTIONS.get(own.get("type", "").lower()), line)
        elif self.root == "graphml" and not self.open:
            graph.layers = _layer_list(values.get("layers", ""))
            graph.both_ways = _layer_list(values.get("undirected_layers", "")) or []
            # NetworkX writes the keys of a multigraph as ids, which then repeat.
            ids = set(self.edge_ids)
            if len(ids) < len(self.edge_ids) and all(ids):
                graph.add_edge_attribute("key", self.edge_ids)
            graph.notes += noted("hyperedges set aside", self.n_hyperedges)
            self.edge_ids, self.n_hyperedges = [], 0


def _start(own: dict[str, str]) -> str:
    return own.get("start") or own.get("timestamp") or own.get("startopen", "")


def _layer_list(text: str) -> list[str] | None:
    try:
        names = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return names if isinstance(names, list) and all(isinstance(name, str) for name in names) else None


def write_graphml(out: OutputFile) -> None:
    """NetworkX and igraph know one direction for a graph. So beside directed layers, an undirected edge is two arcs."""
    graph = NetworkColumns(out)
    nodes, layers, attributes = _escaped_columns(graph, out)
    lists = {"layers": graph.network.layer_names}
    if graph.mixed:
        lists["undirected_layers"] = tuple(layer.name for layer in graph.network.layers if not layer.directed)
    out.write_text(
        _DECLARATION,
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        *(f'<key id="{name}" for="graph" attr.name="{name}" attr.type="string"/>' for name in lists),
        *(f'<key id="{key}" for="node" attr.name="{name}" attr.type="{kind}"/>' for key, name, kind, _ in attributes),
        *(f'<key id="{name}" for="edge" attr.name="{name}" attr.type="string"/>' for name in layers),
        '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>',
        f'<graph edgedefault="{_default_direction(graph)}">',
        *(f'<data key="{name}">{_escaped(json.dumps(x, ensure_ascii=False))}</data>' for name, x in lists.items()),
    )
    data = [optional(f'<data key="{key}">', values, "</data>") for key, _, _, values in attributes]
    out.write_lines('<node id="', nodes, '">', *data, "</node>\n")
    source, target = nodes.take(graph.source), nodes.take(graph.target)
    data = [
        optional(f'<data key="{name}">', values, "</data>")
        for name, values in (layers | {"weight": graph.weight}).items()
    ]
    out.write_lines('<edge source="', source, '" target="', target, '">', *data, "</edge>\n")
    if graph.mixed:
        source, target, *data = (column.filter(_is_undirected(graph)) for column in (source, target, *data))
        out.write_lines('<edge source="', target, '" target="', source, '">', *data, "</edge>\n")
    out.write_text("</graph>", "</graphml>")


def write_gexf(out: OutputFile) -> None:
    """An edge's layer is also its `kind`, which keeps Gephi from merging the edges that two nodes have."""
    graph = NetworkColumns(out)
    nodes, layers, attributes = _escaped_columns(graph, out)
    out.write_text(
        _DECLARATION,
        '<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz" version="1.3">',
        f'<graph defaultedgetype="{_default_direction(graph)}" mode="static">',
        '<attributes class="node">',
        *(f'<attribute id="{key}" title="{name}" type="{kind}"/>' for key, name, kind, _ in attributes),
        "</attributes>",
        '<attributes class="edge">',
        *(f'<attribute id="{name}" title="{name}" type="string"/>' for name in layers),
        "</attributes>",
        "<nodes>",
    )
    data = [optional(f'<attvalue for="{key}" value="', values, '"/>') for key, _, _, values in attributes]
    opening = '<node id="', nodes, '" label="', nodes, '"><attvalues>'
    out.write_lines(*opening, *data, "</attvalues>", _colours(graph), "</node>\n")
    out.write_text("</nodes>", "<edges>")
    source, target = nodes.take(graph.source), nodes.take(graph.target)
    # NetworkX refuses an undirected edge in a directed graph, and takes a mutual one.
    direction = texts(["", ' type="mutual"'], _is_undirected(graph).view(np.int8)) if graph.mixed else ""
    ends = '<edge id="', pa.array(np.arange(len(source))), '" source="', source, '" target="', target, '"', direction
    data = [optional(f'<attvalue for="{name}" value="', values, '"/>') for name, values in layers.items()]
    facts = ' weight="', graph.weight, '" kind="', layers["layer"], '"><attvalues>'
    out.write_lines(*ends, *facts, *data, "</attvalues></edge>\n")
    graph.note_order()
    out.write_text("</edges>", "</graph>", "</gexf>")
    if empty := sum(layer.n_edges == 0 for layer in graph.network.layers):
        out.note(f"layers with no edge are left out: {empty:,}; .graphml keeps them")


def _escaped_columns(graph: NetworkColumns, out: OutputFile) -> tuple[pa.Array, ArrowColumns, list[tuple]]:
    """Each node's name, each edge's layers, and each node attribute's key, name, type and values."""
    check_names(out.name_rule, texts(graph.attributes), *graph.attributes.values())
    attributes = []
    for at, (name, values) in enumerate(graph.attributes.items()):
        kind = "string" if is_text(values) else "long" if pa.types.is_integer(values.type) else "double"
        attributes.append((f"n{at}", _escaped(name), kind, spelled(values, _escaped)))
    names = spelled(graph.layers, _escaped)
    layers = {"layer": names.take(graph.layer)}
    if graph.target_layer is not None:
        layers["target_layer"] = names.take(pa.array(graph.target_layer, mask=graph.target_layer == graph.layer))
    return spelled(graph.nodes, _escaped), layers, attributes


def _is_undirected(graph: NetworkColumns) -> NDArray[np.bool_]:
    """For each edge of a partly directed network. Those between layers are arcs."""
    undirected = np.array([not layer.directed for layer in graph.network.layers])[graph.layer]
    undirected[graph.network.n_edges :] = False
    return undirected


def _colours(graph: NetworkColumns) -> pa.Array | str:
    if graph.labels is None:
        return ""
    colours = (bytes.fromhex(palette.colour(c)[1:]) for c in range(-1, graph.labels.max() + 1))
    return texts((f'<viz:color r="{r}" g="{g}" b="{b}"/>' for r, g, b in colours), graph.labels + 1)


def _default_direction(graph: NetworkColumns) -> str:
    return "directed" if graph.network.directed else "undirected"


def _escaped(text: str) -> str:
    return text.translate(_ESCAPES)

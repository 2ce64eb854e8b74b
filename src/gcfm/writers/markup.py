"""GraphML and GEXF, for Gephi, Cytoscape, NetworkX and igraph: each node once, and each edge with its layer."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import BinaryIO

import numpy as np
import pyarrow as pa

from gcfm.common import palette
from gcfm.writers.columns import Column, Note, is_text, optional, spelled, texts, write_lines, write_text
from gcfm.writers.graph import Graph
from gcfm.writers.names import check_names

# Parsers turn a bare tab or line break in an attribute into a space.
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
)
_DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'


def write_graphml(graph: Graph, file: BinaryIO, note: Note) -> None:
    nodes, layers = _names(graph)
    attributes = list(_attributes(graph))
    write_text(
        file,
        _DECLARATION,
        '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">',
        '<key id="layers" for="graph" attr.name="layers" attr.type="string"/>',
        *(f'<key id="{key}" for="node" attr.name="{name}" attr.type="{kind}"/>' for key, name, kind, _ in attributes),
        '<key id="layer" for="edge" attr.name="layer" attr.type="string"/>',
        '<key id="weight" for="edge" attr.name="weight" attr.type="double"/>',
        f'<graph edgedefault="{_default_direction(graph)}">',
        f'<data key="layers">{_escaped(json.dumps(graph.network.layer_names, ensure_ascii=False))}</data>',
    )
    data = [optional(f'<data key="{key}">', values, "</data>") for key, _, _, values in attributes]
    write_lines(file, '<node id="', nodes, '">', *data, "</node>\n")
    source, target = graph.ends(nodes)
    direction = graph.by_direction("", ' directed="false"') if graph.mixed else ""
    opening = '<edge source="', source, '" target="', target, '"', direction
    layer, weight = ('><data key="layer">', layers), ('</data><data key="weight">', graph.weight)
    write_lines(file, *opening, *layer, *weight, "</data></edge>\n")
    write_text(file, "</graph>", "</graphml>")


def write_gexf(graph: Graph, file: BinaryIO, note: Note) -> None:
    """An edge's layer is also its `kind`, which keeps Gephi from merging the edges that two nodes have."""
    nodes, layers = _names(graph)
    attributes = list(_attributes(graph))
    write_text(
        file,
        _DECLARATION,
        '<gexf xmlns="http://gexf.net/1.3" xmlns:viz="http://gexf.net/1.3/viz" version="1.3">',
        f'<graph defaultedgetype="{_default_direction(graph)}" mode="static">',
        '<attributes class="node">',
        *(f'<attribute id="{key}" title="{name}" type="{kind}"/>' for key, name, kind, _ in attributes),
        "</attributes>",
        '<attributes class="edge"><attribute id="layer" title="layer" type="string"/></attributes>',
        "<nodes>",
    )
    data = [optional(f'<attvalue for="{key}" value="', values, '"/>') for key, _, _, values in attributes]
    opening = '<node id="', nodes, '" label="', nodes, '"><attvalues>'
    write_lines(file, *opening, *data, "</attvalues>", _colours(graph), "</node>\n")
    write_text(file, "</nodes>", "<edges>")
    source, target = graph.ends(nodes)
    direction = graph.by_direction("", ' type="undirected"') if graph.mixed else ""
    ends = '<edge id="', pa.array(np.arange(len(source))), '" source="', source, '" target="', target, '"', direction
    facts = ' weight="', graph.weight, '" kind="', layers, '"><attvalues><attvalue for="layer" value="', layers
    write_lines(file, *ends, *facts, '"/></attvalues></edge>\n')
    write_text(file, "</edges>", "</graph>", "</gexf>")
    if empty := sum(layer.n_edges == 0 for layer in graph.network.layers):
        note(f"layers with no edge are left out: {empty:,}; .graphml keeps them")


def _names(graph: Graph) -> tuple[Column, Column]:
    """Each node's name and each edge's layer, escaped."""
    return spelled(graph.nodes, _escaped), spelled(graph.layers, _escaped).take(graph.layer)


def _attributes(graph: Graph) -> Iterator[tuple[str, str, str, Column]]:
    """Each node attribute's key, escaped name, type and escaped values."""
    check_names("graphml", texts(graph.attributes), *graph.attributes.values())
    for at, (name, values) in enumerate(graph.attributes.items()):
        kind = "string" if is_text(values) else "long" if pa.types.is_integer(values.type) else "double"
        yield f"n{at}", _escaped(name), kind, spelled(values, _escaped)


def _colours(graph: Graph) -> Column | str:
    if graph.labels is None:
        return ""
    colours = (bytes.fromhex(palette.colour(c)[1:]) for c in range(-1, graph.labels.max() + 1))
    return texts((f'<viz:color r="{r}" g="{g}" b="{b}"/>' for r, g, b in colours), graph.labels + 1)


def _default_direction(graph: Graph) -> str:
    return "directed" if graph.network.directed else "undirected"


def _escaped(text: str) -> str:
    return text.translate(_ESCAPES)

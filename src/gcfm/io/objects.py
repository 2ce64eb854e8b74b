"""Networks in memory. They are known by what they can do, so that none of their packages is imported."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from gcfm.errors import InputError
from gcfm.io.adjacency import from_matrices, layers_of
from gcfm.io.edge_indices import read_if_edge_indices
from gcfm.io.formats.node_link import is_node_link, node_link_graph
from gcfm.io.input_file import is_path
from gcfm.io.joining import join
from gcfm.io.names import are_integers, as_text
from gcfm.io.paths import read_paths
from gcfm.io.property_graph import PropertyGraph
from gcfm.io.raw_network import RawNetwork
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.column_names import are_two_kinds, end_pairs, is_edge_header
from gcfm.io.tables.column_orders import are_layers
from gcfm.io.tables.containers import frame_table, is_frame
from gcfm.io.tables.edge_table import read_table
from gcfm.io.times import are_times

_EXPECTED = "expected a path, a data frame, a graph, a matrix, or a list or dict of them"
_ROW = ("source", "target", "layer", "weight")


def _is_file(source: Any) -> bool:
    return is_path(source) or (hasattr(source, "read") and not hasattr(source, "shape"))


def read_object(source: Any, options: ReadOptions) -> RawNetwork:
    if _is_file(source):
        return read_paths([source], options)
    if (raw := _read_whole(source, "0", options)) is not None:
        return raw
    if isinstance(source, Mapping):
        raw = _read_layers({str(name): layer for name, layer in source.items()}, options)
        raw.numbered_layers |= are_integers(source) and raw.layers == list(map(str, source))
        return raw
    if hasattr(source, "shape"):
        source = layers_of(source) if len(source.shape) == 3 else [source]
    if not isinstance(source, list | tuple):
        raise InputError(f"cannot read a {type(source).__name__}; {_EXPECTED}")
    if source and all(map(_is_file, source)):
        return read_paths(source, options)
    return _read_layers({str(at): layer for at, layer in enumerate(source)}, options)


def _read_whole(source: Any, name: str, options: ReadOptions) -> RawNetwork | None:
    """One object that holds edges, or None if this is something else."""
    label = f"layer {name!r}" if options.one_layer else ""
    if is_frame(source):
        return read_table(frame_table(source, label or "the data frame", name), options)
    if hasattr(source, "is_multigraph"):
        return _networkx(source, label or "the graph", name).raw_network(options, use_labels=False)
    if hasattr(source, "get_edgelist"):
        return _igraph(source, label or "the graph", name, options)
    if raw := read_if_edge_indices(source, name, options):
        return raw
    if is_node_link(source):
        return node_link_graph(source, label or "the graph", name, in_file=False).raw_network(options, use_labels=False)
    if isinstance(source, Mapping) and isinstance(source, Set):  # the edges of a NetworkX graph
        source = [(*edge, values) for edge, values in source.items() if isinstance(edge, tuple)]
    if isinstance(source, Mapping):
        is_table = _are_columns(source, options)
        return read_table(frame_table(source, label or "the columns", name), options) if is_table else None
    if isinstance(source, Iterable) and not hasattr(source, "shape"):
        rows = source if isinstance(source, list | tuple) else list(source)
        if rows and all(map(_is_row, rows)):
            return _read_rows(rows, label or "the list of edges", name, options)
    return None


def _are_columns(source: Mapping, options: ReadOptions) -> bool:
    """Whether a dict holds the columns of a table, and not layers."""
    names = [str(name) for name in source]
    if {"source", "target"} <= set(names) or (options.source and options.source in names):
        return True
    named = any(end_pairs(names)) or is_edge_header(names, options) or (len(names) > 1 and are_two_kinds(*names[:2]))
    return bool(named or options.two_mode is not None) and all(map(_is_column, source.values()))


def _is_column(values: Any) -> bool:
    if isinstance(values, list | tuple):
        return all(_is_value(first) for first in values[:1])
    return len(getattr(values, "shape", ())) == 1 or isinstance(values, range | pa.Array | pa.ChunkedArray)


def _is_value(value: Any) -> bool:
    return not isinstance(value, tuple | list) and not len(getattr(value, "shape", ()))


def _is_row(row: Any) -> bool:
    return isinstance(row, tuple) and bool(row) and (all(map(_is_value, row)) or isinstance(row[-1], Mapping))


def _read_rows(rows: Sequence[tuple], label: str, name: str, options: ReadOptions) -> RawNetwork:
    """Tuples of source, target, and perhaps layer and weight. In one layer of many, the third is the weight."""
    if isinstance(rows[0][-1], Mapping):
        return _rows_with_attributes(rows, label, name).raw_network(options, use_labels=False)
    names = options.columns or (_ROW[:2] + _ROW[3:] if options.one_layer else _ROW)[: max(len(rows[0]), 2)]
    if odd := next(((at, row) for at, row in enumerate(rows) if len(row) != len(names)), None):
        raise InputError(f"{label}, row {odd[0]}: found {len(odd[1])} values; expected {', '.join(names)}")
    guessed = len(names) == 3 and not options.columns and not options.layer
    if guessed:
        names = ("source", "target", _third_role(rows, options))
    raw = read_table(frame_table(dict(zip(names, zip(*rows, strict=True), strict=True)), label, name), options)
    if (
        guessed
        and names[2] == "weight"
        and not (options.weight or options.one_layer)
        and are_integers(row[2] for row in rows)
    ):
        raw.notes.append("whole numbers in third place read as weights (layer='layer' reads them as layers)")
    return raw


def _third_role(rows: Sequence[tuple], options: ReadOptions) -> str:
    third = [row[2] for row in rows]
    if (
        options.time
        or options.window is not None
        or (not options.weight and are_times(list(map(as_text, third[:200]))))
    ):
        return "time"
    if options.weight or options.one_layer or any(isinstance(value, float | np.floating) for value in third):
        return "weight"
    ids: dict[Any, int] = {}
    index = np.array([[ids.setdefault(row[end], len(ids)) for row in rows] for end in range(2)])
    return "layer" if are_layers(index, np.array(third)) else "weight"


def _rows_with_attributes(rows: Sequence[tuple], label: str, name: str) -> PropertyGraph:
    """As NetworkX lists edges: two nodes, perhaps a key, and a dict."""
    graph = PropertyGraph(label, name)
    for at, row in enumerate(rows):
        if len(row) not in (3, 4) or not isinstance(row[-1], Mapping):
            raise InputError(f"{label}, row {at}: found {len(row)} values; expected two nodes and a dict")
        graph.add_edge(row[0], row[1], {"key": row[2], **row[3]} if len(row) == 4 else row[2])
    return graph


def _read_layers(layers: Mapping[str, Any], options: ReadOptions) -> RawNetwork:
    if not layers:
        raise InputError("got no layers; expected at least one matrix, graph, data frame or path")
    one = replace(options, one_layer=True)
    return join([_read_layer(source, name, one) for name, source in layers.items()], "the layers")


def _read_layer(source: Any, name: str, options: ReadOptions) -> RawNetwork:
    if _is_file(source):
        raw = read_paths([source], options)
        return replace(raw, layers=[name]) if len(raw.layers) == 1 else raw
    if whole := _read_whole(source, name, options):
        return whole
    if hasattr(source, "shape"):
        options.refuse_columns("a matrix")
        return from_matrices(f"layer {name!r}", {name: source}, two_mode=options.two_mode)
    raise InputError(f"layer {name!r} is a {type(source).__name__}; {_EXPECTED}")


def _networkx(source: Any, label: str, name: str) -> PropertyGraph:
    graph = PropertyGraph(label, name, source.is_directed())
    for node, values in source.nodes(data=True):
        graph.add_node(node, values)
    if source.is_multigraph():
        for u, v, own, values in source.edges(keys=True, data=True):
            graph.add_edge(u, v, {"key": own} | values)
    else:
        for u, v, values in source.edges(data=True):
            graph.add_edge(u, v, values)
    return graph


def _igraph(source: Any, label: str, name: str, options: ReadOptions) -> RawNetwork:
    of_nodes = {title: source.vs[title] for title in source.vs.attributes()}
    of_edges = {title: source.es[title] for title in source.es.attributes()}
    names = of_nodes.pop("name", None) or of_nodes.pop("_nx_name", None)
    for title in ("label", "id") if names is None else ():  # where igraph puts the names in a file
        if len(set(map(as_text, of_nodes.get(title, ()))) - {""}) == source.vcount() > 0:
            names = [int(x) if isinstance(x, float) and x.is_integer() else x for x in of_nodes.pop(title)]
            break
    nodes = names or range(source.vcount())
    if len(set(nodes)) < len(nodes):
        raise InputError(f"{label}: the node name {Counter(nodes).most_common(1)[0][0]!r} is used more than once")
    graph = PropertyGraph(label, name, source.is_directed())
    for at, node in enumerate(nodes):
        graph.add_node(node, {title: values[at] for title, values in of_nodes.items()})
    for at, (u, v) in enumerate(source.get_edgelist()):
        graph.add_edge(nodes[u], nodes[v], {title: values[at] for title, values in of_edges.items()})
    return replace(graph.raw_network(options, use_labels=False), positional=not names)

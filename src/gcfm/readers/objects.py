"""Networks in memory. They are known by what they can do, so that none of their packages is imported."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from gcfm.errors import InputError
from gcfm.readers.attributed import AttributedGraph
from gcfm.readers.draft import Draft
from gcfm.readers.formats import read_table
from gcfm.readers.frames import frame_table, is_frame
from gcfm.readers.joining import join
from gcfm.readers.layouts import is_edge_header
from gcfm.readers.matrices import edge_indices_draft, is_edge_index, matrices_draft, typed_edges_draft
from gcfm.readers.options import Options
from gcfm.readers.paths import read_paths
from gcfm.readers.roles import listed

_EXPECTED = "expected a path, a data frame, a graph, a matrix, or a list or dict of them"
_ROW = ("source", "target", "layer", "weight")


def is_file(source: Any) -> bool:
    return isinstance(source, str | os.PathLike) or (hasattr(source, "read") and not hasattr(source, "shape"))


def read_object(source: Any, options: Options) -> Draft:
    if is_file(source):
        return read_paths([source], options)
    if (draft := _read_whole(source, "0", options)) is not None:
        return draft
    if isinstance(source, Mapping):
        if is_edge_header([str(name) for name in source], options):
            return read_table(frame_table(source, "the columns"), options)
        return _read_layers({_layer_name(name): layer for name, layer in source.items()}, options)
    if hasattr(source, "shape"):
        return _read_layers(
            {str(at): x for at, x in enumerate(source if len(source.shape) == 3 else [source])}, options
        )
    if not isinstance(source, list | tuple):
        raise InputError(f"cannot read a {type(source).__name__}; {_EXPECTED}")
    if source and all(map(is_file, source)):
        return read_paths(source, options)
    if len(source) in (2, 3) and _has_two_rows(source[0]) and len(getattr(source[1], "shape", ())) == 1:
        return typed_edges_draft(*source)
    return _read_layers({str(at): layer for at, layer in enumerate(source)}, options)


def _has_two_rows(source: Any) -> bool:
    return tuple(getattr(source, "shape", ()))[:1] == (2,)


def _layer_name(name: Any) -> str:
    """PyTorch Geometric names a relation by the type of its sources, its own name and the type of its targets."""
    if not (isinstance(name, tuple) and len(name) == 3):
        return str(name)
    if name[0] != name[2]:
        raise InputError(f"the relation {name} joins different types of node; expected layers that share their nodes")
    return str(name[1])


def _read_whole(source: Any, name: str, options: Options) -> Draft | None:
    """One object that holds edges, or None if this is something else."""
    label = f"layer {name!r}" if options.one_layer else ""
    if is_frame(source):
        return read_table(frame_table(source, label or "the data frame", name), options)
    if hasattr(source, "is_multigraph"):
        return _networkx(source, label or "the graph", name).draft(options, use_labels=False)
    if hasattr(source, "get_edgelist"):
        return _igraph(source, label or "the graph", name, options)
    if hasattr(source, "edge_types") and hasattr(source, "node_types"):
        return _heterogeneous(source)
    if getattr(source, "edge_index", None) is not None:
        types, weight = (getattr(source, part, None) for part in ("edge_type", "edge_weight"))
        draft = typed_edges_draft(source.edge_index, types, weight, getattr(source, "num_nodes", None))
        draft.layers = [name] if types is None else draft.layers
        if getattr(source, "edge_attr", None) is not None:
            draft.notes.append("edge attributes ignored: edge_attr (edge_weight holds weights)")
        return draft
    if isinstance(source, list | tuple) and source and all(_is_row(row) for row in source):
        return _read_rows(source, label or "the list of edges", name, options)
    return None


def _is_row(row: Any) -> bool:
    return isinstance(row, tuple) and not any(isinstance(x, tuple | list) or getattr(x, "shape", ()) for x in row)


def _read_rows(rows: Sequence[tuple], label: str, name: str, options: Options) -> Draft:
    """Tuples of source, target, and perhaps layer and weight. In one layer of many, the third is the weight."""
    names = options.columns or (_ROW[:2] + _ROW[3:] if options.one_layer else _ROW)[: max(len(rows[0]), 2)]
    if odd := next(((at, row) for at, row in enumerate(rows) if len(row) != len(names)), None):
        raise InputError(f"{label}, row {odd[0]}: found {len(odd[1])} values; expected {', '.join(names)}")
    if len(names) == 3 and not options.columns and all(isinstance(row[2], float) for row in rows):
        names = ("source", "target", "weight")
    return read_table(frame_table(dict(zip(names, zip(*rows, strict=True), strict=True)), label, name), options)


def _read_layers(layers: Mapping[str, Any], options: Options) -> Draft:
    if not layers:
        raise InputError("got no layers; expected at least one matrix, graph, data frame or path")
    if all(map(is_edge_index, layers.values())):
        return edge_indices_draft(layers, {})
    one = options.for_one_layer()
    drafts = []
    for name, source in layers.items():
        if is_file(source):
            draft = read_paths([source], one)
            draft.layers = [name] if len(draft.layers) == 1 else draft.layers
        elif (whole := _read_whole(source, name, one)) is not None:
            draft = whole
        elif hasattr(source, "shape"):
            draft = matrices_draft(f"layer {name!r}", {name: source})
        else:
            raise InputError(f"layer {name!r} is a {type(source).__name__}; {_EXPECTED}")
        drafts.append(draft)
    return join(drafts, "the layers")


def _networkx(source: Any, label: str, name: str) -> AttributedGraph:
    """The keys of a multigraph are layers, unless they only count parallel edges."""
    graph = AttributedGraph(label, name, source.is_directed())
    for node, values in source.nodes(data=True):
        graph.add_node(node, values)
    if source.is_multigraph():
        for u, v, own, values in source.edges(keys=True, data=True):
            graph.add_edge(u, v, values if isinstance(own, int) else {"key": own} | values)
    else:
        for u, v, values in source.edges(data=True):
            graph.add_edge(u, v, values)
    return graph


def _igraph(source: Any, label: str, name: str, options: Options) -> Draft:
    of_nodes = {title: source.vs[title] for title in source.vs.attributes()}
    of_edges = {title: source.es[title] for title in source.es.attributes()}
    names = of_nodes.pop("name", None) or of_nodes.pop("_nx_name", None)
    nodes = names or range(source.vcount())
    if len(set(nodes)) < len(nodes):
        raise InputError(f"{label}: the node name {Counter(nodes).most_common(1)[0][0]!r} is used more than once")
    graph = AttributedGraph(label, name, source.is_directed())
    for at, node in enumerate(nodes):
        graph.add_node(node, {title: values[at] for title, values in of_nodes.items()})
    for at, (u, v) in enumerate(source.get_edgelist()):
        graph.add_edge(nodes[u], nodes[v], {title: values[at] for title, values in of_edges.items()})
    draft = graph.draft(options, use_labels=False)
    draft.positional = not names
    return draft


def _heterogeneous(data: Any) -> Draft:
    """The relations of a HeteroData that stay within one type of node."""
    kinds = list(dict.fromkeys(kind[0] for kind in data.edge_types if kind[0] == kind[2]))
    if len(kinds) != 1:
        raise InputError(
            f"found relations within these types of node: {listed(kinds) or 'none'}; expected one, as the layers of a "
            "multiplex network share their nodes"
        )
    stores = {kind[1]: data[kind] for kind in data.edge_types if kind[0] == kind[2]}
    indices = {name: store.edge_index for name, store in stores.items()}
    weights = {name: getattr(store, "edge_weight", None) for name, store in stores.items()}
    draft = edge_indices_draft(indices, weights, data[kinds[0]].num_nodes if kinds[0] in data.node_types else None)
    if others := [kind[1] for kind in data.edge_types if kind[0] != kind[2]]:
        draft.notes.append(f"relations between types of node set aside: {listed(others)}")
    return draft

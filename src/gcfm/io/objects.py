"""Networks in memory. They are known by what they can do, so that none of their packages is imported."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gcfm.core.limits import check_size
from gcfm.errors import InputError
from gcfm.io.adjacency import as_array, from_layers, from_matrices
from gcfm.io.input_file import is_path
from gcfm.io.names import listed, noted
from gcfm.io.paths import read_paths
from gcfm.io.property_graph import PropertyGraph
from gcfm.io.raw_network import RawNetwork, join
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.column_roles import is_edge_header
from gcfm.io.tables.containers import frame_table, is_frame
from gcfm.io.tables.edge_table import read_table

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
        if is_edge_header([str(name) for name in source], options):
            return read_table(frame_table(source, "the columns"), options)
        return _read_layers({_layer_name(name): layer for name, layer in source.items()}, options)
    if hasattr(source, "shape"):
        source = source if len(source.shape) == 3 else [source]
        return _read_layers({str(at): layer for at, layer in enumerate(source)}, options)
    if not isinstance(source, list | tuple):
        raise InputError(f"cannot read a {type(source).__name__}; {_EXPECTED}")
    if source and all(map(_is_file, source)):
        return read_paths(source, options)
    shapes = [tuple(getattr(part, "shape", ())) for part in source[:2]]
    if len(source) in (2, 3) and shapes[0][:1] == (2,) and len(shapes[1]) == 1:  # an edge index, types and weights
        return _typed_edges("0", *source)
    return _read_layers({str(at): layer for at, layer in enumerate(source)}, options)


def _layer_name(name: Any) -> str:
    """PyTorch Geometric names a relation by the type of its sources, its own name and the type of its targets."""
    if not (isinstance(name, tuple) and len(name) == 3):
        return str(name)
    if name[0] != name[2]:
        raise InputError(f"the relation {name} joins different types of node; expected layers that share their nodes")
    return str(name[1])


def _read_whole(source: Any, name: str, options: ReadOptions) -> RawNetwork | None:
    """One object that holds edges, or None if this is something else."""
    label = f"layer {name!r}" if options.one_layer else ""
    if is_frame(source):
        return read_table(frame_table(source, label or "the data frame", name), options)
    if hasattr(source, "is_multigraph"):
        return _networkx(source, label or "the graph", name).raw_network(options, use_labels=False)
    if hasattr(source, "get_edgelist"):
        return _igraph(source, label or "the graph", name, options)
    if hasattr(source, "edge_types") and hasattr(source, "node_types"):
        return _heterogeneous(source)
    if getattr(source, "edge_index", None) is not None:
        types, weight = (getattr(source, part, None) for part in ("edge_type", "edge_weight"))
        raw = _typed_edges(name, source.edge_index, types, weight, getattr(source, "num_nodes", None))
        if getattr(source, "edge_attr", None) is not None:
            raw.notes.append("edge attributes ignored: edge_attr (edge_weight holds weights)")
        return raw
    if isinstance(source, list | tuple) and source and all(_is_row(row) for row in source):
        return _read_rows(source, label or "the list of edges", name, options)
    return None


def _is_row(row: Any) -> bool:
    return isinstance(row, tuple) and not any(isinstance(x, tuple | list) or getattr(x, "shape", ()) for x in row)


def _read_rows(rows: Sequence[tuple], label: str, name: str, options: ReadOptions) -> RawNetwork:
    """Tuples of source, target, and perhaps layer and weight. In one layer of many, the third is the weight."""
    names = options.columns or (_ROW[:2] + _ROW[3:] if options.one_layer else _ROW)[: max(len(rows[0]), 2)]
    if odd := next(((at, row) for at, row in enumerate(rows) if len(row) != len(names)), None):
        raise InputError(f"{label}, row {odd[0]}: found {len(odd[1])} values; expected {', '.join(names)}")
    if len(names) == 3 and not options.columns and all(isinstance(row[2], float) for row in rows):
        names = ("source", "target", "weight")
    return read_table(frame_table(dict(zip(names, zip(*rows, strict=True), strict=True)), label, name), options)


def _read_layers(layers: Mapping[str, Any], options: ReadOptions) -> RawNetwork:
    if not layers:
        raise InputError("got no layers; expected at least one matrix, graph, data frame or path")
    if all(map(_is_edge_index, layers.values())):
        return _edge_indices({name: (index, None) for name, index in layers.items()})
    one = replace(options, one_layer=True)
    return join([_read_layer(source, name, one) for name, source in layers.items()], "the layers")


def _read_layer(source: Any, name: str, options: ReadOptions) -> RawNetwork:
    if _is_file(source):
        raw = read_paths([source], options)
        return replace(raw, layers=[name]) if len(raw.layers) == 1 else raw
    if whole := _read_whole(source, name, options):
        return whole
    if hasattr(source, "shape"):
        return from_matrices(f"layer {name!r}", {name: source})
    raise InputError(f"layer {name!r} is a {type(source).__name__}; {_EXPECTED}")


def _networkx(source: Any, label: str, name: str) -> PropertyGraph:
    """The keys of a multigraph are layers, unless they only count parallel edges."""
    graph = PropertyGraph(label, name, source.is_directed())
    for node, values in source.nodes(data=True):
        graph.add_node(node, values)
    if source.is_multigraph():
        for u, v, own, values in source.edges(keys=True, data=True):
            graph.add_edge(u, v, values if isinstance(own, int) else {"key": own} | values)
    else:
        for u, v, values in source.edges(data=True):
            graph.add_edge(u, v, values)
    return graph


def _igraph(source: Any, label: str, name: str, options: ReadOptions) -> RawNetwork:
    of_nodes = {title: source.vs[title] for title in source.vs.attributes()}
    of_edges = {title: source.es[title] for title in source.es.attributes()}
    names = of_nodes.pop("name", None) or of_nodes.pop("_nx_name", None)
    nodes = names or range(source.vcount())
    if len(set(nodes)) < len(nodes):
        raise InputError(f"{label}: the node name {Counter(nodes).most_common(1)[0][0]!r} is used more than once")
    graph = PropertyGraph(label, name, source.is_directed())
    for at, node in enumerate(nodes):
        graph.add_node(node, {title: values[at] for title, values in of_nodes.items()})
    for at, (u, v) in enumerate(source.get_edgelist()):
        graph.add_edge(nodes[u], nodes[v], {title: values[at] for title, values in of_edges.items()})
    return replace(graph.raw_network(options, use_labels=False), positional=not names)


def _heterogeneous(data: Any) -> RawNetwork:
    """The relations of a HeteroData that stay within one type of node."""
    kinds = list(dict.fromkeys(kind[0] for kind in data.edge_types if kind[0] == kind[2]))
    if len(kinds) != 1:
        raise InputError(
            f"found relations within these types of node: {listed(kinds) or 'none'}; expected one, as the layers of a "
            "multiplex network share their nodes"
        )
    stores = {kind[1]: data[kind] for kind in data.edge_types if kind[0] == kind[2]}
    layers = {name: (store.edge_index, getattr(store, "edge_weight", None)) for name, store in stores.items()}
    raw = _edge_indices(layers, data[kinds[0]].num_nodes if kinds[0] in data.node_types else None)
    raw.notes += noted("relations between types of node set aside", [x[1] for x in data.edge_types if x[0] != x[2]])
    return raw


def _is_edge_index(source: Any) -> bool:
    """Whole numbers in two rows. Two by two is a matrix."""
    shape: Sequence[int] = getattr(source, "shape", ())
    return len(shape) == 2 and shape[0] == 2 and shape[1] != 2 and "int" in str(getattr(source, "dtype", ""))


def _edge_indices(layers: Mapping[str, tuple[Any, Any]], n_nodes: int | None = None) -> RawNetwork:
    """For each layer, an edge index of PyTorch Geometric and its weights or None."""
    rows = []
    for index, weight in layers.values():
        index = as_array(index)
        if index.ndim != 2 or len(index) != 2 or index.dtype.kind not in "iu" or index.min(initial=0) < 0:
            raise InputError(f"the edge index has shape {index.shape}; expected two rows of whole numbers from 0")
        weight = np.ones(index.shape[1]) if weight is None else as_array(weight).ravel()
        if len(weight) != (n_edges := index.shape[1]):
            raise InputError(f"there are {len(weight):,} edge weights; expected one for each of {n_edges:,} edges")
        rows.append((index[0], index[1], weight))
    most = max((int(max(u.max(), v.max())) + 1 for u, v, _ in rows if len(u)), default=0)
    check_size(max(most, n_nodes or 0), len(rows))
    return from_layers("the edge index", range(most if n_nodes is None else n_nodes), list(layers), rows)


def _typed_edges(name: str, index: Any, types: Any, weight: Any = None, n_nodes: int | None = None) -> RawNetwork:
    """One edge index with a type for each edge, which is its layer. Without types it is the layer `name`."""
    raw = _edge_indices({name: (index, weight)}, n_nodes)
    if types is not None:
        types, n_edges = as_array(types), len(raw.source)
        if types.shape != (n_edges,):
            raise InputError(f"the edge types have shape {types.shape}; expected one for each of {n_edges:,} edges")
        names, raw.layer = np.unique(types, return_inverse=True)
        raw.layers = [str(name) for name in names.tolist()]
    return raw

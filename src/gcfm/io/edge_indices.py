"""The edge indices of PyTorch Geometric: alone, in a tuple or a dict, and in `Data` and `HeteroData`."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.core.limits import check_size
from gcfm.errors import InputError
from gcfm.io.adjacency import as_array
from gcfm.io.joining import join
from gcfm.io.names import are_integers, listed, noted
from gcfm.io.raw_network import RawNetwork
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.cells import text_column
from gcfm.io.tables.column_orders import are_layers
from gcfm.io.tables.column_roles import attribute_roles
from gcfm.io.tables.containers import frame_table
from gcfm.io.tables.edge_table import describe_edges
from gcfm.io.two_modes import kinds_in_turn

_Store = Mapping[str, Any]  # an edge index or a sparse matrix, and attributes, by PyTorch Geometric's names for them
_Relation = tuple[str, str, str]  # the type of its sources, its own name, and the type of its targets
_STRUCTURE = ("edge_index", "adj_t", "adj", "num_nodes", "src", "dst")
_OF_NODES = ("x", "y", "pos", "batch")  # even where there are as many edges as nodes
_LABEL = "the edge index"


def read_if_edge_indices(source: Any, name: str, options: ReadOptions) -> RawNetwork | None:
    """The network, or None if the source is something else. Without types, its edges are the layer `name`."""
    if hasattr(source, "edge_types") and hasattr(source, "node_types"):
        stores = {relation: source[relation].to_dict() for relation in source.edge_types}
        sizes = {kind: source[kind].num_nodes for kind in source.node_types if len(source[kind])}
        raw = _heterogeneous(stores, sizes, options)
        unused = {f"{kind}.{title}": None for kind in sizes for title in source[kind] if title not in _STRUCTURE}
        raw.notes += noted("node attributes ignored (features= takes them)", unused)
        return raw
    if hasattr(source, "stores") or getattr(source, "edge_index", None) is not None:
        return _homogeneous(source, name, options)
    relations = isinstance(source, Mapping) and source and all(isinstance(x, tuple) and len(x) == 3 for x in source)
    if relations and all(map(_has_two_rows, source.values())):
        return _heterogeneous({relation: {"edge_index": x} for relation, x in source.items()}, {}, options)
    if isinstance(source, list | tuple) and len(source) in (2, 3) and _has_two_rows(source[0]) and _is_flat(source[1]):
        return _tuple(name, options, *source)
    if options.one_layer or not (isinstance(source, Mapping | list | tuple) or _has_two_rows(source)):
        return None
    indices = dict(source) if isinstance(source, Mapping) else dict(enumerate([source] if _shape(source) else source))
    # Two by two is a matrix, except beside an edge index.
    if all(map(_has_two_rows, indices.values())) and any(x.shape[1] != 2 for x in indices.values()):
        raw = _layers({str(own): {"edge_index": index} for own, index in indices.items()}, [None], options)
        return replace(raw, numbered_layers=isinstance(source, Mapping) and are_integers(source))
    return None


def _shape(source: Any) -> tuple[int, ...]:
    return tuple(getattr(source, "shape", ()))


def _is_flat(source: Any) -> bool:
    return bool(_shape(source)) and _shape(source)[1:] in ((), (1,))


def _has_two_rows(source: Any) -> bool:
    whole = "int" in str(getattr(source, "dtype", "")) and not hasattr(source, "tocoo")
    return whole and len(_shape(source)) == 2 and source.shape[0] == 2


def _homogeneous(data: Any, name: str, options: ReadOptions) -> RawNetwork:
    store = dict(data.to_dict()) if hasattr(data, "to_dict") else dict(vars(data))
    if "src" in store:  # TemporalData
        store["edge_index"] = data.edge_index
    n_edges = len(_ends(store)[0])
    sized = "num_nodes" in store or any(title in store for title in ("x", "pos"))
    of_edges = {
        title: values
        for title, values in store.items()
        if title in _STRUCTURE or title.startswith("edge") or (title not in _OF_NODES and _length(values) == n_edges)
    }
    raw = _layers({name: of_edges}, [data.num_nodes if sized else None], options)
    others = [title for title in store if title not in of_edges]
    for title in others:
        if _length(store[title]) == len(raw.nodes) and (column := _column(store[title])) is not None:
            raw.attributes[title] = (
                column.astype(np.float64) if column.dtype.kind in "biuf" else text_column(map(str, column))
            )
    raw.notes += noted(
        "attributes ignored (features= takes those of nodes)", [x for x in others if x not in raw.attributes]
    )
    return raw


def _tuple(name: str, options: ReadOptions, index: Any, second: Any, weight: Any = None) -> RawNetwork:
    """An edge index with types and weights, or with either. PyTorch Geometric's functions return the weights."""
    values = as_array(second).ravel()
    role = "edge_type" if weight is not None or options.layer else "edge_weight" if options.weight else ""
    guessed = not role and values.dtype.kind in "iu"
    role = role or ("edge_type" if are_layers(as_array(index), values) else "edge_weight")
    store = {"edge_index": index, role: values} | ({} if weight is None else {"edge_weight": weight})
    raw = _layers({name: store}, [None], options)
    if guessed and role == "edge_weight":
        raw.notes.append("whole numbers beside the edge index read as weights (layer='edge_type' reads them as layers)")
    return raw


def _heterogeneous(stores: Mapping[_Relation, _Store], sizes: Mapping[str, Any], options: ReadOptions) -> RawNetwork:
    """The relations within one type of node, if there are any, or else those between two types."""
    short = [own for _, own, _ in stores]
    names = {x: x[1] if short.count(x[1]) == 1 else "-".join(x) for x in stores}
    asked = [x for x in stores if names[x] in (options.layers or ())]
    within = [x for x in stores if x[0] == x[2] and not options.two_mode]
    chosen = asked or within or list(stores)
    kinds = list(dict.fromkeys(kind for x in chosen for kind in x[::2]))
    if not 0 < len(kinds) <= 1 + any(x[0] != x[2] for x in chosen):
        raise InputError(
            f"found relations among these types of node: {listed(kinds) or 'none'}; expected those within one type, or "
            f"between two, as layers share their nodes; choose with layers= from {listed(names.values()) or 'none'}"
        )
    mirrors = [x for at, x in enumerate(chosen) if not asked and any(_mirrors(x, y, stores) for y in chosen[:at])]
    layers = {names[x]: stores[x] for x in chosen if x not in mirrors}
    ends = {names[x]: (kinds.index(x[0]), kinds.index(x[2])) for x in chosen}
    raw = _layers(layers, [sizes.get(kind) for kind in kinds], replace(options, two_mode=None), ends, kinds)
    raw.notes += noted("relations left out, as they only reverse another", [names[x] for x in mirrors])
    hint = "as asked" if asked else "as they join two types of node (two_mode=True or layers= reads them)"
    raw.notes += noted(f"relations left out, {hint}", [names[x] for x in stores if x not in chosen])
    return raw


def _mirrors(one: _Relation, other: _Relation, stores: Mapping[_Relation, _Store]) -> bool:
    if one[0] == one[2] or one[::2] != other[::-2]:
        return False
    (u, v, _), (x, y, _) = _ends(stores[one]), _ends(stores[other])
    return np.array_equal(np.sort(u << 32 | v), np.sort(y << 32 | x))


def _layers(
    stores: Mapping[str, _Store],
    sizes: Sequence[int | None],
    options: ReadOptions,
    ends: Mapping[str, tuple[int, int]] | None = None,
    kinds: Sequence[str] = ("source", "target"),
) -> RawNetwork:
    """The nodes of each kind count from 0, up to its size. `ends` has the kinds of each store's sources and targets."""
    options.refuse_columns(_LABEL, ("layer", "weight", "time"))
    if ends is None:
        ends = dict.fromkeys(stores, (0, int(bool(options.two_mode))))
        sizes = [None, None] if options.two_mode else sizes
    edges = {name: _ends(store) for name, store in stores.items()}
    counts = [size or 0 for size in sizes]
    for name, rows in edges.items():
        for kind, ids in zip(ends[name], rows[:2], strict=True):
            counts[kind] = max(counts[kind], int(ids.max(initial=-1)) + 1)
    if any(size is not None and count > size for size, count in zip(sizes, counts, strict=True)):
        raise InputError(f"{_LABEL} has nodes beyond the {sum(filter(None, sizes)):,} that are declared")
    check_size(sum(counts), len(stores))

    parts = []
    for name, (source, target, values) in edges.items():
        source, target = (ids + kind * counts[0] for kind, ids in zip(ends[name], (source, target), strict=True))
        raw = RawNetwork(_LABEL, range(sum(counts)), [name], source, target, np.zeros(len(source), np.int8), values)
        _describe(raw, stores[name], replace(options, one_layer=options.one_layer or len(stores) > 1))
        parts.append(replace(raw, label=name) if len(stores) > 1 else raw)
    raw = join(parts, _LABEL)
    if len(counts) == 2:
        raw.nodes, raw.kinds = [*range(counts[0]), *range(counts[1])], kinds_in_turn(counts, kinds)
    return raw


def _ends(store: _Store) -> tuple[NDArray, NDArray, NDArray | None]:
    """The sources and the targets, and the weights if they come from a sparse matrix."""
    if store.get("edge_index") is not None:
        index = as_array(store["edge_index"])
        if index.ndim != 2 or len(index) != 2 or index.dtype.kind not in "iu" or index.min(initial=0) < 0:
            raise InputError(f"{_LABEL} has shape {index.shape}; expected two rows of whole numbers from 0")
        return index[0].astype(np.int64, copy=False), index[1].astype(np.int64, copy=False), None
    matrix = store.get("adj_t", store.get("adj"))
    matrix = matrix.to_scipy("coo") if hasattr(matrix, "to_scipy") else matrix
    if len(_shape(matrix)) != 2:
        raise InputError("found no edges in the data; expected edge_index, or a matrix in adj_t")
    entries = sp.coo_array(as_array(matrix))
    row, column = entries.row.astype(np.int64), entries.col.astype(np.int64)
    return (column, row, entries.data) if "adj_t" in store else (row, column, entries.data)


def _describe(raw: RawNetwork, store: _Store, options: ReadOptions) -> None:
    """The attributes of edges are the columns of a table, and mean what they would in any other."""
    given = {
        title: _column(values) for title, values in store.items() if title not in _STRUCTURE and values is not None
    }
    for title in {"edge_type", "edge_weight"} & given.keys():
        if _length(given[title]) != len(raw.source):
            shape = np.shape(store[title])
            raise InputError(f"{title} has shape {shape}; expected a value for each of {len(raw.source):,} edges")
    columns = {title: values for title, values in given.items() if _length(values) == len(raw.source)}
    if columns:
        table = frame_table(columns, _LABEL, raw.layers[0])
        describe_edges(table, attribute_roles(table, options), raw, options)
    else:
        options.refuse_columns(_LABEL)
    raw.notes += noted(
        "edge attributes ignored, as they have no single value for each edge", [x for x in given if x not in columns]
    )


def _length(values: Any) -> int | None:
    return len(values) if isinstance(values, list | tuple) else next(iter(_shape(values)), None)


def _column(values: Any) -> NDArray | None:
    """An attribute with one value in each row, or else None."""
    if isinstance(values, list | tuple):
        return None if any(isinstance(x, list | tuple) or _shape(x) for x in values) else np.asarray(values)
    return as_array(values).ravel() if _is_flat(values) else None

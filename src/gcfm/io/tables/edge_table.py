"""Edge tables: one row per edge, or per pair of nodes with a column for each layer."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gcfm.common.text import counted
from gcfm.core.limits import MAX_LAYERS, check_size
from gcfm.io.names import name_order
from gcfm.io.output_file import ArrowColumns, NetworkColumns, OutputFile
from gcfm.io.raw_network import RawNetwork
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.column_roles import DIRECTIONS, ColumnRoles, find_roles, is_edge_header
from gcfm.io.tables.input_table import EncodedColumn, InputTable
from gcfm.io.tables.matrix_table import read_matrix_table

# Names that no one means, and what each is a sign of.
_DAMAGED = {
    r"[\r\n]": "runs past the end of the line; is a quotation mark left open?",
    r"^\d([.,]\d{1,5}E|\.\d{1,16}e)\+(1[1-9]|2\d)$": "is a long id that a spreadsheet has rounded; store ids as text",
}


def read_table(table: InputTable, options: ReadOptions) -> RawNetwork:
    """A table of edges, or an adjacency matrix."""
    table = table.tidied()
    told = options.columns or options.named or options.format not in (None, "matrix")
    has_ends = table.header is not None and is_edge_header(table.header, options)
    if not (told or has_ends) and (raw := read_matrix_table(table, options.format == "matrix")):
        return raw
    return read_edge_table(table, options)


def read_edge_table(table: InputTable, options: ReadOptions) -> RawNetwork:
    """Nodes are sorted by name, and layers keep the order of the rows. With no layer column there is one layer."""
    table, layout = find_roles(table, options)
    at = layout.roles
    nodes, (source, target) = _nodes(table, at["source"], at["target"])
    raw = RawNetwork(table.label, nodes, [table.name], source, target, np.zeros(table.n_rows, np.int8), ordered=False)
    raw.notes = list(table.notes)
    if "weight" in at:
        raw.weight = table.numbers(at["weight"], "weight")
    arcs = _arcs(table, at["directed"]) if "directed" in at else None

    rows: NDArray | None = None
    if layout.wide:
        rows = _spread_over_layers(table, layout, raw)
    elif roles := [role for role in ("layer", "source_layer", "target_layer") if role in at]:
        columns = [table.filled(at[role], role.replace("_", " ")) for role in roles]
        names, (raw.layer, *other) = _shared(columns, sort=False)
        if len(names) > MAX_LAYERS:
            check_size(0, len(names), f"{table.label}, column {at[roles[0]] + 1}")
        raw.layers = [str(name) for name in names.to_pylist()]
        if other:
            rows = np.flatnonzero(raw.layer == other[-1])
            raw.set_aside(table.n_rows - len(rows))
            raw.keep(rows)
    if arcs is not None:
        arcs = arcs if rows is None else arcs[rows]
        raw.state_direction(arcs, ~arcs)
    return raw


def _nodes(table: InputTable, source: int, target: int) -> tuple[list, list[NDArray[np.int32]]]:
    columns = {"source": table.filled(source, "source"), "target": table.filled(target, "target")}
    names, ends = _shared(list(columns.values()), sort=True)
    if table.from_text and pc.match_substring_regex(names, "|".join(_DAMAGED)).true_count:
        for pattern, sign in _DAMAGED.items():
            for role, column in columns.items():
                if (row := column.first(pattern)) is not None:
                    name = column.values[column.index[row]].as_py()
                    raise table.fault(row, f"the {role} {name[:40]!r} {sign}")
    return names.to_pylist(), ends


def _shared(columns: list[EncodedColumn], sort: bool) -> tuple[pa.Array, list[NDArray[np.int32]]]:
    """The distinct values of several columns, and each row's position among them."""
    values = [column.values for column in columns]
    if len({array.type for array in values}) > 1:
        values = [array.cast(pa.string()) for array in values]
    encoded = pc.dictionary_encode(pa.concat_arrays(values))
    names, position = encoded.dictionary, encoded.indices.to_numpy()
    if sort:
        order = name_order(names)
        rank = np.empty(len(order), np.int32)
        rank[order] = np.arange(len(order))
        names, position = names.take(order), rank[position]
    else:
        position = position.astype(np.min_scalar_type(len(names)))
    parts = np.split(position, np.cumsum([len(array) for array in values[:-1]], dtype=np.intp))
    return names, [pa.array(part).take(column.index).to_numpy() for part, column in zip(parts, columns, strict=True)]


def _spread_over_layers(table: InputTable, layout: ColumnRoles, raw: RawNetwork) -> NDArray[np.intp]:
    """Make an edge of each cell that is neither zero nor empty, and give the row that each came from."""
    check_size(0, len(layout.wide), table.label)
    rows, weights = [], []
    for name, at in layout.wide.items():
        column = np.nan_to_num(table.numbers(at, f"weight in {name}", gaps=True))
        rows.append(np.flatnonzero(column))
        weights.append(column[rows[-1]])
    raw.keep(all_rows := np.concatenate(rows))
    raw.layers, raw.weight = list(layout.wide), np.concatenate(weights)
    raw.layer = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    return all_rows


def _arcs(table: InputTable, at: int) -> NDArray[np.bool_]:
    column = table.column(at)
    ways = np.array([DIRECTIONS.get(text.lower(), -1) for text in column.texts()], np.int8)[column.index]
    if (ways < 0).any():
        row = int(ways.argmin())
        raise table.fault(row, f"the direction is {table.row(row)[at]!r}; expected true, false, directed or undirected")
    return ways == 1


def edge_columns(out: OutputFile) -> ArrowColumns:
    """The columns source, target and layer, then weight and directed if the network needs them.

    A node or a layer with no edge is kept as a loop of weight 0.
    """
    graph = NetworkColumns(out)
    network = graph.network
    source, target, layer, weight = graph.source, graph.target, graph.layer, graph.weight
    alone, empty = np.flatnonzero(network.isolated), np.flatnonzero([x.n_edges == 0 for x in network.layers])
    if bare := " and ".join(counted(len(x), kind) for kind, x in (("node", alone), ("layer", empty)) if len(x)):
        out.note(f"loops of weight 0 stand for the {bare} with no edge")
        node = np.concatenate([np.zeros_like(empty), alone])
        into = np.concatenate([empty, np.full_like(alone, network.n_layers - 1)])
        at = np.searchsorted(layer, into, "right")
        source, target, layer = np.insert(source, at, node), np.insert(target, at, node), np.insert(layer, at, into)
        weight = pa.array(np.insert(weight.to_numpy(), at, 0))

    table = {"source": graph.nodes.take(source), "target": graph.nodes.take(target), "layer": graph.layers.take(layer)}
    if network.weighted or bare:
        table["weight"] = weight
    if network.directed:
        table["directed"] = pa.array(np.array([x.directed for x in network.layers])[layer])
    graph.note_attributes()
    return table

"""Edge tables: one row per edge, or per pair of nodes with a column for each layer."""

import re
from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gcfm.common.text import counted
from gcfm.core.limits import MAX_LAYERS, check_size
from gcfm.core.merging import distinct
from gcfm.io.names import distinct_names, key, name_order, series_order
from gcfm.io.output_file import ArrowColumns, NetworkColumns, OutputFile
from gcfm.io.raw_network import RawNetwork
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.cells import is_number
from gcfm.io.tables.column_names import DIRECTIONS, are_two_kinds, end_pairs, is_distance, is_edge_header, kind_title
from gcfm.io.tables.column_roles import ColumnRoles, find_roles
from gcfm.io.tables.input_table import EncodedColumn, InputTable
from gcfm.io.tables.interactions import is_interaction_table, plain_interactions
from gcfm.io.tables.matrix_table import read_matrix_table
from gcfm.io.times import read_times
from gcfm.io.two_modes import separate

# Names that no one means, and what each is a sign of.
_DAMAGED = {
    r"[\r\n]": "runs past the end of the line; is a quotation mark left open?",
    r"^\d([.,]\d{1,5}E|\.\d{1,16}e)\+(1[1-9]|2\d)$": "is a long id that a spreadsheet has rounded; store ids as text",
}


def read_table(table: InputTable, options: ReadOptions) -> RawNetwork:
    """A table of edges, or a matrix."""
    table = table.tidied()
    if is_interaction_table(table, options):
        return _read_interactions(table, options)
    told = options.columns or options.named or options.format not in (None, "matrix")
    has_ends = table.header is not None and is_edge_header(table.header, options)
    if not (told or has_ends) and (raw := read_matrix_table(table, options)):
        return raw
    return read_edge_table(table, options)


def read_edge_table(table: InputTable, options: ReadOptions) -> RawNetwork:
    """Nodes are sorted by name. With no layer column there is one layer."""
    table, layout = find_roles(table, options)
    nodes, (source, target) = _nodes(table, layout.roles["source"], layout.roles["target"])
    raw = RawNetwork(table.label, nodes, [table.name], source, target, np.zeros(table.n_rows, np.int8), ordered=False)
    if options.two_mode is not False and table.n_rows:
        _find_kinds(table, layout, raw, options)
    describe_edges(table, layout, raw, options)
    return raw


def describe_edges(table: InputTable, layout: ColumnRoles, raw: RawNetwork, options: ReadOptions) -> None:
    """Give the edges, of which the table has one a row, their weights, times, layers and directions."""
    at = layout.roles
    if "weight" in at:
        title = layout.title("weight")
        role = "weight" if key(title) in ("", "weight") else f"weight in {title}"
        raw.weight = table.numbers(at["weight"], role, loops=raw.source == raw.target)
    if "time" in at:
        raw.time_title = layout.title("time") or f"column {at['time'] + 1}"
        if options.window is None:
            table.notes.append(times_ignored(raw.time_title))
        else:
            raw.time, raw.dated = read_times(table, at["time"])
    raw.notes += table.notes
    arcs = _arcs(table, at["directed"]) if "directed" in at else None
    if layout.wide:
        rows = _spread_over_layers(table, layout, raw)
        arcs = None if arcs is None else arcs[rows]
    elif columns := [position for role, position in at.items() if role.startswith("layer")]:
        _name_layers(raw, [_layers(table, [position]) for position in columns])
    elif "source_layer" in at and "target_layer" in at:
        columns = [at["source_layer"], at["target_layer"]]
        raw.layers, (raw.layer, raw.target_layer) = _layers(table, columns)
    if not layout.wide and columns:
        types = [getattr(table.cells[x].type, "value_type", table.cells[x].type) for x in columns]
        raw.numbered_layers = "layer 2" not in at and all(map(pa.types.is_integer, types))
    if arcs is not None:
        raw.state_direction(arcs, ~arcs)
    if options.distances is None and is_distance(layout.title("weight")):
        raw.invert_distances()


def times_ignored(title: str) -> str:
    return f"times ignored ({title}): all times are one layer; --window cuts them into layers, as in --window 1d"


def _read_interactions(table: InputTable, options: ReadOptions) -> RawNetwork:
    """Which partner was the bait is a fact about the experiment, so each row is an undirected piece of evidence."""
    table, told, labels = plain_interactions(table, options)
    raw = read_edge_table(table, told)
    raw.notes = [note for note in raw.notes if not note.startswith(("columns ", "times "))]
    raw.directed = dict.fromkeys(range(len(raw.layers)), False)
    raw.why_directed = "interactions have none; --directed reads them from A to B"
    if labels:
        raw.name_nodes([labels.get(str(node)) for node in raw.nodes])
    return raw


def _find_kinds(table: InputTable, layout: ColumnRoles, raw: RawNetwork, options: ReadOptions) -> None:
    """Make two kinds of node of the two ends, if the user, the columns' names or their contents say so."""
    at = layout.roles
    if "source_kind" in at and "target_kind" in at:
        kinds, ends = _shared([table.filled(at[role], "kind") for role in ("source_kind", "target_kind")], sort=False)
        return separate(raw, list(map(str, kinds.to_pylist())), *ends)
    names = layout.title("source"), layout.title("target")
    spaces = [re.fullmatch(r"\w*:(?:START|END)_ID\((.+)\)", name) for name in names]  # Neo4j's groups of ids
    if spaces[0] and spaces[1] and spaces[0][1] != spaces[1][1]:
        return separate(raw, [spaces[0][1], spaces[1][1]])
    titles = list(map(kind_title, names))
    # A pair of names such as from and to, or gene1 and gene2, says that both ends are of one kind.
    alike = any(end_pairs(names)) or titles[0] == titles[1] or not all(title[:1].isalpha() for title in titles)
    if options.two_mode or are_two_kinds(*names):
        return separate(raw, ("source", "target") if alike else titles)
    if alike:
        return
    source, target = (np.bincount(ends, minlength=len(raw.nodes)) > 0 for ends in (raw.source, raw.target))
    shared = [str(raw.nodes[node]) for node in np.flatnonzero(source & target).tolist()]
    if not shared and max(source.sum(), target.sum()) < table.n_rows:
        separate(raw, titles)
        raw.kinds_guessed = True
    elif shared and (all(map(is_number, shared)) or 10 * len(shared) < min(source.sum(), target.sum())):
        both = f"{names[0]} and {names[1]} both have {shared[0]!r}"
        if not (options.source and options.target):
            raise table.fault(-1, f"{both}; give --one-mode if that is one node, or --two-mode if it is two")
        table.notes.append(f"{both}, which is read as one node (--two-mode makes it two)")


def _layers(table: InputTable, columns: list[int]) -> tuple[list[str], list[NDArray]]:
    """The layers that these columns name, in order, and for each column its rows' positions among them."""
    values, rows = _shared([table.filled(at, "layer") for at in columns], sort=False)
    if len(values) > MAX_LAYERS:
        check_size(0, len(values), f"{table.label}, column {columns[0] + 1}")
    names, cells = list(map(str, values.to_pylist())), table.cells[columns[0]]
    order = series_order(names)
    if getattr(cells.type, "ordered", False) and len(cells):  # categories with an order of their own
        rank = {str(name): at for at, name in enumerate(cells.chunk(0).dictionary.to_pylist())}
        order.sort(key=lambda at: rank.get(names[at], len(rank)))
    if order != sorted(order):
        rows = [np.argsort(order).astype(column.dtype)[column] for column in rows]
    return [names[at] for at in order], rows


def _name_layers(raw: RawNetwork, columns: Sequence[tuple[list[str], list[NDArray]]]) -> None:
    """Make a layer of each combination of the columns' values, in the order of the first column, then the second."""
    (raw.layers, (raw.layer,)), *others = columns
    for names, (rows,) in others:
        n = len(names)
        used, raw.layer = distinct(raw.layer.astype(np.int64) * n + rows)
        check_size(0, len(used), raw.label)
        raw.layers = distinct_names([f"{raw.layers[code // n]} {names[code % n]}" for code in used.tolist()])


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
    """The columns source, target and layer, then weight, directed and the ends' kinds if the network needs them.

    A node or a layer with no edge is kept as a loop of weight 0. With edges between layers, each end has its layer.
    """
    graph = NetworkColumns(out)
    network = graph.network
    source, target, layer, weight = graph.source, graph.target, graph.layer, graph.weight
    target_layer = layer if graph.target_layer is None else graph.target_layer
    alone, empty = np.flatnonzero(network.isolated), np.flatnonzero([x.n_edges == 0 for x in network.layers])
    if bare := " and ".join(counted(len(x), kind) for kind, x in (("node", alone), ("layer", empty)) if len(x)):
        out.note(f"loops of weight 0 stand for the {bare} with no edge")
        node = np.concatenate([np.zeros_like(empty), alone])
        into = np.concatenate([empty, np.full_like(alone, network.n_layers - 1)])
        at = np.searchsorted(layer[: network.n_edges], into, "right")
        source, target = np.insert(source, at, node), np.insert(target, at, node)
        layer, target_layer = np.insert(layer, at, into), np.insert(target_layer, at, into)
        weight = pa.array(np.insert(weight.to_numpy(), at, 0))

    table = {"source": graph.nodes.take(source), "target": graph.nodes.take(target)}
    if graph.target_layer is None:
        table["layer"] = graph.layers.take(layer)
    else:
        table |= {"source_layer": graph.layers.take(layer), "target_layer": graph.layers.take(target_layer)}
    if graph.weighted or bare:
        table["weight"] = weight
    if network.directed:
        table["directed"] = pa.array(np.array([x.directed for x in network.layers])[layer] | (layer != target_layer))
    if graph.kinds is not None:
        table |= {"source_kind": graph.kinds.take(source), "target_kind": graph.kinds.take(target)}
    graph.note_attributes()
    graph.note_order()
    return table

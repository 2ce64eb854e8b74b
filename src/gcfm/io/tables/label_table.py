"""Tables of labels: a partition to score, known classes to score it against, or communities to keep fixed."""

from collections.abc import Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm.core.labels import LayerLabels, codes
from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError
from gcfm.io.input_file import InputFile, is_path
from gcfm.io.names import as_text, find, listed, near_duplicates, node_positions
from gcfm.io.read_options import DEFAULTS
from gcfm.io.tables.cells import with_gaps
from gcfm.io.tables.containers import open_tables
from gcfm.io.tables.node_table import read_node_table

_LABELS = ("community", "label", "class", "group", "cluster", "module", "partition", "modularityclass")
_PER_LAYER = {
    "node": ("node", "actor", "id", "name"),
    "layer": ("layer",),
    "label": ("side", "community", "cid", "label", "class", "group", "cluster", "module"),
}


def read_label_table(source: Any, nodes: Sequence[Hashable]) -> tuple[NDArray[np.intp], list[Hashable]]:
    """A table's labels as `codes`, and its names.

    The labels are in the column with a usual name, such as community or class, or else in the only other column.
    """
    source = InputFile(source) if is_path(source) else source
    what = source.label if isinstance(source, InputFile) else "the table"
    names, columns = read_node_table(source, nodes)
    if len(nodes) and (node_positions(names, nodes) < 0).all():
        raise InputError(f"{what} names none of the network's nodes: it has {names[0]!r}, the network {nodes[0]!r}")
    return codes(_text_labels(list(map(as_text, _label_column(columns, what).tolist())), what)), names


def _text_labels(texts: Sequence[str], what: str) -> NDArray[np.object_]:
    """The cells of a column of labels, with None for those that give none. Single letters may differ by case."""
    labels = with_gaps([None if text == "-1" else text for text in texts])
    if pair := near_duplicates([label for label in dict.fromkeys(labels) if label and len(label) > 1]):
        raise InputError(f"{what} has labels that differ only in case or spelling: {pair}; spell them alike, or apart")
    return labels


def _label_column(columns: Mapping[str, NDArray], what: str) -> NDArray:
    titles = list(columns)
    if (at := 0 if len(titles) == 1 else find(titles, _LABELS)) is None:
        raise InputError(f"{what}: no label column among {listed(titles)!r}; expected one named {listed(_LABELS[:5])}")
    return columns[titles[at]]


def read_layer_labels(path: Path, network: Multiplex) -> tuple[LayerLabels, int]:
    """A table that gives a node a label in each layer; and how many of the file's nodes are not in the network."""
    tables = open_tables(
        InputFile(path), DEFAULTS, lambda names: all(find(names, x) is not None for x in _PER_LAYER.values())
    )
    table = next((table for table in tables if table.header), tables[0]).tidied()
    columns = []
    for role, usual in _PER_LAYER.items():
        if (at := find(table.header or [], usual)) is None:
            raise table.fault(None, f"no {role} column; expected a header with node, layer and community")
        columns.append(table.column(at))
    node, layer, label = columns
    found = node_positions(node.texts(), network.nodes)
    nodes, layers = found[node.index], node_positions(layer.texts(), network.layer_names)[layer.index]
    if (layers < 0).any():
        row = int(layers.argmin())
        raise table.fault(row, f"the network has no layer {layer.texts()[layer.index[row]]!r}")
    labels = codes(_text_labels(label.texts(), str(path)))[label.index]
    known = nodes >= 0
    if not (labels[known] >= 0).any():
        raise InputError(f"{path} gives a label to none of the network's nodes, such as {network.nodes[0]!r}")
    try:
        rows = LayerLabels.from_rows(network, nodes[known], layers[known], labels[known])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return rows, int((found < 0).sum())

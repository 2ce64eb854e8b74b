"""Tables that give a node a label in each layer."""

from __future__ import annotations

from pathlib import Path

from gcfm.core.labels import LayerLabels, codes
from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError
from gcfm.readers.files import File
from gcfm.readers.label_table import text_labels
from gcfm.readers.matching import node_positions
from gcfm.readers.options import DEFAULTS
from gcfm.readers.roles import find
from gcfm.readers.tables import open_tables

_ROLES = {
    "node": ("node", "actor", "id", "name"),
    "layer": ("layer",),
    "label": ("side", "community", "cid", "label", "class", "group", "cluster", "module"),
}


def read_layer_labels(path: Path, network: Multiplex) -> tuple[LayerLabels, int]:
    """The labels, and how many of the file's nodes are not in the network."""
    tables = open_tables(File(path), DEFAULTS, lambda names: all(find(names, x) is not None for x in _ROLES.values()))
    table = next((table for table in tables if table.header), tables[0]).tidied()
    columns = []
    for role, usual in _ROLES.items():
        if (at := find(table.header or [], usual)) is None:
            raise table.fault(None, f"no {role} column; expected a header with node, layer and community")
        columns.append(table.column(at))
    node, layer, label = columns
    found = node_positions(node.texts(), network.nodes)
    nodes, layers = found[node.index], node_positions(layer.texts(), network.layer_names)[layer.index]
    if (layers < 0).any():
        row = int(layers.argmin())
        raise table.fault(row, f"the network has no layer {layer.texts()[layer.index[row]]!r}")
    labels = codes(text_labels(label.texts(), str(path)))[label.index]
    known = nodes >= 0
    if not (labels[known] >= 0).any():
        raise InputError(f"{path} gives a label to none of the network's nodes, such as {network.nodes[0]!r}")
    try:
        rows = LayerLabels.from_rows(network, nodes[known], layers[known], labels[known])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return rows, int((found < 0).sum())

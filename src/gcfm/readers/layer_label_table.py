"""Tables that give a node a label in each layer."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gcfm.errors import InputError
from gcfm.measures.labels import LayerLabels, codes
from gcfm.multiplex import Multiplex
from gcfm.readers.delimited import Column, Table

_ROLES = {
    "node": ("node", "actor", "id", "name"),
    "layer": ("layer",),
    "label": ("side", "community", "cid", "label", "class", "group", "cluster", "module"),
}


def read_layer_labels(path: Path, network: Multiplex) -> tuple[LayerLabels, int]:
    """The labels, and how many of the file's nodes are not in the network."""
    table = Table(path, _ROLES, required=tuple(_ROLES))
    node, layer, label = (table.columns[role] for role in _ROLES)
    for name in sorted(set(layer.values) - set(network.layer_names)):
        raise table.fault("layer", name, f"the network has no layer {name!r}")
    names = [str(name) for name in network.nodes]
    nodes, layers = _positions(node, names), _positions(layer, network.layer_names)
    labels = codes(np.array([None if text in ("", "-1") else text for text in label.values], object))[label.index]
    known = nodes >= 0
    if not (labels[known] >= 0).any():
        raise InputError(f"{path} gives a label to none of the network's nodes, such as {network.nodes[0]!r}")
    try:
        rows = LayerLabels.from_rows(network, nodes[known], layers[known], labels[known])
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return rows, len(set(node.values) - set(names))


def _positions(column: Column, names: Sequence[str]) -> NDArray[np.intp]:
    position = {name: at for at, name in enumerate(names)}
    return np.array([position.get(value, -1) for value in column.values], np.intp)[column.index]

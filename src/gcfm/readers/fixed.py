"""The nodes whose community the user has fixed."""

from __future__ import annotations

import os
from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm.errors import InputError


def node_positions(nodes: Sequence[Hashable]) -> dict[Hashable, int]:
    """Each node's position, by its name and by that name as text, since files know only text."""
    return dict(zip([*map(str, nodes), *nodes], [*range(len(nodes))] * 2, strict=True))


def fixed_classes(nodes: Sequence[Hashable], linked: NDArray[np.bool_], given: Any) -> NDArray[np.int32] | None:
    """Each node's class, counted from 0, or -1 where it is free. None if all are free.

    `given` maps nodes to labels, is a table of the two, or has a label for every node. None, NaN and -1 are no label.
    """
    if isinstance(given, str | os.PathLike) or hasattr(given, "columns"):
        from gcfm.readers.label_table import read_labels

        labels, unknown = read_labels(Path(given) if isinstance(given, str) else given, nodes)
        if unknown:
            raise InputError(f"{unknown:,} of the fixed nodes are not in the network")
        given = labels.tolist()
    if hasattr(given, "items"):
        position = node_positions(nodes)
        pairs = [(position.get(node, position.get(str(node))), node, label) for node, label in given.items()]
        if strangers := [node for at, node, _ in pairs if at is None]:
            raise InputError(f"the fixed node {strangers[0]!r} is not in the network")
    elif np.ndim(given) == 1 and len(given) == len(nodes):
        pairs = list(zip(range(len(nodes)), nodes, given, strict=True))
    else:
        raise InputError("fixed must map nodes to labels, be a table of the two, or have a label for every node")

    classes, number = np.full(len(nodes), -1, np.int32), dict[Hashable, int]()
    for at, _, label in pairs:
        if label is not None and label == label and label != -1:
            classes[at] = number.setdefault(label, len(number))
    if len(lone := np.flatnonzero((classes >= 0) & ~np.isin(classes, classes[linked]))):
        raise InputError(f"no node with the label of the fixed node {nodes[lone[0]]!r} has an edge, so none can follow")
    return classes if number else None

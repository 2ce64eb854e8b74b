"""Tables that give nodes a label: a partition to score, or known classes to score it against."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gcfm.errors import InputError
from gcfm.readers.delimited import Table

_ROLES = {"node": ("node", "id", "name"), "label": ("community", "label", "class", "group", "cluster")}
_NO_LABEL = ("", "-1")


def read_labels(path: Path, nodes: Sequence[Hashable]) -> tuple[NDArray[np.intp], int]:
    """Each node's label as a number, -1 where the file gives none; and how many of its names are not among `nodes`."""
    table = Table(path, _ROLES, required=("node", "label"))
    names, labels = ([column.values[at] for at in column.index] for column in map(table.columns.__getitem__, _ROLES))
    given: dict[str, str] = {}
    for name, label in zip(names, labels, strict=True):
        if given.setdefault(name, label) != label:
            raise table.fault("node", name, f"the node {name!r} has the label {given[name]!r}, and later {label!r}")

    number: dict[str, int] = {}
    found = [given.pop(str(node), "") for node in nodes]
    result = np.array([-1 if label in _NO_LABEL else number.setdefault(label, len(number)) for label in found])
    if not number:
        raise InputError(f"{path} gives a label to none of the network's nodes, such as {nodes[0]!r}")
    return result, len(given)

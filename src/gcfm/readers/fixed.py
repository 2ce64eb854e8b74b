"""The nodes whose community the user has fixed."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm.errors import InputError


def fixed_classes(nodes: Sequence[Hashable], linked: NDArray[np.bool_], given: Any) -> NDArray[np.int32] | None:
    """Each node's class, counted from 0, or -1 where it is free. None if all are free.

    `given` maps nodes to labels, is a table of the two, or has a label for every node. None, NaN and -1 are no label.
    """
    from gcfm.readers.label_table import read_labels

    classes, strangers = read_labels(given, nodes)
    if strangers:
        others = f", nor are {len(strangers) - 1:,} more" if len(strangers) > 1 else ""
        raise InputError(f"the fixed node {strangers[0]!r} is not in the network{others}")
    if len(lone := np.flatnonzero((classes >= 0) & ~np.isin(classes, classes[linked]))):
        raise InputError(f"no node with the label of the fixed node {nodes[lone[0]]!r} has an edge, so none can follow")
    return classes.astype(np.int32) if (classes >= 0).any() else None

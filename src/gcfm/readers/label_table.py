"""Tables that give nodes a label: a partition to score, or known classes to score it against."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm.readers.node_table import node_columns, open_node_table
from gcfm.readers.numbers import as_text
from gcfm.readers.roles import find, listed

_LABELS = ("community", "label", "class", "group", "cluster", "module", "partition", "modularityclass")
_NO_LABEL = ("", "-1")


def read_labels(path: Any, nodes: Sequence[Hashable]) -> tuple[NDArray[np.intp], int]:
    """Each node's label as a number, -1 where the file gives none; and how many of its names are not among `nodes`.

    The labels are in the column with a usual name, such as community or class, or else in the only other column.
    """
    table = open_node_table(path)
    names, columns = node_columns(table, nodes)
    titles = list(columns)
    at = 0 if len(titles) == 1 else find(titles, _LABELS)
    if at is None:
        raise table.fault(-1, f"no label column among {listed(titles)!r}; expected one named {listed(_LABELS[:5])}")
    given = dict(zip(map(str, names), map(as_text, columns[titles[at]].tolist()), strict=True))

    number: dict[str, int] = {}
    found = [given.pop(str(node), "") for node in nodes]
    result = np.array([-1 if label in _NO_LABEL else number.setdefault(label, len(number)) for label in found])
    if not number:
        raise table.fault(None, f"this gives a label to none of the network's nodes, such as {nodes[0]!r}")
    return result, len(given)

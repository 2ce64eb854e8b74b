"""Labels for nodes: a partition to score, known classes to score it against, or communities to keep fixed."""

from __future__ import annotations

import os
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm.core.labels import codes
from gcfm.errors import InputError
from gcfm.readers.files import File
from gcfm.readers.frames import is_frame
from gcfm.readers.matching import node_positions
from gcfm.readers.names import near_pair
from gcfm.readers.node_table import read_node_table
from gcfm.readers.numbers import as_text, with_gaps
from gcfm.readers.roles import find, listed

_LABELS = ("community", "label", "class", "group", "cluster", "module", "partition", "modularityclass")


def read_labels(source: Any, nodes: Sequence[Hashable]) -> tuple[NDArray[np.intp], list[Hashable]]:
    """Each node's label as a number, -1 where none is given; and the given names that are not among `nodes`.

    The source is a table, a pandas series, a mapping from node to label, or a label for every node. A table's labels
    are in the column with a usual name, such as community or class, or else in the only other column.
    """
    values: Any
    if isinstance(source, Mapping):
        names, values, what = list(source), np.fromiter(source.values(), object), "the mapping"
    elif isinstance(source, str | os.PathLike | File) or is_frame(source) or hasattr(source, "iloc"):
        source = File(source) if isinstance(source, str | os.PathLike) else source
        what = source.label if isinstance(source, File) else "the table"
        names, columns = read_node_table(source, nodes)
        values = text_labels(list(map(as_text, _label_column(columns, what).tolist())), what)
    elif len(labels := codes(source)) == len(nodes):
        return labels, []
    else:
        raise InputError(f"got {len(labels):,} labels for {len(nodes):,} nodes; expected one each, or a mapping")

    at = node_positions(names, nodes)
    if len(names) and (at < 0).all():
        raise InputError(f"{what} names none of the network's nodes: it has {names[0]!r}, the network {nodes[0]!r}")
    given = np.full(len(nodes), None, object)
    given[at[at >= 0]] = values[at >= 0]
    try:
        labels = codes(given)
    except TypeError:
        raise InputError(f"expected one label for each node in {what}, such as a name or a number") from None
    if (labels < 0).all() and not isinstance(source, Mapping):
        raise InputError(f"{what} gives a label to none of the network's nodes, such as {nodes[0]!r}")
    return labels, [names[row] for row in np.flatnonzero(at < 0).tolist()]


def text_labels(texts: Sequence[str], what: str) -> NDArray[np.object_]:
    """The cells of a column of labels, with None for those that give none. Single letters may differ by case."""
    labels = with_gaps([None if text == "-1" else text for text in texts])
    if pair := near_pair([label for label in dict.fromkeys(labels) if label and len(label) > 1]):
        raise InputError(f"{what} has labels that differ only in case or spelling: {pair}; spell them alike, or apart")
    return labels


def _label_column(columns: Mapping[str, NDArray], what: str) -> NDArray:
    titles = list(columns)
    if (at := 0 if len(titles) == 1 else find(titles, _LABELS)) is None:
        raise InputError(f"{what}: no label column among {listed(titles)!r}; expected one named {listed(_LABELS[:5])}")
    return columns[titles[at]]

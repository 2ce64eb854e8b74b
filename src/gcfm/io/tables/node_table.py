"""Tables with a row for each node."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm.errors import InputError
from gcfm.io.input_file import InputFile, is_path
from gcfm.io.names import as_printed, find, key, node_positions
from gcfm.io.read_options import DEFAULTS, ReadOptions
from gcfm.io.tables.cells import is_number
from gcfm.io.tables.containers import frame_table, is_frame, open_tables
from gcfm.io.tables.input_table import InputTable

_KEYS = ("node", "nodeid", "id", "nodename", "name", "actor", "vertex", "index", "nodes", "actors", "nodelabel")
NODE_TABLE_NAMES = ("nodes", "node", "nodelist", "vertices", "actors", "attributes", "nodeattributes")


def read_node_table(
    source: Any, nodes: Sequence[Hashable], options: ReadOptions = DEFAULTS
) -> tuple[list[Hashable], dict[str, NDArray]]:
    """The names in a table that is keyed by node, and its other columns.

    Parameters
    ----------
    source
        The path of a table, a data frame, a pandas series or a dict of columns.
    nodes
        The network's nodes. They settle which column is the key and whether the first row is a header.

    Returns
    -------
    names
        From the column with a usual name such as node, id or name; or else from the index of a pandas frame, if that
        is more than the rows' numbers; or else from the first column. A file's names are text.
    columns
        By name: float64 with NaN for gaps if all values are numbers, or else objects that are text or None.
    """
    if hasattr(source, "iloc") and source.ndim == 1:
        source = source.to_frame("value" if source.name is None or key(str(source.name)) in _KEYS else source.name)
    if hasattr(source, "iloc") and _is_keyed_by_index(source, nodes):
        source = source.rename_axis("node") if source.index.nlevels == 1 and source.index.name is None else source
    return node_columns(_open(source, options), nodes)


def _open(source: Any, options: ReadOptions) -> InputTable:
    if is_frame(source) or isinstance(source, Mapping):
        return frame_table(source, "the node table")
    if not (is_path(source) or isinstance(source, InputFile) or hasattr(source, "read")):
        raise InputError(f"cannot read a {type(source).__name__} as a node table; expected a path or a data frame")
    file = source if isinstance(source, InputFile) else InputFile(source, options.encoding)
    tables = open_tables(file, options, lambda names: find(names, _KEYS) is not None)
    return min(tables, key=lambda table: (key(table.name) not in NODE_TABLE_NAMES, table.header is None))


def _is_keyed_by_index(frame: Any, nodes: Sequence[Hashable]) -> bool:
    """Whether the index of a pandas frame holds the names, as no column does."""
    if find([str(name) for name in frame.columns], _KEYS) is not None:
        return False
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        return True
    counts_rows = np.array_equal(frame.index, np.arange(len(frame)))
    columns = [column for _, column in frame.iloc[:, :2].items() if column.dtype.kind not in "bf"]
    by_index, *by_column = ((node_positions(x.unique().tolist(), nodes) >= 0).sum() for x in (frame.index, *columns))
    if by_column and max(by_column) >= max(by_index + (frame.shape[1] == 1), 1):
        return False
    if counts_rows and node_positions([0], nodes)[0] < 0:
        raise InputError(
            f"the table's index only counts its rows from 0, and the network has names such as {nodes[0]!r}; "
            "put the names in a column called node, or in the index"
        )
    return True


def node_columns(table: InputTable, nodes: Sequence[Hashable]) -> tuple[list[Hashable], dict[str, NDArray]]:
    known = set(map(as_printed, nodes))
    table = table.tidied()
    if table.header is None and table.n_rows and _starts_with_header(table, known):
        table = table.with_header().tidied()
    if not table.n_rows:
        raise table.fault(None, "found no rows; expected one for each node")
    header = [name or f"column {at + 1}" for at, name in enumerate(table.header or [""] * table.width)]
    at = _key_column(table, header, known)
    others = [other for other in range(table.width) if other != at and _has_content(table, other)]
    if len({header[other] for other in others}) < len(others):
        twice = next(header[other] for other in others if header.index(header[other]) != other)
        raise table.fault(-1, f"there are two columns named {twice!r}")

    names = table.filled(at, "node").to_list()
    columns = {header[other]: table.attribute(other) for other in others}
    first: dict[Hashable, int] = {}
    earlier = np.array([first.setdefault(name, row) for row, name in enumerate(names)])
    if len(first) == len(names):
        return names, columns
    for title, column in columns.items():
        differs = (column != column[earlier]) & ((column == column) | (column[earlier] == column[earlier]))
        if differs.any():
            row = int(differs.argmax())
            before, now = (table.row(which)[header.index(title)] for which in (int(earlier[row]), row))
            raise table.fault(row, f"the node {names[row]!r} has the {title} {before!r}, and later {now!r}")
    return list(first), {title: column[list(first.values())] for title, column in columns.items()}


def _has_content(table: InputTable, at: int) -> bool:
    """Not the empty column after a trailing delimiter, nor the row numbers that pandas and R write under no name."""
    if table.header is None or (table.header[at] and table.header[at] != "Unnamed: 0"):
        return table.header is not None or any(table.sample(at))
    return at > 0 and any(table.sample(at))


def _starts_with_header(table: InputTable, known: set[str]) -> bool:
    """For a first row without a usual name. It is a header unless it resembles the other rows."""
    first = table.row(0)
    if not table.from_text or as_printed(first[0]) in known or is_number(first[0]):
        return False
    rest, others = table.with_header(), range(1, min(table.width, 50))
    return not any(first[at] and not is_number(first[at]) and first[at] in rest.sample(at) for at in others)


def _key_column(table: InputTable, header: list[str], known: set[str]) -> int:
    usual = [at for name in _KEYS for at, title in enumerate(header) if key(title) == name]
    candidates = [*usual, *range(min(table.width, 1 if usual else 2)), *filter(None, [find(header, ["label"])])]
    shared = [len(known.intersection(map(as_printed, table.sample(at)))) for at in candidates]
    # A column of classes 0, 1, 2 shares names with the nodes too, so the usual key yields only to a much better match.
    return next(at for at, count in zip(candidates, shared, strict=True) if 2 * count >= max(shared))

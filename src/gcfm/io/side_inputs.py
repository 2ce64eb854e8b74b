"""What a user gives beside the network, matched to its nodes: features, and communities to keep fixed.

The readers of tables and arrays are imported where they are used, as `gcfm --help` loads this module.
"""

import os
import re
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.common.text import counted
from gcfm.core.features import Features
from gcfm.core.multiplex import UNKNOWN_KIND, Multiplex
from gcfm.errors import InputError
from gcfm.io.given_labels import read_labels
from gcfm.io.names import listed, name_order, near_duplicate_notes, node_positions
from gcfm.io.read_options import DEFAULTS, ReadOptions
from gcfm.io.tables.cells import CODE, is_number, typed, with_gaps

_MATRIX_FILES = (".npy", ".npz", ".mtx", ".mtx.gz")
_MOST_GRADES = 12  # different numbers that a column of categories may hold beside text, as in 1, 2, 3 and 4+


def attach(network: Multiplex, given: Any, options: ReadOptions = DEFAULTS) -> tuple[Multiplex, Features | None]:
    """The network, with any nodes that only the features know at its end, and the features in its order."""
    if given is None or isinstance(given, Features):
        return network, given
    if isinstance(given, str) and (given in network.attributes or (network.attributes and not os.path.exists(given))):
        given = [given]
    if isinstance(given, list | tuple) and given and all(isinstance(name, str) for name in given):
        if missing := [name for name in given if name not in network.attributes]:
            known = f"its attributes are {', '.join(network.attributes)}" if network.attributes else "it declares none"
            raise InputError(f"the network has no attribute {missing[0]!r}; {known}")
        return _from_columns(network, {name: network.attributes[name] for name in given})
    if isinstance(given, str | os.PathLike) and os.fspath(given).lower().endswith(_MATRIX_FILES):
        return _by_number(network, _load(Path(given)), given)
    if isinstance(given, Mapping) and given and (node_positions(list(given), network.nodes) >= 0).any():
        return _by_name(network, list(given), _columns_of(list(given.values())))
    if isinstance(given, str | os.PathLike | Mapping) or hasattr(given, "columns") or hasattr(given, "iloc"):
        from gcfm.io.tables.node_table import read_node_table

        return _by_name(network, *read_node_table(given, network.nodes, options))
    matrix = _numbers(given, "the features")
    if matrix.shape[0] != network.n_nodes:
        found = counted(matrix.shape[0], "row")
        raise InputError(f"the features have {found}; expected one for each of {counted(network.n_nodes, 'node')}")
    return network, Features.from_matrix(matrix)


def fixed_classes(nodes: Sequence[Hashable], linked: NDArray[np.bool_], given: Any) -> NDArray[np.int32] | None:
    """Each node's class, counted from 0, or -1 where it is free. None if all are free.

    `given` is a partition in any form. None, NaN and -1 are no label.
    """
    classes, unknown = read_labels(given, nodes)
    if unknown:
        others = f", nor are {len(unknown) - 1:,} more" if len(unknown) > 1 else ""
        raise InputError(f"the fixed node {unknown[0]!r} is not in the network{others}")
    if len(lone := np.flatnonzero((classes >= 0) & ~np.isin(classes, classes[linked]))):
        raise InputError(f"no node with the label of the fixed node {nodes[lone[0]]!r} has an edge, so none can follow")
    return classes.astype(np.int32) if (classes >= 0).any() else None


def _columns_of(rows: list[Any]) -> dict[str, NDArray]:
    """From each node's value, vector, or mapping of values."""
    named = [row if isinstance(row, Mapping) else dict(enumerate(np.atleast_1d(row).tolist())) for row in rows]
    columns = {}
    for title in dict.fromkeys(title for row in named for title in row):
        values = [row.get(title) for row in named]
        text = any(isinstance(value, str) for value in values)
        columns[str(title)] = np.array(values, object) if text else _numbers(values, "the features")[:, 0]
    return columns


def _by_name(
    network: Multiplex, names: Sequence[Hashable], columns: Mapping[str, NDArray]
) -> tuple[Multiplex, Features]:
    network, at = _positions(network, names)
    return _from_columns(network, {title: _spread(column, at, network.n_nodes) for title, column in columns.items()})


def _from_columns(network: Multiplex, columns: Mapping[str, NDArray]) -> tuple[Multiplex, Features]:
    """The network's notes say what each column was taken for."""
    ready, kinds, notes = dict(columns), dict[str, list[str]](), list(network.notes)
    for title, column in columns.items():
        kind = "features read as numbers"
        if column.dtype == object:
            ready[title] = _measured(title, with_gaps([None if value is None else str(value) for value in column]))
        if ready[title].dtype == object:
            uses = Counter(filter(None, ready[title]))
            notes += near_duplicate_notes(title, list(uses))
            shared = max(uses.values(), default=0) > 1
            kind = "features read as categories" if shared else "columns ignored, as no two nodes share a value"
        kinds.setdefault(kind, []).append(title)
    notes += [f"{kind}: {listed(titles)}" for kind, titles in kinds.items()]
    return replace(network, notes=tuple(notes)), Features.from_columns(ready)


def _measured(title: str, texts: NDArray) -> NDArray:
    """A column of text as numbers, if it holds many with decimals. As categories they would say next to nothing."""
    values = list(dict.fromkeys(filter(None, texts)))
    numbers = [value for value in values if is_number(value)]
    if 2 * len(numbers) <= len(values) or any(re.match(CODE, value) for value in numbers):
        return texts
    if _MOST_GRADES < len(numbers) < len(values):
        slip = next(value for value in values if not is_number(value))
        raise InputError(f"the feature {title} holds numbers, but also {slip[:80]!r}; expected a number or a gap")
    if len(numbers) < len(values) or not (marked := [value for value in numbers if set(value) & {",", "."}]):
        return texts
    if (found := typed(texts)).dtype == object:
        raise InputError(f"the feature {title} has the ambiguous number {marked[0]!r}; give the mark with --decimal")
    return found if len(numbers) > _MOST_GRADES else texts


def _by_number(network: Multiplex, matrix: Any, path: Any) -> tuple[Multiplex, Features]:
    """A matrix in a file has no names. Nodes that are numbers name its rows; others must have an order of their own."""
    rows, names = matrix.shape[0], [str(node) for node in network.nodes]
    numbers = [int(name) for name in names if name.isdecimal() and len(name) < 12 and str(int(name)) == name]
    low, high = (min(numbers), max(numbers)) if len(numbers) == len(names) else (-1, rows + 1)
    if (low == 0 and high < rows) or (low > 0 and high == rows):
        network, at = _positions(network, [str(row + (low > 0)) for row in range(rows)])
        return network, Features.from_matrix(matrix[np.argsort(at)])
    if rows != network.n_nodes or (np.diff(name_order(names)) > 0).all():
        raise InputError(
            f"{path} has {counted(rows, 'row')} and no names, and the network has {counted(network.n_nodes, 'node')}. "
            "To match them, number the nodes by row, or give the features as a table with a column of names"
        )
    return network, Features.from_matrix(matrix)


def _positions(network: Multiplex, names: Sequence[Hashable]) -> tuple[Multiplex, NDArray[np.intp]]:
    """Where each name is among the nodes, once those that are missing have been added."""
    at = node_positions(names, network.nodes)
    new = np.flatnonzero(at < 0)
    if len(new) == len(names):
        raise InputError(
            f"the features name none of the nodes: they have {names[0]!r}, the network {network.nodes[0]!r}"
        )
    lacking = np.setdiff1d(np.arange(network.n_nodes), at)
    tally = ("nodes added from the features", names, new), ("nodes with no features", network.nodes, lacking)
    at[new] = network.n_nodes + np.arange(len(new))
    nodes = network.nodes + tuple(names[row] for row in new.tolist())
    attributes = {title: _spread(x, slice(len(x)), len(nodes)) for title, x in network.attributes.items()}
    notes = [f"{what}: {len(rows):,}, such as {of[rows[0]]!r}" for what, of, rows in tally if len(rows)]
    kinds = None if network.kinds is None else np.append(network.kinds, np.full(len(new), UNKNOWN_KIND, object))
    return replace(network, nodes=nodes, notes=(*network.notes, *notes), attributes=attributes, kinds=kinds), at


def _spread(column: NDArray, at: NDArray | slice, n_nodes: int) -> NDArray:
    """A column for all nodes, with these values at these positions and gaps elsewhere."""
    full = np.full(n_nodes, None if column.dtype == object else np.nan, column.dtype)
    full[at] = column
    return full


def _load(path: Path) -> Any:
    from gcfm.io.formats.array_files import market_matrix, numpy_arrays
    from gcfm.io.input_file import InputFile

    file = InputFile(path)
    found = [market_matrix(file)] if file.suffix == ".mtx" else list(numpy_arrays(file).values())
    if len(found) != 1:
        raise InputError(f"{path} holds {counted(len(found), 'array')}; expected one matrix of numbers")
    return _numbers(found[0], str(path))


def _numbers(given: Any, what: str) -> Any:
    if hasattr(given, "detach"):
        given = given.detach().cpu().to_dense()
    try:
        matrix = sp.csr_array(given) if sp.issparse(given) else np.asarray(given)
        if matrix.dtype.kind not in "biufO" or matrix.ndim not in (1, 2):
            raise TypeError
        return matrix.astype(np.float64, copy=False).reshape(matrix.shape[0], -1)
    except (TypeError, ValueError):
        raise InputError(f"{what} must be a matrix of numbers with a row for each node, or a table") from None

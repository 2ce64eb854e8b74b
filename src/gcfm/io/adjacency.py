"""Adjacency matrices of NumPy, SciPy and PyTorch. Entry (i, j) is the weight of the edge from node i to node j."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.core.limits import check_size
from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError
from gcfm.io.raw_network import RawNetwork


def read_if_matrices(source: Any, directed: bool | None) -> Multiplex | None:
    """The network, if the source is square arrays and nothing else. Those need no matching, and so no raw copy."""
    if not isinstance(source, Mapping):
        source = dict(enumerate(source if isinstance(source, list | tuple) else [source]))
    matrices = {str(name): x for name, x in source.items()}
    if not matrices or not all(isinstance(x, np.ndarray) or hasattr(x, "tocoo") for x in matrices.values()):
        return None
    if any(x.ndim != 2 or x.shape[0] != x.shape[1] for x in matrices.values()):
        return None
    n, rows = _entries(matrices)
    return Multiplex.from_layers(range(n), list(matrices), rows, directed=directed)


def from_matrices(label: str, matrices: Mapping[str, Any], first: int | None = None) -> RawNetwork:
    """Nodes are named by their position: as numbers from 0, or as text that counts from `first`."""
    try:
        n, rows = _entries(matrices)
    except InputError as error:
        raise error if str(error).startswith(label) else InputError(f"{label}: {error}") from None
    nodes = range(n) if first is None else [str(at) for at in range(first, first + n)]
    return replace(from_layers(label, nodes, list(matrices), list(rows)), positional=True)


def as_array(values: Any) -> Any:
    """A tensor as an array of NumPy or SciPy, without importing PyTorch."""
    if not hasattr(values, "detach"):
        return values if hasattr(values, "tocoo") else np.asarray(values)
    values = values.detach().cpu()
    if values.is_floating_point():
        values = values.double()
    if "sparse" not in str(values.layout):
        return values.numpy()
    values = values.to_sparse_coo().coalesce()
    return sp.coo_array((values.values().numpy(), tuple(values.indices().numpy())), shape=tuple(values.shape))


def from_layers(
    label: str, nodes: Sequence, names: list[str], rows: list[tuple[NDArray, NDArray, NDArray]]
) -> RawNetwork:
    """From the sources, targets and weights of each layer."""
    source, target, weight = map(np.concatenate, zip(*rows, strict=True))
    layer = np.repeat(np.arange(len(rows), dtype=np.int32), [len(u) for u, _, _ in rows])
    return RawNetwork(label, nodes, names, source, target, layer, weight)


def _entries(matrices: Mapping[str, Any]) -> tuple[int, Iterator[tuple[NDArray, NDArray, NDArray]]]:
    layers = {name: as_array(matrix) for name, matrix in matrices.items()}
    for name, matrix in layers.items():
        if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
            raise InputError(f"layer {name!r} has shape {matrix.shape}; expected a square matrix")
        if matrix.dtype.kind not in "biuf":
            raise InputError(f"layer {name!r} holds values of type {matrix.dtype}; expected real numbers")
    first, shape = next((name, matrix.shape) for name, matrix in layers.items())
    check_size(shape[0], len(layers))
    for name, matrix in layers.items():
        if matrix.shape != shape:
            raise InputError(
                f"layer {name!r} has shape {matrix.shape}, but layer {first!r} has shape {shape}; "
                "all layers need the same nodes"
            )
    return shape[0], map(_nonzero, layers.values())


def _nonzero(matrix: Any) -> tuple[NDArray, NDArray, NDArray]:
    if hasattr(matrix, "tocoo"):
        entries = matrix.tocoo(copy=False)
        return entries.row, entries.col, entries.data
    row, column = np.nonzero(matrix)
    return row, column, matrix[row, column]

"""Adjacency matrices and edge indices, from NumPy, SciPy and PyTorch."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm.core.limits import check_size
from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError
from gcfm.readers.draft import Draft


def read_matrices(matrices: Mapping[str, Any], directed: bool | None) -> Multiplex:
    """Entry (i, j) is the weight of the edge from node i to node j. Nodes are named by their position.

    This goes straight to the builder, one layer at a time, since nothing needs matching.
    """
    n, rows = _entries(matrices)
    return Multiplex.from_layers(range(n), list(matrices), rows, directed=directed)


def matrices_draft(label: str, matrices: Mapping[str, Any], first: int | None = None) -> Draft:
    """As `read_matrices`. With `first`, the nodes' names are text, and count from that number."""
    try:
        n, rows = _entries(matrices)
    except InputError as error:
        raise error if str(error).startswith(label) else InputError(f"{label}: {error}") from None
    nodes = range(n) if first is None else [str(at) for at in range(first, first + n)]
    draft = _stacked(label, nodes, list(matrices), list(rows))
    draft.positional = True
    return draft


def is_edge_index(source: Any) -> bool:
    """Whole numbers in two rows. Two by two is a matrix."""
    shape: Sequence[int] = getattr(source, "shape", ())
    return len(shape) == 2 and shape[0] == 2 and shape[1] != 2 and "int" in str(getattr(source, "dtype", ""))


def edge_indices_draft(indices: Mapping[str, Any], weights: Mapping[str, Any], n_nodes: int | None = None) -> Draft:
    """One edge index of PyTorch Geometric for each layer."""
    rows = [_edge_rows(index, weights.get(name)) for name, index in indices.items()]
    most = max((int(max(u.max(), v.max())) + 1 for u, v, _ in rows if len(u)), default=0)
    check_size(max(most, n_nodes or 0), len(rows))
    return _stacked("the edge index", range(most if n_nodes is None else n_nodes), list(indices), rows)


def typed_edges_draft(index: Any, types: Any, weight: Any = None, n_nodes: int | None = None) -> Draft:
    """One edge index with a type for each edge, which is its layer."""
    draft = edge_indices_draft({"0": index}, {"0": weight}, n_nodes)
    if types is not None:
        types = as_array(types)
        if types.shape != draft.source.shape:
            raise InputError(
                f"the edge types have shape {types.shape}; expected one for each of {len(draft.source):,} edges"
            )
        names, draft.layer = np.unique(types, return_inverse=True)
        draft.layers = [str(name) for name in names.tolist()]
    return draft


def as_array(values: Any) -> Any:
    """A tensor as an array of NumPy or SciPy, without importing PyTorch."""
    if not hasattr(values, "detach"):
        return values if _is_sparse(values) else np.asarray(values)
    values = values.detach().cpu()
    if values.is_floating_point():
        values = values.double()
    if "sparse" not in str(values.layout):
        return values.numpy()
    from scipy.sparse import coo_array

    values = values.to_sparse_coo().coalesce()
    return coo_array((values.values().numpy(), tuple(values.indices().numpy())), shape=tuple(values.shape))


def _is_sparse(matrix: Any) -> bool:
    return hasattr(matrix, "tocoo")


def _edge_rows(index: Any, weight: Any) -> tuple[NDArray, NDArray, NDArray]:
    index = as_array(index)
    if index.ndim != 2 or len(index) != 2 or index.dtype.kind not in "iu" or index.min(initial=0) < 0:
        raise InputError(f"the edge index has shape {index.shape}; expected two rows of whole numbers from 0")
    weight = np.ones(index.shape[1]) if weight is None else as_array(weight).ravel()
    if len(weight) != index.shape[1]:
        raise InputError(f"there are {len(weight):,} edge weights; expected one for each of {index.shape[1]:,} edges")
    return index[0], index[1], weight


def _stacked(label: str, nodes: Sequence, names: list[str], rows: list[tuple[NDArray, NDArray, NDArray]]) -> Draft:
    source, target, weight = map(np.concatenate, zip(*rows, strict=True))
    layer = np.repeat(np.arange(len(rows), dtype=np.int32), [len(u) for u, _, _ in rows])
    return Draft(label, nodes, names, source, target, layer, weight)


def _entries(matrices: Mapping[str, Any]) -> tuple[int, Iterator[tuple[NDArray, NDArray, NDArray]]]:
    layers = {name: _checked(name, matrix) for name, matrix in matrices.items()}
    first, shape = next((name, matrix.shape) for name, matrix in layers.items())
    check_size(shape[0], len(layers))
    for name, matrix in layers.items():
        if matrix.shape != shape:
            raise InputError(
                f"layer {name!r} has shape {matrix.shape}, but layer {first!r} has shape {shape}; "
                "all layers need the same nodes"
            )
    return shape[0], map(_nonzero, layers.values())


def _checked(name: str, matrix: Any) -> Any:
    matrix = as_array(matrix)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"layer {name!r} has shape {matrix.shape}; expected a square matrix")
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"layer {name!r} holds values of type {matrix.dtype}; expected real numbers")
    return matrix


def _nonzero(matrix: Any) -> tuple[NDArray, NDArray, NDArray]:
    if _is_sparse(matrix):
        entries = matrix.tocoo(copy=False)
        return entries.row, entries.col, entries.data
    row, column = np.nonzero(matrix)
    return row, column, matrix[row, column]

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
from gcfm.io.names import are_integers
from gcfm.io.raw_network import RawNetwork
from gcfm.io.two_modes import kinds_in_turn


def read_if_matrices(source: Any, directed: bool | None) -> Multiplex | None:
    """The network, if the source is square arrays and nothing else. Those need no matching, and so no raw copy."""
    numbered = isinstance(source, Mapping) and are_integers(source)
    if not isinstance(source, Mapping):
        source = dict(enumerate(source if isinstance(source, list | tuple) else [source]))
    matrices = {str(name): x for name, x in source.items()}
    if not matrices or not all(isinstance(x, np.ndarray) or hasattr(x, "tocoo") for x in matrices.values()):
        return None
    if any(x.ndim != 2 or x.shape[0] != x.shape[1] for x in matrices.values()):
        return None
    (n, _), rows = _entries(matrices, two_mode=False)
    return replace(Multiplex.from_layers(range(n), list(matrices), rows, directed=directed), numbered_layers=numbered)


def from_matrices(
    label: str, matrices: Mapping[str, Any], first: int | None = None, two_mode: bool | None = None
) -> RawNetwork:
    """Nodes are named by their position: as numbers from 0, or as text that counts from `first`.

    With two modes, the rows and the columns are counted apart.
    """
    matrices = {name: as_array(matrix) for name, matrix in matrices.items()}
    two_mode = all(map(is_incidence, matrices.values())) if two_mode is None else two_mode
    try:
        (n, m), entries = _entries(matrices, two_mode)
    except InputError as error:
        raise error if str(error).startswith(label) else InputError(f"{label}: {error}") from None
    numbers = [*range(n), *range(m)] if two_mode else range(n)
    nodes = numbers if first is None else [str(first + at) for at in numbers]
    raw = from_layers(label, nodes, list(matrices), list(entries))
    if two_mode:
        raw.target, raw.kinds = raw.target + n, kinds_in_turn([n, m])
    return replace(raw, positional=True)


def is_incidence(matrix: Any) -> bool:
    """Whether a matrix that is not square is sparse, or holds zeros and ones. Others may be lists of edges, or data."""
    if matrix.ndim != 2 or matrix.shape[0] == matrix.shape[1] or min(matrix.shape) < 3:
        return False
    return hasattr(matrix, "tocoo") or (matrix.dtype.kind in "biuf" and np.array_equal(np.unique(matrix), [0, 1]))


def layers_of(stack: Any, cube_axis: int = 0) -> list[Any]:
    """The matrices in a stack, which lie along its first axis, or along the last if only that leaves them square."""
    a, b, c = stack.shape
    last = a == b and (b != c or cube_axis == 2)
    check_size(0, c if last else a)
    return [stack[:, :, at] for at in range(c)] if last else list(stack)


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


def _entries(
    matrices: Mapping[str, Any], two_mode: bool
) -> tuple[tuple[int, int], Iterator[tuple[NDArray, NDArray, NDArray]]]:
    layers = {name: as_array(matrix) for name, matrix in matrices.items()}
    for name, matrix in layers.items():
        if matrix.ndim != 2 or (matrix.shape[0] != matrix.shape[1] and not two_mode):
            hint = ", or --two-mode if its rows and columns are two kinds of node" * (matrix.ndim == 2)
            hint += ". Measurements with a row for each sample go to gcfm.from_views, or --views" * (matrix.ndim == 2)
            raise InputError(f"layer {name!r} has shape {matrix.shape}; expected a square matrix{hint}")
        if matrix.dtype.kind not in "biuf":
            raise InputError(f"layer {name!r} holds values of type {matrix.dtype}; expected real numbers")
    first, shape = next((name, matrix.shape) for name, matrix in layers.items())
    check_size(shape[0] + two_mode * shape[1], len(layers))
    for name, matrix in layers.items():
        if matrix.shape != shape:
            raise InputError(
                f"layer {name!r} has shape {matrix.shape}, but layer {first!r} has shape {shape}; "
                "all layers need the same nodes"
            )
    return shape, map(_nonzero, layers.values())


def _nonzero(matrix: Any) -> tuple[NDArray, NDArray, NDArray]:
    if hasattr(matrix, "tocoo"):
        entries = matrix.tocoo(copy=False)
        return entries.row, entries.col, entries.data
    row, column = np.nonzero(matrix)
    return row, column, matrix[row, column]

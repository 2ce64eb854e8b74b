"""Adjacency matrices, one per layer."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import scipy.sparse as sp

from gcfm.errors import InputError
from gcfm.multiplex import Multiplex


def read_matrices(matrices: Mapping[Any, Any], directed: bool | None) -> Multiplex:
    """Entry (i, j) is the weight of the edge from node i to node j. Nodes are named by their position."""
    if not matrices:
        raise InputError("got no layers; expected at least one matrix or path")
    names = [str(name) for name in matrices]
    layers = [_entries(name, matrix) for name, matrix in zip(names, matrices.values(), strict=True)]
    n = layers[0].shape[0]
    for name, layer in zip(names, layers, strict=True):
        if layer.shape[0] != n:
            raise InputError(
                f"layer {name!r} has shape {layer.shape}, but layer {names[0]!r} has shape {layers[0].shape}; "
                "all layers need the same nodes"
            )
    return Multiplex.from_layers(range(n), names, ((m.row, m.col, m.data) for m in layers), directed=directed)


def _entries(name: str, matrix: Any) -> sp.coo_array:
    if not (sp.issparse(matrix) or isinstance(matrix, np.ndarray)):
        raise InputError(
            f"layer {name!r} is a {type(matrix).__name__}; expected a NumPy array or a SciPy sparse matrix"
        )
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1]:
        raise InputError(f"layer {name!r} has shape {matrix.shape}; expected a square matrix")
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"layer {name!r} holds values of type {matrix.dtype}; expected real numbers")
    return sp.coo_array(matrix if sp.issparse(matrix) else np.asarray(matrix, np.result_type(matrix, np.float32)))

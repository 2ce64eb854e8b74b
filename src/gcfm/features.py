"""Node attributes as numbers, in the order of a network's nodes."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.errors import InputError
from gcfm.multiplex import Multiplex, counted


@dataclass(frozen=True, eq=False)
class Features:
    """Attributes that are ready for a method.

    Attributes
    ----------
    matrix
        Nodes x columns, finite, in single precision. Counts are sparse.
    known
        For each node, whether anything is known of it.
    """

    matrix: sp.csr_array | NDArray[np.float32]
    known: NDArray[np.bool_]
    counts: bool = True

    @classmethod
    def of(cls, network: Multiplex, given: Any) -> Features:
        if isinstance(given, Features):
            return given
        matrix: Any = sp.csr_array(given, dtype=np.float32) if sp.issparse(given) else np.asarray(given, np.float32)
        if matrix.ndim != 2 or matrix.shape[0] != network.n_nodes:
            raise InputError(f"the features have shape {matrix.shape}; expected {counted(network.n_nodes, 'row')}")
        if not np.isfinite(matrix.sum()):
            raise InputError("the features must be finite")
        return cls(
            matrix,
            np.diff(matrix.indptr) > 0 if sp.issparse(matrix) else np.ones(len(matrix), bool),
            sp.issparse(matrix),
        )

"""Node attributes as numbers, in the order of a network's nodes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.errors import InputError

_FARTHEST = 5.0  # standard deviations from the mean, so that a few huge values do not make a direction of their own
_MOSTLY_ZERO = 0.3  # with at most this share of cells filled, and none negative, a matrix holds counts


@dataclass(frozen=True, eq=False)
class Features:
    """Attributes that are ready for a method.

    Attributes
    ----------
    matrix
        Nodes x columns, finite, in single precision. Counts are sparse and as given. Other numbers are standardised,
        with zero in the gaps, and a category is a column of 0 and 1.
    known
        For each node, whether anything is known of it.
    counts
        Whether the matrix holds counts, such as of words.
    """

    matrix: sp.csr_array | NDArray[np.float32]
    known: NDArray[np.bool_]
    counts: bool

    @classmethod
    def from_matrix(cls, matrix: Any) -> Features:
        """From nodes x columns of numbers, dense or sparse, with NaN in the gaps."""
        sparse = sp.issparse(matrix)
        values = matrix.data if sparse else matrix
        if np.isinf(values).any():
            raise InputError("the features hold an infinite value; expected finite numbers, and NaN for gaps")
        filled = np.count_nonzero(values) / max(matrix.shape[0] * matrix.shape[1], 1)
        if filled > _MOSTLY_ZERO or (not sparse and (values < 0).any()):
            dense = matrix.toarray() if sparse else matrix
            return cls._checked(_standardised(dense), ~np.isnan(dense).all(1), counts=False)
        matrix = sp.csr_array(matrix, dtype=np.float64, copy=True)
        matrix.sum_duplicates()
        matrix.data = np.nan_to_num(matrix.data)
        matrix.data /= max(np.abs(matrix.data).max(initial=0) / 1e6, 1)
        matrix = matrix.astype(np.float32)
        matrix.eliminate_zeros()
        # In a few columns, such as one yes or no, a row of zeros says something. Among many words it says nothing.
        counts = bool(matrix.data.min(initial=0) >= 0) and matrix.nnz > matrix.shape[0]
        return cls._checked(matrix, (np.diff(matrix.indptr) > 0) | (not counts), counts)

    @classmethod
    def from_columns(cls, columns: Mapping[str, NDArray]) -> Features:
        """From columns of numbers with NaN in the gaps, and of text with None. Text names categories."""
        numbers = [column for column in columns.values() if column.dtype != object]
        texts = [column for column in columns.values() if column.dtype == object]
        if not columns:
            raise InputError("the table of features has no column beside the nodes' names")
        if not texts:
            return cls.from_matrix(np.column_stack(numbers))
        parts, known = [_categories(column) for column in texts], [np.not_equal(column, None) for column in texts]  # type: ignore[call-overload]
        if numbers:
            parts.append(sp.csr_array(_standardised(np.column_stack(numbers))))
            known += [~np.isnan(column) for column in numbers]
        return cls._checked(sp.hstack(parts, "csr", np.float32), np.any(known, axis=0), counts=False)

    @classmethod
    def _checked(cls, matrix: Any, known: NDArray, counts: bool) -> Features:
        rows = matrix[np.flatnonzero(known)]
        if 0 in rows.shape or not (rows.max(0) != rows.min(0)).sum():
            raise InputError("the features cannot group nodes: each column is empty, constant, or a name for each node")
        return cls(matrix, known, counts)


def _standardised(matrix: NDArray) -> NDArray[np.float32]:
    given = ~np.isnan(matrix)
    x, count = np.where(given, matrix, 0.0), np.maximum(given.sum(0), 1)
    x /= np.maximum(np.abs(x).max(0, initial=0), 1e-300)
    x = (x - x.sum(0) / count) * given
    spread = np.sqrt(np.square(x).sum(0) / count)
    return np.clip(x / np.where(spread > 1e-12, spread, np.inf), -_FARTHEST, _FARTHEST).astype(np.float32)


def _categories(column: NDArray) -> sp.csr_array:
    """A column for each value that two or more nodes share."""
    rows = np.flatnonzero(np.not_equal(column, None))  # type: ignore[call-overload]
    number: dict[str, int] = {}
    value = np.array([number.setdefault(text, len(number)) for text in column[rows]], np.intp)
    shared = np.bincount(value) > 1
    ends = rows[shared[value]], (np.cumsum(shared) - 1)[value[shared[value]]]
    return sp.csr_array((np.ones(len(ends[0]), np.float32), ends), shape=(len(column), shared.sum()))

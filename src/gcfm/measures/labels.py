"""Labels of any kind as whole numbers."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gcfm.errors import InputError


def codes(labels: ArrayLike) -> NDArray[np.intp]:
    """Number the distinct labels from 0. A missing label, which is -1, None or NaN, becomes -1."""
    array = np.asarray(labels)
    if array.ndim != 1:
        raise InputError(f"expected one label per node, but the labels have shape {array.shape}")
    if array.dtype.kind in "iuf":
        known = (array != -1) & (array == array)
        numbers = np.full(len(array), -1)
        numbers[known] = np.unique(array[known], return_inverse=True)[1]
        return numbers
    seen: dict[object, int] = {}
    values = np.asarray(labels, object).tolist()
    return np.array([-1 if _missing(v) else seen.setdefault(v, len(seen)) for v in values], np.intp)


def _missing(value: object) -> bool:
    return value is None or (isinstance(value, int | float) and (value == -1 or value != value))

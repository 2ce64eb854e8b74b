"""The form of every table that gcfm returns, which pandas, Polars and Arrow all take as it is."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

# Columns of equal length, by name: NumPy arrays for numbers, and lists for names and words.
Table = dict[str, Any]


def named(names: Sequence[Any], positions: NDArray) -> list[Any]:
    """The names that stand at these positions."""
    return np.fromiter(names, object, len(names))[positions].tolist()


def stacked(parts: Sequence[Table]) -> Table:
    """Tables with the same columns of numbers, one below the other."""
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def taken(table: Table, rows: NDArray) -> Table:
    """Some rows of a table of numbers."""
    return {name: column[rows] for name, column in table.items()}

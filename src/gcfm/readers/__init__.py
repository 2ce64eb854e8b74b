"""Everything that turns an input into a `Multiplex`."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from gcfm.errors import InputError
from gcfm.multiplex import Multiplex


def read(source: Any, *, directed: bool | None = None) -> Multiplex:
    """Read a multiplex network.

    Parameters
    ----------
    source
        The path of a CSV file with the columns source, target, layer and weight, of which the last two are optional;
        a list of such paths; or square NumPy or SciPy matrices, one per layer, in a list or in a dict by layer name.
        A `Multiplex` is returned as it is.
    directed
        Whether edges have a direction. By default this is inferred, as `Multiplex.from_edges` describes.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.read(gcfm.example_path()).n_layers
    4
    """
    if isinstance(source, Multiplex):
        if directed is not None:
            raise InputError("a Multiplex already has its direction; pass directed= when it is first read")
        return source
    if isinstance(source, str | os.PathLike) or _is_matrix(source):
        source = [source]
    if not isinstance(source, list | tuple | Mapping | np.ndarray):
        raise InputError(f"cannot read a {type(source).__name__}; expected a path, or a list or dict of matrices")
    if isinstance(source, list | tuple) and source and all(isinstance(item, str | os.PathLike) for item in source):
        from gcfm.readers.edge_table import read_edge_tables

        return read_edge_tables([Path(item) for item in source], directed)
    from gcfm.readers.matrices import read_matrices

    return read_matrices(source if isinstance(source, Mapping) else dict(enumerate(source)), directed)


def _is_matrix(source: Any) -> bool:
    return hasattr(source, "tocoo") or (isinstance(source, np.ndarray) and source.ndim < 3)

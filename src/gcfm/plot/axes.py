"""What all the figures share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gcfm.common.optional import require
from gcfm.diagnostics import overview
from gcfm.errors import InputError
from gcfm.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Else Matplotlib reads what stands between two dollar signs in a name as a formula.
AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}


def subplots(*shape: int, size: tuple[float, float], **options: Any) -> Any:
    return require("matplotlib.pyplot", "gcfm.plot").subplots(*shape, figsize=size, layout="constrained", **options)[1]


def given_or_new(ax: Axes | None, size: tuple[float, float] = (5.5, 4)) -> Axes:
    return subplots(size=size) if ax is None else ax


def chosen_layers(result: Result, layers: Sequence[int | str] | None, most: int) -> NDArray[np.intp]:
    """The positions of these layers, or else of those that count most."""
    if layers is None:
        return overview.layers_by_weight(result)[:most]
    if isinstance(layers, str) or not len(layers):
        raise InputError(f"expected a list of one or more layers, not {layers!r}")
    return np.array([result.network.layer_index(layer) for layer in layers])

"""Edge weights without their direction, their unit or their extremes."""

import numpy as np
from numpy.typing import NDArray

from gcfm.core.multiplex import Layer

# Keeps a weight that is negligible beside its layer's largest from becoming zero, or its square from doing so.
LIGHTEST = 1e-100


def pairs(layer: Layer) -> tuple[NDArray, NDArray, NDArray[np.float64]]:
    """A layer without direction: both ends and the weight of each linked pair, scaled to a mean absolute value of 1."""
    u, v, w = layer.source, layer.target, layer.weight / np.abs(layer.weight).max(initial=0)
    if layer.directed:
        u, v, w = added_up(np.minimum(u, v), np.maximum(u, v), w)
    if not w.all():
        u, v, w = u[w != 0], v[w != 0], w[w != 0]
    return u, v, w / np.abs(w).mean() if len(w) else w


def added_up(u: NDArray, v: NDArray, weight: NDArray) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray]:
    """The distinct pairs in sorted order, each with the sum of its weights."""
    key, pair = np.unique(u.astype(np.int64) << 32 | v, return_inverse=True)
    return (key >> 32).astype(np.int32), key.astype(np.int32), np.bincount(pair, weight, len(key))


def tempered(weight: NDArray[np.float64]) -> NDArray[np.float64]:
    """log(1 + |w| / median) with a mean of 1, and the sign of w. A few heavy edges then cannot drown the rest."""
    size = np.log1p(np.abs(weight) / max(np.median(np.abs(weight)), LIGHTEST))
    return np.copysign(size / size.mean(), weight)

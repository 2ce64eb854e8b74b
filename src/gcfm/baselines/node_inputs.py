"""What a neural method starts from: node attributes, or a stand-in for them."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp

from gcfm.baselines.constant import Matrix
from gcfm.baselines.layer_matrices import Layers, normalised
from gcfm.clustering.k_means import unit_rows
from gcfm.clustering.spectrum import Symmetric, leading
from gcfm.core.features import Features


def attributes(features: Features, layers: Layers, row_norm: int) -> Matrix:
    """Counts with rows of norm 1. Other attributes keep their proportions, with rows of mean square length 1."""
    matrix = features.matrix[layers.placed]
    if features.counts:
        return sp.csr_array(
            matrix / np.maximum((matrix**row_norm).sum(1) ** (1 / row_norm), 1e-30)[:, None], dtype=np.float32
        )
    return matrix * np.float32(np.sqrt(layers.n_nodes / ((matrix * matrix).sum() or 1)))


def structure(layers: Layers, k: int, rng: np.random.Generator, report: Callable[[float], None]) -> Matrix:
    """A stand-in for attributes: the regularised spectral embedding (Qin and Rohe 2013) of the sum of the layers.

    Its k columns are those that the theory of spectral clustering calls for. Further ones would be noise, and yet as
    smooth over the edges as the signal, so that infomax could not tell them from it.
    """
    total = layers.total([layer.tempered() for layer in layers])
    _, vectors = leading(Symmetric(layers.n_nodes, normalised(total, total.sum() / layers.n_nodes)), k, rng, report)
    return unit_rows(vectors)

"""From an embedding to communities."""

from __future__ import annotations

import warnings

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from gcfm.baselines.assignment import exactly, largest_shares
from gcfm.baselines.settings import Auto, affordable
from gcfm.clustering.groups import compact, indicator
from gcfm.clustering.spectrum import row_blocks
from gcfm.common.progress import Progress


def k_means(
    points: NDArray, k: int, restarts: int | Auto, rng: np.random.Generator, report: Progress
) -> tuple[sp.csr_array, str]:
    """Memberships and a verdict. The shares are those of the mixture of equal spherical normals that k-means fits."""
    report("Clustering the embedding", 0.9)
    points = points - points.mean(0)
    points /= np.abs(points).max() or 1
    restarts = affordable(restarts, 4e9, points.size * k, 1, 10)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # `exactly` deals with empty clusters
        labels = compact(KMeans(k, n_init=restarts, random_state=int(rng.integers(2**32))).fit(points).labels_)
    # scikit-learn's own centres carry round-off that depends on which thread finishes first.
    centres = indicator(labels).T @ points / np.bincount(labels)[:, None]
    variance = max(np.square(points - centres[labels]).mean(), 1e-12)

    def likelihood(rows: NDArray) -> NDArray:
        log = (rows @ centres.T - np.square(centres).sum(1) / 2) / variance
        return np.exp(np.maximum(log - log.max(1, keepdims=True), -50))

    return exactly(largest_shares(likelihood(points[part]) for part in row_blocks(len(points))), k)

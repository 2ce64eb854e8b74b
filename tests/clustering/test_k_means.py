"""k-means and the silhouette."""

import numpy as np
import pytest

import gcfm
from gcfm.clustering import k_means


def test_bisection_finds_clusters_and_can_split_equal_rows():
    rng = np.random.default_rng(0)
    truth = rng.integers(0, 4, 200)
    z = (5 * np.eye(8)[truth] + rng.normal(0, 0.3, (200, 8))).astype(np.float32)
    assert gcfm.ari(truth, k_means.bisecting(z, 4)) == 1
    assert sorted(k_means.split_to(np.ones((7, 3), np.float32), np.zeros(7, np.int32), 7)) == list(range(7))


def test_the_silhouette_uses_root_mean_square_distances():
    rng = np.random.default_rng(0)
    labels = np.arange(30, dtype=np.int32) % 3
    z = k_means.unit_rows((np.eye(5)[labels] + rng.normal(0, 0.4, (30, 5))).astype(np.float32))
    squares, slow = np.square(z[:, None] - z).sum(2), []
    for i, own in enumerate(labels):
        near, *far = (np.sqrt(squares[i, (labels == (own + c) % 3) & (np.arange(30) != i)].mean()) for c in range(3))
        slow.append((min(far) - near) / max(min(far), near))
    assert k_means.silhouette(z, labels, np.arange(30)) == pytest.approx(np.mean(slow), abs=1e-4)

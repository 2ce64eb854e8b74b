"""k-means and the silhouette."""

import numpy as np
import pytest
from sklearn.cluster import KMeans

import gcfm
from gcfm.clustering import k_means
from gcfm.core.memberships import indicator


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


def test_many_groups_are_about_as_tight_as_scikit_learns():
    rng = np.random.default_rng(0)
    z = (rng.normal(size=(60, 30))[rng.integers(0, 60, 3000)] + rng.normal(0, 0.5, (3000, 30))).astype(np.float32)
    labels = k_means.best(z, 60, rng, 2)
    scatter = np.square(z - k_means.means(z, indicator(labels))[labels]).sum()
    assert scatter < 1.1 * KMeans(60, n_init=2, random_state=0).fit(z).inertia_

"""From an embedding, scores or votes to each node's shares in the communities."""

from collections.abc import Iterable

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.baselines.base import Auto, affordable
from gcfm.clustering import k_means
from gcfm.common.progress import Progress
from gcfm.common.text import counted
from gcfm.compute.parallel import blocks
from gcfm.core.memberships import indicator, likeliest, siding_with

GIVEN = "The number of communities was given."
_MOST_CANDIDATES = 8


def clustered(
    points: NDArray, k: int, restarts: int | Auto, rng: np.random.Generator, report: Progress
) -> tuple[sp.csr_array, str]:
    """Memberships and a verdict. The shares are those of the mixture of equal spherical normals that k-means fits."""
    report("Clustering the embedding", 0.9)
    points = points - points.mean(0)
    points /= np.abs(points).max() or 1
    labels = k_means.best(points, k, rng, affordable(restarts, 4e9, points.size * k, 1, 10))
    centres = k_means.means(points, indicator(labels)).astype(np.float64)
    variance = max(np.square(points - centres[labels]).mean(), 1e-12)

    def likelihood(rows: NDArray) -> NDArray:
        log = (rows @ centres.T - np.square(centres).sum(1) / 2) / variance
        return np.exp(np.maximum(log - log.max(1, keepdims=True), -50))

    return exactly(largest_shares(likelihood(points[part]) for part in blocks(len(points))), k)


def largest_shares(parts: Iterable[NDArray]) -> sp.csr_array:
    """The few largest entries in each row of these positive blocks, scaled to sum to 1."""
    kept = []
    for block in parts:
        few = min(_MOST_CANDIDATES, block.shape[1])
        columns = np.argpartition(block, -few)[:, -few:]
        values = np.take_along_axis(block, columns, 1).astype(np.float64)
        values[values < 1e-6 * values.max(1, keepdims=True)] = 0
        kept.append(sp.csr_array((values.ravel(), columns.ravel(), few * np.arange(len(block) + 1)), block.shape))
    return _shares(sp.vstack(kept, format="csr"))


def exactly(membership: sp.csr_array, k: int) -> tuple[sp.csr_array, str]:
    """Memberships in which each of k communities is some node's first choice, and a verdict that says what it took."""
    labels, n = likeliest(membership), membership.shape[0]
    empty = np.setdiff1d(np.arange(k), labels)
    if not len(empty):
        return membership, GIVEN
    by_confidence = np.argsort(-membership[np.arange(n), labels], kind="stable")
    movable = np.delete(by_confidence, np.unique(labels[by_confidence], return_index=True)[1])
    labels[movable[-len(empty) :]] = empty
    membership = sp.csr_array((membership.data, membership.indices, membership.indptr), shape=(n, k))
    return siding_with(labels, membership), (
        f"{GIVEN} The method told only {k - len(empty):,} apart, so the "
        f"{counted(len(empty), 'node')} that fitted worst had to stand alone."
    )


def vote_shares(votes: sp.csr_array, labels: NDArray) -> sp.csr_array:
    """Each community's share of the positive votes in a node's row. Its own is raised to first place if need be."""
    own = indicator(labels).astype(np.float64)
    tally = votes.maximum(0) @ own
    return siding_with(labels, _shares(tally + sp.diags_array(1.0 * (tally.sum(1) == 0)) @ own))


def _shares(amounts: sp.csr_array) -> sp.csr_array:
    shares = sp.csr_array(amounts, copy=True)
    shares.data /= np.repeat(shares.sum(1), np.diff(shares.indptr))
    shares.eliminate_zeros()
    return shares

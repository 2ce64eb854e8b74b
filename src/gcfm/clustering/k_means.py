"""k-means on the rows of an embedding. It gives the same groups on any number of threads, and can split any of them."""

from functools import partial

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.clustering.groups import Labels, compact, members
from gcfm.compute.parallel import BLOCK_ROWS, blocks, each, kernel, spread
from gcfm.compute.sparse import Block
from gcfm.core.memberships import indicator


def means(z: Block, membership: sp.csr_array) -> Block:
    """The mean embedding of each group, given nodes x groups. An empty group gets zero."""
    return (membership.T @ z / np.maximum(membership.sum(0), 1e-3)[:, None]).astype(np.float32)


def unit_rows(points: NDArray) -> NDArray:
    """Rows scaled to length 1. Zero rows stay zero."""
    length = np.sqrt(np.einsum("ij,ij->i", points, points, dtype=np.float64))
    return points / np.maximum(length, 1e-30).astype(points.dtype)[:, None]


def nearest(z: Block, centres: Block) -> Labels:
    """The nearest centre of each row."""
    offset, parts = np.square(centres).sum(1) / 2, blocks(len(z), min(BLOCK_ROWS, 2**19 // len(centres)))
    return np.concatenate(each(lambda part: (z[part] @ centres.T - offset).argmax(1), parts)).astype(np.int32)


def silhouette(z: Block, labels: Labels, sample: NDArray) -> float:
    """How much nearer the sampled rows are to their own group than to the next, from -1 to 1 (Rousseeuw 1987).

    The distance to a group is the root mean square over its members, which its centre gives. Only groups that
    the sample meets are compared.
    """
    met, own = np.unique(labels[sample], return_inverse=True)
    # Rows have unit length, so the mean square distance from row i to group c is 2 - 2 z_i . centre_c.
    squares = np.maximum(1 - z[sample] @ means(z, indicator(labels))[met].T, 1e-6)
    rows, others = np.arange(len(sample)), np.bincount(labels)[labels[sample]] - 1
    near = np.sqrt(squares[rows, own] * (others + 1) / np.maximum(others, 1))
    squares[rows, own] = 2
    far = np.sqrt(squares.min(1))
    return float(((far - near) / np.maximum(far, near) * (others > 0)).mean()) if len(met) > 1 else 0.0


def bisecting(z: Block, k: int) -> Labels:
    """At most k groups, by repeated bisection and then Lloyd's iteration. The centres come from a sample."""
    few = tuning.SAMPLE * k
    sample = z[np.random.default_rng(0).permutation(len(z))[:few]] if len(z) > 2 * few > 0 else z
    labels = split_to(sample, np.zeros(len(sample), np.int32), k)
    for step in range(tuning.STEPS, 0, -1):
        labels = compact(nearest(sample if step > 1 else z, means(sample, indicator(labels))))
    return labels


def best(z: Block, k: int, rng: np.random.Generator, restarts: int | None = None) -> Labels:
    """Exactly k groups: the tightest of `bisecting` and of several k-means++ starts, each iterated until it settles."""
    if restarts is None:
        restarts = min(tuning.RESTARTS, tuning.RESTART_WORK // (len(z) * k))
    starts = [means(z, indicator(bisecting(z, k))), *(_seeds(z, k, rng) for _ in range(restarts))]
    found = []
    for centres in starts:
        labels = np.zeros(len(z), np.int32)
        for _ in range(tuning.RESTARTS):
            before, labels = labels, compact(nearest(z, centres))
            centres = means(z, indicator(labels))
            if np.mean(before != labels) < 1e-3:
                break
        found.append((float(np.square(centres).sum(1) @ np.bincount(labels)), labels))
    return split_to(z, max(found, key=lambda option: option[0])[1], k)


def _seeds(z: Block, k: int, rng: np.random.Generator) -> Block:
    """Greedy k-means++ (Arthur and Vassilvitskii 2007): each centre is the best of a few rows far from the others."""
    squares, distance, chosen = np.einsum("ij,ij->i", z, z), np.full(len(z), np.inf, np.float32), list[int]()
    for _ in range(k):
        odds = distance + np.float64(1e-30) if chosen else np.ones(len(z))
        tried = rng.choice(len(z), 2 + int(np.log(k)), p=odds / odds.sum())
        after = np.clip(squares[tried, None] - 2 * z[tried] @ z.T + squares, 0, distance)
        best = after.sum(1).argmin()
        distance, chosen = after[best], [*chosen, tried[best]]
    return z[chosen]


def split_to(z: Block, labels: Labels, k: int) -> Labels:
    """Exactly k groups, k <= n, by bisecting those that gain most. A new group takes the next free number."""
    while (missing := k - labels.max() - 1) > 0:
        labels = split(z, labels, missing)
    return labels


def split(z: Block, labels: Labels, most: int | None = None, among: NDArray[np.bool_] | None = None) -> Labels:
    """Bisect every group of two or more nodes, or the `most` groups where that removes most scatter.

    `among` marks the nodes of the groups that may be split.
    """
    k = labels.max() + 1
    order, start = members(labels if among is None else np.where(among, labels, k), k + 1)
    start = start[:-1]
    size = np.diff(start)
    side, gain = np.zeros(len(labels), np.bool_), np.zeros(len(size))
    spread(_bisect, 0, len(size), 16 * len(labels), z, order, start, tuning.STEPS, side, gain)
    ranked = np.lexsort((-size, -gain))
    chosen = ranked[size[ranked] > 1][:most]
    new = np.arange(len(size), dtype=np.int32)
    new[chosen] = len(size) + np.arange(len(chosen))
    return np.where(side, new[labels], labels)


@kernel
def _bisect(
    low: int, high: int, z: NDArray, order: NDArray, start: NDArray, steps: int, side: NDArray, gain: NDArray
) -> None:
    """Two-means within each group, from its principal direction, with about `steps` for each. Equal rows are halved."""
    width = z.shape[1]
    for group in range(low, high):
        first, n = start[group], start[group + 1] - start[group]
        points, mean = np.empty((n, width), np.float32), np.zeros(width, np.float32)
        for i, j in np.ndindex(n, width):
            points[i, j] = z[order[first + i], j]
            mean[j] += points[i, j] / n
        if n < 2:
            continue
        longest, farthest = np.float32(0), 0
        for i in range(n):
            for j in range(width):
                points[i, j] -= mean[j]
            length = _dot(points[i], points[i])
            if length > longest:
                longest, farthest = length, i

        direction, cut = points[farthest], 0.0
        for step in range(2 * steps):
            # The rows are centred, so when one side adds up to `total` the other adds up to its negative.
            total, count = np.zeros(width, np.float32), 0
            for i in range(n):
                along = _dot(points[i], direction)
                side[order[first + i]] = along > cut
                count += 1 if along > cut else 0
                pull = along if step <= steps else np.float32(1 if along > cut else 0)
                for j in range(width):
                    total[j] += pull * points[i, j]
            squared = _dot(total, total)
            if count == 0 or count == n or squared == 0:
                gain[group] = 0
                for i in range(n):
                    side[order[first + i]] = 2 * i >= n
                break
            for j in range(width):
                total[j] /= np.sqrt(squared)
            direction = total
            if step > steps:
                cut = np.sqrt(squared) * (1 / count - 1 / (n - count)) / 2
                gain[group] = squared * (1 / count + 1 / (n - count))


@partial(kernel, fastmath={"reassoc"})  # lets the sum be vectorised
def _dot(a: NDArray, b: NDArray) -> np.float32:
    total = np.float32(0)
    for j in range(len(a)):
        total += a[j] * b[j]
    return total

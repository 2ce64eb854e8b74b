"""Maximising the modularity of a `ModularityMatrix`, freely or for a given number of communities."""

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.clustering.groups import Labels, compact, parents, roots
from gcfm.clustering.modularity_matrix import ModularityMatrix
from gcfm.compute.parallel import helper, kernel, pieces
from gcfm.compute.sparse import csr_arrays

_MOST_SWEEPS = 200
_LEAST_RISE = 1e-4


def maximise(
    matrix: ModularityMatrix, passes: int, rng: np.random.Generator, report: Callable[[float], None]
) -> tuple[Labels, list[float]]:
    """Labels, and the modularity after each pass. A pass starts from the last one's labels, while that still pays."""
    labels, history = np.arange(matrix.n, dtype=np.int32), list[float]()
    for done in range(passes):
        report(done / passes)
        labels = one_pass(matrix, labels, rng)
        history.append(matrix.modularity(labels))
        if done > 1 and history[-1] - history[-3] <= _LEAST_RISE * abs(history[-1]):
            break
    return labels, history


def with_count(matrix: ModularityMatrix, labels: Labels, k: int, rng: np.random.Generator) -> Labels:
    """Exactly k communities: too few are split at ever higher resolution, too many joined where that costs least."""
    borders = np.zeros_like(labels)  # those of the last split that gave too few are never crossed again
    while labels.max() + 1 < k:
        matrix, borders = matrix.at(2**0.5), labels
        # Negative edges can hold nodes together at any resolution.
        hopeless = np.abs(matrix.resolution).max() > 1e12
        labels = np.arange(matrix.n, dtype=np.int32) if hopeless else _split(matrix, labels, rng)
    matrix = matrix.contracted(labels)
    while matrix.n > k:
        groups = _best_joins(matrix, parents(labels, borders), max(1, (matrix.n - k) // 8))
        matrix, labels = matrix.contracted(groups), groups[labels]
    return labels


def moved(
    matrix: ModularityMatrix, labels: Labels, within: Labels, rng: np.random.Generator, sweeps: int = _MOST_SWEEPS
) -> Labels:
    """Move single rows to their best community until none gains. Only links inside a group of `within` count."""
    links, degrees, n = matrix.links, matrix.degrees, matrix.n
    arrays = csr_arrays(links), (*csr_arrays(degrees), matrix.resolution)
    labels, waiting, order = labels.copy(), np.ones(n, np.bool_), rng.permutation(n)
    costs = np.diff(links.indptr) * (1.0 + np.diff(degrees.indptr))
    # Communities x layers is mostly zeros if layers are many and thin, and then goes into a hash table. A sweep at
    # most doubles its entries, and the next one starts with a new table.
    slots = 1 << (4 * degrees.nnz).bit_length()
    hashed = n * degrees.shape[1] > 2 * slots
    for _ in range(sweeps):
        keys, totals = np.full(slots * hashed, -1), np.zeros(slots if hashed else n * degrees.shape[1])
        _add_up(labels, arrays[1], keys, totals)
        sizes, rows = np.bincount(labels, minlength=n), order[waiting[order]]
        for part in pieces(costs[rows], 2e7):
            _sweep(rows[part], (labels, within, waiting, sizes), *arrays, keys, totals)
        if not waiting.any():
            break
    return compact(labels)


def one_pass(matrix: ModularityMatrix, labels: Labels, rng: np.random.Generator, sweeps: int = _MOST_SWEEPS) -> Labels:
    """Move rows, contract, and repeat. It is the parts of communities that are contracted, so they can still leave."""
    row = np.arange(matrix.n, dtype=np.int32)
    while True:
        alone = np.arange(matrix.n, dtype=np.int32)
        labels = moved(matrix, labels, np.zeros_like(labels), rng, sweeps)
        if labels.max() + 1 == matrix.n:
            return labels[row]
        parts = moved(matrix, alone, labels, rng, sweeps)
        parts = labels if parts.max() + 1 == matrix.n else parts
        matrix, row, labels = matrix.contracted(parts), parts[row], parents(parts, labels)


def _split(matrix: ModularityMatrix, labels: Labels, rng: np.random.Generator) -> Labels:
    """The Louvain method inside each community."""
    row = np.arange(matrix.n, dtype=np.int32)
    while (parts := moved(matrix, np.arange(matrix.n, dtype=np.int32), labels, rng)).max() + 1 < matrix.n:
        matrix, row, labels = matrix.contracted(parts), parts[row], parents(parts, labels)
    return row


def _best_joins(matrix: ModularityMatrix, within: Labels, most: int) -> Labels:
    """Groups of rows after at most this many joins. A row joins a linked one or the next in size, in its `within`."""
    by_size, linked = np.lexsort((abs(matrix.degrees).sum(1), within)), sp.triu(matrix.links, 1).tocoo()
    a, b = np.append(linked.row, by_size[:-1]), np.append(linked.col, by_size[1:])
    a, b, gain = (part[within[a] == within[b]] for part in (a, b, np.append(linked.data, np.zeros(matrix.n - 1))))
    for part in pieces(np.diff(matrix.degrees.indptr)[a] + np.diff(matrix.degrees.indptr)[b]):
        gain[part] -= matrix.degrees[a[part]].multiply(matrix.degrees[b[part]]) @ matrix.resolution
    ranked = np.argsort(-gain, kind="stable")
    # Only the best join of some row is taken, so that one round cannot spend all its joins on a few rows' cycles.
    first = np.unique(np.column_stack([a[ranked], b[ranked]]), return_index=True)[1] // 2
    chosen = ranked[np.unique(first)[:most]]
    return compact(roots(matrix.n, a[chosen].astype(np.int32), b[chosen].astype(np.int32)))


@helper
def _slot(keys: NDArray, key: int) -> int:
    """Where a key is kept, or would be. Without a table of keys, each is its own place."""
    if len(keys) == 0:
        return key
    at = (key * 0x2545F4914F6CDD1D >> 24) & (len(keys) - 1)
    while keys[at] != key and keys[at] != -1:
        at = (at + 1) & (len(keys) - 1)
    return at


@helper
def _add(keys: NDArray, totals: NDArray, key: int, amount: float) -> None:
    at = _slot(keys, key)
    totals[at] += amount
    if len(keys):
        keys[at] = key


@kernel
def _add_up(labels: Labels, degrees: tuple, keys: NDArray, totals: NDArray) -> None:
    own, column, degree, resolution = degrees
    for v in range(len(labels)):
        for d in range(own[v], own[v + 1]):
            _add(keys, totals, labels[v] * len(resolution) + column[d], degree[d])


@kernel
def _sweep(rows: NDArray, state: tuple, links: tuple, degrees: tuple, keys: NDArray, totals: NDArray) -> None:
    """Move each row to the community that gains most, which may be an empty one, and wake the neighbours it leaves."""
    labels, within, waiting, sizes = state
    (start, neighbour, weight), (own, column, degree, resolution) = links, degrees
    n, width = len(labels), len(resolution)
    pull, seen_by, near, spare = np.zeros(n), np.full(n, -1, np.int32), np.empty(n, np.int32), 0
    for v in rows:
        waiting[v], home, strength, count = False, int(labels[v]), 0.0, 1
        near[0], seen_by[home], pull[home] = home, v, 0.0
        for e in range(start[v], start[v + 1]):
            if neighbour[e] != v and within[neighbour[e]] == within[v]:
                c = labels[neighbour[e]]
                if seen_by[c] != v:
                    near[count], seen_by[c], pull[c] = c, v, 0.0
                    count += 1
                pull[c] += weight[e]
                strength += abs(weight[e])
        for d in range(own[v], own[v + 1]):
            _add(keys, totals, home * width + column[d], -degree[d])
        sizes[home] -= 1

        best, most, margin = home, -np.inf, 1e-10 * strength
        for at in range(count):
            c, gain = near[at], pull[near[at]]
            for d in range(own[v], own[v + 1]):
                gain -= resolution[column[d]] * degree[d] * totals[_slot(keys, c * width + column[d])]
            if gain > most + margin:
                best, most = c, gain
        if most < -margin and sizes[home]:
            while sizes[spare]:
                spare = (spare + 1) % n
            best = spare

        labels[v] = best
        sizes[best] += 1
        for d in range(own[v], own[v + 1]):
            _add(keys, totals, best * width + column[d], degree[d])
        if best != home:
            for e in range(start[v], start[v + 1]):
                if within[neighbour[e]] == within[v] and (labels[neighbour[e]] != best or weight[e] < 0):
                    waiting[neighbour[e]] = True

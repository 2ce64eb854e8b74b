"""Coarser partitions: communities join in order of falling resolution."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gcfm.compute.parallel import kernel
from gcfm.compute.partition import Labels, compact, roots
from gcfm.model import tuning
from gcfm.model.target.blocks import Blocks, beyond_chance


class Ladder:
    """Average-linkage agglomeration of communities by observed over expected edges, in the weighted sum of layers.

    With `parent`, sorted, only communities with the same one join, and all of those do.

    Attributes
    ----------
    joins, resolution
        At each step, the community that lives on and the one that it absorbs, and the resolution below which that
        raises modularity. Communities with no path between them never join.
    """

    def __init__(self, blocks: Blocks, weights: NDArray, parent: Labels | None = None) -> None:
        self.size = blocks.size
        first, second, count = blocks.links(weights)
        if parent is not None:
            kept, a = parent[first] == parent[second], np.flatnonzero(parent[1:] == parent[:-1])
            first, second = np.concatenate([first[kept], a, a + 1]), np.concatenate([second[kept], a + 1, a])
            order = np.argsort(first, kind="stable")
            first, second, count = first[order], second[order], np.append(count[kept], np.zeros(2 * len(a)))[order]
        start = np.searchsorted(first, np.arange(blocks.k + 1, dtype=first.dtype))
        joins, resolution = _agglomerate(
            start, second.astype(np.intp), count, blocks.scaled_volume(weights), blocks.sign
        )
        order = np.argsort(-resolution, kind="stable")
        self.joins, self.resolution = joins[order], resolution[order]

    def at_resolution(self, resolution: float) -> Labels:
        """For each community, its group once all joins that raise modularity at this resolution are made."""
        return self._after(int((self.resolution > resolution).sum()))

    def keep_apart(self, communities: NDArray) -> None:
        """Drop the joins that would bring any two of these together."""
        marked, kept = np.isin(np.arange(len(self.size)), communities), np.ones(len(self.joins), bool)
        for step, (a, b) in enumerate(self.joins.tolist() if len(communities) else []):
            kept[step] = not (marked[a] and marked[b])
            marked[a] |= marked[b]
        self.joins, self.resolution = self.joins[kept], self.resolution[kept]

    def with_groups(self, k: int, least: float = 0) -> Labels:
        """The coarsest grouping with k or more groups, of which as many as possible, up to k, are sizeable."""
        size, least = self.size.copy(), max(least, tuning.SIZEABLE * self.size.sum() / k)
        sizeable = [int((size >= least).sum())]
        for a, b in self.joins[: len(size) - k].tolist():
            sizeable.append(
                sizeable[-1] + int(size[a] + size[b] >= least) - int(size[a] >= least) - int(size[b] >= least)
            )
            size[a] += size[b]
        useful = np.minimum(sizeable, k)
        return self._after(int(np.flatnonzero(useful == useful.max())[-1]))

    def _after(self, steps: int) -> Labels:
        return compact(roots(len(self.size), *self.joins[:steps].T.astype(np.int32, order="C")))


@kernel
def _agglomerate(
    start: NDArray, other: NDArray, count: NDArray, volume: NDArray, sign: NDArray
) -> tuple[NDArray, NDArray]:
    """Follow nearest neighbours until two choose each other, and join those. `volume` is overwritten."""
    k = len(volume)
    others, counts = (
        [other[start[c] : start[c + 1]] for c in range(k)],
        [count[start[c] : start[c + 1]] for c in range(k)],
    )
    parent, height = np.arange(k), np.full(k, np.inf)
    joins, resolution, n_joins = np.empty((k, 2), np.intp), np.empty(k), 0
    tally, touched, chain = np.zeros(k), np.empty(k, np.intp), np.empty(k + 1, np.intp)
    in_chain, met = np.zeros(k, np.bool_), np.zeros(k, np.bool_)
    for first in range(k):
        depth = 0
        while depth or parent[first] == first:
            if not depth:
                chain[0], in_chain[first], depth = first, True, 1
            a, n_touched = chain[depth - 1], 0
            for t in range(len(others[a])):
                b = others[a][t]
                while parent[b] != b:
                    parent[b] = parent[parent[b]]
                    b = parent[b]
                if b != a:
                    touched[n_touched] = b
                    n_touched += not met[b]
                    met[b] = True
                    tally[b] += counts[a][t]
            others[a], counts[a] = touched[:n_touched].copy(), tally[touched[:n_touched]]
            if not n_touched:
                break
            nearest, best = -1, -np.inf
            for b in others[a]:
                surplus, expected = beyond_chance(tally[b], volume, sign, a, b)
                ratio = 1 + surplus / expected if expected > 0 else 0.0
                # Nodes in the chain, but for the last, can only be nearest by a tie or by round-off.
                if ratio > best and (not in_chain[b] or b == chain[depth - 2]):
                    nearest, best = b, ratio
                tally[b], met[b] = 0, False
            if not in_chain[nearest]:
                chain[depth], in_chain[nearest] = nearest, True
                depth += 1
                continue
            in_chain[a] = in_chain[nearest] = False
            a, b, depth = max(a, nearest), min(a, nearest), depth - 2
            height[a] = resolution[n_joins] = min(best, height[a], height[b])
            joins[n_joins, 0], joins[n_joins, 1], parent[b] = a, b, a
            n_joins += 1
            for s in range(len(sign)):
                volume[a, s] += volume[b, s]
            others[a], counts[a] = np.concatenate((others[a], others[b])), np.concatenate((counts[a], counts[b]))
    return joins[:n_joins], resolution[:n_joins]

"""Coarser partitions: communities join in order of falling resolution."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gcfm.model import tuning
from gcfm.model.target.blocks import Blocks
from gcfm.parallel import kernel
from gcfm.partition import Labels, compact, roots


class Ladder:
    """Average-linkage agglomeration of communities by observed over expected edges, in the weighted sum of layers.

    Attributes
    ----------
    joins, resolution
        At each step, the community that lives on and the one that it absorbs, and the resolution below which that
        raises modularity. Communities with no path between them never join.
    """

    def __init__(self, blocks: Blocks, weights: NDArray) -> None:
        self.size = blocks.size
        flat = blocks.flatten(weights)
        volume = blocks.scaled_volume(weights)
        joins, resolution = _agglomerate(flat.indptr.astype(np.intp), flat.indices.astype(np.intp), flat.data, volume)
        order = np.argsort(-resolution, kind="stable")
        self.joins, self.resolution = joins[order], resolution[order]

    def at_resolution(self, resolution: float) -> Labels:
        """For each community, its group once all joins that raise modularity at this resolution are made."""
        return self._after(int((self.resolution > resolution).sum()))

    def with_groups(self, k: int) -> Labels:
        """The coarsest grouping with k or more groups, of which as many as possible, up to k, are sizeable."""
        size, least = self.size.copy(), tuning.SIZEABLE * self.size.sum() / k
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
def _agglomerate(start: NDArray, other: NDArray, count: NDArray, volume: NDArray) -> tuple[NDArray, NDArray]:
    """Follow nearest neighbours until two choose each other, and join those. `volume` is overwritten."""
    k = len(volume)
    others, counts = (
        [other[start[c] : start[c + 1]] for c in range(k)],
        [count[start[c] : start[c + 1]] for c in range(k)],
    )
    parent, height = np.arange(k), np.full(k, np.inf)
    joins, resolution, n_joins = np.empty((k, 2), np.intp), np.empty(k), 0
    tally, touched, chain = np.zeros(k), np.empty(k, np.intp), np.empty(k + 1, np.intp)
    in_chain = np.zeros(k, np.bool_)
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
                    n_touched += tally[b] == 0
                    tally[b] += counts[a][t]
            others[a], counts[a] = touched[:n_touched].copy(), tally[touched[:n_touched]]
            if not n_touched:
                break
            nearest, best = -1, 0.0
            for b in others[a]:
                expected = 0.0
                for s in range(volume.shape[1]):
                    expected += volume[a, s] * volume[b, s]
                # Nodes in the chain, but for the last, can only be nearest by a tie or by round-off.
                if tally[b] / expected > best and (not in_chain[b] or b == chain[depth - 2]):
                    nearest, best = b, tally[b] / expected
                tally[b] = 0
            if not in_chain[nearest]:
                chain[depth], in_chain[nearest] = nearest, True
                depth += 1
                continue
            in_chain[a] = in_chain[nearest] = False
            a, b, depth = max(a, nearest), min(a, nearest), depth - 2
            height[a] = resolution[n_joins] = min(best, height[a], height[b])
            joins[n_joins, 0], joins[n_joins, 1], parent[b] = a, b, a
            n_joins += 1
            volume[a] += volume[b]
            others[a], counts[a] = np.concatenate((others[a], others[b])), np.concatenate((counts[a], counts[b]))
    return joins[:n_joins], resolution[:n_joins]

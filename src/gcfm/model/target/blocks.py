"""Edge counts within and between communities, layer by layer."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.model.graph import Graph
from gcfm.model.parallel import kernel, spread
from gcfm.model.partition import Labels, members


@dataclass(frozen=True, eq=False)
class Blocks:
    """The counts of one partition. They count edge ends, so an edge inside a community counts twice.

    Attributes
    ----------
    size
        Nodes per community.
    volume, inside
        Communities x layers: the sum of degrees, and the part of it that stays inside.
    first, second, layer, between
        The non-zero counts between different communities, listed both ways and sorted by `first`.
    """

    size: NDArray[np.intp]
    volume: NDArray[np.float64]
    inside: NDArray[np.float64]
    first: NDArray[np.int32]
    second: NDArray[np.int32]
    layer: NDArray[np.int32]
    between: NDArray[np.float64]

    @classmethod
    def count(cls, graph: Graph, labels: Labels, k: int | None = None) -> Blocks:
        """Count in one pass over the edges. With `k`, communities may be empty."""
        k = k or int(labels.max()) + 1
        order, start = members(labels, k)
        volume, inside = np.zeros((2, k, graph.n_layers))
        parts = spread(_count, 0, k, len(graph.neighbour), order, start, labels, volume, inside, graph.arrays)
        return cls(np.diff(start), volume, inside, *(np.concatenate(column) for column in zip(*parts, strict=True)))

    @property
    def k(self) -> int:
        return len(self.size)

    @property
    def total(self) -> NDArray[np.float64]:
        """Each layer's sum of degrees."""
        return self.volume.sum(0)

    def flatten(self, layer_weights: NDArray) -> sp.csr_array:
        """The counts between different communities in the weighted sum of the layers."""
        weighted = self.between * layer_weights[self.layer]
        return sp.csr_array((weighted, (self.first, self.second)), shape=(self.k, self.k))

    def expected(self, a: NDArray, b: NDArray, layer_weights: NDArray) -> NDArray[np.float64]:
        """What `flatten` would hold for these pairs of communities if edges ignored the communities."""
        scaled = self.volume * (layer_weights / self.total)
        return _row_products(scaled, self.volume, a.astype(np.intp), b.astype(np.intp))


@kernel
def _count(
    low: int, high: int, order: NDArray, start: NDArray, labels: NDArray, volume: NDArray, inside: NDArray, lists: tuple
) -> tuple[NDArray, ...]:
    copy_start, copy_layer, copy_degree, edge_start, neighbour, weight = lists
    k, n_layers = volume.shape
    room = 0
    for a in range(low, high):
        ends = 0
        for i in order[start[a] : start[a + 1]]:
            ends += edge_start[copy_start[i + 1]] - edge_start[copy_start[i]]
        room += min(ends, k * n_layers)
    first, second, layer = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.int32)
    between = np.empty(room)
    tally, touched = np.zeros(k * n_layers), np.empty(k * n_layers + 1, np.int32)
    used = 0
    for a in range(low, high):
        n_touched = 0
        for i in order[start[a] : start[a + 1]]:
            for c in range(copy_start[i], copy_start[i + 1]):
                s = copy_layer[c]
                volume[a, s] += copy_degree[c]
                for e in range(edge_start[c], edge_start[c + 1]):
                    at = s * k + labels[neighbour[e]]
                    touched[n_touched] = at
                    n_touched += tally[at] == 0
                    tally[at] += weight[e]
        for at in touched[:n_touched]:
            s, b = divmod(at, k)
            if b == a:
                inside[a, s] = tally[at]
            else:
                first[used], second[used], layer[used], between[used] = a, b, s, tally[at]
                used += 1
            tally[at] = 0
    return first[:used], second[:used], layer[:used], between[:used]


@kernel
def _row_products(x: NDArray, y: NDArray, a: NDArray, b: NDArray) -> NDArray[np.float64]:
    out = np.zeros(len(a))
    for at in range(len(a)):
        for s in range(x.shape[1]):
            out[at] += x[a[at], s] * y[b[at], s]
    return out

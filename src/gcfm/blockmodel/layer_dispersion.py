"""How far the edges of one node in one layer repeat each other, as those of a clique do."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.edge_term import EdgeTerm
from gcfm.blockmodel.graph import Graph
from gcfm.clustering.groups import Labels
from gcfm.compute.parallel import kernel


class LayerDispersion:
    """A fixed sample of paths j - i - h within each layer. Arrays are paths x layers.

    Attributes
    ----------
    triangles
        Per layer, the triangles per edge beyond those that the degrees explain.
    open
        Per layer, the share of paths whose ends are not linked.
    """

    def __init__(self, graph: Graph, rng: np.random.Generator) -> None:
        self.graph, edges = graph, graph.edges
        start = np.searchsorted(edges.layer, np.arange(graph.n_layers + 1, dtype=np.int32))
        drawn = rng.integers(start[:-1], start[1:], (max(100, tuning.WEDGES // 4 // graph.n_layers), graph.n_layers))
        i, self.j = rng.permuted([edges.source[drawn], edges.target[drawn]], axis=0)
        self.h, self.closed, degree, ends = _follow(i, self.j, rng.random(drawn.shape), graph.arrays)
        self.open = ((self.j != self.h) - self.closed).sum(0) / np.maximum((self.j != self.h).sum(0), 1)
        self.chance = ends / (2 * np.diff(start))
        self.triangles = np.maximum((degree * (self.closed - np.minimum(self.chance, 1))).mean(0), 0)

    def correlation(self, labels: Labels, rates: EdgeTerm) -> NDArray[np.float64]:
        """Per layer, the correlation between two edges of a node in which community they lead to.

        It comes from Pearson's statistic for each node's edges, which is k - 1 on average if they are independent, and
        from the triangles that the communities leave unexplained.
        """
        graph, volume = self.graph, rates.counts.totals.degree
        pearson = _pearson(labels, graph.arrays, volume, rates.within, tuple(rates.affinities))
        freedom = np.maximum(np.count_nonzero(volume, axis=0) - 1, 1)[graph.copy_layer]
        parts = pearson / freedom - 1, graph.copy_degree - 1
        excess, room = (np.bincount(graph.copy_layer, part / np.maximum(graph.copy_degree, 1)) for part in parts)

        rate = np.where(labels[self.j] == labels[self.h], np.take_along_axis(rates.within, labels[self.j], 0), 1)
        closure = (self.closed - np.minimum(self.chance * rate * rates.background, 1)).sum(0)
        closure /= np.maximum((self.j != self.h).sum(0), 1)
        return np.clip(np.maximum(excess / np.maximum(room, 1e-9), tuning.CLOSURE_AS_CORRELATION * closure), 0, 1)


@kernel
def _pearson(labels: NDArray, lists: tuple, volume: NDArray, within: NDArray, affinities: tuple) -> NDArray[np.float64]:
    """For each copy, the chi-square of its edges' weight in each community against the block model's shares."""
    copy_start, copy_layer, copy_degree, edge_start, neighbour, weight = lists
    (start, partner, affinity), (k, n_layers) = affinities, volume.shape
    out, tally, rate, total = np.zeros(len(copy_layer)), np.zeros(k), np.ones(k), np.zeros(n_layers)
    for a, s in np.ndindex(k, n_layers):
        total[s] += volume[a, s]
    for i in range(len(labels)):
        for c in range(copy_start[i], copy_start[i + 1]):
            a, s = labels[i], copy_layer[c]
            rate[a], reach = within[a, s], total[s] + volume[a, s] * (within[a, s] - 1)
            affine = range(start[a * n_layers + s], start[a * n_layers + s + 1])
            for t in affine:
                rate[partner[t]] = affinity[t]
                reach += volume[partner[t], s] * (affinity[t] - 1)
            for e in range(edge_start[c], edge_start[c + 1]):
                tally[labels[neighbour[e]]] += weight[e]
            for e in range(edge_start[c], edge_start[c + 1]):
                b = labels[neighbour[e]]
                if tally[b]:
                    out[c] += tally[b] ** 2 / (volume[b, s] * rate[b])
                    tally[b] = 0
            out[c], rate[a] = out[c] * reach / copy_degree[c] - copy_degree[c], 1
            for t in affine:
                rate[partner[t]] = 1
    return out


@kernel
def _follow(i: NDArray, j: NDArray, luck: NDArray, lists: tuple) -> tuple[NDArray, ...]:
    """Follow a random edge of i to h. Returns h, whether it is linked to j, i's degree, and j's times h's."""
    copy_start, copy_layer, _, edge_start, neighbour, _ = lists

    def edges_of(node: Any, s: int) -> NDArray:
        c = copy_start[node]
        while copy_layer[c] != s:
            c += 1
        return neighbour[edge_start[c] : edge_start[c + 1]]

    h, closed, degree, ends = j.copy(), np.zeros(j.shape), np.zeros(j.shape), np.zeros(j.shape)
    for at, s in np.ndindex(j.shape):
        of_i, of_j = edges_of(i[at, s], s), edges_of(j[at, s], s)
        h[at, s], degree[at, s] = of_i[int(luck[at, s] * len(of_i))], len(of_i)
        if h[at, s] != j[at, s]:
            ends[at, s] = (len(of_j) - 1.0) * (len(edges_of(h[at, s], s)) - 1)
            for other in of_j:
                closed[at, s] = max(closed[at, s], 1.0 * (other == h[at, s]))
    return h, closed, degree, ends

"""How far the edges of one node in one layer repeat each other, as those of a clique do."""

import numpy as np
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.edge_term import EdgeTerm
from gcfm.blockmodel.graph import Graph
from gcfm.clustering.groups import Labels
from gcfm.compute.parallel import kernel


class Cliques:
    """A fixed sample of paths j - i - h within each layer. Arrays are paths x layers.

    Attributes
    ----------
    triangles
        Per layer, the triangles per edge beyond those that the degrees explain.
    open
        Per layer, the share of paths whose ends are not linked.
    """

    def __init__(self, graph: Graph, rng: np.random.Generator) -> None:
        self.graph, degree, order = graph, np.diff(graph.edge_start), np.argsort(graph.copy_layer, kind="stable")
        start = np.append(0, np.cumsum(np.bincount(graph.copy_layer, degree))).astype(np.intp)
        drawn = rng.integers(start[:-1], start[1:], (max(100, tuning.WEDGES // 4 // graph.n_layers), graph.n_layers))
        copy = order[np.searchsorted(degree[order].cumsum(), drawn, side="right")]
        entries = graph.edge_start[copy] + rng.integers(0, degree[copy], (2, *copy.shape))
        self.j, self.h = graph.neighbour[entries]
        layer = graph.copy_layer[copy]
        self.closed = (
            graph.between(self.j.ravel(), self.h.ravel(), np.ones(graph.n_layers), layer.ravel()).reshape(copy.shape)
            > 0
        )
        self.open = ((self.j != self.h) & ~self.closed).sum(0) / np.maximum((self.j != self.h).sum(0), 1)
        self.chance = (degree[graph.neighbour_copy[entries]] - 1.0).prod(0) * (self.j != self.h) / np.diff(start)
        self.triangles = np.maximum((degree[copy] * (self.closed - np.minimum(self.chance, 1))).mean(0), 0)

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

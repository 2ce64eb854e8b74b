"""How far edges are from the independent votes that the block model takes them for."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gcfm.model import tuning
from gcfm.model.graph import Graph
from gcfm.model.target.rates import Rates
from gcfm.parallel import kernel
from gcfm.partition import Labels


class Dispersion:
    """Compares a fixed sample of paths j - i - h with what a block model expects of them."""

    def __init__(self, graph: Graph, layer_weights: NDArray, rng: np.random.Generator) -> None:
        self.graph, self.layer_weights, self.rng = graph, layer_weights, rng
        weight = graph.flatten(layer_weights).data
        entry = np.sort(rng.integers(0, len(weight), min(tuning.WEDGES, 4 * len(weight) + 1000)))
        self.i = np.searchsorted(graph.node_start, entry, side="right").astype(np.int32) - 1
        degree = np.diff(graph.node_start)[self.i]
        other = graph.node_start[self.i] + rng.integers(0, degree)
        self.j, self.h = graph.neighbour[entry], graph.neighbour[other]
        self.first, self.second = weight[entry].astype(np.float64), weight[other]
        self.path = self.first * self.second * degree * (self.j != self.h)
        layer = graph.copy_layer[np.searchsorted(graph.edge_start, entry, side="right") - 1]
        self.independent = self.first * layer_weights[layer]
        ends = np.concatenate([self.i, self.i, self.h]), np.concatenate([self.j, self.h, self.j])
        self.pair, self.other_pair, self.closing = np.split(graph.weight_between(*ends, layer_weights), 3)

    def of_pairs(self, labels: Labels, rates: Rates) -> tuple[float, float]:
        """The variance of a pair's weight over that of a Poisson count: of all pairs, and of those within communities.

        Above 1 where layers repeat each other's edges; below 1 where most of the possible edges exist.
        """
        expected = np.minimum(self._expected(self.i, self.j, labels, rates), self.pair)
        variance, inside = self.first * (self.pair - expected), labels[self.i] == labels[self.j]
        overall, within = (variance[at].sum() / (self.independent[at].sum() + 1e-300) for at in (slice(None), inside))
        return max(float(overall), tuning.LEAST_DISPERSION), float(within)

    def triangles(self, labels: Labels, rates: Rates) -> float:
        """Triangles per edge that the communities do not explain, less two standard errors."""
        expected = self._expected(self.j, self.h, labels, rates)
        excess = self.path * (self.closing - expected)
        # Hubs often avoid each other. Counted apart, they cannot cancel the clustering among ordinary nodes.
        likely = expected > tuning.LIKELY_EDGE * self.first.mean()
        clear = (part.sum() - 2 * np.sqrt(np.square(part).sum()) for part in (excess[likely], excess[~likely]))
        return float(sum(max(0.0, part) for part in clear) / (self.first * self.pair**2).sum())

    @cached_property
    def layer_triangles(self) -> NDArray[np.float64]:
        """Per layer, the triangles per edge beyond those that the degrees explain."""
        edges, n_layers = self.graph.edges, self.graph.n_layers
        start = np.searchsorted(edges.layer, np.arange(n_layers + 1, dtype=np.int32))
        drawn = self.rng.integers(start[:-1], start[1:], (max(100, tuning.WEDGES // 4 // n_layers), n_layers))
        ends = np.where(self.rng.random(drawn.shape) < 0.5, *np.array([[0, 1], [1, 0]])[:, :, None, None])
        i, j = np.take_along_axis(np.array([edges.source[drawn], edges.target[drawn]]), ends, 0)
        return np.maximum(_closure(i, j, self.rng.random(drawn.shape), np.diff(start), self.graph.arrays), 0)

    def of_nodes(self, labels: Labels, rates: Rates) -> NDArray[np.float64]:
        """Per layer, the correlation between two edges of a node in which community they lead to.

        It comes from Pearson's statistic for each node's edges, which is k - 1 on average if they are independent.
        """
        graph, volume = self.graph, rates.blocks.volume
        ties = rates.tie_start, rates.tie_to, rates.tie
        pearson = _pearson(labels, graph.arrays, volume, rates.within, ties)
        freedom = np.maximum(np.count_nonzero(volume, axis=0) - 1, 1)[graph.copy_layer]
        parts = pearson / freedom - 1, graph.copy_degree - 1
        excess, room = (np.bincount(graph.copy_layer, part / np.maximum(graph.copy_degree, 1)) for part in parts)
        return np.clip(excess / np.maximum(room, 1e-9), 0, 1)

    def clustered(self, rates: Rates) -> bool:
        """Whether there are clearly more triangles than in a random network, given the `rates` of one community.

        They must be twice as many, and either three standard deviations more or enough to close most paths.
        """
        degree = np.diff(self.graph.node_start)
        spare = (1 - 1 / degree[self.j]) * (1 - 1 / degree[self.h])  # each end has spent one edge on the path
        chance = spare * self._expected(self.j, self.h, np.zeros(self.graph.n_nodes, np.int32), rates)
        observed, expected = (self.path * self.closing).sum(), (self.path * chance).sum()
        if observed <= 2 * expected:
            return False
        # The sample meets a triangle once for each of its six paths, and each combination of its edges' layers.
        closed = self.closing > 0
        repeats = (self.pair / self.first * self.other_pair / self.second)[closed]
        count = (
            ((self.j != self.h) * degree[self.i])[closed] @ (1 / repeats) * len(self.graph.neighbour) / len(closed) / 6
        )
        by_chance = count * expected / observed
        return bool(count > by_chance + 3 * np.sqrt(by_chance) + 1 or self.path[closed].sum() > self.path.sum() / 2)

    def _expected(self, u: NDArray, v: NDArray, labels: Labels, rates: Rates) -> NDArray[np.float64]:
        model = rates.unit * self.layer_weights, rates.within, rates.tie_start, rates.tie_to, rates.tie
        return _expected(u, v, labels, self.graph.arrays, model)


@kernel
def _expected(u: NDArray, v: NDArray, labels: NDArray, lists: tuple, model: tuple) -> NDArray[np.float64]:
    copy_start, copy_layer, copy_degree = lists[:3]
    unit, within, tie_start, tie_to, tie = model
    out = np.zeros(len(u))
    for at in range(len(u)):
        a, b = labels[u[at]], labels[v[at]]
        other, last = copy_start[v[at]], copy_start[v[at] + 1] - 1
        for c in range(copy_start[u[at]], copy_start[u[at] + 1]):
            s = copy_layer[c]
            while other < last and copy_layer[other] < s:
                other += 1
            if copy_layer[other] == s:
                rate = within[a, s] if a == b else 1.0
                for t in range(tie_start[a * len(unit) + s], tie_start[a * len(unit) + s + 1]):
                    if tie_to[t] == b:
                        rate = tie[t]
                out[at] += copy_degree[c] * copy_degree[other] * unit[s] * rate
    return out


@kernel
def _pearson(labels: NDArray, lists: tuple, volume: NDArray, within: NDArray, ties: tuple) -> NDArray[np.float64]:
    """For each copy, the chi-square of its edges' weight in each community against the block model's shares."""
    copy_start, copy_layer, copy_degree, edge_start, neighbour, weight = lists
    (tie_start, tie_to, tie), (k, n_layers) = ties, volume.shape
    out, tally, rate, total = np.zeros(len(copy_layer)), np.zeros(k), np.ones(k), np.zeros(n_layers)
    for a, s in np.ndindex(k, n_layers):
        total[s] += volume[a, s]
    for i in range(len(labels)):
        for c in range(copy_start[i], copy_start[i + 1]):
            a, s = labels[i], copy_layer[c]
            rate[a], reach = within[a, s], total[s] + volume[a, s] * (within[a, s] - 1)
            tied = range(tie_start[a * n_layers + s], tie_start[a * n_layers + s + 1])
            for t in tied:
                rate[tie_to[t]] = tie[t]
                reach += volume[tie_to[t], s] * (tie[t] - 1)
            for e in range(edge_start[c], edge_start[c + 1]):
                tally[labels[neighbour[e]]] += weight[e]
            for e in range(edge_start[c], edge_start[c + 1]):
                b = labels[neighbour[e]]
                if tally[b]:
                    out[c] += tally[b] ** 2 / (volume[b, s] * rate[b])
                    tally[b] = 0
            out[c], rate[a] = out[c] * reach / copy_degree[c] - copy_degree[c], 1
            for t in tied:
                rate[tie_to[t]] = 1
    return out


@kernel
def _closure(i: NDArray, j: NDArray, luck: NDArray, n_edges: NDArray, lists: tuple) -> NDArray[np.float64]:
    """Column s holds edges i - j of layer s. Follow another edge of i, and see whether its end is linked to j."""
    copy_start, copy_layer, _, edge_start, neighbour, _ = lists

    def edges_of(node: int, s: int) -> NDArray:
        c = copy_start[node]
        while copy_layer[c] != s:
            c += 1
        return neighbour[edge_start[c] : edge_start[c + 1]]

    excess = np.zeros(len(n_edges))
    for at in range(len(i)):
        for s in range(len(n_edges)):
            of_i, of_j = edges_of(i[at, s], s), edges_of(j[at, s], s)
            h, closed = of_i[int(luck[at, s] * len(of_i))], False
            if h != j[at, s]:
                for other in of_j:
                    closed |= other == h
                chance = min(1.0, (len(of_j) - 1) * (len(edges_of(h, s)) - 1) / (2 * n_edges[s]))
                excess[s] += len(of_i) * (closed - chance) / len(i)
    return excess

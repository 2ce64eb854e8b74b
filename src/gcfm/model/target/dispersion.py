"""How far edges are from the independent votes that the block model takes them for."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gcfm.compute.parallel import kernel
from gcfm.compute.partition import Labels
from gcfm.model import tuning
from gcfm.model.graph import Graph
from gcfm.model.target.rates import Rates


class Dispersion:
    """Compares a fixed sample of paths j - i - h with what a block model expects of them."""

    def __init__(self, graph: Graph, layer_weights: NDArray, rng: np.random.Generator) -> None:
        self.graph, self.layer_weights = graph, layer_weights
        entry = np.sort(rng.integers(0, len(graph.weight), min(tuning.WEDGES, 4 * len(graph.weight) + 1000)))
        self.i = np.searchsorted(graph.node_start, entry, side="right").astype(np.int32) - 1
        degree = np.diff(graph.node_start)[self.i]
        other = graph.node_start[self.i] + rng.integers(0, degree)
        self.j, self.h = graph.neighbour[entry], graph.neighbour[other]
        layer, other_layer = graph.copy_layer[np.searchsorted(graph.edge_start, [entry, other], side="right") - 1]
        self.first = graph.weight[entry] * layer_weights[layer]
        self.second = graph.weight[other] * layer_weights[other_layer]
        self.path = self.first * self.second * degree * (self.j != self.h)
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
        return float(overall), float(within)

    def triangles(self, labels: Labels, rates: Rates) -> float:
        """Triangles per edge that the communities do not explain, less two standard errors."""
        expected = self._expected(self.j, self.h, labels, rates)
        excess = self.path * (self.closing - expected)
        # Hubs often avoid each other. Counted apart, they cannot cancel the clustering among ordinary nodes.
        likely = expected > tuning.LIKELY_EDGE * self.first.mean()
        clear = (part.sum() - 2 * np.sqrt(np.square(part).sum()) for part in (excess[likely], excess[~likely]))
        return float(sum(max(0.0, part) for part in clear) / (self.first * self.pair**2).sum())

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

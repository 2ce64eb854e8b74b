"""How far edges are from the independent votes that the block model takes them for."""

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.graph import Graph, LayerWeights
from gcfm.blockmodel.likelihood import Beta, Likelihood
from gcfm.clustering.groups import Labels
from gcfm.compute.parallel import kernel


class Triangles(NamedTuple):
    """How many there are for each edge, less two standard errors, and how many standard errors speak for any."""

    per_edge: float
    z: float


class Dispersion:
    """Compares a fixed sample of paths j - i - h with what a block model expects of them."""

    def __init__(self, graph: Graph, weights: LayerWeights, rng: np.random.Generator) -> None:
        self.graph, self.layer_weights = graph, weights[0]
        entry = np.sort(rng.integers(0, len(graph.count), min(tuning.WEDGES, 4 * len(graph.count) + 1000)))
        self.i = np.searchsorted(graph.node_start, entry, side="right").astype(np.int32) - 1
        self.degree = np.diff(graph.node_start)[self.i]
        entries = np.array([entry, graph.node_start[self.i] + rng.integers(0, self.degree)])
        self.j, self.h = graph.neighbour[entries]
        layers = graph.copy_layer[np.searchsorted(graph.edge_start, entries, side="right") - 1]
        self.first, self.second = graph.count[entries] * weights[0][layers]
        self.path = self.first * self.second * self.degree * (self.j != self.h)
        self.independent = self.first * weights[0][layers[0]]
        ends = np.concatenate([self.i, self.i, self.h]), np.concatenate([self.j, self.h, self.j])
        self.pair, self.other_pair, self.closing = np.split(graph.between(*ends, weights[0]), 3)
        if len(graph.score):
            self.probes = rng.choice(
                np.array([-1, 1], np.float32), (graph.n_nodes, np.clip(8000 // graph.n_nodes, 4, 128))
            )

    def beta(self, labels: Labels, model: Likelihood, least: float) -> tuple[Beta, Beta]:
        """One over the dispersion of each term: for a node's votes, and for the evidence of a border.

        Dispersion is the variance of a pair's sum over the layers, over what it would be if they were independent. It
        is above 1 where layers repeat each other, and below 1, down to `least`, where most possible edges exist. A
        border turns on the edges within communities, which vary more if they are heavier.
        """
        expected = np.minimum(self._expected(self.i, self.j, labels, model), self.pair)
        variance, inside = self.first * (self.pair - expected), labels[self.i] == labels[self.j]
        overall, within = (variance[at].sum() / (self.independent[at].sum() + 1e-300) for at in (slice(None), inside))
        repeated, skew = self._of_scores(labels, model) if len(self.graph.score) else (1.0, 0.0)
        votes = Beta(1 / max(overall, least), 1 / repeated)
        return votes, Beta(1 / max(overall, within, least), votes.weights / (1 + skew / 2) ** 2)

    def _of_scores(self, labels: Labels, model: Likelihood) -> tuple[float, float]:
        """The dispersion of the scores' residuals, and the skewness of the spectrum of their matrix.

        Correlations and similarities are not independent even in pure noise: two nodes that are like a third are like
        each other. By the Marchenko-Pastur law, that stretches the largest eigenvalue of noise by 1 + skewness / 2.
        The spectrum's moments are estimated with random probes (Hutchinson 1990).
        """
        graph, term = self.graph, model.weights
        means = term.background, term.lift, term.layer_weights / (term.layer_weights.max() + 1e-300)
        residual = _residuals(labels, graph.arrays, graph.score, *means)
        matrix = sp.csr_array((residual, graph.neighbour, graph.node_start), (graph.n_nodes,) * 2)
        once = matrix @ self.probes
        independent = float(residual @ residual) / graph.n_nodes + 1e-30
        squares, cubes = (float(np.mean(once * other)) for other in (once, matrix @ once))
        return max(squares / independent, 1), max(cubes, 0) / max(squares, independent) ** 1.5

    def triangles(self, labels: Labels, model: Likelihood) -> Triangles:
        """The triangles that the communities do not explain.

        The test gives each edge one path, since the many paths through a hub would otherwise drown it in noise.
        """
        expected = self._expected(self.j, self.h, labels, model)
        # The model spends a part of each community's edges on loops, which the network does not have.
        size = np.where(labels[self.j] == labels[self.h], model.counts.size[labels[self.j]], len(labels))
        excess = self.path * (self.closing - expected * size / np.maximum(size - 1, 1))
        # Hubs often avoid each other. Counted apart, they cannot cancel the clustering among ordinary nodes.
        likely = expected > tuning.LIKELY_EDGE * self.first.mean()
        parts = np.array([excess * likely, excess * ~likely])
        z = (parts / self.degree).sum(1) / (np.linalg.norm(parts / self.degree, axis=1) + 1e-300)
        clear = np.maximum(parts.sum(1) - 2 * np.linalg.norm(parts, axis=1), 0).sum()
        return Triangles(float(clear / (self.first * self.pair**2).sum()), float(z.max()))

    def clustered(self, model: Likelihood) -> bool:
        """Whether there are clearly more triangles than in a random network, given the `model` of one community.

        They must be twice as many, and either three standard deviations more or enough to close most paths. Among
        hubs they are many by chance too, so an excess of one for each edge counts whatever the ratio.
        """
        one = np.zeros(self.graph.n_nodes, np.int32)
        if self.triangles(one, model).per_edge > 1:
            return True
        degree = np.diff(self.graph.node_start)
        spare = (1 - 1 / degree[self.j]) * (1 - 1 / degree[self.h])  # each end has spent one edge on the path
        chance = spare * self._expected(self.j, self.h, one, model)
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

    def _expected(self, u: NDArray, v: NDArray, labels: Labels, model: Likelihood) -> NDArray[np.float64]:
        edges = model.edges
        rates = edges.unit * self.layer_weights, edges.within, *edges.affinities
        return _expected(u, v, labels, self.graph.arrays, self.graph.copy_imbalance, rates)


@kernel
def _expected(u: NDArray, v: NDArray, labels: NDArray, lists: tuple, imbalance: NDArray, rates: tuple) -> NDArray:
    copy_start, copy_layer, copy_degree = lists[:3]
    unit, within, start, partner, affinity = rates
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
                for t in range(start[a * len(unit) + s], start[a * len(unit) + s + 1]):
                    if partner[t] == b:
                        rate = affinity[t]
                out[at] += (copy_degree[c] * copy_degree[other] - imbalance[c] * imbalance[other]) * unit[s] * rate
    return out


@kernel
def _residuals(labels: NDArray, lists: tuple, score: NDArray, mean: NDArray, lift: NDArray, scale: NDArray) -> NDArray:
    copy_start, copy_layer, _, edge_start, neighbour, count = lists
    out = np.empty(len(score), np.float32)
    for i in range(len(labels)):
        for c in range(copy_start[i], copy_start[i + 1]):
            a, s = labels[i], copy_layer[c]
            for e in range(edge_start[c], edge_start[c + 1]):
                out[e] = scale[s] * (score[e] - count[e] * (mean[s] + lift[a, s] * (labels[neighbour[e]] == a)))
    return out

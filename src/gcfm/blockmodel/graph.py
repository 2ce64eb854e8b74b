"""The model's edges, packed as adjacency lists for fast kernels."""

from __future__ import annotations

from functools import cached_property

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.blockmodel.edges import Edges
from gcfm.clustering.groups import compact, roots
from gcfm.compute.parallel import kernel, spread

# How much each layer counts, as 2 x layers: the first row is for an edge being there, and the second for its score.
LayerWeights = NDArray[np.float64]


class Graph:
    """Adjacency lists of a multiplex network. A *copy* is a node in one layer where it has edges.

    Only copies are stored, so memory and time follow the edges, not layers x nodes.

    Attributes
    ----------
    copy_start
        Node i owns the copies ``copy_start[i]:copy_start[i + 1]``.
    copy_node, copy_layer, copy_degree, copy_imbalance
        Each copy's node, layer and degree, and its out-degree less its in-degree.
    edge_start
        Copy c owns the entries ``edge_start[c]:edge_start[c + 1]`` of `neighbour` (a node), `count` and `score`. An
        edge has an entry at both ends. `score` is empty if no layer has weights.
    volume, mean_degree
        Each layer's sum of degrees, and its mean over the nodes that have edges there.
    weighted
        Whether each layer has scores.
    """

    def __init__(self, edges: Edges) -> None:
        self.edges, self.n_nodes, self.n_layers, self.sign = edges, edges.n_nodes, edges.n_layers, edges.sign
        score = edges.score if edges.score.any() else edges.score[:0]
        packed = _pack(edges.n_nodes, edges.source, edges.target, edges.layer, edges.directed, edges.count, score)
        self.arrays, self.copy_imbalance, self.score = packed
        self.copy_start, self.copy_layer, self.copy_degree, self.edge_start, self.neighbour, self.count = self.arrays
        self.copy_node = np.repeat(np.arange(self.n_nodes, dtype=np.int32), np.diff(self.copy_start))
        self.node_start = self.edge_start[self.copy_start]
        self.volume = np.bincount(self.copy_layer, self.copy_degree, self.n_layers)
        present = np.maximum(np.bincount(self.copy_layer, minlength=self.n_layers), 2)
        self.mean_degree = self.volume / present
        self.weighted = np.bincount(edges.layer[: len(score)], score != 0, self.n_layers) > 0

    @property
    def equal_weights(self) -> LayerWeights:
        """Layer weights under which a sparse layer and a dense one count about the same.

        That a complete layer links a pair says nothing, so it counts by its scores alone.
        """
        return np.array([self.edges.sparsity, self.weighted]) / (1 + self.mean_degree)

    def degree(self, of_layers: NDArray) -> NDArray:
        """Each node's degree in a weighted sum of the layers."""
        return np.bincount(self.copy_node, self.copy_degree * of_layers[self.copy_layer], self.n_nodes)

    def values(self, weights: LayerWeights) -> NDArray[np.float32]:
        """For each entry, how much it speaks for its two nodes being together."""

        def of_entries(of_layers: NDArray) -> NDArray:
            return np.repeat(of_layers.astype(np.float32)[self.copy_layer], np.diff(self.edge_start))

        values = self.count * of_entries(weights[0] * self.sign)
        return values + self.score * of_entries(weights[1]) if len(self.score) else values

    def flatten(self, weights: LayerWeights) -> sp.csr_array:
        """The matrix of those values. A pair that is linked in several layers keeps an entry for each."""
        return sp.csr_array((self.values(weights), self.neighbour, self.node_start), shape=(self.n_nodes,) * 2)

    def between(
        self, u: NDArray[np.int32], v: NDArray[np.int32], of_layers: NDArray, only: NDArray | None = None
    ) -> NDArray[np.float64]:
        """For each pair of nodes, its edges in a weighted sum of the layers, or in its `only` layer."""
        only = np.full(len(u), -1, np.int32) if only is None else only
        degree, found = np.diff(self.node_start), np.zeros(len(u))
        ends = np.where(degree[u] > degree[v], [v, u], [u, v])
        spread(_look_up, 0, len(u), 16 * len(u), *ends, only, of_layers, self.arrays, found)
        return found

    def completed(self) -> Graph:
        """The same graph, with the properties that are computed on demand in place."""
        _ = self.component, self.neighbour_copy, self.colour, self.copy_activity
        return self

    @cached_property
    def copy_activity(self) -> NDArray[np.float32]:
        """Each copy's degree, as a number of independent choices of its layer.

        A node's split of its degree over the layers is taken as Dirichlet-multinomial. Its d edges then count as
        d / (1 + (d - 1) r) choices, where the correlation r comes from Pearson's statistic.
        """
        degree, share = np.maximum(self.degree(np.ones(self.n_layers)), 1), self.volume / self.volume.sum()
        pearson = np.bincount(self.copy_node, self.copy_degree**2 / share[self.copy_layer]) / degree - degree
        excess = ((pearson / max(self.n_layers - 1, 1) - 1) / degree).sum()
        correlation = np.clip(excess / max((1 - 1 / degree).sum(), 1), 0, 1)
        return (self.copy_degree / (1 + (degree - 1) * correlation)[self.copy_node]).astype(np.float32)

    @cached_property
    def colour(self) -> NDArray[np.int32]:
        """A number for each node that none of its neighbours has."""
        return _colour(self.node_start, self.neighbour)

    @cached_property
    def component(self) -> NDArray[np.int32]:
        """Each node's connected component."""
        return compact(roots(self.n_nodes, self.edges.source, self.edges.target))

    @cached_property
    def neighbour_copy(self) -> NDArray[np.int32]:
        """For each entry of `neighbour`, that node's copy in the same layer."""
        return _neighbour_copies(np.argsort(self.copy_layer, kind="stable"), self.copy_node, self.arrays)


@kernel
def _pack(
    n: int, source: NDArray, target: NDArray, layer: NDArray, directed: NDArray, count: NDArray, score: NDArray
) -> tuple:
    entry = np.zeros(n + 1, np.int32)
    copy = np.zeros(n + 1, np.int32)
    latest = np.full(n, -1, np.int32)
    for e in range(len(source)):
        for i in (source[e], target[e]):
            entry[i + 1] += 1
            copy[i + 1] += latest[i] != layer[e]
            latest[i] = layer[e]
    for i in range(n):
        entry[i + 1] += entry[i]
        copy[i + 1] += copy[i]
        latest[i] = -1

    copy_start, copy_layer = copy.copy(), np.empty(copy[n], np.int32)
    copy_degree, copy_imbalance = np.zeros(copy[n], np.float32), np.zeros(copy[n], np.float32)
    edge_start, neighbour = np.full(copy[n] + 1, entry[n], np.int32), np.empty(entry[n], np.int32)
    counts, scores = np.empty(entry[n], np.float32), np.empty(2 * len(score), np.float32)
    for e in range(len(source)):
        for i, j, way in ((source[e], target[e], 1), (target[e], source[e], -1)):
            if latest[i] != layer[e]:
                latest[i] = copy_layer[copy[i]] = layer[e]
                edge_start[copy[i]] = entry[i]
                copy[i] += 1
            copy_degree[copy[i] - 1] += count[e]
            if directed[e]:
                copy_imbalance[copy[i] - 1] += way * count[e]
            neighbour[entry[i]], counts[entry[i]] = j, count[e]
            if len(score):
                scores[entry[i]] = score[e]
            entry[i] += 1
    return (copy_start, copy_layer, copy_degree, edge_start, neighbour, counts), copy_imbalance, scores


@kernel
def _neighbour_copies(by_layer: NDArray, copy_node: NDArray, lists: tuple) -> NDArray[np.int32]:
    copy_start, copy_layer, _, edge_start, neighbour, _ = lists
    found = np.empty(len(neighbour), np.int32)
    copy_of = np.empty(len(copy_start), np.int32)
    known = 0
    for c in by_layer:
        while known < len(by_layer) and copy_layer[by_layer[known]] == copy_layer[c]:
            copy_of[copy_node[by_layer[known]]] = by_layer[known]
            known += 1
        for e in range(edge_start[c], edge_start[c + 1]):
            found[e] = copy_of[neighbour[e]]
    return found


@kernel
def _look_up(
    low: int, high: int, u: NDArray, v: NDArray, only: NDArray, of_layers: NDArray, lists: tuple, found: NDArray
) -> None:
    copy_start, copy_layer, _, edge_start, neighbour, count = lists
    for at in range(low, high):
        i, j = u[at], v[at]
        for c in range(copy_start[i], copy_start[i + 1]):
            if 0 <= only[at] != copy_layer[c]:
                continue
            for e in range(np.uint32(edge_start[c]), np.uint32(edge_start[c + 1])):
                if neighbour[e] == j:
                    found[at] += count[e] * of_layers[copy_layer[c]]


@kernel
def _colour(node_start: NDArray, neighbour: NDArray) -> NDArray[np.int32]:
    n = len(node_start) - 1
    colour, taken = np.full(n, n, np.int32), np.full(n + 1, -1, np.int32)
    for i in range(n):
        for e in range(node_start[i], node_start[i + 1]):
            taken[colour[neighbour[e]]] = i
        colour[i] = 0
        while taken[colour[i]] == i:
            colour[i] += 1
    return colour

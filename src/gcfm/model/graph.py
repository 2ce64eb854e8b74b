"""The network as the model sees it: undirected, tempered, in a canonical order and packed for fast kernels."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.compute.parallel import kernel, spread
from gcfm.compute.partition import compact, roots
from gcfm.model import tuning
from gcfm.multiplex import Layer, Multiplex

# Tempered weights are rounded to this grid, so that the round-off of a change of unit leaves no trace.
_GRID = 32


@dataclass(frozen=True, eq=False)
class Edges:
    """Undirected weighted edges, each listed once, grouped by layer.

    All weights are positive. A layer's `sign` is -1 if its edges are hostile, and otherwise 1.
    """

    n_nodes: int
    sign: NDArray[np.float64]
    source: NDArray[np.int32]
    target: NDArray[np.int32]
    layer: NDArray[np.int32]
    weight: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.source)

    @property
    def n_layers(self) -> int:
        return len(self.sign)

    @property
    def pair(self) -> NDArray[np.int64]:
        """A number for each edge's pair of nodes: the source in the upper 32 bits, the target in the lower."""
        return self.source.astype(np.int64) << 32 | self.target

    def __getitem__(self, which: NDArray) -> Edges:
        columns = (self.source, self.target, self.layer, self.weight)
        return Edges(self.n_nodes, self.sign, *(column[which] for column in columns))


class Graph:
    """Adjacency lists of a multiplex network. A *copy* is a node in one layer where it has edges.

    Only copies are stored, so memory and time follow the edges, not layers x nodes.

    Attributes
    ----------
    copy_start
        Node i owns the copies ``copy_start[i]:copy_start[i + 1]``.
    copy_node, copy_layer, copy_degree
        Each copy's node, layer and weighted degree.
    edge_start
        Copy c owns the entries ``edge_start[c]:edge_start[c + 1]`` of `neighbour` (a node) and `weight`.
    volume, mean_degree
        Each layer's sum of degrees, and its mean over the nodes that have edges there.
    """

    def __init__(self, edges: Edges) -> None:
        self.edges, self.n_nodes, self.n_layers = edges, edges.n_nodes, edges.n_layers
        self.sign = edges.sign
        packed = _pack(edges.n_nodes, edges.source, edges.target, edges.layer, edges.weight)
        self.copy_start, self.copy_layer, self.copy_degree, self.edge_start, self.neighbour, self.weight = packed
        self.copy_node = np.repeat(np.arange(self.n_nodes, dtype=np.int32), np.diff(self.copy_start))
        self.node_start = self.edge_start[self.copy_start]
        self.volume = np.bincount(self.copy_layer, self.copy_degree, self.n_layers)
        self.mean_degree = self.volume / np.maximum(np.bincount(self.copy_layer, minlength=self.n_layers), 1)

    @property
    def arrays(self) -> tuple[NDArray, ...]:
        """The adjacency lists, as kernels take them."""
        return self.copy_start, self.copy_layer, self.copy_degree, self.edge_start, self.neighbour, self.weight

    @property
    def equal_say(self) -> NDArray[np.float64]:
        """Layer weights under which a sparse layer and a dense one count about the same."""
        return 1 / (1 + self.mean_degree)

    def degree(self, layer_weights: NDArray) -> NDArray:
        """Each node's degree in the weighted sum of the layers."""
        return np.bincount(self.copy_node, self.copy_degree * layer_weights[self.copy_layer], self.n_nodes)

    def flatten(self, layer_weights: NDArray) -> sp.csr_array:
        """The weighted sum of the layers. A pair that is linked in several layers keeps an entry for each."""
        scale = np.repeat(layer_weights.astype(np.float32)[self.copy_layer], np.diff(self.edge_start))
        return sp.csr_array((self.weight * scale, self.neighbour, self.node_start), shape=(self.n_nodes,) * 2)

    def weight_between(self, u: NDArray[np.int32], v: NDArray[np.int32], layer_weights: NDArray) -> NDArray[np.float64]:
        """For each pair of nodes, its weight in the weighted sum of the layers."""
        degree, found = np.diff(self.node_start), np.zeros(len(u))
        ends = np.where(degree[u] > degree[v], [v, u], [u, v])
        spread(_look_up, 0, len(u), 16 * len(u), *ends, layer_weights, self.arrays, found)
        return found

    def completed(self) -> Graph:
        """The same graph, with the properties that are computed on demand in place."""
        _ = self.component, self.neighbour_copy, self.colour
        return self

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
        return _neighbour_copies(np.argsort(self.copy_layer, kind="stable"), self.copy_node, *self.arrays)


def prepare(network: Multiplex, layer_weights: NDArray | None) -> tuple[Edges, NDArray[np.intp], list[int]]:
    """The model's edges, with the network's index of each of their nodes and layers.

    Empty layers and nodes without edges are left out, and a layer's negative edges become a hostile layer of their own.
    Layers are ordered by their content, so that neither their names nor their order can change the result. Given
    `layer_weights` leave nothing to learn about the layers, which are then added up into one of each sign.
    """
    share = np.ones(network.n_layers) if layer_weights is None else layer_weights / layer_weights.max()
    parts = [
        (s, sign, _tempered(layer, sign))
        for s, layer in enumerate(network.layers)
        for sign, some in ((1.0, layer.weight.max(initial=0) > 0), (-1.0, layer.signed))
        if some and share[s] > 0
    ]
    parts.sort(key=lambda p: (-p[1], len(p[2][0]), *(zlib.crc32(column.data) for column in p[2]), share[p[0]]))
    order, signs = [s for s, _, _ in parts], np.array([sign for _, sign, _ in parts])
    source, target, weight = (np.concatenate(column) for column in zip(*(part[2] for part in parts), strict=True))
    layer = np.repeat(np.arange(len(order), dtype=np.int32), [len(part[2][0]) for part in parts])
    if layer_weights is not None:
        weight = np.maximum(weight * share[order][layer], np.finfo(np.float32).eps).astype(np.float32)
        layer, signs = (signs != signs[0]).astype(np.int32)[layer], np.unique(signs)[::-1].copy()

    linked = np.zeros(network.n_nodes, bool)
    linked[source] = linked[target] = True
    if not linked.all():
        index = np.cumsum(linked, dtype=np.int32) - np.int32(1)
        source, target = index[source], index[target]
    return Edges(int(linked.sum()), signs, source, target, layer, weight), np.flatnonzero(linked), order


def _tempered(layer: Layer, sign: float) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]:
    """Undirected edges of one sign with weights log(1 + w / median), capped, and scaled to vary as counts would."""
    source, target, weight = layer.source, layer.target, layer.weight
    if layer.signed:
        own = sign * weight > 0
        source, target, weight = source[own], target[own], sign * weight[own]
    weight = weight / weight.max()
    if layer.directed:
        ends = np.minimum(source, target), np.maximum(source, target)
        both = sp.csr_array((weight, ends)).tocoo()
        source, target, weight = both.row.astype(np.int32), both.col.astype(np.int32), both.data
    if weight.min() == weight.max():
        return source, target, np.ones(len(source), np.float32)
    weight = np.maximum(weight, np.finfo(np.float64).tiny)
    weight = np.log1p(weight / np.median(weight))
    weight = np.ceil(np.minimum(weight, tuning.HEAVIEST * weight.mean()) * _GRID)
    return source, target, (weight * (weight.sum() / np.square(weight).sum())).astype(np.float32)


@kernel
def _pack(n: int, source: NDArray, target: NDArray, layer: NDArray, weight: NDArray) -> tuple[NDArray, ...]:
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

    copy_start = copy.copy()
    copy_layer, copy_degree = np.empty(copy[n], np.int32), np.zeros(copy[n], np.float32)
    edge_start = np.full(copy[n] + 1, entry[n], np.int32)
    neighbour, edge_weight = np.empty(entry[n], np.int32), np.empty(entry[n], np.float32)
    for e in range(len(source)):
        for i, j in ((source[e], target[e]), (target[e], source[e])):
            if latest[i] != layer[e]:
                latest[i] = copy_layer[copy[i]] = layer[e]
                edge_start[copy[i]] = entry[i]
                copy[i] += 1
            copy_degree[copy[i] - 1] += weight[e]
            neighbour[entry[i]], edge_weight[entry[i]] = j, weight[e]
            entry[i] += 1
    return copy_start, copy_layer, copy_degree, edge_start, neighbour, edge_weight


@kernel
def _neighbour_copies(
    by_layer: NDArray,
    copy_node: NDArray,
    copy_start: NDArray,
    copy_layer: NDArray,
    copy_degree: NDArray,
    edge_start: NDArray,
    neighbour: NDArray,
    weight: NDArray,
) -> NDArray[np.int32]:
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
def _look_up(low: int, high: int, u: NDArray, v: NDArray, layer_weights: NDArray, lists: tuple, found: NDArray) -> None:
    copy_start, copy_layer, _, edge_start, neighbour, weight = lists
    for at in range(low, high):
        i, j = u[at], v[at]
        for c in range(copy_start[i], copy_start[i + 1]):
            for e in range(np.uint32(edge_start[c]), np.uint32(edge_start[c + 1])):
                if neighbour[e] == j:
                    found[at] += weight[e] * layer_weights[copy_layer[c]]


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

"""The edges as the model reads them: in a canonical order, with each weight turned into a score."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from gcfm.core.multiplex import Layer, Multiplex


class Columns(NamedTuple):
    source: NDArray[np.int32]
    target: NDArray[np.int32]
    directed: NDArray[np.bool_]
    score: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Edges:
    """Edges grouped by layer. An undirected edge stands once, and so does each direction of a directed pair.

    Attributes
    ----------
    sign
        Of each layer: -1 if its edges are negative, and otherwise 1.
    sparsity
        Of each layer: the share of pairs that it does not link, among the nodes that it has.
    count
        How many edges this one counts as. That is 1, unless the user gave layer weights.
    score
        How heavy it is for its two nodes, in standard deviations, times its count. It is 0 if weights do not vary.
    """

    n_nodes: int
    sign: NDArray[np.float64]
    sparsity: NDArray[np.float64]
    layer: NDArray[np.int32]
    count: NDArray[np.float32]
    source: NDArray[np.int32]
    target: NDArray[np.int32]
    directed: NDArray[np.bool_]
    score: NDArray[np.float32]

    def __len__(self) -> int:
        return len(self.source)

    @property
    def n_layers(self) -> int:
        return len(self.sign)

    @property
    def pair(self) -> NDArray[np.int64]:
        """A number for each edge's pair of nodes: the lower node in the upper 32 bits, the higher in the lower."""
        return np.minimum(self.source, self.target).astype(np.int64) << 32 | np.maximum(self.source, self.target)

    def __getitem__(self, which: NDArray) -> Edges:
        columns = (getattr(self, name)[which] for name in ("layer", "count", *Columns._fields))
        return Edges(self.n_nodes, self.sign, self.sparsity, *columns)

    def of_layer(self, s: int) -> Edges:
        own = self[self.layer == s]
        return replace(own, sign=self.sign[[s]], sparsity=self.sparsity[[s]], layer=np.zeros_like(own.layer))

    def without_lone_nodes(self) -> tuple[Edges, NDArray[np.intp]]:
        """The same edges among the nodes that have any, and those nodes."""
        linked = np.zeros(self.n_nodes, bool)
        linked[self.source] = linked[self.target] = True
        if linked.all():
            return self, np.arange(self.n_nodes)
        index = np.cumsum(linked, dtype=np.int32) - np.int32(1)
        kept = replace(self, n_nodes=int(linked.sum()), source=index[self.source], target=index[self.target])
        return kept, np.flatnonzero(linked)


def prepare(network: Multiplex, layer_weights: NDArray | None) -> tuple[Edges, NDArray[np.intp], list[int]]:
    """The model's edges, with the network's index of each of their nodes and layers.

    Empty layers and nodes without edges are left out. Layers are ordered by their content, so that neither their names
    nor their order can change the result. Given `layer_weights` leave nothing to learn about the layers, which are then
    added up into one of each sign.
    """
    share = np.ones(network.n_layers) if layer_weights is None else layer_weights / layer_weights.max()
    parts = [(s, *part) for s, layer in enumerate(network.layers) if share[s] > 0 for part in _by_sign(layer)]
    parts.sort(key=lambda p: (-p[1], len(p[2].source), *(zlib.crc32(column.data) for column in p[2]), share[p[0]]))
    order, signs = [s for s, _, _ in parts], np.array([sign for _, sign, _ in parts])
    source, target, directed, score = map(np.concatenate, zip(*(part[2] for part in parts), strict=True))
    layer = np.repeat(np.arange(len(order), dtype=np.int32), [len(part[2].source) for part in parts])
    count = np.maximum(share[order], np.finfo(np.float32).eps).astype(np.float32)[layer]
    sparsity = np.array([_sparsity(part[2]) for part in parts])
    if layer_weights is not None:
        sparsity = np.array([sparsity[signs == sign].max() for sign in np.unique(signs)[::-1]])
        score *= count
        layer, signs = (signs != signs[0]).astype(np.int32)[layer], np.unique(signs)[::-1].copy()

    return *Edges(
        network.n_nodes, signs, sparsity, layer, count, source, target, directed, score
    ).without_lone_nodes(), order


def _by_sign(layer: Layer) -> list[tuple[float, Columns]]:
    """The layer, or its positive and its negative edges as two layers.

    In a sparse layer the two kinds are separate evidence. In a dense one, such as a correlation matrix, a pair is
    negative where it is not positive, so the sign stays a part of the weight.
    """
    if not layer.n_edges:
        return []
    negative, whole = layer.weight < 0, _columns(layer, slice(None))
    if negative.all() or not negative.any() or _sparsity(whole) < 0.5:
        return [(-1.0 if negative.all() else 1.0, whole)]
    return [(1.0, _columns(layer, ~negative)), (-1.0, _columns(layer, negative))]


def _sparsity(edges: Columns) -> float:
    present = np.zeros(max(edges.source.max(), edges.target.max()) + 1, bool)
    present[edges.source] = present[edges.target] = True
    n = int(present.sum())
    return max(1 - len(edges.source) * (2 - int(edges.directed[0])) / (n * (n - 1)), 1e-3)


def _columns(layer: Layer, which: NDArray | slice) -> Columns:
    source, target, weight = layer.source[which], layer.target[which], layer.weight[which]
    score = np.zeros(len(weight), np.float32)
    if weight.min() < weight.max():
        # Weights that differ only by the round-off of a change of unit get one rank.
        mantissa, exponent = np.frexp(weight / np.abs(weight).max())
        weight = np.ldexp(mantissa.astype(np.float32).astype(float), exponent)
        score = scores(source, target + (source.max() + 1) * layer.directed, weight)
    return Columns(source, target, np.full(len(weight), layer.directed), score)


def scores(source: NDArray, target: NDArray, weight: NDArray) -> NDArray[np.float32]:
    """The normal score of each weight's rank, less what its two nodes explain, scaled to a variance of about 1.

    Each node has an effect, and a weight is expected to be some rising function of the sum of its nodes' effects. A
    straight line would not do: where light edges go unrecorded, the small nodes would pass for a community.
    """
    _, level, tied = np.unique(weight, return_inverse=True, return_counts=True)
    y = ndtri((tied.cumsum() - tied / 2) / len(weight))[level]
    y -= y.mean()
    ends = np.append(source, target)
    degree = np.bincount(ends)
    # The effects are shrunk by as many edges as an analysis of variance calls for. `shared` is what two edges of one
    # node have in common, which would be a half if the nodes explained everything.
    products = np.square(np.bincount(ends, np.tile(y, 2))) - np.bincount(ends, np.tile(y * y, 2))
    shared = np.clip(
        (products / np.maximum(degree, 1)).sum() / (np.maximum(degree - 1, 0).sum() * y.var() + 1e-9), 1e-3, 0.4
    )
    prior, effect, residual = (1 - 2 * shared) / shared, np.zeros(len(degree)), y
    for step in range(1, 13):
        # Each node takes half a step, since the other end of each edge moves too.
        effect += (np.bincount(ends, np.tile(residual, 2)) - prior * effect) / (2 * degree + prior)
        index = effect[source] + effect[target]
        residual = y - index - (_bend(index, y) if step > 4 and len(y) >= 300 else 0)
    return np.clip(residual / np.sqrt(residual.var() + 0.05), -3, 3).astype(np.float32)


def _bend(x: NDArray, y: NDArray) -> NDArray[np.float64]:
    """How far a rising curve through the means of y, in up to 24 classes of x, departs from a straight line."""
    cuts = np.unique(np.quantile(x[:: 1 + len(x) // 10_000], np.linspace(0, 1, min(24, len(x) // 100) + 1)[1:-1]))
    group = np.searchsorted(cuts, x)
    size = np.bincount(group)
    at, mean = (np.bincount(group, values)[size > 0] / size[size > 0] for values in (x, y))
    rising = (np.maximum.accumulate(mean) + np.minimum.accumulate(mean[::-1])[::-1]) / 2
    centred = at - at.mean()
    return np.interp(x, at, rising - rising.mean() - centred * (centred @ rising) / (centred @ centred + 1e-300))

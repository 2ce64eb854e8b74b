"""What the page and the figures show of a result: all of a small one, and a sample or a summary of a large one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.core.layer_partition import LayerPartition
from gcfm.core.multiplex import Layer
from gcfm.core.weights import LIGHTEST, tempered
from gcfm.diagnostics import overview
from gcfm.report import layout
from gcfm.result import Result

MOST_NODES = 2000
MOST_COMMUNITIES = 300
_LEAST_NEIGHBOURS = 4  # on average, for a sample to be worth drawing
_INSIDE_PULL = 4
_NUMBERED = 16


@dataclass(frozen=True, eq=False)
class Scatter:
    """Points with a community each. They are the `nodes` with these indices or, where that is None, communities.

    Attributes
    ----------
    caveat
        A sentence on what was left out, or nothing.
    """

    xy: layout.Points
    community: NDArray[np.intp]
    nodes: NDArray[np.intp] | None
    caveat: str

    def centres(self) -> dict[int, int]:
        """Where the numbers of the largest communities go: at the point that is most central among each one's."""
        centres = {}
        for c in np.unique(self.community[self.community >= 0])[:_NUMBERED].tolist():
            own = np.flatnonzero(self.community == c)
            centres[c] = int(own[np.abs(self.xy[own] - np.median(self.xy[own], axis=0)).sum(1).argmin()])
        return centres


@dataclass(frozen=True, eq=False)
class Panel:
    """One layer's lines between the points of a `Drawing`.

    Attributes
    ----------
    size
        From 0 to 1 for each point, by a node's links or a community's inner weight. It is 0 for a point with none.
    n_lines
        How many lines there were, of which the heaviest are kept.
    community
        Of each point in this layer.
    """

    source: NDArray[np.int32]
    target: NDArray[np.int32]
    size: NDArray[np.float64]
    n_lines: int
    community: NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Drawing:
    """Positions that all layers share, and for each layer the weight between its points, in an upper triangle."""

    points: Scatter
    layers: Sequence[sp.coo_array]
    together: sp.coo_array
    by_layer: LayerPartition | None = None

    def panel(self, layer: int | None, most_lines: int) -> Panel:
        """One layer, or with None all of them as they were weighted."""
        links = self.together if layer is None else self.layers[layer]
        lines = np.random.default_rng(0).permutation(np.flatnonzero(links.row != links.col))
        if self.points.nodes is None:
            inner, total = links.diagonal(), links.sum(0) + links.sum(1)
        else:
            inner = total = np.bincount(np.concatenate(links.coords), minlength=links.shape[0])
        size = inner / (total.max() or 1) * (2 if self.points.nodes is None else 1)
        legible = max(600, 4 * len(size))
        kept = lines[np.argsort(-links.data[lines], kind="stable")[: min(most_lines, legible)]]
        return Panel(links.row[kept], links.col[kept], np.sqrt(size), len(lines), self._communities(layer))

    def _communities(self, layer: int | None) -> NDArray[np.intp]:
        if layer is None or (rows := self.by_layer) is None or self.points.nodes is None:
            return self.points.community
        own = slice(*np.searchsorted(rows.layer, [layer, layer + 1]))
        at = np.searchsorted(rows.node[own], self.points.nodes)
        return np.where(np.append(rows.node[own], -1)[at] == self.points.nodes, np.append(rows.label[own], -1)[at], -1)


@dataclass(frozen=True, eq=False)
class Support:
    """Layers x communities, from `Result.support_table`. NaN where the community has no edge in the layer."""

    inside: NDArray[np.float64]
    expected: NDArray[np.float64]
    edges: NDArray[np.float64]

    @classmethod
    def of(cls, result: Result, layers: NDArray[np.intp], n_communities: int) -> Support:
        table, ids = result.support_table(), result.network.layer_ids
        row_of = {ids[s]: row for row, s in enumerate(layers)}
        rows = np.array([row_of.get(name, -1) for name in table["layer"]], np.intp)
        kept = (rows >= 0) & (table["community"] >= 0) & (table["community"] < n_communities)
        grids = np.full((3, len(layers), n_communities), np.nan)
        grids[:, rows[kept], table["community"][kept]] = [table[name][kept] for name in ("inside", "expected", "edges")]
        return cls(*grids)

    @property
    def excess(self) -> NDArray[np.float64]:
        """How far the share inside goes from chance (0) toward all edges (1). Less than chance also gives 0."""
        return np.clip((self.inside - self.expected) / np.maximum(1 - self.expected, 1e-9), 0, 1)


_DRAWINGS: WeakKeyDictionary[Result, Drawing] = WeakKeyDictionary()


def network_drawing(result: Result) -> Drawing:
    """All nodes with an edge; or the best connected; or, where those hardly meet, a point for each community."""
    if result not in _DRAWINGS:
        _DRAWINGS[result] = _draw(result)
    return _DRAWINGS[result]


def embedding_map(result: Result) -> Scatter | None:
    """A map of the embedding, or None if the method gives the nodes no vectors that differ."""
    rng, placed = np.random.default_rng(0), np.flatnonzero(result.labels >= 0)
    nodes, caveat = placed, ""
    if len(placed) > MOST_NODES:
        nodes = np.sort(rng.choice(placed, MOST_NODES, replace=False))
        caveat = f"A random sample of {MOST_NODES:,} of the {len(placed):,} nodes is shown."
    vectors = result.embedding[nodes]
    if not np.ptp(vectors, axis=0).any():
        return None
    return Scatter(layout.neighbour_map(vectors, rng), result.labels[nodes], nodes, caveat)


def ordered_distances(result: Result, layers: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """These layers in an order that puts the like together, and the encoding distances between them."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    between = result.layer_distances()[np.ix_(layers, layers)]
    if len(layers) < 3:
        return layers, between
    order = leaves_list(linkage(np.nan_to_num(between[np.triu_indices(len(layers), 1)]), "average"))
    return layers[order], between[np.ix_(order, order)]


def _draw(result: Result) -> Drawing:
    degree = overview.degrees(result.network)
    nodes = linked = np.flatnonzero(degree)
    caveat = ""
    if len(linked) > MOST_NODES:
        share = (overview.standing(result, degree) + 1) / np.bincount(result.labels + 1)[result.labels + 1]
        nodes = np.sort(linked[np.argpartition(share[linked], MOST_NODES)[:MOST_NODES]])
        caveat = f"Of the {len(linked):,} linked nodes, {MOST_NODES:,} are shown: the best connected of each community."
    point = np.full(result.network.n_nodes, -1, np.int32)
    point[nodes] = np.arange(len(nodes))
    layers, together = _links(result, point, len(nodes))
    if not caveat or result.n_communities < 3 or 2 * together.nnz >= _LEAST_NEIGHBOURS * len(nodes):
        community = result.labels[nodes]
        points = Scatter(_positions(result, together, community, nodes), community, nodes, caveat)
        return Drawing(points, layers, together, result.by_layer)

    result, k = result.unfolded, min(result.n_communities, MOST_COMMUNITIES)
    layers, together = _links(result, np.where(result.labels < k, result.labels, -1).astype(np.int32), k)
    which = "a community" if k == result.n_communities else f"one of the {k:,} largest communities"
    caveat = f"The network is too large to draw node by node, so each point is {which}, sized by the edges inside it."
    community, first = np.unique(result.labels, return_index=True)
    typical = first[(community >= 0) & (community < k)]
    points = Scatter(_positions(result, together, np.arange(k), typical), np.arange(k), None, caveat)
    return Drawing(points, layers, together)


def _links(result: Result, point: NDArray[np.int32], n: int) -> tuple[list[sp.coo_array], sp.coo_array]:
    layers = [_between(layer, point, n) for layer in result.network.layers]
    # A layer of weight zero still holds the nodes that only it links.
    weights = np.maximum(result.layer_weights, 1e-3 * result.layer_weights.max())
    data = np.concatenate([weight * links.data for weight, links in zip(weights, layers, strict=True)])
    ends = np.concatenate([links.coords for links in layers], axis=1)
    return layers, sp.csr_array((data, tuple(ends)), (n, n)).tocoo()


def _between(layer: Layer, point: NDArray[np.int32], n: int) -> sp.coo_array:
    """The layer's positive weights, with the largest tempered, added up by pair of points."""
    a, b = point[layer.source], point[layer.target]
    kept = np.flatnonzero((a >= 0) & (b >= 0) & (layer.weight > 0))
    a, b, weight = a[kept], b[kept], layer.weight[kept]
    if layer.weighted and len(kept):
        weight = tempered(np.maximum(weight / weight.max(), LIGHTEST)) + 1e-9
    return sp.csr_array((weight, (np.minimum(a, b), np.maximum(a, b))), (n, n)).tocoo()


def _positions(result: Result, links: sp.coo_array, community: NDArray, nodes: NDArray) -> layout.Points:
    rng = np.random.default_rng(0)
    inside = (community[links.row] == community[links.col]) & (result.has_structure is not False)
    strength = links.data * np.where(inside, _INSIDE_PULL, 1) * (links.row != links.col)
    springs = sp.csr_array((strength * rng.uniform(0.99, 1, links.nnz), links.coords), links.shape)
    corner = rng.normal(0, 0.1, (community.max() + 2, 2))[community]
    return layout.force_layout(springs + springs.T, layout.principal_plane(result.embedding[nodes]) + corner, rng)

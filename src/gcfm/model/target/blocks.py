"""Edge counts within and between communities, layer by layer."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm.compute.parallel import helper, kernel, spread
from gcfm.compute.partition import Labels, indicator, members
from gcfm.compute.prefetch import look_ahead
from gcfm.model import tuning
from gcfm.model.graph import Graph


@dataclass(frozen=True, eq=False)
class Blocks:
    """The counts of one partition. They count edge ends, so an edge inside a community counts twice.

    Attributes
    ----------
    sign
        Of each layer: -1 if its edges are hostile.
    size
        Nodes per community.
    volume, inside
        Communities x layers: the sum of degrees, and the part of it that stays inside.
    first, second, layer, between
        The non-zero counts between different communities, listed both ways and sorted by `first`.
    fitted
        Where `Rates.fit` keeps its latest answer.
    """

    sign: NDArray[np.float64]
    size: NDArray[np.intp]
    volume: NDArray[np.float64]
    inside: NDArray[np.float64]
    first: NDArray[np.int32]
    second: NDArray[np.int32]
    layer: NDArray[np.int32]
    between: NDArray[np.float32]
    fitted: dict[str, Any] = field(default_factory=dict, init=False)

    @classmethod
    def count(cls, graph: Graph, labels: Labels, k: int | None = None) -> Blocks:
        """Count in one pass over the edges. With `k`, communities may be empty."""
        k = k or int(labels.max()) + 1
        order, start = members(labels, k)
        volume, inside = np.zeros((2, k, graph.n_layers))
        parts = spread(_count, 0, k, len(graph.neighbour), order, start, labels, volume, inside, graph.arrays)
        between = (np.concatenate(column) for column in zip(*parts, strict=True))
        return cls(graph.sign, np.diff(start), volume, inside, *between)

    def merged(self, into: Labels) -> Blocks:
        """The counts with each community c renamed ``into[c]``, from these alone: each is read as a node's one edge."""
        k, n_entries = int(into.max()) + 1, len(self.first)
        lists = (self.start.astype(np.int32), self.layer, np.zeros(n_entries, np.float32))
        edges = np.arange(n_entries + 1, dtype=np.int32), self.second, self.between
        size, volume, inside = (indicator(into).T @ part for part in (self.size, self.volume, self.inside))
        across = np.zeros_like(inside)
        parts = spread(_count, 0, k, n_entries, *members(into, k), into, volume, across, lists + edges)
        between = (np.concatenate(column) for column in zip(*parts, strict=True))
        return Blocks(self.sign, size.astype(np.intp), volume, inside + across, *between)

    @property
    def k(self) -> int:
        return len(self.size)

    @cached_property
    def total(self) -> NDArray[np.float64]:
        """Each layer's sum of degrees."""
        return self.volume.sum(0)

    @cached_property
    def start(self) -> NDArray[np.intp]:
        """Community a is `first` in the entries ``start[a]:start[a + 1]``."""
        return np.searchsorted(self.first, np.arange(self.k + 1, dtype=np.int32))

    @property
    def chance(self) -> NDArray[np.float64]:
        """What `inside` would be if edges ignored the communities."""
        return self.volume**2 / self.total

    @property
    def presence(self) -> NDArray[np.float64]:
        """Communities x layers: a community's share of the layer over its share of all layers, shrunk toward 1."""
        even = np.outer(self.volume.sum(1), self.total / self.total.sum())
        return (self.volume + tuning.PRESENCE_ENDS) / (even + tuning.PRESENCE_ENDS)

    def apart(self, pairs: NDArray) -> NDArray[np.bool_]:
        """Whether two communities live in different layers, so that the edges cannot compare them."""
        presence, (a, b) = self.presence, pairs.T
        shared = np.minimum(presence[a], presence[b]) * self.total
        return shared.sum(1) < tuning.ABSENT * self.total.sum()

    def surplus(self, layer_weights: NDArray) -> float:
        """Edge ends inside communities beyond chance, in the weighted sum of the layers: modularity, unnormalised."""
        return float(((self.inside - self.chance) * layer_weights * self.sign).sum())

    def without(self, layers: NDArray[np.bool_]) -> Blocks:
        """The counts if these layers said nothing either way."""
        if not layers.any():
            return self
        kept = ~layers[self.layer]
        between = self.first[kept], self.second[kept], self.layer[kept], self.between[kept]
        return Blocks(self.sign, self.size, self.volume, np.where(layers, self.chance, self.inside), *between)

    def links(self, layer_weights: NDArray) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]]:
        """Pairs of communities that might belong together, sorted by the first, with their signed and weighted counts.

        A pair stands once for each layer in which it shares edges. Where there is hostility, sharing no edge is itself
        a sign of closeness, so the communities with most of it are all listed.
        """
        first, second, count = self.first, self.second, self.between * (layer_weights * self.sign)[self.layer]
        if self.sign.min() > 0:
            return first, second, count
        top = np.argsort(-self.volume[:, self.sign < 0].sum(1), kind="stable")[: tuning.MOST_COMPARED].astype(np.int32)
        a, b = (top[side] for side in np.nonzero(~np.eye(len(top), dtype=bool)))
        order = np.argsort(np.append(first, a), kind="stable")
        return np.append(first, a)[order], np.append(second, b)[order], np.append(count, np.zeros(len(a)))[order]

    def closest(self, layer_weights: NDArray, most: int) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
        """For each community, those of its `links` that it shares most edges with beyond chance, and their attraction.

        Both are communities x `most`, and -1 fills the rest. Attraction is observed over expected edges.
        """
        partner, ratio = np.full((self.k, most), -1), np.zeros((self.k, most))
        first, *counts = self.links(layer_weights)
        start = np.searchsorted(first, np.arange(self.k + 1, dtype=np.int32))
        volumes = self.scaled_volume(layer_weights), self.sign, np.sqrt((self.volume * layer_weights).sum(1))
        spread(_closest, 0, self.k, len(first), start, *counts, *volumes, partner, ratio)
        return partner, ratio

    def scaled_volume(self, layer_weights: NDArray) -> NDArray[np.float64]:
        """Rows whose inner products are the weighted counts between communities if edges ignored the communities."""
        return self.volume * np.sqrt(layer_weights / self.total)


@kernel
def _count(
    low: int, high: int, order: NDArray, start: NDArray, labels: NDArray, volume: NDArray, inside: NDArray, lists: tuple
) -> tuple[NDArray, ...]:
    copy_start, copy_layer, copy_degree, edge_start, neighbour, weight = lists
    k, n_layers = volume.shape
    room = min(len(neighbour), (high - low) * k * n_layers)  # memory that is not written to costs nothing
    first, second, layer = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.int32)
    between = np.empty(room, np.float32)
    tally, touched = np.zeros(k * n_layers), np.empty(k * n_layers + 1, np.int32)
    used = 0
    for a in range(low, high):
        n_touched = 0
        for position in range(start[a], start[a + 1]):
            look_ahead(order, position, lists)
            i = order[position]
            for c in range(copy_start[i], copy_start[i + 1]):
                s = copy_layer[c]
                volume[a, s] += copy_degree[c]
                for e in range(np.uint32(edge_start[c]), np.uint32(edge_start[c + 1])):
                    at = np.uint32(s * k + labels[np.uint32(neighbour[e])])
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
def _closest(
    low: int,
    high: int,
    start: NDArray,
    second: NDArray,
    count: NDArray,
    volume: NDArray,
    sign: NDArray,
    norm: NDArray,
    partner: NDArray,
    ratio: NDArray,
) -> None:
    tally, met = np.zeros(len(volume)), np.full(len(volume), -1)
    for a in range(low, high):
        for t in range(start[a], start[a + 1]):
            tally[second[t]] += count[t]
        closeness, weakest = np.full(partner.shape[1], -np.inf), np.intp(0)
        for b in second[start[a] : start[a + 1]]:
            if met[b] != a:
                surplus, expected = beyond_chance(tally[b], volume, sign, a, b)
                if expected > 0 and surplus / norm[b] > closeness[weakest]:
                    closeness[weakest] = surplus / norm[b]
                    partner[a, weakest], ratio[a, weakest] = b, 1 + surplus / expected
                    weakest = closeness.argmin()
                tally[b], met[b] = 0, a


@helper
def beyond_chance(count: float, volume: NDArray, sign: NDArray, a: int, b: int) -> tuple[float, float]:
    """How far the signed count between two communities exceeds chance, and the edges of either sign expected there."""
    expected = 0.0
    for s in range(len(sign)):
        expected += volume[a, s] * volume[b, s]
        count -= sign[s] * volume[a, s] * volume[b, s]
    return count, expected

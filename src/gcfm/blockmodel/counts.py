"""The sufficient statistics of a partition: what lies within and between its communities, layer by layer."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gcfm.blockmodel.graph import Graph
from gcfm.clustering.groups import Labels, members
from gcfm.compute.parallel import kernel, spread
from gcfm.compute.prefetch import look_ahead
from gcfm.core.memberships import indicator


class Totals(NamedTuple):
    """Groups x layers: sums over each group's nodes. An edge inside a group counts at both of its ends."""

    degree: NDArray[np.float64]
    imbalance: NDArray[np.float64]
    activity: NDArray[np.float64]
    inside: NDArray[np.float64]
    inside_score: NDArray[np.float64]

    def of(self, groups: NDArray | tuple) -> Totals:
        return Totals(*(part[groups] for part in self))

    def joined(self, other: Totals, across: NDArray, across_score: NDArray) -> Totals:
        """Each group together with the other's, given what lies between the two."""
        both = Totals(*map(np.add, self, other))
        return both._replace(inside=both.inside + 2 * across, inside_score=both.inside_score + 2 * across_score)

    def stubs(self, other: Totals) -> NDArray[np.float64]:
        """The edges that chance puts between two groups, times the layer's sum of degrees.

        In a directed layer this is 2 (out in' + in out'), as in Leicht and Newman (2008).
        """
        return np.maximum(self.degree * other.degree - self.imbalance * other.imbalance, 0)


class Between(NamedTuple):
    """The edges between two different communities in a layer, and their scores. Listed both ways, sorted by `first`."""

    first: NDArray[np.int32]
    second: NDArray[np.int32]
    layer: NDArray[np.int32]
    edges: NDArray[np.float32]
    score: NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Counts:
    """The statistics of one partition. `sign` is that of each layer, and `size` each community's number of nodes."""

    sign: NDArray[np.float64]
    size: NDArray[np.intp]
    totals: Totals
    between: Between

    @classmethod
    def of(cls, graph: Graph, labels: Labels, k: int | None = None) -> Counts:
        """Count in one pass over the edges. With `k`, communities may be empty."""
        k = k or int(labels.max()) + 1
        order, start = members(labels, k)
        totals, more = np.zeros((5, k, graph.n_layers)), (graph.copy_imbalance, graph.copy_activity, graph.score)
        parts = spread(_count, 0, k, len(graph.neighbour), order, start, labels, totals, graph.arrays, more)
        return cls(graph.sign, np.diff(start), Totals(*totals), Between(*map(np.concatenate, zip(*parts, strict=True))))

    def merged(self, into: Labels) -> Counts:
        """The counts with each community c renamed ``into[c]``, from these alone: each is read as a node's one edge."""
        k, (_, second, layer, edges, score), summed = int(into.max()) + 1, self.between, indicator(into).T
        nothing, totals = np.zeros(len(edges), np.float32), np.array([summed @ part for part in self.totals])
        lists = self.start.astype(np.int32), layer, nothing, np.arange(len(edges) + 1, dtype=np.int32), second, edges
        parts = spread(_count, 0, k, len(edges), *members(into, k), into, totals, lists, (nothing, nothing, score))
        between = Between(*map(np.concatenate, zip(*parts, strict=True)))
        return Counts(self.sign, (summed @ self.size).astype(np.intp), Totals(*totals), between)

    @property
    def k(self) -> int:
        return len(self.size)

    @cached_property
    def volume(self) -> NDArray[np.float64]:
        """Each layer's sum of degrees."""
        return self.totals.degree.sum(0)

    @cached_property
    def start(self) -> NDArray[np.intp]:
        """Community a is `first` in the entries ``start[a]:start[a + 1]`` of `between`."""
        return np.searchsorted(self.between.first, np.arange(self.k + 1, dtype=np.int32))

    @cached_property
    def chance(self) -> NDArray[np.float64]:
        """What `totals.inside` would be if edges ignored the communities."""
        return self.totals.stubs(self.totals) / self.volume

    def across(self, pairs: NDArray[np.intp]) -> NDArray[np.float64]:
        """2 x pairs x layers: the edges between the two communities of each pair, and their scores."""
        return _across(pairs, self.start, *self.between[1:], len(self.sign))

    def without(self, layers: NDArray[np.bool_]) -> Counts:
        """The counts if these layers said nothing either way."""
        if not layers.any():
            return self
        t, kept = self.totals, ~layers[self.between.layer]
        totals = t._replace(inside=np.where(layers, self.chance, t.inside), inside_score=t.inside_score * ~layers)
        return Counts(self.sign, self.size, totals, Between._make(x[kept[: len(x)]] for x in self.between))


@kernel
def _count(
    low: int, high: int, order: NDArray, start: NDArray, labels: NDArray, totals: NDArray, lists: tuple, more: tuple
) -> tuple[NDArray, ...]:
    (copy_start, copy_layer, copy_degree, edge_start, neighbour, count), (imbalance, activity, score) = lists, more
    _, k, n_layers = totals.shape
    room = min(len(neighbour), (high - low) * k * n_layers)  # memory that is not written to costs nothing
    first, second, layer = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room, np.int32)
    edges, scores = np.empty(room, np.float32), np.empty(room if len(score) else 0, np.float32)
    tally, score_tally, touched = np.zeros(k * n_layers), np.zeros(k * n_layers), np.empty(k * n_layers + 1, np.int32)
    used = 0
    for a in range(low, high):
        n_touched = 0
        for position in range(start[a], start[a + 1]):
            look_ahead(order, position, lists, (imbalance, activity))
            i = order[position]
            for c in range(copy_start[i], copy_start[i + 1]):
                s = np.uint32(copy_layer[c])
                totals[0, a, s] += copy_degree[c]
                totals[1, a, s] += imbalance[c]
                totals[2, a, s] += activity[c]
                for e in range(np.uint32(edge_start[c]), np.uint32(edge_start[c + 1])):
                    at = np.uint32(s * k + labels[np.uint32(neighbour[e])])
                    touched[np.uint32(n_touched)] = at
                    n_touched += tally[at] == 0
                    tally[at] += count[e]
                if len(score):
                    for e in range(edge_start[c], edge_start[c + 1]):
                        score_tally[s * k + labels[neighbour[e]]] += score[e]
        for at in touched[:n_touched]:
            s, b = divmod(at, k)
            if b == a:
                totals[3, a, s] += tally[at]
                totals[4, a, s] += score_tally[at]
            else:
                first[used], second[used], layer[used], edges[used] = a, b, s, tally[at]
                if len(score):
                    scores[used] = score_tally[at]
                used += 1
            tally[at] = 0
            if len(score):
                score_tally[at] = 0
    return first[:used], second[:used], layer[:used], edges[:used], scores[:used]


@kernel
def _across(
    pairs: NDArray, start: NDArray, second: NDArray, layer: NDArray, edges: NDArray, score: NDArray, n_layers: int
) -> NDArray[np.float64]:
    found = np.zeros((2, len(pairs), n_layers))
    for p in range(len(pairs)):
        a, b = pairs[p, 0], pairs[p, 1]
        if start[a + 1] - start[a] > start[b + 1] - start[b]:
            a, b = b, a
        for t in range(start[a], start[a + 1]):
            if second[t] == b:
                found[0, p, layer[t]], found[1, p, layer[t]] = edges[t], score[t] if len(score) else 0
    return found

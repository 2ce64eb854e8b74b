"""A layer as the statistical tests see it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gcfm.core.labels import distinct
from gcfm.core.multiplex import Layer
from gcfm.core.weights import added_up, pairs, tempered


@dataclass(frozen=True, eq=False)
class Graph:
    """Distinct pairs ``u < v`` without direction, as positions in `nodes`, which holds the nodes that have an edge."""

    nodes: NDArray
    u: NDArray[np.int32]
    v: NDArray[np.int32]
    weight: NDArray[np.float64]

    @classmethod
    def of(cls, layer: Layer) -> Graph:
        """Weights are tempered, so that a few heavy edges neither decide a test nor drown it."""
        u, v, w = pairs(layer)
        return cls.from_pairs(u, v, tempered(w) if len(w) and w.min() < w.max() else w)

    @classmethod
    def from_pairs(cls, u: NDArray, v: NDArray, weight: NDArray) -> Graph:
        nodes, ends = distinct(np.concatenate([u, v]))
        low, high = ends.astype(np.int32).reshape(2, -1)
        return cls(nodes, low, high, weight)

    @classmethod
    def sum(cls, graphs: Sequence[Graph], weights: NDArray) -> Graph:
        parts = [(g.nodes[g.u], g.nodes[g.v], g.weight * w) for g, w in zip(graphs, weights, strict=True)]
        u, v, weight = added_up(*map(np.concatenate, zip(*parts, strict=True)))
        return cls.from_pairs(u, v, weight / (np.abs(weight).mean() or 1))

    def only(self, edges: NDArray[np.bool_]) -> Graph:
        """Some of the edges, among the same nodes."""
        return self if edges.all() else Graph(self.nodes, self.u[edges], self.v[edges], self.weight[edges])

    def by_sign(self) -> list[tuple[int, Graph]]:
        """The positive and the negative edges, if there are any, each with its sign and with absolute weights."""
        positive, negative = self.only(self.weight > 0), self.only(self.weight < 0)
        parts = (1, positive), (-1, Graph(self.nodes, negative.u, negative.v, -negative.weight))
        return [(sign, part) for sign, part in parts if len(part.u)]

    @cached_property
    def degree(self) -> NDArray[np.float64]:
        size, n = np.abs(self.weight), len(self.nodes)
        return (np.bincount(self.u, size, n) + np.bincount(self.v, size, n)).astype(np.float64, copy=False)

    @cached_property
    def activity(self) -> NDArray[np.float64]:
        """a, such that a pair of two different nodes expects the weight a_i a_j by chance."""
        total = self.degree.sum()
        return self.degree * np.sqrt(total / (total**2 - self.degree @ self.degree))

"""A layer as the statistical tests see it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gcfm.measures.encoding import pairs
from gcfm.measures.labels import distinct
from gcfm.multiplex import Layer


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
        if len(w) and w.min() < w.max():
            w = np.copysign(np.log1p(np.abs(w) / max(np.median(np.abs(w)), 1e-100)), w)
            w /= np.abs(w).mean()
        return cls.from_pairs(u, v, w)

    @classmethod
    def from_pairs(cls, u: NDArray, v: NDArray, weight: NDArray) -> Graph:
        nodes, ends = distinct(np.concatenate([u, v]))
        low, high = ends.astype(np.int32).reshape(2, -1)
        return cls(nodes, low, high, weight)

    @classmethod
    def sum(cls, graphs: Sequence[Graph], weights: NDArray) -> Graph:
        keys = np.concatenate([g.nodes[g.u].astype(np.int64) << 32 | g.nodes[g.v] for g in graphs])
        key, pair = np.unique(keys, return_inverse=True)
        weight = np.bincount(pair, np.concatenate([g.weight * w for g, w in zip(graphs, weights, strict=True)]))
        return cls.from_pairs(key >> 32, key.astype(np.int32), weight / (np.abs(weight).mean() or 1))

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

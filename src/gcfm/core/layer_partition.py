"""A community for each node in each layer, as the temporal and the per-layer mode find them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gcfm.core.labels import LayerLabels
from gcfm.core.multiplex import Layer, Multiplex, only


@dataclass(frozen=True, eq=False)
class LayerPartition(LayerLabels):
    """`LayerLabels` with a row for each node and layer in which it has an edge, and how the layers follow each other.

    Attributes
    ----------
    confidence
        The probability of each row's label.
    order
        The layers that have rows: in the order of time if `temporal`, and otherwise with the like side by side. A
        layer's place here is its *step*.
    rate
        For each step, the chance that a node draws its community afresh on the way there. It is NaN for the first, and
        for all if the method does not estimate it.
    """

    confidence: NDArray[np.float64]
    order: NDArray[np.intp]
    rate: NDArray[np.float64]
    temporal: bool

    @cached_property
    def step(self) -> NDArray[np.intp]:
        """Of each row."""
        step = np.zeros(self.order.max() + 1, np.intp)
        step[self.order] = np.arange(len(self.order))
        return step[self.layer]

    @cached_property
    def successive(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The pairs of rows that follow each other in a node's history, by node and step."""
        rows = np.lexsort((self.step, self.node))
        same = np.flatnonzero(np.diff(self.node[rows]) == 0)
        return rows[same], rows[same + 1]

    @cached_property
    def moves(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Those of the `successive` pairs that have two labels."""
        before, after = self.successive
        moved = self.label[before] != self.label[after]
        return before[moved], after[moved]

    @cached_property
    def group(self) -> NDArray[np.intp]:
        """For each step, a number that it shares with the steps beside it as long as no node moves."""
        moved = np.bincount(self.step[self.moves[1]], minlength=len(self.order)) > 0
        return np.cumsum(moved & (self.rate != 0))

    def unfold(self, network: Multiplex) -> tuple[Multiplex, NDArray[np.intp], NDArray[np.intp]]:
        """The network with a node for each node and community that it is ever in, under the old node's name.

        Also returns that node for each row, and the old node of each new one. One label for each then says it all.
        """
        lone = np.setdiff1d(np.arange(network.n_nodes), self.node)
        keys, new = np.unique(np.append(self.node << 32 | self.label, lone << 32), return_inverse=True)
        starts, index = (
            np.searchsorted(self.layer, np.arange(network.n_layers + 1)),
            np.zeros(network.n_nodes, np.int32),
        )

        def renumbered(s: int, layer: Layer) -> Layer:
            rows = slice(starts[s], starts[s + 1])
            index[self.node[rows]] = new[rows]
            if rows.start == rows.stop:  # a layer that was given no weight has no labels
                return only(layer, np.zeros(layer.n_edges, bool))
            return replace(layer, source=index[layer.source], target=index[layer.target])

        layers = tuple(renumbered(s, layer) for s, layer in enumerate(network.layers))
        nodes = tuple(network.nodes[node] for node in (keys >> 32).tolist())
        return Multiplex(nodes, layers, numbered_layers=network.numbered_layers), new[: len(self.node)], keys >> 32

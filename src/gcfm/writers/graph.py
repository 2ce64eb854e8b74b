"""A network as the columns that every network format is written from."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gcfm.common.text import clipped
from gcfm.core.multiplex import Multiplex
from gcfm.errors import OutputError
from gcfm.writers.columns import Column, Columns, Note, texts
from gcfm.writers.names import node_names


@dataclass(frozen=True, eq=False)
class Graph:
    """Names and attributes by node, names by layer, and the ends, layer and weight of each edge.

    Attributes
    ----------
    labels
        Each node's community, if a result is being written.
    """

    network: Multiplex
    nodes: Column
    layers: Column
    attributes: Columns
    labels: NDArray | None
    source: NDArray[np.int32]
    target: NDArray[np.int32]
    layer: NDArray[np.int32]
    weight: Column

    @classmethod
    def of(cls, network: Multiplex, attributes: Columns, labels: NDArray | None = None) -> Graph:
        if not (network.n_nodes and network.n_layers):
            raise OutputError("a network needs at least one node and one layer")
        source, target, weight = (
            np.concatenate([getattr(layer, part) for layer in network.layers])
            for part in ("source", "target", "weight")
        )
        layer = np.repeat(np.arange(network.n_layers, dtype=np.int32), [x.n_edges for x in network.layers])
        names = node_names(network), texts(network.layer_names)
        return cls(network, *names, attributes, labels, source, target, layer, pa.array(weight))

    def ends(self, nodes: Column) -> tuple[Column, Column]:
        """Each edge's source and target, from a column with a row per node."""
        return nodes.take(self.source), nodes.take(self.target)

    def by_direction(self, directed: str, undirected: str) -> Column:
        """For each edge, one of two texts."""
        return texts([directed if x.directed else undirected for x in self.network.layers], self.layer)

    @property
    def mixed(self) -> bool:
        """Whether some layers are directed and others are not."""
        return len({layer.directed for layer in self.network.layers}) > 1

    def note_attributes(self, note: Note, written: Collection[str] = ()) -> None:
        """For a format that has no place for them."""
        if lost := [name for name in self.attributes if name not in written]:
            note(f"node attributes are left out: {clipped(', '.join(lost))}; .graphml keeps them")

"""A network as a table with a row per edge."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from gcfm.multiplex import counted
from gcfm.writers.columns import Note, Table
from gcfm.writers.graph import Graph


def edge_table(graph: Graph, note: Note) -> Table:
    """The columns source, target and layer, then weight and directed if the network needs them."""
    network = graph.network
    table = dict(zip(("source", "target"), graph.ends(graph.nodes), strict=True))
    table["layer"] = graph.layers.take(graph.layer)
    if network.weighted:
        table["weight"] = graph.weight
    if network.directed:
        table["directed"] = pa.array(np.array([layer.directed for layer in network.layers])[graph.layer])

    empty = {"node": int(network.isolated.sum()), "layer": sum(layer.n_edges == 0 for layer in network.layers)}
    if lost := " and ".join(counted(count, kind) for kind, count in empty.items() if count):
        note(f"an edge table has no place for the {lost} with no edge; .graphml has")
    graph.note_attributes(note)
    return table

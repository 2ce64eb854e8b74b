"""A network as a table with a row per edge."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from gcfm.common.text import counted
from gcfm.writers.columns import Columns, Note
from gcfm.writers.graph import Graph


def edge_table(graph: Graph, note: Note) -> Columns:
    """The columns source, target and layer, then weight and directed if the network needs them.

    A node or a layer with no edge is kept as a loop of weight 0.
    """
    network = graph.network
    source, target, layer, weight = graph.source, graph.target, graph.layer, graph.weight
    alone, empty = np.flatnonzero(network.isolated), np.flatnonzero([x.n_edges == 0 for x in network.layers])
    if bare := " and ".join(counted(len(x), kind) for kind, x in (("node", alone), ("layer", empty)) if len(x)):
        note(f"loops of weight 0 stand for the {bare} with no edge")
        node = np.concatenate([np.zeros_like(empty), alone])
        into = np.concatenate([empty, np.full_like(alone, network.n_layers - 1)])
        at = np.searchsorted(layer, into, "right")
        source, target, layer = np.insert(source, at, node), np.insert(target, at, node), np.insert(layer, at, into)
        weight = pa.array(np.insert(weight.to_numpy(), at, 0))

    table = {"source": graph.nodes.take(source), "target": graph.nodes.take(target), "layer": graph.layers.take(layer)}
    if network.weighted or bare:
        table["weight"] = weight
    if network.directed:
        table["directed"] = pa.array(np.array([x.directed for x in network.layers])[layer])
    graph.note_attributes(note)
    return table

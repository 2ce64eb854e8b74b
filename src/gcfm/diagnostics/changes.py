"""How the communities differ from layer to layer: who is where, who moves, and which layers are alike."""

import numpy as np
from numpy.typing import NDArray

from gcfm.common.tables import Table, named
from gcfm.core.partition import Partition


def node_columns(result: Partition, nodes: NDArray | None = None) -> Table:
    """The names of these nodes or of all, and their kinds in a two-mode network."""
    kinds, nodes = result.network.kinds, np.arange(len(result.nodes)) if nodes is None else nodes
    return {"node": named(result.nodes, nodes), **({} if kinds is None else {"kind": kinds[nodes].tolist()})}


def layer_label_table(result: Partition) -> Table:
    """A row for each node and layer in which it has an edge, by node and then by layer.

    Returns
    -------
    node, layer, community, confidence
        As in `layer_labels` and `layer_confidence`. A two-mode network also has the column `kind`.
    """
    rows = result.copies
    at = np.argsort(rows.node, kind="stable")
    where = node_columns(result, rows.node[at]) | {"layer": named(result.network.layer_ids, rows.layer[at])}
    return where | {"community": rows.label[at], "confidence": rows.confidence[at]}


def move_table(result: Partition) -> Table:
    """A row for each time that a node is in another community than in the last layer where it had an edge.

    In the per-layer mode, the layers follow each other as they do in `group_table`.

    Returns
    -------
    node, layer, community
        Who moves, the first layer in which it is seen to have moved, and where to.
    previous_layer, previous_community
        Where it was last seen before.
    confidence
        The lower of its confidences in the two.
    """
    rows, layers = result.copies, result.network.layer_ids
    before, after = (side[np.argsort(rows.step[rows.moves[1]], kind="stable")] for side in rows.moves)
    return node_columns(result, rows.node[after]) | {
        "layer": named(layers, rows.layer[after]),
        "community": rows.label[after],
        "previous_layer": named(layers, rows.layer[before]),
        "previous_community": rows.label[before],
        "confidence": np.minimum(rows.confidence[before], rows.confidence[after]),
    }


def size_table(result: Partition) -> Table:
    """A row for each community and layer in which it has a member with an edge, by community and then by layer.

    Returns
    -------
    community, layer, nodes
        The last is the number of those members.
    """
    rows = result.copies
    keys, count = np.unique((rows.label << 32 | rows.layer)[rows.label >= 0], return_counts=True)
    return {"community": keys >> 32, "layer": named(result.network.layer_ids, keys & 0xFFFFFFFF), "nodes": count}


def group_table(result: Partition) -> Table:
    """A row for each layer that has edges: in the order of time or, in the per-layer mode, with the like side by side.

    Returns
    -------
    layer, group
        Layers of one group share a partition. Groups are numbered from 0 in the order of the rows.
    communities
        The number of them in the layer.
    moved
        The number of nodes that are first seen here to have moved.
    rate
        The estimated chance that a node draws its community afresh between the row above and this one, when it may
        draw the same again. Moves that are too doubtful to be reported count here.
    """
    rows, n_steps = result.copies, len(result.copies.order)
    present = np.unique((rows.step << 32 | rows.label)[rows.label >= 0]) >> 32
    return {
        "layer": named(result.network.layer_ids, rows.order),
        "group": rows.group.copy(),
        "communities": np.bincount(present, minlength=n_steps),
        "moved": np.bincount(rows.step[rows.moves[1]], minlength=n_steps),
        "rate": rows.rate.copy(),
    }

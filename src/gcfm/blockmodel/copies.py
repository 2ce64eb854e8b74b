"""The network with a node for each copy, so that the block model can give a node another community in each layer."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gcfm.blockmodel.edges import Columns, Edges, prepare
from gcfm.blockmodel.graph import Graph
from gcfm.clustering.groups import Labels
from gcfm.core.multiplex import Multiplex


class Copies:
    """The copies of the nodes in some layers, which are taken in a given order. A layer's place there is its *step*.

    Attributes
    ----------
    node, step
        Of each copy. They are sorted by node and then by step, so a node's copies stand together as its history.
    start
        History h is the copies ``start[h]:start[h + 1]``.
    later
        The copies that follow another in their history.
    first, stop
        For each of those, the steps ``first:stop`` lead to it from the one before.
    graph
        Its nodes are the copies. Edges between the layers form a layer of their own in it.
    layer_step
        For each layer of the graph, its step; -1 for the edges between layers.
    """

    def __init__(self, network: Multiplex, order: NDArray[np.intp]) -> None:
        self.order, self.n_steps = order, len(order)
        edges, nodes, steps = prepare(replace(network, layers=tuple(network.layers[s] for s in order)), None)
        self.layer_step = np.array(steps)
        ends = [nodes[end] * self.n_steps + self.layer_step[edges.layer] for end in (edges.source, edges.target)]
        crossing, weight = _crossing_ends(network, self.order)
        self._keys, copy = np.unique(np.concatenate([*ends, *crossing]), return_inverse=True)
        source, target, u, v = np.split(copy.astype(np.int32), np.cumsum([len(edges), len(edges), len(weight)]))
        edges = replace(edges, n_nodes=len(self._keys), source=source, target=target)
        if len(weight):
            between = Multiplex.from_layers(range(edges.n_nodes), [""], [(u, v, weight)], directed=False)
            edges = _joined(edges, *prepare(between, None)[:2])
            self.layer_step = np.append(self.layer_step, np.full(edges.n_layers - len(steps), -1))
        self.graph = Graph(edges)
        self.node, self.step = (part.astype(np.int32) for part in np.divmod(self._keys, self.n_steps))
        self.start = np.append(np.flatnonzero(np.diff(self.node, prepend=-1)), len(self))
        self.later = np.flatnonzero(np.diff(self.node) == 0) + 1
        self.first, self.stop = self.step[self.later - 1] + 1, self.step[self.later] + 1

    def __len__(self) -> int:
        return len(self._keys)

    def by_step(self, of_layers: NDArray) -> NDArray[np.float64]:
        """Add up the last axis, which has the graph's layers, by step. The edges between layers are left out."""
        total, within = np.zeros((*of_layers.shape[:-1], self.n_steps)), self.layer_step >= 0
        np.add.at(total.T, self.layer_step[within], of_layers.T[within])
        return total

    def spanning(
        self, first: NDArray, stop: NDArray, labels: NDArray, k: int, values: NDArray | None = None
    ) -> NDArray:
        """Steps x k: the number of spans ``first:stop`` with each label that cover each step, or their `values`."""
        rise, fall = (np.bincount(at * np.int64(k) + labels, values, (self.n_steps + 1) * k) for at in (first, stop))
        return (rise - fall).reshape(-1, k).cumsum(0)[:-1].clip(0)

    def sizes(self, labels: Labels, k: int) -> NDArray[np.intp]:
        """Steps x k: each community's nodes. One that has fallen silent counts where it was, if it is to come back."""
        stop = self.step + 1
        stop[self.later - 1] = self.step[self.later]
        return self.spanning(self.step, stop, labels, k)


def _crossing_ends(network: Multiplex, order: NDArray) -> tuple[list[NDArray], NDArray]:
    """The keys of the copies that edges between these layers join, and their weights.

    An edge between two copies of one node is left out. It is a guess at the coupling, which is estimated here.
    """
    if (c := network.crossings) is None:
        return [], np.zeros(0)
    step = np.full(network.n_layers, -1)
    step[order] = np.arange(len(order))
    u, v = step[c.source_layer], step[c.target_layer]
    kept = (u >= 0) & (v >= 0) & (c.source != c.target) & (c.weight > 0)
    return [(node * np.int64(len(order)) + at)[kept] for node, at in ((c.source, u), (c.target, v))], c.weight[kept]


def _joined(edges: Edges, more: Edges, nodes: NDArray) -> Edges:
    """The edges with further layers, whose nodes are `nodes` among theirs."""
    nodes = nodes.astype(np.int32)
    more = replace(more, layer=more.layer + edges.n_layers, source=nodes[more.source], target=nodes[more.target])
    names = "sign", "sparsity", "layer", "count", *Columns._fields
    return Edges(edges.n_nodes, *(np.append(getattr(edges, name), getattr(more, name)) for name in names))

"""How alike the layers are: Theorem 2's mean encoding distance, for all pairs of layers at once."""

from __future__ import annotations

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.core.partition import Partition
from gcfm.core.weights import pairs
from gcfm.diagnostics.graph import Graph
from gcfm.measures.layer_distance import normalised

_SAMPLE = 2000  # nodes of each layer
_WIDEST = 64
_BLOCK = 1 << 21  # numbers in one batch


def layer_distances(result: Partition) -> NDArray[np.float64]:
    """See `Result.layer_distances`."""
    n, n_layers, rng = len(result.nodes), result.network.n_layers, np.random.default_rng(0)
    graphs = [Graph.from_pairs(*pairs(layer)) for layer in result.network.layers]
    x = _encoding(result, rng)

    # The nodes of small layers are sampled more often, and count for less in return.
    chance = np.zeros(n)
    for graph in graphs:
        chance[graph.nodes] = np.maximum(chance[graph.nodes], min(1, _SAMPLE / max(len(graph.nodes), 1)))
    sampled = rng.random(n) < chance
    nodes = [graph.nodes[sampled[graph.nodes]] for graph in graphs]
    node, layer = np.concatenate(nodes), np.repeat(np.arange(n_layers), [len(part) for part in nodes])
    moves, worth = np.concatenate([_moves(graph, sampled[graph.nodes], x) for graph in graphs]), 1 / chance[node]

    # A node does not move in a layer where it has no edge. So first take every node to be in only one of the two ...
    lengths = np.linalg.norm(moves, axis=1)
    total, count = (np.add.outer(*[np.bincount(layer, w, n_layers)] * 2) for w in (worth * lengths, worth))
    total, count = total.astype(np.float64), count.astype(np.float64)
    # ... and then correct for those in both. Nodes that are in equally many layers go together.
    copies = np.bincount(node)[node]
    order = np.lexsort((node, copies))
    for size in np.unique(copies[copies > 1]):
        rows = order[slice(*np.searchsorted(copies, [size, size + 1], sorter=order))].reshape(-1, size)
        for block in np.array_split(rows, min(len(rows), 1 + rows.size * max(size, x.shape[1]) // _BLOCK)):
            own, vectors = lengths[block][:, :, None], moves[block]
            apart = np.sqrt((own**2 + own.mT**2 - 2 * vectors @ vectors.mT).clip(min=0))
            pair = (layer[block][:, :, None] * n_layers + layer[block][:, None]).ravel()
            share = np.repeat(worth[block[:, 0]], size * size)
            np.add.at(total.reshape(-1), pair, share * (apart - own - own.mT).ravel())
            np.subtract.at(count.reshape(-1), pair, share)
    distances = np.divide(total, count, out=np.zeros_like(total), where=count > 0.5).clip(min=0)
    np.fill_diagonal(distances, 0)
    return (distances + distances.T) / 2


def _encoding(result: Partition, rng: np.random.Generator) -> NDArray[np.float32]:
    """The embedding; for a method that has none, the memberships, projected at random if they are many."""
    if result.embedding.any():
        return result.embedding
    k = result.n_communities
    basis = np.eye(k) if k <= _WIDEST else rng.standard_normal((k, _WIDEST)) / np.sqrt(_WIDEST)
    return result.membership.astype(np.float32) @ basis.astype(np.float32)


def _moves(graph: Graph, chosen: NDArray[np.bool_], x: NDArray) -> NDArray[np.float32]:
    """The rows of P X - X for the chosen nodes of a layer."""
    own, entries = normalised(graph.u, graph.v, graph.weight, len(graph.nodes))
    row, forward, backward = np.cumsum(chosen) - 1, chosen[graph.u], chosen[graph.v]
    here = np.concatenate([graph.u[forward], graph.v[backward], np.flatnonzero(chosen)])
    there = np.concatenate([graph.v[forward], graph.u[backward], np.flatnonzero(chosen)])
    values = np.concatenate([entries[forward], entries[backward], own[chosen] - 1]).astype(np.float32)
    return sp.csr_array((values, (row[here], graph.nodes[there])), shape=(chosen.sum(), len(x))) @ x

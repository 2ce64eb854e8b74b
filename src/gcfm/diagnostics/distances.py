"""How alike the layers are: Theorem 2's mean encoding distance, for all pairs of layers at once."""

import numpy as np
from numpy.typing import NDArray

from gcfm.core.multiplex import Multiplex
from gcfm.core.partition import Partition
from gcfm.measures.layer_distance import convolution

_SAMPLE = 2000  # nodes of each layer
_WIDEST = 64
_BLOCK = 1 << 21  # numbers in one batch


def layer_distances(result: Partition) -> NDArray[np.float64]:
    """Layers x layers: the mean `gcfm.encoding_distance` over the nodes that have an edge in either of the two.

    The encoding is the `embedding`, so two layers are near if they link each node to the same kind of neighbours.
    The mean is exact for layers of up to 2,000 nodes, and else estimated from at least about that many of each.
    """
    n, n_layers, rng = len(result.nodes), result.network.n_layers, np.random.default_rng(0)
    x, present = _encoding(result, rng), [layer.present for layer in result.network.layers]

    # The nodes of small layers are sampled more often, and count for less in return.
    chance = np.zeros(n)
    for own in present:
        chance[own] = np.maximum(chance[own], min(1, _SAMPLE / max(len(own), 1)))
    sampled = rng.random(n) < chance
    nodes = [own[sampled[own]] for own in present]
    node, layer = np.concatenate(nodes), np.repeat(np.arange(n_layers), [len(part) for part in nodes])
    moves, worth = np.concatenate([_moves(result.network, s, own, x) for s, own in enumerate(nodes)]), 1 / chance[node]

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


def _moves(network: Multiplex, layer: int, nodes: NDArray, x: NDArray) -> NDArray[np.float32]:
    """The rows of P X - X for some nodes of a layer."""
    own, others = convolution(network, layer)
    return others[nodes].astype(np.float32) @ x + (own[nodes, None] - 1).astype(np.float32) * x[nodes]

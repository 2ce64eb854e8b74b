"""Multilayer modularity (Mucha et al. 2010) with one label per node, in time linear in the edges."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gcfm.errors import InputError
from gcfm.measures.labels import codes
from gcfm.multiplex import Multiplex


def layer_modularity(network: Multiplex, labels: ArrayLike, resolution: float = 1.0) -> NDArray[np.float64]:
    """Each layer's modularity; 0 for an empty layer.

    A directed layer expects out-degree times in-degree (Leicht and Newman 2008). A node whose label is missing
    (-1, None or NaN) counts as a community of its own.
    """
    _check_not_negative("resolution", resolution)
    group = codes(labels)
    if len(group) != network.n_nodes:
        raise InputError(f"got {len(group):,} labels for {network.n_nodes:,} nodes")
    alone = group < 0
    group[alone] = group.max(initial=0) + 1 + np.arange(alone.sum())

    scores = np.zeros(network.n_layers)
    for s, layer in enumerate(network.layers):
        if layer.n_edges:
            share = layer.weight / layer.weight.max()
            share /= share.sum()
            a, b = group[layer.source], group[layer.target]
            size = max(a.max(), b.max()) + 1
            out, into = np.bincount(a, share, size), np.bincount(b, share, size)
            expected = (out * into).sum() if layer.directed else np.square((out + into) / 2).sum()
            scores[s] = share[a == b].sum() - resolution * expected
    return scores


def modularity(network: Multiplex, labels: ArrayLike, resolution: float = 1.0, coupling: float = 0.0) -> float:
    """Q = (sum_s 2m_s Q_s + coupling n L (L - 1)) / (sum_s 2m_s + coupling n L (L - 1)).

    Q_s is `layer_modularity`, and 2m_s the sum of the layer's adjacency matrix. With one label per node the coupling
    adds the same constant to every partition (the paper's Theorem 1), so it is 0 unless asked for.

    Examples
    --------
    >>> triangles = Multiplex.from_edges(range(6), ["a"], [0, 1, 2, 3, 4, 5], [1, 2, 0, 4, 5, 3], [0] * 6)
    >>> round(modularity(triangles, [0, 0, 0, 1, 1, 1]), 6)
    0.5
    """
    _check_not_negative("coupling", coupling)
    scores = layer_modularity(network, labels, resolution)
    if network.n_edges == 0:
        raise InputError("a network with no edges has no modularity")
    unit = max(layer.weight.max(initial=0) for layer in network.layers)
    volume = np.array([(layer.weight / unit).sum() * (1 if layer.directed else 2) for layer in network.layers])
    coupled = coupling * network.n_nodes * network.n_layers * (network.n_layers - 1) / unit
    return float((volume @ scores + coupled) / (volume.sum() + coupled))


def _check_not_negative(what: str, value: float) -> None:
    if not 0 <= value < np.inf:
        raise InputError(f"the {what} must be a finite number that is not negative, not {value!r}")

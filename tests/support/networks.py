"""Small networks and ways to compare them."""

import numpy as np
import scipy.linalg
from hypothesis import strategies as st

from gcfm.blockmodel.edges import prepare
from gcfm.blockmodel.graph import Graph


def cliques(*sizes):
    matrix = scipy.linalg.block_diag(*(np.ones((size, size)) for size in sizes))
    return matrix - np.eye(len(matrix))


def from_pairs(n, pairs):
    matrix = np.zeros((n, n))
    for a, b in pairs:
        matrix[a, b] = matrix[b, a] = 1
    return matrix


@st.composite
def small_multiplexes(draw, most_nodes=14):
    """Dense matrices with at least one edge: directed or not, weighted or not, with empty layers and lone nodes."""
    n, rng = draw(st.integers(2, most_nodes)), np.random.default_rng(draw(st.integers(0, 10_000)))
    layers = []
    for s in range(draw(st.integers(1, 4))):
        matrix = (rng.random((n, n)) < draw(st.sampled_from([0, 0.05, 0.2, 0.5, 1]))) * ~np.eye(n, dtype=bool) * 1.0
        matrix[0, 1] += s == 0
        if draw(st.booleans()):
            matrix *= rng.lognormal(0, 2, (n, n))
        layers.append(matrix if draw(st.booleans()) else matrix + matrix.T)
    return layers


def named_edges(network):
    return {
        (layer.name, (tuple if layer.directed else frozenset)((network.nodes[a], network.nodes[b]))): weight
        for layer in network.layers
        for a, b, weight in zip(layer.source, layer.target, layer.weight, strict=True)
    }


def groups(result):
    return {frozenset(names) for names in result.communities}


def packed(network):
    """The model's graph, and the same as dense matrices."""
    edges = prepare(network, None)[0]
    dense = np.zeros((edges.n_layers, edges.n_nodes, edges.n_nodes))
    dense[edges.layer, edges.source, edges.target] = edges.count
    return Graph(edges), dense + dense.swapaxes(1, 2)


def by_edges(*weights):
    """Layer weights under which scores do not count."""
    return np.array([weights, np.zeros(len(weights))])

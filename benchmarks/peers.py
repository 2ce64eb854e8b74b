"""Other packages on a `Multiplex`, with their default settings. Most are GPL, and all serve the benchmarks only.

Each function takes a network and a seed, and returns a label for every node.
"""

from __future__ import annotations

import random
from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

import gcfm


def _undirected(network: gcfm.Multiplex) -> list[tuple[NDArray, NDArray, NDArray]]:
    """The layers that have edges, with the larger weight of a pair's two directions, scaled to mean 1."""
    layers = []
    for s, layer in enumerate(network.layers):
        source, target, weight = layer.source, layer.target, layer.weight
        if layer.directed:
            both = network.adjacency(s).maximum(network.adjacency(s).T).tocoo()
            source, target, weight = (part[both.row < both.col] for part in (both.row, both.col, both.data))
        if len(weight):
            layers.append((source, target, weight / weight.mean()))
    return layers


def leidenalg_multiplex(network: gcfm.Multiplex, seed: int = 0) -> NDArray:
    """`find_partition_multiplex` with modularity."""
    import igraph
    import leidenalg

    graphs = [
        igraph.Graph(network.n_nodes, np.column_stack([source, target]), edge_attrs={"weight": weight})
        for source, target, weight in _undirected(network)
    ]
    kind = leidenalg.ModularityVertexPartition
    return np.array(leidenalg.find_partition_multiplex(graphs, kind, weights="weight", seed=seed)[0])


def leidenalg_temporal(network: gcfm.Multiplex, seed: int = 0) -> NDArray:
    """`find_partition_temporal` with modularity's null model and a coupling of 1. The labels are nodes x layers."""
    import igraph
    import leidenalg

    names = {"id": list(range(network.n_nodes))}
    graphs = [
        igraph.Graph(network.n_nodes, np.column_stack([u, v]), vertex_attrs=names, edge_attrs={"weight": weight})
        for u, v, weight in _undirected(network)
    ]
    return np.array(leidenalg.find_partition_temporal(graphs, leidenalg.RBConfigurationVertexPartition, seed=seed)[0]).T


def leiden_flat(network: gcfm.Multiplex, seed: int = 0, tempered: bool = False) -> NDArray:
    """igraph's Leiden with modularity, on the sum of the layers. `tempered` takes the logarithm of the weights."""
    import igraph

    flat = _flat(network, tempered)
    igraph.set_random_number_generator(random.Random(seed))
    graph = igraph.Graph(network.n_nodes, np.column_stack([flat.row, flat.col]))
    return np.array(graph.community_leiden("modularity", weights=flat.data).membership)


def networkit_plm(network: gcfm.Multiplex, seed: int = 0) -> NDArray:
    """NetworKit's parallel Louvain on the sum of the layers. It is not part of the bench extra."""
    import networkit

    flat = _flat(network)
    networkit.setSeed(seed, False)
    edges = flat.data, (flat.row.astype(np.uint64), flat.col.astype(np.uint64))
    louvain = networkit.community.PLM(networkit.GraphFromCoo(edges, network.n_nodes, weighted=True))
    return np.array(louvain.run().getPartition().getVector())


def _flat(network: gcfm.Multiplex, tempered: bool = False) -> sp.coo_array:
    layers = _undirected(network)
    if tempered:
        logs = [np.log1p(weight / np.median(weight)) for _, _, weight in layers]
        layers = [(source, target, log / log.mean()) for (source, target, _), log in zip(layers, logs, strict=True)]
    source, target, weight = map(np.concatenate, zip(*layers, strict=True))
    return sp.csr_array((weight, (source, target)), shape=(network.n_nodes,) * 2).tocoo()


def infomap_multilayer(network: gcfm.Multiplex, seed: int = 0) -> NDArray:
    """Two-level multilayer Infomap. A node takes the module that holds most of its flow."""
    engine = _infomap(seed)
    for s, layer in enumerate(_undirected(network)):
        for edge in zip(*(column.tolist() for column in layer), strict=True):
            engine.add_multilayer_intra_link(s, *edge)
    return _modules(engine, network.n_nodes)


def infomap_flat(network: gcfm.Multiplex, seed: int = 0) -> NDArray:
    """Two-level Infomap on the sum of the layers."""
    engine = _infomap(seed)
    for layer in _undirected(network):
        engine.add_links(zip(*(column.tolist() for column in layer), strict=True))
    return _modules(engine, network.n_nodes)


def _infomap(seed: int):
    import infomap

    return infomap.Infomap(two_level=True, seed=seed + 1)  # it refuses 0


def _modules(engine, n_nodes: int) -> NDArray:
    copies = engine.run().nodes(states=True)
    node, module, flow = zip(*((x.node_id, x.module_id, x.flow) for x in copies), strict=True)
    return sp.csr_array((flow, (node, module)), shape=(n_nodes, max(module) + 1)).argmax(1) - 1  # modules count from 1


PEERS: dict[str, Callable[[gcfm.Multiplex, int], NDArray]] = {
    "leidenalg": leidenalg_multiplex,
    "infomap": infomap_multilayer,
    "infomap-flat": infomap_flat,
}

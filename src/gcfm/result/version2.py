"""Version 2 of the saved format: version 1 with a community for each node in each layer."""

from dataclasses import replace

import numpy as np

from gcfm.core.layer_partition import LayerPartition
from gcfm.core.partition import Partition
from gcfm.result import version1
from gcfm.result.archive import Reader, Writer, check


def write(archive: Writer, result: Partition) -> None:
    version1.write(archive, result)
    archive.values("by_layer", {"temporal": result.copies.temporal})
    for name in "node", "layer", "label", "confidence", "order", "rate":
        archive.array(f"by_layer/{name}", getattr(result.copies, name))


def read(archive: Reader) -> Partition:
    result, temporal = version1.read(archive, all_main=False), archive.values("by_layer", dict)["temporal"]
    network, k = result.network, result.n_communities
    node = archive.indices("by_layer/node", None, below=network.n_nodes).astype(np.intp)
    layer = archive.indices("by_layer/layer", len(node), below=network.n_layers).astype(np.intp)
    label = archive.indices("by_layer/label", len(node), below=k).astype(np.intp)
    order = archive.indices("by_layer/order", None, below=network.n_layers).astype(np.intp)
    confidence = archive.floats("by_layer/confidence", len(node))
    rate = archive.floats("by_layer/rate", len(order), finite=False)

    keys = layer << 32 | node
    check(isinstance(temporal, bool) and (np.diff(keys) > 0).all(), "the labels by layer are out of order")
    check(len(node) and np.array_equal(np.sort(order), np.unique(layer)), "the order does not match the layers")
    check(np.bincount(label, minlength=k).all(), "a community is empty")
    linked = np.concatenate([np.int64(s) << 32 | network.layers[s].present for s in order])
    check(np.isin(linked, keys).all() and (result.labels[node] >= 0).all(), "a node with an edge has no label")
    return replace(result, by_layer=LayerPartition(node, layer, label, confidence, order, rate, temporal))

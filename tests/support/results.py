"""Results made by hand, for testing what is written and drawn from them."""

import numpy as np
import scipy.sparse as sp

import gcfm

HOSTILE = [
    "=1+1",
    "<b>bold</b>",
    "</script><script>window.hacked=1</script>",
    "<img src=x onerror=window.hacked=1>",
    "$\\notacommand$",
    "%{x} &amp; {{ 7*7 }}",
]


def result_of(network, labels, confidence=0.9, **facts):
    """A result with these labels, of which -1 means none. The rest of a node's membership goes to the next one."""
    labels = np.asarray(labels)
    placed = np.flatnonzero(labels >= 0)
    own, k, n = labels[placed], labels.max() + 1, len(placed)
    sure = np.broadcast_to(confidence, labels.shape)[placed]
    rows, columns = np.tile(np.arange(n), 2), np.concatenate([own, (own + 1) % k])
    membership = sp.csr_array((np.concatenate([sure, 1 - sure]), (rows, columns)), shape=(n, k))
    rng = np.random.default_rng(0)
    embedding = rng.normal(size=(k, 8))[own] + rng.normal(0, 0.2, (n, 8))
    embedding /= np.linalg.norm(embedding, axis=1, keepdims=True)
    facts = {"has_structure": True, "verdict": "As given.", "losses": {}, "method": "given", "seed": 0} | facts
    return gcfm.Result.from_membership(network, placed, membership, embedding, np.ones(network.n_layers), **facts)


def planted_result(nodes, layers, k, degree=8, alone=0, inside=0.85, **facts):
    """Node i is in community i % k, but for the last nodes, which are `alone`. Give names, or how many there are."""
    nodes = [f"n{i}" for i in range(nodes)] if isinstance(nodes, int) else nodes
    layers = [f"layer {s}" for s in range(layers)] if isinstance(layers, int) else layers
    rng, n = np.random.default_rng(0), len(nodes) - alone
    source = np.resize(np.arange(n), max(n, int(n * degree * len(layers) / 2)))
    near = (source % k + k * rng.integers(0, n // k, len(source))) % n
    target = np.where(rng.random(len(source)) < inside, near, rng.integers(0, n, len(source)))
    layer = rng.integers(0, len(layers), len(source))
    network = gcfm.Multiplex.from_edges(nodes, layers, source, target, layer, directed=False)
    labels = np.where(network.isolated, -1, np.arange(len(nodes)) % k)
    return result_of(network, labels, rng.uniform(0.55, 1, len(nodes)), **facts)

"""Which layers hold each community together."""

import numpy as np
from numpy.typing import NDArray

from gcfm.common.tables import Table, named, stacked, taken
from gcfm.core.merging import distinct
from gcfm.core.multiplex import Layer
from gcfm.core.partition import Partition
from gcfm.measures.quality import community_terms


def support_table(result: Partition) -> Table:
    """Which layers hold each community together: a row for each community and layer in which it has an edge.

    Returns
    -------
    community, layer, nodes
        The last is how many of the members have an edge in the layer.
    edges, leaving
        The number of edges between two members, and between a member and another node.
    inside, expected
        The share of the members' positive weight that leads to another member, and that share by chance.
    modularity
        What the community adds to the layer's modularity.
    """
    rows = _support(result.unfolded)
    return rows | {"layer": named(result.network.layer_ids, rows["layer"])}


def mean_confidence(result: Partition) -> NDArray:
    """Of each community's nodes."""
    return np.bincount(result.labels + 1, result.confidence)[1:] / result.sizes


def community_table(result: Partition) -> Table:
    """A row for each community.

    Returns
    -------
    community, nodes, confidence
        Its number, how many nodes are in it in any layer, and their mean confidence.
    stability
        Only for a consensus: see `Stability.community`.
    inside
        The share of its members' edges, in all layers, that lead to another member.
    main_layer
        The layer that does most to hold it together; None if it has no edge inside.
    """
    result = result.unfolded
    rows, k = _support(result), result.n_communities
    community = rows["community"]
    inside, leaving = (np.bincount(community, rows[name], k) for name in ("edges", "leaving"))
    # A layer holds a community together by its surplus of edges inside, as far as the method let the layer count.
    sizes = np.array([layer.n_edges for layer in result.network.layers])
    hold = rows["modularity"] * (sizes * result.layer_weights)[rows["layer"]]
    order = np.lexsort((-rows["edges"], -hold.round(9), community))
    order = order[rows["edges"][order] > 0]
    held, first = np.unique(community[order], return_index=True)
    main = np.full(k, -1)
    main[held] = rows["layer"][order[first]]
    return {
        "community": np.arange(k),
        "nodes": result.sizes,
        "confidence": mean_confidence(result),
        **({"stability": result.stability.community} if result.stability else {}),
        "inside": np.divide(2 * inside, 2 * inside + leaving, out=np.full(k, np.nan), where=inside + leaving > 0),
        "main_layer": named((*result.network.layer_ids, None), main),
    }


def _support(result: Partition) -> Table:
    # The nodes that have no community are gathered in one more, whose row is left out.
    k = result.n_communities
    group = np.where(result.labels < 0, k, result.labels).astype(np.int32)
    rows = stacked([_layer_rows(s, layer, group) for s, layer in enumerate(result.network.layers)])
    return taken(rows, np.argsort(rows["community"], kind="stable")[: np.count_nonzero(rows["community"] < k)])


def _layer_rows(s: int, layer: Layer, group: NDArray) -> Table:
    nodes, ends = distinct(np.concatenate([layer.source, layer.target]))
    communities, local = distinct(group[nodes])
    k, (a, b) = len(communities), local[ends].reshape(2, -1)
    listed, terms = community_terms(layer, group)

    def at_ends(edges: NDArray, weight: NDArray | None = None) -> NDArray:
        weight = None if weight is None else weight[edges]
        return np.bincount(a[edges], weight, k) + np.bincount(b[edges], weight, k)

    positive = layer.weight.clip(min=0) / np.abs(layer.weight).max(initial=0)
    within = a == b
    kept = at_ends(within, positive)
    volume = kept + at_ends(~within, positive)
    return {
        "community": communities.astype(np.intp),
        "layer": np.full(k, s),
        "nodes": np.bincount(local, minlength=k),
        "edges": at_ends(within) // 2,
        "leaving": at_ends(~within),
        "inside": np.divide(kept, volume, out=np.full(k, np.nan), where=volume > 0),
        "expected": volume / (volume.sum() or np.nan),
        "modularity": terms[np.searchsorted(listed, communities)],
    }

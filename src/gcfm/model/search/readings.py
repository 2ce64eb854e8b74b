"""Readings of a network that the block model does not fit: partitions by modularity, over a range of resolutions."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.counts import Counts
from gcfm.blockmodel.edges import Edges
from gcfm.blockmodel.graph import Graph
from gcfm.clustering import k_means
from gcfm.clustering.groups import Labels, members
from gcfm.clustering.leiden import moved, one_pass
from gcfm.clustering.modularity_matrix import ModularityMatrix
from gcfm.compute.parallel import spread
from gcfm.measures import ami
from gcfm.model.learner import Learner
from gcfm.model.search.contrast import Contrast

_REGION_NODES = 10_000


@dataclass(frozen=True, eq=False)
class Reading:
    """One way to see the network.

    Attributes
    ----------
    replicas
        Partitions that differ only by chance. The first is the one that is nearest to the others.
    stability
        Their mean AMI with each other.
    modularity, border
        Of the first: in the plain sum of the layers, and `Contrast.border`.
    """

    replicas: list[Labels]
    stability: float
    modularity: float
    border: float


def resolutions(top: float) -> NDArray[np.float64]:
    """From `top` down to 1/4 in steps of at least the root of 2, and then two that part only what is all but apart."""
    top = max(top, 3)
    return np.append(np.geomspace(top, 1 / 4, min(round(2 * np.log2(4 * top)) + 1, 12)), [1 / 16, 1 / 256])


def read(learner: Learner, falling: NDArray, first: float | None = None) -> list[Reading]:
    """A reading of the weighted sum of the layers at each of these resolutions, by the Leiden method.

    Each replica has its edges reweighted at random, as in a Bayesian bootstrap, and starts each resolution from its
    partition at the one before. On a large network it moves groups, not nodes: those that single moves give
    at the first resolution, or those of a quick pass in each region at the resolution `first`.
    """
    graph, whole = learner.graph, _modularity_matrix(learner.graph.edges, learner.values)

    def replica(rng: np.random.Generator) -> list[Labels]:
        # An edge's factor comes from a table, by a hash that is the same from both of its ends.
        links, row = whole.links.copy(), np.arange(graph.n_nodes, dtype=np.int32)
        key = rng.integers(0, 2**16, graph.n_nodes, np.uint16)
        factors = rng.gamma(tuning.BOOTSTRAP, 1 / tuning.BOOTSTRAP, 2**16)
        links.data *= factors[np.repeat(key, np.diff(links.indptr)) + key[links.indices]]
        matrix = replace(whole, links=links)
        if links.nnz > tuning.MOST_LINKS:
            if first is None:
                row = moved(matrix.at(falling[0]), row, np.zeros_like(row), rng)
            else:
                row = _small_groups(matrix.at(first), regions, rng)
            matrix = matrix.contracted(row)
        found = [np.arange(matrix.n, dtype=np.int32)]
        for resolution in falling:
            found.append(one_pass(matrix.at(resolution), found[-1], rng))
        return [labels[row] for labels in found[1:]]

    def reading(replicas: tuple[Labels, ...]) -> Reading:
        agreement = np.zeros(len(replicas))
        for a, b in combinations(range(len(replicas)), 2):
            agreement[[a, b]] += ami(replicas[a][sample], replicas[b][sample]) / (len(replicas) - 1)
        ranked = [replicas[a] for a in np.argsort(-agreement, kind="stable")]
        contrast = Contrast.of(graph, ranked[0], learner.z, learner.fused_weights)
        return Reading(ranked, agreement.mean(), contrast.modularity, contrast.border)

    regions = _regions(learner.z) if first and whole.links.nnz > tuning.MOST_LINKS else []
    sample = learner.rng.permutation(graph.n_nodes)[: tuning.MEASURED_NODES]
    generators = learner.rng.spawn(tuning.REPLICAS)
    shares = spread(lambda low, high: list(map(replica, generators[low:high])), 0, len(generators), 4 * whole.links.nnz)
    return list(map(reading, zip(*(found for share in shares for found in share), strict=True)))


def _regions(z: NDArray) -> list[NDArray[np.intp]]:
    """Sets of nodes that lie together in the embedding, each about small enough for its links to stay in the cache."""
    labels = k_means.bisecting(z, 1 + len(z) // _REGION_NODES)
    order, start = members(labels, labels.max() + 1)
    return np.split(order, start[1:-1])


def _small_groups(matrix: ModularityMatrix, regions: list[NDArray[np.intp]], rng: np.random.Generator) -> Labels:
    """A quick pass in each region by itself, which keeps the time linear in the nodes."""
    groups, used = np.empty(matrix.n, np.int32), 0
    for rows in regions:
        own = replace(matrix, links=matrix.links[rows][:, rows], degrees=matrix.degrees[rows])
        groups[rows] = used + one_pass(own, np.arange(len(rows), dtype=np.int32), rng, tuning.STEPS)
        used = groups[rows].max() + 1
    return groups


def unrelated(graph: Graph, rng: np.random.Generator) -> bool:
    """Whether there are several layers, each on most of the nodes, and none's groups tell of another's edges."""
    if graph.n_layers < 2 or graph.sign.min() < 0 or np.bincount(graph.copy_layer).min() <= graph.n_nodes / 2:
        return False
    for s in range(graph.n_layers):
        edges, alone = graph.edges.of_layer(s), np.arange(graph.n_nodes, dtype=np.int32)
        counts = Counts.of(graph, one_pass(_modularity_matrix(edges, edges.count), alone, rng))
        modularity = (counts.totals.inside - counts.chance).sum(0) / counts.volume
        if np.delete(modularity, s).max() >= tuning.UNRELATED * modularity[s] or modularity[s] <= 0:
            return False
    return True


def _modularity_matrix(edges: Edges, values: NDArray) -> ModularityMatrix:
    """Of the edges as one layer with these weights. Each sign has its own null model."""
    n, signs, values = edges.n_nodes, np.unique(edges.sign), values.astype(np.float64)
    half, columns = sp.csr_array((values, (edges.source, edges.target)), shape=(n, n)), []
    for own in np.outer(signs, values).clip(0):
        columns.append((np.bincount(edges.source, own, n) + np.bincount(edges.target, own, n)) / np.sqrt(2 * own.sum()))
    return ModularityMatrix(half + half.T, sp.csr_array(np.column_stack(columns)), signs, 2 * np.abs(values).sum())

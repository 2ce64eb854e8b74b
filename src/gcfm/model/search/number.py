"""Bringing a partition to a given number of communities."""

import numpy as np
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.borders import naming_cost
from gcfm.blockmodel.dendrogram import Dendrogram, Linkage
from gcfm.blockmodel.graph import LayerWeights
from gcfm.blockmodel.sampler import Sampler
from gcfm.clustering import k_means
from gcfm.clustering.groups import Labels, compact, parents
from gcfm.compute.sparse import Block
from gcfm.core.memberships import indicator
from gcfm.model.search.constraints import Fixed, filled


def exactly(
    k: int, least: int, labels: Labels, fixed: Fixed, z: Block, weights: LayerWeights, sampler: Sampler
) -> Labels:
    """Join groups along the dendrogram, or split them in z, until there are k. Classes of fixed nodes stay apart."""
    if (most := max(4 * k, tuning.MEASURED_NODES, len(fixed.nodes))) <= labels.max():
        labels = _largest(most, labels, z, fixed.nodes)  # the linkage is quadratic in the groups around a hub
    if k <= labels.max():
        dendrogram = Dendrogram(Linkage(sampler.count(labels), weights))
        dendrogram.keep_apart(labels[fixed.nodes])
        labels = _largest(k, dendrogram.with_groups(k, least)[labels], z, fixed.nodes)
    while (missing := k - labels.max() - 1) > 0:
        # The splits that come closest to being supported go first.
        halves = k_means.split(z, labels)
        parent, new = parents(halves, labels), np.arange(labels.max() + 1, halves.max() + 1)
        pairs, model = np.column_stack([parent[new], new]), sampler.fit(halves)
        merit = model.separation(pairs, sampler.border_beta) / naming_cost(model.counts.size[pairs])
        kept = new[np.argsort(-merit, kind="stable")[:missing]]
        parent[kept] = kept
        labels = compact(parent[halves])
    return filled(fixed.settle(labels), k, 1, fixed, z)


def _largest(k: int, labels: Labels, z: Block, kept: NDArray) -> Labels:
    """The k largest groups, those of the `kept` nodes first. Each other joins the nearest in the embedding."""
    size = np.bincount(labels)
    size[labels[kept]] = len(labels)
    largest = np.argsort(-size, kind="stable")[:k]
    means = k_means.means(z, indicator(labels))
    into = k_means.nearest(means, means[largest])
    into[largest] = np.arange(k)
    return into[labels]

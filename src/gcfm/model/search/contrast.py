"""Whether communities have borders, or are only regions of a continuum."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
import scipy.sparse as sp

from gcfm import tuning
from gcfm.blockmodel.counts import Counts
from gcfm.blockmodel.dendrogram import Linkage
from gcfm.blockmodel.graph import Graph, LayerWeights
from gcfm.clustering import k_means
from gcfm.clustering.groups import Labels, parents
from gcfm.compute.sparse import Block
from gcfm.core.memberships import largest


class Contrast(NamedTuple):
    """How the rate of edges falls, in logarithms, for the median node's community when that is cut in two halves.

    Attributes
    ----------
    inside
        The fall from within the halves to between them.
    border
        The further fall from there to the closest other community, less what a continuum would show. In a continuum
        any cut is about as good as any other, so the second fall is limited by the first. A real border is above 0.
    modularity
        Of the communities in the plain sum of the layers, which the same counts give.
    """

    inside: float
    border: float
    modularity: float

    @classmethod
    def of(cls, graph: Graph, labels: Labels, z: Block, weights: LayerWeights) -> Contrast:
        halves, k = k_means.split(z, labels), labels.max() + 1
        counts, parent = Counts.of(graph, halves), parents(halves, labels)
        linkage, plain = Linkage(counts, weights), Linkage(counts.merged(parent), np.full(weights.shape, 0.5))
        a, b, degree = parent[linkage.first], parent[linkage.second], linkage.degree.sum(1) + 1e-100
        total, squares = np.bincount(parent, degree), np.bincount(parent, degree**2)
        within = np.bincount(parent, linkage.inside) / squares
        between = np.bincount(a, linkage.value * (a == b), k) / np.maximum(total**2 - squares, 1e-300)
        beyond = largest(sp.csr_array((linkage.value * (a != b) / (total[a] * total[b]), (a, b)), shape=(k, k)))[1]
        first, second = -np.diff(np.log(np.maximum([within, between, beyond], [[1e-6], [1e-6], [1e-9]])), axis=0)
        least, most = np.log(tuning.CONTINUUM)
        limit = np.minimum(least + 2 * np.maximum(first, 0), most)
        return cls(
            float(np.median(first[labels])), float(np.median((second - limit)[labels])), plain.surplus / plain.volume
        )

"""The nodes that have no edges, but have attributes or a fixed community."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.special import softmax

from gcfm.clustering import k_means
from gcfm.core.hierarchy import Hierarchy
from gcfm.core.memberships import indicator, likeliest
from gcfm.methods import Options
from gcfm.model.search.last_round import likeliest_few
from gcfm.model.search.pipeline import Communities


def place_all(
    n_nodes: int, linked: NDArray[np.intp], found: Communities, options: Options
) -> tuple[NDArray[np.intp], sp.csr_array, NDArray, Hierarchy]:
    """The nodes that get a community, in rising order, with their membership, embedding and hierarchy.

    A node with no edges lies at the centre of its community, and goes to the community's largest leaf.
    """
    z, vote, hierarchy, size = found.z, found.vote, found.hierarchy, np.bincount(found.labels)
    if vote and found.feature_weight:
        share = found.feature_weight
        z = k_means.unit_rows(np.hstack([z * (1 - share) ** 0.5, vote.attributes.z * share**0.5]))
    lone, parts = np.ones(n_nodes, bool), [(linked, found.membership)]
    lone[linked] = False
    if options.fixed is not None and len(rows := np.flatnonzero(lone & (options.fixed >= 0))):
        home = np.zeros(options.fixed.max() + 2, np.intp)
        home[options.fixed[linked]] = found.labels
        parts.append((rows, indicator(home[options.fixed[rows]], len(size))))
        lone[rows] = False
    if vote and len(rows := np.flatnonzero(lone & vote.attributes.known)):
        prior = np.log(size, dtype=np.float32)
        community, odds = likeliest_few(lambda nodes: vote.log_odds(nodes) + prior, rows, len(size))
        matrix = softmax(odds, axis=1).ravel(), community.ravel(), np.arange(0, odds.size + 1, odds.shape[1])
        parts.append((rows, sp.csr_array(matrix, shape=(len(rows), len(size)))))
    if len(parts) == 1:
        return linked, found.membership, z, hierarchy

    placed, added = np.concatenate([rows for rows, _ in parts]), sp.vstack([part for _, part in parts[1:]], "csr")
    order, labels = np.argsort(placed), likeliest(added)
    largest = likeliest(sp.csr_array(indicator(found.labels).T @ indicator(hierarchy.leaf)))
    leaves = sp.vstack([hierarchy.membership, added @ indicator(largest, hierarchy.membership.shape[1])], "csr")
    hierarchy = replace(hierarchy, leaf=np.append(hierarchy.leaf, largest[labels])[order], membership=leaves[order])
    z = np.vstack([z, k_means.unit_rows(k_means.means(z, found.membership))[labels]])
    return placed[order], sp.vstack([found.membership, added], "csr")[order], z[order], hierarchy

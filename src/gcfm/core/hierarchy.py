"""Nested communities: the levels above and below the reported one, with the evidence for each."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.core.memberships import among, indicator, likeliest, shared_out
from gcfm.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Hierarchy:
    """The finest groups, called leaves, and the order in which they join. Level t is what the first t joins leave.

    Attributes
    ----------
    leaf
        Each node's leaf; -1 where the input says nothing of the node.
    membership
        Sparse, nodes x leaves: the probability of each.
    joins
        Steps x 2: a leaf from each of the two communities that the step joins.
    resolution
        For each step, the resolution below which it raises the modularity of the layers as they were weighted.
    margin
        For each step, the evidence that its two communities differ, over the cost of telling them apart. Below 1, the
        edges do not support the border.
    modularity
        Of each level, with the layers and their edges weighted as the method did. So it differs from the result's.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.detect(gcfm.example_path()).hierarchy.n_communities.tolist()
    [4, 3, 2, 1]
    """

    leaf: NDArray[np.int32]
    membership: sp.csr_array
    joins: NDArray[np.int32]
    resolution: NDArray[np.float64]
    margin: NDArray[np.float64]
    modularity: NDArray[np.float64]

    @property
    def n_communities(self) -> NDArray[np.intp]:
        """Of each level, from the finest to the coarsest."""
        return self.membership.shape[1] - np.arange(len(self.joins) + 1)

    @property
    def levels(self) -> dict[str, NDArray]:
        """A table with a row per level. Its resolution and margin are those of the level's next join, or NaN."""
        resolution, margin = (np.append(column, np.nan) for column in (self.resolution, self.margin))
        return {
            "n_communities": self.n_communities,
            "modularity": self.modularity,
            "resolution": resolution,
            "margin": margin,
        }

    def groups(self, n_communities: int) -> NDArray[np.int32]:
        """Each leaf's community at the level that has this many."""
        from scipy.sparse.csgraph import connected_components

        most, least = self.n_communities[[0, -1]]
        if not least <= n_communities <= most:
            raise InputError(f"the hierarchy has levels of {least:,} to {most:,} communities, not {n_communities:,}")
        a, b = self.joins[: most - n_communities].T
        return connected_components(sp.coo_array((np.ones(len(a)), (a, b)), shape=(most, most)), directed=False)[1]

    def spread_over(self, rows: NDArray[np.intp], n_nodes: int) -> Hierarchy:
        """The same hierarchy among more nodes, of which the present ones are `rows`, in rising order."""
        leaf = np.full(n_nodes, -1, np.int32)
        leaf[rows] = self.leaf
        return replace(self, leaf=leaf, membership=among(n_nodes, rows, self.membership.astype(np.float32, copy=False)))

    def __repr__(self) -> str:
        return f"Hierarchy({self.n_communities[-1]:,} to {self.n_communities[0]:,} communities)"


def with_level(hierarchy: Hierarchy, labels: NDArray[np.intp], membership: sp.csr_array) -> Hierarchy:
    """The hierarchy with these communities in place of its level that has as many.

    Each takes over the leaves of the community that it overlaps most, and the joins keep their order and their figures.
    """
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    k, placed = membership.shape[1], np.flatnonzero(labels >= 0)
    groups, own = hierarchy.groups(k), indicator(labels[placed], k)
    overlap = sp.csr_array((hierarchy.membership[placed] @ indicator(groups, k)).T @ own)
    # Further columns let a community go without a partner. It then gets one of those that are left over.
    partner = min_weight_full_bipartite_matching(sp.hstack([overlap, sp.eye_array(k) / 2], "csr"), maximize=True)[1]
    partner[partner >= k] = np.setdiff1d(np.arange(k), partner)
    parent, fine = partner[groups], hierarchy.membership[placed]

    leaf = np.full(len(labels), -1, np.int32)
    kept, leaf[placed] = np.unique(likeliest(shared_out(own, fine, parent)), return_inverse=True)
    shares = among(len(labels), placed, shared_out(membership[placed], fine[:, kept], parent[kept]))
    steps, joins = _joins_among(kept, hierarchy)
    figures = hierarchy.resolution[steps], hierarchy.margin[steps], hierarchy.modularity[np.append(0, steps + 1)]
    return Hierarchy(leaf, shares, joins, *figures)


def _joins_among(kept: NDArray, hierarchy: Hierarchy) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
    """The steps that still join two communities when only these leaves are left, and their joins, renumbered."""
    from scipy.cluster.hierarchy import DisjointSet

    sets, found = DisjointSet(range(hierarchy.membership.shape[1])), []
    held = {leaf: at for at, leaf in enumerate(kept.tolist())}  # one of those leaves for each set that has any
    for step, (a, b) in enumerate(hierarchy.joins.tolist()):
        ends = held.pop(sets[a], -1), held.pop(sets[b], -1)
        sets.merge(a, b)
        held[sets[a]] = max(ends)
        if min(ends) >= 0:
            found.append((step, *ends))
    table = np.array(found, np.int32).reshape(-1, 3)
    return table[:, 0].astype(np.intp), table[:, 1:]

"""The hierarchy: the reported communities, the supported groups within them, and the coarser levels above."""

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.special import entr

from gcfm.blockmodel.borders import border_cost, naming_cost
from gcfm.blockmodel.counts import Totals
from gcfm.blockmodel.dendrogram import Dendrogram, Linkage
from gcfm.blockmodel.graph import LayerWeights
from gcfm.blockmodel.likelihood import Beta, Likelihood
from gcfm.blockmodel.sampler import Posterior, Sampler
from gcfm.clustering.groups import Labels, intersect
from gcfm.compute.parallel import kernel
from gcfm.core.hierarchy import Hierarchy
from gcfm.core.memberships import indicator, likeliest, shared_out


def build_hierarchy(
    final: Posterior, model: Likelihood, weights: LayerWeights, finest: Posterior, sampler: Sampler
) -> Hierarchy:
    """Nest the `finest` groups within the `final` communities, whose labels are their likeliest and fit `model`."""
    parent, memberships = np.arange(final.k, dtype=np.int32), [final.membership, final.conditional]
    leaf, above = final.labels, Dendrogram(linkage := Linkage(model.counts, weights))
    joins, resolution = above.joins, above.resolution
    if finest.k > final.k:
        parent, group = _leaves(final.labels, finest.labels)
        pairs = (final.membership, finest.membership), (final.conditional, finest.conditional)
        memberships = [shared_out(coarse, fine[:, group], parent) for coarse, fine in pairs]
        own = memberships[0].copy()
        own.data *= parent[own.indices] == np.repeat(final.labels, np.diff(own.indptr))
        leaf = likeliest(own)
        # A leaf that no node prefers hands its membership to the leaf that most nodes of its community do.
        size = np.bincount(leaf, minlength=len(parent))
        into = (np.cumsum(size > 0) - 1)[np.where(size > 0, np.arange(len(parent)), _largest(parent, size)[parent])]
        leaf, parent = into[leaf].astype(np.int32), parent[size > 0]
        memberships = [matrix @ indicator(into) for matrix in memberships]

        model = sampler.fit(leaf)
        below = Dendrogram((linkage := Linkage(model.counts, weights)).within(parent))
        joins = np.concatenate([below.joins, np.searchsorted(parent, above.joins)])
        resolution = np.concatenate([below.resolution, above.resolution])

    tree = _Tree(len(parent), joins)
    margin, gain = _weigh(tree, model, weights, linkage.degree, sampler.border_beta, memberships)
    modularity = (linkage.surplus + np.append(0, gain.cumsum())) / linkage.volume
    return Hierarchy(leaf, memberships[0], joins.astype(np.int32), resolution, margin, modularity)


def _leaves(communities: Labels, groups: Labels) -> tuple[Labels, Labels]:
    """Each leaf's community, in rising order, and its group. A group goes where most of its nodes are."""
    _, first, size = np.unique(intersect(communities, groups), return_index=True, return_counts=True)
    parent, group = communities[first], groups[first]
    kept = 2 * size > np.bincount(groups)[group]
    kept[_largest(parent, size)] = True
    return parent[kept], group[kept]


def _largest(parent: Labels, size: NDArray) -> NDArray[np.intp]:
    """For each parent, the index of its largest child. `parent` is sorted."""
    return np.lexsort((-size, parent))[np.searchsorted(parent, np.arange(parent[-1] + 1))]


class _Tree:
    """Joins as a binary tree. Its first k vertices are the leaves, and step t makes vertex k + t from `children`."""

    def __init__(self, k: int, joins: NDArray) -> None:
        self.children, self._up, self._when = _grow(k, joins.astype(np.intp))

    def meeting(self, a: NDArray, b: NDArray) -> NDArray[np.intp]:
        """The step that brings each two different leaves together; one past the last if none does."""
        return _meet(self._up, self._when, a.astype(np.int32), b.astype(np.int32), len(self.children))

    def totals(self, of_leaves: NDArray, of_steps: NDArray | float = 0.0) -> NDArray[np.float64]:
        """Steps x 2 x columns: for both children of a step, the sum of the values at and below them."""
        steps = np.broadcast_to(of_steps, (len(self.children), of_leaves.shape[1]))
        return _add_up(self.children, np.concatenate([of_leaves, steps], dtype=np.float64))[self.children]


def _weigh(
    tree: _Tree, model: Likelihood, weights: LayerWeights, degree: NDArray, beta: Beta, memberships: list[sp.csr_array]
) -> tuple[NDArray, NDArray]:
    """For each join, the margin of the border that it removes, and its gain in `Linkage.surplus`."""
    counts, between, steps, n_layers = model.counts, model.counts.between, len(tree.children), weights.shape[1]
    at = tree.meeting(between.first, between.second) * n_layers + between.layer
    across, score = (
        np.bincount(at[: len(part)], part / 2, (steps + 1) * n_layers).reshape(-1, n_layers)[:steps]
        for part in (between.edges, between.score)
    )
    sides = Totals(*map(tree.totals, counts.totals, [0 * across] * 3 + [2 * across, 2 * score]))
    lost = model.border(sides.of(np.s_[:, 0]), sides.of(np.s_[:, 1]), across, score, beta)
    left_open = np.mean([_entropy_lost(tree, membership) for membership in memberships], axis=0)
    cost = border_cost(naming_cost(tree.totals(counts.size[:, None])[:, :, 0]), left_open, counts.size.sum())
    surplus = across @ (weights.sum(0) * counts.sign) + score @ weights[1] - tree.totals(degree).prod(1) @ [1, -1]
    return np.maximum(lost, 0) / cost, 2 * surplus


def _entropy_lost(tree: _Tree, membership: sp.csr_array) -> NDArray:
    """The entropy that each join takes from the memberships, following each node's likeliest leaf upward."""
    membership = membership[np.diff(membership.indptr) > 1]
    if not membership.nnz:
        return np.zeros(len(tree.children))
    row = np.repeat(np.arange(membership.shape[0]), np.diff(membership.indptr))
    best = likeliest(membership)[row]
    step = np.where(best == membership.indices, -1, tree.meeting(best, membership.indices))
    by_step = sp.csr_array((membership.data.astype(np.float64), (row, step + 1)))
    mass, so_far = by_step.data, by_step.data.cumsum()
    so_far -= np.repeat((so_far - mass)[by_step.indptr[:-1]], np.diff(by_step.indptr))
    lost = entr(mass) + entr(np.maximum(so_far - mass, 0)) - entr(so_far)
    return np.bincount(by_step.indices, lost, len(tree.children) + 2)[1:-1]


@kernel
def _grow(k: int, joins: NDArray) -> tuple[NDArray, NDArray, NDArray]:
    """Union by size with no shortcuts, so that the way up from a leaf is short and records when each link was made."""
    up, size, vertex, when = np.arange(k), np.ones(k), np.arange(k), np.full(k, len(joins))
    children = np.empty((len(joins), 2), np.intp)
    for step in range(len(joins)):
        a, b = joins[step, 0], joins[step, 1]
        while up[a] != a or up[b] != b:
            a, b = up[a], up[b]
        if size[a] < size[b]:
            a, b = b, a
        children[step, 0], children[step, 1] = vertex[a], vertex[b]
        up[b], when[b], vertex[a], size[a] = a, step, k + step, size[a] + size[b]
    return children, up, when


@kernel
def _meet(up: NDArray, when: NDArray, first: NDArray, second: NDArray, never: int) -> NDArray[np.intp]:
    found = np.zeros(len(first), np.intp)
    for at in range(len(first)):
        a, b = np.intp(first[at]), np.intp(second[at])
        while a != b and found[at] < never:
            if when[a] > when[b]:
                a, b = b, a
            a, found[at] = up[a], when[a]
    return found


@kernel
def _add_up(children: NDArray, values: NDArray) -> NDArray:
    first = len(values) - len(children)
    for step in range(len(children)):
        for column in range(values.shape[1]):
            values[first + step, column] += values[children[step, 0], column] + values[children[step, 1], column]
    return values

"""What the communities must meet: some nodes' places, a least size, and being connected."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.dendrogram import Linkage
from gcfm.blockmodel.graph import Graph
from gcfm.blockmodel.sampler import Posterior, Sampler
from gcfm.clustering import k_means
from gcfm.clustering.groups import Labels, compact, parents, roots
from gcfm.common.text import counted
from gcfm.compute.sparse import Block
from gcfm.core.memberships import indicator, likeliest
from gcfm.core.multiplex import Multiplex, only
from gcfm.errors import InputError
from gcfm.methods import Options


@dataclass(frozen=True, eq=False)
class Fixed:
    """Nodes that must be together if they have the same class, and otherwise apart. Classes count from 0."""

    nodes: NDArray[np.intp]
    classes: Labels

    @classmethod
    def of(cls, given: Labels) -> Fixed:
        """From each node's class, or -1."""
        return cls(np.flatnonzero(given >= 0), given[given >= 0])

    def follow(self, labels: Labels, belief: Posterior, z: Block, fewest: int | None = None) -> Labels:
        """Split and merge groups until each class has one of its own.

        A group follows its fixed nodes to another if they are two or more; a single one is an exception, and only moves
        itself. Where groups must go anyway, down to `fewest`, a single one that is clearly at home is enough.
        """
        if not len(self.nodes):
            return labels
        k, doubt, count = labels.max() + 1, self._doubt(labels, belief), self._count(labels)
        home = _assigned(doubt, np.log(tuning.RULED_OUT) * -count.sum(1))
        labels, means = labels.copy(), k_means.means(z[self.nodes], indicator(self.classes))
        for group in np.unique(count.argmax(1)[home >= k]):
            rivals = np.flatnonzero((home == group) | ((home >= k) & (count.argmax(1) == group)))
            rows = np.flatnonzero(labels == group)
            labels[rows] = home[rivals][k_means.nearest(z[rows], means[rivals])]

        into, spare = np.arange(k + len(home)), 0 if fewest is None else len(np.union1d(labels, home)) - fewest
        strays = np.setdiff1d(labels[self.nodes], home)
        for group in strays[np.argsort(-count[:, strays].max(0), kind="stable")]:
            owner = count[:, group].argmax()
            pattern = count[owner, group] >= max(2, count[owner].max() / 2)
            clearly = belief.membership[self.nodes[labels[self.nodes] == group]].max() > 1 - tuning.RULED_OUT
            if pattern or (spare > 0 and clearly):
                into[group], spare = home[owner], spare - 1
        return self._moved(into[labels], home)

    def settle(self, labels: Labels) -> Labels:
        """Give each class one of these groups, and move only its own nodes."""
        if not len(self.nodes):
            return labels
        count = self._count(labels)
        return self._moved(labels, _assigned(-count, np.ones(len(count))))

    def _count(self, labels: Labels) -> NDArray:
        """Classes x groups."""
        return (indicator(self.classes).T @ indicator(labels)[self.nodes]).toarray()

    def _doubt(self, labels: Labels, belief: Posterior) -> NDArray:
        """Classes x groups: minus the log-probability that a class's nodes are in the group."""
        overlap = indicator(belief.labels, belief.k).T @ indicator(labels)
        chance = belief.membership[self.nodes] @ (overlap / np.maximum(overlap.sum(1), 1)[:, None])
        chance = sp.csr_array(chance + tuning.RULED_OUT * indicator(labels)[self.nodes])
        floor = tuning.RULED_OUT / 2
        return (
            -np.log(floor) * np.bincount(self.classes)[:, None] - indicator(self.classes).T @ (chance / floor).log1p()
        )

    def _moved(self, labels: NDArray, home: NDArray) -> Labels:
        labels = labels.copy()
        labels[self.nodes] = home[self.classes]
        return compact(labels)


def _assigned(cost: NDArray, of_new_group: NDArray) -> NDArray[np.intp]:
    """The cheapest way to give each class, a row, a different group. Column k + c is a new group for class c."""
    from scipy.optimize import linear_sum_assignment

    new = np.where(np.eye(len(cost), dtype=bool), of_new_group, np.inf)
    return linear_sum_assignment(np.hstack([np.asarray(cost), new]))[1]


def without_small_components(network: Multiplex, options: Options) -> tuple[Multiplex, str]:
    """The network less the edges of components that are too small for a community, and a sentence if there are any.

    A given number of communities takes them in.
    """
    if options.min_size is None or options.n_communities is not None:
        return network, ""
    counting = [s for s in range(network.n_layers) if options.layer_weights is None or options.layer_weights[s] > 0]
    ends = zip(*((network.layers[s].source, network.layers[s].target) for s in counting), strict=True)
    component = roots(network.n_nodes, *map(np.concatenate, ends))
    size = np.bincount(component)
    large = size >= max(options.min_size, 2)
    if not large.any():
        raise InputError(f"no connected part of the network has the minimum size of {options.min_size:,} nodes")
    if options.fixed is not None:
        stranded = (options.fixed >= 0) & ~np.isin(options.fixed, options.fixed[large[component]])
        if stranded.any():
            raise InputError(
                f"the fixed node {network.nodes[stranded.argmax()]!r} and all others with its label lie in components "
                f"under the minimum size of {options.min_size:,} nodes"
            )
        large[component[options.fixed >= 0]] = True
    kept = (only(layer, large[component[layer.source]]) for layer in network.layers)
    left = int(size[~large & (size > 1)].sum())
    note = f" The edges of {left:,} nodes were left out, because their components are under the minimum size."
    return replace(network, layers=tuple(kept)), note if left else ""


def without_small(posterior: Posterior, least: int, fixed: Fixed, sampler: Sampler) -> Posterior:
    """Merge each community of fewer than `least` nodes, smallest first, into the one that it is closest to."""
    while True:
        size, anchored = np.bincount(posterior.labels), np.isin(np.arange(posterior.k), posterior.labels[fixed.nodes])
        if size.min() >= least:
            return posterior
        model = sampler.fit(posterior.labels)
        partner = Linkage(model.counts, model.layer_weights).closest(1)[:, 0]
        into, grown = np.arange(posterior.k), np.zeros(posterior.k, bool)
        for a in np.argsort(size, kind="stable")[: np.count_nonzero(size < least)]:
            b = partner[a]
            if b >= 0 and into[b] == b and not grown[a] and not (anchored[a] and anchored[b]):
                into[a], grown[b], anchored[b] = b, True, anchored[a] or anchored[b]
        if not grown.any():
            return posterior
        posterior = posterior.merged(into)


def filled(labels: Labels, k: int, least: int, fixed: Fixed, z: Block) -> Labels:
    """Bring each of k communities up to `least` nodes, with the nearest free nodes that others can spare."""
    labels, size = labels.copy(), np.bincount(labels, minlength=k)
    for short in np.flatnonzero(size < least):
        centre = z[np.flatnonzero(labels == short)].sum(0)
        for node in np.setdiff1d(np.argsort(-z @ centre, kind="stable"), fixed.nodes, True):
            if size[labels[node]] > least:
                size[labels[node]] -= 1
                labels[node], size[short] = short, size[short] + 1
                if size[short] == least:
                    break
        else:
            raise InputError(f"cannot give each community {counted(least, 'node')} and keep the fixed nodes apart")
    return labels


def connected(labels: Labels, graph: Graph, values: NDArray, singles: bool) -> Labels:
    """Keep each community's largest piece, and give each other piece to the community that it has most weight with.

    A piece that no path joins to a kept one stays as it is. `values` has a weight for each edge. Unless `singles`
    are allowed, a community of one node is given away too.
    """
    source, target, n = graph.edges.source, graph.edges.target, len(labels)
    inside = labels[source] == labels[target]
    piece = compact(roots(n, source[inside], target[inside]))
    owner, size = parents(piece, labels), np.bincount(piece)
    by_size, placed = np.lexsort((-size, owner)), np.zeros(len(size), bool)
    placed[by_size[np.diff(owner[by_size], prepend=-1) > 0]] = True
    placed &= (size > 1) | singles
    if placed.all():
        return labels
    ends = np.array([piece[source], piece[target]])
    loose = ~inside & ~placed[ends].all(0)
    links = sp.csr_array(
        (np.tile(values[loose], 2), (ends[:, loose].ravel(), ends[::-1, loose].ravel())), (len(size),) * 2
    )
    reached = np.flatnonzero(placed)
    while len(near := np.unique(links[reached].indices)) and len(reached := near[~placed[near]]):
        offers = links[reached]
        votes = offers.data * placed[offers.indices], owner[offers.indices], offers.indptr
        owner[reached], placed[reached] = likeliest(sp.csr_array(votes).tocoo().tocsr()), True
    return owner[piece]

"""Which communities are close to each other in the weighted sum of the layers, and the order in which they join."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.counts import Counts
from gcfm.blockmodel.graph import LayerWeights
from gcfm.clustering.groups import Labels, compact, roots
from gcfm.compute.parallel import helper, kernel, spread


class Linkage:
    """Communities as the nodes of one weighted graph. An edge counts for more or less by its layer and its score.

    Parameters
    ----------
    centred
        Whether a score counts as it does in the likelihood, for or against. Otherwise it only scales its edge, so that
        ratios to chance mean something.

    Attributes
    ----------
    first, second, value
        Pairs of communities that might belong together, sorted by the first. A pair stands once for each layer in which
        it shares edges. With negative layers, sharing no edge is itself a sign of closeness, so the communities with
        most negative edges are all listed.
    degree
        Communities x 2, for positive and negative layers. Products of two rows are the values expected by chance.
    inside
        The value within each community, counted at both ends.
    volume, surplus
        The sum of the degrees, and the value inside communities beyond chance. Their ratio is the modularity.
    """

    def __init__(self, counts: Counts, weights: LayerWeights, centred: bool = False) -> None:
        self.size, (self.first, self.second, layer, edges, score), t = counts.size, counts.between, counts.totals
        per_edge = (weights[0] if centred else weights.sum(0)) * counts.sign
        self.value = edges * per_edge[layer] + (score * weights[1][layer] if len(score) else 0)
        degree = t.degree @ np.column_stack([per_edge, -per_edge]).clip(0)
        self.volume, self.degree = degree.sum(), degree / np.sqrt(degree.sum(0) + 1e-300)
        self.inside = t.inside @ per_edge + t.inside_score @ weights[1]
        self.surplus = self.inside.sum() - (self.degree**2).sum(0) @ [1, -1]
        if counts.sign.min() < 0:
            top = np.argsort(-degree[:, 1], kind="stable")[: tuning.MOST_CENTRES]
            self._add(*(top[side] for side in np.nonzero(~np.eye(len(top), dtype=bool))))

    def _add(self, a: NDArray, b: NDArray) -> None:
        order = np.argsort(np.append(self.first, a), kind="stable")
        self.first, self.second = (np.append(*x)[order].astype(np.int32) for x in ((self.first, a), (self.second, b)))
        self.value = np.append(self.value, np.zeros(len(a)))[order]

    def within(self, parent: Labels) -> Linkage:
        """Keep the pairs that have the same parent, and chain up all that do. `parent` is sorted."""
        kept, a = parent[self.first] == parent[self.second], np.flatnonzero(parent[1:] == parent[:-1])
        self.first, self.second, self.value = self.first[kept], self.second[kept], self.value[kept]
        self._add(np.append(a, a + 1), np.append(a + 1, a))
        return self

    @property
    def lists(self) -> tuple[NDArray, NDArray, NDArray]:
        return np.searchsorted(self.first, np.arange(len(self.size) + 1, dtype=np.int32)), self.second, self.value

    def closest(self, most: int) -> NDArray[np.intp]:
        """Communities x `most`: those that each shares most value with beyond chance. -1 fills the rest."""
        partner = np.full((len(self.size), most), -1)
        spread(_closest, 0, len(self.size), len(self.first), *self.lists, self.degree, partner)
        return partner


class Dendrogram:
    """Average-linkage agglomeration of communities by observed over expected edges (Bonald et al. 2018).

    Attributes
    ----------
    joins, resolution
        At each step, the community that lives on and the one that it absorbs, and the resolution below which that
        raises modularity. Communities with no path between them never join.
    """

    def __init__(self, linkage: Linkage) -> None:
        self.size = linkage.size
        joins, resolution = _agglomerate(*linkage.lists, linkage.degree.copy())
        order = np.argsort(-resolution, kind="stable")
        self.joins, self.resolution = joins[order], resolution[order]

    def keep_apart(self, communities: NDArray) -> None:
        """Drop the joins that would bring any two of these together."""
        marked, kept = np.isin(np.arange(len(self.size)), communities), np.ones(len(self.joins), bool)
        for step, (a, b) in enumerate(self.joins.tolist() if len(communities) else []):
            kept[step] = not (marked[a] and marked[b])
            marked[a] |= marked[b]
        self.joins, self.resolution = self.joins[kept], self.resolution[kept]

    def with_groups(self, k: int, least: float = 0) -> Labels:
        """The coarsest grouping with k or more groups, of which as many as possible, up to k, are sizeable."""
        size, least = self.size.copy(), max(least, tuning.SIZEABLE * self.size.sum() / k)
        sizeable = [int((size >= least).sum())]
        for a, b in self.joins[: len(size) - k].tolist():
            sizeable.append(
                sizeable[-1] + int(size[a] + size[b] >= least) - int(size[a] >= least) - int(size[b] >= least)
            )
            size[a] += size[b]
        useful = np.minimum(sizeable, k)
        return self._after(int(np.flatnonzero(useful == useful.max())[-1]))

    def _after(self, steps: int) -> Labels:
        return compact(roots(len(self.size), *self.joins[:steps].T.astype(np.int32, order="C")))


@helper
def _beyond_chance(value: float, degree: NDArray, a: int, b: int) -> tuple[float, float]:
    """How far the value between two communities exceeds chance, and the edges of either sign expected there."""
    positive, negative = degree[a, 0] * degree[b, 0], degree[a, 1] * degree[b, 1]
    return value - positive + negative, positive + negative


@kernel
def _closest(
    low: int, high: int, start: NDArray, other: NDArray, value: NDArray, degree: NDArray, partner: NDArray
) -> None:
    tally, met = np.zeros(len(degree)), np.full(len(degree), -1)
    for a in range(low, high):
        for t in range(start[a], start[a + 1]):
            tally[other[t]] += value[t]
        closeness, weakest = np.full(partner.shape[1], -np.inf), np.intp(0)
        for b in other[start[a] : start[a + 1]]:
            if met[b] != a:
                near = _beyond_chance(tally[b], degree, a, np.intp(b))[0] / np.sqrt(degree[b, 0] + degree[b, 1])
                if near > closeness[weakest]:
                    closeness[weakest], partner[a, weakest] = near, b
                    weakest = closeness.argmin()
                tally[b], met[b] = 0, a


@kernel
def _agglomerate(start: NDArray, other: NDArray, count: NDArray, volume: NDArray) -> tuple[NDArray, NDArray]:
    """Follow nearest neighbours until two choose each other, and join those. `volume` is overwritten."""
    k = len(volume)
    others, counts = (
        [other[start[c] : start[c + 1]] for c in range(k)],
        [count[start[c] : start[c + 1]] for c in range(k)],
    )
    parent, height = np.arange(k), np.full(k, np.inf)
    joins, resolution, n_joins = np.empty((k, 2), np.intp), np.empty(k), 0
    tally, touched, chain = np.zeros(k), np.empty(k, np.int32), np.empty(k + 1, np.intp)
    in_chain, met = np.zeros(k, np.bool_), np.zeros(k, np.bool_)
    for first in range(k):
        depth = 0
        while depth or parent[first] == first:
            if not depth:
                chain[0], in_chain[first], depth = first, True, 1
            a, n_touched = chain[depth - 1], 0
            for t in range(len(others[a])):
                b = others[a][t]
                while parent[b] != b:
                    parent[b] = parent[parent[b]]
                    b = parent[b]
                if b != a:
                    touched[n_touched] = b
                    n_touched += not met[b]
                    met[b] = True
                    tally[b] += counts[a][t]
            others[a], counts[a] = touched[:n_touched].copy(), tally[touched[:n_touched]]
            if not n_touched:
                break
            nearest, best = -1, -np.inf
            for b in others[a]:
                surplus, expected = _beyond_chance(tally[b], volume, a, np.intp(b))
                ratio = 1 + surplus / expected if expected > 0 else 0.0
                # Nodes in the chain, but for the last, can only be nearest by a tie or by round-off.
                if ratio > best and (not in_chain[b] or b == chain[depth - 2]):
                    nearest, best = b, ratio
                tally[b], met[b] = 0, False
            if not in_chain[nearest]:
                chain[depth], in_chain[nearest] = nearest, True
                depth += 1
                continue
            in_chain[a] = in_chain[nearest] = False
            a, b, depth = max(a, nearest), min(a, nearest), depth - 2
            height[a] = resolution[n_joins] = min(best, height[a], height[b])
            joins[n_joins, 0], joins[n_joins, 1], parent[b] = a, b, a
            n_joins += 1
            for s in range(2):
                volume[a, s] += volume[b, s]
            others[a], counts[a] = np.concatenate((others[a], others[b])), np.concatenate((counts[a], counts[b]))
            others[b], counts[b] = other[:0], count[:0]  # or a hub's long lists would pile up, one for each join
    return joins[:n_joins], resolution[:n_joins]

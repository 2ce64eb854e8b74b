"""Whether two communities are worth telling apart, and the merging of those that are not."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.special import entr

from gcfm.compute.parallel import kernel
from gcfm.model import tuning
from gcfm.model.target.sampler import Sampler, Target


@dataclass(frozen=True, eq=False)
class Rivals:
    """Pairs of communities that might be one, with the case for keeping each pair apart.

    Attributes
    ----------
    margin
        The log-likelihood that merging would lose, over the description length that it would save.
    attraction
        Observed over expected edges between the two. Above 1, merging raises modularity.
    """

    pairs: NDArray[np.intp]
    margin: NDArray[np.float64]
    attraction: NDArray[np.float64]

    @classmethod
    def weigh(cls, target: Target, sampler: Sampler, surcharge: float = 0.0) -> Rivals:
        draws = sampler.fit_draws(target)
        partner, attraction = draws[0].blocks.closest(draws[0].layer_weights, tuning.PARTNERS)
        a, slot = np.nonzero(partner >= 0)
        comparable = ~draws[0].blocks.apart(np.column_stack([a, partner[a, slot]]))
        a, slot = a[comparable], slot[comparable]
        low, high = np.sort([a, partner[a, slot]], axis=0)
        first = np.unique(low * target.k + high, return_index=True)[1]
        pairs = np.column_stack([low[first], high[first]])

        # Saying which of the two each node is in costs their entropy. The part of it that the edges leave open is not
        # information, and is given back: the mean of these two entropies is Bethe's estimate of it, to first order.
        left_open = (_entropy_between(target.membership, pairs) + _entropy_between(target.conditional, pairs)) / 2
        naming = np.mean([naming_cost(rates.blocks.size[pairs]) for rates in draws], axis=0)
        lost = np.mean([rates.separation(pairs, sampler.split_sharpness) for rates in draws], axis=0)
        cost = border_cost(naming, left_open, len(target.labels)) + surcharge
        return cls(pairs, lost / cost, attraction[a, slot][first])

    def typical_margin(self, target: Target) -> float:
        """The median, over nodes whose community has rivals, of the margin against its closest rival."""
        weakest = np.full(target.k, np.inf)
        np.minimum.at(weakest, self.pairs, self.margin[:, None])
        margins = weakest[target.labels]
        return float(np.median(margins[margins < np.inf])) if len(self.pairs) else np.inf


def naming_cost(sizes: NDArray) -> NDArray[np.float64]:
    """For each row of group sizes, the nats that it takes to say which of the groups each node is in."""
    return entr(sizes).sum(1) - entr(sizes.sum(1))


def border_cost(naming: NDArray, left_open: NDArray, n_nodes: int) -> NDArray[np.float64]:
    """The description length that a border adds: the sides of the nodes, as far as they are known, and their sizes."""
    return np.maximum(naming - left_open, 0) + np.log(n_nodes) / 2


def merge_unsupported(target: Target, sampler: Sampler, needed: float = 1.0, surcharge: float = 0.0) -> Target:
    """Merge rivals, weakest first, until all margins reach 1, and reach `needed` where modularity favours merging.

    `surcharge` is added to the description length of every community.
    """

    def weakest_first(rivals: Rivals) -> NDArray:
        weak = np.flatnonzero(rivals.margin < np.where(rivals.attraction > 1, needed, 1))
        return weak[np.argsort(rivals.margin[weak], kind="stable")]

    return _merge(target, sampler, weakest_first, surcharge)


def merge_blended(target: Target, sampler: Sampler, needed: float) -> Target:
    """Merge rivals that modularity barely parts and whose margin is under `needed`, most attracted first."""

    def closest_first(rivals: Rivals) -> NDArray:
        weak = np.flatnonzero((rivals.margin < needed) & (rivals.attraction > tuning.BLENDED))
        return weak[np.argsort(-rivals.attraction[weak], kind="stable")]

    return _merge(target, sampler, closest_first)


def _merge(target: Target, sampler: Sampler, chosen: Callable[[Rivals], NDArray], surcharge: float = 0.0) -> Target:
    """Merge the chosen pairs in their order, each community once a round, until none are chosen."""
    target = target.without_empty()
    while len(pairs := (rivals := Rivals.weigh(target, sampler, surcharge)).pairs[chosen(rivals)]):
        into, taken = np.arange(target.k), set[int]()
        for a, b in pairs.tolist():
            if a not in taken and b not in taken:
                taken |= {a, b}
                into[b] = a
        target = target.merged(into)
    return target


def _entropy_between(membership: sp.csr_array, pairs: NDArray) -> NDArray[np.float64]:
    """For each pair of communities, in sorted order, the entropy that the memberships would lose if it were merged."""
    rows = membership.indptr.astype(np.intp), membership.indices.astype(np.int32), membership.data.astype(np.float32)
    return _entropy(*rows, np.searchsorted(pairs[:, 0], np.arange(membership.shape[1] + 1)), pairs[:, 1].copy())


@kernel
def _entropy(start: NDArray, community: NDArray, share: NDArray, first_pair: NDArray, second: NDArray) -> NDArray:
    lost, held = np.zeros(len(second)), np.zeros(len(first_pair))
    for i in range(len(start) - 1):
        row = range(start[i], start[i + 1] if start[i + 1] > start[i] + 1 else 0)
        for at in row:
            held[community[at]] = share[at]
        for at in row:
            for pair in range(first_pair[community[at]], first_pair[community[at] + 1]):
                p, q = share[at], held[second[pair]]
                if p > 0 and q > 0:
                    lost[pair] -= p * np.log(p / (p + q)) + q * np.log(q / (p + q))
        for at in row:
            held[community[at]] = 0
    return lost

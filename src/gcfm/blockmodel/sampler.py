"""The block model's posterior: each node's probability of each community, given the edges of all layers."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.cliques import Cliques
from gcfm.blockmodel.counts import Counts
from gcfm.blockmodel.dispersion import Dispersion, Triangles
from gcfm.blockmodel.graph import Graph, LayerWeights
from gcfm.blockmodel.likelihood import Beta, Likelihood
from gcfm.blockmodel.sweep import Candidates, Chain, Sweeper, no_candidates, normalised
from gcfm.clustering.groups import Labels, compact
from gcfm.core.memberships import indicator


@dataclass(frozen=True, eq=False)
class Posterior:
    """A posterior over partitions. Matrices are nodes x communities, and their rows sum to 1.

    Attributes
    ----------
    labels
        One partition drawn from it.
    membership
        Each node's probabilities, averaged over draws.
    conditional
        Each node's probabilities given the other nodes' labels in one draw.
    counts
        Those of `labels`, if they are known.
    """

    labels: Labels
    membership: sp.csr_array
    conditional: sp.csr_array
    counts: Counts | None = None

    @classmethod
    def certain(cls, labels: Labels) -> Posterior:
        return cls(labels, indicator(labels), indicator(labels))

    @property
    def k(self) -> int:
        return int(self.membership.shape[1])

    def merged(self, into: NDArray) -> Posterior:
        """The same posterior with each community c renamed ``into[c]``."""
        into = compact(into)
        renaming, counts = indicator(into), self.counts and self.counts.merged(into)
        return Posterior(into[self.labels], self.membership @ renaming, self.conditional @ renaming, counts)

    def without_empty(self) -> Posterior:
        """Give the membership of each community that has died out to the community of its likeliest member."""
        into = np.arange(self.k)
        empty = np.flatnonzero(np.bincount(self.labels, minlength=self.k) == 0)
        if len(empty):
            into[empty] = self.labels[self.membership[:, empty].argmax(0)]
        return self.merged(into) if len(empty) else self


class Sampler:
    """Gibbs sampling of the labels, with the block rates refitted as the labels change (stochastic EM).

    Attributes
    ----------
    beta, border_beta
        The inverse temperatures for a node's votes and for a border's evidence, as of the start of the latest draw.
    discount
        A further factor for each copy's votes.
    region
        No node takes a community from outside its region. At first these are the connected components.
    muted
        Layers that have no vote. A strong layer with a structure of its own would otherwise take the communities over.
    doubt
        The share of nodes whose likeliest community changed in a recent sweep.
    affinities
        Whether pairs of communities may have rates of their own.
    """

    def __init__(
        self, graph: Graph, layer_weights: LayerWeights, conflicting: NDArray, rng: np.random.Generator
    ) -> None:
        self.graph, self.region = graph, graph.component
        # A layer that is all there is to go by for many of its nodes contradicts nobody.
        covered = graph.degree(~conflicting)[graph.copy_node] > 0
        self.muted = conflicting & (np.bincount(graph.copy_layer, graph.copy_degree * covered) > graph.volume / 2)
        self.dispersion, self.sweeper = Dispersion(graph, layer_weights, rng), Sweeper(graph, rng)
        self.beta = self.border_beta = Beta()
        self.doubt, self.affinities, self.least_dispersion = 1.0, True, tuning.LEAST_DISPERSION
        self.discount = np.ones(len(graph.copy_layer), np.float32)

    def count(self, partition: Labels | Posterior) -> Counts:
        if not isinstance(partition, Posterior):
            return Counts.of(self.graph, partition)
        return partition.counts or Counts.of(self.graph, partition.labels, partition.k)

    def fit(self, partition: Labels | Posterior) -> Likelihood:
        return self._fitted(self.count(partition))

    def fits(self, posterior: Posterior) -> bool:
        """Whether the edges are as independent, given these communities, as the block model takes them to be."""
        triangles, z = self.triangles(posterior)
        return self.beta.edges > tuning.INDEPENDENT and triangles < tuning.FEW_TRIANGLES and z < tuning.SIGNIFICANT

    def indirect(self, partition: Labels | Posterior) -> bool:
        """Whether a node's community may be told by edges that do not lead to it, which the sum of the layers hides.

        That is so where a layer joins several communities, and where sparse edges say less than their weights.
        """
        model, sparse = self.fit(partition), self.graph.edges.sparsity > 0.5
        return bool(len(model.edges.affinities.rate) or model.weights.gain @ sparse > max(model.edges.gain.sum(), 0))

    def unmute(self, posterior: Posterior) -> bool:
        """Give a vote to those muted layers that agree with the communities. Returns whether there were any."""
        if not self.muted.any():
            return False
        counts = self.count(posterior)
        inside, chance = counts.totals.inside.sum(0), counts.chance.sum(0)
        agree = self.muted & (counts.sign * (inside - chance) > tuning.SIGNIFICANT * np.sqrt(2 * chance))
        self.muted = self.muted & ~agree
        return bool(agree.any())

    @cached_property
    def cliques(self) -> Cliques:
        return Cliques(self.graph, self.sweeper.rng)

    def opened(self) -> Sampler:
        """A copy in which every layer votes, and any node can take any community."""
        other = copy(self)
        other.region, other.muted = np.zeros_like(self.region), np.zeros_like(self.muted)
        other.cliques = self.cliques
        other.affinities = self.affinities and bool(self.cliques.triangles.max() < 1)  # they would also fit cliques
        return other

    def discount_cliques(self, posterior: Posterior) -> None:
        """From now on, count a node's d edges in a layer as d / (1 + (d - 1) r) votes if they have correlation r."""
        correlation = self.cliques.correlation(posterior.labels, self.fit(posterior).edges)[self.graph.copy_layer]
        self.discount = (1 / (1 + np.maximum(self.graph.copy_degree - 1, 0) * correlation)).astype(np.float32)
        self.least_dispersion = 1.0  # the correlation is measured, and already allows for dense layers

    @property
    def trust(self) -> NDArray[np.float64]:
        """For each layer, the mean `discount` of its edges' votes."""
        return np.bincount(self.graph.copy_layer, self.graph.copy_degree * self.discount) / self.graph.volume

    def gain(self, posterior: Posterior) -> NDArray[np.float64]:
        """Per layer, the log-likelihood per node over that of one community, with the triangles discounted."""
        gain = self.fit(posterior.without_empty()).gain / (1 + self.cliques.triangles)
        return np.maximum(gain, 0) / self.graph.n_nodes

    def triangles(self, partition: Labels | Posterior) -> Triangles:
        """The triangles that these communities leave unexplained, even with affinities."""
        return self.dispersion.triangles(_labels(partition), Likelihood(self.count(partition), self.beta, True))

    def draw(self, start: Labels | Posterior, effort: float, log_prior: Candidates | None = None) -> Posterior:
        """Burn in from `start`, then average. The more nodes keep changing their mind, the more sweeps `effort` buys.

        `log_prior` holds log-odds that are added to the votes. The result keeps the numbering of `start`.
        """
        chain, model = Chain.at(_labels(start)), self.fit(start)
        labels, n, k = chain.labels, self.graph.n_nodes, model.counts.k
        if log_prior:
            home = np.zeros(k, self.region.dtype)
            home[labels] = self.region
            allowed = home[log_prior[0]] == self.region[:, None]
            log_prior = np.where(allowed, log_prior[0], labels[:, None]), log_prior[1] * allowed
        self.beta, self.border_beta = self.dispersion.beta(labels, model, self.least_dispersion)
        model.beta, nothing = self.beta, no_candidates(n, 0)
        votes, counted = model.votes, _labels(start)

        def sweep(record: Candidates, refit: bool = False) -> float:
            nonlocal votes, counted
            moved = self.sweeper.sweep(chain, votes, self.discount, self.region, log_prior or nothing, record)
            if refit and np.count_nonzero(labels != counted) > tuning.FEW * n - tuning.FEW_MOVES:
                votes, counted = self._fitted(Counts.of(self.graph, labels, k)).votes, labels.copy()
            return moved

        for spent in range(2, tuning.MOST_BURN_IN + 1, 2):
            sweep(nothing)
            moved = sweep(nothing, refit=True)
            # The halves of a needless split keep trading nodes, which says nothing of how weak the real signal is.
            doubt = min(moved, max(self.doubt, tuning.CHEAP_EDGES / len(self.graph.edges)))
            if spent >= tuning.SEARCH_EFFORT * doubt:
                break
        self.doubt = moved

        wanted = max(effort * max(doubt, tuning.FEW), tuning.FREE_VISITS // len(self.graph.edges))
        steps, slots = int(np.ceil(min(wanted, effort / 4))), min(k, tuning.CANDIDATES)
        average, last = no_candidates(n, slots * (steps > 1)), no_candidates(n, slots)
        for step in range(steps - 1):
            sweep(average, refit=step % 3 == 2)
        sweep(last)
        conditional = normalised(last, k)
        membership = (normalised(average, k) * (steps - 1) + conditional) / steps if steps > 1 else conditional
        return Posterior(labels, membership, conditional, Counts.of(self.graph, labels, k))

    def _fitted(self, counts: Counts) -> Likelihood:
        return Likelihood(counts.without(self.muted), self.beta, self.affinities)


def _labels(partition: Labels | Posterior) -> Labels:
    return partition.labels if isinstance(partition, Posterior) else partition

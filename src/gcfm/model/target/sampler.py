"""The target distribution: each node's probability of each community, given the edges of all layers."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.compute.partition import Labels, compact, indicator
from gcfm.model import tuning
from gcfm.model.graph import Graph
from gcfm.model.target.blocks import Blocks
from gcfm.model.target.dispersion import Dispersion
from gcfm.model.target.layer_dispersion import LayerDispersion
from gcfm.model.target.rates import Rates
from gcfm.model.target.sweep import Chain, Sweeper, Table, new_table


@dataclass(frozen=True, eq=False)
class Target:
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
        Those of `labels`, then of a few earlier draws unless the signal is so strong that they would all be alike.
        Empty if the partition was not drawn.
    """

    labels: Labels
    membership: sp.csr_array
    conditional: sp.csr_array
    counts: list[Blocks]

    @classmethod
    def certain(cls, labels: Labels) -> Target:
        return cls(labels, indicator(labels), indicator(labels), [])

    @property
    def k(self) -> int:
        return int(self.membership.shape[1])

    def merged(self, into: NDArray) -> Target:
        """The same posterior with each community c renamed ``into[c]``."""
        into = compact(into)
        renaming, counts = indicator(into), [blocks.merged(into) for blocks in self.counts]
        return Target(into[self.labels], self.membership @ renaming, self.conditional @ renaming, counts)

    def without_empty(self) -> Target:
        """Give the membership of each community that has died out to the community of its keenest node."""
        into = np.arange(self.k)
        empty = np.flatnonzero(np.bincount(self.labels, minlength=self.k) == 0)
        if len(empty):
            into[empty] = self.labels[self.membership[:, empty].argmax(0)]
        return self.merged(into) if len(empty) else self


class Sampler:
    """Gibbs sampling of the labels, with the block rates refitted as the labels change (stochastic EM).

    Attributes
    ----------
    sharpness
        What an edge's vote is multiplied by: `trust` over the dispersion at the start of the latest draw.
    split_sharpness
        The same for weighing a split, which turns on the edges within communities. Those vary more if they are heavier.
    heed
        A further factor for each copy's votes.
    region
        No node takes a community from outside its region. At first these are the connected components.
    muted
        Layers that have no vote. A strong layer with a structure of its own would otherwise take the communities over.
    doubt
        The share of nodes whose likeliest community changed in a recent sweep.
    ties
        Whether the rates may tie communities to each other.
    """

    def __init__(self, graph: Graph, layer_weights: NDArray, contrary: NDArray, rng: np.random.Generator) -> None:
        self.graph, self.region = graph, graph.component
        # A layer that is all there is to go by for many of its nodes contradicts nobody.
        covered = graph.degree(~contrary)[graph.copy_node] > 0
        self.muted = contrary & (np.bincount(graph.copy_layer, graph.copy_degree * covered) > graph.volume / 2)
        self.dispersion, self.sweeper = Dispersion(graph, layer_weights, rng), Sweeper(graph, rng)
        self.trust = self.sharpness = self.split_sharpness = 1.0
        self.doubt, self.ties, self.least_dispersion = 1.0, True, tuning.LEAST_DISPERSION
        self.heed = np.ones(len(graph.copy_layer), np.float32)

    def count(self, partition: Labels | Target) -> Blocks:
        if not isinstance(partition, Target):
            return Blocks.count(self.graph, partition)
        return partition.counts[0] if partition.counts else Blocks.count(self.graph, partition.labels, partition.k)

    def fit(self, partition: Labels | Target) -> Rates:
        return self._rates(self.count(partition))

    def fit_draws(self, target: Target) -> list[Rates]:
        """The rates of the target's labels, and of its earlier draws."""
        return [self._rates(blocks) for blocks in target.counts or [self.count(target)]]

    def reconsider(self, target: Target) -> bool:
        """Check the model's two assumptions about the layers against these communities. Returns whether one changed."""
        return self._unmute(target) | self._drop_ties(target)

    def _drop_ties(self, target: Target) -> bool:
        """Ties are for layers that see communities as one. If they fit hubs or geometry, they justify any split."""
        if not self.ties:
            return False
        tied, as_one = self.fit(target).tied_share()
        self.ties = tied < tuning.FEW_TIES or as_one >= 0.5
        return not self.ties

    def _unmute(self, target: Target) -> bool:
        """Hear those muted layers that agree with the communities."""
        if not self.muted.any():
            return False
        blocks = self.count(target)
        inside, chance, total = blocks.inside.sum(0), blocks.chance.sum(0), blocks.total
        more, less = inside * (total - chance), chance * (total - inside)
        clear = np.where(blocks.sign > 0, more > tuning.AGREEMENT * less, less > tuning.AGREEMENT * more)
        agree = self.muted & clear & (blocks.sign * (inside - chance) > tuning.SIGNIFICANT * np.sqrt(2 * chance))
        self.muted = self.muted & ~agree
        return bool(agree.any())

    @cached_property
    def layer_dispersion(self) -> LayerDispersion:
        return LayerDispersion(self.graph, self.sweeper.rng)

    def opened(self) -> Sampler:
        """A copy in which every layer votes, and any node can take any community."""
        other = copy(self)
        other.region, other.muted = np.zeros_like(self.region), np.zeros_like(self.muted)
        other.layer_dispersion = self.layer_dispersion
        other.ties = self.ties and bool(self.layer_dispersion.triangles.max() < 1)  # ties would also fit cliques
        return other

    def discount(self, target: Target) -> None:
        """From now on, count a node's d edges in a layer as d / (1 + (d - 1) r) votes if they have correlation r."""
        correlation = self.layer_dispersion.correlation(target.labels, self.fit(target))[self.graph.copy_layer]
        self.heed = (1 / (1 + np.maximum(self.graph.copy_degree - 1, 0) * correlation)).astype(np.float32)
        self.least_dispersion = 1.0  # the correlation is measured, and already allows for dense layers

    def gain(self, target: Target) -> NDArray[np.float64]:
        """Per layer, the log-likelihood per node over that of one community, with the triangles discounted."""
        gain = self.fit(target.without_empty()).gain / (1 + self.layer_dispersion.triangles)
        return gain * self.sharpness / self.graph.n_nodes

    def triangles(self, partition: Labels | Target) -> float:
        """Triangles per edge that these communities leave unexplained, even with ties."""
        return self.dispersion.triangles(_labels(partition), Rates.fit(self.count(partition), self.sharpness, True))

    def draw(self, start: Labels | Target, effort: float, lean: Table | None = None) -> Target:
        """Burn in from `start`, then average. The more nodes keep changing their mind, the more sweeps `effort` buys.

        `lean` holds log-odds that are added to the votes. The result keeps the numbering of `start`.
        """
        chain, rates = Chain.at(_labels(start)), self.fit(start)
        labels, n, k = chain.labels, self.graph.n_nodes, rates.blocks.k
        if lean:
            home = np.zeros(k, self.region.dtype)
            home[labels] = self.region
            allowed = home[lean[0]] == self.region[:, None]
            lean = np.where(allowed, lean[0], labels[:, None]), lean[1] * allowed
        overall, within = self.dispersion.of_pairs(labels, rates)
        overall = max(overall, self.least_dispersion)
        self.sharpness, self.split_sharpness = self.trust / overall, self.trust / max(overall, within)
        heed, nothing = np.float32(self.sharpness) * self.heed, new_table(n, 0)

        def sweep(record: Table) -> float:
            return self.sweeper.sweep(chain, rates, heed, self.region, lean or nothing, record)

        moved, counted = 1.0, _labels(start)
        for spent in range(2, tuning.MOST_BURN_IN + 1, 2):
            sweep(nothing)
            before, moved = moved, sweep(nothing)
            if np.count_nonzero(labels != counted) > tuning.UNCHANGED * n - tuning.FEW_MOVES:
                rates, counted = self._rates(Blocks.count(self.graph, labels, k)), labels.copy()
            # The halves of a needless split keep trading nodes, which says nothing of how weak the real signal is.
            doubt = min(moved, max(self.doubt, tuning.CHEAP_EDGES / len(self.graph.edges)))
            if spent >= tuning.SEARCH_EFFORT * doubt and (
                moved > tuning.LEVELLED * before or moved < tuning.LEAST_DOUBT or doubt < moved
            ):
                break
        self.doubt = moved

        wanted = max(effort * max(doubt, tuning.LEAST_DOUBT), tuning.FREE_VISITS // len(self.graph.edges))
        steps, slots = int(np.ceil(min(wanted, effort / 4))), min(k, tuning.CANDIDATES)
        counts, average, last = list[Blocks](), new_table(n, slots * (steps > 1)), new_table(n, slots)
        for step in range(steps - 1):
            sweep(average)
            if step % 3 == 2 and np.count_nonzero(labels != counted) > tuning.UNCHANGED * n - tuning.FEW_MOVES:
                counts = [Blocks.count(self.graph, labels, k), *counts[: tuning.EARLIER_DRAWS - 1]]
                rates, counted = self._rates(counts[0]), labels.copy()
        sweep(last)
        conditional = _normalised(last, k)
        membership = (_normalised(average, k) * (steps - 1) + conditional) / steps if steps > 1 else conditional
        return Target(labels, membership, conditional, [Blocks.count(self.graph, labels, k), *counts])

    def _rates(self, blocks: Blocks) -> Rates:
        return Rates.fit(blocks.without(self.muted), self.sharpness, self.ties)


def _labels(partition: Labels | Target) -> Labels:
    return partition.labels if isinstance(partition, Target) else partition


def _normalised(table: Table, k: int) -> sp.csr_array:
    community, mass = table
    used = np.flatnonzero(community.ravel() >= 0)
    row, mass = used // mass.shape[1], mass.ravel()[used]
    share = (mass / np.bincount(row, mass)[row]).astype(np.float32)
    start = np.cumsum(np.bincount(row + 1))
    return sp.csr_array((share, community.ravel()[used], start), shape=(len(community), k))

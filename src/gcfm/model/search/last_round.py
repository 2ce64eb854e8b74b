"""The last round of self-training, in which q, the attributes and any fixed nodes vote beside the edges."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.sampler import Posterior, Sampler
from gcfm.blockmodel.structure import Evidence
from gcfm.blockmodel.sweep import Candidates
from gcfm.clustering.groups import effective_number, roots
from gcfm.compute.parallel import blocks, each
from gcfm.core.memberships import indicator
from gcfm.methods import Options
from gcfm.model.attributes import Attributes, AttributeVote
from gcfm.model.learner import Learner
from gcfm.model.search.choice import Choice
from gcfm.model.search.constraints import Fixed, filled

_CERTAIN = 1e6  # log-odds that no votes outweigh
_BLOCK = 2**18  # nodes x communities scored at once


@dataclass(frozen=True, eq=False)
class Outcome:
    """A last round with attributes.

    Attributes
    ----------
    gain
        What the communities explain of the edges: `Sampler.gain`.
    """

    choice: Choice
    posterior: Posterior
    sampler: Sampler
    vote: AttributeVote
    gain: NDArray[np.float64]

    def beats(self, other: Outcome) -> bool:
        """Whether it explains edges and attributes better, net of half the cost of naming each node's community.

        An edge informs both its ends, and counts twice. A union of cliques is a category in another form, and counts
        once, as the attributes do. The whole cost would let the few communities of such a layer win too easily.
        """
        ends = 1 + self.sampler.cliques.open
        naming = np.log(effective_number(self.posterior.labels) / effective_number(other.posterior.labels))
        return (self.gain - other.gain) @ ends + self.vote.gain - other.vote.gain > naming / 2

    @property
    def feature_weight(self) -> float:
        """The attributes' share of what is known about a node's community."""
        return self.vote.information / (self.vote.information + 2 * float(self.gain.sum()))


@dataclass(frozen=True, eq=False)
class LastRound:
    """Draws of the posterior that start from a choice, and leave the fixed nodes where it put them."""

    choice: Choice
    learner: Learner
    sampler: Sampler
    fixed: Fixed

    def by_edges(self) -> Posterior:
        """Train all three parts toward the choice, and draw the posterior from there.

        Where the block model fits, q knows nothing that the edges do not, and has no vote. Elsewhere it is the prior,
        the edges count for less the more triangles they leave unexplained, and the readings' votes are mixed in.
        """
        labels, votes, learner, sampler = self.choice.labels, self.choice.votes, self.learner, self.sampler
        if not labels.any():
            return Posterior.certain(labels)
        # Components that share a community become one region.
        n, component = len(labels), learner.graph.component
        sampler.region = roots(2 * n, component, labels + np.int32(n))[component]
        if votes is None:
            drawn = sampler.draw(
                sampler.draw(labels, tuning.SEARCH_EFFORT, self._prior()), tuning.FINAL_EFFORT, self._prior()
            )
            learner.self_train(drawn.membership)
            return drawn
        large, q = learner.self_train(votes)
        community, odds = likeliest_few(q, np.arange(n), len(large))
        # A node of a community that is too small to have a centre is held there as firmly as q holds any.
        small = ~np.isin(labels, large)
        community = large[community].astype(np.int32)
        community[small, 0], odds[small, 1:] = labels[small], odds[small, -1:]
        triangles = sampler.triangles(labels).per_edge
        sampler.discount /= 1 + triangles
        if self.choice.supported and self.choice.evidence is not Evidence.LAYERS:
            return sampler.draw(labels, tuning.SEARCH_EFFORT, self._prior((community, odds)))
        # Where the block model nearly fits, it knows the odds of a doubtful node better than q or a few replicas do.
        misfit = min(2 * triangles, 1)
        drawn = sampler.draw(labels, tuning.SEARCH_EFFORT, self._prior((community, odds * misfit)))
        doubt = np.minimum(2 - 2 * drawn.membership.max(1).toarray(), 1)
        share = tuning.VOTES_SHARE * (1 - (1 - misfit) * doubt[:, None])
        share[self.fixed.nodes] = 0
        return replace(drawn, membership=sp.csr_array(votes * share + drawn.membership * (1 - share)))

    def with_attributes(self, attributes: Attributes, anchor: float = 0.0) -> Outcome:
        """Fit the attributes' vote and draw the posterior, in turn. Attributes can take a node to any community.

        `anchor` is the log-odds for a node to stay where it starts.
        """
        start, sampler = self.choice.labels, self.sampler.opened()
        posterior = Posterior.certain(start)
        vote = AttributeVote(attributes, posterior.membership)

        def log_odds(rows: NDArray) -> NDArray:
            odds = vote.of_linked(rows)
            odds[np.arange(len(rows)), start[rows]] += anchor
            return odds

        for effort in *[tuning.SEARCH_EFFORT] * tuning.ROUNDS, tuning.FINAL_EFFORT:
            sampler.discount_cliques(posterior)
            posterior = sampler.draw(
                posterior, effort, self._prior(likeliest_few(log_odds, np.arange(len(start)), start.max() + 1))
            )
            vote = AttributeVote(attributes, posterior.membership)

        return Outcome(self.choice, posterior, sampler, vote, sampler.gain(posterior))

    def _prior(self, table: Candidates | None = None) -> Candidates | None:
        """Each node's likeliest communities before the edges vote, with their log-odds against the last of them."""
        labels, held = self.choice.labels, self.fixed.nodes
        if table is None and not len(held):
            return None
        community, odds = table or (labels[:, None].copy(), np.zeros((len(labels), 1), np.float32))
        odds = odds - odds[:, -1:]
        community[held, -1], odds[held, -1] = labels[held], _CERTAIN
        return community, odds


def with_attributes(
    attributes: Attributes, choice: Choice, fixed: Fixed, learner: Learner, sampler: Sampler, options: Options
) -> Outcome | None:
    """The better of two starts once the attributes have voted. None if they have nothing to add.

    One start is what the edges chose. The other is what the attributes propose, which escapes a layer that is
    consistent in itself and agrees with nothing else. Each has its own number of communities, unless that was given.
    """
    agreed, several, structure = attributes.agreed, choice.labels.any(), choice.evidence is not Evidence.NONE
    free = not (options.n_communities or options.resolution or len(fixed.nodes))
    own = attributes.number() if free else None
    # Small components do not count. With about as many groups, the two starts are about as costly to describe.
    k = (
        options.n_communities
        or own
        or (max(round(effective_number(choice.labels)), 2) if several else 1 + agreed * free)
    )
    k = min(k, len(choice.labels))

    def outcome(start: Choice, anchor: float = 0.0) -> Outcome:
        return LastRound(start, learner, sampler, fixed).with_attributes(attributes, anchor)

    best = None
    if k > 1 and (agreed or not structure):
        labels = filled(fixed.settle(attributes.groups(k)), k, 1, fixed, attributes.z)
        best = outcome(Choice(labels, Evidence.ATTRIBUTES if agreed else choice.evidence), tuning.ANCHOR)
        if several and structure and not best.beats(rival := outcome(choice)):
            best = rival
    elif AttributeVote(attributes, indicator(choice.labels)).information >= tuning.LEAST_INFORMATION:
        best = outcome(choice)
    return best if best and best.vote.information >= tuning.LEAST_INFORMATION else None


def likeliest_few(log_odds: Callable[[NDArray], NDArray], nodes: NDArray, k: int) -> Candidates:
    """The likeliest of k communities for each of these nodes, best first, scored a block of nodes at a time."""

    def top(part: slice) -> tuple[NDArray, NDArray]:
        odds = log_odds(nodes[part])
        few = np.argpartition(-odds, min(tuning.CANDIDATES, k) - 1)[:, : tuning.CANDIDATES]
        few = np.take_along_axis(few, np.argsort(-np.take_along_axis(odds, few, 1)), 1)
        return few.astype(np.int32), np.take_along_axis(odds, few, 1)

    community, odds = map(np.concatenate, zip(*each(top, blocks(len(nodes), _BLOCK // k)), strict=True))
    return community, odds

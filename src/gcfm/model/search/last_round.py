"""The last round of self-training, in which q, the attributes and any fixed nodes vote beside the edges."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import torch
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from gcfm.compute.partition import roots
from gcfm.compute.rows import blocks, each
from gcfm.model import tuning
from gcfm.model.attributes import Attributes, AttributeVote
from gcfm.model.learner import Learner
from gcfm.model.search.choice import Choice
from gcfm.model.search.constraints import Fixed
from gcfm.model.target.sampler import Sampler, Target
from gcfm.model.target.sweep import Table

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
    target: Target
    sampler: Sampler
    vote: AttributeVote
    gain: NDArray[np.float64]

    def beats(self, other: Outcome) -> bool:
        """Whether it explains edges and attributes better.

        An edge informs both its ends, and counts twice. A union of cliques is a category in another form, and counts
        once, as the attributes do.
        """
        ends = 1 + self.sampler.layer_dispersion.open
        return (self.gain - other.gain) @ ends + self.vote.gain - other.vote.gain > 0

    @property
    def feature_weight(self) -> float:
        """The attributes' share of what is known about a node's community."""
        return self.vote.information / (self.vote.information + 2 * float(self.gain.sum()))


@dataclass(frozen=True, eq=False)
class LastRound:
    """Draws of the target that start from a choice, and leave the fixed nodes where it put them."""

    choice: Choice
    learner: Learner
    sampler: Sampler
    fixed: Fixed

    def by_edges(self) -> Target:
        """Train toward the target, then draw it again with q as its prior.

        The less the edges can be trusted as independent votes, the more q decides. Where the block model fits exactly,
        q knows nothing that the votes do not, and gets no say.
        """
        labels, unsupported, learner, sampler = self.choice.labels, self.choice.unsupported, self.learner, self.sampler
        if not labels.any():
            return Target.certain(labels)
        # Components that share a community become one region.
        n, component = len(labels), learner.graph.component
        sampler.region = roots(2 * n, component, labels + np.int32(n))[component]
        start = replace(Target.certain(labels), counts=[sampler.count(labels)])
        first = start if np.any(unsupported) else sampler.draw(start, tuning.SEARCH_EFFORT, self._lean())
        learner.self_train(first.membership)
        sampler.trust = 1 / (1 + sampler.triangles(start))
        say = np.where(unsupported, max(tuning.UNSUPPORTED_SAY, 1 - sampler.trust), 1 - sampler.trust)
        lean = self._lean(lambda rows: learner.head(learner.z[rows]), say) if say.any() else self._lean()
        return sampler.draw(start, tuning.FINAL_EFFORT, lean)

    def with_attributes(self, attributes: Attributes, anchor: float = 0.0) -> Outcome:
        """Fit the attributes' vote and draw the target, in turn. Attributes can take a node to any community.

        `anchor` is the log-odds for a node to stay where it starts.
        """
        start, sampler = self.choice.labels, self.sampler.opened()
        target = Target.certain(start)
        vote = AttributeVote(attributes, target.membership)

        def log_odds(rows: NDArray) -> Tensor:
            odds = vote.of_linked(rows)
            odds[np.arange(len(rows)), start[rows]] += anchor
            return odds

        for effort in *[tuning.SEARCH_EFFORT] * tuning.ATTRIBUTE_ROUNDS, tuning.FINAL_EFFORT:
            sampler.discount(target)
            target = sampler.draw(target, effort, self._lean(log_odds))
            vote = AttributeVote(attributes, target.membership)

        return Outcome(self.choice, target, sampler, vote, sampler.gain(target))

    def _lean(self, log_odds: Callable[[NDArray], Tensor] | None = None, say: ArrayLike = 1.0) -> Table | None:
        """Each node's likeliest communities before the edges vote, with their log-odds against the last of them."""
        labels, held = self.choice.labels, self.fixed.nodes
        if log_odds is None and not len(held):
            return None
        community, odds = labels[:, None].copy(), np.zeros((len(labels), 1), np.float32)
        if log_odds is not None:
            community, odds = likeliest_few(log_odds, np.arange(len(labels)), int(labels.max()) + 1)
            odds = (odds - odds[:, -1:]) * np.reshape(say, (-1, 1)).astype(np.float32)
        community[held, -1], odds[held, -1] = labels[held], _CERTAIN
        return community, odds


def likeliest_few(log_odds: Callable[[NDArray], Tensor], nodes: NDArray, k: int) -> Table:
    """The likeliest of k communities for each of these nodes, best first, scored a block of nodes at a time."""
    parts = blocks(len(nodes), torch.device("cpu"), _BLOCK // k)
    tops = each(lambda part: log_odds(nodes[part]).topk(min(tuning.CANDIDATES, k)), parts)
    odds, community = (torch.cat(part).cpu().numpy() for part in zip(*tops, strict=True))
    return community.astype(np.int32), odds

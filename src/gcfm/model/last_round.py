"""The last round of self-training, in which q, the attributes and any fixed nodes vote beside the edges."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
import torch
from numpy.typing import NDArray
from scipy.special import entr

from gcfm.model import tuning
from gcfm.model.attributes import Attributes, AttributeVote
from gcfm.model.choice import Choice
from gcfm.model.learner import Learner
from gcfm.model.target.evidence import naming_cost
from gcfm.model.target.sampler import Sampler, Target
from gcfm.model.target.sweep import Table
from gcfm.partition import Labels, indicator, roots

_CERTAIN = 1e6  # log-odds that no votes outweigh
_BLOCK = 2**18  # nodes x communities scored at once


@dataclass(frozen=True, eq=False)
class LastRound:
    """`fixed` holds the community that each node is held in, or -1."""

    choice: Choice
    learner: Learner
    sampler: Sampler
    fixed: Labels

    def by_edges(self) -> Target:
        """Train toward the target, then draw it again with q as its prior.

        The less the edges can be trusted as independent votes, the more q decides. Where the block model fits exactly,
        q knows nothing that the votes do not, and gets no say.
        """
        labels, unsupported, sampler, graph = self.choice.labels, self.choice.unsupported, self.sampler, self.learner.graph
        # Components that share a community become one region.
        sampler.region = roots(2 * graph.n_nodes, graph.component, labels + np.int32(graph.n_nodes))[graph.component]
        held = np.any(unsupported)
        self.learner.self_train(
            indicator(labels) if held else sampler.draw(labels, tuning.SEARCH_EFFORT, self._lean()).membership
        )
        sampler.trust = 1 / (1 + sampler.triangles(labels))
        say = np.where(unsupported, max(tuning.UNSUPPORTED_SAY, 1 - sampler.trust), 1 - sampler.trust)
        return sampler.draw(labels, tuning.FINAL_EFFORT, self._lean(say))

    def with_attributes(self, attributes: Attributes) -> tuple[Target, AttributeVote]:
        """Fit the attributes' vote and draw the target, in turn. Attributes can take a node to any community."""
        sampler, target = self.sampler, Target.certain(self.choice.labels)
        sampler.region, sampler.trust = np.zeros_like(target.labels), 1.0
        for effort in *[tuning.SEARCH_EFFORT] * tuning.ATTRIBUTE_ROUNDS, tuning.FINAL_EFFORT:
            sampler.discount(target.labels)
            lean = self._lean(vote=AttributeVote(attributes, target.membership))
            target = sampler.draw(target.labels, effort, lean, target.k)
        return target, AttributeVote(attributes, target.membership)

    @torch.no_grad()
    def _lean(self, say: NDArray | float = 0.0, vote: AttributeVote | None = None) -> Table | None:
        """Each node's likeliest communities before the edges vote, with their log-odds against the last of them."""
        n, k = len(self.fixed), int(self.choice.labels.max()) + 1
        if vote is None and not np.any(say):
            held = self.fixed[:, None] >= 0
            return (np.where(held, self.fixed[:, None], self.choice.labels[:, None]), held * np.float32(_CERTAIN)) if held.any() else None
        tops = []
        for rows in np.array_split(np.arange(n), 1 + n * k // _BLOCK):
            odds = self.learner.head(self.learner.z[rows]).cpu() if vote is None else vote.log_odds(vote.attributes.linked[rows])
            tops.append(odds.topk(min(tuning.CANDIDATES, k)))
        odds, community = (torch.cat(part).numpy() for part in zip(*tops, strict=True))
        odds = (odds - odds[:, -1:]) * (1 if vote else np.reshape(say, (-1, 1)))
        community[self.fixed >= 0, -1], odds[self.fixed >= 0, -1] = self.fixed[self.fixed >= 0], _CERTAIN
        return community.astype(np.int32), odds.astype(np.float32)


def evidence(target: Target, vote: AttributeVote, sampler: Sampler) -> tuple[float, float, float]:
    """In nats per node: what the edges and the attributes gain from these communities, and what naming them costs."""
    n = len(target.labels)
    rates = sampler.fit(target.labels, target.k)
    edges = rates.gain @ (1 / (1 + sampler.dispersion.layer_triangles)) * sampler.sharpness
    left_open = sum(entr(matrix.data).sum() for matrix in (target.membership, target.conditional)) / 2
    return edges / n, vote.information, (naming_cost(rates.blocks.size[None])[0] - left_open) / n

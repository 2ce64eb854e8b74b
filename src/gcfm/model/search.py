"""Self-training from end to end: grow the communities, choose their number, and settle each node's membership."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.hierarchy import Hierarchy
from gcfm.model import tuning
from gcfm.model.choice import Choice, choose, exactly
from gcfm.model.growth import grow
from gcfm.model.learner import Learner
from gcfm.model.levels import build_hierarchy
from gcfm.model.target.sampler import Sampler, Target
from gcfm.options import Progress
from gcfm.partition import Labels, indicator, roots
from gcfm.result import likeliest, siding_with


@dataclass(frozen=True, eq=False)
class Communities:
    membership: sp.csr_array
    layer_weights: NDArray[np.float64]
    choice: Choice
    hierarchy: Hierarchy


def find_communities(learner: Learner, k: int | None, report: Progress) -> Communities:
    """Exactly k communities, or as many as the evidence supports."""
    graph = learner.graph
    report("Self-training", 0.4)
    sampler = Sampler(graph, learner.encoding.layer_weights, learner.encoding.contrary, learner.rng)
    finest = grow(learner, sampler, report)
    report("Choosing the communities", 0.8)
    choice = choose(finest, learner, sampler) if k is None else exactly(k, finest, learner, sampler)
    report("Self-training", 0.85)
    final = _last_round(choice, learner, sampler)
    if k is not None or np.any(choice.unsupported) or np.ptp(likeliest(final.membership)) == 0:
        final = replace(final, membership=_keeping_all(choice.labels, final.membership))
    final = replace(final, labels=likeliest(final.membership)).without_empty()
    final = replace(final, membership=siding_with(final.labels, final.membership))
    rates = sampler.fit(final.labels)
    weights = rates.layer_weights if final.k > 1 else np.ones(graph.n_layers)
    return Communities(final.membership, weights, choice, build_hierarchy(final, rates, finest, sampler))


def _last_round(choice: Choice, learner: Learner, sampler: Sampler) -> Target:
    """Train toward the target, then draw it again with q as its prior.

    The less the edges can be trusted as independent votes, the more q decides. Where the block model fits exactly, q
    knows nothing that the votes do not, and gets no say.
    """
    labels, graph = choice.labels, learner.graph
    if not labels.any():
        return Target.certain(labels)
    # Components that share a community, which only a given k brings about, become one region.
    sampler.region = roots(2 * graph.n_nodes, graph.component, labels + np.int32(graph.n_nodes))[graph.component]
    held = np.any(choice.unsupported)
    learner.self_train(indicator(labels) if held else sampler.draw(labels, tuning.SEARCH_EFFORT).membership)
    sampler.trust = 1 / (1 + sampler.triangles(labels))
    say = np.where(choice.unsupported, max(tuning.UNSUPPORTED_SAY, 1 - sampler.trust), 1 - sampler.trust)
    if not say.any():
        return sampler.draw(labels, tuning.FINAL_EFFORT)
    community, log_odds = learner.soft_assignment()
    lean = community, log_odds * say.reshape(-1, 1).astype(np.float32)
    return sampler.draw(labels, tuning.FINAL_EFFORT, lean)


def _keeping_all(start: Labels, membership: sp.csr_array) -> sp.csr_array:
    """Give each community that is no node's likeliest its first members back, with just over half their membership."""
    labels, restored = likeliest(membership), np.zeros(len(start), bool)
    while (lost := np.bincount(labels, minlength=membership.shape[1]) == 0).any():
        restored |= lost[start]
        labels = np.where(restored, start, labels)
    share = np.where(restored, 0.501, 0)[:, None]
    return sp.csr_array(membership * (1 - share) + indicator(start) * share)

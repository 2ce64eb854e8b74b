"""Self-training from end to end: grow the communities, choose their number, and settle each node's membership."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.special import entr

from gcfm.compute.partition import Labels, indicator
from gcfm.methods.options import Options
from gcfm.model import tuning
from gcfm.model.attributes import Attributes, AttributeVote
from gcfm.model.learner import Learner
from gcfm.model.search.choice import Choice, at_resolution, choose, divided, exactly
from gcfm.model.search.constraints import Fixed, filled, without_small
from gcfm.model.search.growth import grow
from gcfm.model.search.last_round import LastRound, Outcome
from gcfm.model.search.levels import build_hierarchy
from gcfm.model.target.sampler import Sampler, Target
from gcfm.result.hierarchy import Hierarchy
from gcfm.result.shares import likeliest, siding_with


@dataclass(frozen=True, eq=False)
class Communities:
    """The answer for the graph's nodes. `feature_weight` is 0 where attributes had no say in it."""

    labels: Labels
    membership: sp.csr_array
    layer_weights: NDArray[np.float64]
    choice: Choice
    hierarchy: Hierarchy
    vote: AttributeVote | None
    feature_weight: float


def find_communities(learner: Learner, attributes: Attributes | None, fixed: Fixed, options: Options) -> Communities:
    """Exactly as many communities as the options give, or as many as the evidence supports."""
    k, report = options.n_communities, options.report
    report("Self-training", 0.4)
    sampler = Sampler(learner.graph, learner.encoding.layer_weights, learner.encoding.contrary, learner.rng)
    finest = grow(learner, sampler, report)

    report("Choosing the communities", 0.8)
    if k is not None:
        choice = exactly(k, options.min_size or 1, finest, fixed, learner, sampler)
    else:
        choice = choose(finest, learner, sampler)
        if options.resolution is not None:
            choice = at_resolution(options.resolution, finest, learner, sampler, choice.has_structure)
        choice = _following(fixed, choice, finest, learner)

    report("Self-training", 0.85)
    found = _with_attributes(attributes, choice, fixed, learner, sampler, options) if attributes else None
    if found:
        choice, final, sampler, weight = found.choice, found.target, found.sampler, found.feature_weight
    else:
        final, weight = LastRound(choice, learner, sampler, fixed).by_edges(), 0.0
        if k is not None or np.any(choice.unsupported) or np.ptp(likeliest(final.membership)) == 0:
            final = replace(final, membership=_keeping_all(choice.labels, final.membership))

    final = replace(final, labels=likeliest(final.membership), counts=[])
    if k is None:
        final = without_small(final.without_empty(), options.min_size or 1, fixed, sampler)
    labels = filled(final.labels, final.k, options.min_size or 1, fixed, learner.z)
    final = Target(labels, siding_with(labels, final.membership), final.conditional, counts=[])

    rates = sampler.fit(labels)
    weights = rates.layer_weights if final.k > 1 else np.ones(learner.graph.n_layers)
    vote = AttributeVote(attributes, final.membership) if attributes else None
    hierarchy = build_hierarchy(final, rates, finest, sampler)
    return Communities(labels, final.membership, weights, choice, hierarchy, vote, weight)


def _following(fixed: Fixed, choice: Choice, finest: Target, learner: Learner) -> Choice:
    if not len(fixed.nodes):
        return choice
    labels = fixed.follow(choice.labels, finest, learner.z)
    return replace(choice, labels=labels, unsupported=choice.unsupported | divided(choice.labels, labels, fixed))


def _with_attributes(
    attributes: Attributes, choice: Choice, fixed: Fixed, learner: Learner, sampler: Sampler, options: Options
) -> Outcome | None:
    """The better of two starts once the attributes have voted. None if they have nothing to add.

    One start is what the edges chose. The other is what the attributes propose, which escapes a layer that is
    consistent in itself and agrees with nothing else.
    """
    share, agreed = np.bincount(choice.labels) / len(choice.labels), attributes.agreed
    # Small components do not count. With about as many groups, the two starts are about as costly to describe.
    k = options.n_communities or max(round(np.exp(entr(share).sum())), min(len(share), 2))
    propose = k > 1 and (agreed > 0 or not choice.has_structure)
    if k == 1 and agreed and not (options.n_communities or options.resolution or len(fixed.nodes)):
        why = "The evidence is weak: the edges show communities only together with the attributes."
        choice, k, propose = Choice(choice.labels, why), min(agreed + 1, len(choice.labels)), True

    if not propose and AttributeVote(attributes, indicator(choice.labels)).information < tuning.LEAST_INFORMATION:
        return None
    best = LastRound(choice, learner, sampler, fixed).with_attributes(attributes) if len(share) > 1 else None
    if propose:
        labels = filled(fixed.settle(attributes.groups(k)), k, 1, fixed, attributes.z)
        start = replace(choice, labels=labels, verdict=_proposed(choice, options))
        rival = LastRound(start, learner, sampler, fixed).with_attributes(attributes, tuning.ANCHOR)
        best = rival if best is None or not choice.has_structure or rival.beats(best) else best
    return best if best and best.vote.information >= tuning.LEAST_INFORMATION else None


def _proposed(choice: Choice, options: Options) -> str:
    """The verdict on communities that the attributes proposed."""
    if not choice.has_structure:
        return "No community structure in the edges. The nodes are grouped by their attributes."
    if not choice.labels.any():
        return choice.verdict
    number = "was given" if options.n_communities else "comes from the edges alone"
    return f"The attributes proposed these communities, and the edges settled them. Their number {number}."


def _keeping_all(start: Labels, membership: sp.csr_array) -> sp.csr_array:
    """Give each community that is no node's likeliest its first members back, with just over half their membership."""
    labels, restored = likeliest(membership), np.zeros(len(start), bool)
    while (lost := np.bincount(labels, minlength=membership.shape[1]) == 0).any():
        restored |= lost[start]
        labels = np.where(restored, start, labels)
    share = np.where(restored, 0.501, 0)[:, None]
    return sp.csr_array(membership * (1 - share) + indicator(start) * share) if restored.any() else membership

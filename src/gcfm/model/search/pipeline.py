"""The search from end to end: grow the block model, choose the communities, and settle each node's membership."""

from dataclasses import dataclass, replace
from functools import reduce

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.blockmodel.counts import Counts
from gcfm.blockmodel.dendrogram import Linkage
from gcfm.blockmodel.growth import grow
from gcfm.blockmodel.sampler import Posterior, Sampler
from gcfm.blockmodel.structure import Evidence
from gcfm.clustering import k_means
from gcfm.clustering.groups import Labels, intersect
from gcfm.compute.sparse import Block
from gcfm.core.hierarchy import Hierarchy
from gcfm.core.memberships import indicator, likeliest, siding_with
from gcfm.core.partition import Strength
from gcfm.methods import Options
from gcfm.model.attributes import Attributes, AttributeVote
from gcfm.model.learner import Learner
from gcfm.model.search.choice import Choice, choose
from gcfm.model.search.consensus import Consensus
from gcfm.model.search.constraints import Fixed, connected, filled, without_small
from gcfm.model.search.contrast import Contrast
from gcfm.model.search.last_round import LastRound, with_attributes
from gcfm.model.search.levels import build_hierarchy
from gcfm.model.search.readings import unrelated
from gcfm.model.search.verdict import judge


@dataclass(frozen=True, eq=False)
class Communities:
    """The answer for the graph's nodes. `feature_weight` is 0 where attributes added nothing."""

    labels: Labels
    membership: sp.csr_array
    z: Block
    losses: dict[str, list[float]]
    layer_weights: NDArray[np.float64]
    strength: Strength
    verdict: str
    hierarchy: Hierarchy
    vote: AttributeVote | None = None
    feature_weight: float = 0.0


def find_communities(
    learner: Learner, rule: type[Consensus], attributes: Attributes | None, fixed: Fixed, options: Options
) -> Communities:
    """Exactly as many communities as the options give, or as many as the evidence supports."""
    graph = learner.graph
    options.report("Fitting the block model", 0.25)
    (sampler, finest), product = grow(graph, learner.encoding, learner.z, learner.rng, options.report), None
    if learner.encoding.significant and not sampler.fits(finest) and unrelated(graph, learner.rng):
        learner, product = _by_unrelated_layers(learner, rule)
        sampler, finest = grow(learner.graph, learner.encoding, learner.z, learner.rng)
    choice = choose(finest, product, fixed, learner, sampler, rule, options)

    options.report("Self-training", 0.85)
    found = with_attributes(attributes, choice, fixed, learner, sampler, options) if attributes else None
    if found:
        choice, final, sampler, weight = found.choice, found.posterior, found.sampler, found.feature_weight
    else:
        final, weight = LastRound(choice, learner, sampler, fixed).by_edges(), 0.0
    communities = concluded(choice, final, finest, learner, sampler, fixed, options, by_attributes=bool(found))
    vote = AttributeVote(attributes, communities.membership) if attributes else None
    return replace(communities, vote=vote, feature_weight=weight)


def concluded(
    choice: Choice,
    final: Posterior,
    finest: Posterior,
    learner: Learner,
    sampler: Sampler,
    fixed: Fixed,
    options: Options,
    by_attributes: bool = False,
) -> Communities:
    """Bring the last draw to meet the options, and add its verdict and its hierarchy."""
    graph, k, least = learner.graph, options.n_communities, options.min_size or 1
    if not by_attributes and (k is not None or np.ptp(likeliest(final.membership)) == 0):
        final = replace(final, membership=_keeping_all(choice.labels, final.membership))
    labels = likeliest(final.membership)
    indirect = choice.votes is None and sampler.indirect(final)
    if not (by_attributes or indirect or len(fixed.nodes) or graph.sign.min() < 0):
        labels = connected(labels, graph, learner.values, k is not None or options.resolution is not None)
    final = Posterior(labels, siding_with(labels, final.membership), final.conditional)
    if k is None:
        final = without_small(final.without_empty(), least, fixed, sampler)
    labels = filled(final.labels, final.k, least, fixed, learner.z)
    final = Posterior(labels, siding_with(labels, final.membership), final.conditional)

    model = sampler.fit(labels)
    if choice.split_off is not None and not by_attributes:
        final = replace(final, membership=_doubting(final, choice.split_off, model.counts, learner, fixed))
    weights = model.layer_weights if final.k > 1 else np.ones((2, graph.n_layers))
    summed = weights if choice.supported else learner.fused_weights
    contrast = choice.contrast or Contrast.of(graph, labels, learner.z, summed)
    # The sum of the layers hides a border that one layer draws and another does not see.
    bordered = contrast.border > 0 or indirect or choice.evidence in (Evidence.LAYERS, Evidence.ATTRIBUTES)
    verdict = judge(choice, final.k, final.membership.max(1).mean(), bool(bordered), options)
    hierarchy = build_hierarchy(final, model, summed, finest, sampler)
    return Communities(labels, final.membership, learner.z, learner.losses, np.hypot(*weights), *verdict, hierarchy)


def _by_unrelated_layers(learner: Learner, rule: type[Consensus]) -> tuple[Learner, Labels | None]:
    """Find the communities of each layer alone, and learn anew with the layers that deserve to count.

    Neighbours in pure noise have a structure too, but never clear communities. So if any layer has those, only such
    layers count, and if several have, their communities cut each other into the product that is returned.
    """
    model, edges, rng, device = learner.model, learner.graph.edges, learner.rng, learner.device
    clear, nobody = {}, Fixed.of(np.full(0, -1, np.int32))
    for s in range(edges.n_layers):
        own, nodes = edges.of_layer(s).without_lone_nodes()
        found = find_communities(Learner(model, own, rng, device), rule, None, nobody, Options())
        if found.strength == "clear":
            clear[s] = np.full(edges.n_nodes, -1)
            clear[s][nodes] = found.labels
    learner = Learner(model, edges, rng, device, relevant=np.isin(np.arange(edges.n_layers), list(clear)) | (not clear))
    if len(clear) < 2 or not (everywhere := np.min(list(clear.values()), axis=0) >= 0).any():
        return learner, None
    # A node that some of these layers lack goes to the nearest cell.
    cells = reduce(intersect, (labels[everywhere] for labels in clear.values()))
    product = k_means.nearest(learner.z, k_means.means(learner.z[everywhere], indicator(cells)))
    product[everywhere] = cells
    return learner, product


def _doubting(final: Posterior, split_off: NDArray, counts: Counts, learner: Learner, fixed: Fixed) -> sp.csr_array:
    """Pass to the closest other community the chance that a node lies in a part that should be split off its own."""
    closest = Linkage(counts, learner.fused_weights).closest(1)[final.labels, 0]
    doubt = split_off / 2 * (closest >= 0)
    doubt[fixed.nodes] = 0
    moved = final.membership * (1 - doubt[:, None]) + indicator(closest.clip(0), final.k) * doubt[:, None]
    return siding_with(final.labels, sp.csr_array(moved))


def _keeping_all(start: Labels, membership: sp.csr_array) -> sp.csr_array:
    """Give each community that is no node's likeliest its first members back, with just over half their membership."""
    labels, restored = likeliest(membership), np.zeros(len(start), bool)
    while (lost := np.bincount(labels, minlength=membership.shape[1]) == 0).any():
        restored |= lost[start]
        labels = np.where(restored, start, labels)
    share = np.where(restored, 0.501, 0)[:, None]
    return sp.csr_array(membership * (1 - share) + indicator(start) * share) if restored.any() else membership

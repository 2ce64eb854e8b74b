"""What the communities rest on: the block model where it fits, and otherwise the consensus of several readings."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.sampler import Posterior, Sampler
from gcfm.blockmodel.structure import Evidence, chance_components, strongest_evidence
from gcfm.clustering import k_means
from gcfm.clustering.groups import Labels, compact, effective_number, intersect
from gcfm.core.memberships import indicator
from gcfm.methods import Options
from gcfm.model.learner import Learner
from gcfm.model.search.consensus import Consensus
from gcfm.model.search.constraints import Fixed
from gcfm.model.search.contrast import Contrast
from gcfm.model.search.number import exactly
from gcfm.model.search.readings import Reading, read, resolutions


@dataclass(frozen=True, eq=False)
class Choice:
    """Where the last round starts.

    Attributes
    ----------
    supported
        How many communities the evidence itself gives. None if they come from the readings.
    votes
        Nodes x communities: the target of self-training. None if the block model's posterior is to be that.
    split_off
        For each node, the share of the readings that part it from the bulk of its community.
    contrast
        That of the labels, if it was measured.
    """

    labels: Labels
    evidence: Evidence
    supported: int | None = None
    votes: sp.csr_array | None = None
    split_off: NDArray[np.float64] | None = None
    contrast: Contrast | None = None


def choose(
    finest: Posterior,
    product: Labels | None,
    fixed: Fixed,
    learner: Learner,
    sampler: Sampler,
    rule: type[Consensus],
    options: Options,
) -> Choice:
    """As many communities as the options call for, or else as the evidence does."""
    graph, k, contrast = learner.graph, options.n_communities, None
    evidence, labels = (
        strongest_evidence(finest.labels, learner.encoding, sampler) if product is None else (Evidence.LAYERS, product)
    )
    settled = evidence in (Evidence.LAYERS, Evidence.COMPONENTS) or (evidence is Evidence.NONE and not k) or k == 1
    if evidence is Evidence.BLOCKS and sampler.fits(finest):
        # A lattice or a tree has no triangles to give it away. The model is then sure of blocks that easily come apart.
        contrast = Contrast.of(graph, labels, learner.z, sampler.fit(finest).layer_weights)
        settled |= (
            contrast.inside < tuning.LOOSE or finest.membership.max(1).mean() < tuning.SURE or sampler.indirect(finest)
        )
    chance = chance_components(graph)[graph.component] if k else False

    def meeting_demands(start: Labels) -> Labels:
        if k is None:
            return fixed.follow(start, finest, learner.z)
        # Components that may be chance use up none of the k. They start in the largest community.
        start = fixed.follow(compact(np.where(chance, np.bincount(start).argmax(), start)), finest, learner.z, k)
        weights = sampler.fit(start).layer_weights if contrast and settled else learner.fused_weights
        return exactly(k, options.min_size or 1, start, fixed, learner.z, weights, sampler)

    if settled and options.resolution is None:
        met = meeting_demands(labels)
        # The edges' votes alone hold only the borders that the block model drew, and those that no edge crosses.
        drawn = evidence is Evidence.BLOCKS or (evidence is Evidence.COMPONENTS and graph.sign.min() > 0)
        held = drawn and intersect(*np.delete([labels, met], fixed.nodes, 1)).max(initial=0) <= labels.max()
        same = np.array_equal(labels, met)
        return Choice(
            met, evidence, labels.max() + 1, None if held else indicator(met), None, contrast if same else None
        )

    readings = trained_readings(learner, max(effective_number(finest.labels), k or 0), options)
    return by_consensus(rule(readings, learner.z, learner.rng), evidence, meeting_demands, fixed, learner, options)


def trained_readings(learner: Learner, top: float, options: Options, first: float | None = None) -> list[Reading]:
    """Train the network, and read the graph from the resolution `top` down, or at the one that the options give."""
    options.report("Training the auto-encoders", 0.6)
    learner.pretrain()
    options.report("Comparing readings", 0.7)
    if options.resolution is None:
        return read(learner, resolutions(top), first)
    return read(learner, np.full(2, options.resolution))[1:]


def by_consensus(
    consensus: Consensus,
    evidence: Evidence,
    meeting_demands: Callable[[Labels], Labels],
    fixed: Fixed,
    learner: Learner,
    options: Options,
) -> Choice:
    """The reading that agrees best with all, after each has been brought to meet the demands, if there are any."""
    k, candidates = options.n_communities, None
    if k or len(fixed.nodes):
        starts = consensus.typical + ([k_means.best(learner.z, k, learner.rng)] if k else [])
        candidates = [meeting_demands(start) for start in starts]
    labels, votes, split_off = consensus.answer(candidates)
    return Choice(labels, evidence, None, votes, split_off)

"""The search on joined views: the consensus of the readings, parted at valleys, and settled by the views' mixture."""

from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.special import softmax

from gcfm import tuning
from gcfm.blockmodel.sampler import Posterior, Sampler
from gcfm.blockmodel.structure import Evidence
from gcfm.clustering import valleys
from gcfm.clustering.groups import Labels
from gcfm.clustering.mixture import Mixture
from gcfm.core.memberships import indicator, likeliest
from gcfm.methods import Options
from gcfm.model.learner import Learner
from gcfm.model.multiview.joint_space import Joint
from gcfm.model.multiview.weighing import ViewConsensus
from gcfm.model.search.choice import Choice, by_consensus, trained_readings
from gcfm.model.search.consensus import Consensus
from gcfm.model.search.constraints import Fixed
from gcfm.model.search.last_round import likeliest_few
from gcfm.model.search.number import exactly
from gcfm.model.search.pipeline import Communities, concluded

_NONE = "No clusters: no view can be told from noise with independent columns."


def find_clusters(joint: Joint, learner: Learner, rule: type[Consensus], fixed: Fixed, options: Options) -> Communities:
    """Exactly as many clusters as the options give, or as many as the readings agree on and the valleys add."""
    k, evidence = options.n_communities, Evidence.VIEWS if joint.structured else Evidence.NONE
    sampler = Sampler(learner.graph, learner.encoding.layer_weights, learner.encoding.conflicting, learner.rng)
    sampler.affinities = False
    if k == 1 or not (joint.structured or k or options.resolution or len(fixed.nodes)):
        final = finest = Posterior.certain(np.zeros(len(joint.nodes), np.int32))
        choice = Choice(final.labels, evidence)
    else:
        # Among neighbours, single moves make groups of only a few samples, which leaves nearly all the links.
        top = max(tuning.FINEST_RESOLUTION, k or 0)
        readings = trained_readings(learner, top, options, first=tuning.FINER * top)
        given = readings, learner.z, learner.rng
        consensus = ViewConsensus(*given, joint.points) if rule is Consensus else rule(*given)
        finest = Posterior.certain(consensus.typical[0])

        def meeting_demands(start: Labels) -> Labels:
            start, least = fixed.follow(start, finest, learner.z, k), options.min_size or 1
            return exactly(k, least, start, fixed, learner.z, learner.fused_weights, sampler) if k else start

        choice = _parted(consensus, joint, evidence)
        if len(fixed.nodes) or k not in (None, choice.labels.max() + 1):
            choice = by_consensus(consensus, evidence, meeting_demands, fixed, learner, options)
        options.report("Self-training", 0.85)
        final = _settled(choice, joint, learner, fixed)
        learner.self_train(final.membership)
    found = concluded(choice, final, finest, learner, sampler, fixed, options)
    forced = " These are the best that meet the options." * bool(found.labels.any())
    return found if joint.structured else replace(found, verdict=_NONE + forced)


def _parted(consensus: Consensus, joint: Joint, evidence: Evidence) -> Choice:
    """The consensus, with each cluster parted where the groups of a finer reading have a valley between them.

    A rare type weighs too little in a whole partition to sway the consensus.
    """
    start, votes, split_off = consensus.answer()
    points, complete = Mixture(joint.views, indicator(start)).whitened(), joint.uncertainty == 0
    labels, apart = start, tuning.SET_APART * valleys.spacing(points, start)
    for reading in consensus.typical[::-1]:
        if reading.max() > start.max():
            labels = valleys.parted(points, labels, reading, complete, tuning.SIGNIFICANT - 1, apart)
    stayed = labels == start
    votes = votes @ indicator(np.arange(votes.shape[1]), labels.max() + 1)
    votes = sp.csr_array(votes * stayed[:, None] + indicator(labels) * ~stayed[:, None])
    return Choice(labels, evidence, None, votes, split_off * stayed)


def _settled(choice: Choice, joint: Joint, learner: Learner, fixed: Fixed) -> Posterior:
    """A few rounds of EM for the views' mixture, from the choice.

    Where the mixture predicts the choice as surely as it claims to, its posterior is the answer. As far as it has to be
    tempered, a sample's neighbours and the votes of the readings take its place.
    """
    membership, graph = indicator(choice.labels), learner.graph
    (n, k), links = membership.shape, graph.flatten(np.array([[1.0], [0.0]]))
    beta = Mixture(joint.views, membership).inverse_temperature(learner.rng)

    def updated(membership: sp.csr_array) -> sp.csr_array:
        mixture = Mixture(joint.views, membership)

        def log_odds(rows: NDArray) -> NDArray:
            near = (links[rows] @ membership).toarray() / graph.copy_degree[rows, None]
            by_views = mixture.log_odds(rows) + mixture.log_size
            return beta * by_views + (1 - beta) * tuning.NEIGHBOUR_VOTES * np.log(near + tuning.FEW)

        cluster, odds = likeliest_few(log_odds, np.arange(n), k)
        cluster[fixed.nodes, 0], odds[fixed.nodes, 1:] = choice.labels[fixed.nodes], -np.inf
        shares = softmax(odds, axis=1).astype(np.float32)
        shares[shares < 1e-7] = 0
        found = sp.csr_array((shares.ravel(), cluster.ravel(), np.arange(0, odds.size + 1, odds.shape[1])), (n, k))
        found.eliminate_zeros()
        return found

    for _ in range(tuning.ROUNDS):
        membership = updated(membership)
    share = np.full((n, 1), tuning.VOTES_SHARE * (1 - beta))
    share[fixed.nodes] = 0
    mixed = sp.csr_array(membership * (1 - share) + (0 if choice.votes is None else choice.votes * share))
    return Posterior(likeliest(mixed), mixed, membership)

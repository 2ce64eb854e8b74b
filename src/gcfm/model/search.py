"""Self-training from end to end, and the choice of the number of communities.

The embedding proposes groups and splits. The target weighs them against the edges, and trains the embedding in turn.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.model import centres, tuning
from gcfm.model.graph import Graph
from gcfm.model.learner import Learner
from gcfm.model.partition import Labels, compact, indicator, members, roots
from gcfm.model.target.evidence import Rivals, merge_unsupported
from gcfm.model.target.ladder import Ladder
from gcfm.model.target.sampler import Sampler, Target
from gcfm.options import Progress
from gcfm.result import likeliest


@dataclass(frozen=True, eq=False)
class Communities:
    membership: sp.csr_array
    layer_weights: NDArray[np.float64]
    has_structure: bool
    verdict: str


def find_communities(learner: Learner, k: int | None, report: Progress) -> Communities:
    """Exactly k communities, or as many as the evidence supports."""
    graph = learner.graph
    sampler = Sampler(graph, learner.encoding.layer_weights, learner.encoding.contrary, learner.rng)
    finest = _finest(learner, sampler, report)
    subdivided = finest.k > graph.component.max() + 1
    crumbs = _crumbs(graph)
    in_pieces = np.count_nonzero(~crumbs) > 1
    has_structure = subdivided or in_pieces or learner.encoding.significant

    report("Choosing the communities", 0.8)
    unsupported = np.zeros(graph.n_nodes, bool)
    if k is not None:
        # Crumbs use up none of the k. They start in the largest community.
        supported = compact(np.where(crumbs[graph.component], np.bincount(finest.labels).argmax(), finest.labels))
        labels, unsupported = _exactly(k, supported, learner, sampler)
        offset = np.int32(graph.n_nodes)  # components that now share a community are one region
        sampler.region = roots(2 * graph.n_nodes, graph.component, labels + offset)[graph.component]
        verdict = "The number of communities was given."
        if not has_structure:
            verdict = "No community structure: the number of communities was given, but the edges do not support them."
        elif k > supported.max() + 1:
            verdict = f"The number of communities was given. The edges support no more than {supported.max() + 1:,}."
    elif subdivided:
        labels, verdict = _best_level(finest, sampler)
    elif in_pieces:
        labels, verdict = finest.labels, "The communities are the network's connected components."
    elif has_structure:
        seeds = centres.k_means(learner.z, max(2, learner.encoding.directions_above(tuning.SIGNIFICANT - 1) + 1))
        labels = _within_components(np.where(crumbs[graph.component], 0, seeds), graph)
        unsupported[:] = True
        verdict = "The structure is weak: the communities predict hidden edges, but their borders are uncertain."
    else:
        labels = np.zeros(graph.n_nodes, np.int32)
        verdict = "No community structure: no grouping explains the edges better than the nodes' degrees do."

    if not labels.any():
        return Communities(indicator(labels), np.ones(graph.n_layers), has_structure, verdict)
    report("Self-training", 0.85)
    target = _polish(labels, unsupported, learner, sampler)
    membership = target.membership if k is None else _with_all(target.membership, _anchors(labels, learner))
    return Communities(membership, sampler.fit(target.labels).layer_weights, has_structure, verdict)


def _finest(learner: Learner, sampler: Sampler, report: Progress) -> Target:
    """The most communities that the block model supports: split all of them and merge back, until none are gained."""
    graph = learner.graph
    report("Self-training", 0.4)
    informative = learner.encoding.directions_above(2)
    seeds = centres.k_means(learner.z, min(graph.n_nodes // 3, 2 * informative + 4))
    target = _settle(_within_components(seeds, graph), sampler)
    if target.k > 1:
        learner.self_train(target.membership)
    # When every dimension is in use, or most splits have held, many communities are still to come: split into four.
    hurry, to_go = informative == learner.model.width, 0.3
    while True:
        report("Splitting and merging", 0.8 - to_go)
        halves = centres.split(learner.z, target.labels)
        proposed = centres.split(learner.z, halves) if hurry and 8 * halves.max() < graph.n_nodes else halves
        before, target = target.k, _settle(proposed, sampler)
        if target.k - before <= tuning.SETTLED * max(before - graph.component.max(), 0):
            break
        hurry, to_go = target.k > 0.8 * proposed.max(), to_go * 0.6
    # Where edges cluster beyond what the blocks explain, ties fit that clustering, and would justify any split.
    if sampler.triangles(target.labels) > tuning.FEW_TRIANGLES:
        sampler.ties = False
        target = _settle(target.labels, sampler)
    # The search has tried many splits. If no hidden edges speak for the outcome, it must win again, and clearly.
    if not learner.encoding.significant:
        target = merge_unsupported(
            sampler.draw(target.labels, tuning.SEARCH_EFFORT), sampler, surcharge=tuning.DECISIVE
        )
    return target


def _settle(labels: Labels, sampler: Sampler) -> Target:
    """Let nodes move and unsupported communities merge, in turn, until few communities go."""
    while True:
        drawn = sampler.draw(labels, tuning.SEARCH_EFFORT)
        target = merge_unsupported(drawn, sampler)
        if not sampler.unmute(target.labels) and target.k >= (1 - tuning.SETTLED) * drawn.k:
            return target
        labels = target.labels


def _best_level(finest: Target, sampler: Sampler) -> tuple[Labels, str]:
    """The finest partition if its communities stand apart; otherwise the level of highest modularity above it.

    A block model also cuts a continuum, such as a nearest-neighbour graph, into pieces. Those leave triangles
    unexplained. A triangle that crosses a border does so twice, so t of them per edge make the evidence for the border
    1 + t times weaker than it looks.
    """
    rates, triangles = sampler.fit(finest.labels), sampler.triangles(finest.labels)
    margin = Rivals.weigh(finest, rates, sampler.split_sharpness).typical_margin(finest)
    if margin >= 1 + tuning.CLEAR_OF_TRIANGLES * triangles:
        labels = merge_unsupported(finest, sampler, 1 + triangles).labels
        return labels, "Each community stands apart from its neighbours, and no further split is supported."
    labels = Ladder(rates).at_resolution(1)[finest.labels]
    if labels.max() == sampler.region.max():  # modularity would undo every border that the evidence supports
        labels = finest.labels
    return labels, "The communities are the level of highest modularity. Finer groups exist, but blend into each other."


def _exactly(k: int, labels: Labels, learner: Learner, sampler: Sampler) -> tuple[Labels, NDArray[np.bool_]]:
    """k groups, and the nodes whose group had to be split without support from the edges."""
    z = learner.z
    if k > labels.max() + 1:
        split = centres.split_to(z, labels if labels.any() else centres.k_means(z, k), k)
        return split, np.isin(labels, labels[split != labels])
    labels = Ladder(sampler.fit(labels)).with_groups(k)[labels]
    largest = np.argsort(-np.bincount(labels), kind="stable")[:k]
    means = centres.means(z, labels)
    into = centres.nearest(means, means[largest.tolist()])
    into[largest] = np.arange(k)
    return into[labels], np.zeros(len(labels), bool)


def _polish(labels: Labels, unsupported: NDArray[np.bool_], learner: Learner, sampler: Sampler) -> Target:
    """The last round of self-training. The less the edges' votes can be trusted, the more the network's q decides."""
    triangles = sampler.triangles(labels)
    learner.self_train(
        indicator(labels) if unsupported.any() else sampler.draw(labels, tuning.SEARCH_EFFORT).membership
    )
    sampler.trust = 1 / (1 + triangles)
    say = np.maximum(unsupported * tuning.UNSUPPORTED_SAY, 1 - sampler.trust).astype(np.float32)
    if not say.any():
        return sampler.draw(labels, tuning.FINAL_EFFORT)
    community, log_odds = learner.soft_assignment()
    return sampler.draw(labels, tuning.FINAL_EFFORT, (community, log_odds * say[:, None]))


def _anchors(labels: Labels, learner: Learner) -> NDArray[np.intp]:
    """The node nearest to the centre of each group."""
    z = learner.z.cpu().numpy()
    distance = np.square(z - centres.means(learner.z, labels).cpu().numpy()[labels]).sum(1)
    return np.lexsort((distance, labels))[members(labels, labels.max() + 1)[1][:-1]]


def _with_all(membership: sp.csr_array, anchors: NDArray[np.intp]) -> sp.csr_array:
    """Give each community that is no node's likeliest its anchor node, so that there are exactly as many as asked."""
    labels, pinned = likeliest(membership), np.zeros(membership.shape[0], bool)
    while len(empty := np.flatnonzero(np.bincount(labels, minlength=len(anchors)) == 0)):
        labels[anchors[empty]], pinned[anchors[empty]] = empty, True
    return sp.csr_array(membership * ~pinned[:, None] + indicator(labels, len(anchors)) * pinned[:, None])


def _within_components(labels: Labels, graph: Graph) -> Labels:
    return np.unique(graph.component.astype(np.int64) << 32 | labels, return_inverse=True)[1].astype(np.int32)


def _crumbs(graph: Graph) -> NDArray[np.bool_]:
    """For each component, whether it is of the kind that a sparse random network sheds beside its giant one."""
    nodes = np.bincount(graph.component)
    if len(nodes) == 1:
        return np.zeros(1, bool)
    edges = np.bincount(graph.component[np.unique(graph.edges.pair) >> 32])
    sheds = edges.max() > edges.sum() / 2 and edges.sum() < graph.n_nodes * np.log(graph.n_nodes)
    return sheds & (edges <= nodes) & (edges < tuning.CRUMB * edges.sum())

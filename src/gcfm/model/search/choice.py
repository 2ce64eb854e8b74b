"""The number of communities: chosen from the evidence, or exactly as given."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike, NDArray
from torch import Tensor

from gcfm.compute.partition import Labels, compact, indicator, intersect
from gcfm.model import centres, tuning
from gcfm.model.graph import Graph
from gcfm.model.learner import Learner
from gcfm.model.search.constraints import Fixed, filled
from gcfm.model.target.blocks import Blocks
from gcfm.model.target.evidence import Rivals, merge_blended, merge_unsupported, naming_cost
from gcfm.model.target.ladder import Ladder
from gcfm.model.target.sampler import Sampler, Target


@dataclass(frozen=True, eq=False)
class Choice:
    """Where the last round of self-training starts.

    Attributes
    ----------
    verdict
        How the groups came about, for the user.
    unsupported
        Whether a node's group has a border that the edges' votes alone would not hold: for each node, or for all.
    """

    labels: Labels
    verdict: str
    unsupported: NDArray[np.bool_] | bool = False
    has_structure: bool = True


def choose(finest: Target, learner: Learner, sampler: Sampler) -> Choice:
    """Take the strongest kind of evidence that there is: blocks, components, hidden edges, or triangles."""
    graph, encoding = learner.graph, learner.encoding
    if divided(graph.component, finest.labels).any():
        level = _best_level(finest, sampler)
        if divided(graph.component, level.labels).any():
            return level
    friends = graph if graph.sign.min() > 0 else Graph(graph.edges[graph.sign[graph.edges.layer] > 0])
    if np.count_nonzero(~_crumbs(friends)) > 1:
        held = "network's connected components" if friends is graph else "groups that positive edges connect"
        return Choice(friends.component, f"The communities are the {held}.", unsupported=friends is not graph)

    one, crumbs = np.zeros(graph.n_nodes, np.int32), _crumbs(graph)
    if encoding.significant:
        seeds = centres.k_means(learner.z, max(2, encoding.directions_above(tuning.SIGNIFICANT - 1) + 1))
        labels = intersect(graph.component, np.where(crumbs[graph.component], 0, seeds))
        why = "the communities predict hidden edges, but their borders are uncertain"
    elif sampler.dispersion.clustered(sampler.fit(one)):
        ladder, places = _from_single_nodes(learner)
        labels = ladder.at_resolution(1)[places]
        why = "there are more triangles than by chance, so the nodes are grouped by modularity"
    else:
        labels, why = one, ""
    if labels.any():
        return Choice(labels, f"The evidence is weak: {why}.", unsupported=True)
    verdict = "No community structure: no grouping explains the edges better than the nodes' degrees do."
    return Choice(one, verdict, has_structure=False)


def at_resolution(resolution: float, finest: Target, learner: Learner, sampler: Sampler, has_structure: bool) -> Choice:
    """The level of highest modularity at this resolution, which may lie below the finest that the edges support."""
    labels, weights = finest.labels, learner.encoding.layer_weights
    weights = sampler.fit(labels).layer_weights if finest.k > 1 else weights
    while True:
        halves, parent = _halves(labels, learner.z)
        ladder = Ladder(Blocks.count(learner.graph, halves), weights, parent)
        before, labels = labels.max(), ladder.at_resolution(resolution)[halves]
        if labels.max() == before:
            break
    labels = Ladder(Blocks.count(learner.graph, labels), weights).at_resolution(resolution)[labels]
    verdict = f"The communities are the level of highest modularity at resolution {resolution:g}."
    verdict = verdict if has_structure else f"No community structure. {verdict}"
    return Choice(labels, verdict, divided(finest.labels, labels), has_structure)


def _halves(labels: Labels, z: Tensor) -> tuple[Labels, Labels]:
    """Each group bisected in the embedding, and each half's group in rising order."""
    halves = intersect(labels, centres.split(z, labels))
    return halves, _parents(halves, labels)


def _parents(parts: Labels, labels: Labels) -> Labels:
    parent = np.empty(parts.max() + 1, np.int32)
    parent[parts] = labels
    return parent


def exactly(k: int, least: int, finest: Target, fixed: Fixed, learner: Learner, sampler: Sampler) -> Choice:
    """k groups, with a different one for each class of fixed nodes."""
    choice = _k_groups(k, least, finest, fixed, learner, sampler)
    return replace(choice, labels=filled(fixed.settle(choice.labels), k, 1, fixed, learner.z))


def _k_groups(k: int, least: int, finest: Target, fixed: Fixed, learner: Learner, sampler: Sampler) -> Choice:
    """k groups: the supported ones joined along the ladder, or split further in the embedding."""
    graph, z = learner.graph, learner.z
    # Crumbs use up none of the k. They start in the largest community.
    labels = compact(np.where(_crumbs(graph)[graph.component], np.bincount(finest.labels).argmax(), finest.labels))
    supported, verdict = labels.max() + 1, "The number of communities was given"
    has_structure = bool(supported > 1) or choose(finest, learner, sampler).has_structure
    if not has_structure:
        verdict = f"No community structure. {verdict}"

    groups = fixed.follow(labels, finest, z, fewest=k)
    if k <= groups.max() + 1:
        ladder = _from_groups(groups, sampler)
        ladder.keep_apart(groups[fixed.nodes])
        groups = _largest(k, ladder.with_groups(k, least)[groups], z, fixed.nodes)
        unsupported = divided(labels, groups, fixed) if k > supported else False
        return Choice(groups, f"{verdict}.", unsupported, has_structure)
    if groups.any():
        groups = _split_to(k, groups, z, sampler)
        verdict = f"{verdict}. The edges support no more than {supported:,}."
        return Choice(groups, verdict, divided(labels, groups, fixed), has_structure)
    # Hiding edges cuts a path or a tree apart, so the embedding is not always the better guide.
    ladder, places = _from_single_nodes(learner, k)
    options = centres.best_k_means(z, k, learner.rng), _largest(k, ladder.with_groups(k)[places], z)
    groups = max(options, key=lambda option: Blocks.count(graph, option).surplus(learner.encoding.layer_weights))
    return Choice(groups, f"{verdict}; the edges give little support to the borders.", True, has_structure)


def _best_level(finest: Target, sampler: Sampler) -> Choice:
    """The finest partition or a broad one near the highest modularity, whichever stands apart more clearly.

    A block model also cuts a continuum, such as a nearest-neighbour graph, into pieces. Those leave triangles
    unexplained. A triangle that crosses a border does so twice, so t of them per edge make the evidence for the border
    1 + t times weaker than it looks. Both levels are judged after that discount.
    """
    triangles = sampler.triangles(finest)
    margin = Rivals.weigh(finest, sampler).typical_margin(finest)
    clear = max(1 + tuning.CLEAR_OF_TRIANGLES * triangles, tuning.NARROW if triangles > tuning.FEW_TRIANGLES else 1)
    if margin < clear:
        broad = sampler.draw(_from_groups(finest, sampler).at_resolution(1)[finest.labels], tuning.CONFIRM_EFFORT)
        needed = 1 + sampler.triangles(broad)
        broad = merge_blended(broad, sampler, needed)
        fine = margin / (1 + triangles)
        if broad.k > 1 and fine < max(tuning.NEARLY, Rivals.weigh(broad, sampler).typical_margin(broad) / needed):
            verdict = "These are the broad communities that stand apart. Finer groups exist, but blend into each other."
            return Choice(broad.labels, verdict)
        verdict = "The communities are small, and their borders uncertain. No broader ones are clearer."
        return Choice(finest.labels, verdict)
    labels = merge_unsupported(finest, sampler, needed=1 + triangles).labels
    if margin < tuning.NARROW:
        return Choice(
            labels, "The edges support each border, but narrowly. Another seed may draw some of them elsewhere."
        )
    return Choice(labels, "Each community stands apart from its neighbours, and no further split is supported.")


def _split_to(k: int, labels: Labels, z: Tensor, sampler: Sampler) -> Labels:
    """Make the splits that come closest to being supported, until there are k groups."""
    while (missing := k - labels.max() - 1) > 0:
        halves = centres.split(z, labels)
        parent = _parents(halves, labels)
        new = np.arange(labels.max() + 1, len(parent))
        pairs, rates = np.column_stack([parent[new], new]), sampler.fit(halves)
        merit = rates.separation(pairs, sampler.split_sharpness) / naming_cost(rates.blocks.size[pairs])
        kept = new[np.argsort(-merit, kind="stable")[:missing]]
        parent[kept] = kept
        labels = compact(parent[halves])
    return labels


def _crumbs(graph: Graph) -> NDArray[np.bool_]:
    """For each component, whether it is of the kind that a sparse random network sheds beside its giant one."""
    nodes = np.bincount(graph.component)
    if len(nodes) == 1:
        return np.zeros(1, bool)
    pairs = np.sort(graph.edges.pair)  # many times as fast as np.unique, which hashes
    edges = np.bincount(graph.component[pairs[np.diff(pairs, prepend=-1) > 0] >> 32], minlength=len(nodes))
    sheds = edges.max() > edges.sum() / 2 and edges.sum() < graph.n_nodes * np.log(graph.n_nodes)
    return (edges == 0) | (sheds & (edges <= nodes) & (edges < tuning.CRUMB * edges.sum()))


def _from_groups(groups: Labels | Target, sampler: Sampler) -> Ladder:
    rates = sampler.fit(groups)
    return Ladder(rates.blocks, rates.layer_weights)


def _from_single_nodes(learner: Learner, k: int = 1) -> tuple[Ladder, Labels]:
    """The ladder above single nodes, and each node's place on it. Beyond a limit, near ones in Z share a place."""
    graph = learner.graph
    places = np.arange(graph.n_nodes, dtype=np.int32)
    if graph.n_nodes > (most := max(k, tuning.MOST_PLACES)):
        places = intersect(graph.component, centres.split_to(learner.z, np.zeros_like(places), most))
    return Ladder(Blocks.count(graph, places), learner.encoding.layer_weights), places


def divided(before: Labels, after: Labels, fixed: Fixed | None = None) -> NDArray[np.bool_]:
    """For each node, whether the free nodes of its group `before` are in several groups `after`."""
    free = np.ones(len(before), bool)
    if fixed:
        free[fixed.nodes] = False
    one = np.zeros(before.max() + 1, after.dtype)
    one[before[free]] = after[free]
    return np.bincount(before[free], one[before[free]] != after[free], len(one))[before] > 0


def _largest(k: int, labels: Labels, z: Tensor, kept: ArrayLike = ()) -> Labels:
    """The k largest groups, those of the `kept` nodes first. Each other joins the nearest in the embedding."""
    size = np.bincount(labels)
    size[labels[np.asarray(kept, np.intp)]] = len(labels)
    largest = np.argsort(-size, kind="stable")[:k]
    means = centres.means(z, indicator(labels))
    into = centres.nearest(means, means[largest.tolist()])
    into[largest] = np.arange(k)
    return into[labels]

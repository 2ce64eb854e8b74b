"""The finest partition that the edges support. The embedding proposes groups and splits; the target weighs them."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from gcfm.common.progress import Progress
from gcfm.compute.partition import Labels, intersect
from gcfm.model import centres, tuning
from gcfm.model.learner import Learner
from gcfm.model.target.evidence import Rivals, merge_unsupported
from gcfm.model.target.sampler import Sampler, Target


def grow(learner: Learner, sampler: Sampler, report: Progress) -> Target:
    """Start from k-means, then split every community and merge back what does not hold, until none are gained."""
    graph = learner.graph
    informative = learner.encoding.directions_above(2)
    n_seeds = max(2 * informative + 4, min(tuning.LEAST_SEEDS, graph.n_nodes // 16))
    crowded = informative == learner.model.width  # every dimension is in use, so there are more communities than that
    n_seeds = max(n_seeds, crowded * int(graph.n_nodes**0.5))
    seeds = centres.k_means(learner.z, min(n_seeds, graph.n_nodes // 3))
    first = target = _settle(intersect(graph.component, seeds), sampler)
    if target.k > 1:
        learner.self_train(target.membership)

    # When most of the seeds or of the splits have held, many communities are still to come: split into four.
    hurry, triangles, to_go, done = crowded and target.k > tuning.MOSTLY * n_seeds, np.inf, 0.3, False
    untried = np.ones(graph.n_nodes, bool)
    while not done:
        report("Splitting and merging", 0.8 - to_go)
        proposed = centres.split(learner.z, target.labels, among=untried)
        if hurry and 8 * proposed.max() < graph.n_nodes:
            proposed = centres.split(learner.z, proposed, among=untried)
        earlier, target = target, _settle(proposed, sampler, target.k)
        before, untried = earlier.k, _changed(earlier.labels, target.labels)
        done = target.k - before <= tuning.SETTLED * max(before - graph.component.max(), 0)
        hurry, to_go = target.k - before > tuning.MOSTLY * (proposed.max() + 1 - before), to_go * 0.6

        # Layers that are unions of cliques also see communities as one, so ties would cut them up without end. They
        # give themselves away by triangles that splitting does not explain.
        if sampler.ties and sampler.fit(target).tied_share()[0] > tuning.FEW_TIES:
            unexplained, triangles = triangles, sampler.triangles(target)
            if triangles > tuning.FEW_TRIANGLES and (done or triangles > unexplained / 2):
                sampler.ties = False
                hurry = done = False
                target, untried[:] = _settle(first, sampler), True

    return _confirm(target, sampler, surcharge=0 if learner.encoding.significant else tuning.DECISIVE)


def _changed(before: Labels, after: Labels) -> NDArray[np.bool_]:
    """For each node, whether its community is a new one. Splitting the same nodes again would only fail again."""
    both = intersect(before, after)
    shared = np.bincount(both)[both]
    same = shared > tuning.SAME * np.maximum(np.bincount(before)[before], np.bincount(after)[after])
    return (np.bincount(after, same) == 0)[after]


def _confirm(target: Target, sampler: Sampler, surcharge: float) -> Target:
    """Give narrow margins a longer look. The halves of a needless split can pass while one is still eating the other.

    Many splits were tried, so with no hidden edges to speak for them they must also pay a `surcharge`.
    """
    while (Rivals.weigh(target, sampler, surcharge).margin < tuning.NARROW).any():
        drawn = sampler.draw(sampler.draw(target, tuning.CONFIRM_EFFORT), tuning.SEARCH_EFFORT)
        before, target = target.k, merge_unsupported(drawn, sampler, surcharge=surcharge)
        if target.k >= (1 - tuning.SETTLED) * before:
            break
    return target


def _settle(start: Labels | Target, sampler: Sampler, had: int = 0) -> Target:
    """Let nodes move and unsupported communities merge, in turn, until few go or as many are left as it `had`."""
    while True:
        drawn = sampler.draw(start, tuning.SEARCH_EFFORT)
        target = merge_unsupported(drawn, sampler)
        if not sampler.reconsider(target) and (target.k >= (1 - tuning.SETTLED) * drawn.k or target.k == had):
            return target
        start = target

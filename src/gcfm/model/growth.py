"""The finest partition that the edges support. The embedding proposes groups and splits; the target weighs them."""

from __future__ import annotations

import numpy as np

from gcfm.model import centres, tuning
from gcfm.model.learner import Learner
from gcfm.model.target.evidence import Rivals, merge_unsupported
from gcfm.model.target.sampler import Sampler, Target
from gcfm.options import Progress
from gcfm.partition import Labels, intersect


def grow(learner: Learner, sampler: Sampler, report: Progress) -> Target:
    """Start from k-means, then split every community and merge back what does not hold, until none are gained."""
    graph = learner.graph
    informative = learner.encoding.directions_above(2)
    n_seeds = max(2 * informative + 4, min(tuning.LEAST_SEEDS, graph.n_nodes // 16))
    seeds = centres.k_means(learner.z, min(n_seeds, graph.n_nodes // 3))
    first = target = _settle(intersect(graph.component, seeds), sampler)
    if target.k > 1:
        learner.self_train(target.membership)

    # When every dimension is in use, or most splits have held, many communities are still to come: split into four.
    hurry, triangles, to_go, done = informative == learner.model.width, np.inf, 0.3, False
    while not done:
        report("Splitting and merging", 0.8 - to_go)
        halves = centres.split(learner.z, target.labels)
        proposed = centres.split(learner.z, halves) if hurry and 8 * halves.max() < graph.n_nodes else halves
        before, target = target.k, _settle(proposed, sampler, target.k)
        done = target.k - before <= tuning.SETTLED * (before - graph.component.max())
        hurry, to_go = target.k > 0.8 * proposed.max(), to_go * 0.6

        # Layers that are unions of cliques also see communities as one, so ties would cut them up without end. They
        # give themselves away by triangles that splitting does not explain.
        if sampler.ties and sampler.fit(target).tied_share()[0] > tuning.FEW_TIES:
            earlier, triangles = triangles, sampler.triangles(target)
            if triangles > tuning.FEW_TRIANGLES and (done or triangles > earlier / 2):
                sampler.ties = False
                hurry = done = False
                target = _settle(first, sampler)

    return _confirm(target, sampler, surcharge=0 if learner.encoding.significant else tuning.DECISIVE)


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

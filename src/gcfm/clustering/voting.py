"""From several partitions to one. In each, groups are numbered from 0, and -1 is no group."""

from collections.abc import Sequence

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.clustering.groups import Labels, members
from gcfm.core.memberships import indicator, largest

# Only this many runs propose groups, so that the cost stays linear in the runs. All of them judge and vote.
_PROPOSERS = 16
_ROUNDS = 5


def ballots(labels: NDArray, k: int) -> sp.csr_array:
    """The 0/1 matrix of items x groups, in which an item with no group has an empty row."""
    return indicator(labels + 1, k + 1)[:, 1:].astype(np.float64)


def choices(votes: sp.csr_array) -> Labels:
    """Each row's largest column, or -1 if it is empty."""
    return largest(votes)[0].astype(np.int32)


def matches(run: Labels, groups: Labels) -> Labels:
    """For each group of a run, the one of `groups` with which it shares most nodes beyond chance.

    By plain counts, runs that agree on nothing would all vote for the largest group, and seem unanimous.
    """
    shared = _shared(run, groups)
    by_chance = np.repeat(shared.sum(1), np.diff(shared.indptr)) * shared.sum(0)[shared.indices] / max(shared.sum(), 1)
    shared.data -= (1 - 1e-9) * by_chance
    return choices(shared)


def translated(run: Labels, groups: Labels) -> Labels:
    """A run's labels in terms of `groups`."""
    return np.append(matches(run, groups), np.int32(-1))[run]


def best_overlaps(groups: Labels, run: Labels) -> NDArray[np.float64]:
    """For each of `groups`, its largest Jaccard index with a group of the run."""
    shared = _shared(groups, run)
    rows = np.repeat(_sizes(groups), np.diff(shared.indptr))
    shared.data /= rows + _sizes(run)[shared.indices] - shared.data
    return largest(shared)[1]


def most_typical(runs: Sequence[Labels]) -> Labels:
    """The run whose nodes lie in the groups that recur most."""
    return max(runs[:_PROPOSERS], key=lambda run: _recurrence(run, runs) @ _sizes(run))


def recurring(runs: Sequence[Labels]) -> Labels:
    """Groups from any run, taken in order of how well they recur, each unless half of its nodes are taken already.

    Unlike the best single run, this can be right in every part of a network where each run errs in some.
    """
    proposed: list[tuple[float, NDArray]] = []
    for run in runs[:_PROPOSERS]:
        order, start = members(run + 1, run.max() + 2)
        proposed += zip(
            _recurrence(run, runs).round(12).tolist(), np.split(order.astype(np.int32), start[1:-1])[1:], strict=True
        )
    groups, k = np.full(len(runs[0]), -1, np.int32), 0
    for _, nodes in sorted(proposed, key=lambda pair: -pair[0]):
        free = nodes[groups[nodes] < 0]
        if 2 * len(free) > len(nodes):
            groups[free], k = k, k + 1
    return groups


def settled(groups: Labels, runs: Sequence[Labels]) -> Labels:
    """Move each node to the group that most runs give it, until none moves. Groups keep their numbers, or empty."""
    k = groups.max() + 1
    for _ in range(_ROUNDS):
        votes = ballots(groups, k) / 2
        for run in runs:
            votes += ballots(translated(run, groups), k)
        before, groups = groups, choices(votes)
        if np.array_equal(before, groups):
            break
    return groups


def _recurrence(groups: Labels, runs: Sequence[Labels]) -> NDArray[np.float64]:
    return np.mean([best_overlaps(groups, run) for run in runs], axis=0)


def _shared(a: Labels, b: Labels) -> sp.csr_array:
    """How many nodes each group of one partition shares with each of another."""
    both = (a >= 0) & (b >= 0)
    return sp.csr_array((np.ones(both.sum()), (a[both], b[both])), shape=(a.max() + 1, b.max() + 1))


def _sizes(labels: Labels) -> NDArray[np.intp]:
    return np.bincount(labels + 1)[1:]

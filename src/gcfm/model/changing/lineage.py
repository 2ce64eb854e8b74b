"""Which community at one step goes on as which at the next, so that a number keeps its meaning."""

import heapq

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.copies import Copies
from gcfm.clustering.groups import Labels, compact, roots
from gcfm.core.memberships import largest


def lineages(copies: Copies, labels: Labels, k: int) -> Labels:
    """Steps x labels: a number that is the same for as long as a community goes on.

    One goes on as another if each shares more nodes with the other than with any third, and clearly more than by
    chance. A node that is silent counts for the community that it has on both sides of its silence.
    """
    n_steps = copies.n_steps
    a, b, step = labels[copies.later - 1], labels[copies.later], copies.step[copies.later].astype(np.intp)
    stayed = copies.spanning(copies.first[a == b], copies.stop[a == b], a[a == b], k).ravel()
    cell, moved = np.flatnonzero(stayed), a != b
    ends = np.append(cell, (step * k + a)[moved]) - k, np.append(cell, (step * k + b)[moved])
    flow = sp.csr_array((np.append(stayed[cell], np.ones(moved.sum())), ends), shape=(n_steps * k,) * 2)
    (onward, shared), back = largest(flow), largest(flow.T.tocsr())[0]
    first = np.flatnonzero((onward >= 0) & (back[onward] == np.arange(len(onward))))
    left, came = flow.sum(1), flow.sum(0)
    chance = left[first] * came[onward[first]] / left.reshape(-1, k).sum(1)[first // k]
    room = np.minimum(left[first], came[onward[first]]) - chance
    first = first[shared[first] - chance >= np.clip(2 * np.sqrt(chance), tuning.CONTINUES * room, tuning.MOSTLY * room)]
    return roots(n_steps * k, first.astype(np.int32), onward[first].astype(np.int32)).reshape(n_steps, k)


def relinked(copies: Copies, labels: Labels) -> Labels:
    """Labels that follow the `lineages`. One that has ended hands its number on, so that few numbers are in use."""
    lineage = compact(lineages(copies, labels, int(labels.max()) + 1)[copies.step, labels])
    born, ended = np.full(lineage.max() + 1, copies.n_steps), np.zeros(lineage.max() + 1, np.int32)
    until = copies.step.copy()
    until[copies.later - 1] = copies.step[copies.later]
    np.minimum.at(born, lineage, copies.step)
    np.maximum.at(ended, lineage, until)
    number, in_use = np.empty(len(born), np.int32), list[tuple[int, int]]()
    for at in np.argsort(born, kind="stable").tolist():
        number[at] = heapq.heappop(in_use)[1] if in_use and in_use[0][0] < born[at] else len(in_use)
        heapq.heappush(in_use, (ended[at], number[at]))
    return number[lineage]


def revived(copies: Copies, lineage: Labels) -> NDArray[np.int32]:
    """For each lineage, its own number; or that of one which had ended, if most members of either are in the other."""
    k = lineage.max() + 1
    born, ended, number = np.full(k, copies.n_steps), np.zeros(k, np.int32), np.arange(k, dtype=np.int32)
    np.minimum.at(born, lineage, copies.step)
    np.maximum.at(ended, lineage, copies.step)
    held = sp.csr_array((np.ones(len(lineage)), (lineage, copies.node))).sign()
    size, both = held.sum(1), (held @ held.T).tocoo()
    overlap = both.data / np.maximum(size[both.row], size[both.col])
    able = np.flatnonzero((overlap > 0.5) & (ended[both.row] < born[both.col]))
    for at in able[np.lexsort((-overlap[able], born[both.col[able]]))]:
        old, new = number[both.row[at]], both.col[at]
        if number[new] == new and ended[old] < born[new]:
            number[new], ended[old] = old, ended[new]
    return number

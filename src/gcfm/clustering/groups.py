"""Small operations on an assignment of nodes to groups."""

import numpy as np
from numpy.typing import NDArray

from gcfm.compute.parallel import kernel

Labels = NDArray[np.int32]


def compact(labels: NDArray) -> Labels:
    """Renumber from 0 without gaps, keeping the order."""
    return (np.cumsum(np.bincount(labels) > 0) - 1).astype(np.int32)[labels]


def intersect(a: NDArray, b: NDArray) -> Labels:
    """The partition in which two nodes are together if they are together in both."""
    return np.unique(a.astype(np.int64) << 32 | b, return_inverse=True)[1].astype(np.int32)


def parents(parts: Labels, labels: Labels) -> Labels:
    """The label that the members of each part share."""
    shared = np.empty(parts.max() + 1, np.int32)
    shared[parts] = labels
    return shared


def effective_number(labels: Labels) -> float:
    """The number of equal groups that would have the same entropy. Small groups hardly count."""
    share = np.bincount(labels)[labels] / len(labels)
    return float(np.exp(-np.log(share).mean()))


def members(labels: Labels, k: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """``order, start`` such that group c holds the nodes ``order[start[c]:start[c + 1]]``."""
    order = np.argsort(labels.astype(np.min_scalar_type(k)), kind="stable")
    return order, np.concatenate([[0], np.cumsum(np.bincount(labels, minlength=k))])


@kernel
def roots(n: int, u: NDArray[np.int32], v: NDArray[np.int32]) -> Labels:
    """For each of n items, the first item that a chain of the pairs (u, v) joins it to."""
    parent = np.arange(n).astype(np.int32)
    for at in range(len(u)):
        a, b = u[at], v[at]
        while parent[a] != parent[b]:  # Rem's algorithm: climb on the side with the higher parent, and splice
            if parent[a] < parent[b]:
                a, b = b, a
            above = parent[a]
            parent[a] = parent[b]
            a = above
    for i in range(n):
        parent[i] = parent[parent[i]]
    return parent

"""Whether the density of points dips between two groups. Any method will cut a single cloud, but no cut makes a dip."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import pdist, squareform

from gcfm.clustering import k_means
from gcfm.clustering.groups import Labels, compact, members, roots
from gcfm.compute.sparse import Block
from gcfm.core.memberships import indicator

_SMALLEST = 5  # fewer points than this are outliers, not a group
_WINDOW = 1 / 6  # half the width of a window, as a share of the distance between the two centres


def depths(points: Block, labels: Labels, pairs: NDArray) -> NDArray[np.float64]:
    """For each pair of groups, by how many standard errors the density between their centres falls short.

    Points are counted in three windows of a tube around the line through the centres. In a log-concave cloud, such as
    a normal or a uniform one, the middle count is at least a weighted geometric mean of the other two. The depth is 0
    unless the middle count is also below half of the smaller, which leaves out heavy tails.
    """
    size, centres = np.bincount(labels), k_means.means(points, indicator(labels))
    span = np.linalg.qr((centres[1:] - centres[0]).T)[0]
    flat, found = points @ span, np.zeros(len(pairs))
    for at, (a, b) in enumerate(pairs):
        axis = centres[b] - centres[a]
        if min(size[a], size[b]) < _SMALLEST or not (length := axis @ axis):
            continue
        offset = flat - centres[a] @ span
        along = offset @ (axis @ span) / length
        beside = np.einsum("ij,ij->i", offset, offset) - along**2 * length
        inside = beside <= np.quantile(beside[(labels == a) | (labels == b)], 0.9) + 1e-4 * length
        along[labels == a] = _toward(points[labels == a], centres[b])
        along[labels == b] = 1 - _toward(points[labels == b], centres[a])
        along = along[inside]
        first, last = _count(along, 0), _count(along, 1)
        # The flank of a large group reaches farther, so the valley lies nearer to the small one.
        way = 1 / 2 + (first - last) / (first + last) / 8
        middle, expected = _count(along, way), first ** (1 - way) * last**way
        if middle < min(first, last) / 2:
            # The root of a Poisson count has a standard error of a half.
            error = np.sqrt(1 + expected * ((1 - way) ** 2 / first + way**2 / last)) / 2
            found[at] = (expected**0.5 - middle**0.5) / error
    return found


def _count(along: NDArray, at: float) -> float:
    """The points in a window, with Anscombe's correction for small counts."""
    return np.count_nonzero(abs(along - at) < _WINDOW) + 3 / 8


def _toward(members: Block, centre: Block) -> NDArray:
    """How far each member lies on the way from the mean of the other members to a centre.

    In many dimensions, a point would always seem near to a mean that it had a part in.
    """
    others = (members.sum(0) - members) / (len(members) - 1)
    return ((members - others) * (centre - others)).sum(1) / (np.square(centre - others).sum(1) + 1e-30)


def has_valley(points: Block, least: float, rng: np.random.Generator) -> bool:
    """Whether k-means, with a few groups or a dozen, comes across a valley that is deeper than `least`."""
    tried = (k_means.best(points, k, rng, restarts=2) for k in (2, 3, 4, 6, 9, 14) if k * _SMALLEST <= len(points))
    return any(depths(points, labels, _links(points, labels)).max() > least for labels in tried)


def parted(
    points: Block, labels: Labels, finer: Labels, counted: NDArray[np.bool_], least: float, apart: float
) -> Labels:
    """Part each group where valleys that are deeper than `least` lie between its pieces in `finer`.

    The pieces must also be more than `apart` from each other, and only the `counted` points make up the density. The
    largest part keeps its number, and the others get new ones.
    """
    order, start = members(labels, labels.max() + 1)
    labels = labels.copy()
    for rows in np.split(order, start[1:-1]):
        size = np.bincount(finer[rows], counted[rows])
        if (pieces := np.count_nonzero(size >= _SMALLEST)) < 2:
            continue
        rows = rows[size[finer[rows]] >= _SMALLEST]
        piece = compact(finer[rows])
        own = points[rows[counted[rows]]], piece[counted[rows]]
        links = _links(*own)
        cut = np.linalg.norm(np.subtract(*k_means.means(own[0], indicator(own[1]))[links.T]), axis=1) > apart
        cut[cut] = depths(*own, links[cut]) > least
        part = compact(roots(pieces, *links[~cut].T.copy()))[piece]
        rank = np.argsort(np.argsort(-np.bincount(part), kind="stable"))[part]
        labels[rows] = np.where(rank > 0, labels.max() + rank, labels[rows])
    return labels


def _links(points: Block, labels: Labels) -> NDArray[np.int32]:
    """The pairs of groups in the shortest tree through their centres."""
    distance = squareform(pdist(k_means.means(points, indicator(labels))) + 1e-6)
    return np.column_stack(minimum_spanning_tree(distance).nonzero()).astype(np.int32)


def spacing(points: Block, labels: Labels) -> float:
    """The median distance from a group's centre to the nearest other, or 0 if there is none."""
    distance = squareform(pdist(k_means.means(points, indicator(labels))))
    return float(np.median(np.sort(distance, axis=1)[:, min(1, labels.max())]))

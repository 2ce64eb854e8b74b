"""One layer of a degree-corrected block model."""

import numpy as np
from numpy.typing import NDArray

from gcfm.clustering.groups import members

Ends = tuple[NDArray[np.int32], NDArray[np.int32]]

_MOST_REDRAWS = 100


def block_edges(degree: NDArray, labels: NDArray, mixing: float, rng: np.random.Generator) -> Ends:
    """Distinct edges, of which i and j expect e_i e_j (mixing / K + (1 - mixing) [g_i = g_j] / K_g).

    e is `degree`, K its sum, and K_g its sum over community g. Each community is a block of edges, and the background
    is one more, of all nodes. Loops and repeats are drawn again.
    """
    order, start = members(labels, labels.max() + 1)
    mass = np.concatenate([[0], np.cumsum(degree[order])])
    first, stop = np.append(start[:-1], 0), np.append(start[1:], len(labels))
    span = mass[stop] - mass[first]
    volume = span * np.append(np.full(len(start) - 1, 1 - mixing), mixing)
    missing = rng.poisson(volume / 2)

    # Redrawing would hardly fill a block that wants more than half of its pairs, so there every pair is tried once.
    size = stop - first
    dense = 2 * missing > size * (size - 1) // 2
    tried = [np.empty(0, np.int64)]
    for block in np.flatnonzero(dense):
        share = np.diff(mass[first[block] : stop[block] + 1]) / span[block]
        i, j = np.triu_indices(size[block], 1)
        linked = rng.random(len(i)) < volume[block] * share[i] * share[j]
        tried.append(_keys(first[block] + i[linked], first[block] + j[linked]))
    missing[dense] = 0

    # Sorted runs of keys. Later rounds add few, so keeping them apart spares sorting the first again each time.
    runs = [np.unique(np.concatenate(tried))]
    for _ in range(_MOST_REDRAWS):
        for blocks in np.flatnonzero(missing[:-1]), np.flatnonzero(missing[-1:]) + len(missing) - 1:
            home = np.repeat(blocks, missing[blocks])
            ends = np.searchsorted(mass, mass[first[home]] + span[home] * rng.random((2, len(home))), "right")
            i, j = np.minimum(ends, stop[home]) - 1
            new = np.sort(_keys(i, j)[i != j])
            new = new[np.diff(new, prepend=-1) > 0]
            for run in filter(len, runs):
                new = new[run.take(np.searchsorted(run, new), mode="clip") != new]
            runs.append(new)
            gained = np.bincount(labels[order[new >> 32]], minlength=len(missing))
            missing[blocks] -= len(new) if len(blocks) == 1 else gained[blocks]
            if len(runs) > 4:
                runs[3:] = [np.sort(np.concatenate(runs[3:]))]
        if not missing.any():
            break
    keys, order = np.concatenate(runs), order.astype(np.int32)
    return order[keys >> 32], order[keys & 0xFFFFFFFF]


def _keys(i: NDArray, j: NDArray) -> NDArray[np.int64]:
    return np.minimum(i, j).astype(np.int64) << 32 | np.maximum(i, j)

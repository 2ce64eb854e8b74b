"""The edges of mLFR: simple graphs with given degrees, each of which repeats some edges of the first."""

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.clustering.groups import members
from gcfm.compute.parallel import helper, kernel
from gcfm.compute.sparse import csr_arrays
from gcfm.generators.blocks import Ends

# Swaps tried per edge of the first layer. Every edge starts this many, and is drawn as the partner about as often.
_SWAPS = 4
# Nodes of its own community that a node may meet among equally free ones before it looks at less free ones. Without
# this bound, one dominant community would make the time quadratic.
_PATIENCE = 64


class Wiring:
    """The edges either within or between communities, of one layer after another.

    Parameters
    ----------
    refusal
        For c = 0, 1, ..., the chance of passing over a pair that c layers link already.
    """

    def __init__(self, refusal: NDArray, within: bool) -> None:
        self.refusal, self.within = refusal, within
        self.first: sp.csr_array | None = None

    def layer(self, stubs: NDArray, labels: NDArray, rng: np.random.Generator) -> Ends:
        """Give each node up to `stubs` edges. Those that no simple graph can hold are dropped."""
        n = len(stubs)
        if self.first is None:
            self.linked = sp.csr_array((n, n), dtype=np.int32)
        first = self.linked if self.first is None else self.first
        # Partners come from the same pool, and from different sides.
        everyone, each = np.zeros(n, np.int32), np.arange(n, dtype=np.int32)
        pool, side = (labels, each) if self.within else (everyone, labels)
        order, pool_start = members(pool, pool.max() + 1)
        order = order[np.lexsort((-stubs[order], pool[order]))].astype(np.int32)
        start = np.concatenate([[0], np.cumsum(stubs)]).astype(np.int32)
        neighbour, free = np.full(start[-1], -1, np.int32), stubs.astype(np.int32)
        past = csr_arrays(first)[:2], csr_arrays(self.linked), (self.refusal, self.refusal * self.within)
        _havel_hakimi((order, pool_start, pool, side), (free, start, neighbour), *past, rng)
        owner, neighbour = np.repeat(each, stubs)[neighbour >= 0], neighbour[neighbour >= 0]
        start = np.concatenate([[0], np.cumsum(stubs - free)]).astype(np.int32)
        if self.first is None:
            _shuffle(start[pool_start], side, start, owner, neighbour, rng)
        layer = sp.csr_array((np.ones(len(owner), np.int32), neighbour, start), shape=(n, n))
        self.first = layer if self.first is None else self.first
        # Between communities only the first layer's pairs are ever looked up, and there are too many others to keep.
        self.linked = self.linked + (layer if self.within else layer.multiply(self.first))
        return owner[owner < neighbour], neighbour[owner < neighbour]


@kernel
def exchanged(n: int, a: NDArray, b: NDArray) -> NDArray[np.intp]:
    """0, 1, ..., n - 1 after swapping the places a[t] and b[t] in turn."""
    items = np.arange(n)
    for t in range(len(a)):
        items[a[t]], items[b[t]] = items[b[t]], items[a[t]]
    return items


@kernel
def _havel_hakimi(
    pools: tuple, stubs: tuple, first: tuple, linked: tuple, refusal: tuple, rng: np.random.Generator
) -> None:
    """The freest node takes some of its first layer's neighbours, and then the next freest nodes, with random ties.

    A pool's part of `order` stays sorted by falling number of free stubs, and ``stop[f]`` is where those with f end.
    """
    (order, pool_start, pool, side), (free, start, neighbour), (first_start, first_neighbour) = pools, stubs, first
    (linked_start, linked_neighbour, linked_count), (old_refusal, new_refusal) = linked, refusal
    n = len(free)
    place, stop = np.empty(n, np.int32), np.empty(n + 1, np.int32)
    count, taken_by, chosen = np.zeros(n, np.int32), np.full(n, -1, np.int32), np.empty(n, np.int32)
    for p in range(len(pool_start) - 1):
        for at in range(pool_start[p], pool_start[p + 1]):
            place[order[at]] = at
        end = pool_start[p + 1]
        for f in range(free[order[pool_start[p]]] + 1):
            while free[order[end - 1]] < f:
                end -= 1
            stop[f] = end

        for head in range(pool_start[p], pool_start[p + 1]):
            if free[order[head]] == 0:
                break
            _swap(order, place, head, head + int(rng.random() * (stop[free[order[head]]] - head)))
            x, found = order[head], 0
            for e in range(linked_start[x], linked_start[x + 1]):
                count[linked_neighbour[e]] = linked_count[e]

            degree, turn = first_start[x + 1] - first_start[x], rng.random()
            for e in range(degree):
                y = first_neighbour[first_start[x] + (e + int(turn * degree)) % degree]
                able = found < free[x] and pool[y] == p and side[y] != side[x] and free[y] > 0 and place[y] > head
                if able and rng.random() >= old_refusal[count[y]]:
                    taken_by[y], chosen[found] = x, y
                    found += 1

            for choosy in (True, False):
                at, misses = head + 1, 0
                while found < free[x] and at < stop[1]:
                    end = stop[free[order[at]]]
                    _swap(order, place, at, at + int(rng.random() * (end - at)))
                    y = order[at]
                    at += 1
                    if side[y] == side[x]:
                        misses += 1
                        if misses > _PATIENCE:
                            at, misses = end, 0
                    elif taken_by[y] != x and not (choosy and count[y] and rng.random() < new_refusal[count[y]]):
                        taken_by[y], chosen[found], misses = x, y, 0
                        found += 1

            for e in range(found):
                y = chosen[e]
                neighbour[start[x + 1] - free[x]], neighbour[start[y + 1] - free[y]] = y, x
                stop[free[y]] -= 1
                _swap(order, place, place[y], stop[free[y]])
                free[x] -= 1
                free[y] -= 1
            for e in range(linked_start[x], linked_start[x + 1]):
                count[linked_neighbour[e]] = 0


@helper
def _swap(order: NDArray, place: NDArray, i: int, j: int) -> None:
    order[i], order[j] = order[j], order[i]
    place[order[i]], place[order[j]] = i, j


@kernel
def _shuffle(
    bounds: NDArray, side: NDArray, start: NDArray, owner: NDArray, neighbour: NDArray, rng: np.random.Generator
) -> None:
    """Turn random edges ab and cd into ad and cb, within each range of `bounds`. Degrees stay as they are."""
    for p in range(len(bounds) - 1):
        low, size = bounds[p], bounds[p + 1] - bounds[p]
        for attempt in range(_SWAPS * size // 2):
            i, j = low + attempt % size, low + int(rng.random() * size)
            a, b, c, d = owner[i], neighbour[i], owner[j], neighbour[j]
            if side[a] == side[d] or side[c] == side[b]:
                continue
            back, forth = _entry(start, neighbour, b, a, c), _entry(start, neighbour, d, c, a)
            if back >= 0 and forth >= 0:
                neighbour[i], neighbour[forth], neighbour[j], neighbour[back] = d, a, b, c


@helper
def _entry(start: NDArray, neighbour: NDArray, node: int, wanted: int, unwanted: int) -> int:
    """Where `wanted` stands among a node's neighbours, or -1 if `unwanted` is one of them."""
    found, clash = 0, False
    for e in range(start[node], start[node + 1]):
        found += e * (neighbour[e] == wanted)
        clash |= neighbour[e] == unwanted
    return -1 if clash else found

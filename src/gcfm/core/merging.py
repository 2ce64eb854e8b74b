"""The rules that turn a layer's rows into distinct edges. Every input passes through them, by way of `Multiplex`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gcfm.errors import InputError

# A negative weight this small beside its layer's largest is round-off in single precision, not a negative edge.
ROUND_OFF = 1e-7

_EdgeArrays = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]]


@dataclass(frozen=True)
class Pairs:
    """A layer's distinct arcs, sorted so that the two directions of a pair are neighbours.

    Call either `directed` or `undirected`, once: the latter reuses the arrays.

    Attributes
    ----------
    key
        The bits of each arc's lower end, of its higher end, and one that is set if it runs from high to low.
    bits
        The width of an end in `key`.
    weight
        Each arc's weight, or None if all are 1.
    reverse
        Whether an arc is the reverse of the one before it.
    mirrored
        Whether the pairs that are listed both ways have the same weight both ways.
    tally
        How many rows each rule has merged or left out.
    """

    key: NDArray
    bits: int
    weight: NDArray[np.float64] | None
    reverse: NDArray[np.bool_]
    mirrored: bool
    tally: Counter[str]

    @classmethod
    def from_rows(cls, nodes: Sequence[Hashable], name: str, u: NDArray, v: NDArray, w: NDArray | None) -> Pairs:
        tally: Counter[str] = Counter()
        u, v, w = _usable(nodes, name, u, v, w, tally)
        bits = len(nodes).bit_length()
        key, w = _sorted(u, v, w, bits)
        if (repeat := _compare_neighbours(key, 0)).any():
            tally["repeated rows added up"] += int(np.count_nonzero(repeat))
            key, w = _add_up(key, w, repeat, tally)
        reverse = _compare_neighbours(key, 1)
        mirrored = True
        if w is not None:
            at = np.flatnonzero(reverse)
            there, back = w[at - 1], w[at]
            mirrored = np.array_equal(there, back) or np.allclose(there / 2, back / 2, rtol=10 * ROUND_OFF, atol=0)
        return cls(key, bits, w, reverse, mirrored, tally)

    @property
    def shows_direction(self) -> bool:
        """Whether some pairs are listed both ways, though the layer is not symmetric."""
        both_ways = np.count_nonzero(self.reverse)
        return bool(both_ways and not (self.mirrored and 2 * both_ways == len(self.key)))

    def undirected(self) -> _EdgeArrays:
        key, weight = self.key, self.weight
        if both_ways := int(np.count_nonzero(self.reverse)):
            if weight is None or self.mirrored:
                self.tally["pairs listed both ways and read as one edge"] += both_ways
                first = np.flatnonzero(~self.reverse)
                key, weight = key[first], None if weight is None else weight[first]
            else:
                self.tally["pairs listed both ways and read as one edge, with the sum of both weights"] += both_ways
                key, weight = _add_up(key, weight, self.reverse, self.tally)
        return *self._ends(key), np.ones(len(key)) if weight is None else weight

    def directed(self) -> _EdgeArrays:
        """The arcs that run from low to high, and then the others."""
        backward = np.bitwise_and(self.key, 1, dtype=np.uint8, casting="unsafe").view(bool)
        order, n_forward = np.argsort(backward, kind="stable"), len(backward) - np.count_nonzero(backward)
        source, target = self._ends(self.key[order])
        source[n_forward:], target[n_forward:] = target[n_forward:], source[n_forward:].copy()
        return source, target, np.ones(len(order)) if self.weight is None else self.weight[order]

    def _ends(self, key: NDArray) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        low, high = np.empty(len(key), np.int32), np.empty(len(key), np.int32)
        np.right_shift(key, self.bits + 1, out=low, casting="unsafe")
        np.right_shift(key, 1, out=high, casting="unsafe")
        high &= (1 << self.bits) - 1
        return low, high


def distinct(values: NDArray) -> tuple[NDArray, NDArray[np.intp]]:
    """The sorted distinct values, and each value's position among them. Whole numbers in a short range need no sort."""
    if values.dtype.kind in "iu" and len(values) and values.min() >= 0 and values.max() < 16 * len(values):
        used = np.zeros(int(values.max()) + 1, bool)
        used[values] = True
        return np.flatnonzero(used), (np.cumsum(used) - 1)[values]
    return np.unique(values, return_inverse=True)


def _usable(
    nodes: Sequence[Hashable], name: str, u: NDArray, v: NDArray, w: NDArray | None, tally: Counter[str]
) -> tuple[NDArray, NDArray, NDArray | None]:
    """Refuse weights that are no numbers, and leave out loops, whatever they weigh, zeros and round-off."""
    out = u == v
    tally["loops left out"] += int(np.count_nonzero(out))
    least, most = (1.0, 1.0) if w is None or not len(w) else (float(w.min()), float(w.max()))
    if w is None or least == most == 1:
        w = None
    elif not (np.isfinite(least) and np.isfinite(most)):
        if out.any():
            return _usable(nodes, name, u[~out], v[~out], w[~out], tally)
        at = int(np.isfinite(w).argmin())
        raise InputError(
            f"layer {name!r}: the edge from {nodes[u[at]]!r} to {nodes[v[at]]!r} has weight {w[at]:g}; "
            "expected a finite number"
        )
    else:
        if least <= 0:
            zero = (w == 0) & ~out
            tally["rows of weight zero left out"] += int(np.count_nonzero(zero))
            out |= zero
        if least < 0:
            noise = _round_off(np.where(out, 0, w).astype(np.float64, copy=False), max(most, -least)) & ~out
            tally["weights within round-off of zero left out"] += int(np.count_nonzero(noise))
            out |= noise
    if not out.any():
        return u, v, w
    keep = ~out
    return u[keep], v[keep], None if w is None else w[keep]


def _round_off(w: NDArray[np.float64], largest: float) -> NDArray[np.bool_]:
    """Tiny negative fractions, and positive weights of their order of magnitude. Without the former there is no
    sign of round-off, and a tiny positive weight is taken at its word."""
    tiny = (np.abs(w) <= ROUND_OFF * largest) & (w != np.round(w))
    return tiny & (w <= -10 * w[tiny].min(initial=0))


def _sorted(u: NDArray, v: NDArray, w: NDArray | None, bits: int) -> tuple[NDArray, NDArray | None]:
    """Sorting plain integers is several times faster than an argsort, so a row's number rides in its key if it fits."""
    row_bits = 0 if w is None else len(u).bit_length()
    rides = 2 * bits + 1 + row_bits <= 64
    key: NDArray = np.empty(len(u), np.uint32 if 2 * bits + 1 + row_bits <= 32 else np.uint64)
    for rows in _blocks(len(u)):
        part = key[rows]
        part[:] = np.minimum(u[rows], v[rows])
        part <<= bits
        part |= np.maximum(u[rows], v[rows]).view(np.uint32)
        part <<= 1
        part |= u[rows] > v[rows]
        if row_bits and rides:
            part <<= row_bits
            part |= np.arange(rows.start, rows.start + len(part), dtype=key.dtype)
    if w is not None and not rides:
        order = np.argsort(key, kind="stable")
        return key[order], w[order].astype(np.float64, copy=False)
    key.sort()
    if w is None:
        return key, None
    weight = np.empty(len(u))
    for rows in _blocks(len(u)):
        weight[rows] = w[(key[rows] & ((1 << row_bits) - 1)).astype(np.intp)]
    key >>= row_bits
    return key, weight


def _blocks(n: int) -> Iterator[slice]:
    """Ranges of rows whose temporary arrays stay in the cache."""
    return (slice(start, start + (1 << 15)) for start in range(0, n, 1 << 15))


def _compare_neighbours(key: NDArray, difference: int) -> NDArray[np.bool_]:
    """Whether each key differs from the one before it in just these bits."""
    found = np.zeros(len(key), bool)
    for rows in _blocks(len(key) - 1):
        found[1:][rows] = key[1:][rows] ^ key[:-1][rows] == difference
    return found


def _compacted(array: NDArray, keep: NDArray[np.bool_]) -> NDArray:
    """The rows to keep, moved to the front of their own array, as fresh memory costs more time than the move."""
    end = 0
    for rows in _blocks(len(array)):
        kept = array[rows][keep[rows]]
        array[end : end + len(kept)], end = kept, end + len(kept)
    return array[:end] if 10 * end > 9 * len(array) else array[:end].copy()


def _add_up(key: NDArray, w: NDArray | None, later: NDArray[np.bool_], tally: Counter[str]) -> tuple[NDArray, NDArray]:
    """Add the weight of each `later` row to the row before it, in place. Sums that cancel out are no edges."""
    rows, first = np.flatnonzero(later), ~later
    into = rows - np.arange(1, len(rows) + 1)
    added = 1.0 if w is None else w[rows]
    largest = None if w is None or w.min() > 0 else np.maximum.reduceat(np.abs(w), np.flatnonzero(first))
    key, sums = _compacted(key, first), np.ones(len(key) - len(rows)) if w is None else _compacted(w, first)
    with np.errstate(over="ignore", invalid="ignore"):
        np.add.at(sums, into, added)
    if not np.isfinite(sums[into]).all():
        raise InputError("rows for the same pair add up to a weight too large to represent")
    if largest is None:
        return key, sums
    cancelled = np.abs(sums) <= 1e-12 * largest
    tally["pairs left out because their weights cancel"] += int(np.count_nonzero(cancelled))
    return key[~cancelled], sums[~cancelled]

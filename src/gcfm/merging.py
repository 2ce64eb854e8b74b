"""The rules that turn a layer's rows into distinct edges. Every input passes through them, by way of `Multiplex`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gcfm.errors import InputError

# A negative weight this small beside its layer's largest is round-off in single precision, not hostility.
ROUND_OFF = 1e-7

Edges = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64]]


@dataclass(frozen=True)
class Pairs:
    """A layer's distinct arcs, sorted so that the two directions of a pair are neighbours.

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
        key, w = _add_repeats(*_sorted(u, v, w, bits), tally)
        if w is not None and not np.isfinite(w).all():
            raise InputError(f"layer {name!r}: repeated rows add up to a weight too large to represent")
        reverse = np.zeros(len(key), bool)
        np.equal(key[1:] ^ key[:-1], 1, out=reverse[1:])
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

    def undirected(self) -> Edges:
        key, weight = self.key, self.weight
        if both_ways := int(np.count_nonzero(self.reverse)):
            first = np.flatnonzero(~self.reverse)
            key = key[first]
            if weight is None or self.mirrored:
                self.tally["pairs listed both ways and read as one edge"] += both_ways
                weight = None if weight is None else weight[first]
            else:
                self.tally["pairs listed both ways and read as one edge, with the sum of both weights"] += both_ways
                key, weight = _sum_runs(key, weight, first, self.tally)
                if not np.isfinite(weight).all():
                    raise InputError("the two directions of a pair add up to a weight too large to represent")
        return *self._ends(key), np.ones(len(key)) if weight is None else weight

    def directed(self) -> Edges:
        backward = (self.key & 1).astype(bool)
        (low, high), (back_low, back_high) = self._ends(self.key[~backward]), self._ends(self.key[backward])
        w = self.weight
        weight = np.ones(len(backward)) if w is None else np.concatenate([w[~backward], w[backward]])
        return np.concatenate([low, back_high]), np.concatenate([high, back_low]), weight

    def _ends(self, key: NDArray) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        high = (key >> 1).astype(np.int32)
        high &= (1 << self.bits) - 1
        return (key >> (self.bits + 1)).astype(np.int32), high


def _usable(
    nodes: Sequence[Hashable], name: str, u: NDArray, v: NDArray, w: NDArray | None, tally: Counter[str]
) -> tuple[NDArray, NDArray, NDArray | None]:
    """Refuse weights that are no numbers, and leave out loops, zeros and round-off."""
    out = u == v
    tally["loops left out"] += int(np.count_nonzero(out))
    least, most = (1.0, 1.0) if w is None or not len(w) else (float(w.min()), float(w.max()))
    if w is None or least == most == 1:
        w = None
    elif not (np.isfinite(least) and np.isfinite(most)):
        at = int(np.isfinite(w).argmin())
        raise InputError(
            f"layer {name!r}: the edge from {nodes[u[at]]!r} to {nodes[v[at]]!r} has weight {w[at]:g}; "
            "expected a finite number"
        )
    else:
        w = w.astype(np.float64, copy=False)
        if least <= 0:
            zero = (w == 0) & ~out
            tally["rows of weight zero left out"] += int(np.count_nonzero(zero))
            out |= zero
        if least < 0:
            noise = _round_off(np.where(out, 0, w), max(most, -least)) & ~out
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
    key: NDArray = np.minimum(u, v).astype(np.uint32 if 2 * bits + 1 + row_bits <= 32 else np.uint64)
    key <<= bits
    key |= np.maximum(u, v).view(np.uint32)
    key <<= 1
    key |= u > v
    if w is None:
        key.sort()
        return key, None
    if 2 * bits + 1 + row_bits > 64:
        order = np.argsort(key, kind="stable")
        return key[order], w[order]
    key <<= row_bits
    key |= np.arange(len(u), dtype=key.dtype)
    key.sort()
    return key >> row_bits, w[(key & ((1 << row_bits) - 1)).astype(np.intp)]


def _add_repeats(key: NDArray, w: NDArray | None, tally: Counter[str]) -> tuple[NDArray, NDArray | None]:
    new = np.ones(len(key), bool)
    np.not_equal(key[1:], key[:-1], out=new[1:])
    if new.all():
        return key, w
    first = np.flatnonzero(new)
    tally["repeated rows added up"] += len(key) - len(first)
    return _sum_runs(key[first], np.ones(len(key)) if w is None else w, first, tally)


def _sum_runs(key: NDArray, w: NDArray, first: NDArray, tally: Counter[str]) -> tuple[NDArray, NDArray]:
    """Add up the weights from each position in `first` to the next. Sums that cancel out are no edges."""
    with np.errstate(over="ignore", invalid="ignore"):
        sums = np.add.reduceat(w, first)
    if w.min() > 0:
        return key, sums
    cancelled = np.abs(sums) <= 1e-12 * np.maximum.reduceat(np.abs(w), first)
    tally["pairs left out because their weights cancel"] += int(np.count_nonzero(cancelled))
    return key[~cancelled], sums[~cancelled]

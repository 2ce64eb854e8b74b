"""The distinct names in a long column.

With a million names, nearly every look-up misses the processor's caches. Arrow's hash table waits for each miss in
turn, and needs the whole column at once. This one asks for the entries of later rows while it works on the present one.

On the 20 million rows of benchmarks/reading.py and two cores, `gcfm.read` takes 1.4 times as long and 1.4 times the
memory with Arrow's `dictionary_encode` in a thread per column, and 1.8 times as long with `unique` and `index_in`. At
4 million rows the two are about level, as numba has to load, so small files go to Arrow.
"""

import secrets

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gcfm.compute.parallel import helper, kernel
from gcfm.compute.prefetch import prefetch

_AHEAD = 24  # rows
_PLACE = np.uint64((1 << 40) - 1)  # the bits of a slot that say where its name is stored; the others are of its hash
_HALF = np.uint64(32)
_MIX = np.uint64(0x9E3779B97F4A7C15)
_TAILS = np.array([(1 << 8 * n_bytes) - 1 for n_bytes in range(9)], np.uint64)


class Interner:
    """Numbers the texts of a column, which comes in chunks, in order of appearance."""

    def __init__(self, expected_rows: int) -> None:
        self._index, self._n_rows = np.empty(expected_rows, np.int32), 0
        self._names, self._n_names = [pa.array([], pa.string())], 0
        # A stored name is its hash, then its length and number in one word, then its bytes, padded to whole words.
        self._slots, self._store, self._used = np.zeros(1, np.uint64), np.zeros(2, np.uint64), 1
        self._seed = np.uint64(secrets.randbits(64))  # so that no file can be made to collide

    def append(self, chunk: pa.StringArray) -> None:
        """Add texts, of which none may be null."""
        if not len(chunk):
            return
        ends = np.frombuffer(chunk.buffers()[1], np.int32, len(chunk) + 1, 4 * chunk.offset)
        text = np.zeros(ends[-1] - ends[0] + 8, np.uint8)
        text[:-8] = np.frombuffer(chunk.buffers()[2] or b"", np.uint8)[ends[0] : ends[-1]]
        words = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))  # the word that starts at each byte

        self._index = _with_room(self._index, self._n_rows, len(chunk))
        self._store = _with_room(self._store, self._used, 3 * len(chunk) + len(text) // 8)
        if (need := 3 * (self._n_names + len(chunk)) // 2) > len(self._slots):
            self._slots = np.zeros(1 << need.bit_length(), np.uint64)
            _place_all(self._slots, self._store, self._used)
        new, out = np.empty(len(chunk), np.int32), self._index[self._n_rows : self._n_rows + len(chunk)]
        table = self._seed, self._slots, self._store, self._n_names, self._used
        n_new, self._used = _look_up(words, ends - ends[0], *table, out, new)
        self._names.append(chunk.take(new[:n_new]))
        self._n_names, self._n_rows = self._n_names + n_new, self._n_rows + len(chunk)

    def encoded(self) -> pa.DictionaryArray:
        return pa.DictionaryArray.from_arrays(self._index[: self._n_rows], pa.concat_arrays(self._names), safe=False)


def _with_room(array: NDArray, used: int, more: int) -> NDArray:
    if used + more <= len(array):
        return array
    larger = np.empty(2 * (used + more), array.dtype)
    larger[:used] = array[:used]
    return larger


@kernel
def _place_all(slots: NDArray, store: NDArray, used: int) -> None:
    mask, at = np.uint64(len(slots) - 1), 1
    while at < used:
        slot = store[at] & mask
        while slots[slot]:
            slot = (slot + np.uint64(1)) & mask
        slots[slot] = store[at] & ~_PLACE | np.uint64(at)
        at += 2 + (int(np.int64(store[at + 1] >> _HALF)) + 7) // 8


@kernel
def _look_up(
    words: NDArray,
    ends: NDArray,
    seed: np.uint64,
    slots: NDArray,
    store: NDArray,
    n_names: int,
    used: int,
    out: NDArray,
    new: NDArray,
) -> tuple[int, int]:
    """Write each name's number to `out`, and the rows of new names to `new`. Give their count and the store's end."""
    mask, hashes, n_new = np.uint64(len(slots) - 1), np.zeros(len(out) + 2 * _AHEAD, np.uint64), 0
    for i in range(len(out)):
        hashes[i] = _hash(words, ends[i], ends[i + 1], seed)
    for i in range(len(out)):
        prefetch(slots, np.int64(hashes[i + 2 * _AHEAD] & mask))
        coming = np.int64(slots[hashes[i + _AHEAD] & mask] & _PLACE)
        prefetch(store, coming + 1)
        prefetch(store, coming + 3)

        start, stop, slot = ends[i], ends[i + 1], hashes[i] & mask
        while slots[slot] != 0:
            if (slots[slot] ^ hashes[i]) <= _PLACE and _is_stored(words, start, stop, store, slots[slot] & _PLACE):
                break
            slot = (slot + np.uint64(1)) & mask
        if slots[slot] == 0:
            slots[slot] = hashes[i] & ~_PLACE | np.uint64(used)
            store[used], store[used + 1] = hashes[i], np.uint64(stop - start) << _HALF | np.uint64(n_names + n_new)
            used += 2
            for byte in range(start, stop, 8):
                store[used] = _word(words, byte, stop)
                used += 1
            new[n_new] = i
            n_new += 1
        out[i] = np.int32(store[(slots[slot] & _PLACE) + np.uint64(1)])
    return n_new, used


@helper
def _word(words: NDArray, start: int, stop: int) -> np.uint64:
    return words[np.uint64(start)] & _TAILS[np.uint64(min(stop - start, 8))]


@helper
def _hash(words: NDArray, start: int, stop: int, seed: np.uint64) -> np.uint64:
    value = seed + np.uint64(stop - start)
    for word in range((stop - start + 7) >> 3):
        value = (value ^ _word(words, start + 8 * word, stop)) * _MIX
        value = (value ^ value >> _HALF) * _MIX
    return value ^ value >> _HALF


@helper
def _is_stored(words: NDArray, start: int, stop: int, store: NDArray, at: np.uint64) -> bool:
    if store[at + np.uint64(1)] >> _HALF != np.uint64(stop - start):
        return False
    for word in range((stop - start + 7) >> 3):
        if store[at + np.uint64(2 + word)] != _word(words, start + 8 * word, stop):
            return False
    return True

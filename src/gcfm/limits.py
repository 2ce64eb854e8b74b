"""How large an input may be. Each limit is checked before memory is spent on it."""

from __future__ import annotations

from gcfm.errors import InputError

MAX_NODES = 100_000_000
MAX_LAYERS = 10_000
# A file may declare this many nodes beyond one for each of its bytes, so that memory stays linear in its size.
MAX_UNLISTED_NODES = 1_000_000
# A compressed file may grow to this size, or to this multiple of its own, whichever is larger.
MAX_UNPACKED_BYTES = 1 << 27
MAX_UNPACKED_RATIO = 200


def check_size(n_nodes: int, n_layers: int) -> None:
    for count, most, kind in (n_nodes, MAX_NODES, "nodes"), (n_layers, MAX_LAYERS, "layers"):
        if count > most:
            raise InputError(f"found {count:,} {kind}; the limit is {most:,}")

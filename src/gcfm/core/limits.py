"""How large an input may be. Each limit is checked before memory is spent on it."""

from gcfm.errors import InputError

MAX_NODES = 100_000_000
MAX_LAYERS = 10_000
# A file may declare this many nodes beyond one for each of its bytes, so that memory stays linear in its size.
MAX_UNLISTED_NODES = 1_000_000
# The rectangle around the cells of a sheet may be this much larger than the sheet has bytes.
MAX_EMPTY_CELLS = 30_000_000
# Compressed data may grow to this size, or to this multiple of its own, whichever is larger.
MAX_UNPACKED_BYTES = 1 << 28
MAX_UNPACKED_RATIO = 200


def check_size(n_nodes: int, n_layers: int, where: str = "the network") -> None:
    for count, most, kind in (n_nodes, MAX_NODES, "nodes"), (n_layers, MAX_LAYERS, "layers"):
        if count > most:
            raise InputError(f"{where}: found {count:,} {kind}; the limit is {most:,}")


def check_declared(where: str, n_nodes: int, n_bytes: int) -> None:
    """Refuse a number of nodes that a file of `n_bytes` only claims to have."""
    most = min(MAX_NODES, MAX_UNLISTED_NODES + n_bytes)
    if n_nodes > most:
        raise InputError(f"{where}: {n_nodes:,} nodes are declared; the limit for a file of this size is {most:,}")


def check_unpacked(where: str, unpacked: int, packed: int) -> None:
    if unpacked > max(MAX_UNPACKED_BYTES, MAX_UNPACKED_RATIO * packed):
        raise InputError(
            f"{where} unpacks to more than {MAX_UNPACKED_BYTES >> 20} MiB and {MAX_UNPACKED_RATIO} times its own size, "
            "which is the limit; if it is a real network, save it without compression"
        )

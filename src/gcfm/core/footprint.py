"""How much memory the default method needs for a network. It lies here so that asking loads no PyTorch."""

from gcfm.common.text import counted
from gcfm.compute import memory
from gcfm.core.multiplex import Multiplex
from gcfm.errors import GcfmError

# Bytes at the peak, beyond the network itself: for an edge; for a node; and for each dimension of a node's encoding and
# of its convolutions in a layer. Fitted to runs with 0.1 to 1 million nodes, and 2 to 20 million edges.
_EDGE, _NODE, _NODE_DIMENSION, _COPY_DIMENSION = 100, 400, 12, 2


def needed(network: Multiplex, width: int = 64, depth: int = 2) -> int:
    """Bytes for one run of the default method."""
    copies = sum(min(network.n_nodes, 2 * layer.n_edges) for layer in network.layers)
    nodes = min(network.n_nodes, copies)
    dimensions = min(width, nodes) * (_NODE_DIMENSION * nodes + _COPY_DIMENSION * depth * copies)
    return _EDGE * network.n_edges + _NODE * network.n_nodes + dimensions


def check(network: Multiplex, width: int, depth: int) -> None:
    """Refuse a run that cannot fit."""
    wanted, room = needed(network, width, depth), memory.available()
    if wanted > room:
        size = f"{counted(network.n_nodes, 'node')} and {counted(network.n_edges, 'edge')}"
        remedy = "Free some" if memory.address_space() is None else "Free some or raise ulimit -v"
        narrow = max(width // 4, 1)
        raise GcfmError(
            f"{size} need about {memory.amount(wanted)} of memory, and {memory.amount(room)} is free. {remedy}, keep "
            f"fewer layers (--layers), or use GCFM(width={narrow}), which needs "
            f"{memory.amount(needed(network, narrow, depth))}"
        )

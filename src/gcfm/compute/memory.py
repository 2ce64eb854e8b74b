"""How much memory the default method needs, and how much there is."""

from __future__ import annotations

from pathlib import Path

import psutil

from gcfm.common.text import counted
from gcfm.core.multiplex import Multiplex
from gcfm.errors import GcfmError

# Bytes at the peak, beyond the network itself: for an edge; for a node; and for each dimension of a node's encoding and
# of its convolutions in a layer. Fitted to runs with 0.1 to 1 million nodes, and 2 to 20 million edges.
_EDGE, _NODE, _NODE_DIMENSION, _COPY_DIMENSION = 100, 400, 12, 2
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def needed(network: Multiplex, width: int = 64, depth: int = 2) -> int:
    """Bytes for one run of the default method."""
    copies = sum(min(network.n_nodes, 2 * layer.n_edges) for layer in network.layers)
    nodes = min(network.n_nodes, copies)
    dimensions = min(width, nodes) * (_NODE_DIMENSION * nodes + _COPY_DIMENSION * depth * copies)
    return _EDGE * network.n_edges + _NODE * network.n_nodes + dimensions


def available() -> int:
    """Bytes that this process can still take, under the limits of the machine, its container and its shell."""
    process = psutil.Process()
    room = [psutil.virtual_memory().available]
    if _CONTAINER_LIMIT.exists() and (limit := _CONTAINER_LIMIT.read_text().strip()).isdecimal():
        room.append(int(limit) - process.memory_info().rss)
    if hasattr(process, "rlimit") and (most := process.rlimit(psutil.RLIMIT_AS)[0]) != psutil.RLIM_INFINITY:
        room.append(most - process.memory_info().vms)
    return max(min(room), 0)


def check(network: Multiplex, width: int, depth: int) -> None:
    """Refuse a run that cannot fit."""
    wanted, room = needed(network, width, depth), available()
    if wanted > room:
        size = f"{counted(network.n_nodes, 'node')} and {counted(network.n_edges, 'edge')}"
        narrow = needed(network, max(width // 4, 1), depth) / 2**30
        raise GcfmError(
            f"{size} need about {wanted / 2**30:.1f} GiB of memory, and {room / 2**30:.1f} GiB is free. Free some, "
            f"keep fewer layers (--layers), or use GCFM(width={max(width // 4, 1)}), which needs {narrow:.1f} GiB"
        )

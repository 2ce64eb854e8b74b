"""Nearest neighbours by Faiss (Douze et al. 2024): exact among few points, and from an inverted file among many."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import faiss
import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.compute.parallel import blocks, each
from gcfm.compute.sparse import Block

EXACT_UP_TO = 20_000
# The inverted file has cells of about this many points, and a search reads the nearest few. So the time is linear.
_CELL, _CELLS_READ, _TRAINING_POINTS = 250, 8, 40


def nearest_neighbours(points: Block, k: int, uncertainty: NDArray | None = None) -> NDArray[np.int32]:
    """Each point's k nearest others, nearest first, and -1 where the search found fewer.

    A point's `uncertainty` is added to the squared distance to it, which gives the distance to expect where some of its
    coordinates are estimates.
    """
    stored = asked = np.ascontiguousarray(points, np.float32)
    if uncertainty is not None and uncertainty.any():
        stored, asked = (np.column_stack([points, x]).astype(np.float32) for x in (uncertainty**0.5, 0 * uncertainty))
    with _one_thread():
        index, order = _index(stored)
    found = np.empty((len(points), k), np.int32)

    def search(part: slice) -> None:
        rows = order[part]
        with _one_thread():
            near = index.search(asked[rows], k + 1)[1]
        # Among equal points, a point need not be the first that it finds, or be found at all.
        found[rows] = np.take_along_axis(near, np.argsort(near == rows[:, None], axis=1, kind="stable")[:, :k], 1)

    each(search, blocks(len(points)))
    return found


def usual_number(n_points: int) -> int:
    """How many neighbours each of so many points gets."""
    return min(tuning.NEIGHBOURS, max(n_points // tuning.SAMPLES_PER_NEIGHBOUR, 2), n_points - 1)


def neighbour_graph(points: Block, uncertainty: NDArray | None = None) -> sp.coo_array:
    """The upper triangle of the graph that links each point to its nearest. Near and mutual neighbours weigh most.

    A point gives its r-th neighbour 1 / sqrt(r + 1), and an edge weighs the square of what its two ends give. Ranks
    have no unit, and a group with fewer members than neighbours still keeps most of its weight inside.
    """
    n = len(points)
    near = nearest_neighbours(points, usual_number(n), uncertainty)
    source, rank = (part.astype(np.int32) for part in np.nonzero(near >= 0))
    target = near[source, rank]
    ends = np.minimum(source, target), np.maximum(source, target)
    return sp.csr_array(((rank + np.float32(2)) ** -0.5, ends), shape=(n, n), dtype=np.float32).power(2).tocoo()


def levelled(components: Block) -> Block:
    """Principal components, placed so that the nearest points are the most alike. Their mean square length is 1.

    Each variance is lowered to its root, so that the first few components do not drown the rest. If weaker ones were
    cut off, the last shows the level of the noise, and each is shrunk by its share of that. Rows are then brought near
    one length, since in many dimensions length tells more of a sample's quality than of its kind. In two it is kept.
    """
    (n, width), variance = components.shape, components.var(0)
    noise = variance[-1] if width >= min(tuning.COMPONENTS, n - 1) else 0
    x = components * (np.sqrt((1 - noise / variance).clip(tuning.FEW)) * variance**-0.25)
    x /= (np.linalg.norm(x, axis=1, keepdims=True) + 1e-12) ** max(1 - 2 / width, 0)
    x -= x.mean(0)
    return x / np.sqrt(x.var(0).sum())


def _index(points: Block) -> tuple[faiss.Index, NDArray[np.intp]]:
    """The index, and an order of the points in which one search after another reads the same cells."""
    (n, width), cells = points.shape, len(points) // _CELL
    if n <= EXACT_UP_TO:
        index: Any = faiss.index_factory(width, "Flat")
        index.add(points)
        return index, np.arange(n)
    index = faiss.index_factory(width, f"IVF{cells}_HNSW32,Flat")
    index.cp.niter, index.nprobe = tuning.STEPS, _CELLS_READ
    index.train(points[np.random.default_rng(0).permutation(n)[: _TRAINING_POINTS * cells]])
    index.add(points)
    return index, np.argsort(index.quantizer.assign(points, 1)[:, 0], kind="stable")


@contextmanager
def _one_thread() -> Iterator[None]:
    """Faiss has threads of its own. The work is spread in blocks instead, so that the result is always the same."""
    before = faiss.omp_get_max_threads()
    faiss.omp_set_num_threads(1)
    try:
        yield
    finally:
        faiss.omp_set_num_threads(before)

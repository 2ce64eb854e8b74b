"""Dense work on many rows, done in blocks that stay in the processor's cache.

The blocks do not depend on the number of threads, and each is computed by one. So no result does, even in its last bit.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from itertools import pairwise
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gcfm.compute.parallel import spread

T = TypeVar("T")

ROWS = 2048
_ON_A_GPU = 64  # times as many, since it has no such cache and pays for each call


def blocks(n_rows: int, device: torch.device, size: int = ROWS) -> list[slice]:
    size = max(size, 1) * (1 if device.type == "cpu" else _ON_A_GPU)
    return [slice(low, min(low + size, n_rows)) for low in range(0, max(n_rows, 1), size)]


def blocks_by_work(start: NDArray, device: torch.device, work: int) -> list[slice]:
    """Blocks of about this much work, given the work that lies before each row, and after the last."""
    cuts = np.searchsorted(start, [part.start for part in blocks(int(start[-1]), device, work)])
    return [slice(*ends) for ends in pairwise(np.unique(np.append(cuts, len(start) - 1)).tolist())]


def each(function: Callable[[slice], T], parts: list[slice]) -> list[T]:
    """The function's value for each block, with no gradients."""

    @torch.no_grad()
    def work(*_: int) -> None:
        torch.get_num_threads()  # in a new thread, this is what applies PyTorch's setting
        for at, part in waiting:
            values[at] = function(part)

    waiting, values = enumerate(parts), dict[int, T]()  # each thread takes the next block as soon as it is free
    try:
        spread(work, 0, len(parts), None)
    finally:
        deque(waiting, 0)  # so that the other threads stop too after Ctrl-C
    return [values[at] for at in range(len(parts))]


def empty(n_rows: int, like: Tensor, dtype: torch.dtype | None = None) -> Tensor:
    """Memory for this many rows. NumPy asks for large pages, which PyTorch does not, and is five times as quick."""
    dtype, shape = dtype or like.dtype, (n_rows, like.shape[1])
    if like.device.type != "cpu":
        return like.new_empty(shape, dtype=dtype)
    return torch.from_numpy(np.empty(shape, f"i{dtype.itemsize}")).view(dtype)

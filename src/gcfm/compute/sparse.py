"""The one sparse product that all convolutions use."""

from __future__ import annotations

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding_bag

from gcfm.compute import rows

# Gathering rows is bound by memory, and three times as quick at half the size. Sums are still taken in single
# precision, and an error of 0.4% in each term is far below the noise in any encoding.
COMPACT = torch.bfloat16
_ENTRIES_PER_ROW = 32  # a row's dense work, in entries of the matrix


class SparseMatrix:
    """A CSR matrix on a device. Its product with a dense block of its own type is repeatable and differentiable.

    Attributes
    ----------
    blocks
        Ranges of rows that take about equally long.
    """

    def __init__(
        self, start: NDArray, column: NDArray, value: NDArray, device: torch.device, dtype: torch.dtype | None = None
    ) -> None:
        self.start, self.column = (torch.as_tensor(part, device=device) for part in (start, column))
        self.value = torch.as_tensor(value, dtype=dtype, device=device)
        work = start + _ENTRIES_PER_ROW * np.arange(len(start))
        self.blocks = rows.blocks_by_work(work, device, 2 * _ENTRIES_PER_ROW * rows.ROWS)

    def __matmul__(self, dense: Tensor) -> Tensor:
        return self.times(dense, slice(0, len(self.start) - 1))

    def times(self, dense: Tensor, part: slice) -> Tensor:
        """These rows of the product."""
        start = self.start[part.start : part.stop + 1]
        entries = slice(int(start[0]), int(start[-1]))
        column, value = self.column[entries], self.value[entries]
        return embedding_bag(
            column, dense, start - entries.start, mode="sum", per_sample_weights=value, include_last_offset=True
        )

    def in_blocks(self, dense: Tensor, scale: Tensor) -> Tensor:
        """The product with each row multiplied by its `scale`, spread over the threads and with no gradient."""
        dense, out = dense.to(self.value.dtype), rows.empty(len(self.start) - 1, dense, self.value.dtype)
        rows.each(lambda part: torch.mul(self.times(dense, part), scale[part, None], out=out[part]), self.blocks)
        return out

"""The one sparse product that all convolutions use."""

from __future__ import annotations

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding_bag


class SparseMatrix:
    """A CSR matrix on a device. Its product with a dense block is threaded, repeatable and differentiable."""

    def __init__(self, start: NDArray, column: NDArray, value: NDArray, device: torch.device) -> None:
        self.start, self.column, self.value = (torch.as_tensor(part, device=device) for part in (start, column, value))

    def __matmul__(self, dense: Tensor) -> Tensor:
        return embedding_bag(
            self.column, dense, self.start, mode="sum", per_sample_weights=self.value, include_last_offset=True
        )

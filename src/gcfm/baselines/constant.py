"""A fixed matrix in a network that is trained on all nodes at once."""

from __future__ import annotations

import copy
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.functional import embedding_bag

from gcfm.baselines.layer_matrices import Matrix

# A multiplication in a sparse product takes about as long as this many in a dense one.
_SPARSE_COST = 6


class Constant:
    """A fixed matrix on a device, dense or sparse as is quicker, with a product that is quick to differentiate."""

    def __init__(self, matrix: Matrix, device: torch.device, symmetric: bool = False) -> None:
        self.shape, self.device, self.dense = matrix.shape, device, None
        self.cost = min(_SPARSE_COST * matrix.size, matrix.shape[0] * matrix.shape[1])
        if isinstance(matrix, np.ndarray) or self.cost < _SPARSE_COST * matrix.size:
            self.dense = torch.as_tensor(matrix if isinstance(matrix, np.ndarray) else matrix.toarray(), device=device)
            return
        self.forward = self.backward = _Sparse.on(device, matrix.indptr, matrix.indices, matrix.data)
        if not symmetric:
            places = sp.csr_array((np.arange(matrix.nnz), matrix.indices, matrix.indptr), matrix.shape).tocsc()
            self.backward = _Sparse.on(device, places.indptr, places.indices, matrix.data[places.data])
            self.place = torch.as_tensor(places.data, device=device)

    def __matmul__(self, block: Tensor) -> Tensor:
        return self.dense @ block if self.dense is not None else _Product.apply(block, self.forward, self.backward)

    def dropped(self, share: float, rng: np.random.Generator) -> Constant:
        """With this share of the entries set to zero, and the rest scaled up to make up for them."""
        values, other = self.forward.value if self.dense is None else self.dense, copy.copy(self)
        kept = torch.as_tensor(rng.random(tuple(values.shape), np.float32), device=self.device).ge_(share)
        values = kept.mul_(values).div_(1 - share)
        if self.dense is None:
            other.forward = self.forward._replace(value=values)
            other.backward = self.backward._replace(value=values[self.place])
        else:
            other.dense = values
        return other


class _Sparse(NamedTuple):
    """A CSR matrix on a device, whose product gives the same result every time."""

    start: Tensor
    column: Tensor
    value: Tensor

    @classmethod
    def on(cls, device: torch.device, *arrays: NDArray) -> _Sparse:
        return cls(*(torch.as_tensor(array, device=device) for array in arrays))

    def __matmul__(self, dense: Tensor) -> Tensor:
        start, column, value = self
        return embedding_bag(column, dense, start, mode="sum", per_sample_weights=value, include_last_offset=True)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, block: Tensor, matrix: _Sparse, transposed: _Sparse) -> Tensor:
        ctx.transposed = transposed
        return matrix @ block.detach()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return ctx.transposed @ gradients[0].contiguous(), None, None

"""The input of the neural baselines: node attributes or a stand-in for them, and each layer's convolution."""

from __future__ import annotations

import copy
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import scipy.sparse as sp
import torch
from numpy.typing import NDArray
from sklearn.preprocessing import normalize
from torch import Tensor

from gcfm.baselines.base import unit_rows
from gcfm.baselines.layers import Layers, Slice, normalised
from gcfm.baselines.spectrum import Symmetric, leading
from gcfm.features import Features
from gcfm.model.sparse import SparseMatrix

Matrix: TypeAlias = sp.csr_array | NDArray[np.float32]

# A layer that touches this share of the nodes takes in all of them, as published. A thinner one keeps to its own, so
# that the cost follows the edges.
_WIDE = 1 / 4
# A multiplication in a sparse product takes about as long as this many in a dense one.
_SPARSE_COST = 6


def attributes(features: Features, layers: Layers, row_norm: str) -> Matrix:
    """Counts with rows of norm 1. Other attributes keep their proportions, with rows of mean square length 1."""
    matrix = features.matrix[layers.placed]
    if features.counts:
        return sp.csr_array(normalize(matrix, row_norm), dtype=np.float32)
    return matrix * np.float32(np.sqrt(layers.n_nodes / ((matrix * matrix).sum() or 1)))


def structure(layers: Layers, k: int, rng: np.random.Generator, report: Callable[[float], None]) -> Matrix:
    """A stand-in for attributes: the regularised spectral embedding (Qin and Rohe 2013) of the sum of the layers.

    Its k columns are those that the theory of spectral clustering calls for. Further ones would be noise, and yet as
    smooth over the edges as the signal, so that infomax could not tell them from it.
    """
    total = layers.total([tempered(layer) for layer in layers])
    _, vectors = leading(Symmetric(layers.n_nodes, normalised(total, total.sum() / layers.n_nodes)), k, rng, report)
    return unit_rows(vectors)


def tempered(layer: Slice) -> sp.csr_array:
    """Undirected, with weights log(1 + w / median) scaled to a mean of 1. An unweighted layer stays as it is."""
    matrix = layer.symmetric.copy()
    matrix.data = np.log1p(matrix.data / np.median(matrix.data))
    matrix.data /= matrix.data.mean()
    return matrix


class Constant:
    """A fixed matrix on a device, dense or sparse as is quicker, with a product that is quick to differentiate."""

    def __init__(self, matrix: Matrix, device: torch.device, symmetric: bool = False) -> None:
        self.shape, self.device, self.dense = matrix.shape, device, None
        self.cost = min(_SPARSE_COST * matrix.size, matrix.shape[0] * matrix.shape[1])
        if isinstance(matrix, np.ndarray) or self.cost < _SPARSE_COST * matrix.size:
            self.dense = torch.as_tensor(matrix if isinstance(matrix, np.ndarray) else matrix.toarray(), device=device)
            return
        self.forward = self.backward = SparseMatrix(matrix.indptr, matrix.indices, matrix.data, device)
        if not symmetric:
            places = sp.csr_array((np.arange(matrix.nnz), matrix.indices, matrix.indptr), matrix.shape).tocsc()
            self.backward = SparseMatrix(places.indptr, places.indices, matrix.data[places.data], device)
            self.place = torch.as_tensor(places.data, device=device)

    def __matmul__(self, block: Tensor) -> Tensor:
        return self.dense @ block if self.dense is not None else _Product.apply(block, self.forward, self.backward)

    def dropped(self, share: float, rng: np.random.Generator) -> Constant:
        """With this share of the entries set to zero, and the rest scaled up to make up for them."""
        values, other = self.forward.value if self.dense is None else self.dense, copy.copy(self)
        kept = torch.as_tensor(rng.random(tuple(values.shape), np.float32), device=self.device).ge_(share)
        values = kept.mul_(values).div_(1 - share)
        if self.dense is None:
            other.forward, other.backward = copy.copy(self.forward), copy.copy(self.backward)
            other.forward.value, other.backward.value = values, values[self.place]
        else:
            other.dense = values
        return other


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, block: Tensor, matrix: SparseMatrix, transposed: SparseMatrix) -> Tensor:
        ctx.transposed = transposed
        return matrix @ block.detach()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None, None]:
        return ctx.transposed @ gradients[0].contiguous(), None, None


@dataclass(frozen=True, eq=False)
class View:
    """One layer: its nodes (None for all), their rows of X, and P = D^-1/2 (A + self_loop I) D^-1/2."""

    nodes: Tensor | None
    x: Constant
    propagation: Constant

    def convolve(self, transformed: Tensor, shuffle: Tensor) -> Tensor:
        """Given X W: nodes x 2 x width, which holds P X W and the same with the rows of X shuffled."""
        both = torch.cat([transformed, transformed.index_select(0, shuffle)], 1)
        return (self.propagation @ both).view(len(both), 2, -1)


class Views:
    """X, and a `View` of each layer."""

    def __init__(self, layers: Layers, x: Matrix, self_loop: float, device: torch.device) -> None:
        self.n, self.device, self.x, self.each = layers.n_nodes, device, Constant(x, device), list[View]()
        widest = max(layers, key=lambda layer: len(layer.nodes))  # it also holds the nodes that have only attributes
        for layer in layers:
            matrix, nodes, rows = tempered(layer).tocoo(), None, self.x
            if layer is widest or len(layer.nodes) >= _WIDE * self.n:
                matrix = sp.coo_array((matrix.data, (layer.nodes[matrix.row], layer.nodes[matrix.col])), (self.n,) * 2)
            else:
                nodes, rows = torch.as_tensor(layer.nodes, device=device).long(), Constant(x[layer.nodes], device)
            matrix = sp.csr_array(matrix + self_loop * sp.eye_array(matrix.shape[0]))
            self.each.append(View(nodes, rows, Constant(normalised(matrix), device, symmetric=True)))
        self.n_rows = sum(view.x.shape[0] for view in self.each)
        self.n_holding = self._total([torch.ones(view.x.shape[0], 1, 1, device=device) for view in self.each])

    def shuffles(self, rng: np.random.Generator) -> tuple[Tensor, list[Tensor]]:
        """A random order of all nodes, and one for each view. The views that hold all nodes share the first."""

        def order(n: int) -> Tensor:
            return torch.as_tensor(rng.permutation(n), device=self.device)

        shared = order(self.n)
        return shared, [shared if view.nodes is None else order(len(view.nodes)) for view in self.each]

    def mean(self, encodings: Sequence[Tensor]) -> Tensor:
        """Each node's mean over the views that hold it."""
        return self._total(encodings) / self.n_holding

    def attend(self, encodings: Sequence[Tensor], scores: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """Each node's mean weighted by the softmax of its scores, and each view's mean weight beside an equal one."""
        top = scores[0].new_full((self.n, 2), -torch.inf)
        rows = [slice(None) if view.nodes is None else view.nodes for view in self.each]
        for at, score in zip(rows, scores, strict=True):
            top[at] = torch.maximum(top[at], score.detach())
        weights = [(score - top[at]).exp()[..., None] for at, score in zip(rows, scores, strict=True)]
        total = self._total(weights)
        with torch.no_grad():
            equal = total / self.n_holding
            say = torch.stack([(weight / equal[at])[:, 0].mean() for at, weight in zip(rows, weights, strict=True)])
        return self._total([weight * h for weight, h in zip(weights, encodings, strict=True)]) / total, say

    def _total(self, parts: Sequence[Tensor]) -> Tensor:
        total = parts[0].new_zeros((self.n, *parts[0].shape[1:]))
        for view, part in zip(self.each, parts, strict=True):
            total = total.add_(part) if view.nodes is None else total.index_add_(0, view.nodes, part)
        return total

"""Each layer as DMGI and HDMI see it: its nodes, their input and its convolution."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor

from gcfm.baselines.constant import Constant
from gcfm.baselines.layer_matrices import Layers, Matrix, normalised

# A layer that touches this share of the nodes takes in all of them, as published. A thinner one keeps to its own, so
# that the cost follows the edges.
_WIDE = 1 / 4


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
            matrix, nodes, rows = layer.tempered().tocoo(), None, self.x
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
            attention = torch.stack(
                [(weight / equal[at])[:, 0].mean() for at, weight in zip(rows, weights, strict=True)]
            )
        return self._total([weight * h for weight, h in zip(weights, encodings, strict=True)]) / total, attention

    def _total(self, parts: Sequence[Tensor]) -> Tensor:
        total = parts[0].new_zeros((self.n, *parts[0].shape[1:]))
        for view, part in zip(self.each, parts, strict=True):
            total = total.add_(part) if view.nodes is None else total.index_add_(0, view.nodes, part)
        return total

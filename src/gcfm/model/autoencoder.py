"""Part 1 of GCFM: a graph convolutional auto-encoder for each layer."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import normalize, softplus

from gcfm.model.graph import Graph
from gcfm.model.sparse import SparseMatrix


@dataclass(frozen=True, eq=False)
class Batch:
    """The convolved encodings of some nodes, with one row for each layer in which a node has edges.

    Attributes
    ----------
    scales
        For t = 1..T, the rows of P_s^t X.
    node, layer
        Each row's position among the batch's nodes, and its layer.
    share
        How much each row counts in its node's sum over layers.
    """

    n_nodes: int
    scales: list[Tensor]
    node: Tensor
    layer: Tensor
    share: Tensor


class Convolutions:
    """P_s^t X for every layer s and scale t, computed once so that a training step costs the same on any network.

    P_s = A_s / (d_is + mean degree) averages over neighbours; the added mean degree damps nodes with few edges.
    """

    def __init__(self, graph: Graph, encoding: Tensor, layer_weights: NDArray, depth: int) -> None:
        self.graph, self.layer_weights, self.device = graph, layer_weights, encoding.device
        soft = graph.copy_degree + graph.mean_degree[graph.copy_layer]
        step = graph.weight * np.repeat((1 / soft).astype(np.float32), np.diff(graph.edge_start))
        self.scales = [SparseMatrix(graph.edge_start, graph.neighbour, step, self.device) @ encoding]
        for _ in range(depth - 1):
            self.scales.append(
                SparseMatrix(graph.edge_start, graph.neighbour_copy, step, self.device) @ self.scales[-1]
            )
        degree = graph.degree(layer_weights)
        share = soft * layer_weights[graph.copy_layer] / (degree + degree.mean())[graph.copy_node]
        self._columns = [self.tensor(graph.copy_layer).long(), self.tensor(share).float()]

    def __getitem__(self, nodes: NDArray | slice) -> Batch:
        start = self.graph.copy_start
        first, stop = start[:-1][nodes], start[1:][nodes]
        node = np.repeat(np.arange(len(first)), stop - first)
        if isinstance(nodes, slice):
            layer, share, *scales = (rows[first[0] : stop[-1]] for rows in self._columns + self.scales)
        else:
            copies = self.tensor(np.arange(len(node)) + (stop - np.cumsum(stop - first))[node])
            layer, share, *scales = (rows.index_select(0, copies) for rows in self._columns + self.scales)
        return Batch(len(first), scales, self.tensor(node), layer, share)

    def tensor(self, array: NDArray) -> Tensor:
        return torch.as_tensor(array, device=self.device)


@dataclass(frozen=True, eq=False)
class Examples:
    """Hidden edges to reconstruct, grouped by layer and otherwise in random order.

    Giving each source the previous edge's target makes random pairs with the same degrees.

    Attributes
    ----------
    ends
        The sources, then the targets, as positions among a batch's nodes.
    unlinked
        Whether each random pair is a fair counter-example: two different nodes with no edge that the encoder saw.
    """

    ends: Tensor
    layer: Tensor
    unlinked: Tensor


class EdgeDecoder(nn.Module):
    """Scores node pairs in a layer by the angle between their vectors: logit = a_s cos(u, v) + b_s."""

    def __init__(self, n_layers: int) -> None:
        super().__init__()
        self.log_slope = nn.Parameter(torch.zeros(n_layers))
        self.bias = nn.Parameter(torch.zeros(n_layers))

    def forward(self, u: Tensor, v: Tensor, layer: Tensor) -> Tensor:
        """Logits for rows of unit length."""
        # The factors let these two settle sooner than the encoder, which would otherwise bend to make up for them.
        slope, bias = 3 * (3 * self.log_slope).exp(), 3 * self.bias
        return slope.index_select(0, layer) * (u * v).sum(1) + bias.index_select(0, layer)

    def loss(self, vectors: Tensor, examples: Examples) -> Tensor:
        """Cross-entropy of telling edges from random pairs, given a vector for each of ``examples.ends``."""
        u, v = normalize(vectors, dim=1, eps=1e-6).chunk(2)
        edge, random_pair = self(u, v, examples.layer), self(u, v.roll(1, 0), examples.layer)
        return (softplus(-edge) + softplus(random_pair) * examples.unlinked).mean()


class GraphConvAutoEncoder(nn.Module):
    """The auto-encoders of all layers, evaluated together: H_s^t = P_s^t X W_s^t for scales t = 1..depth.

    Each W_s^t is diagonal and starts as the identity, because full matrices overfit small networks. Its logarithm is
    a sum of gains for the layer and scale, for the direction, and for the three together. A layer's decoder
    reconstructs its edges from the sum of its scales.
    """

    def __init__(self, n_layers: int, width: int, depth: int) -> None:
        super().__init__()
        self.layer_gain = nn.Parameter(torch.zeros(depth, n_layers, 1))
        self.direction_gain = nn.Parameter(torch.zeros(width))
        self.own_gain = nn.Parameter(torch.zeros(depth, n_layers, width))
        self.decoder = EdgeDecoder(n_layers)

    def forward(self, batch: Batch) -> list[Tensor]:
        """H^t for each scale, with the rows of `batch`."""
        # Under one prior for all parameters, the factor keeps the many gains of the last kind near zero.
        gains = (self.layer_gain + self.direction_gain + 0.3 * self.own_gain).exp()
        return [rows * gain.index_select(0, batch.layer) for rows, gain in zip(batch.scales, gains, strict=True)]

    def loss(self, batch: Batch, encodings: list[Tensor], examples: Examples) -> Tensor:
        """The layers' reconstruction loss. A node with no seen edge in a layer has the zero vector there."""
        n_layers = self.own_gain.shape[1]
        held, wanted = batch.node * n_layers + batch.layer, examples.ends * n_layers + examples.layer.repeat(2)
        row = torch.searchsorted(held, wanted)
        found = torch.cat([held, held.new_full((1,), -1)])[row] == wanted
        vectors = torch.stack([rows.index_select(0, row[found]) for rows in encodings]).sum(0)
        filled = vectors.new_zeros(len(wanted), vectors.shape[1]).index_copy(0, found.nonzero()[:, 0], vectors)
        return self.decoder.loss(filled, examples)

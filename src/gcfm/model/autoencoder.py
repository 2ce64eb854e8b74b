"""Part 1 of GCFM: a graph convolutional auto-encoder for each layer."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import normalize, softplus

from gcfm.blockmodel.graph import Graph, LayerWeights
from gcfm.compute.parallel import each
from gcfm.compute.sparse import Block, even_blocks, halved, product


@dataclass(frozen=True, eq=False)
class Batch:
    """The convolved encodings of some nodes, with one row for each layer in which a node has edges.

    Attributes
    ----------
    scales
        The rows of P_s^t X, for t = 1..T. `DenseScales` needs only the first.
    node, layer
        Each row's position among the batch's nodes, and its layer.
    share
        How much each row counts in its node's sum over layers. None means 1.
    """

    n_nodes: int
    scales: list[Tensor]
    node: Tensor
    layer: Tensor
    share: Tensor | None = None

    def sum_over_layers(self, rows: Tensor) -> Tensor:
        weighted = rows if self.share is None else rows * self.share[:, None]
        return rows.new_zeros(self.n_nodes, rows.shape[1]).index_add_(0, self.node, weighted)


class Convolutions:
    """P_s^t X for every layer s and scale t, computed once so that a training step costs the same on any network.

    P_s = A_s / (d_is + mean degree) averages over neighbours; the added mean degree damps nodes with few edges.
    A_s holds `Graph.values`, so it is negative for a negative edge, or for one that is light for its nodes.
    """

    def __init__(self, graph: Graph, encoding: Block, weights: LayerWeights, depth: int, device: torch.device) -> None:
        self.graph, self.device, layer_weights = graph, device, weights.sum(0)
        soft, values = graph.copy_degree + graph.mean_degree[graph.copy_layer], graph.values(weights / layer_weights)
        values /= np.repeat(soft.astype(np.float32), np.diff(graph.edge_start))
        rows, self.scales = halved(encoding), []
        for t in range(depth):
            rows = _convolved((graph.edge_start, graph.neighbour_copy if t else graph.neighbour, values), rows)
            self.scales.append(self.tensor(rows.view(np.int16)).view(torch.bfloat16))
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
        return Batch(len(first), [rows.float() for rows in scales], self.tensor(node), layer, share)

    def tensor(self, array: NDArray) -> Tensor:
        return torch.as_tensor(array, device=self.device)


def _convolved(arrays: tuple, rows: NDArray[np.uint16]) -> NDArray[np.uint16]:
    out = np.empty((len(arrays[0]) - 1, rows.shape[1]), np.uint16)
    each(lambda part: np.copyto(out[part], halved(product(arrays, rows, part))), even_blocks(arrays[0]))
    return out


@dataclass(frozen=True, eq=False)
class Examples:
    """Edges to reconstruct, grouped by layer and otherwise in random order.

    Giving each source the previous edge's target makes random pairs with the same degrees.

    Attributes
    ----------
    ends
        The sources, then the targets, as positions among a batch's nodes.
    unlinked
        Whether each random pair is a fair counter-example: two different nodes.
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
    """The auto-encoders of all layers, evaluated together: H_s^0 = X_s and H_s^t = f(P_s H_s^(t-1) W_s^t).

    Parameters
    ----------
    encoder
        The scales t = 1..depth: `Gains` by default, `DenseScales` as published.

    References
    ----------
    .. [1] Cai and Wang (2023). Data Mining and Knowledge Discovery 37:1518-1547.
    """

    def __init__(self, n_layers: int, width: int, depth: int, encoder: Gains | DenseScales | None = None) -> None:
        super().__init__()
        self.encoder = Gains(n_layers, width, depth) if encoder is None else encoder
        self.decoder = EdgeDecoder(n_layers)

    def forward(self, batch: Batch) -> list[Tensor]:
        """H^t for each scale, with the rows of `batch`."""
        return self.encoder(batch)

    def loss(self, batch: Batch, encodings: list[Tensor], examples: Examples) -> Tensor:
        """The layers' reconstruction loss. A node with no seen edge in a layer has the zero vector there."""
        n_layers = len(self.decoder.bias)
        held, rows = (batch.node * n_layers + batch.layer).sort()
        wanted = examples.ends * n_layers + examples.layer.repeat(2)
        at = torch.searchsorted(held, wanted)
        found = torch.cat([held, held.new_full((1,), -1)])[at] == wanted
        vectors = torch.stack([h.index_select(0, rows[at[found]]) for h in encodings[self.encoder.decoded]]).sum(0)
        filled = vectors.new_zeros(len(wanted), vectors.shape[1]).index_copy(0, found.nonzero()[:, 0], vectors)
        return self.decoder.loss(filled, examples)


class Gains(nn.Module):
    """Linear scales, H_s^t = P_s^t X W_s^t, which can be trained on any batch of nodes. Their sum is decoded.

    Each W_s^t is diagonal and starts as the identity, because full matrices overfit small networks. Its logarithm is
    a sum of gains for the layer and scale, for the direction, and for the three together.
    """

    decoded = slice(None)

    def __init__(self, n_layers: int, width: int, depth: int) -> None:
        super().__init__()
        self.layer_gain = nn.Parameter(torch.zeros(depth, n_layers, 1))
        self.direction_gain = nn.Parameter(torch.zeros(width))
        self.own_gain = nn.Parameter(torch.zeros(depth, n_layers, width))

    def forward(self, batch: Batch) -> list[Tensor]:
        # Under one prior for all parameters, the factor keeps the many gains of the last kind near zero.
        gains = (self.layer_gain + self.direction_gain + 0.3 * self.own_gain).exp()
        return [rows * gain.index_select(0, batch.layer) for rows, gain in zip(batch.scales, gains, strict=True)]


class DenseScales(nn.Module):
    """Non-linear scales, H_s^t = relu(P_s H_s^(t-1) W_s^t) with full W_s^t, for the whole network at once.

    The last scale is decoded. It has no rectifier, so that two nodes' vectors can point apart.

    Parameters
    ----------
    convolve
        Multiplies a batch's rows, which come layer by layer, by their P_s.
    sizes
        The number of rows of each layer.
    widths
        Of X and then of each scale.
    """

    decoded = slice(-1, None)

    def __init__(
        self, convolve: Callable[[Tensor], Tensor], sizes: list[int], widths: Sequence[int], generator: torch.Generator
    ) -> None:
        super().__init__()
        self.convolve, self.sizes = convolve, sizes
        self.weights = nn.ParameterList(xavier(shape, generator) for shape in pairwise(widths) for _ in sizes)

    def forward(self, batch: Batch) -> list[Tensor]:
        weights, n_layers = list(self.weights), len(self.sizes)

        def transform(h: Tensor, first: int) -> Tensor:
            return torch.cat([rows @ weights[s] for s, rows in enumerate(h.split(self.sizes), first)])

        scales = [transform(batch.scales[0], 0)]
        for first in range(n_layers, len(weights), n_layers):
            h, (before, after) = scales[-1].relu_(), weights[first].shape
            # The product is associative, so P goes on whichever side of W is narrower.
            scales.append(self.convolve(transform(h, first)) if after < before else transform(self.convolve(h), first))
        return scales


def xavier(shape: tuple[int, int], generator: torch.Generator) -> nn.Parameter:
    return nn.Parameter(nn.init.xavier_uniform_(torch.empty(shape), generator=generator))

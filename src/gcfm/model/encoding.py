"""The initial encoding that all layers share, and the first estimate of how much each layer counts."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
import torch
from numpy.typing import NDArray
from torch import Tensor

from gcfm.model import tuning
from gcfm.model.graph import Edges, Graph
from gcfm.model.sparse import SparseMatrix


@dataclass(frozen=True, eq=False)
class Encoding:
    """X, nodes x width, and what the hidden edges say of it.

    Attributes
    ----------
    layer_weights
        How much an edge of each layer counts; the mean over all edges is 1.
    n_informative
        How many directions predict hidden edges.
    z_score
        By how many standard errors the leading directions predict hidden edges better than chance.
    """

    x: Tensor
    layer_weights: NDArray[np.float64]
    n_informative: int
    z_score: float


def hide(edges: Edges, rng: np.random.Generator) -> tuple[Edges, Edges]:
    """Split edges into seen and hidden ones. A pair is hidden in all layers or none, so no layer gives it away."""
    share = min(tuning.HIDDEN_SHARE, tuning.MOST_HIDDEN / len(edges))
    a, b = rng.integers(0, 2**32, (2, edges.n_nodes), dtype=np.uint32)
    scrambled = (a[edges.source] + b[edges.target]) * (a[edges.target] | np.uint32(1))
    hidden = scrambled < np.uint32(share * 2**32)
    hidden &= not hidden.all()
    return edges[~hidden], edges[hidden]


def encode(seen: Graph, hidden: Edges, width: int, rng: np.random.Generator, device: torch.device) -> Encoding:
    """The leading directions of the weighted sum of the layers, found in turn with the weights."""
    equal_say = 1 / (1 + seen.mean_degree)
    weights = equal_say
    width = min(width, max(4, seen.n_nodes // 4))
    y, floor = torch.as_tensor(rng.standard_normal((seen.n_nodes, width), np.float32), device=device), None
    for _ in range(tuning.ENCODING_ROUNDS):
        y, values = _leading_directions(seen, weights, y, floor)
        floor = float(values[-1])
        test = _HiddenTest(y, hidden, weights)
        if test.z_score > tuning.SIGNIFICANT - 1:
            weights = test.layer_weights(equal_say)
    x = y * (values / values.abs().max().clamp(min=1e-9)).clamp(min=0.01).float()
    weights = weights * seen.volume.sum() / (weights @ seen.volume)
    return Encoding(x / x.square().mean().sqrt(), weights, int((test.direction_z > 2).sum()), test.z_score)


def _leading_directions(graph: Graph, weights: NDArray, y: Tensor, floor: float | None) -> tuple[Tensor, Tensor]:
    """One round of Chebyshev-filtered subspace iteration on (A - d d^T / 2m) y = value (d + mean d) y.

    The added mean degree stops leaves and small pieces from capturing the spectrum. The filter damps the noise bulk,
    up to `floor`, the last round's smallest value. Returns directions and values, largest first.
    """
    flat, degree = graph.flatten(weights), graph.degree(weights)
    soft = degree + degree.mean()
    d, mass = (torch.as_tensor(v, dtype=torch.float32, device=y.device)[:, None] for v in (degree, soft))
    matrix = SparseMatrix(flat.indptr, flat.indices, flat.data, y.device)

    def product(block: Tensor) -> Tensor:
        return (matrix @ block).addmm_(d, _inner(d, block).float(), alpha=-1 / degree.sum())

    bulk = 2 * np.sqrt(np.square(flat.data).sum() / len(soft)) / soft.mean()
    # A narrower band than this would amplify the first directions beyond what single precision can tell apart.
    low = -max(bulk, 0.15)
    high = min(0.8 * bulk, 0.3) if floor is None else np.clip(floor, 0, bulk)
    centre, radius = float(high + low) / 2, float(high - low) / 2
    previous, y = y, product(y).div_(mass * radius).sub_(y, alpha=centre / radius)
    for _ in range(tuning.FILTER_DEGREE - 1):
        previous, y = y, product(y).div_(mass * (radius / 2)).sub_(y, alpha=2 * centre / radius).sub_(previous)

    lengths, basis = torch.linalg.eigh(_inner(y, y * mass))
    independent = lengths > 1e-6 * lengths[-1]
    basis = basis[:, independent] / lengths[independent].sqrt()
    values, turn = torch.linalg.eigh(basis.T @ _inner(y, product(y)) @ basis)
    return y @ ((basis @ turn).flip(1) * soft.sum() ** 0.5).float(), values.flip(0)


def _inner(a: Tensor, b: Tensor) -> Tensor:
    """a^T b, added up in double precision from blocks of rows, so that round-off does not grow with the network."""
    return sum((p.T @ q).double() for p, q in zip(a.split(2048), b.split(2048), strict=True))  # type: ignore[return-value]


class _HiddenTest:
    """How strongly each direction correlates across the hidden edges of each layer."""

    def __init__(self, y: Tensor, hidden: Edges, weights: NDArray) -> None:
        m = len(hidden)
        by_layer = sp.csr_array((np.ones(m, np.float32), (hidden.layer, np.arange(m))), shape=(hidden.n_layers, m))
        self.count = by_layer.sum(1)
        u, v = (y[torch.as_tensor(ends, device=y.device)].cpu().numpy() for ends in (hidden.source, hidden.target))
        mean = (by_layer @ (u + v) / np.maximum(2 * self.count, 1)[:, None])[hidden.layer]
        u, v = u - mean, v - mean
        products = u * v
        self.covariance, self.noise = by_layer @ products, by_layer @ products**2
        self.variance = by_layer @ (u * u + v * v) / 2

        # A pair that is linked in several layers is one observation.
        pair = np.unique(hidden.source.astype(np.int64) << 32 | hidden.target, return_inverse=True)[1]
        counts = (weights[hidden.layer] * hidden.weight).astype(np.float32)
        per_pair = sp.csr_array((counts, (pair, np.arange(m))), shape=(pair.max(initial=0) + 1, m)) @ products
        self.direction_z = _z(per_pair)
        self.z_score = float(max(self.direction_z.max(), _z(per_pair.cumsum(1)).max()))

    def layer_weights(self, equal_say: NDArray) -> NDArray[np.float64]:
        """Each layer's correlation along the directions that the layers share, shrunk to the mean where uncertain."""
        reliable = 1 - 1 / np.maximum(self.direction_z, 1) ** 2
        says = equal_say[:, None] * self.covariance
        shared = reliable * np.maximum(says.sum(0) - (1 - tuning.OWN_SAY) * says, 0)
        scale = (self.variance * shared).sum(1)
        known = (scale > 0) & (self.count > 1)
        if not known.any():
            return equal_say
        correlation = (self.covariance * shared).sum(1)[known] / scale[known]
        error = np.maximum((self.noise * shared**2).sum(1)[known] / scale[known] ** 2, 1e-6)
        pooled = np.average(correlation, weights=self.count[known])
        spread = max(0, np.average((correlation - pooled) ** 2 - error, weights=self.count[known]))
        estimate = np.full(len(scale), pooled)
        estimate[known] += (correlation - pooled) * spread / (spread + error)
        return np.maximum(estimate / estimate.max(), tuning.LEAST_LAYER_WEIGHT) if estimate.max() > 0 else equal_say


def _z(observations: NDArray) -> NDArray:
    """Each column's sum in standard errors, if its mean were zero."""
    return observations.sum(0) / (np.sqrt(np.square(observations).sum(0)) + 1e-12)

"""CSNMF: a non-negative factor of each layer, and then one factor for them all."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from gcfm.baselines.base import Baseline, Found, stage
from gcfm.baselines.layers import Layers, normalised
from gcfm.baselines.membership import exactly, largest_shares
from gcfm.baselines.settings import Auto, affordable, check_amount, check_choice, check_counts, check_memory
from gcfm.baselines.spectrum import Block, Factor, Symmetric, inner, leading, row_blocks
from gcfm.options import Options

# An entry of zero could never grow again, and one much smaller than this has a subnormal square, which is slow.
_SMALLEST = 1e-16
_LEAST_FALL = 1e-4


@dataclass(frozen=True, kw_only=True)
class CSNMF(Baseline):
    """Collective symmetric non-negative matrix factorisation (Gligorijević, Panagakis and Zafeiriou 2019).

    Each layer's N_l = D^-1/2 A D^-1/2 is factorised as H_l H_l^T, with k columns, and the rows of H_l are scaled to
    sum to 1. The mean of (N_l + alpha H_l H_l^T) / (1 + alpha) is factorised in the same way, and its rows are the
    memberships. Memory is k numbers for each node and each layer in which it has an edge.

    Parameters
    ----------
    alpha
        The weight of the layers' factors beside their edges.
    start
        The positive parts of the leading eigenvectors (Boutsidis and Gallopoulos 2008), or uniform random numbers.
    iterations
        The most updates of each factor: 300, and down to 30 where nodes x communities is large.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.detect(gcfm.example_path(), 4, method=CSNMF(alpha=1.0)).n_communities
    4
    """

    alpha: float = 0.5
    start: Literal["spectral", "uniform"] = "spectral"
    iterations: int | Auto = "auto"

    name: ClassVar[str] = "csnmf"
    needs_k: ClassVar[bool] = True
    accepts: ClassVar[frozenset[str]] = frozenset({"layer_weights"})

    def __post_init__(self) -> None:
        check_amount("alpha", self.alpha)
        check_choice("start", self.start, "spectral", "uniform")
        check_counts(self, "iterations")

    def fit(self, layers: Layers, options: Options, rng: np.random.Generator) -> Found:
        n, k, total = layers.n_nodes, options.n_communities or 1, sum(layer.weight for layer in layers)
        check_memory(self.name, (len(layers.copy_node) + 5 * n) * k)
        edges, factors, losses = [], [], {}
        for s, layer in enumerate(layers):
            matrix, share = normalised(layer.symmetric), layer.weight / total / (1 + self.alpha)
            report = stage(options.report, "Factorising the layers", s, len(layers) + 1)
            h, _ = self._factorise(Symmetric(len(layer.nodes), matrix), k, rng, report)
            edges.append(matrix * share)
            factors.append(Factor(layer.nodes, h, self.alpha * share))
        report = stage(options.report, "Factorising their consensus", len(layers), len(layers) + 1)
        h, losses["consensus"] = self._factorise(Symmetric(n, layers.total(edges), factors), k, rng, report)
        return Found(*exactly(largest_shares(h[part] for part in row_blocks(n)), k), losses, h)

    def _factorise(
        self, matrix: Symmetric, k: int, rng: np.random.Generator, report: Callable[[float], None]
    ) -> tuple[Block, list[float]]:
        """H >= 0 with rows that sum to 1, and |Y - H H^T|^2 - |Y|^2 before each update."""
        if self.start == "spectral":
            h = _spectral_start(matrix, k, rng, lambda done: report(done / 2))
        else:
            h = np.maximum(rng.random((matrix.n, k), np.float32), _SMALLEST)
        losses: list[float] = []
        iterations = affordable(self.iterations, 5e11, k * (matrix.cost + 2 * h.size), 30, 300)
        for done in range(iterations):
            report((1 + done / iterations) / 2)
            image, gram = matrix @ h, inner(h, h)
            losses.append(float(np.square(gram).sum() - 2 * np.einsum("ij,ij->i", h, image).sum(dtype=np.float64)))
            if done >= 10 and losses[-11] - losses[-1] < _LEAST_FALL * abs(losses[-1]):
                break
            gram = gram.astype(np.float32)
            for part in row_blocks(matrix.n):
                h[part] = np.maximum(h[part] * (0.5 + 0.5 * image[part] / (h[part] @ gram + 1e-10)), _SMALLEST)
        return h / h.sum(1, keepdims=True), losses


def _spectral_start(matrix: Symmetric, k: int, rng: np.random.Generator, report: Callable[[float], None]) -> Block:
    values, h = leading(matrix, k, rng, report)
    h *= np.where((h * np.abs(h)).sum(0) < 0, -1, 1) * np.sqrt(np.abs(values))
    h[:, 0] = np.abs(h[:, 0])
    h[h < 1e-7] = max((matrix @ np.ones((matrix.n, 1), np.float32)).mean() / matrix.n, _SMALLEST)
    return h

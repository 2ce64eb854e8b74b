"""CSNMF: a non-negative factor of each layer, and then one factor for them all."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Literal

import numpy as np

from gcfm.baselines.assignment import exactly, largest_shares
from gcfm.baselines.base import Auto, Found, LayerwiseMethod, affordable, check_counts, check_memory, stage
from gcfm.baselines.layer_matrices import Layers, most_modular, normalised
from gcfm.clustering.spectrum import Factor, Symmetric, inner, leading
from gcfm.common.checks import one_of, real_number
from gcfm.compute.parallel import blocks, each
from gcfm.compute.sparse import Block
from gcfm.methods import Options

# An entry of zero could never grow again, and one much smaller than this has a subnormal square, which is slow.
_SMALLEST = 1e-16
_LEAST_FALL = 1e-4
_PUBLISHED_ALPHA = 0.5


@dataclass(frozen=True, kw_only=True)
class CSNMF(LayerwiseMethod):
    """Collective symmetric non-negative matrix factorisation.

    Each layer's N_l = D^-1/2 A D^-1/2 is factorised as H_l H_l^T, with k columns, and the rows of H_l are scaled to
    sum to 1. The mean of (N_l + alpha H_l H_l^T) / (1 + alpha) is factorised in the same way, and its rows are the
    memberships. Memory is k numbers for each node and each layer in which it has an edge.

    Parameters
    ----------
    alpha
        The weight of the layers' factors beside their edges. H_l H_l^T is about n / k times the size of N_l, so with
        the published 0.5 the edges hardly count. By default 0.5 k / n is tried too, and the labels with the higher mean
        modularity over the layers are kept.
    start
        The positive parts of the leading eigenvectors (Boutsidis and Gallopoulos 2008), or uniform random numbers.
    iterations
        The most updates of each factor: 300, and down to 30 where nodes x communities is large.

    References
    ----------
    .. [1] Gligorijević, Panagakis and Zafeiriou (2019). IEEE Transactions on Pattern Analysis and Machine Intelligence.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.detect(gcfm.example_path(), 4, method=CSNMF(alpha=1.0)).n_communities
    4
    """

    alpha: float | Auto = "auto"
    start: Literal["spectral", "uniform"] = "spectral"
    iterations: int | Auto = "auto"

    name: ClassVar[str] = "csnmf"
    needs_k: ClassVar[bool] = True
    accepts: ClassVar[frozenset[str]] = frozenset({"layer_weights"})

    def __post_init__(self) -> None:
        if self.alpha != "auto":
            real_number("alpha", self.alpha)
        one_of("start", self.start, "spectral", "uniform")
        check_counts(self, "iterations")

    def fit(self, layers: Layers, options: Options, rng: np.random.Generator) -> Found:
        n, k, total = layers.n_nodes, options.n_communities or 1, sum(layer.weight for layer in layers)
        check_memory(self.name, (len(layers.copy_node) + 5 * n) * k)
        alphas = [_PUBLISHED_ALPHA, _PUBLISHED_ALPHA * k / n] if self.alpha == "auto" else [float(self.alpha)]
        matrices, stages = [normalised(layer.symmetric) for layer in layers], len(layers) + len(alphas)
        factors: list[Factor] = []
        for layer, matrix in zip(layers, matrices, strict=True):
            report = stage(options.report, "Factorising the layers", len(factors), stages)
            h, _ = self._factorise(Symmetric(len(layer.nodes), matrix), k, rng, report)
            factors.append(Factor(layer.nodes, h, layer.weight / total))
        edges = layers.total([matrix * factor.weight for matrix, factor in zip(matrices, factors, strict=True)])

        tried: list[Found] = []
        for alpha in alphas:
            report = stage(options.report, "Factorising their consensus", len(layers) + len(tried), stages)
            weighted = [factor._replace(weight=factor.weight * alpha / (1 + alpha)) for factor in factors]
            h, losses = self._factorise(Symmetric(n, edges / (1 + alpha), weighted), k, rng, report)
            membership, verdict = exactly(largest_shares(h[part] for part in blocks(n)), k)
            tried.append(Found(membership, verdict, {"consensus": losses}, h, chosen={"alpha": alpha}))
        return tried[most_modular(layers, [found.membership for found in tried])]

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
            each(partial(_update, h=h, image=image, gram=gram.astype(np.float32)), blocks(matrix.n))
        return h / h.sum(1, keepdims=True), losses


def _update(part: slice, h: Block, image: Block, gram: Block) -> None:
    h[part] = np.maximum(h[part] * (0.5 + 0.5 * image[part] / (h[part] @ gram + 1e-10)), _SMALLEST)


def _spectral_start(matrix: Symmetric, k: int, rng: np.random.Generator, report: Callable[[float], None]) -> Block:
    values, h = leading(matrix, k, rng, report)
    h *= np.where((h * np.abs(h)).sum(0) < 0, -1, 1) * np.sqrt(np.abs(values))
    h[:, 0] = np.abs(h[:, 0])
    h[h < 1e-7] = max((matrix @ np.ones((matrix.n, 1), np.float32)).mean() / matrix.n, _SMALLEST)
    return h

"""The baselines' inputs: each layer as a matrix over its own nodes, so that size follows the edges, and X."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.clustering.k_means import unit_rows
from gcfm.clustering.modularity_matrix import ModularityMatrix, contracted
from gcfm.clustering.spectrum import Symmetric, leading
from gcfm.core.features import Features
from gcfm.core.memberships import likeliest
from gcfm.core.multiplex import Multiplex
from gcfm.core.weights import LIGHTEST, tempered
from gcfm.methods import Options

Matrix: TypeAlias = sp.csr_array | NDArray[np.float32]


@dataclass(frozen=True, eq=False)
class Slice:
    """One layer that has edges.

    Attributes
    ----------
    index
        Its position in the network.
    nodes
        The nodes that have an edge in it, in rising order, numbered among `Layers.placed`.
    arcs
        Its adjacency matrix over those nodes, divided by `unit`, the largest absolute weight.
    weight
        The weight that the user gave it, as a share of the largest; else 1.
    """

    index: int
    nodes: NDArray[np.int32]
    arcs: sp.csr_array
    unit: float
    directed: bool
    weight: float

    @property
    def symmetric(self) -> sp.csr_array:
        return (self.arcs + self.arcs.T) / 2 if self.directed else self.arcs

    def tempered(self) -> sp.csr_array:
        """Undirected, with tempered weights. An unweighted layer stays as it is."""
        matrix = self.symmetric.copy()
        matrix.data = tempered(matrix.data)
        return matrix


@dataclass(frozen=True, eq=False)
class Layers:
    """The layers that count, and the network's index of each node that has an edge in them or has attributes."""

    slices: tuple[Slice, ...]
    placed: NDArray[np.intp]

    @classmethod
    def of(cls, network: Multiplex, options: Options) -> Layers:
        given = np.ones(network.n_layers) if options.layer_weights is None else options.layer_weights
        used = {s: layer.present for s, layer in enumerate(network.layers) if layer.n_edges and given[s] > 0}
        known = np.zeros(network.n_nodes, bool) if options.features is None else options.features.known.copy()
        known[np.concatenate(list(used.values()))] = True
        number, local = np.cumsum(known, dtype=np.int32) - np.int32(1), np.empty(network.n_nodes, np.int32)
        heaviest, slices = given[list(used)].max(), []
        for s, present in used.items():
            layer, unit = network.layers[s], float(np.abs(network.layers[s].weight).max())
            local[present] = np.arange(len(present))
            weight = np.copysign(np.maximum(np.abs(layer.weight) / unit, LIGHTEST), layer.weight)
            arcs = sp.csr_array((weight, (local[layer.source], local[layer.target])), shape=(len(present),) * 2)
            arcs = arcs if layer.directed else arcs + arcs.T
            slices.append(Slice(s, number[present], arcs, unit, layer.directed, float(given[s] / heaviest)))
        return cls(tuple(slices), np.flatnonzero(known))

    def __iter__(self) -> Iterator[Slice]:
        return iter(self.slices)

    def __len__(self) -> int:
        return len(self.slices)

    @property
    def n_nodes(self) -> int:
        return len(self.placed)

    @property
    def copy_node(self) -> NDArray[np.int32]:
        """The node of each copy, layer by layer. A copy is a node in a layer where it has an edge."""
        return np.concatenate([layer.nodes for layer in self])

    def total(self, matrices: Sequence[sp.csr_array]) -> sp.csr_array:
        """The sum over all nodes of one matrix per layer."""
        return contracted(block_diagonal(matrices), self.copy_node, self.n_nodes)


def block_diagonal(matrices: Sequence[sp.csr_array]) -> sp.csr_array:
    return sp.csr_array(sp.block_diag(matrices, format="csr"))


def normalised(matrix: sp.csr_array, added_degree: float = 0.0) -> sp.csr_array:
    """D^-1/2 A D^-1/2, where D holds the row sums plus `added_degree`."""
    scale = 1 / np.sqrt(np.maximum(matrix.sum(1) + added_degree, LIGHTEST**2))
    values = matrix.data * np.repeat(scale, np.diff(matrix.indptr)) * scale[matrix.indices]
    return sp.csr_array((values.astype(np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)


def layer_modularity_matrix(layer: Slice, scale: float = 1.0) -> ModularityMatrix:
    columns, signs = [], []
    for sign in 1.0, -1.0:
        part = (sign * layer.arcs).maximum(0)
        if part.data.any():
            out, into, factor = part.sum(1), part.sum(0), np.sqrt(scale / part.sum()) / 2
            columns += [(out + into) * factor, (out - into) * factor][: 1 + layer.directed]
            signs += [sign, -sign][: 1 + layer.directed]
    volume = scale * np.abs(layer.arcs.data).sum()
    return ModularityMatrix(scale * layer.symmetric, sp.csr_array(np.column_stack(columns)), np.array(signs), volume)


def copies_modularity_matrix(layers: Layers, scales: NDArray) -> ModularityMatrix:
    """The layers side by side, with a row for each of `Layers.copy_node` and nothing between them."""
    parts = [layer_modularity_matrix(layer, max(scale, LIGHTEST)) for layer, scale in zip(layers, scales, strict=True)]
    return ModularityMatrix(
        block_diagonal([part.links for part in parts]),
        block_diagonal([part.degrees for part in parts]),
        np.concatenate([part.resolution for part in parts]),
        sum(part.volume for part in parts),
    )


def most_modular(layers: Layers, memberships: Sequence[sp.csr_array]) -> int:
    """Which of these has the highest mean modularity over the layers. It tunes a setting without known labels."""
    scales = np.array([layer.weight / np.abs(layer.arcs.data).sum() for layer in layers])
    matrix = copies_modularity_matrix(layers, scales)
    return int(np.argmax([matrix.modularity(likeliest(one)[layers.copy_node]) for one in memberships]))


def attributes(features: Features, layers: Layers, row_norm: int) -> Matrix:
    """Counts with rows of norm 1. Other attributes keep their proportions, with rows of mean square length 1."""
    matrix = features.matrix[layers.placed]
    if features.counts:
        return sp.csr_array(
            matrix / np.maximum((matrix**row_norm).sum(1) ** (1 / row_norm), 1e-30)[:, None], dtype=np.float32
        )
    return matrix * np.float32(np.sqrt(layers.n_nodes / ((matrix * matrix).sum() or 1)))


def structure(layers: Layers, k: int, rng: np.random.Generator, report: Callable[[float], None]) -> Matrix:
    """A stand-in for attributes: the regularised spectral embedding (Qin and Rohe 2013) of the sum of the layers.

    Its k columns are those that the theory of spectral clustering calls for. Further ones would be noise, and yet as
    smooth over the edges as the signal, so that infomax could not tell them from it.
    """
    total = layers.total([layer.tempered() for layer in layers])
    _, vectors = leading(Symmetric(layers.n_nodes, normalised(total, total.sum() / layers.n_nodes)), k, rng, report)
    return unit_rows(vectors)

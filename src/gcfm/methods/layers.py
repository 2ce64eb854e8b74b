"""Each layer as a matrix over its own nodes, so that size follows the edges."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.methods.options import Options
from gcfm.multiplex import Multiplex
from gcfm.multiplex.weights import LIGHTEST, tempered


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


def contracted(matrix: sp.csr_array, groups: NDArray, n_groups: int) -> sp.csr_array:
    """The matrix with the rows of each group added up, and likewise the columns."""
    n = len(groups)
    gather = sp.csr_array((np.ones(n, matrix.dtype), (groups, np.arange(n, dtype=np.int32))), shape=(n_groups, n))
    return gather @ sp.csr_array((matrix.data, groups[matrix.indices], matrix.indptr), shape=(n, n_groups))


def normalised(matrix: sp.csr_array, added_degree: float = 0.0) -> sp.csr_array:
    """D^-1/2 A D^-1/2, where D holds the row sums plus `added_degree`."""
    scale = 1 / np.sqrt(np.maximum(matrix.sum(1) + added_degree, LIGHTEST**2))
    values = matrix.data * np.repeat(scale, np.diff(matrix.indptr)) * scale[matrix.indices]
    return sp.csr_array((values.astype(np.float32), matrix.indices, matrix.indptr), shape=matrix.shape)


def csr_arrays(matrix: sp.csr_array) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray]:
    """Row starts, columns and values, with one index type so that a kernel is compiled once."""
    return matrix.indptr.astype(np.int32, copy=False), matrix.indices.astype(np.int32, copy=False), matrix.data


def pieces(costs: NDArray, most: float = 4e6) -> Iterator[slice]:
    """Consecutive ranges that cost about `most` each. A kernel takes one at a time, so that Ctrl-C is heard."""
    behind = np.cumsum(costs, dtype=np.float64) // most
    return (slice(*ends) for ends in pairwise([0, *(np.flatnonzero(np.diff(behind)) + 1).tolist(), len(costs)]))

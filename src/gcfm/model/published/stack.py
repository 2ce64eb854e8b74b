"""What the published network is given: each layer's convolution, its initial encodings, and edges to reconstruct."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.baselines.layer_matrices import Layers, attributes, block_diagonal, normalised
from gcfm.clustering.spectrum import principal_components
from gcfm.common.text import counted
from gcfm.core.features import Features
from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError

INPUT_WIDTH = 128


class Stack:
    """All layers as the blocks of one matrix, with a row for each node and each layer in which it has an edge.

    Nodes that have only attributes are rows of the last block, which is the largest.

    Attributes
    ----------
    index, sizes
        Each block's layer in the network, and its number of rows.
    node, layer
        Each row's node among `Layers.placed`, and its block.
    """

    def __init__(self, layers: Layers) -> None:
        slices = sorted(layers, key=lambda layer: len(layer.nodes))
        nodes = [layer.nodes for layer in slices]
        nodes[-1] = np.concatenate([nodes[-1], np.setdiff1d(np.arange(layers.n_nodes), layers.copy_node)])
        self.n_nodes, self.index, self.sizes = layers.n_nodes, [x.index for x in slices], [len(x) for x in nodes]
        self.node = np.concatenate(nodes, dtype=np.int64)
        self.layer = np.repeat(np.arange(len(nodes)), self.sizes)
        self.adjacency = block_diagonal([layer.tempered() for layer in slices])
        self.adjacency.resize(len(self.node), len(self.node))
        self._mass = np.concatenate([[0], np.cumsum(self.adjacency.data)])

    def convolution(self) -> sp.csr_array:
        """P = D^-1/2 (A + I) D^-1/2."""
        return normalised(sp.csr_array(self.adjacency + sp.eye_array(len(self.node))))

    def draw(self, each: int, rng: np.random.Generator) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The two ends of this many random edges of each layer in turn, drawn by weight and in either direction."""
        start = self.adjacency.indptr
        bounds = start[np.cumsum([0, *self.sizes]), None]
        chosen = rng.uniform(self._mass[bounds[:-1]], self._mass[bounds[1:]], (len(self.sizes), each))
        entry = np.minimum(np.searchsorted(self._mass, chosen, "right"), bounds[1:]).ravel() - 1
        return self.node[np.searchsorted(start, entry, "right") - 1], self.node[self.adjacency.indices[entry]]


def checked_encodings(given: Any, network: Multiplex) -> list[NDArray[np.float32]]:
    """One matrix for each layer, from one for all or one for each."""
    expected = (
        f"expected a matrix of finite numbers with {counted(network.n_nodes, 'row')}, "
        f"or a list of {network.n_layers:,} such matrices of one width"
    )
    try:
        with np.errstate(over="ignore"):
            matrices = np.asarray(given, np.float32)
    except (TypeError, ValueError):
        raise InputError(f"cannot use the initial encodings; {expected}") from None
    if matrices.shape[:-1] not in ((network.n_nodes,), (network.n_layers, network.n_nodes)):
        raise InputError(f"the initial encodings have shape {matrices.shape}; {expected}")
    if not np.isfinite(matrices).all() or not matrices.any():
        raise InputError(f"the initial encodings are {'not finite' if matrices.any() else 'all zero'}; {expected}")
    return list(np.broadcast_to(matrices, (network.n_layers, *matrices.shape[-2:])))


def reduced(features: Features, layers: Layers, rng: np.random.Generator) -> NDArray[np.float32]:
    """The attributes' leading directions, centred. Zero where nothing is known."""
    known = features.known[layers.placed]
    points = principal_components(attributes(features, layers, 2)[np.flatnonzero(known)], INPUT_WIDTH, rng)
    return points[np.cumsum(known) - 1] * known[:, None]


def side_by_side(parts: list[NDArray]) -> NDArray[np.float32]:
    """The columns of all parts. Each part has the same sum of squares, and the entries a mean square of 1."""
    total = sum(part.size for part in parts) / len(parts)
    squares = [np.einsum("ij,ij", part, part, dtype=np.float64) or 1 for part in parts]
    return np.hstack([x * np.sqrt(total / square) for x, square in zip(parts, squares, strict=True)], dtype=np.float32)

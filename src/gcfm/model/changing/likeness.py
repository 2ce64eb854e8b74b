"""How alike the layers are, by whether a node has the same kind of neighbours in each."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.graph import Graph
from gcfm.compute.parallel import blocks
from gcfm.core.memberships import indicator

_BLOCK = 1 << 22  # numbers in one batch


@dataclass(frozen=True, eq=False)
class Likeness:
    """Sums over the paths j - i - h whose two edges lie in each pair of layers, as layers x layers.

    If all layers follow one partition, each as strongly as it may, the mean product has rank one.

    Attributes
    ----------
    product
        Of the vectors of j and h, each less its layer's mean. A path counts for one over the degree of i.
    paths, squares
        The sum of those weights, and of their squares.
    spread
        The standard deviation of one product.
    """

    product: NDArray[np.float64]
    paths: NDArray[np.float64]
    squares: NDArray[np.float64]
    spread: float

    @classmethod
    def of(cls, graph: Graph, x: NDArray, layers: list[int], n_layers: int) -> Self:
        """Measured on the nodes that are in most layers. `layers` has the network's layer for each of the graph's."""
        layer, x = np.take(layers, graph.copy_layer), x.astype(np.float32)
        mean = sp.csr_array((graph.copy_degree, (graph.copy_layer, graph.copy_node))) @ x / graph.volume[:, None]
        # An edge of a complete layer says nothing by being there, so there its score has the say.
        scored = graph.weighted & (graph.edges.sparsity <= 0.5)
        values = graph.values(np.array([~scored, scored], np.float64))
        links = sp.csr_array((values, graph.neighbour, graph.edge_start), (len(layer), len(x)))
        nodes = np.argsort(-np.diff(graph.copy_start), kind="stable")[: tuning.MEASURED_NODES]
        product, paths, squares = np.zeros((3, n_layers, n_layers))
        for part in blocks(len(nodes), _BLOCK // (n_layers * x.shape[1])):
            own = np.flatnonzero(np.isin(graph.copy_node, nodes[part]))
            row, edges, centre = (
                np.unique(graph.copy_node[own], return_inverse=True)[1],
                links[own],
                mean[graph.copy_layer[own]],
            )
            squared, weight = edges.power(2), 1 / np.bincount(row, np.diff(edges.indptr))[row]
            width = row.max() + 1
            gather = indicator(layer[own] * width + row, n_layers * width).T
            sums = (edges @ x - edges.sum(1)[:, None] * centre) * np.sqrt(weight, dtype=np.float32)[:, None]
            sums, degree = ((gather @ part).reshape(n_layers, -1) for part in (sums, np.diff(edges.indptr)))
            # An edge forms no path with itself.
            itself = squared @ np.square(x).sum(1) + (
                (squared.sum(1)[:, None] * centre - 2 * (squared @ x)) * centre
            ).sum(1)
            product += sums @ sums.T
            product -= np.diag(np.bincount(layer[own], itself * weight, n_layers))
            for total, power in (paths, 1), (squares, 2):
                share = degree / degree.sum(0) ** power
                total += share @ degree.T - np.diag(share.sum(1))
        centred = x - x.mean(0)
        return cls(product, paths, squares, float(np.linalg.norm(centred.T @ centred) / len(x)))

    @property
    def correlation(self) -> NDArray[np.float64]:
        """Layers x layers. It is near 0 where there are too few paths to tell."""
        error = self.spread * np.sqrt(self.squares.clip(0)) / np.maximum(self.paths, 1e-9) + 1e-12
        mean = self.product / np.maximum(self.paths, 1e-9)
        own = np.sqrt(np.maximum(mean.diagonal(), 0) + error.diagonal())
        return np.clip(mean / np.outer(own, own), -1, 1.5)

    def order(self, apart: NDArray) -> NDArray[np.intp]:
        """The layers with the like side by side. Those that differ in `apart` do not mingle."""
        from scipy.cluster.hierarchy import leaves_list, linkage

        if len(apart) < 3:
            return np.arange(len(apart))
        distance = 1.5 - self.correlation + 3 * (apart[:, None] != apart)
        return leaves_list(linkage(distance[np.triu_indices(len(apart), 1)], "average", optimal_ordering=True))

    def best_cut(self, order: NDArray) -> tuple[NDArray[np.bool_], float, float]:
        """The layers before the place in this order where its sides differ most surely, a z, and their correlation.

        The z-score is that of the structure on the weaker side which the stronger side does not explain.
        """

        def sums(matrix: NDArray) -> NDArray:
            """Within the first side, across, and within the second, for each place."""
            corner = matrix[np.ix_(order, order)].cumsum(0).cumsum(1)
            first, reach = corner.diagonal()[:-1], corner[:-1, -1]
            return np.array([first, reach - first, corner[-1, -1] - 2 * reach + first])

        paths = np.maximum(sums(self.paths), 1e-9)
        (first, across, second), error = (
            sums(self.product) / paths,
            self.spread**2 * sums(self.squares).clip(0) / paths**2,
        )
        weak, strong = np.minimum(first, second), np.maximum(np.maximum(first, second), 1e-12)
        slope, error = across.clip(0) / strong, np.where(first < second, error, error[::-1])
        z = (weak - slope * across) / np.sqrt(2 * error[0] + 4 * slope**2 * error[1] + 2 * slope**4 * error[2] + 1e-30)
        z *= paths.min(0) > max(1, tuning.FEW**2 * self.paths.sum())  # a side with hardly any edges tells nothing
        at = int(z.argmax())
        side = np.isin(np.arange(len(order)), order[: at + 1])
        return side, max(float(z[at]), 0), float(across[at] / np.sqrt(max(weak[at], 1e-12) * strong[at]))

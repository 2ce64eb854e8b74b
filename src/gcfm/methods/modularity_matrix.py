"""The modularity matrix of a layer or of a whole network, as a sparse matrix less a few outer products."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.compute.partition import indicator
from gcfm.methods.layers import Layers, Slice, block_diagonal, contracted
from gcfm.multiplex.weights import LIGHTEST
from gcfm.result.shares import likeliest


@dataclass(frozen=True, eq=False)
class ModularityMatrix:
    """B = links - degrees diag(resolution) degrees^T. Its sum within communities, over `volume`, is their modularity.

    An undirected layer has one column of `degrees`, d / sqrt(2m). A directed one expects (out in^T + in out^T) / 2m
    (Leicht and Newman 2008), which is the square of out + in less the square of out - in: two columns, the second with
    a negative `resolution`. Negative edges have a null model of their own, with the opposite signs (Gómez, Jensen and
    Arenas 2009).
    """

    links: sp.csr_array
    degrees: sp.csr_array
    resolution: NDArray[np.float64]
    volume: float

    @classmethod
    def of_layer(cls, layer: Slice, scale: float = 1.0) -> ModularityMatrix:
        columns, signs = [], []
        for sign in 1.0, -1.0:
            part = (sign * layer.arcs).maximum(0)
            if part.data.any():
                out, into, factor = part.sum(1), part.sum(0), np.sqrt(scale / part.sum()) / 2
                columns += [(out + into) * factor, (out - into) * factor][: 1 + layer.directed]
                signs += [sign, -sign][: 1 + layer.directed]
        volume = scale * np.abs(layer.arcs.data).sum()
        return cls(scale * layer.symmetric, sp.csr_array(np.column_stack(columns)), np.array(signs), volume)

    @classmethod
    def of_copies(cls, layers: Layers, scales: NDArray) -> ModularityMatrix:
        """The layers side by side, with a row for each of `Layers.copy_node` and nothing between them."""
        parts = [cls.of_layer(layer, max(scale, LIGHTEST)) for layer, scale in zip(layers, scales, strict=True)]
        return cls(
            block_diagonal([part.links for part in parts]),
            block_diagonal([part.degrees for part in parts]),
            np.concatenate([part.resolution for part in parts]),
            sum(part.volume for part in parts),
        )

    @property
    def n(self) -> int:
        return int(self.links.shape[0])

    def at(self, resolution: float) -> ModularityMatrix:
        """With the null model multiplied by `resolution`."""
        return replace(self, resolution=self.resolution * resolution)

    def contracted(self, groups: NDArray) -> ModularityMatrix:
        """With a row for each group."""
        links = contracted(self.links, groups, groups.max() + 1)
        return replace(self, links=links, degrees=self._group_degrees(groups))

    def modularity(self, labels: NDArray) -> float:
        within = np.repeat(labels, np.diff(self.links.indptr)) == labels[self.links.indices]
        expected = self._group_degrees(labels).power(2).sum(0) @ self.resolution
        return float((self.links.data[within].sum() - expected) / self.volume)

    def _group_degrees(self, groups: NDArray) -> sp.csr_array:
        return indicator(groups).T.tocsr() @ self.degrees


def most_modular(layers: Layers, memberships: Sequence[sp.csr_array]) -> int:
    """Which of these has the highest mean modularity over the layers. It tunes a setting without known labels."""
    scales = np.array([layer.weight / np.abs(layer.arcs.data).sum() for layer in layers])
    matrix = ModularityMatrix.of_copies(layers, scales)
    return int(np.argmax([matrix.modularity(likeliest(one)[layers.copy_node]) for one in memberships]))

"""The modularity matrix of a layer or of a whole network, as a sparse matrix less a few outer products."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.core.memberships import indicator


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


def contracted(matrix: sp.csr_array, groups: NDArray, n_groups: int) -> sp.csr_array:
    """The matrix with the rows of each group added up, and likewise the columns."""
    n = len(groups)
    gather = sp.csr_array((np.ones(n, matrix.dtype), (groups, np.arange(n, dtype=np.int32))), shape=(n_groups, n))
    return gather @ sp.csr_array((matrix.data, groups[matrix.indices], matrix.indptr), shape=(n, n_groups))

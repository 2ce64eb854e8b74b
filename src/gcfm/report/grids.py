"""The two tables that are shown as shaded grids, cut to the layers and communities that there is room for."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gcfm.result import Result


@dataclass(frozen=True, eq=False)
class Support:
    """Layers x communities, from `Result.support_table`. NaN where the community has no edge in the layer."""

    inside: NDArray[np.float64]
    expected: NDArray[np.float64]
    edges: NDArray[np.float64]

    @classmethod
    def of(cls, result: Result, layers: NDArray[np.intp], n_communities: int) -> Support:
        table = result.support_table()
        row_of = {result.network.layers[s].name: row for row, s in enumerate(layers)}
        rows = np.array([row_of.get(name, -1) for name in table["layer"]], np.intp)
        kept = (rows >= 0) & (table["community"] >= 0) & (table["community"] < n_communities)
        grids = np.full((3, len(layers), n_communities), np.nan)
        grids[:, rows[kept], table["community"][kept]] = [table[name][kept] for name in ("inside", "expected", "edges")]
        return cls(*grids)

    @property
    def excess(self) -> NDArray[np.float64]:
        """How far the share inside goes from chance (0) toward all edges (1). Less than chance also gives 0."""
        return np.clip((self.inside - self.expected) / np.maximum(1 - self.expected, 1e-9), 0, 1)


def distances(result: Result, layers: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """These layers in an order that puts the like together, and the encoding distances between them."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    between = result.layer_distances()[np.ix_(layers, layers)]
    if len(layers) < 3:
        return layers, between
    order = leaves_list(linkage(np.nan_to_num(between[np.triu_indices(len(layers), 1)]), "average"))
    return layers[order], between[np.ix_(order, order)]

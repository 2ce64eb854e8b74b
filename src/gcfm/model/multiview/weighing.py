"""How far each reading of the joined views is believed."""

import numpy as np
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.clustering import k_means
from gcfm.compute.sparse import Block
from gcfm.model.search.consensus import Consensus
from gcfm.model.search.readings import Reading


class ViewConsensus(Consensus):
    """`Consensus`, which also asks how far a reading's groups stand apart in the joined views themselves.

    Neighbours in any cloud have stable groups of high modularity at some fine level. In many dimensions all silhouettes
    are small, so it is their ratio that tells the levels apart. A reading with sharp borders may have any shape, and is
    spared this. The answer need not be near the best modularity.
    """

    near_best = 0.0

    def __init__(self, readings: list[Reading], z: Block, rng: np.random.Generator, points: Block) -> None:
        # The silhouette takes rows of unit length. A patch of a wide sphere keeps the distances between the points.
        self.points = k_means.unit_rows(np.column_stack([points, np.full(len(points), 2, np.float32)]))
        super().__init__(readings, z, rng)

    def merit(self) -> NDArray[np.float64]:
        silhouette = np.array([k_means.silhouette(self.points, labels, self.sample) for labels in self.typical])
        apart = np.maximum(silhouette / tuning.FAINT_SILHOUETTE, self.sharpness()).clip(tuning.FEW, 1)
        return super().merit() + tuning.SILHOUETTE_POWER * np.log(apart)

    def sharpness(self) -> NDArray[np.float64]:
        """Any stable reading with real borders earns it all. Otherwise distant lineages would hide their cell types."""
        return np.clip(self.border / tuning.REAL_BORDER, 0, 1) * (self.stability > tuning.SURE)

"""What a method found, as plain data."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.common.text import counted
from gcfm.core.hierarchy import Hierarchy
from gcfm.core.multiplex import Multiplex

Strength = Literal["clear", "weak", "none"]


@dataclass(frozen=True, eq=False, repr=False)
class Stability:
    """What changes from seed to seed. Each group of a run is matched to the community that it overlaps most.

    Attributes
    ----------
    node
        For each node, the share of the runs that put it with its community; 0 where it has none.
    community
        For each community, the mean over the runs of its best Jaccard overlap with one of their groups. It falls when
        runs split the community, merge it with another or trade its nodes.
    seeds, n_communities, agreement
        For each run: its seed, its number of communities, and its AMI with the consensus.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.detect(gcfm.example_path(), runs=2).stability.community.tolist()
    [1.0, 1.0, 1.0, 1.0]
    """

    node: NDArray[np.float64]
    community: NDArray[np.float64]
    seeds: tuple[int, ...]
    n_communities: NDArray[np.intp]
    agreement: NDArray[np.float64]

    @property
    def runs(self) -> int:
        return len(self.seeds)

    def __repr__(self) -> str:
        return f"Stability({counted(self.runs, 'run')}, mean AMI with the consensus {self.agreement.mean():.3f})"


@dataclass(frozen=True, eq=False, repr=False)
class Partition:
    """The fields of `gcfm.Result`, which describes them. The diagnostics and the saved format need no more."""

    network: Multiplex
    labels: NDArray[np.intp]
    confidence: NDArray[np.float64]
    membership: sp.csr_array
    embedding: NDArray[np.float32]
    layer_weights: NDArray[np.float64]
    modularity: float
    layer_modularity: NDArray[np.float64]
    has_structure: bool | None
    verdict: str
    losses: Mapping[str, list[float]]
    method: str
    seed: int
    settings: Mapping[str, Any] = field(default_factory=dict)
    hierarchy: Hierarchy | None = None
    feature_weight: float | None = None
    stability: Stability | None = None
    strength: Strength | None = None

    @property
    def nodes(self) -> tuple[Hashable, ...]:
        return self.network.nodes

    @property
    def layer_names(self) -> tuple[str, ...]:
        return self.network.layer_names

    @property
    def n_communities(self) -> int:
        return int(self.membership.shape[1])

    @property
    def sizes(self) -> NDArray[np.intp]:
        """The number of nodes in each community."""
        return np.bincount(self.labels[self.labels >= 0])

    @property
    def communities(self) -> list[list[Hashable]]:
        """The names of each community's nodes, most confident first."""
        order = np.lexsort((-self.confidence, self.labels))[np.count_nonzero(self.labels < 0) :]
        return [[self.nodes[i] for i in group] for group in np.split(order, np.cumsum(self.sizes)[:-1])]

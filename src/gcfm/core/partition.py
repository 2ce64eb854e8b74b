"""What a method found, as plain data."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.common.text import counted
from gcfm.core.hierarchy import Hierarchy
from gcfm.core.layer_partition import LayerPartition
from gcfm.core.memberships import among, indicator
from gcfm.core.multiplex import Multiplex

Strength = Literal["clear", "weak", "none"]
Mode = Literal["shared", "temporal", "per-layer"]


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
    by_layer: LayerPartition | None = None

    @property
    def mode(self) -> Mode:
        return "shared" if self.by_layer is None else "temporal" if self.by_layer.temporal else "per-layer"

    @cached_property
    def copies(self) -> LayerPartition:
        """`by_layer`; or, where all layers share the communities, the same for those."""
        if self.by_layer:
            return self.by_layer
        present = [layer.present.astype(np.intp) for layer in self.network.layers]
        node, layer = np.concatenate(present), np.repeat(np.arange(len(present)), list(map(len, present)))
        order = np.unique(layer)
        rate = np.append(np.nan, np.zeros(len(order) - 1))
        return LayerPartition(node, layer, self.labels[node], self.confidence[node], order, rate, False)

    @cached_property
    def layer_labels(self) -> NDArray[np.int32]:
        """Nodes x layers: each node's community in each layer, and -1 where it has no edge."""
        return self._spread(self.copies.label.astype(np.int32), -1)

    @cached_property
    def layer_confidence(self) -> NDArray[np.float64]:
        """Nodes x layers: the probability of that community, and 0 where there is none."""
        return self._spread(self.copies.confidence, 0)

    def _spread(self, values: NDArray, gap: int) -> NDArray:
        table = np.full((self.network.n_nodes, self.network.n_layers), gap, values.dtype)
        table[self.copies.node, self.copies.layer] = values
        return table

    @property
    def unfolded(self) -> Self:
        """The same answer with one label for each node: a node stands once for each community that it is ever in."""
        return self._unfolded if self.by_layer else self

    @cached_property
    def _unfolded(self) -> Self:
        network, new, old = self.copies.unfold(self.network)
        labels, uses = np.full(len(old), -1), np.bincount(new, minlength=len(old))
        labels[new] = self.copies.label
        confidence, placed = (
            np.bincount(new, self.copies.confidence, len(old)) / np.maximum(uses, 1),
            np.flatnonzero(uses),
        )
        membership = among(len(old), placed, indicator(labels[placed], self.n_communities))
        own: dict[str, Any] = {"labels": labels, "confidence": confidence, "membership": membership}
        return replace(self, network=network, embedding=np.zeros((len(old), 0), np.float32), by_layer=None, **own)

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
        return np.bincount(self.labels[self.labels >= 0], minlength=self.n_communities)

    @property
    def communities(self) -> list[list[Hashable]]:
        """The names of each community's nodes, most confident first."""
        order = np.lexsort((-self.confidence, self.labels))[np.count_nonzero(self.labels < 0) :]
        return [[self.nodes[i] for i in group] for group in np.split(order, np.cumsum(self.sizes)[:-1])]

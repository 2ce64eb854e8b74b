"""The result that every method returns."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.errors import GcfmError, InputError
from gcfm.hierarchy import Hierarchy
from gcfm.measures import layer_modularity, modularity
from gcfm.multiplex import Multiplex, counted

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """Communities, and how far to trust them. Arrays follow the order of `nodes` or of `layer_names`.

    Attributes
    ----------
    network
        The network that was analysed.
    labels
        Each node's community, numbered from 0 by falling size; -1 where the input says nothing of the node.
    confidence
        The probability of that community; 0 where there is none.
    membership
        Sparse, nodes x communities: the probability of each. A row sums to 1, or is empty where the label is -1.
    embedding
        Each node's learned vector, of unit length; zero where the label is -1.
    layer_weights
        How much one edge of each layer counts, relative to the other layers. They sum to 1.
    modularity, layer_modularity
        Of the whole network with no coupling between layers, and of each layer.
    has_structure
        False if the network cannot be told from a random one with the same degrees.
    verdict
        How the number of communities came about, in words.
    losses
        The loss at each training step, by phase.
    settings
        The options and the method's own settings, as plain values, for repeating the run.
    hierarchy
        Coarser and finer levels, if the method finds any. See `at_level`.
    feature_weight
        The attributes' share of the evidence for the communities, from 0 to 1; None if none were given.
    """

    network: Multiplex
    labels: NDArray[np.intp]
    confidence: NDArray[np.float64]
    membership: sp.csr_array
    embedding: NDArray[np.float32]
    layer_weights: NDArray[np.float64]
    modularity: float
    layer_modularity: NDArray[np.float64]
    has_structure: bool
    verdict: str
    losses: Mapping[str, list[float]]
    method: str
    seed: int
    settings: Mapping[str, Any] = field(default_factory=dict)
    hierarchy: Hierarchy | None = None
    feature_weight: float | None = None

    @classmethod
    def from_membership(
        cls,
        network: Multiplex,
        placed: NDArray[np.intp],
        membership: sp.csr_array,
        embedding: NDArray,
        layer_weights: NDArray,
        **facts: Any,
    ) -> Result:
        """Build a result from a method's rows for the `placed` nodes. Communities that no node prefers are dropped."""
        best = likeliest(membership)
        used, first, size = np.unique(best, return_index=True, return_counts=True)
        by_size = used[np.lexsort((first, -size))]
        number = np.empty(membership.shape[1], np.intp)
        number[by_size] = np.arange(len(by_size))

        kept = membership[:, by_size].astype(np.float64).tocoo()
        kept.data[kept.col == number[best][kept.row]] += 1e-9  # so that no tie can make argmax disagree with the label
        share = kept.data / kept.sum(1)[kept.row]
        n = network.n_nodes
        membership = sp.csr_array((share, (placed[kept.row], kept.col)), shape=(n, len(by_size)))
        membership.eliminate_zeros()
        labels, confidence, vectors = np.full(n, -1), np.zeros(n), np.zeros((n, embedding.shape[1]), np.float32)
        labels[placed], vectors[placed] = number[best], embedding
        np.maximum.at(confidence, placed[kept.row], share)
        weights = layer_weights / layer_weights.max()
        scores = modularity(network, labels), layer_modularity(network, labels)
        return cls(network, labels, confidence, membership, vectors, weights / weights.sum(), *scores, **facts)

    def at_level(self, n_communities: int) -> Result:
        """The level of the `hierarchy` that has this many communities, without running again."""
        if self.hierarchy is None:
            raise InputError("this result has no hierarchy")
        groups, placed = self.hierarchy.groups(n_communities), np.flatnonzero(self.labels >= 0)
        into = sp.csr_array((np.ones(len(groups)), groups, np.arange(len(groups) + 1)))
        membership = siding_with(groups[self.hierarchy.leaf[placed]], self.hierarchy.membership[placed] @ into)
        verdict = "The number of communities was chosen from the hierarchy."
        facts = {name: getattr(self, name) for name in ("has_structure", "losses", "method", "seed")}
        level = Result.from_membership(
            self.network, placed, membership, self.embedding[placed], self.layer_weights, verdict=verdict, **facts
        )
        settings = {**self.settings, "level": int(n_communities)}
        return replace(level, settings=settings, hierarchy=self.hierarchy, feature_weight=self.feature_weight)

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

    def to_frame(self) -> pd.DataFrame:
        """A pandas table with the columns node, community and confidence."""
        try:
            import pandas as pd
        except ImportError:
            raise GcfmError("to_frame needs pandas; install it with: pip install pandas") from None
        return pd.DataFrame({"node": self.nodes, "community": self.labels, "confidence": self.confidence})

    def __repr__(self) -> str:
        found = counted(self.n_communities, "community", "communities") + (
            "" if self.has_structure else ", no structure"
        )
        return f"Result({counted(len(self.nodes), 'node')}, {found}, modularity {self.modularity:.3f})"


def siding_with(labels: NDArray, membership: sp.csr_array) -> sp.csr_array:
    """The same memberships, with each row moved toward its label just far enough for that to be its likeliest."""
    rows = np.arange(len(labels))
    behind = membership.max(1).toarray().ravel() - membership[rows, labels]
    added = np.where(likeliest(membership) == labels, 0, behind + 1e-6)
    return sp.csr_array((membership + sp.csr_array((added, (rows, labels)), membership.shape)) / (1 + added)[:, None])


def likeliest(membership: sp.csr_array) -> NDArray[np.int32]:
    """Each row's largest column; of equals, the first. No row may be empty."""
    membership = membership.sorted_indices()
    top = np.repeat(np.maximum.reduceat(membership.data, membership.indptr[:-1]), np.diff(membership.indptr))
    at = np.flatnonzero(membership.data == top)
    return membership.indices[at[np.searchsorted(at, membership.indptr[:-1])]].astype(np.int32)

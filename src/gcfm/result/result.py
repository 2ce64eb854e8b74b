"""The result that every method returns."""

from __future__ import annotations

import os
from copy import copy
from dataclasses import replace
from functools import cached_property, wraps
from typing import TYPE_CHECKING, Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.common.html import render
from gcfm.common.optional import require
from gcfm.common.tables import Table
from gcfm.common.text import counted
from gcfm.core.layer_partition import LayerPartition
from gcfm.core.memberships import among, indicator, likeliest, siding_with
from gcfm.core.multiplex import Multiplex
from gcfm.core.partition import Partition
from gcfm.diagnostics import changes, communities, distances, events, nodes, overview
from gcfm.errors import InputError
from gcfm.measures.quality import combined, layer_modularity
from gcfm.result.saving import open_saved, save

if TYPE_CHECKING:
    import pandas as pd


class Result(Partition):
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
        Each node's learned vector, of unit length; zero where the label is -1. It has no columns if the method learns
        none.
    layer_weights
        How much one edge of each layer counts, relative to the other layers. They sum to 1.
    modularity, layer_modularity
        Of the whole network with no coupling between layers, and of each layer.
    has_structure
        False if the network cannot be told from a random one with the same degrees; None if the method does not
        test this.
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
    stability
        How far the runs behind a consensus agree with it; None for a single run.
    strength
        How far the communities stand apart: "clear", "weak" or "none". None if the method does not judge this, and
        for another level of the hierarchy.
    mode
        "shared" if all layers share the communities, and otherwise "temporal" or "per-layer". In those two,
        `membership` is the mean over a node's layers, and `labels`, `sizes` and `communities` go by its main community.
        A community that is no node's main one has size 0, and comes last.
    layer_labels, layer_confidence
        Nodes x layers: the community in each layer and its probability; -1 and 0 where the node has no edge. A number
        means one community throughout. `layer_label_table` has the same without the gaps.

    Examples
    --------
    >>> import gcfm
    >>> result = gcfm.detect(gcfm.example_path())
    >>> result.n_communities, result.strength
    (4, 'clear')
    """

    @classmethod
    def from_membership(
        cls,
        network: Multiplex,
        placed: NDArray[np.intp],
        membership: sp.csr_array,
        embedding: NDArray,
        layer_weights: NDArray,
        by_layer: LayerPartition | None = None,
        **facts: Any,
    ) -> Result:
        """Build a result from a method's rows for the `placed` nodes. Communities that no node prefers are dropped.

        Parameters
        ----------
        placed
            The positions of the nodes that get a community.
        membership, embedding
            A row for each of those: its sparse shares of the communities, and its vector.
        layer_weights
            In any unit.
        by_layer
            The labels in each layer, if they differ. They must use every column of `membership`, and none is dropped.
        **facts
            The other fields, of which `has_structure`, `verdict`, `losses`, `method` and `seed` must be given.

        Returns
        -------
        Result
            With the communities numbered by size, and their modularity.
        """
        if (np.diff(placed) < 0).any():
            order = np.argsort(placed)
            placed, membership, embedding = placed[order], membership[order], embedding[order]
        best, n, k = likeliest(membership), network.n_nodes, membership.shape[1]
        size, first = np.bincount(best, minlength=k), np.full(k, n)
        np.minimum.at(first, best, np.arange(len(best)))
        by_size = np.lexsort((first, -size))
        if by_layer:
            by_layer = replace(by_layer, label=np.argsort(by_size)[by_layer.label])

        kept = membership[:, by_size[: k if by_layer else np.count_nonzero(size)]].astype(np.float64, copy=False)
        kept.sum_duplicates()
        own, count = np.argsort(by_size).astype(np.int32)[best], np.diff(kept.indptr)
        kept.data[kept.indices == np.repeat(own, count)] += 1e-9  # so that no tie can set argmax against the label
        kept.data /= np.repeat(kept.sum(1), count)
        labels, confidence, vectors = np.full(n, -1), np.zeros(n), np.zeros((n, embedding.shape[1]), np.float32)
        labels[placed], vectors[placed] = own, embedding
        confidence[placed] = np.maximum.reduceat(kept.data, kept.indptr[:-1])
        membership = among(n, placed, kept)
        membership.eliminate_zeros()
        weights = layer_weights / layer_weights.max()
        scores = layer_modularity(network, by_layer or labels)
        fields = labels, confidence, membership, vectors, weights / weights.sum(), combined(network, scores), scores
        return cls(network, *fields, by_layer=by_layer, **facts)

    def at_level(self, n_communities: int) -> Result:
        """The level of the `hierarchy` that has this many communities, without running again.

        Returns
        -------
        Result

        Raises
        ------
        InputError
            If there is no hierarchy, or it has no such level.
        """
        if self.hierarchy is None:
            raise InputError("this result has no hierarchy")
        groups, placed = self.hierarchy.groups(n_communities), np.flatnonzero(self.labels >= 0)
        into = indicator(groups).astype(np.float64)
        membership = siding_with(groups[self.hierarchy.leaf[placed]], self.hierarchy.membership[placed] @ into)
        verdict = "The number of communities was chosen from the hierarchy."
        facts = {name: getattr(self, name) for name in ("has_structure", "losses", "method", "seed")}
        level = Result.from_membership(
            self.network, placed, membership, self.embedding[placed], self.layer_weights, verdict=verdict, **facts
        )
        settings = {**self.settings, "level": int(n_communities)}
        judged = self.strength == "none" or np.array_equal(level.labels, self.labels)
        kept: dict[str, Any] = {"hierarchy": self.hierarchy, "feature_weight": self.feature_weight}
        return replace(level, settings=settings, strength=self.strength if judged else None, **kept)

    def to_frame(self) -> pd.DataFrame:
        """A pandas table of node, community and confidence. It has a row for each layer too if the mode has."""
        return require("pandas", "to_frame").DataFrame(nodes.answer_table(self))

    def layer_table(self) -> Table:
        """A row for each layer, with a verdict on it. Like all tables here, it is a dict of columns of equal length.

        Returns
        -------
        layer, nodes, edges, weight, modularity
            Its name, its size, and its entries in `layer_weights` and `layer_modularity`.
        inside, expected
            The share of its edges that lie inside communities, and that share by chance. A negative edge counts when it
            lies between communities.
        support
            The z-score of its gain in likelihood, net of what fitting the communities to this layer may have added.
        structure
            The z-score by which its edges predict hidden ones; NaN where the verdict did not need it.
        verdict
            One of `SUPPORTS`, `NOISE`, `OWN` and `UNDECIDED` from `gcfm.diagnostics`, which are short phrases.
        through
            What a layer supports the communities through, above all: its "edges", their "weights", or its "activity",
            which is the nodes that it reaches. It is empty for the other verdicts.
        """
        return {name: copy(column) for name, column in self._layer_table.items()}

    @cached_property
    def _layer_table(self) -> Table:
        from gcfm.diagnostics.layer_verdicts import layer_table  # it loads numba

        return layer_table(self.unfolded)

    layer_distances = distances.layer_distances
    community_table = communities.community_table
    support_table = communities.support_table
    node_table = nodes.node_table
    side_table = nodes.side_table
    layer_label_table = changes.layer_label_table
    move_table = changes.move_table
    size_table = changes.size_table
    group_table = changes.group_table

    @wraps(events.event_table)
    def event_table(self) -> Table:
        return {name: copy(column) for name, column in self._event_table.items()}

    _event_table = cached_property(events.event_table)

    def view_table(self) -> Table:
        """For a network from `gcfm.from_views`, how well each view alone tells each community from the others.

        Returns
        -------
        community, view
            A row for each pair of the two.
        samples
            How many of the community's samples the view has.
        separation
            The mean probability that the view gives those of being in the community, from 0 for no more than by chance
            to 1 for certainty. It is under a half if the view lumps the community with another. NaN with no samples.

        Raises
        ------
        InputError
            If the network was not made from views.
        """
        from gcfm.diagnostics.separation import view_table  # it loads numba

        return view_table(self)

    def switch_table(self) -> Table:
        """The rows of `side_table` in which a node clearly sides with another community, the clearest first.

        That takes two edges and over half of its weight, in a layer that is neither noise nor of a different structure.
        """
        return nodes.switch_table(self.unfolded, self._layer_table["verdict"])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write all of this result and its network to one file, whole or not at all, for `gcfm.load` to open.

        The usual extension is ``.gcfm``. Every later release opens the file.

        Raises
        ------
        OutputError
            If the file cannot be written, or a name or a setting is not a plain value.
        """
        save(self, path)

    def _repr_html_(self) -> str:
        return render(
            "result/result.html",
            result=self,
            headline=overview.headline(self),
            communities=overview.largest_communities(self, 12),
            layers=overview.layers_by_weight(self)[:12],
            verdicts=overview.full_verdicts(self._layer_table),
        )

    def __repr__(self) -> str:
        found = counted(self.n_communities, "community", "communities")
        found += ", no structure" if self.has_structure is False else ""
        return f"Result({counted(len(self.nodes), 'node')}, {found}, modularity {self.modularity:.3f})"


def load(path: str | os.PathLike[str]) -> Result:
    """Open a file that `Result.save` wrote, in this release or an earlier one. Nothing in the file can run code.

    Returns
    -------
    Result

    Raises
    ------
    InputError
        If the file is not a saved result, is damaged, or comes from a later version of the format.

    Examples
    --------
    >>> import gcfm, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     gcfm.detect(gcfm.example_path()).save(f"{folder}/office.gcfm")
    ...     load(f"{folder}/office.gcfm").n_communities
    4
    """
    return Result(**vars(open_saved(path)))

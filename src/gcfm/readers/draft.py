"""What every reader returns: rows of edges, not yet merged."""

from __future__ import annotations

from array import array
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm.core.limits import MAX_LAYERS, check_size
from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError
from gcfm.readers.matching import node_positions
from gcfm.readers.names import distinct_names, lookalikes, twins
from gcfm.readers.numbers import as_text, text_column
from gcfm.readers.roles import listed


@dataclass(eq=False)
class Draft:
    """Edges as positions in `nodes` and `layers`.

    Attributes
    ----------
    label
        What messages call the input.
    directed
        For each layer whose direction the input states, by position: whether it is directed.
    why_directed
        Where that comes from, if not from the input's own words.
    declared
        Whether the input gives its nodes an order. Otherwise they are sorted by name.
    positional
        Whether the nodes have no names but their positions, so that other inputs must have as many.
    selected
        Whether the reader has already kept only the layers that the user asked for.
    """

    label: str
    nodes: Sequence[Hashable]
    layers: list[str]
    source: NDArray
    target: NDArray
    layer: NDArray
    weight: NDArray | None = None
    directed: dict[int, bool] = field(default_factory=dict)
    why_directed: str = ""
    attributes: dict[str, NDArray] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    declared: bool = True
    positional: bool = False
    selected: bool = False

    @classmethod
    def empty(cls, label: str, layer: str) -> Draft:
        none = np.zeros(0, np.int32)
        return cls(label, [], [layer], none, none, none, declared=False)

    def keep(self, rows: NDArray) -> None:
        self.source, self.target, self.layer = self.source[rows], self.target[rows], self.layer[rows]
        self.weight = None if self.weight is None else self.weight[rows]

    def set_aside(self, n_between_layers: int) -> None:
        if n_between_layers:
            self.notes.append(f"edges between layers set aside, as only those within one count: {n_between_layers:,}")

    def state_direction(self, arcs: NDArray[np.bool_], edges: NDArray[np.bool_]) -> None:
        """Take the direction that rows state. A layer with any arc is directed, and its edges then run both ways."""
        with_arcs, with_edges = (
            np.bincount(self.layer[rows], minlength=len(self.layers)) > 0 for rows in (arcs, edges)
        )
        self.directed |= {at: bool(with_arcs[at]) for at in np.flatnonzero(with_arcs | with_edges).tolist()}
        both = np.flatnonzero(edges & with_arcs[self.layer] & (self.source != self.target))
        if n := len(both):
            self.keep(np.concatenate([np.arange(len(arcs)), both]))
            self.source[-n:], self.target[-n:] = self.target[both], self.source[both]
            self.notes.append(f"undirected edges in a directed layer, each read as two arcs: {n:,}")

    def name_nodes(self, labels: Sequence[Any]) -> None:
        """Call the nodes by their labels. A node without one keeps its id, and equal labels get the id added."""
        self.nodes, n_shared = distinct_names(labels, self.nodes)
        if n_shared:
            self.notes.append(f"nodes that share a label, told apart by their ids: {n_shared:,}")

    def add_nodes(self, names: Sequence[Hashable], columns: Mapping[str, NDArray]) -> NDArray[np.intp]:
        """Add a node table's nodes and attributes, and give its rows' positions. Names match as text."""
        rows = node_positions(names, self.nodes)
        new = np.flatnonzero(rows < 0)
        rows[new] = len(self.nodes) + np.arange(len(new))
        self.nodes = [*self.nodes, *(names[row] for row in new.tolist())]
        old = [(np.arange(len(column)), {name: column}) for name, column in self.attributes.items()]
        self.attributes = gathered_attributes(len(self.nodes), [*old, (rows, columns)])
        return rows

    def add_node_table(self, names: Sequence[Hashable], columns: Mapping[str, NDArray]) -> None:
        """As `add_nodes`, for a table that the user gave, and which should therefore be about these nodes."""
        n_before, example = len(self.nodes), list(self.nodes[:1])
        n_shared = int((self.add_nodes(names, columns) < n_before).sum())
        if n_before and not n_shared:
            raise InputError(f"the node table has names such as {names[0]!r}, but {self.label} has {example[0]!r}")
        if n_shared < n_before:
            self.notes.append(f"nodes that are not in the node table: {n_before - n_shared:,}")

    def lead_with(self, first: NDArray[np.intp]) -> None:
        """Put the nodes at these positions first, in this order."""
        order = np.concatenate([first, np.setdiff1d(np.arange(len(self.nodes)), first)])
        rank = np.argsort(order).astype(np.int32)
        self.nodes, self.source, self.target = [self.nodes[at] for at in order], rank[self.source], rank[self.target]
        self.attributes = {name: column[order] for name, column in self.attributes.items()}
        self.declared = True

    def merge_lookalikes(self) -> None:
        """Make one node, or layer, of names that no reader could tell apart. It keeps the first of the spellings."""
        if (same := lookalikes(self.layers)) is not None:
            first = np.unique(same, return_index=True)[1]
            self.notes.append(f"layers merged with others whose names look the same: {len(same) - len(first):,}")
            self.layers, self.layer = [self.layers[at] for at in first], same[self.layer]
            self.directed = {int(same[at]): way for at, way in sorted(self.directed.items(), key=lambda x: x[1])}
        if (same := lookalikes(self.nodes)) is not None:
            first = np.unique(same, return_index=True)[1]
            self.notes.append(f"names merged with others that look the same: {len(same) - len(first):,}")
            self.nodes, self.source, self.target = (
                [self.nodes[at] for at in first],
                same[self.source],
                same[self.target],
            )
            self.attributes = gathered_attributes(len(first), [(same, self.attributes)])

    def ignore_weights(self) -> None:
        """Let every row weigh 1. A zero is still no edge."""
        self.weight = None if self.weight is None else (self.weight != 0).astype(np.float64)

    def lists_a_pair_both_ways(self) -> bool:
        rows = self.source, self.target, self.layer
        arcs, edges = (Multiplex.from_edges(self.nodes, self.layers, *rows, directed=way) for way in (True, False))
        return arcs.n_edges > edges.n_edges

    def select(self, names: Sequence[str]) -> None:
        """Keep only these layers, in this order."""
        position = {name: at for at, name in enumerate(self.layers)}
        if missing := [name for name in names if name not in position]:
            raise InputError(f"{self.label} has no layer {missing[0]!r}; its layers are {listed(self.layers)}")
        chosen = [position.pop(name) for name in dict.fromkeys(names)]
        if position:
            self.notes.append(f"layers left out, as asked: {listed(position)}")
        new = np.full(len(self.layers), -1, np.int32)
        new[chosen] = np.arange(len(chosen))
        self.layers, self.layer = [self.layers[at] for at in chosen], new[self.layer]
        self.directed = {int(new[at]): way for at, way in self.directed.items() if new[at] >= 0}
        self.keep(self.layer >= 0)

    def build(self, directed: bool | None) -> Multiplex:
        if not len(self.nodes):
            raise InputError(f"{self.label}: found no edges")
        ways = [self.directed.get(at) for at in range(len(self.layers))] if directed is None else directed
        notes = [*self.notes, *twins("node", self.nodes), *twins("layer", self.layers)]
        rows = self.source, self.target, self.layer, self.weight
        try:
            network = Multiplex.from_edges(
                self.nodes, self.layers, *rows, directed=ways, notes=notes, attributes=self.attributes
            )
        except InputError as error:
            raise InputError(f"{self.label}: {error}") from None
        if directed is None and self.directed:
            stated = self.why_directed or "as the input states"
            partly = len(self.directed) < len(self.layers)
            return replace(network, direction=f"{stated}; otherwise {network.direction}" if partly else stated)
        return network


class Collector:
    """Gathers a draft from a parser that meets names one at a time."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.nodes: dict[Hashable, int] = {}
        self.layers: dict[str, int] = {}
        self.n_between_layers = 0
        self._ends, self._weights = array("i"), array("d")

    def node(self, name: Hashable) -> int:
        return self.nodes.setdefault(name, len(self.nodes))

    def layer(self, name: str) -> int:
        at = self.layers.setdefault(name, len(self.layers))
        if at == MAX_LAYERS:
            check_size(0, at + 1, self.label)
        return at

    def add(self, source: int, target: int, layer: int, weight: float = 1.0, directed: bool | None = None) -> None:
        self._ends.extend((source, target, layer, -1 if directed is None else directed))
        self._weights.append(weight)

    def add_matrix(self, matrix: NDArray[np.float64], layer: int, first_column: int) -> None:
        """Add the cells that are not zero. The first column stands for the node at `first_column`."""
        row, column = np.nonzero(matrix)
        ends = np.stack([row, column + first_column, np.full_like(row, layer), np.full_like(row, -1)], axis=1)
        self._ends.frombytes(ends.astype(np.intc).tobytes())
        self._weights.frombytes(matrix[row, column].tobytes())

    def draft(self) -> Draft:
        source, target, layer, way = np.array(self._ends, np.int32).reshape(-1, 4).T
        draft = Draft(self.label, list(self.nodes), list(self.layers), source, target, layer, np.array(self._weights))
        draft.state_direction(way == 1, way == 0)
        draft.set_aside(self.n_between_layers)
        return draft


def gathered_attributes(n_nodes: int, parts: Sequence[tuple[NDArray, Mapping[str, NDArray]]]) -> dict[str, NDArray]:
    """Attributes for all nodes, from some for the nodes at given positions. Later values go before earlier ones."""
    texts = {name for _, columns in parts for name, column in columns.items() if column.dtype == object}
    gathered: dict[str, NDArray] = {}
    for rows, columns in parts:
        for name, column in columns.items():
            if name not in gathered:
                gathered[name] = np.full(n_nodes, None if name in texts else np.nan)
            values = text_column(map(as_text, column.tolist())) if name in texts else column
            known = values.astype(bool) if name in texts else ~np.isnan(values)
            gathered[name][rows[known]] = values[known]
    return gathered

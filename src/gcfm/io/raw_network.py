"""What every reader returns: rows of edges that are not yet merged. Several inputs are joined in this form."""

import os
import re
from array import array
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm.core.limits import MAX_LAYERS, check_size
from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError
from gcfm.io.names import (
    as_text,
    distinct_names,
    listed,
    lookalikes,
    name_order,
    near_duplicate_notes,
    node_positions,
    noted,
)
from gcfm.io.tables.cells import text_column


@dataclass(eq=False)
class RawNetwork:
    """Edges as positions in `nodes` and `layers`.

    Attributes
    ----------
    label
        What messages call the input.
    directed
        For each layer whose direction the input states, by position: whether it is directed.
    why_directed
        Where that comes from, if not from the input's own words.
    ordered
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
    ordered: bool = True
    positional: bool = False
    selected: bool = False

    def keep(self, rows: NDArray) -> None:
        self.source, self.target, self.layer = self.source[rows], self.target[rows], self.layer[rows]
        self.weight = None if self.weight is None else self.weight[rows]

    def set_aside(self, n_between_layers: int) -> None:
        self.notes += noted("edges between layers set aside, as only those within one count", n_between_layers)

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
        names = [as_text(label) or str(own) for label, own in zip(labels, self.nodes, strict=True)]
        n_shared = sum(uses for uses in Counter(names).values() if uses > 1)
        self.nodes = distinct_names(names, self.nodes) if n_shared else names
        self.notes += noted("nodes that share a label, told apart by their ids", n_shared)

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
        self.notes += noted("nodes that are not in the node table", max(n_before - n_shared, 0))

    def lead_with(self, first: NDArray[np.intp]) -> None:
        """Put the nodes at these positions first, in this order."""
        order = np.concatenate([first, np.setdiff1d(np.arange(len(self.nodes)), first)])
        rank = np.argsort(order).astype(np.int32)
        self.nodes, self.source, self.target = [self.nodes[at] for at in order], rank[self.source], rank[self.target]
        self.attributes = {name: column[order] for name, column in self.attributes.items()}
        self.ordered = True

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
            self.nodes = [self.nodes[at] for at in first]
            self.source, self.target = same[self.source], same[self.target]
            self.attributes = gathered_attributes(len(first), [(same, self.attributes)])

    def select(self, names: Sequence[str]) -> None:
        """Keep only these layers, in this order."""
        position = {name: at for at, name in enumerate(self.layers)}
        if missing := [name for name in names if name not in position]:
            raise InputError(f"{self.label} has no layer {missing[0]!r}; its layers are {listed(self.layers)}")
        chosen = [position.pop(name) for name in dict.fromkeys(names)]
        self.notes += noted("layers left out, as asked", position)
        new = np.full(len(self.layers), -1, np.int32)
        new[chosen] = np.arange(len(chosen))
        self.layers, self.layer = [self.layers[at] for at in chosen], new[self.layer]
        self.directed = {int(new[at]): way for at, way in self.directed.items() if new[at] >= 0}
        self.keep(self.layer >= 0)

    def build(self, directed: bool | None) -> Multiplex:
        if not len(self.nodes):
            raise InputError(f"{self.label}: found no edges")
        ways = [self.directed.get(at) for at in range(len(self.layers))] if directed is None else directed
        notes = [*self.notes, *near_duplicate_notes("node", self.nodes), *near_duplicate_notes("layer", self.layers)]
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


class EdgeCollector:
    """Gathers a raw network from a parser that meets names one at a time."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.nodes: dict[Hashable, int] = {}
        self.layers: dict[str, int] = {}
        self.n_between_layers = 0
        self.matrices: dict[int, bool] = {}  # for each layer that came as a matrix, whether that is asymmetric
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

    def add_matrix(self, matrix: NDArray[np.float64], layer: int, first_column: int, half: bool = False) -> None:
        """Add the cells that are not zero. With two modes, the first column stands for the node at `first_column`."""
        self.matrices[layer] = not (half or first_column or np.array_equal(matrix, matrix.T))
        row, column = np.nonzero(matrix)
        ends = np.stack([row, column + first_column, np.full_like(row, layer), np.full_like(row, -1)], axis=1)
        self._ends.frombytes(ends.astype(np.intc).tobytes())
        self._weights.frombytes(matrix[row, column].tobytes())

    def raw_network(self) -> RawNetwork:
        source, target, layer, way = np.array(self._ends, np.int32).reshape(-1, 4).T
        raw = RawNetwork(
            self.label, list(self.nodes), list(self.layers), source, target, layer, np.array(self._weights)
        )
        if self.matrices:
            raw.directed = dict.fromkeys(self.matrices, arcs := any(self.matrices.values()))
            raw.why_directed = "a matrix is not symmetric" if arcs else "the matrices are symmetric"
        raw.state_direction(way == 1, way == 0)
        raw.set_aside(self.n_between_layers)
        return raw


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


def join(parts: Sequence[RawNetwork], label: str) -> RawNetwork:
    """Match by name. Nodes keep the order in which they first appear if any input gives one, or else are sorted."""
    if len(parts) == 1:
        return parts[0]
    unnamed = [part for part in parts if part.positional]
    for part in unnamed:
        if len(part.nodes) != len(unnamed[0].nodes):
            raise InputError(
                f"{part.label} has {len(part.nodes):,} nodes, but {unnamed[0].label} has {len(unnamed[0].nodes):,}; "
                "layers whose nodes have no names must all have the same nodes"
            )
    kinds = [{type(node) for node in part.nodes} for part in parts]
    if {str} in kinds:  # the number 7 in a frame and the text 7 in a file are one node
        for part in (part for part, kind in zip(parts, kinds, strict=True) if kind == {int} and not part.ordered):
            part.nodes = list(map(str, part.nodes))
    nodes = list(dict.fromkeys(node for part in parts for node in part.nodes))
    if unnamed and len(nodes) > len(unnamed[0].nodes):
        raise InputError(f"{unnamed[0].label} does not name its nodes, so they cannot be matched with the others")
    ordered = any(part.ordered for part in parts)
    if not ordered and len({type(node) for node in nodes}) == 1:
        nodes = [nodes[at] for at in name_order(nodes).tolist()]
    layers = list(dict.fromkeys(name for part in parts for name in part.layers))
    check_size(len(nodes), len(layers), label)

    node_at, layer_at = _positions(nodes, [x.nodes for x in parts]), _positions(layers, [x.layers for x in parts])
    joined = RawNetwork(
        label,
        nodes,
        layers,
        np.concatenate([at[x.source] for x, at in zip(parts, node_at, strict=True)]),
        np.concatenate([at[x.target] for x, at in zip(parts, node_at, strict=True)]),
        np.concatenate([at[x.layer] for x, at in zip(parts, layer_at, strict=True)]),
        np.concatenate([np.ones(len(x.source)) if x.weight is None else x.weight for x in parts]),
        why_directed=parts[0].why_directed,
        attributes=gathered_attributes(len(nodes), [(at, x.attributes) for x, at in zip(parts, node_at, strict=True)]),
        notes=_joined_notes(parts),
        ordered=ordered,
        selected=all(part.selected for part in parts),
    )
    for part, at in zip(parts, layer_at, strict=True):
        for own, way in part.directed.items():
            if joined.directed.setdefault(int(at[own]), way) != way:
                raise InputError(f"{label}: the layer {part.layers[own]!r} is directed in one input and not in another")
    if sum(len(part.nodes) for part in parts) == len(nodes):
        joined.notes.append("no node is in more than one input; do they all use the same names?")
    return joined


def _positions(names: Sequence[Hashable], groups: Iterable[Sequence[Hashable]]) -> list[NDArray[np.int32]]:
    position = {name: at for at, name in enumerate(names)}
    return [np.fromiter(map(position.__getitem__, group), np.int32, len(group)) for group in groups]


def _joined_notes(parts: Sequence[RawNetwork]) -> list[str]:
    """Each note once, with the inputs that it is about, unless that is all of them. Counts add up."""
    about: dict[str, list[str]] = {}
    counts: Counter[str] = Counter()
    for part in parts:
        for note in part.notes:
            if counted := re.fullmatch(r"((?:edges|undirected|comment|cells) [^:]*): ([\d,]+)", note):
                counts[counted[1]] += int(counted[2].replace(",", ""))
            else:
                about.setdefault(note, []).append(os.path.basename(part.label))
    notes = [note if len(labels) == len(parts) else f"{listed(labels, 3)}: {note}" for note, labels in about.items()]
    return notes + [f"{what}: {count:,}" for what, count in counts.items()]

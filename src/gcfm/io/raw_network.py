"""What every reader returns: rows of edges that are not yet merged."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm.core.limits import MAX_LAYERS, check_size
from gcfm.core.multiplex import UNKNOWN_KIND, Crossings, Multiplex, edge_rows
from gcfm.errors import InputError
from gcfm.io.names import (
    as_text,
    listed,
    lookalikes,
    near_duplicate_notes,
    node_positions,
    noted,
    series_order,
)
from gcfm.io.tables.cells import is_number, text_column

ROWS_AND_COLUMNS = ("row", "column")  # the kinds of node in a two-mode input that does not name them
_BETWEEN_LAYERS = "edges between layers, which only the temporal and per-layer modes use"
_BY_ROW = ("source", "target", "layer", "weight", "target_layer", "time")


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
    target_layer
        The layer of each row's target, if some rows may run between layers. `layer` is then that of the source.
    time, dated, time_title
        Each row's time, if windows are asked for: seconds since 1970 if `dated`, or else the numbers as they came.
        The title is that of their column.
    kinds
        In a two-mode network, each node's kind. Two nodes of different kinds may have one name until the end.
    kinds_guessed
        Whether the only sign of two modes is that no source is also a target.
    numbered_layers
        Whether the layers came as integers.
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
    target_layer: NDArray | None = None
    time: NDArray[np.float64] | None = None
    dated: bool = False
    time_title: str = ""
    kinds: NDArray[np.object_] | None = None
    kinds_guessed: bool = False
    numbered_layers: bool = False

    @classmethod
    def from_network(cls, network: Multiplex) -> RawNetwork:
        """The rows that `build` would make this network of."""
        source, target, layer, target_layer, weight = edge_rows(network)
        raw = cls("the network", network.nodes, list(network.layer_names), source, target, layer, weight)
        raw.directed, raw.why_directed = dict(enumerate(x.directed for x in network.layers)), network.direction
        raw.notes = [note for note in network.notes if not note.startswith(_BETWEEN_LAYERS)]
        raw.attributes, raw.kinds, raw.target_layer = dict(network.attributes), network.kinds, target_layer
        raw.numbered_layers = network.numbered_layers
        return raw

    def keep(self, rows: NDArray) -> None:
        for name in _BY_ROW:
            if (column := getattr(self, name)) is not None:
                setattr(self, name, column[rows])

    def state_direction(self, arcs: NDArray[np.bool_], edges: NDArray[np.bool_]) -> None:
        """Take the direction that rows state. A layer with any arc is directed, and its edges then run both ways."""
        within = True if self.target_layer is None else self.layer == self.target_layer
        arcs, edges = arcs & within, edges & within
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
        uses = Counter(keys := self._with_kinds(names))
        self.nodes = [x if uses[k] == 1 else f"{x} ({own})" for x, k, own in zip(names, keys, self.nodes, strict=True)]
        self.notes += noted("nodes that share a label, told apart by their ids", sum(n for n in uses.values() if n > 1))

    def _with_kinds(self, names: Sequence[Hashable]) -> Sequence[Hashable]:
        return names if self.kinds is None else [f"{kind}:{x}" for kind, x in zip(self.kinds, names, strict=True)]

    def tell_kinds_apart(self) -> None:
        """Put the kind before each name that two kinds have, as in ``user:7``. If those are numbers, before all."""
        if self.kinds is None:
            return
        uses = Counter(texts := list(map(str, self.nodes)))
        if shared := {text for text, n in uses.items() if n > 1}:
            long = self._with_kinds(texts)
            if not all(map(is_number, shared)):
                long = [new if text in shared else text for new, text in zip(long, texts, strict=True)]
            self.nodes = long
            example = long[next(at for at, text in enumerate(texts) if text in shared)]
            self.notes.append(f"both kinds of node use the same names, so the kind is added, as in {example!r}")

    def add_nodes(self, names: Sequence[Hashable], columns: Mapping[str, NDArray]) -> NDArray[np.intp]:
        """Add a node table's nodes and attributes, and give its rows' positions. Names match as text."""
        self.tell_kinds_apart()
        rows = node_positions(names, self.nodes)
        new = np.flatnonzero(rows < 0)
        rows[new] = len(self.nodes) + np.arange(len(new))
        self.nodes = [*self.nodes, *(names[row] for row in new.tolist())]
        old = [(np.arange(len(column)), {name: column}) for name, column in self.attributes.items()]
        self.attributes = gathered_attributes(len(self.nodes), [*old, (rows, columns)])
        if self.kinds is not None:
            told = columns["kind"][new].tolist() if "kind" in columns else [None] * len(new)
            known = set(self.kinds.tolist())
            self.kinds = np.append(self.kinds, text_column(x if x in known else UNKNOWN_KIND for x in told))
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
        self.renumber_nodes(np.argsort(order).astype(np.int32))
        self.ordered = True

    def renumber_nodes(self, new: NDArray) -> None:
        """Move each node to its `new` position. Those that get the same one merge, under the first of their names."""
        first = np.unique(new, return_index=True)[1]
        self.nodes, self.source, self.target = [self.nodes[at] for at in first], new[self.source], new[self.target]
        self.attributes = gathered_attributes(len(first), [(new, self.attributes)])
        self.kinds = None if self.kinds is None else self.kinds[first]

    def renumber_layers(self, new: NDArray, names: list[str]) -> None:
        """Move each layer to its `new` position among `names`, or leave it out if that is -1."""
        self.layers, self.layer = names, new[self.layer]
        self.target_layer = None if self.target_layer is None else new[self.target_layer]
        ways = sorted(self.directed.items(), key=lambda item: item[1])
        self.directed = {int(new[at]): way for at, way in ways if new[at] >= 0}
        if new.min(initial=0) < 0:
            self.keep(np.minimum(self.layer, self.layer if self.target_layer is None else self.target_layer) >= 0)

    def sort_layers(self) -> None:
        """Put the layers in natural order if their names are a series. For inputs that give them no order."""
        if (order := series_order(self.layers)) != sorted(order):
            self.renumber_layers(np.argsort(order).astype(self.layer.dtype), [self.layers[at] for at in order])

    def merge_lookalikes(self) -> None:
        """Make one node, or layer, of names that no reader could tell apart. It keeps the first of the spellings."""
        if (same := lookalikes(self.layers)) is not None:
            first = np.unique(same, return_index=True)[1]
            self.notes.append(f"layers merged with others whose names look the same: {len(same) - len(first):,}")
            self.renumber_layers(same, [self.layers[at] for at in first])
        if (same := lookalikes(self._with_kinds(self.nodes))) is not None:
            self.renumber_nodes(same)
            self.notes.append(f"names merged with others that look the same: {len(same) - len(self.nodes):,}")

    def select(self, names: Sequence[str]) -> None:
        """Keep only these layers, in this order."""
        position = {name: at for at, name in enumerate(self.layers)}
        if missing := [name for name in names if name not in position]:
            raise InputError(f"{self.label} has no layer {missing[0]!r}; its layers are {listed(self.layers)}")
        chosen = [position.pop(name) for name in dict.fromkeys(names)]
        self.notes += noted("layers left out, as asked", position)
        new = np.full(len(self.layers), -1, np.int32)
        new[chosen] = np.arange(len(chosen))
        self.renumber_layers(new, [self.layers[at] for at in chosen])
        self.selected = True

    def invert_distances(self) -> None:
        """Take the weights for distances, so that near means strong. Zero counts as half the least of the others."""
        if self.weight is None:
            raise InputError(f"{self.label} has no weights to take for distances; name their column with --weight")
        distance = np.where(self.source == self.target, np.inf, self.weight)
        if (least := distance.min(initial=0)) < 0:
            raise InputError(f"{self.label}: found the distance {least:g}; expected none below 0, or --no-distances")
        nearest = distance.min(initial=np.inf, where=distance > 0)
        self.weight = 1 / np.maximum(distance, nearest / 2 if nearest < np.inf else 1)
        self.notes.append("weights read as distances: an edge weighs 1 / distance (--no-distances keeps them)")

    def build(self, directed: bool | None) -> Multiplex:
        if not len(self.nodes):
            raise InputError(f"{self.label}: found no edges")
        self.tell_kinds_apart()
        between = replace(self)
        if self.target_layer is not None:
            between.keep(crosses := self.layer != self.target_layer)
            self.keep(~crosses)
        ways = [self.directed.get(at) for at in range(len(self.layers))] if directed is None else directed
        notes = [*self.notes, *near_duplicate_notes("node", self.nodes), *near_duplicate_notes("layer", self.layers)]
        rows = self.source, self.target, self.layer, self.weight
        try:
            network = Multiplex.from_edges(
                self.nodes, self.layers, *rows, directed=ways, notes=[*dict.fromkeys(notes)], attributes=self.attributes
            )
            network = between._add_crossings(network)
        except InputError as error:
            raise InputError(f"{self.label}: {error}") from None
        if directed is None and self.directed:
            stated = self.why_directed or "as the input states"
            partly = len(self.directed) < len(self.layers)
            network = replace(network, direction=f"{stated}; otherwise {network.direction}" if partly else stated)
        if self.kinds is not None:
            self.kinds.flags.writeable = False
        return replace(network, kinds=self.kinds, numbered_layers=self.numbered_layers)

    def _add_crossings(self, network: Multiplex) -> Multiplex:
        """The network with these rows, which all run between layers."""
        if self.target_layer is None or not (n_rows := len(self.source)):
            return network
        ends, layers = np.stack([self.source, self.target]), np.stack([self.layer, self.target_layer])
        crossings = Crossings.from_rows(ends, layers, self.weight, network.directed)
        n = len(crossings.weight) if crossings else 0
        note = f"{_BETWEEN_LAYERS}: {n:,}" + f", from {n_rows:,} rows" * (n < n_rows)
        return replace(network, crossings=crossings, notes=(*network.notes, note))


class EdgeCollector:
    """Gathers a raw network from a parser that meets names one at a time."""

    def __init__(self, label: str) -> None:
        self.label = label
        self.nodes: dict[Hashable, int] = {}
        self.layers: dict[str, int] = {}
        self.matrices: dict[int, bool] = {}  # for each layer that came as a matrix, whether that is asymmetric
        self._ends, self._weights = array("i"), array("d")
        self._target_layers: dict[int, int] = {}  # by row, for those that run between layers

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

    def end_in(self, layer: int) -> None:
        """Put the target of the last row in this layer."""
        if layer != self._ends[-2]:
            self._target_layers[len(self._weights) - 1] = layer

    def add_matrix(self, matrix: NDArray[np.float64], layer: int, first_column: int, half: bool = False) -> None:
        """Add the cells that are not zero. With two modes, the first column stands for the node at `first_column`."""
        self.matrices[layer] = not (half or first_column or np.array_equal(matrix, matrix.T))
        row, column = np.nonzero(matrix)
        ends = np.stack([row, column + first_column, np.full_like(row, layer), np.full_like(row, -1)], axis=1)
        self._ends.frombytes(ends.astype(np.intc).tobytes())
        self._weights.frombytes(matrix[row, column].tobytes())

    def raw_network(self, time: NDArray[np.float64] | None = None) -> RawNetwork:
        source, target, layer, way = np.array(self._ends, np.int32).reshape(-1, 4).T
        raw = RawNetwork(
            self.label, list(self.nodes), list(self.layers), source, target, layer, np.array(self._weights)
        )
        if self.matrices:
            raw.directed = dict.fromkeys(self.matrices, arcs := any(self.matrices.values()))
            raw.why_directed = "a matrix is not symmetric" if arcs else "the matrices are symmetric"
        if self._target_layers:
            raw.target_layer = layer.copy()
            raw.target_layer[list(self._target_layers)] = list(self._target_layers.values())
        raw.time = time
        raw.state_direction(way == 1, way == 0)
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

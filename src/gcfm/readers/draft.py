"""What every reader returns: rows of edges, not yet merged. Drafts are joined by name and then built."""

from __future__ import annotations

import os
import re
from array import array
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gcfm.errors import InputError
from gcfm.limits import MAX_LAYERS, check_size
from gcfm.multiplex import Multiplex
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
        position = {str(node): at for at, node in enumerate(self.nodes)}
        self.nodes = [*self.nodes, *(name for name in names if str(name) not in position)]
        rows = np.array([position.setdefault(str(name), len(position)) for name in names], np.intp)
        old = [(np.arange(len(column)), {name: column}) for name, column in self.attributes.items()]
        self.attributes = _gathered(len(self.nodes), [*old, (rows, columns)])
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
        notes = [*self.notes, *_twins("node", self.nodes), *_twins("layer", self.layers)]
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


def join(drafts: Sequence[Draft], label: str) -> Draft:
    """One draft of many. Nodes are matched by name, and so are layers."""
    if len(drafts) == 1:
        return drafts[0]
    unnamed = [draft for draft in drafts if draft.positional]
    for draft in unnamed:
        if len(draft.nodes) != len(unnamed[0].nodes):
            raise InputError(
                f"{draft.label} has {len(draft.nodes):,} nodes, but {unnamed[0].label} has {len(unnamed[0].nodes):,}; "
                "layers whose nodes have no names must all have the same nodes"
            )
    nodes = list(dict.fromkeys(node for draft in drafts for node in draft.nodes))
    if unnamed and len(nodes) > len(unnamed[0].nodes):
        raise InputError(f"{unnamed[0].label} does not name its nodes, so they cannot be matched with the others")
    declared = any(draft.declared for draft in drafts)
    if not declared and len({type(node) for node in nodes}) == 1:
        nodes = [nodes[at] for at in name_order(pa.array(nodes)).tolist()]
    layers = list(dict.fromkeys(name for draft in drafts for name in draft.layers))
    check_size(len(nodes), len(layers), label)

    node_at, layer_at = _positions(nodes, [d.nodes for d in drafts]), _positions(layers, [d.layers for d in drafts])
    joined = Draft(
        label,
        nodes,
        layers,
        np.concatenate([at[d.source] for d, at in zip(drafts, node_at, strict=True)]),
        np.concatenate([at[d.target] for d, at in zip(drafts, node_at, strict=True)]),
        np.concatenate([at[d.layer] for d, at in zip(drafts, layer_at, strict=True)]),
        np.concatenate([np.ones(len(d.source)) if d.weight is None else d.weight for d in drafts]),
        why_directed=drafts[0].why_directed,
        attributes=_gathered(len(nodes), [(at, d.attributes) for d, at in zip(drafts, node_at, strict=True)]),
        notes=_joined_notes(drafts),
        declared=declared,
        selected=all(draft.selected for draft in drafts),
    )
    for draft, at in zip(drafts, layer_at, strict=True):
        for own, way in draft.directed.items():
            if joined.directed.setdefault(int(at[own]), way) != way:
                raise InputError(
                    f"{label}: the layer {draft.layers[own]!r} is directed in one input and not in another"
                )
    if sum(len(draft.nodes) for draft in drafts) == len(nodes):
        joined.notes.append("no node is in more than one input; do they all use the same names?")
    return joined


def name_order(names: pa.Array) -> NDArray[np.intp]:
    """Whole numbers by value, then the other names by code point. No order of rows can change this."""
    order = pc.sort_indices(names).to_numpy().astype(np.intp)
    if pa.types.is_string(names.type) and (whole := pc.ascii_is_decimal(names)).true_count:
        digits = pc.if_else(whole, pc.binary_length(names), np.iinfo(np.int32).max).to_numpy()
        order = order[np.argsort(digits[order], kind="stable")]
    return order


def distinct_names(labels: Sequence[Any], ids: Sequence[Hashable]) -> tuple[list[str], int]:
    """A name of its own for each label, and how many needed their id added."""
    names = [as_text(label) or str(own) for label, own in zip(labels, ids, strict=True)]
    uses = Counter(names)
    unique = [name if uses[name] == 1 else f"{name} ({own})" for name, own in zip(names, ids, strict=True)]
    return unique, sum(count for count in uses.values() if count > 1)


def _positions(names: Sequence[Hashable], groups: Iterable[Sequence[Hashable]]) -> list[NDArray[np.int32]]:
    position = {name: at for at, name in enumerate(names)}
    return [np.fromiter(map(position.__getitem__, group), np.int32, len(group)) for group in groups]


def _gathered(n_nodes: int, parts: Sequence[tuple[NDArray, Mapping[str, NDArray]]]) -> dict[str, NDArray]:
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


def _joined_notes(drafts: Sequence[Draft]) -> list[str]:
    """Each note once, with the inputs that it is about, unless that is all of them. Counts add up."""
    about: dict[str, list[str]] = {}
    counts: Counter[str] = Counter()
    for draft in drafts:
        for note in draft.notes:
            if counted := re.fullmatch(r"((?:edges|undirected|comment|cells) [^:]*): ([\d,]+)", note):
                counts[counted[1]] += int(counted[2].replace(",", ""))
            else:
                about.setdefault(note, []).append(os.path.basename(draft.label))
    notes = [note if len(labels) == len(drafts) else f"{listed(labels, 3)}: {note}" for note, labels in about.items()]
    return notes + [f"{what}: {count:,}" for what, count in counts.items()]


def _twins(kind: str, names: Sequence[Hashable]) -> list[str]:
    """Point out two names that are probably meant as one: Ann and ann, 7 and 7.0, or the two encodings of an é."""
    if not names or not isinstance(names[0], str):
        return []
    try:
        texts = pa.array(names, pa.string())
    except (pa.ArrowException, UnicodeError):
        return []
    plain = pc.utf8_lower(texts)
    if pc.string_is_ascii(plain).false_count:
        plain = pc.utf8_normalize(plain, "NFD")
    if pc.ends_with(plain, ".0").true_count:
        plain = pc.replace_substring_regex(plain, r"^(\d+)\.0$", r"\1")
    if plain.equals(texts):
        return []
    group = pc.dictionary_encode(plain).indices.to_numpy()
    later = np.flatnonzero(group != np.arange(len(group)))
    if not len(later):
        return []
    one, other = names[group[later[0]]], names[later[0]]
    return [f"{kind} names that differ only in case or spelling are kept apart: {one!r}, {other!r}"]

"""Graphs whose nodes and edges carry attributes, as GraphML, GEXF, GML, NetworkX and igraph hold them."""

import math
import re
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from gcfm.errors import InputError
from gcfm.io.input_file import InputFile
from gcfm.io.names import as_text, distinct_names, find, find_named, listed, noted
from gcfm.io.raw_network import EdgeCollector, RawNetwork, join
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.cells import number, text_column, typed
from gcfm.io.tables.column_roles import ROLES

_SERIAL = re.compile(r"[nv]?\d+|0x[0-9a-f]+")  # ids that a program made up
_LAYER = (*ROLES["layer"], "key")
REQUIRED = {"node": ["id"], "edge": ["source", "target"]}  # what a file must say of each


class PropertyGraph:
    """One graph, as a parser meets it.

    Attributes
    ----------
    name
        What to call the layer if the edges name none.
    layers
        The names of the layers, in order, if gcfm wrote the file. Its ids are then the nodes' names.
    text_attributes
        The node attributes that are declared as text, and so stay text.
    """

    def __init__(self, label: str, name: str, directed: bool | None = None) -> None:
        self.label, self.name, self.directed = label, name, directed
        self.layers: list[str] | None = None
        self.notes: list[str] = []
        self.text_attributes: set[str] = set()
        self._found = EdgeCollector(label)
        self._edges: list[tuple[int, int, bool | None, int]] = []
        # The values by attribute, and then by the position of the node or the edge.
        self._of_nodes: dict[str, dict[int, Any]] = defaultdict(dict)
        self._of_edges: dict[str, dict[int, Any]] = defaultdict(dict)

    def add_node(self, own: Hashable, values: Mapping[Any, Any]) -> None:
        _store(self._of_nodes, self._found.node(own), values)

    def add_edge(
        self, source: Hashable, target: Hashable, values: Mapping[Any, Any], directed: bool | None = None, line: int = 0
    ) -> None:
        _store(self._of_edges, len(self._edges), values)
        self._edges.append((self._found.node(source), self._found.node(target), directed, line))

    def add_edge_attribute(self, name: str, values: Sequence[Any]) -> None:
        self._of_edges.setdefault(name, dict(enumerate(values)))

    def raw_network(self, options: ReadOptions, use_labels: bool) -> RawNetwork:
        """With `use_labels`, ids that a program made up give way to the attribute name or label."""
        layer, weight = self._roles(options)
        found, layers, weights = self._found, self._of_edges.get(layer, {}), self._of_edges.get(weight, {})
        for name in self.layers or ([] if layers else [self.name]):
            found.layer(name)
        for at, (source, target, way, line) in enumerate(self._edges):
            value = _number(weights.get(at, 1.0))
            if not math.isfinite(value):
                nodes = list(found.nodes)
                raise InputError(
                    f"{self.label}{f', line {line}' * bool(line)}: the edge from {nodes[source]!r} to "
                    f"{nodes[target]!r} has the {weight} {weights[at]!r}; expected a finite number"
                )
            name = as_text(layers.get(at, self.name))
            found.add(source, target, found.layer(name), value, self.directed if way is None else way)

        raw = found.raw_network()
        if self.directed is not None:
            raw.directed = dict.fromkeys(range(len(raw.layers)), self.directed) | raw.directed
        raw.notes += self.notes + self._notes(layer, weight, options)
        # Each attribute takes a column, so many rare ones would take memory out of all proportion.
        many, n = len(self._of_nodes) > 100, len(raw.nodes)
        kept = {name: values for name, values in self._of_nodes.items() if not many or 100 * len(values) >= n}
        rare = [name for name in self._of_nodes if name not in kept]
        raw.notes += noted("attributes ignored, as under 1% of the nodes have them", rare)
        columns = {name: [values.get(at) for at in range(n)] for name, values in kept.items()}
        if columns.get("label") == raw.nodes:
            del columns["label"]
        elif use_labels and self.layers is None and (title := _naming_attribute(raw.nodes, columns)):
            raw.name_nodes(columns.pop(title))
        for name, column in columns.items():
            is_text = name in self.text_attributes or (
                not use_labels and isinstance(next(iter(kept[name].values())), str)
            )
            raw.attributes[name] = text_column(map(as_text, column)) if is_text else typed(column)
        return raw

    def _roles(self, options: ReadOptions) -> tuple[str, str]:
        """The edge attributes that hold the layer and the weight. Either may be empty."""
        names = list(self._of_edges)
        chosen = {}
        for role, usual in ("layer", _LAYER), ("weight", ROLES["weight"]):
            if asked := options.named.get(role):
                at = find_named(names, asked)
                if at is None and self._edges:
                    raise InputError(
                        f"{self.label}: no edge has the attribute {asked!r}; they have {listed(names) or 'none'}"
                    )
            else:
                at = find(names, usual)
                if at is not None and role == "weight" and names[at].lower() != "weight":
                    at = at if all(math.isfinite(_number(x)) for x in self._of_edges[names[at]].values()) else None
            chosen[role] = "" if at is None else names[at]
        return chosen["layer"], chosen["weight"]

    def _notes(self, layer: str, weight: str, options: ReadOptions) -> list[str]:
        notes = []
        for role, name, otherwise in ("layer", layer, f"are in the layer {self.name!r}"), ("weight", weight, "weigh 1"):
            if name and name.lower() != role and role not in options.named:
                notes.append(f"edge attribute read as the {role}: {name}")
            if name:
                notes += noted(f"edges with no {name}, which {otherwise}", len(self._edges) - len(self._of_edges[name]))
        if ignored := [name for name in self._of_edges if name not in (layer, weight)]:
            hint = "" if layer or options.one_layer else " (--layer names one that holds the layer)"
            notes.append(f"edge attributes ignored: {listed(ignored)}{hint}")
        return notes


def read_graphs(graphs: Sequence[PropertyGraph], file: InputFile, options: ReadOptions) -> RawNetwork:
    """The graphs of one file. One graph is named after the file, and several by their own names."""
    if not graphs:
        raise file.fault(None, "found no graph")
    several = len(graphs) > 1
    for graph, name in zip(graphs, distinct_names([graph.name for graph in graphs]), strict=True):
        graph.name = name if several else file.stem
    options = replace(options, one_layer=options.one_layer or several)
    return join([graph.raw_network(options, use_labels=True) for graph in graphs], file.label)


def _store(columns: dict[str, dict[int, Any]], at: int, values: Mapping[Any, Any]) -> None:
    for name, value in values.items():
        if value is not None and not (isinstance(value, str) and not value):
            columns[str(name)][at] = value


def _number(value: Any) -> float:
    if isinstance(value, str):
        return number(value.strip())
    try:
        return float(value) if isinstance(value, Real | np.bool_) or hasattr(value, "__float__") else math.nan
    except (OverflowError, TypeError, ValueError):
        return math.nan


def _naming_attribute(ids: Sequence[Hashable], columns: Mapping[str, list]) -> str | None:
    """A label that most nodes share with others is a class, and no name."""
    if not all(_SERIAL.fullmatch(str(own)) for own in ids):
        return None
    titles = list(columns)
    for wanted in "name", "label", "nodelabel", "id":
        if (at := find(titles, [wanted])) is not None:
            labels = {as_text(label) for label in columns[titles[at]]} - {""}
            if len(labels) >= 0.9 * len(ids):
                return titles[at]
    return None

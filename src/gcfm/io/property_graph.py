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
from gcfm.io.joining import join
from gcfm.io.names import are_integers, as_text, distinct_names, find, find_named, key, listed, noted
from gcfm.io.raw_network import EdgeCollector, RawNetwork
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.cells import number, text_column, typed
from gcfm.io.tables.column_names import ROLES, find_weight, is_distance, is_time, undecorated
from gcfm.io.tables.containers import frame_table
from gcfm.io.tables.edge_table import times_ignored
from gcfm.io.times import read_times

_SERIAL = re.compile(r"[nv]?\d+|0x[0-9a-f]+")  # ids that a program made up
_KEYS = ("key", "networkx_key")  # the attributes that hold the keys of a multigraph
_LAYER = ("sourcelayer", *ROLES["layer"], *map(key, _KEYS))
_FEW_EDGES = 20  # Beyond this many, keys that all differ are the edges' ids.
_OPTIONS = ("layer", "weight", "time")
REQUIRED = {"node": ["id"], "edge": ["source", "target"]}  # what a file must say of each


class PropertyGraph:
    """One graph, as a parser meets it.

    Attributes
    ----------
    name
        What to call the layer if the edges name none.
    layers
        The names of the layers, in order, if gcfm wrote the file. Its ids are then the nodes' names.
    both_ways
        The layers that are undirected, though gcfm wrote each of their edges as two arcs.
    text_attributes
        The node attributes that are declared as text, and so stay text.
    """

    def __init__(self, label: str, name: str, directed: bool | None = None) -> None:
        self.label, self.name, self.directed = label, name, directed
        self.layers: list[str] | None = None
        self.both_ways: list[str] = []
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
        options.refuse_columns(self.label, _OPTIONS)
        roles = self._roles(options)
        raw = self._rows(roles, options)
        if self.directed is not None:
            raw.directed = dict.fromkeys(range(len(raw.layers)), self.directed) | raw.directed
        raw.directed |= {at: False for at, name in enumerate(raw.layers) if name in self.both_ways}
        if self.layers is None:
            raw.sort_layers()
        raw.notes += self.notes + self._notes(roles, options)
        if options.distances is None and is_distance(roles.get("weight", "")):
            raw.invert_distances()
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

    def _rows(self, roles: dict[str, str], options: ReadOptions) -> RawNetwork:
        found, weight = self._found, roles.get("weight", "")
        columns = [self._of_edges[name] for role, name in roles.items() if role.startswith("layer")]
        weights, target_layers = (self._of_edges.get(roles.get(role, ""), {}) for role in ("weight", "target_layer"))
        layers = columns[0] if len(columns) == 1 else {}
        if len(columns) > 1:
            rows = range(len(self._edges))
            layers = {at: " ".join(as_text(x[at]) for x in columns if at in x) or self.name for at in rows}
        for name in self.layers or ([] if columns else [self.name]):
            found.layer(name)
        for at, (source, target, way, line) in enumerate(self._edges):
            value = _number(weights.get(at, 1.0))
            if not math.isfinite(value) and source != target:
                nodes = list(found.nodes)
                raise InputError(
                    f"{self.label}{f', line {line}' * bool(line)}: the edge from {nodes[source]!r} to "
                    f"{nodes[target]!r} has the {weight} {weights[at]!r}; expected a finite number"
                )
            name = as_text(layers.get(at, self.name))
            found.add(source, target, found.layer(name), value, self.directed if way is None else way)
            if at in target_layers:
                found.end_in(found.layer(as_text(target_layers[at])))

        time, dated, title = None, False, roles.get("time", "")
        if title and options.window is not None:
            table = frame_table({title: [self._of_edges[title].get(at) for at in range(len(self._edges))]}, self.label)
            table.place, table.notes = lambda row: f"edge {row + 1}", self.notes
            time, dated = read_times(table, 0)
        raw = found.raw_network(time)
        raw.dated, raw.time_title, raw.weight = dated, title, raw.weight if weight else None
        raw.numbered_layers = len(layers) == len(self._edges) and are_integers(layers.values())
        return raw

    def _roles(self, options: ReadOptions) -> dict[str, str]:
        """The edge attribute that has each role, as far as any has."""
        for name in _KEYS:
            if name in self._of_edges and name not in options.named.values() and not self._are_layers(name):
                del self._of_edges[name]
        names = list(self._of_edges)
        found = {}
        for role, asked in options.named_among(names).items():
            if (at := find_named(names, asked)) is not None:
                found[role] = at
            elif self._edges:
                raise InputError(
                    f"{self.label}: no edge has the attribute {asked!r}; they have {listed(names) or 'none'}"
                )
        for role, usual in ("layer", _LAYER), ("target_layer", ["targetlayer"]):
            if (at := find(undecorated(names), usual, found.values())) is not None:
                found.setdefault(role, at)
        for at in find_weight(names, options, list(found.values())):
            values = self._of_edges[names[at]].values()
            if key(names[at]) == "weight" or all(math.isfinite(_number(x)) for x in values):
                found.setdefault("weight", at)
        times = [at for at, name in enumerate(names) if is_time(name) and at not in found.values()]
        if len(times) > 1 and options.window is not None and "time" not in found:
            raise InputError(
                f"{self.label}: the time may be in {listed(names[at] for at in times)}; name one with --time"
            )
        return {role: names[at] for role, at in ({"time": times[0]} | found if times else found).items()}

    def _are_layers(self, name: str) -> bool:
        """The keys of a multigraph are layers, unless they count each pair's edges from 0, or are the edges' ids."""
        keys = self._of_edges[name]
        if len(keys) > _FEW_EDGES and len(set(map(str, keys.values()))) == len(keys):
            return False
        by_pair = defaultdict(set)
        for at, own in keys.items():
            by_pair[frozenset(self._edges[at][:2])].add(str(own))
        return any(own != set(map(str, range(len(own)))) for own in by_pair.values())

    def _notes(self, roles: dict[str, str], options: ReadOptions) -> list[str]:
        notes = [times_ignored(roles["time"])] if "time" in roles and options.window is None else []
        for role, otherwise in ("layer", f"are in the layer {self.name!r}"), ("weight", "weigh 1"):
            if name := roles.get(role):
                if name.lower() != role and role not in options.named:
                    notes.append(f"edge attribute read as the {role}: {name}")
                notes += noted(f"edges with no {name}, which {otherwise}", len(self._edges) - len(self._of_edges[name]))
        if ignored := [name for name in self._of_edges if name not in roles.values()]:
            hint = "" if "layer" in roles or options.one_layer else " (--layer names one that holds the layer)"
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

"""Pajek networks with one relation or many, and projects that hold networks, partitions and vectors."""

import json
import re
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from gcfm.core.limits import check_declared
from gcfm.core.multiplex import Multiplex
from gcfm.io.input_file import InputFile, words
from gcfm.io.joining import join
from gcfm.io.names import distinct_names, find, key, noted
from gcfm.io.output_file import NetworkColumns, OutputFile
from gcfm.io.raw_network import EdgeCollector, RawNetwork
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.cells import is_number, typed
from gcfm.io.tables.column_names import ROLES
from gcfm.io.two_modes import joins_kinds, kinds_in_turn

_HEADING = re.compile(r"\*\s*(\w*)\s*(.*)")
_RELATION = re.compile(r'(?::\s*(\d{1,18})|(\d{1,18})\s*:|(?="))\s*(.*)')  # :1 "name", 1: "name" or "name"
_PREFIX = re.compile(r"(\d{1,18})\s*:\s*")
_LINKS = {"arcs": True, "arcslist": True, "edges": False, "edgeslist": False, "matrix": None}
_PER_NODE = ("partition", "vector")
_OTHER_OBJECTS = ("permutation", "cluster", "hierarchy", "description")
# What may follow a link's ends in place of a weight: an option for drawing, an interval of time or a comment.
_NO_WEIGHT = re.compile(r"[wcpsal]|ap|l[prca]|lphi|fos|font|[hak][12]|[\[%#].*", re.IGNORECASE)
# Neither Pajek's format nor Infomap's has names for the kinds of node, so gcfm writes their runs in a comment.
_KINDS = re.compile(rb'(?m)^[%#] kinds (\[\[".*\]\])\r?$')


class _PajekSection(NamedTuple):
    line: int
    kind: str
    rest: str
    rows: list[tuple[int, str]]


def read_pajek(file: InputFile, options: ReadOptions) -> RawNetwork:
    """Each relation is a layer, and so is each network of a project. Partitions and vectors become attributes."""
    networks: list[_PajekNetwork] = []
    name, owner, ignored, n_declared = "", None, [], 0
    for section in _sections(file):
        if section.kind == "network":
            name, owner = section.rest, None
        elif section.kind in _PER_NODE + _OTHER_OBJECTS:
            owner = section
        elif section.kind == "vertices" and owner is None:
            networks.append(_PajekNetwork(file, section, name or file.stem, n_declared))
            n_declared += networks[-1].n
        elif owner is not None:
            if owner.kind in _PER_NODE and networks and len(section.rows) == networks[-1].n:
                title = re.sub(r"\.(clu|vec)$", "", owner.rest.strip('"')) or owner.kind
                networks[-1].attributes[title] = typed(text for _, text in section.rows)
            else:
                ignored.append(owner.rest or owner.kind)
        elif section.kind in _LINKS and networks:
            networks[-1].add_links(section)
        else:
            expected = "*Arcs, *Edges, *Matrix or *Partition" if networks else "*Vertices"
            raise file.fault(section.line, f"found the heading *{section.kind[:80]}; expected {expected}")
    if not networks:
        raise file.fault(None, "found no network; expected *Vertices")

    for network, name in zip(networks, distinct_names([network.name for network in networks]), strict=True):
        network.name = name
    raw = join([network.raw_network(len(networks) > 1) for network in networks], file.label)
    raw.notes += noted("parts of the project ignored", ignored)
    read_kinds(file, raw)
    return raw


def read_kinds(file: InputFile, raw: RawNetwork) -> None:
    """Take the kinds of node from the comment that `write_kinds` wrote, if it is there and still fits."""
    if file.utf8[:1] in (b"%", b"#") and (comment := _KINDS.search(file.utf8)):
        with file.parsing("{}: the comment on the kinds of node is damaged"):
            titles, sizes = zip(*json.loads(comment[1]), strict=True)
            if sum(sizes) == len(raw.nodes):
                raw.kinds = kinds_in_turn(sizes, list(map(str, titles)))


def _sections(file: InputFile) -> list[_PajekSection]:
    sections = []
    for line, text in file.lines():
        if text[0] == "*" and (heading := _HEADING.match(text)):
            sections.append(_PajekSection(line, heading[1].lower(), heading[2], []))
        elif text[0] not in "%#" and not text.startswith("/*"):
            if not sections:
                raise file.fault(line, f"found {text[:80]!r}; expected *Network or *Vertices")
            sections[-1].rows.append((line, text))
    return sections


class _PajekNetwork:
    def __init__(self, file: InputFile, vertices: _PajekSection, name: str, n_before: int) -> None:
        self.file, self.name = file, name
        self.found = EdgeCollector(file.label)
        self.attributes: dict[str, np.ndarray] = {}
        self.relations: dict[str, str] = {}
        self.stated: dict[int, bool] = {}
        self.ignored: dict[str, None] = {}  # the attributes of edges

        sizes = [file.whole(vertices.line, x, "number of vertices") for x in vertices.rest.split()[:2]]
        n = sizes[0] if sizes else len(vertices.rows)
        check_declared(f"{file.label}, line {vertices.line}", n_before + n, len(file.data))
        self.n_first_mode = sizes[1] if len(sizes) > 1 and sizes[1] < n else 0
        given: dict[int, str] = {}
        labelled = not _only_coordinates(vertices)
        for line, text in vertices.rows:
            own, label, *_ = *words(text), ""
            if (number := file.whole(line, own, "vertex's number")) in given:
                raise file.fault(line, f"the vertex {number} is listed twice")
            given[number] = label * labelled
        first = 0 if 0 in given else 1
        ids = sorted(given) if len(given) >= n else range(first, first + n)
        if len(given) < n and max(given, default=0) >= first + n:
            raise file.fault(vertices.line, f"{n:,} vertices are declared, but one has the number {max(given)}")
        self.labels = [given.get(number, "") for number in ids]
        self.n = len(self.labels)
        self.found.nodes = {str(number): at for at, number in enumerate(ids)}
        self._by_label = {label: at for at, label in enumerate(self.labels) if not label.isdecimal()}

    def add_links(self, section: _PajekSection) -> None:
        relation, directed = "", _LINKS[section.kind]
        if heading := _RELATION.match(section.rest):
            number, name = heading[1] or heading[2], heading[3].strip('"')
            relation = str(int(number)) if number else name
            self.relations[relation] = name or self.relations.get(relation, "")
            self.stated[self.found.layer(relation)] = bool(directed)
        if directed is None:
            if not heading and self.found.matrices:  # matrices that follow each other are relations without numbers
                relation = str(len(self.found.matrices) + 1)
            self._add_matrix(section, self.found.layer(relation))
            return
        for line, text in section.rows:
            prefix = _PREFIX.match(text) if ":" in text else None
            fields = words(text[prefix.end() :] if prefix else text)
            named = (
                self._layer_among(fields[3:])
                if len(fields) > 4 and section.kind in ("arcs", "edges") and is_number(fields[2])
                else ""
            )
            layer = self.found.layer(str(int(prefix[1])) if prefix else relation or named)
            if len(fields) < (1 if section.kind.endswith("list") else 2):
                raise self.file.fault(line, f"found {text[:80]!r}; expected two vertices and perhaps a weight")
            source = self._vertex(line, fields[0])
            if section.kind.endswith("list"):
                for target in fields[1:]:
                    self.found.add(source, self._vertex(line, target), layer, 1.0, directed)
            else:
                weighs = len(fields) > 2 and not _NO_WEIGHT.fullmatch(fields[2])
                weight = self.file.weight(line, fields[2]) if weighs else 1.0
                self.found.add(source, self._vertex(line, fields[1]), layer, weight, directed)

    def _layer_among(self, fields: list[str]) -> str:
        """NetworkX writes an edge's attributes after its weight, each as a name and a value. One may be the layer."""
        if _NO_WEIGHT.fullmatch(fields[0]) or len(fields) % 2 or not all(map(key, fields[::2])):
            return ""
        at = find(fields[::2], ROLES["layer"])
        self.ignored |= {name: None for place, name in enumerate(fields[::2]) if place != at}
        return "" if at is None else fields[2 * at + 1]

    def _vertex(self, line: int, text: str) -> int:
        at = self.found.nodes.get(text)
        if at is None:
            at = self.found.nodes.get(text.lstrip("0"), self._by_label.get(text))
        if at is None:
            raise self.file.fault(line, f"found the vertex {text[:80]!r}; expected one of the {self.n:,} declared")
        return at

    def _add_matrix(self, section: _PajekSection, layer: int) -> None:
        first = self.n_first_mode
        n, m = (first, self.n - first) if first else (self.n, self.n)
        values = np.concatenate([[], *(self.file.weights(line, text.split()) for line, text in section.rows)])
        if len(values) != n * m:
            raise self.file.fault(section.line, f"the matrix has {len(values):,} cells; expected {n} by {m}")
        self.found.add_matrix(values.reshape(n, m), layer, first)

    def raw_network(self, one_of_many: bool) -> RawNetwork:
        if not self.found.layers:
            self.found.layer("")
        raw = self.found.raw_network()
        raw.directed = self.stated | raw.directed
        if self.n_first_mode:
            raw.kinds = kinds_in_turn([self.n_first_mode, self.n - self.n_first_mode])
        raw.name_nodes(self.labels)
        raw.notes += noted("edge attributes ignored", self.ignored)
        names = [self.relations.get(own) or own or self.name for own in raw.layers]
        if one_of_many and raw.layers != [""]:
            names = [f"{self.name}: {name}" for name in names]
        raw.layers = distinct_names(names, raw.layers)
        raw.attributes = self.attributes
        if not self.relations:
            raw.sort_layers()
        return raw


def _only_coordinates(vertices: _PajekSection) -> bool:
    """Whether the vertices have no labels, but two or three numbers each, the first of which may be a fraction."""
    rows = [text.split()[1:] for _, text in vertices.rows]
    return all(len(row) in (2, 3) and all(map(is_number, row)) for row in rows) and any("." in row[0] for row in rows)


def write_pajek(out: OutputFile) -> None:
    """A relation for each layer. A result adds its communities as a partition and its confidence as a vector."""
    graph = NetworkColumns(out)
    runs, kinds = write_kinds(out, graph.network, "%"), graph.network.kinds
    out.write_text("*Network multiplex")
    # Pajek's own two-mode networks have all of the first kind first, and no edge within a kind.
    two_mode = kinds is not None and len(runs) == 2 and joins_kinds(kinds, graph.source, graph.target)
    write_vertices(out, graph.nodes, f" {runs[0]}" if two_mode else "")
    if between := graph.network.crossings:
        out.note(f"edges between layers are left out: {len(between.weight):,}; .csv, .net and .mpx keep them")
    for s, layer in enumerate(graph.network.layers, 1):
        out.write_text(f'{"*Arcs" if layer.directed else "*Edges"} :{s} "{layer.name}"')
        out.write_lines(pa.array(layer.source + 1), " ", pa.array(layer.target + 1), " ", pa.array(layer.weight), "\n")
    if graph.labels is not None:
        out.write_text("", "*Partition community")
        _write_classes(out)
        out.write_text("", "*Vector confidence", f"*Vertices {len(graph.nodes)}")
        out.write_lines(graph.attributes["confidence"], "\n")
    graph.note_attributes(() if graph.labels is None else ("community", "confidence"))


def write_partition(out: OutputFile) -> None:
    _write_classes(out)
    out.note("a .clu file has no names, and follows the order of nodes in gcfm's table; .paj holds the network with it")


def _write_classes(out: OutputFile) -> None:
    """Pajek has no negative classes, so community c is class c + 1, and 0 is no community."""
    if out.content.by_layer and out.format == "clu":
        out.note("each node is written with its main community; .csv has those in each layer")
    out.write_text(f"*Vertices {len(out.content.labels)}")
    out.write_lines(pa.array(out.content.labels + 1), "\n")


def write_kinds(out: OutputFile, network: Multiplex, comment_mark: str) -> list[int]:
    """Write the kinds of node, if there are any, and give the lengths of their runs."""
    runs = [] if network.kinds is None else [(kind, len(list(run))) for kind, run in groupby(network.kinds)]
    if runs:
        out.write_text(f"{comment_mark} kinds {json.dumps(runs)}")
    return [length for _, length in runs]


def write_vertices(out: OutputFile, nodes: pa.Array, first_mode: str = "") -> None:
    out.write_text(f"*Vertices {len(nodes)}{first_mode}")
    out.write_lines(pa.array(np.arange(1, len(nodes) + 1)), ' "', nodes, '"\n')

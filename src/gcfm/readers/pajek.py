"""Pajek networks with one relation or many, and projects that hold networks, partitions and vectors."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from gcfm.core.limits import check_declared
from gcfm.readers import lines
from gcfm.readers.draft import Collector, Draft
from gcfm.readers.files import File
from gcfm.readers.joining import join
from gcfm.readers.names import distinct_names
from gcfm.readers.numbers import typed
from gcfm.readers.options import Options
from gcfm.readers.roles import listed

_HEADING = re.compile(r"\*\s*(\w*)\s*(.*)")
_RELATION = re.compile(r'(?::\s*(\d{1,18})|(\d{1,18})\s*:|(?="))\s*(.*)')  # :1 "name", 1: "name" or "name"
_PREFIX = re.compile(r"(\d{1,18})\s*:\s*")
_LINKS = {"arcs": True, "arcslist": True, "edges": False, "edgeslist": False, "matrix": None}
_PER_NODE = ("partition", "vector")
_OTHER_OBJECTS = ("permutation", "cluster", "hierarchy", "description")
# What may follow a link's ends in place of a weight: an option for drawing, an interval of time or a comment.
_NO_WEIGHT = re.compile(r"[wcpsal]|ap|l[prca]|lphi|fos|font|[hak][12]|[\[%#].*", re.IGNORECASE)


@dataclass
class _Section:
    line: int
    kind: str
    rest: str
    rows: list[tuple[int, str]] = field(default_factory=list)


def read_pajek(file: File, options: Options) -> Draft:
    """Each relation is a layer, and so is each network of a project. Partitions and vectors become attributes."""
    networks: list[_Network] = []
    name, owner, ignored, n_declared = "", None, [], 0
    for section in _sections(file):
        if section.kind == "network":
            name, owner = section.rest, None
        elif section.kind in _PER_NODE + _OTHER_OBJECTS:
            owner = section
        elif section.kind == "vertices" and owner is None:
            networks.append(_Network(file, section, name or file.stem, n_declared))
            n_declared += len(networks[-1].labels)
        elif owner is not None:
            if owner.kind in _PER_NODE and networks and len(section.rows) == len(networks[-1].labels):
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

    if len(networks) > 1:
        names, _ = distinct_names([network.name for network in networks], range(1, len(networks) + 1))
        for network, name in zip(networks, names, strict=True):
            network.name = name
    draft = join([network.draft(len(networks) > 1) for network in networks], file.label)
    if ignored:
        draft.notes.append(f"parts of the project ignored: {listed(ignored)}")
    return draft


def _sections(file: File) -> Iterator[_Section]:
    section = None
    for line, text in file.lines():
        if text[0] == "*" and (heading := _HEADING.match(text)):
            if section:
                yield section
            section = _Section(line, heading[1].lower(), heading[2])
        elif text[0] not in "%#" and not text.startswith("/*"):
            if section is None:
                raise file.fault(line, f"found {text[:80]!r}; expected *Network or *Vertices")
            section.rows.append((line, text))
    if section:
        yield section


class _Network:
    def __init__(self, file: File, vertices: _Section, name: str, n_before: int) -> None:
        self.file, self.name = file, name
        self.found = Collector(file.label)
        self.attributes: dict[str, np.ndarray] = {}
        self.relations: dict[str, str] = {}
        self.stated: dict[int, bool] = {}
        self.matrices: dict[int, bool] = {}  # whether each layer that is given as a matrix is asymmetric

        sizes = [lines.whole(file, vertices.line, x, "number of vertices") for x in vertices.rest.split()[:2]]
        n = sizes[0] if sizes else len(vertices.rows)
        check_declared(f"{file.label}, line {vertices.line}", n_before + n, len(file.data))
        self.n_first_mode = sizes[1] if len(sizes) > 1 and sizes[1] < n else 0
        given: dict[int, str] = {}
        for line, text in vertices.rows:
            own, label, *_ = *lines.words(text), ""
            if (number := lines.whole(file, line, own, "vertex's number")) in given:
                raise file.fault(line, f"the vertex {number} is listed twice")
            given[number] = label
        first = 0 if 0 in given else 1
        ids = sorted(given) if len(given) >= n else range(first, first + n)
        if len(given) < n and max(given, default=0) >= first + n:
            raise file.fault(vertices.line, f"{n:,} vertices are declared, but one has the number {max(given)}")
        self.labels = [given.get(number, "") for number in ids]
        self.found.nodes = {str(number): at for at, number in enumerate(ids)}
        self._by_label = {label: at for at, label in enumerate(self.labels) if not label.isdecimal()}

    def add_links(self, section: _Section) -> None:
        relation, directed = "", _LINKS[section.kind]
        if heading := _RELATION.match(section.rest):
            number, name = heading[1] or heading[2], heading[3].strip('"')
            relation = str(int(number)) if number else name
            self.relations[relation] = name or self.relations.get(relation, "")
            self.stated[self.found.layer(relation)] = bool(directed)
        if directed is None:
            if not heading and self.matrices:  # matrices that follow each other are relations without numbers
                relation = str(len(self.matrices) + 1)
            self._add_matrix(section, self.found.layer(relation))
            return
        for line, text in section.rows:
            prefix = _PREFIX.match(text) if ":" in text else None
            layer = self.found.layer(str(int(prefix[1])) if prefix else relation)
            fields = lines.words(text[prefix.end() :] if prefix else text)
            if len(fields) < (1 if section.kind.endswith("list") else 2):
                raise self.file.fault(line, f"found {text[:80]!r}; expected two vertices and perhaps a weight")
            source = self._vertex(line, fields[0])
            if section.kind.endswith("list"):
                for target in fields[1:]:
                    self.found.add(source, self._vertex(line, target), layer, 1.0, directed)
            else:
                weighs = len(fields) > 2 and not _NO_WEIGHT.fullmatch(fields[2])
                weight = lines.weight(self.file, line, fields[2]) if weighs else 1.0
                self.found.add(source, self._vertex(line, fields[1]), layer, weight, directed)

    def _vertex(self, line: int, text: str) -> int:
        at = self.found.nodes.get(text)
        if at is None:
            at = self.found.nodes.get(text.lstrip("0"), self._by_label.get(text))
        if at is None:
            raise self.file.fault(
                line, f"found the vertex {text[:80]!r}; expected one of the {len(self.labels):,} declared"
            )
        return at

    def _add_matrix(self, section: _Section, layer: int) -> None:
        n, first = len(self.labels), self.n_first_mode
        shape = (first, n - first) if first else (n, n)
        values = np.concatenate([[], *(lines.weights(self.file, line, text.split()) for line, text in section.rows)])
        if len(values) != shape[0] * shape[1]:
            raise self.file.fault(
                section.line, f"the matrix has {len(values):,} cells; expected {shape[0]} by {shape[1]}"
            )
        matrix = values.reshape(shape)
        self.matrices[layer] = not first and not np.array_equal(matrix, matrix.T)
        self.found.add_matrix(matrix, layer, first)

    def draft(self, one_of_many: bool) -> Draft:
        if not self.found.layers:
            self.found.layer("")
        draft = self.found.draft()
        arcs = any(self.matrices.values())
        draft.directed = self.stated | dict.fromkeys(self.matrices, arcs) | draft.directed
        if self.matrices:
            draft.why_directed = "a matrix is not symmetric" if arcs else "the matrices are symmetric"
        draft.name_nodes(self.labels)
        names = [self.relations.get(own) or own or self.name for own in draft.layers]
        if one_of_many and draft.layers != [""]:
            names = [f"{self.name}: {name}" for name in names]
        draft.layers, _ = distinct_names(names, draft.layers)
        draft.attributes = self.attributes
        return draft

"""GraphML and GEXF, read as a stream by expat. Entities are refused, so nothing expands and nothing is fetched."""

from __future__ import annotations

import json
import re
from collections import Counter
from dataclasses import dataclass, field
from xml.parsers import expat

from gcfm.readers.attributed import AttributedGraph, read_graphs
from gcfm.readers.draft import Draft
from gcfm.readers.files import File
from gcfm.readers.options import Options
from gcfm.readers.roles import DIRECTIONS

_OTHER_ENCODING = re.compile(rb"<\?xml[^>]*encoding\s*=\s*.(?!utf)\w", re.IGNORECASE)


def read_graphml(file: File, options: Options) -> Draft:
    """Each graph at the top is a layer, unless its edges name theirs. Nested graphs belong to the one around them."""
    return _GraphML(file).read(options)


def read_gexf(file: File, options: Options) -> Draft:
    """Times are ignored: a dynamic graph is read as all that it ever holds."""
    return _Gexf(file).read(options)


@dataclass
class _Item:
    """A graph, a node or an edge whose end tag is yet to come."""

    tag: str
    own: dict[str, str]
    line: int
    values: dict[str, str] = field(default_factory=dict)


class _Reader:
    ROOT = ""
    DEFAULT_DIRECTION = ""  # the attribute of a graph that gives the direction of its edges

    def __init__(self, file: File) -> None:
        self.file = file
        self.graphs: list[AttributedGraph] = []
        self.items: list[_Item] = []
        self.titles: dict[tuple[str, str], str] = {}  # by the kind of item and the attribute's id
        self.defaults: dict[str, dict[str, str]] = {"graph": {}, "node": {}, "edge": {}}
        self.text_attributes: set[str] = set()
        self.declaring: list[tuple[str, str]] = []  # the kinds and title of the last attribute declared
        self.text: list[str] = []
        self._declared = bool(_OTHER_ENCODING.match(file.data[:200]))
        self.parser = expat.ParserCreate(None if self._declared else "utf-8")

    def read(self, options: Options) -> Draft:
        self.parser.buffer_text = True
        self.parser.StartElementHandler = self._on_root
        self.parser.EndElementHandler = self._on_end
        self.parser.CharacterDataHandler = self.text.append
        self.parser.EntityDeclHandler = self._on_entity
        try:
            self.parser.Parse(self.file.data if self._declared else self.file.utf8, True)
        except expat.ExpatError as error:
            raise self.file.fault(
                error.lineno, f"this is not well-formed XML: {expat.ErrorString(error.code)}"
            ) from None
        except (LookupError, ValueError) as error:
            if type(error) not in (LookupError, ValueError, UnicodeError):
                raise
            raise self.file.fault(1, f"cannot read the encoding that is declared here: {error}") from None
        return read_graphs(self.graphs, self.file.label, self.file.stem, options)

    def start(self, tag: str, own: dict[str, str]) -> None:
        """Take a start tag that opens no item."""

    def end(self, tag: str, text: str) -> None:
        """Take an end tag that closes no item."""

    def edge(self, item: _Item) -> bool | None:
        """Complete an edge's values, and give its own direction if it states one."""
        raise NotImplementedError

    def declare(self, kinds: list[str], own: str, title: str, is_text: bool) -> None:
        self.declaring = [(kind, title) for kind in kinds if kind in self.defaults]
        self.titles |= {(kind, own): title for kind in kinds}
        if is_text and "node" in kinds:
            self.text_attributes.add(title)

    def set_value(self, own: str, value: str) -> None:
        if self.items:
            item = self.items[-1]
            item.values[self.titles.get((item.tag, own), own)] = value

    def _on_entity(self, name: str, *_: object) -> None:
        raise self.file.fault(self.parser.CurrentLineNumber, f"the XML entity {name!r} is declared; the limit is none")

    def _on_root(self, tag: str, own: dict[str, str]) -> None:
        if tag.rpartition(":")[2] != self.ROOT:
            raise self.file.fault(self.parser.CurrentLineNumber, f"found <{tag}>; expected <{self.ROOT}>")
        self.parser.StartElementHandler = self._on_start

    def _on_start(self, tag: str, own: dict[str, str]) -> None:
        self.text.clear()
        tag = tag.rpartition(":")[2]
        if tag not in self.defaults:
            self.start(tag, own)
            return
        line = self.parser.CurrentLineNumber
        if tag == "graph" and not self.items:
            way = _way(own.get(self.DEFAULT_DIRECTION))
            self.graphs.append(AttributedGraph(self.file.label, own.get("id", ""), way))
            self.graphs[-1].text_attributes = self.text_attributes
        elif not self.items:
            raise self.file.fault(line, f"found <{tag}> outside any <graph>")
        for name in {"node": ["id"], "edge": ["source", "target"]}.get(tag, ()):
            if not own.get(name):
                raise self.file.fault(line, f"this <{tag}> has no {name}")
        self.items.append(_Item(tag, own, line))

    def _on_end(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if tag == "default":
            for kind, title in self.declaring:
                self.defaults[kind][title] = "".join(self.text).strip()
        elif tag not in self.defaults:
            self.end(tag, "".join(self.text))
        else:
            item, graph = self.items.pop(), self.graphs[-1]
            item.values = self.defaults[tag] | item.values
            if tag == "node":
                graph.add_node(
                    item.own["id"], ({"label": item.own["label"]} if "label" in item.own else {}) | item.values
                )
            elif tag == "edge":
                directed = self.edge(item)
                graph.add_edge(item.own["source"], item.own["target"], item.values, directed, item.line)
            elif not self.items:
                self.finish(graph, item)
        self.text.clear()

    def finish(self, graph: AttributedGraph, item: _Item) -> None:
        """Take what the graph says of itself."""


def _layer_list(text: str) -> list[str] | None:
    try:
        names = json.loads(text)
    except (ValueError, RecursionError):
        return None
    return names if isinstance(names, list) and all(isinstance(name, str) for name in names) else None


def _way(text: str | None) -> bool | None:
    way = None if text is None else DIRECTIONS.get(text.lower())
    return None if way is None else bool(way)


class _GraphML(_Reader):
    ROOT, DEFAULT_DIRECTION = "graphml", "edgedefault"

    def __init__(self, file: File) -> None:
        super().__init__(file)
        self._key = ""
        self._n_hyperedges = 0
        self._edge_ids: list[str] = []

    def start(self, tag: str, own: dict[str, str]) -> None:
        if tag == "key":
            kinds = list(self.defaults) if own.get("for", "all") == "all" else [own["for"]]
            name = own.get("id", "")
            self.declare(kinds, name, own.get("attr.name", name), own.get("attr.type") == "string")
        elif tag == "data":
            self._key = own.get("key", "")
        elif tag == "hyperedge":
            self._n_hyperedges += 1

    def end(self, tag: str, text: str) -> None:
        if tag == "data" and text.strip():
            self.set_value(self._key, text.strip() if "\n" in text[:1] else text)
        elif tag == "NodeLabel" and self.items and text.strip():  # yEd
            self.items[-1].values.setdefault("label", text.strip())

    def edge(self, item: _Item) -> bool | None:
        self._edge_ids.append(item.own.get("id", ""))
        return _way(item.own.get("directed"))

    def finish(self, graph: AttributedGraph, item: _Item) -> None:
        graph.layers = _layer_list(item.values.get("layers", ""))
        # NetworkX writes the keys of a multigraph as ids, which then repeat.
        ids = Counter(self._edge_ids)
        if len(ids) < len(self._edge_ids) and all(own and not own.isdecimal() for own in ids):
            graph.add_edge_attribute("key", self._edge_ids)
        if self._n_hyperedges:
            graph.notes.append(f"hyperedges set aside: {self._n_hyperedges:,}")
        self._edge_ids, self._n_hyperedges = [], 0


class _Gexf(_Reader):
    ROOT, DEFAULT_DIRECTION = "gexf", "defaultedgetype"

    def __init__(self, file: File) -> None:
        super().__init__(file)
        self._kind = "node"

    def start(self, tag: str, own: dict[str, str]) -> None:
        if tag == "attributes":
            self._kind = own.get("class", "node")
        elif tag == "attribute":
            name = own.get("id", "")
            self.declare([self._kind], name, own.get("title", name), own.get("type") == "string")
        elif tag == "attvalue":
            self.set_value(own.get("for", own.get("id", "")), own.get("value", ""))

    def edge(self, item: _Item) -> bool | None:
        item.values = {name: item.own[name] for name in ("weight", "kind", "label") if name in item.own} | item.values
        if item.values.get("kind") == item.values.get("layer"):
            item.values.pop("kind", None)
        if item.values.get("networkx_key", "").isdecimal():  # only counts parallel edges
            del item.values["networkx_key"]
        return _way(item.own.get("type"))

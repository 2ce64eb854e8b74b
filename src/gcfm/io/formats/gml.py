"""GML, with the parallel edges and the missing labels that real files have."""

import html
import re
from collections.abc import Iterator

from gcfm.io.input_file import InputFile
from gcfm.io.property_graph import REQUIRED, PropertyGraph, read_graphs
from gcfm.io.raw_network import RawNetwork
from gcfm.io.read_options import ReadOptions

_TOKEN = re.compile(r'"[^"]*"|[\[\]]|#[^\r\n]*|[^\s\[\]"]+|\r\n?|\n|"')
_ENTITY = re.compile(r"&(#\d{1,7}|#x[0-9a-fA-F]{1,6}|\w{2,10});")


def read_gml(file: InputFile, options: ReadOptions) -> RawNetwork:
    """Each graph is a layer, unless its edges name theirs. Lists within nodes and edges are about drawing."""
    graphs: list[PropertyGraph] = []
    path: list[str] = []
    values: dict[str, str] = {}
    start = line = 0
    for line, key, value in _pairs(file):
        inside = path[:1] == ["graph"]
        if value is None and key != "]":
            path.append(key.lower())
            if path == ["graph"]:
                graphs.append(PropertyGraph(file.label, "", directed=False))
            elif len(path) == 2:
                values, start = {}, line
        elif value is None:
            if not path:
                raise file.fault(line, "found ] with no [ before it")
            if inside and len(path) == 2:
                _add(file, start, graphs[-1], path[1], values)
            path.pop()
        elif inside and len(path) == 2:
            values[key] = value
        elif inside and len(path) == 1 and key == "directed":
            graphs[-1].directed = value.lower() in ("1", "true")
        elif inside and len(path) == 1 and key in ("name", "label"):
            graphs[-1].name = value
    if path:
        raise file.fault(line, f"the file ends inside {path[-1][:80]} [; expected ]")
    return read_graphs(graphs, file, options)


def _pairs(file: InputFile) -> Iterator[tuple[int, str, str | None]]:
    """Each key with its line and its value, which is None if a list opens. The key ] closes one."""
    line, key = 1, None
    for found in _TOKEN.finditer(str(file.utf8, "utf-8")):
        token = found[0]
        if token[0] in "\r\n":
            line += 1
        elif token[0] == "#":
            continue
        elif token == '"':
            raise file.fault(line, "a quotation mark is left open")
        elif key is None:
            if token == "]":
                yield line, token, None
            elif token[0] in '["':
                raise file.fault(line, f"found {token[:80]!r}; expected a key such as node or edge")
            else:
                key = token
        elif token == "]":
            raise file.fault(line, f"the key {key[:80]!r} has no value")
        else:
            yield line, key, None if token == "[" else _unquoted(token)
            line, key = line + token.count("\n"), None


def _unquoted(token: str) -> str:
    if token[0] != '"':
        return token
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), token[1:-1]) if "&" in token else token[1:-1]


def _add(file: InputFile, line: int, graph: PropertyGraph, kind: str, values: dict[str, str]) -> None:
    for name in REQUIRED.get(kind, ()):
        if not values.get(name):
            raise file.fault(line, f"this {kind} has no {name}")
    if kind == "node":
        graph.add_node(values.pop("id"), values)
    elif kind == "edge":
        values.pop("id", None)
        graph.add_edge(values.pop("source"), values.pop("target"), values, line=line)

"""Infomap's multilayer format."""

from __future__ import annotations

import json
import re

from gcfm.readers import lines
from gcfm.readers.draft import Collector, Draft
from gcfm.readers.files import File
from gcfm.readers.names import distinct_names
from gcfm.readers.options import Options

# For each section of links: its fields, and where the two layers and the two nodes are among them.
_LINKS = {
    "multilayer": ("layer node layer node", (0, 2, 1, 3)),
    "multiplex": ("layer node layer node", (0, 2, 1, 3)),
    "intra": ("layer node node", (0, 0, 1, 2)),
    "inter": ("layer node layer", (0, 2, 1, 1)),
}
_ONE_LAYER = ("links", "edges", "arcs", "bipartite")
# The format has no place for a layer's name and direction, so gcfm writes them in comments.
_LAYER = re.compile(r'# layer (\d{1,18}) (".*") (directed|undirected)')


def read_infomap(file: File, options: Options) -> Draft:
    """The format does not state direction. Its links are arcs if any pair is listed both ways."""
    found = Collector(file.label)
    labels: dict[int, str] = {}
    described: dict[int, tuple[str, bool]] = {}
    section = "links"
    for line, text in file.lines():
        if text[0] in "#%":
            if comment := _LAYER.fullmatch(text):
                with file.parsing(f"{{}}, line {line}: the layer's name is not a JSON string"):
                    described[found.layer(str(int(comment[1])))] = json.loads(comment[2]), comment[3] == "directed"
        elif text[0] == "*":
            section = (text[1:].split() or [""])[0].lower()
            if section not in (*_LINKS, *_ONE_LAYER, "vertices", "nodes"):
                expected = "expected *Vertices, *Multilayer, *Intra, *Inter or *Links"
                raise file.fault(line, f"found the heading {text[:80]!r}; {expected}")
        elif section in ("vertices", "nodes"):
            own, *rest = text.split(None, 1)
            name = rest[0] if rest else ""
            name = name[name.find('"') + 1 : name.rfind('"')] if name.count('"') > 1 else (name.split() or [""])[0]
            labels[found.node(str(lines.whole(file, line, own, "node's id")))] = name
        else:
            _link(file, line, text.partition("#")[0].split(), section, found)

    draft = found.draft()
    draft.name_nodes([labels.get(at) for at in range(len(draft.nodes))])
    draft.layers, _ = distinct_names([described.get(at, [None])[0] for at in range(len(draft.layers))], draft.layers)
    if not described and draft.lists_a_pair_both_ways():
        draft.directed = dict.fromkeys(range(len(draft.layers)), True)
        draft.why_directed = "Infomap's format does not state it, and some pairs are listed both ways"
    draft.directed |= {at: way for at, (_, way) in described.items()}
    return draft


def _link(file: File, line: int, fields: list[str], section: str, found: Collector) -> None:
    form, places = _LINKS.get(section, ("node node", None))
    width = form.count(" ") + 1
    if not width <= len(fields) <= width + 1:
        raise file.fault(line, f"found {len(fields)} fields; expected {form}, and perhaps a weight")
    ids = [
        text if text.isdecimal() and text[0] != "0" else str(lines.whole(file, line, text, "id"))
        for text in fields[:width]
    ]
    layer, other, source, target = (file.stem, file.stem, *ids) if places is None else [ids[at] for at in places]
    weight = lines.weight(file, line, fields[width]) if len(fields) > width else 1.0
    u, v, s = found.node(source), found.node(target), found.layer(layer)
    if layer == other:
        found.add(u, v, s, weight)
    else:
        found.layer(other)
        found.n_between_layers += 1

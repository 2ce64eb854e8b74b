"""multinet's format, in the syntax of its old versions, of its documentation and of its present parser."""

from __future__ import annotations

import csv
import re
from collections import defaultdict

from gcfm.readers import lines
from gcfm.readers.draft import Collector, Draft
from gcfm.readers.files import File
from gcfm.readers.numbers import text_column, typed
from gcfm.readers.options import Options
from gcfm.readers.roles import find, find_named, listed

HEADING = (
    r"#[ \t]*(TYPE|VERSION|LAYERS|NETWORKS|ACTORS|VERTICES|VERTEXES|NODES|(?:INTRALAYER |INTERLAYER )?EDGES"
    r"|(?:ACTOR|VERTEX|NODE|EDGE)[ _]ATTRIBUTES)(?:[ \t]+(multiplex|multilayer|[\d.]+))?[ \t,]*"
)
_HEADING = re.compile(HEADING, re.IGNORECASE)
_OLD_NAMES = {
    "NETWORKS": "LAYERS",
    "NODES": "VERTICES",
    "VERTEXES": "VERTICES",
    "NODE ATTRIBUTES": "VERTEX ATTRIBUTES",
    "INTRALAYER EDGES": "EDGES",
}
_WAYS = {"DIRECTED": True, "UNDIRECTED": False}
_NUMERIC = ("NUMERIC", "DOUBLE", "INTEGER")

_Record = tuple[int, list[str]]


def read_mpx(file: File, options: Options) -> Draft:
    """Layers that are not declared are undirected, as in multinet. The edge attribute weight or w_ is the weight."""
    sections = _sections(file)
    kind = next(
        (record for record in sections["TYPE"] if record[1][0].lower() not in ("multiplex", "multilayer")), None
    )
    if kind:
        raise file.fault(kind[0], f"the type is {kind[1][0][:80]!r}; expected multiplex or multilayer")
    multilayer = any(fields[0].lower() == "multilayer" for _, fields in sections["TYPE"])

    found = Collector(file.label)
    directed = _layers(file, sections["LAYERS"], found)
    for _, fields in sections["ACTORS"]:
        found.node(fields[0])
    for _, fields in sections["VERTICES"]:
        found.node(fields[0])
        if len(fields) > 1:
            found.layer(fields[1])
    own, shared = _edge_attributes(file, sections["EDGE ATTRIBUTES"])
    for _, (name, *flags) in sections["LAYERS"]:
        if "WEIGHTED" in map(str.upper, flags):  # in the oldest syntax, the weight comes before the attributes
            own[name].insert(0, "weight")
    used = _edges(file, sections["EDGES"], found, own, shared, multilayer, options)
    found.n_between_layers += len(sections["INTERLAYER EDGES"])

    draft = found.draft()
    draft.directed = {at: directed.get(at, False) for at in range(len(draft.layers))}
    if not directed:
        draft.why_directed = "multinet's default, as the file declares no layers"
    _add_actor_attributes(file, sections, draft)
    if ignored := dict.fromkeys(name for names in (*own.values(), shared) for name in names if name not in used):
        draft.notes.append(f"edge attributes ignored: {listed(ignored)} (--weight names one to use)")
    if per_layer := dict.fromkeys(fields[-2] for _, fields in sections["VERTEX ATTRIBUTES"] if len(fields) > 1):
        draft.notes.append(f"attributes of nodes in single layers ignored: {listed(per_layer)}")
    return draft


def _sections(file: File) -> dict[str, list[_Record]]:
    sections: dict[str, list[_Record]] = defaultdict(list)
    name = "EDGES"
    for line, text in file.lines():
        if text[0] == "#" and (heading := _HEADING.fullmatch(text)):
            name = heading[1].upper().replace("_", " ")
            name = _OLD_NAMES.get(name, name)
            if heading[2]:
                sections[name].append((line, [heading[2]]))
        elif re.fullmatch(r"#[A-Z][A-Z ]{3,}", text) and name != "ACTORS":
            raise file.fault(line, f"found the section {text[:80]!r}; expected one such as #LAYERS, #ACTORS or #EDGES")
        elif not text.startswith(("--", "# ")) and text.strip(", "):
            sections[name].append((line, _fields(file, line, text, 1 if name == "ACTORS" else 3)))
    return sections


def _fields(file: File, line: int, text: str, n_names: int) -> list[str]:
    """Quotation marks enclose the values of attributes. In names they are characters like any other."""
    fields = text.split(",")
    if '"' in text and len(fields) > n_names:
        with file.parsing(f"{{}}, line {line}"):
            fields[n_names:] = next(csv.reader([",".join(fields[n_names:])], skipinitialspace=True))
    fields = [field.strip() for field in fields]
    if not fields[0]:
        raise file.fault(line, "the first field is empty; expected a name")
    return fields


def _layers(file: File, records: list[_Record], found: Collector) -> dict[int, bool]:
    directed = {}
    for line, fields in records:
        flags = [field.upper() for field in fields[1:3]]
        way = next((flag for flag in flags if flag in _WAYS), None)
        if way is None and any(flags):
            raise file.fault(line, f"found {','.join(fields)[:80]!r}; expected a layer, then DIRECTED or UNDIRECTED")
        if way is None or flags[0] == way or fields[0] == fields[1]:
            directed[found.layer(fields[0])] = way == "DIRECTED"
    return directed


def _edge_attributes(file: File, records: list[_Record]) -> tuple[dict[str, list[str]], list[str]]:
    """The names of each layer's own attributes, and of those that all layers have."""
    own: dict[str, list[str]] = defaultdict(list)
    shared = []
    for line, fields in records:
        if len(fields) < 2:
            raise file.fault(line, f"found {fields[0][:80]!r}; expected an attribute's name and type")
        if len(fields) == 2:
            shared.append(fields[0])
        elif len(fields) == 3 or fields[0] == fields[1]:
            own[fields[0]].append(fields[-2])
    return own, shared


def _edges(
    file: File,
    records: list[_Record],
    found: Collector,
    own: dict[str, list[str]],
    shared: list[str],
    multilayer: bool,
    options: Options,
) -> set[str]:
    """Add the edges, and give the names of the attributes that were read as weights."""
    declared = [*shared, *(name for names in own.values() for name in names)]
    if options.weight and find_named(declared, options.weight) is None:
        raise file.fault(
            None, f"there is no edge attribute {options.weight!r}; there are: {listed(declared) or 'none'}"
        )
    # Some files say multilayer and have the rows of a multiplex.
    multilayer = multilayer and not all(
        len(fields) == 3 + len(own.get(fields[2], ())) + len(shared) if len(fields) > 2 else False
        for _, fields in records
    )
    start = 4 if multilayer else 3
    plans: dict[str, tuple[int, int, int | None]] = {}
    used = set()
    for line, fields in records:
        if len(fields) < start or not all(fields[:start]):
            form = "actor,layer,actor,layer" if multilayer else "actor,actor,layer"
            raise file.fault(line, f"found {','.join(fields)[:80]!r}; expected {form}")
        source, target, name = (fields[0], fields[2], fields[1]) if multilayer else fields[:3]
        if name not in plans:
            names = [*own.get(name, ()), *shared]
            at = find_named(names, options.weight) if options.weight else find(names, ("weight", "w", "weights"))
            used |= set() if at is None else {names[at]}
            plans[name] = found.layer(name), start + len(names), None if at is None else start + at
        layer, width, at = plans[name]
        u, v = found.node(source), found.node(target)
        if multilayer and fields[3] != name:
            found.layer(fields[3])
            found.n_between_layers += 1
        elif any(fields[width:]) or (at is not None and at >= len(fields)):
            raise file.fault(line, f"found {len(fields)} fields; expected {width}, as #EDGE ATTRIBUTES declares")
        else:
            found.add(u, v, layer, 1.0 if at is None else lines.weight(file, line, fields[at]))
    return used


def _add_actor_attributes(file: File, sections: dict[str, list[_Record]], draft: Draft) -> None:
    declared = [fields for _, fields in sections["ACTOR ATTRIBUTES"]]
    rows = {}
    for line, fields in sections["ACTORS"]:
        if any(fields[1 + len(declared) :]):
            expected = f"expected {1 + len(declared)}, as #ACTOR ATTRIBUTES declares"
            raise file.fault(line, f"found {len(fields)} fields; {expected}")
        rows[fields[0]] = fields
    columns = {}
    for at, fields in enumerate(declared, 1):
        values = [row[at] if at < len(row) else "" for row in rows.values()]
        # multinet takes NA only as text, so numbers with gaps are declared as text.
        may_be_numbers = fields[-1].upper() in _NUMERIC or "NA" in values
        columns[fields[0]] = (typed if may_be_numbers else text_column)("" if x == "NA" else x for x in values)
    draft.add_nodes(list(rows), columns)

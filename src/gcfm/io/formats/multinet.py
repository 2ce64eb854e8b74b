"""The .mpx format of multinet and uunet. Its old syntax, its documented one and that of its parser are all read."""

import csv
import re
from collections import defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcfm.common.text import clipped
from gcfm.io.input_file import InputFile
from gcfm.io.names import find, find_named, listed, noted
from gcfm.io.output_file import ArrowColumns, NetworkColumns, OutputFile, first_match, is_text, spelled, texts
from gcfm.io.raw_network import EdgeCollector, RawNetwork
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.cells import text_column, typed

_HEADING = re.compile(
    r"#[ \t]*(TYPE|VERSION|LAYERS|NETWORKS|ACTORS|VERTICES|VERTEXES|NODES|(?:INTRALAYER |INTERLAYER )?EDGES"
    r"|(?:ACTOR|VERTEX|NODE|EDGE)[ _]ATTRIBUTES)(?:[ \t]+(multiplex|multilayer|[\d.]+))?[ \t,]*",
    re.IGNORECASE,
)
_OLD_NAMES = {
    "NETWORKS": "LAYERS",
    "NODES": "VERTICES",
    "VERTEXES": "VERTICES",
    "NODE ATTRIBUTES": "VERTEX ATTRIBUTES",
    "INTRALAYER EDGES": "EDGES",
}
_FLAGS = ("DIRECTED", "UNDIRECTED", "LOOPS", "NO LOOPS", "WEIGHTED", "UNWEIGHTED", "")
_NUMERIC = ("NUMERIC", "DOUBLE", "INTEGER")
_MISSING = "NA"

_Sections = dict[str, list[tuple[int, list[str]]]]  # by heading, each line's number and fields


def has_heading(file: InputFile) -> bool:
    """Whether the text starts with one of the format's headings, in capitals, or has the heading of the edges."""
    first = re.match(rf"(?:\s*+--[^\r\n]*+)*+\s*+{_HEADING.pattern}[\r\n]", file.head)
    return bool(first or re.search(r"(?m)^#EDGES\s*$", file.head))


def read_multinet(file: InputFile, options: ReadOptions) -> RawNetwork:
    """Layers that are not declared are undirected, as in multinet. The edge attribute weight or w_ is the weight."""
    sections = _sections(file)
    for line, (kind, *_) in sections["TYPE"]:
        if kind.lower() not in ("multiplex", "multilayer"):
            raise file.fault(line, f"the type is {kind[:80]!r}; expected multiplex or multilayer")

    found = EdgeCollector(file.label)
    directed = _layers(file, sections, found)
    for _, fields in sections["ACTORS"]:
        found.node(fields[0])
    for _, fields in sections["VERTICES"]:
        found.node(fields[0])
        if len(fields) > 1:
            found.layer(fields[1])
    ignored = _edges(file, sections, found, options)

    raw = found.raw_network()
    raw.directed = {at: directed.get(at, False) for at in range(len(raw.layers))}
    if not directed:
        raw.why_directed = "multinet's default, as the file declares no layers"
    _add_actor_attributes(file, sections, raw)
    if not sections["LAYERS"]:
        raw.sort_layers()
    if ignored:
        raw.notes.append(f"edge attributes ignored: {listed(ignored)} (--weight names one to use)")
    per_layer = dict.fromkeys(fields[-2] for _, fields in sections["VERTEX ATTRIBUTES"] if len(fields) > 1)
    raw.notes += noted("attributes of nodes in single layers ignored", per_layer)
    return raw


def _sections(file: InputFile) -> _Sections:
    sections: _Sections = defaultdict(list)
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


def _fields(file: InputFile, line: int, text: str, n_names: int) -> list[str]:
    """Quotation marks enclose the values of attributes. In names they are characters like any other."""
    fields = text.split(",")
    if '"' in text and len(fields) > n_names:
        with file.parsing(f"{{}}, line {line}"):
            fields[n_names:] = next(csv.reader([",".join(fields[n_names:])], skipinitialspace=True))
    fields = [field.strip() for field in fields]
    if not fields[0]:
        raise file.fault(line, "the first field is empty; expected a name")
    return fields


def _layers(file: InputFile, sections: _Sections, found: EdgeCollector) -> dict[int, bool]:
    directed = {}
    for line, fields in sections["LAYERS"]:
        # The flags come in any order, after one layer or, in a multilayer network, after two.
        paired = len(fields) > 2 and (fields[1] == fields[0] or fields[1].upper() not in _FLAGS)
        flags = [field.upper() for field in fields[1 + paired :]]
        if not set(flags) <= set(_FLAGS):
            raise file.fault(line, f"found {','.join(fields)[:80]!r}; expected a layer, then DIRECTED or UNDIRECTED")
        if not paired or fields[0] == fields[1]:
            directed[found.layer(fields[0])] = "DIRECTED" in flags
    return directed


def _edge_attributes(file: InputFile, sections: _Sections) -> tuple[dict[tuple[str, str], list[str]], list[str]]:
    """The names of the attributes of edges from one layer to another or the same, and of those that all edges have."""
    own: dict[tuple[str, str], list[str]] = defaultdict(list)
    shared = []
    for line, fields in sections["EDGE ATTRIBUTES"]:
        if len(fields) < 2:
            raise file.fault(line, f"found {fields[0][:80]!r}; expected an attribute's name and type")
        if len(fields) == 2:
            shared.append(fields[0])
        else:
            own[fields[0], fields[-3]].append(fields[-2])
    for _, (name, *flags) in sections["LAYERS"]:
        if "WEIGHTED" in map(str.upper, flags):  # In the oldest syntax, the weight comes before the attributes.
            own[name, name].insert(0, "weight")
    return own, shared


def _edges(file: InputFile, sections: _Sections, found: EdgeCollector, options: ReadOptions) -> list[str]:
    """Add the edges, and give the names of the attributes that were not read as weights."""
    own, shared = _edge_attributes(file, sections)
    declared = [name for names in own.values() for name in names]
    if options.weight and find_named(shared + declared, options.weight) is None:
        there = listed(shared + declared) or "none"
        raise file.fault(None, f"there is no edge attribute {options.weight!r}; there are: {there}")
    # Some files say multilayer and have the rows of a multiplex.
    multilayer = any(fields[0].lower() == "multilayer" for _, fields in sections["TYPE"]) and not all(
        len(x) > 2 and len(x) == 3 + len(own.get((x[2], x[2]), ())) + len(shared) for _, x in sections["EDGES"]
    )
    plans: dict[tuple[str, str], tuple[int, int, int, int | None]] = {}
    used = set()
    for start, rows in (4 if multilayer else 3, sections["EDGES"]), (4, sections["INTERLAYER EDGES"]):
        for line, fields in rows:
            if len(fields) < start or not all(fields[:start]):
                form = "actor,layer,actor,layer" if start == 4 else "actor,actor,layer"
                raise file.fault(line, f"found {','.join(fields)[:80]!r}; expected {form}")
            source, target = fields[0], fields[start - 2]
            pair = (fields[1], fields[3]) if start == 4 else (fields[2], fields[2])
            if pair not in plans:
                names = [*own.get(pair, own.get(pair[::-1], ())), *shared]
                at = find_named(names, options.weight) if options.weight else find(names, ("weight", "w", "weights"))
                used |= set() if at is None else {names[at]}
                plans[pair] = found.layer(pair[0]), found.layer(pair[1]), len(names), at
            layer, target_layer, n_values, at = plans[pair]
            values = fields[start:]
            if layer != target_layer and not values:  # Older files give these edges no attributes.
                at = None
            if any(values[n_values:]) or (at is not None and at >= len(values)):
                expected = f"expected {start + n_values}, as #EDGE ATTRIBUTES declares"
                raise file.fault(line, f"found {len(fields)} fields; {expected}")
            found.add(
                found.node(source), found.node(target), layer, 1.0 if at is None else file.weight(line, values[at])
            )
            found.end_in(target_layer)
    return [name for name in dict.fromkeys(declared + shared) if name not in used]


def _add_actor_attributes(file: InputFile, sections: _Sections, raw: RawNetwork) -> None:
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
        may_be_numbers = fields[-1].upper() in _NUMERIC or _MISSING in values
        columns[fields[0]] = (typed if may_be_numbers else text_column)("" if x == _MISSING else x for x in values)
    raw.add_nodes(list(rows), columns)


def write_multinet(out: OutputFile) -> None:
    """The weight is the edge attribute `w_`, which is the one that multinet's glouvain uses."""
    graph = NetworkColumns(out)
    network = graph.network
    attributes = _writable_attributes(graph.attributes, out)
    if name := first_match(r"[ \t]", [graph.nodes, graph.layers]):
        out.note(f"multinet deletes the spaces in names such as {name}, which can merge two names; gcfm keeps them")
    if name := first_match(r"[^\t -~]", [graph.nodes, graph.layers, texts(attributes), *attributes.values()]):
        out.note(f"multinet refuses text outside ASCII, such as {name}; gcfm reads it")

    between, names = network.crossings, network.layer_names
    out.write_text("#VERSION", "3.0", "", "#TYPE", "multilayer" if between else "multiplex", "", "#LAYERS")
    declared = [(f"{x.name},{x.name}" if between else x.name, x.directed) for x in network.layers]
    if between:
        pairs = np.unique(np.sort([between.source_layer, between.target_layer], axis=0), axis=1).T.tolist()
        declared += [(f"{names[one]},{names[other]}", network.directed) for one, other in pairs]
    out.write_text(*(f"{name},{'DIRECTED' if directed else 'UNDIRECTED'}" for name, directed in declared))
    if graph.weighted:
        out.write_text("", "#EDGE ATTRIBUTES", "w_,NUMERIC")
    if attributes:
        kinds = (f"{name},{'STRING' if is_text(values) else 'NUMERIC'}" for name, values in attributes.items())
        out.write_text("", "#ACTOR ATTRIBUTES", *kinds)
    out.write_text("", "#ACTORS")
    cells = [part for values in attributes.values() for part in (",", spelled(values, _quoted))]
    out.write_lines(graph.nodes, *cells, "\n", missing=_MISSING)
    if (isolated := network.isolated).any():  # multinet wants every actor in some layer
        out.write_text("", "#VERTICES")
        out.write_lines(graph.nodes.filter(isolated), f",{network.layer_names[0]}\n")
    if len(graph.source):
        out.write_text("", "#EDGES")
        source, target = graph.nodes.take(graph.source), graph.nodes.take(graph.target)
        weight, layer = (",", graph.weight) if graph.weighted else (), graph.layers.take(graph.layer)
        if between:
            out.write_lines(source, ",", layer, ",", target, ",", graph.layers.take(graph.target_layer), *weight, "\n")
        else:
            out.write_lines(source, ",", target, ",", layer, *weight, "\n")


def _writable_attributes(given: ArrowColumns, out: OutputFile) -> ArrowColumns:
    """Those that the format can hold. Only a column of text may have gaps."""
    kept = {}
    for name, values in given.items():
        if first_match(out.name_rule[0], [texts([name])]) or first_match(r'["\r\n]|^$', [values]):
            out.note(f"the attribute {clipped(name)!r} is left out, as .mpx cannot hold all its text; .graphml can")
        elif is_text(values) or pc.all(pc.is_finite(values), skip_nulls=False).as_py():
            kept[name] = values
        else:
            kept[name] = values.cast(pa.string()).dictionary_encode()
    if gaps := [name for name, values in kept.items() if values.null_count]:
        out.note(
            f".mpx has no missing values, so those of {clipped(', '.join(gaps))} are written as the text {_MISSING}"
        )
    return kept


def _quoted(text: str) -> str:
    return f'"{text}"' if "," in text or " " in text else text

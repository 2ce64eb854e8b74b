"""Networks that lie in several files: muxViz configs, CoMuNe's data sets and Netzschleuder's."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path, PureWindowsPath

from gcfm.errors import InputError
from gcfm.io.input_file import InputFile, name_parts, words
from gcfm.io.joining import join
from gcfm.io.names import as_text, distinct_names, find, key, noted
from gcfm.io.raw_network import RawNetwork
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.cells import is_number
from gcfm.io.tables.column_names import is_edge_header
from gcfm.io.tables.containers import open_tables
from gcfm.io.tables.edge_table import read_edge_table
from gcfm.io.tables.input_table import InputTable, text_cells
from gcfm.io.tables.node_table import node_columns

_COMUNE = re.compile(r"(.*?)[_.-]?multiplex.*", re.IGNORECASE)
_SIDES = (("nodes", "layout"), ("nodes", "nodes"), ("layers", "layers"))  # what a file gives, and how its name ends
_FILE_NAME = re.compile(r".*\.[A-Za-z]\w{1,7}")


def side_files(path: Path) -> dict[str, Path]:
    """The files of nodes and of layers that belong to an edge file of CoMuNe or of Netzschleuder."""
    stem, suffix = name_parts(path)
    if (stem, suffix) == ("edges", ".csv"):
        nodes = path.with_name("nodes.csv")
        if nodes.is_file():
            with suppress(OSError), nodes.open("rb") as file:
                if file.read(7) == b"# index":
                    return {"nodes": nodes} | ({"graph": x} if (x := path.with_name("gprops.csv")).is_file() else {})
    if suffix != ".edges" and not _COMUNE.fullmatch(stem):
        return {}
    prefixes = [stem, *(found[1] for found in [_COMUNE.fullmatch(stem)] if found)]
    near = {other.name.lower(): other for other in path.parent.glob("*.txt")}
    names = [(kind, f"{prefix}_{end}.txt".lower()) for prefix in prefixes for kind, end in _SIDES]
    return {kind: near[name] for kind, name in names if name in near}


def is_comune(file: InputFile, sides: dict[str, Path], table: InputTable) -> bool:
    """Whether four unnamed columns are layer, source, target and weight. muxViz names its extended lists alike."""
    named = file.suffix in (".edges", ".edgelist", ".edg") and _COMUNE.fullmatch(file.stem)
    first, second, _, fourth = map(table.sample, range(4))
    extended = len(set(second)) < len(set(first)) and set(second) >= set(fourth) and len(set(fourth)) > 1
    mostly_equal = 2 * sum(map(str.__eq__, second, fourth)) > len(second)
    return bool(named or "layers" in sides) and not (extended and mostly_equal)


def apply_side_files(raw: RawNetwork, sides: dict[str, Path], options: ReadOptions) -> None:
    """Take the names of nodes and layers, nodes without edges, empty layers and attributes from the side files."""
    if "layers" in sides:
        _name_layers(raw, _layer_labels(InputFile(sides["layers"], options.encoding)))
    if "graph" in sides:
        text = " ".join(text for _, text in InputFile(sides["graph"]).lines() if text.startswith("layer_key"))
        _name_layers(raw, dict(re.findall(r"(\d+): '([^']*)'", text)))
    if "nodes" in sides:
        _name_nodes(raw, InputFile(sides["nodes"], options.encoding), options)
    if sides:
        raw.notes.append(f"also read: {', '.join(path.name for path in sides.values())}")


def is_config(file: InputFile) -> bool:
    """Whether the lines are those of a muxViz config, which name an edge file each."""
    if file.path is None or len(file.data) > 1 << 20 or b";" not in file.utf8[:4096]:
        return False
    rows = [fields for _, fields in _config_rows(file)]
    named = all(len(fields) <= 3 and _FILE_NAME.fullmatch(fields[0]) for fields in rows)
    return bool(rows) and named and ("config" in file.stem.lower() or _locate(file.path, rows[0][0]) is not None)


def config_paths(path: Path) -> list[Path]:
    """If this is a config, the files that it names, as far as they exist."""
    with suppress(InputError, OSError):  # Reading it will say what is wrong.
        if path.stat().st_size < 1 << 20 and is_config(file := InputFile(path)):
            names = [name for _, fields in _config_rows(file) for name in fields if name]
            return [found for name in names if (found := _locate(path, name))]
    return []


def read_config(file: InputFile, options: ReadOptions) -> RawNetwork:
    """One line for each layer, ``edges;label;layout``, or a single one, ``extended edges;layers;layout``."""
    rows = [(line, [*fields, "", ""]) for line, fields in _config_rows(file)]
    if not rows:
        raise file.fault(None, "found no line; expected edges;label;layout")

    def located(line: int, name: str) -> Path:
        if path := _locate(file.path or Path("config"), name):
            return path
        raise file.fault(line, f"there is no file {name!r}, here or beside the config")

    line, (edges, second, layout, *_) = rows[0]
    sides = {"nodes": located(line, layout)} if layout else {}
    if len(rows) == 1 and _FILE_NAME.fullmatch(second):
        sides["layers"] = located(line, second)
        raw = _edge_list(located(line, edges), replace(options, format="extended"))
    else:
        one = replace(options, format=None, one_layer=True)
        parts = [_edge_list(located(line, fields[0]), one) for line, fields in rows]
        labels = [fields[1] or part.layers[0] for (_, fields), part in zip(rows, parts, strict=True)]
        for part, label in zip(parts, distinct_names(labels), strict=True):
            part.layers = [label] if len(part.layers) == 1 else part.layers
        raw = join(parts, file.label)
    raw.notes = [note for note in raw.notes if "no header; columns read as source,target,weight" not in note]
    apply_side_files(raw, sides, options)
    raw.directed = dict.fromkeys(range(len(raw.layers)), False)
    raw.why_directed = "muxViz's default, as its files do not state it; --directed reads rows as arcs"
    return raw


def _config_rows(file: InputFile) -> Iterator[tuple[int, list[str]]]:
    for line, text in file.lines():
        if text[0] != "#" and text.strip("; "):
            yield line, [field.strip().strip('"') for field in text.rstrip("; ").split(";")]


def _locate(config: Path, name: str) -> Path | None:
    """muxViz opens paths from its own folder, and configs travel. The longest tail that lies by the config is meant."""
    parts = PureWindowsPath(name).parts
    tails = [config.parent.joinpath(*parts[start:]) for start in range(min(len(parts), 30))]
    return next(filter(os.path.isfile, [*tails, Path(name)]), None)


def _edge_list(path: Path, options: ReadOptions) -> RawNetwork:
    table = open_tables(InputFile(path, options.encoding), options, partial(is_edge_header, options=options))[0]
    return read_edge_table(table.tidied(), options)


def _layer_labels(file: InputFile) -> dict[str, str]:
    """The label is the rest of the line, as it may have spaces without quotation marks."""
    rows = [re.split(r"[\s,;]+", text, maxsplit=1) for _, text in file.lines() if text[0] != "#"]
    rows = [[*row, ""] for row in rows if row[0]]
    return {own.strip('"'): label.strip('"') for own, label, *_ in rows if is_number(own.strip('"'))}


def _name_layers(raw: RawNetwork, labels: dict[str, str]) -> None:
    if not labels.keys() & set(raw.layers):
        return
    ids = list(dict.fromkeys([*labels, *raw.layers]))
    raw.layers = list(dict.fromkeys([*raw.layers, *ids]))
    raw.select(ids)
    raw.selected = False
    raw.layers = distinct_names([labels.get(own) for own in ids], ids)


def _name_nodes(raw: RawNetwork, file: InputFile, options: ReadOptions) -> None:
    try:
        table = open_tables(file, options, lambda names: find(names, ("nodeid", "nodelabel", "index")) is not None)[0]
    except InputError:
        table = None
    if table is None or (table.header is None and "nodelabel" in key(next(file.lines(), (0, ""))[1])):
        table = _with_spaces_in_labels(file)
    names, columns = node_columns(table, raw.nodes)
    columns.pop("_pos", None)
    n_before = len(raw.nodes)
    rows = raw.add_nodes(names, columns)
    n_unlisted = n_before - int((rows < n_before).sum())
    raw.notes += noted(f"nodes that have edges but are not in {Path(file.label).name}", n_unlisted)
    raw.lead_with(rows)
    titles = list(raw.attributes)
    at = find(titles, ("nodelabel", "name", "label"))
    # Labels that are numbers would be mistaken for the ids in the edge file.
    if at is not None and raw.attributes[titles[at]].dtype == object:
        labels = [as_text(label) for label in raw.attributes.pop(titles[at])]
        raw.attributes.pop("name", None)
        raw.name_nodes(labels)


def _with_spaces_in_labels(file: InputFile) -> InputTable:
    """A node file whose second column, the label, has spaces without quotation marks."""
    rows = [(line, words(text)) for line, text in file.lines()]
    header = rows[0][1] if rows else []
    if len(header) < 2:
        raise file.fault(1, "found no header; expected nodeID and nodeLabel")
    cells = []
    for _, fields in rows[1:]:
        end = 2 + max(len(fields) - len(header), 0)
        cells.append([fields[0], " ".join(fields[1:end]), *fields[end:], *[""] * (len(header) - len(fields))])
    return InputTable(
        file.label, file.stem, header, text_cells(cells, len(header)), lambda row: f"line {rows[row + 1][0]}"
    )

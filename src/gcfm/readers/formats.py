"""Telling a file's format by its contents, and handing it to its reader."""

from __future__ import annotations

import ast
import re
from dataclasses import replace
from functools import partial
from importlib import import_module

from gcfm.errors import InputError
from gcfm.readers import bundles
from gcfm.readers.draft import Draft
from gcfm.readers.edge_table import read_edge_table
from gcfm.readers.files import File
from gcfm.readers.frames import frame_table
from gcfm.readers.joining import join
from gcfm.readers.layouts import NoEdgeTableError, find_layout, is_edge_header
from gcfm.readers.matrix_table import read_matrix_table
from gcfm.readers.mpx import HEADING
from gcfm.readers.node_table import NODE_TABLE_NAMES, node_columns
from gcfm.readers.numbers import as_text
from gcfm.readers.options import Options
from gcfm.readers.roles import key, listed
from gcfm.readers.table import Table
from gcfm.readers.tables import is_binary_table, open_tables

# Each reader is imported when a file needs it.
_READERS = {
    "mpx": "mpx.read_mpx",
    "infomap": "infomap.read_infomap",
    "pajek": "pajek.read_pajek",
    "dl": "ucinet.read_dl",
    "graphml": "xml_graphs.read_graphml",
    "gexf": "xml_graphs.read_gexf",
    "gml": "gml.read_gml",
    "mat": "arrays.read_mat",
    "numpy": "arrays.read_numpy",
    "mtx": "arrays.read_matrix_market",
    "muxviz": "bundles.read_config",
}
_BY_SUFFIX = {f".{kind}": kind for kind in ("mpx", "graphml", "gexf", "gml", "dl")} | {".mln": "mpx", ".paj": "pajek"}
_NAMED_EDGE_VALUES = ("mpx", "graphml", "gexf", "gml")
_COMMENTS = r"(?:\s*+(?:[#%]|--|/\*)[^\r\n]*+)*+\s*+"
# What a file of each format starts with.
_STARTS = {
    "mtx": r"%%MatrixMarket",
    "graphml": r"\s*<[?!g].*<(\w+:)?graphml\b|\s*<graphml\b",
    "gexf": r"\s*<[?!].*<gexf\b|\s*<gexf\b",
    "pajek": _COMMENTS + r"\*\s*(network|vertices)\b",
    "infomap": _COMMENTS + r"\*(nodes|arcs|edges|links|intra|inter|multilayer|multiplex|bipartite)\b",
    "dl": r"\s*dl\b[\s,]*(n[rcm]?\b|format\b|labels\b|title\b)",
    "gml": _COMMENTS + r'(\w+\s+("[^"]*"|[\d.]+)\s+){0,5}graph\s*\[',
}
_INFOMAP = re.compile(rb"[\r\n]\*(intra|inter|multilayer|multiplex|links|bipartite|states)\b", re.IGNORECASE)
_UNREAD = {
    r'\s*(\{\s*"|\[\s*[{\[])': "JSON",
    r"\s*<(!doctype )?html": "a web page",
    r"\s*<\?xml": "XML, but neither GraphML nor GEXF",
    r"version https://git-lfs": "a Git LFS pointer, not the file itself",
}


def read_file(file: File, options: Options) -> Draft:
    kind = options.format or _format_of(file)
    if kind not in _READERS:
        return _read_tables(file, options)
    usable = {"weight", "layer"} if kind in _NAMED_EDGE_VALUES else set()
    if kind != "muxviz" and (unused := [*(options.named.keys() - usable), *(["columns"] if options.columns else [])]):
        raise file.fault(None, f"--{unused[0]} is for tables, but this file is in the format {kind}")
    module, function = _READERS[kind].split(".")
    draft = getattr(import_module(f"gcfm.readers.{module}"), function)(file, options)
    draft.notes = [*file.notes, *draft.notes]
    return draft


def read_table(table: Table, options: Options) -> Draft:
    """A table of edges, or an adjacency matrix."""
    table = table.tidied()
    told = options.columns or options.named or options.format not in (None, "matrix")
    has_ends = table.header is not None and is_edge_header(table.header, options)
    if not (told or has_ends) and (draft := read_matrix_table(table, options.format == "matrix")):
        return draft
    return read_edge_table(*find_layout(table, options))


def _format_of(file: File) -> str:
    start = file.data[:520]
    if start.startswith((b"MATLAB 5", b"MATLAB 7", b"\x89HDF")) or (file.suffix == ".mat" and b"\0" in start):
        return "mat"
    if start.startswith(b"\x93NUMPY") or file.suffix == ".npz":
        return "numpy"
    if is_binary_table(file):
        return "table"
    head = (file.data if start.startswith(b"<?xml") else file.utf8)[: 1 << 16].decode(errors="replace")
    kind = next((kind for kind, x in _STARTS.items() if re.match(x, head, re.IGNORECASE | re.DOTALL)), None)
    if kind == "pajek" and _INFOMAP.search(file.utf8):
        return "infomap"
    if kind:
        return kind
    for pattern, what in _UNREAD.items():
        if re.match(pattern, head, re.IGNORECASE):
            raise file.fault(1, f"this is {what}; expected a network, such as a table of edges")
    if file.suffix in _BY_SUFFIX:
        return _BY_SUFFIX[file.suffix]
    if re.match(rf"(?:\s*+--[^\r\n]*+)*+\s*+{HEADING}[\r\n]", head) or re.search(r"(?m)^#EDGES\s*$", head):
        return "mpx"
    return "muxviz" if bundles.is_config(file) else "table"


def _read_tables(file: File, options: Options) -> Draft:
    if not is_binary_table(file) and re.match(rb"(#[^\n]*\n)*+\S+ \S+ \{(\}|')", file.utf8[: 1 << 16]):
        return read_table(_networkx_edge_list(file), options)
    tables = open_tables(file, options, partial(is_edge_header, options=options))
    if len(tables) > 1:
        return _read_sheets(file, tables, options)
    table = tables[0]
    table.name = file.stem
    sides = bundles.side_files(file.path) if file.path else {}
    if table.header is None and options.format is None:
        if table.width == 4 and bundles.is_comune(file, sides, table):
            options = replace(options, format="comune")
        elif table.width == 5 and "layers" in sides:
            options = replace(options, format="extended")
    draft = read_table(table, options)
    bundles.apply_side_files(draft, sides, options)
    return draft


def _read_sheets(file: File, tables: list[Table], options: Options) -> Draft:
    """Sheets of edges or matrices are layers, and a sheet named nodes is the node table. Others are passed over."""
    of_nodes = [table for table in tables if key(table.name) in NODE_TABLE_NAMES and table.header is None]
    sheets = [table for table in tables if table not in of_nodes]
    if options.layers and {table.name for table in sheets} >= set(options.layers):
        sheets = [table for table in sheets if table.name in options.layers]
    headed = any(table.header for table in sheets)
    drafts: dict[str, Draft] = {}
    refusals = []
    for table in sheets:
        try:
            if not headed or table.header:
                drafts[table.name] = read_table(table, options.for_one_layer())
            elif matrix := read_matrix_table(table.tidied(), certain=False):
                drafts[table.name] = matrix
        except NoEdgeTableError as error:
            refusals.append(error)
    if not drafts:
        raise refusals[0] if refusals else file.fault(None, "no sheet holds edges")
    draft = join(list(drafts.values()), file.label)
    draft.selected = list(drafts) == list(options.layers or ())
    for table in of_nodes:
        draft.add_nodes(*node_columns(table, draft.nodes))
    if ignored := [table.name for table in tables if table.name not in drafts and table not in of_nodes]:
        draft.notes.append(f"sheets ignored: {listed(ignored)}")
    return draft


def _networkx_edge_list(file: File) -> Table:
    """Two nodes and a dict on each line, as NetworkX writes by default. The dict is parsed, never run."""
    rows, at = [], []
    for line, text in file.lines():
        if text[0] != "#":
            try:
                source, target, values = text.split(None, 2)
                literal = re.sub(r"\bnp\.\w+\(([^()]*)\)", r"\1", values)
                rows.append({**ast.literal_eval(literal), "source": source, "target": target})
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                raise InputError(
                    f"{file.label}, line {line}: found {text[:80]!r}; expected two nodes and a dict"
                ) from None
            at.append(line)
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {name: [as_text(row.get(name, 1 if name == "weight" else None)) for row in rows] for name in names}
    return replace(frame_table(columns, file.label, file.stem), place=lambda row: f"line {at[max(row, 0)]}")

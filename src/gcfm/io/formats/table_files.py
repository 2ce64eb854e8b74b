"""Files of tables, read and written: delimited text, workbooks, Parquet and Feather. JSON is only written."""

import ast
import json
import re
from collections.abc import Sized
from dataclasses import replace
from json.encoder import encode_basestring

import pyarrow as pa
import pyarrow.compute as pc

from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError
from gcfm.io.formats.muxviz import apply_side_files, is_comune, side_files
from gcfm.io.input_file import InputFile
from gcfm.io.joining import join
from gcfm.io.names import as_text, key, noted
from gcfm.io.output_file import (
    ArrowColumns,
    OutputFile,
    arrow_columns,
    found_columns,
    kind_column,
    layer_columns,
    node_names,
    spelled,
    texts,
)
from gcfm.io.raw_network import RawNetwork
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.column_names import is_edge_header
from gcfm.io.tables.containers import frame_table, open_tables, write_parquet
from gcfm.io.tables.delimited import write_delimited
from gcfm.io.tables.edge_table import edge_columns, read_table
from gcfm.io.tables.input_table import InputTable, NoEdgeTableError
from gcfm.io.tables.interactions import is_interaction_header
from gcfm.io.tables.matrix_table import read_matrix_table
from gcfm.io.tables.node_table import NODE_TABLE_NAMES, node_columns
from gcfm.io.tables.workbook import write_workbook
from gcfm.result import Result


def read_tables(file: InputFile, options: ReadOptions) -> RawNetwork:
    """Edges or a matrix, with any files of names that lie beside them."""
    if not (file.is_workbook or file.is_arrow) and re.match(rb"(#[^\n]*\n)*+\S+ \S+ \{(\}|')", file.utf8[: 1 << 16]):
        return read_table(_networkx_edge_list(file), options)
    tables = open_tables(file, options, lambda row: is_edge_header(row, options) or is_interaction_header(row))
    if len(tables) > 1:
        return _read_sheets(file, tables, options)
    table = tables[0]
    table.name = file.stem
    sides = side_files(file.path) if file.path else {}
    if table.header is None and options.format is None:
        if table.width == 4 and is_comune(file, sides, table):
            options = replace(options, format="comune")
        elif table.width == 5 and "layers" in sides:
            options = replace(options, format="extended")
    raw = read_table(table, options)
    apply_side_files(raw, sides, options)
    return raw


def _read_sheets(file: InputFile, tables: list[InputTable], options: ReadOptions) -> RawNetwork:
    """Sheets of edges or matrices are layers, and a sheet named nodes is the node table. Others are passed over."""
    of_nodes = [table for table in tables if key(table.name) in NODE_TABLE_NAMES and table.header is None]
    sheets = [table for table in tables if table not in of_nodes]
    if options.layers and {table.name for table in sheets} >= set(options.layers):
        sheets = [table for table in sheets if table.name in options.layers]
    headed = any(table.header for table in sheets)
    parts: dict[str, RawNetwork] = {}
    refusals = []
    for table in sheets:
        try:
            if not headed or table.header:
                parts[table.name] = read_table(table, replace(options, one_layer=True))
            elif matrix := read_matrix_table(table.tidied(), options, square=not options.two_mode):
                parts[table.name] = matrix
        except NoEdgeTableError as error:
            refusals.append(error)
    if not parts:
        raise refusals[0] if refusals else file.fault(None, "no sheet holds edges")
    raw = join(list(parts.values()), file.label)
    raw.selected = list(parts) == list(options.layers or ())
    for table in of_nodes:
        raw.add_nodes(*node_columns(table, raw.nodes))
    raw.notes += noted("sheets ignored", [x.name for x in tables if x.name not in parts and x not in of_nodes])
    return raw


def _networkx_edge_list(file: InputFile) -> InputTable:
    """Two nodes and a dict on each line, as NetworkX writes by default. The dict is parsed, never run."""
    rows, at = [], []
    for line, text in file.lines():
        if text[0] != "#":
            try:
                source, target, values = text.split(None, 2)
                literal = re.sub(r"\bnp\.\w+\(([^()]*)\)", r"\1", values)
                rows.append({**ast.literal_eval(literal), "source": source, "target": target})
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                raise file.fault(line, f"found {text[:80]!r}; expected two nodes and a dict") from None
            at.append(line)
    names = dict.fromkeys(name for row in rows for name in row)
    columns = {name: [as_text(row.get(name, 1 if name == "weight" else None)) for row in rows] for name in names}
    return replace(frame_table(columns, file.label, file.stem), place=lambda row: f"line {at[max(row, 0)]}")


def write_tables(out: OutputFile) -> None:
    """A table as it is, a network by its edges, and a result by its nodes or, where the format has room, in full."""
    content = out.content
    if isinstance(content, Result):
        table = {"node": node_names(content.network), **kind_column(content.network), **found_columns(content)}
        if out.format in ("xlsx", "json"):
            return _write_whole_result(out, table)
        table = layer_columns(content) if content.by_layer else table
    elif isinstance(content, Multiplex):
        table = edge_columns(out)
    elif len(lengths := {len(x) if isinstance(x, Sized) else None for x in content.values()}) != 1 or None in lengths:
        raise InputError("a table needs one or more columns, all of the same length")
    else:
        table = arrow_columns(content)

    if out.format == "xlsx":
        write_workbook({"table": table}, out.stream)
    elif out.format == "parquet":
        write_parquet(table, out.stream)
    elif out.format == "json":
        _write_json(table, out, end="\n")
    else:
        write_delimited(table, out, "\t" if out.format == "tsv" else ",")


def _write_whole_result(out: OutputFile, nodes: ArrowColumns) -> None:
    result: Result = out.content
    communities, layers = arrow_columns(result.community_table()), arrow_columns(result.layer_table())
    tables = {"nodes": nodes, "communities": communities, "layers": layers}
    if result.by_layer:
        changes = {"moves": result.move_table(), "sizes": result.size_table(), "groups": result.group_table()}
        changes |= {"events": result.event_table()} if result.mode == "temporal" else {}
        tables |= {"labels": layer_columns(result)} | {name: arrow_columns(table) for name, table in changes.items()}
    names = (
        "mode",
        "n_communities",
        "has_structure",
        "strength",
        "verdict",
        "modularity",
        "feature_weight",
        "method",
        "seed",
    )
    facts = {name: getattr(result, name) for name in names}
    if out.format == "xlsx":
        facts |= {f"settings.{name}": value for name, value in result.settings.items() if value is not None}
        write_workbook(tables | {"run": {"name": texts(facts), "value": texts(facts.values())}}, out.stream)
        return
    facts["settings"] = dict(result.settings)
    out.stream.write(json.dumps(facts, indent=2, ensure_ascii=False).removesuffix("\n}").encode())
    for name, table in tables.items():
        out.stream.write(f',\n  "{name}": '.encode())
        _write_json(table, out, end="")
    out.write_text("", "}")


def _write_json(table: ArrowColumns, out: OutputFile, end: str) -> None:
    """A list with an object for each row, one a line. What is missing or infinite is null."""
    parts: list[str | pa.Array] = []
    for name, values in table.items():
        if pa.types.is_floating(values.type):
            values = pc.if_else(pc.is_finite(values), values, None)
        parts += [f"{', ' if parts else '{'}{encode_basestring(name)}: ", spelled(values, encode_basestring)]
    out.write_text("[")
    for rows, closing in (slice(None, -1), "},\n"), (slice(-1, None), "}\n"):
        out.write_lines(*(part if isinstance(part, str) else part[rows] for part in parts), closing, missing="null")
    out.stream.write(f"]{end}".encode())

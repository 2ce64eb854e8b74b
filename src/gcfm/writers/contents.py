"""What each format gets of a result, a network or a table."""

from __future__ import annotations

import json
from collections.abc import Callable, Sized
from functools import partial
from typing import TYPE_CHECKING, Any, BinaryIO

from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError
from gcfm.result import Result
from gcfm.writers import markup, multinet, numbered, tables
from gcfm.writers.columns import Columns, Note, table, texts
from gcfm.writers.edge_table import edge_table
from gcfm.writers.graph import Graph
from gcfm.writers.names import check_names, node_names
from gcfm.writers.workbook import check_sheet, write_workbook

if TYPE_CHECKING:
    from gcfm.writers import Content

_TABLES: dict[str, Callable[[Columns, BinaryIO, Note], None]] = {
    "csv": tables.write_delimited,
    "tsv": partial(tables.write_delimited, delimiter="\t"),
    "parquet": tables.write_parquet,
    "json": tables.write_json,
    "xlsx": lambda columns, file, note: write_workbook({"table": columns}, file),
}
_GRAPHS: dict[str, Callable[[Graph, BinaryIO, Note], None]] = {
    "graphml": markup.write_graphml,
    "gexf": markup.write_gexf,
    "mpx": multinet.write_multinet,
    "net": numbered.write_infomap,
    "paj": numbered.write_pajek,
}


def check_network(network: Multiplex, format: str) -> None:
    """Refuse a network whose result the format could not hold."""
    if format == "xlsx":
        check_sheet({"node": node_names(network)})
    elif format in _GRAPHS:
        check_names(format, node_names(network), texts(network.layer_names))


def write_content(content: Content, file: BinaryIO, format: str, note: Note) -> None:
    if isinstance(content, Result):
        _write_result(content, file, format, note)
    elif isinstance(content, Multiplex):
        _write_graph(Graph.of(content, table(content.attributes)), file, format, note)
    elif len(lengths := {len(x) if isinstance(x, Sized) else None for x in content.values()}) != 1 or None in lengths:
        raise InputError("a table needs one or more columns, all of the same length")
    else:
        _TABLES[format](table(content), file, note)


def _write_graph(graph: Graph, file: BinaryIO, format: str, note: Note) -> None:
    check_names(format, graph.nodes, graph.layers)
    if format in _GRAPHS:
        _GRAPHS[format](graph, file, note)
    else:
        _TABLES[format](edge_table(graph, note), file, note)


def _write_result(result: Result, file: BinaryIO, format: str, note: Note) -> None:
    if format == "html":
        from gcfm.report.page import report_html

        file.write(report_html(result).encode())
    elif format == "clu":
        numbered.write_partition(result.labels, file)
        note("a .clu file has no names, and follows the order of nodes in gcfm's table; .paj holds the network with it")
    elif format in _GRAPHS:
        _write_graph(Graph.of(result.network, _with_attributes(result, note), result.labels), file, format, note)
    elif format == "json":
        file.write(json.dumps(_facts(result), indent=2, ensure_ascii=False).removesuffix("\n}").encode())
        for name, columns in _sheets(result).items():
            file.write(f',\n  "{name}": '.encode())
            tables.write_json(columns, file, note, end="")
        file.write(b"\n}\n")
    elif format == "xlsx":
        facts = _facts(result)
        settings = facts.pop("settings")
        facts |= {f"settings.{name}": value for name, value in settings.items() if value is not None}
        write_workbook(_sheets(result) | {"run": {"name": texts(facts), "value": texts(facts.values())}}, file)
    else:
        _TABLES[format](_nodes(result), file, note)


def _found(result: Result) -> Columns:
    stability = {"stability": result.stability.node.round(4)} if result.stability else {}
    return table({"community": result.labels, "confidence": result.confidence.round(4), **stability})


def _nodes(result: Result) -> Columns:
    return {"node": node_names(result.network), **_found(result)}


def _sheets(result: Result) -> dict[str, Columns]:
    return {
        "nodes": _nodes(result),
        "communities": table(result.community_table()),
        "layers": table(result.layer_table()),
    }


def _facts(result: Result) -> dict[str, Any]:
    names = "n_communities", "has_structure", "strength", "verdict", "modularity", "feature_weight", "method", "seed"
    return {name: getattr(result, name) for name in names} | {"settings": dict(result.settings)}


def _with_attributes(result: Result, note: Note) -> Columns:
    """What was found for each node, then the attributes that it came with."""
    columns, given = _found(result), table(result.network.attributes)
    for name, values in given.items():
        free = name
        while free in columns or (free != name and free in given):
            free = f"input_{free}"
        if free != name:
            note(f"the network's own attribute {name!r} is written as {free!r}")
        columns[free] = values
    return columns

"""How each format is recognised, read and written. This loads quickly, so the command line's help can list them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from gcfm.errors import OutputError

if TYPE_CHECKING:
    from gcfm.io.input_file import InputFile


class Format(NamedTuple):
    """A format's module in this folder, which is imported when a file needs it, and the names of its functions."""

    module: str
    read: str = ""  # from an InputFile and ReadOptions to a RawNetwork
    write: str = ""  # takes an OutputFile
    start: str = ""  # a pattern for the start of the text, which is the surest sign of the format
    suffixes: tuple[str, ...] = ()  # the next surest sign
    test: str = ""  # the last resort, from an InputFile to a truth value
    options: tuple[str, ...] = ()  # those about columns that the reader understands
    offered: bool = True  # whether the user may name it as the format of an input
    extension: str = ""  # of a file that is written, if not the format's name
    holds: tuple[str, ...] = ("network", "result")  # what the writer takes: these, or a table
    name_rule: tuple[str, ...] = ()  # a pattern, in RE2's syntax, for the names that it cannot hold, and the reason

    def function(self, name: str) -> Any:
        return getattr(import_module(f"gcfm.io.formats.{self.module}"), name)


_COLUMNS, _ATTRIBUTES = ("source", "target", "layer", "weight", "time", "columns"), ("layer", "weight", "time")
_COMMENTS = r"(?:\s*+(?:[#%]|--|/\*)[^\r\n]*+)*+\s*+"
_NOT_A_FIELD = r"[\r\n\x00]|^[\s\pZ\x0b\x1c-\x1f\x85]|[\s\pZ\x0b\x1c-\x1f\x85]$|^$"
_TABLE_RULE = (
    rf"{_NOT_A_FIELD}|^#[\s\pZ]",
    "in an edge table, a name is read as one line with no space at either end and no '# ' at its start",
)
# A table is read by what its columns mean, whatever holds it, and is written by what holds it.
_TABLE_IN = Format("table_files", read="read_tables", options=_COLUMNS)
_TABLE_OUT = Format("table_files", write="write_tables", holds=("table", "network", "result"))
_XML = Format(
    "xml_graphs",
    options=_ATTRIBUTES,
    name_rule=(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]", "XML has no way to write control characters"),
)

FORMATS = {
    **dict.fromkeys(["edges", "matrix", "comune", "extended"], _TABLE_IN),
    "biogrid": _TABLE_IN._replace(start=r"#?BioGRID Interaction ID\t"),
    "mitab": _TABLE_IN._replace(start=r"#?ID(\(s\))? interactor A\t|([^\t\r\n]*+\t){6}psi-mi:"),
    "konect": Format("konect", "read_konect", start=r"%[ \t]*(sym|asym|bip)\b", options=_COLUMNS),
    "sif": Format("sif", "read_sif", suffixes=(".sif",)),
    "nodelink": Format("node_link", "read_node_link", start=r'\s*(\{\s*"|\[\s*[{\[])', options=_ATTRIBUTES),
    **dict.fromkeys(["csv", "tsv"], _TABLE_OUT._replace(name_rule=_TABLE_RULE)),
    "parquet": _TABLE_OUT,
    "xlsx": _TABLE_OUT._replace(name_rule=_TABLE_RULE),
    "json": _TABLE_OUT._replace(holds=("table", "result")),
    "graphml": _XML._replace(
        read="read_graphml",
        write="write_graphml",
        start=r"\s*<[?!g].*<(\w+:)?graphml\b|\s*<graphml\b",
        suffixes=(".graphml",),
    ),
    "gexf": _XML._replace(
        read="read_gexf", write="write_gexf", start=r"\s*<[?!].*<gexf\b|\s*<gexf\b", suffixes=(".gexf",)
    ),
    "mpx": Format(
        "multinet",
        read="read_multinet",
        write="write_multinet",
        suffixes=(".mpx", ".mln"),
        test="has_heading",
        options=("weight",),
        name_rule=(
            rf"{_NOT_A_FIELD}|,|^--|^#",
            "a name in .mpx has no comma or line break, no space at either end, and no # or -- at its start",
        ),
    ),
    "infomap": Format(
        "infomap",
        read="read_infomap",
        write="write_infomap",
        start=_COMMENTS + r"\*(nodes|arcs|edges|links|intra|inter|multilayer|multiplex|bipartite)\b",
        extension="net",
        holds=("network",),
        name_rule=(r"[\r\n\x00]", "a name in Infomap's format is one line of text"),
    ),
    "clu": Format("pajek", write="write_partition", holds=("result",)),
    "pajek": Format(
        "pajek",
        read="read_pajek",
        write="write_pajek",
        start=_COMMENTS + r"\*\s*(network|vertices)\b",
        suffixes=(".paj",),
        extension="paj",
        name_rule=(r'["\r\n\x00]', "a name in Pajek is one line of text with no quotation mark"),
    ),
    "dl": Format("ucinet", "read_dl", start=r"\s*dl\b[\s,]*(n[rcm]?\b|format\b|labels\b|title\b)", suffixes=(".dl",)),
    "gml": Format(
        "gml",
        read="read_gml",
        start=_COMMENTS + r'(\w+\s+("[^"]*"|[\d.]+)\s+){0,5}graph\s*\[',
        suffixes=(".gml",),
        options=_ATTRIBUTES,
    ),
    "muxviz": Format("muxviz", "read_config", test="is_config", options=_COLUMNS),
    "mat": Format("array_files", "read_mat"),
    "numpy": Format("array_files", "read_numpy", offered=False),
    "mtx": Format("array_files", "read_matrix_market", start="%%MatrixMarket", offered=False),
}

INPUT_FORMATS = tuple(name for name, format in FORMATS.items() if format.read and format.offered)
WRITTEN = {format.extension or name: format for name, format in FORMATS.items() if format.write}
TABLE_FORMATS, NETWORK_FORMATS, RESULT_FORMATS = (
    tuple(name for name, format in WRITTEN.items() if kind in format.holds) for kind in ("table", "network", "result")
)
RESULT_FORMATS += "html", "gcfm"  # The report and the saved result are made in folders of their own.
_ALIASES = {"": "csv", "txt": "tsv", "tab": "tsv", "pq": "parquet", "htm": "html", "infomap": "net", "pajek": "paj"}
_NOT_GZIPPED = "parquet", "xlsx", "html", "gcfm"

_ONLY_INFOMAP = re.compile(rb"[\r\n]\*(intra|inter|multilayer|multiplex|links|bipartite|states)\b", re.IGNORECASE)
_NOT_READ = {
    r"\s*<(!doctype )?html": "a web page",
    r"\s*<\?xml": "XML, but neither GraphML nor GEXF",
    r"version https://git-lfs": "a Git LFS pointer, not the file itself",
}


def recognise(file: InputFile) -> str:
    """The name of a file's format. What shows no sign of another is a table."""
    start = file.data[:520]
    if start.startswith((b"MATLAB 5", b"MATLAB 7", b"\x89HDF")) or (file.suffix == ".mat" and b"\0" in start):
        return "mat"
    if start.startswith(b"\x93NUMPY") or file.suffix == ".npz":
        return "numpy"
    if file.is_workbook or file.is_arrow:
        return "edges"
    for name, format in FORMATS.items():
        if format.start and re.match(format.start, file.head, re.IGNORECASE | re.DOTALL):
            return "infomap" if name == "pajek" and _ONLY_INFOMAP.search(file.utf8) else name
    for pattern, what in _NOT_READ.items():
        if re.match(pattern, file.head, re.IGNORECASE):
            raise file.fault(1, f"this is {what}; expected a network, such as a table of edges")
    if by_suffix := [name for name, format in FORMATS.items() if file.suffix in format.suffixes]:
        return by_suffix[0]
    return next((name for name, x in FORMATS.items() if x.test and x.function(x.test)(file)), "edges")


def format_of(path: Path, known: Sequence[str], chosen: str | None = None) -> str:
    """The `chosen` format, or else the one of the path's extension. A path with none gets CSV."""
    name = (chosen or Path(path.name.lower().removesuffix(".gz")).suffix).lower().removeprefix(".")
    name = _ALIASES.get(name, name)
    if name not in known:
        raise OutputError(f"cannot write {path}: found the format {name!r}; expected one of {', '.join(known)}")
    if is_gzipped(path) and name in _NOT_GZIPPED:
        raise OutputError(f"cannot write {path}: leave out .gz, which the programs that open .{name} do not expect")
    return name


def is_gzipped(path: Path) -> bool:
    return path.name.lower().endswith(".gz")

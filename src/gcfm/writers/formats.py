"""The formats, and how a file's name chooses one. This loads quickly, so the command line's help can list them."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from gcfm.errors import OutputError

TABLE_FORMATS = "csv", "tsv", "parquet", "xlsx", "json"
NETWORK_FORMATS = "csv", "tsv", "parquet", "xlsx", "graphml", "gexf", "mpx", "net", "paj"
RESULT_FORMATS = *TABLE_FORMATS, "graphml", "gexf", "mpx", "clu", "paj", "html", "gcfm"
_ALIASES = {"": "csv", "txt": "tsv", "tab": "tsv", "pq": "parquet", "htm": "html", "infomap": "net", "pajek": "paj"}
_NOT_GZIPPED = "parquet", "xlsx", "html", "gcfm"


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

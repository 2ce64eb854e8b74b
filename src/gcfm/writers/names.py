"""Names as text, and the names that a format cannot hold."""

from __future__ import annotations

from collections import Counter

from gcfm.common.text import clipped
from gcfm.core.multiplex import Multiplex
from gcfm.errors import OutputError
from gcfm.writers.columns import Column, first_match, texts

_XML = r"[\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}]", "XML has no way to write control characters"
_NOT_A_FIELD = r"[\r\n\x00]|^[\s\pZ\x0b\x1c-\x1f\x85]|[\s\pZ\x0b\x1c-\x1f\x85]$|^$"
_EDGE_TABLE = (
    rf"{_NOT_A_FIELD}|^#[\s\pZ]",
    "in an edge table, a name is read as one line with no space at either end and no '# ' at its start",
)
# By format: a pattern, in RE2's syntax, that finds the names which a network in it cannot hold, and the reason.
RULES = {
    "csv": _EDGE_TABLE,
    "tsv": _EDGE_TABLE,
    "xlsx": _EDGE_TABLE,
    "graphml": _XML,
    "gexf": _XML,
    "mpx": (
        rf"{_NOT_A_FIELD}|,|^--|^#",
        "a name in .mpx has no comma or line break, no space at either end, and no # or -- at its start",
    ),
    "net": (r"[\r\n\x00]", "a name in Infomap's format is one line of text"),
    "paj": (r'["\r\n\x00]', "a name in Pajek is one line of text with no quotation mark"),
}


def node_names(network: Multiplex) -> Column:
    names = texts(network.nodes)
    if set(map(type, network.nodes)) not in ({str}, {int}):
        name, count = Counter(map(str, network.nodes)).most_common(1)[0]
        if count > 1:
            raise OutputError(f"{count} different nodes would all be written as {clipped(name)!r}")
    return names


def check_names(format: str, *names: Column) -> None:
    if format in RULES and (found := first_match(RULES[format][0], names)):
        raise OutputError(f"{RULES[format][1]}, so it cannot hold {found}; .parquet can")

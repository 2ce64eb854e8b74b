"""The tables of molecular interactions that BioGRID (TAB 2 and 3) and the PSI-MI standard (MITAB 2.5 to 2.8) define."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcfm.io.names import find, find_named, key, noted
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.input_table import InputTable

# What stands before "Interactor A" in the column of ids, in order of preference. BioGRID's own is never missing.
_IDS = ("biogridid", "entrezgene", "ids", "id", "officialsymbol", "systematicname")
_LAYERS = ("experimentalsystemtype", "experimentalsystem", "interactiontypes", "interactiontype")
# MITAB need not have a header. These are the columns that matter, by position.
_MITAB = {
    0: "ID(s) interactor A",
    1: "ID(s) interactor B",
    6: "Interaction detection method(s)",
    11: "Interaction type(s)",
    12: "Source database(s)",
    14: "Confidence value(s)",
    35: "Negative",
}
_MISSING = "-"


def is_interaction_header(names: Sequence[str]) -> bool:
    return _ends(names) is not None


def is_interaction_table(table: InputTable, options: ReadOptions) -> bool:
    return options.format in ("biogrid", "mitab") or (
        options.format is None and not options.columns and is_interaction_header(table.header or [])
    )


def _ends(names: Sequence[str], stems: tuple[str, ...] = _IDS) -> tuple[int, int] | None:
    keys = [key(name) for name in names]
    pairs = ((f"{stem}interactora", f"{stem}interactorb") for stem in stems)
    return next(((keys.index(a), keys.index(b)) for a, b in pairs if a in keys and b in keys), None)


def plain_interactions(table: InputTable, options: ReadOptions) -> tuple[InputTable, ReadOptions, dict[str, str]]:
    """The table as a plain one of edges, the options that read it, and the symbols of its ids.

    The type of interaction is the layer. Scores differ in kind between experiments, so they are no weights unless the
    user names them.
    """
    header = table.header or [_MITAB.get(at, str(at + 1)) for at in range(table.width)]
    if (ends := _ends(header)) is None or (table.header is None and table.width < 15):
        raise table.fault(0, "found no columns for interactors A and B; expected a table of BioGRID or in PSI-MITAB")
    at = dict(zip(("source", "target"), ends, strict=True))
    if (layer := find(header, _LAYERS)) is not None:
        at["layer"] = layer
    for role, name in options.named_among(header).items():
        if (named := find_named(header, name)) is None:
            raise table.fault(-1, f"there is no column {name!r}")
        at[role] = named
    table.notes.append(f"read as interactions: {', '.join(f'{header[x]} as the {role}' for role, x in at.items())}")

    def texts(position: int) -> pa.ChunkedArray:
        return pc.utf8_trim_whitespace(table.cells[position].cast(pa.string()).fill_null(_MISSING))

    labels: dict[str, str] = {}
    if not (options.source or options.target) and (symbols := _ends(header, ("officialsymbol",))):
        for ids, names in zip(ends, symbols, strict=True):
            pairs = pa.table([texts(ids), texts(names)], ["id", "name"]).group_by(["id", "name"]).aggregate([])
            labels |= {row["id"]: row["name"] for row in pairs.to_pylist() if row["name"] != _MISSING}
    cells = {role: _value(texts(position), role) for role, position in at.items()}
    out = np.any([pc.is_in(cells[end], pa.array(["", _MISSING])).to_numpy() for end in ("source", "target")], axis=0)
    table.notes += noted("rows with only one interactor left out", int(out.sum()))
    if (negative := find(header, ["negative"])) is not None:
        denied = pc.equal(pc.utf8_lower(texts(negative)), "true").to_numpy()
        table.notes += noted("rows that deny an interaction left out", int((denied & ~out).sum()))
        out |= denied
    plain = replace(table, header=list(cells), cells=list(cells.values())).only(~out)
    layers = tuple(role for role in cells if role.startswith("layer")) or None
    told = {role: role if role in cells else None for role in ("source", "target", "weight", "time")}
    return plain, replace(options, format=None, layer=layers, **told), labels  # type: ignore[arg-type]


def _value(cells: pa.ChunkedArray, role: str) -> pa.ChunkedArray:
    """A cell of MITAB lists values as ``database:id(name)``, with bars between them. The first one counts."""
    if role == "weight":  # IntAct's own score goes before those of the authors.
        cells = pc.replace_substring_regex(cells, r".*miscore:", "")
    first = pc.replace_substring_regex(cells, r'\|.*|"', "")
    if role == "weight":
        return pc.replace_substring_regex(first, r"^[^:]*:|\(.*", "")
    if role.startswith("layer"):
        return pc.replace_substring_regex(first, r"^[^(]*:[^(]*\((.+)\)$", r"\1")
    return first

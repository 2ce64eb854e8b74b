"""Edge tables: one row per edge, with source, target, and optionally layer and weight."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gcfm.errors import InputError
from gcfm.multiplex import Multiplex
from gcfm.readers.delimited import Column, Table

_ROLES = {
    "source": ("source", "from"),
    "target": ("target", "to"),
    "layer": ("layer", "relation", "type"),
    "weight": ("weight",),
}
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def read_edge_tables(paths: Sequence[Path], directed: bool | None) -> Multiplex:
    """Nodes are matched by name and sorted. A file with no layer column is one layer, named after the file."""
    sources, targets, layers, weights, notes = [], [], [], [], []
    stems = [path.name.removesuffix(".gz").rsplit(".", 1)[0] for path in paths]
    for path, stem in zip(paths, stems, strict=True):
        table = Table(path, _ROLES, required=("source", "target"))
        for role, column in table.columns.items():
            if "" in column.values:
                raise table.fault(role, "", f"the {role} is empty")
        n_rows = len(table.columns["source"].index)
        own_layer = Column([stem if stems.count(stem) == 1 else str(path)], np.zeros(n_rows, np.int32))
        sources.append(table.columns["source"])
        targets.append(table.columns["target"])
        layers.append(table.columns.get("layer", own_layer))
        weights.append(_weights(table) if "weight" in table.columns else np.ones(n_rows))
        if table.ignored:
            one_layer = "" if "layer" in table.columns else " (none is named layer, so all rows are one layer)"
            notes.append(f"columns ignored in {path.name}: {', '.join(table.ignored)}{one_layer}")
        if table.n_comments:
            notes.append(f"comment lines and repeated headers in {path.name}: {table.n_comments:,}")
    if not any(map(len, weights)):
        raise InputError(f"{', '.join(map(str, paths))}: no edges below the header")

    nodes = _sorted({name for column in sources + targets for name in column.values})
    layer_names = list(dict.fromkeys(name for column in layers for name in column.values))
    for kind, names in ("node", nodes), ("layer", layer_names):
        first: dict[str, str] = {}
        if twin := next((name for name in names if first.setdefault(name.casefold(), name) != name), None):
            notes.append(f"{kind} names that differ only in case are kept apart: {first[twin.casefold()]!r}, {twin!r}")
    source, target = np.split(_positions(sources + targets, nodes), 2)
    rows = source, target, _positions(layers, layer_names), np.concatenate(weights)
    return Multiplex.from_edges(nodes, layer_names, *rows, directed=directed, notes=notes)


def _sorted(names: Iterable[str]) -> list[str]:
    """Whole numbers by value, then the other names by code point. No order of rows can change this."""
    ordered = sorted(names)
    return sorted((name for name in ordered if name.isdecimal()), key=len) + [n for n in ordered if not n.isdecimal()]


def _positions(columns: list[Column], names: list[str]) -> NDArray[np.int32]:
    position = {name: at for at, name in enumerate(names)}
    return np.concatenate([np.array([position[value] for value in c.values], np.int32)[c.index] for c in columns])


def _weights(table: Table) -> NDArray[np.float64]:
    column = table.columns["weight"]
    texts = column.values
    with_comma = [text for text in texts if "," in text]
    if with_comma:
        # Commas are decimal marks only if no weight has a point, and some weight cannot be read as thousands.
        if any("." in text for text in texts) or all(map(_GROUPED.fullmatch, with_comma)):
            message = f"the weight {with_comma[0]!r} is ambiguous; write decimals with a point, and no thousands mark"
            raise table.fault("weight", with_comma[0], message)
        texts = [text.replace(",", ".") for text in texts]
    numbers = np.array([float(text) if _NUMBER.fullmatch(text) else math.nan for text in texts])
    bad = ~np.isfinite(numbers)
    if bad.any():
        text = column.values[bad.argmax()]
        raise table.fault("weight", text, f"the weight is {text!r}; expected a finite number")
    return numbers[column.index]

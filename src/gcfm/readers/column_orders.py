"""The orders in which columns come without a header, and which of them a table's contents allow."""

from __future__ import annotations

import numpy as np

from gcfm.readers.numbers import is_number
from gcfm.readers.table import Table

COMUNE = ("layer", "source", "target", "weight")
EXTENDED = ("source", "source_layer", "target", "target_layer", "weight")
ORDERS: tuple[tuple[str, ...], ...] = (
    ("source", "target"),
    ("source", "target", "weight"),
    ("source", "target", "layer"),
    ("layer", "source", "target"),
    ("source", "layer", "target"),
    COMUNE,
    ("source", "target", "layer", "weight"),
    ("source", "target", "weight", "layer"),
    ("source", "layer", "target", "weight"),
    EXTENDED[:4],
    EXTENDED,
    ("source_layer", "source", "target_layer", "target", "weight"),
)


def plausible(
    table: Table, orders: list[tuple[str, ...]], values: list[set[str]], one_layer: bool
) -> list[tuple[str, ...]]:
    """The orders of columns that the contents leave open."""
    numeric = [all(map(is_number, column)) for column in values]
    # One slip in a column of weights must get its own error, and not turn the weights into layers.
    weights = [2 * sum(map(is_number, column)) >= len(column) for column in values]
    fractions = [w and not all(x.isdecimal() for x in v if is_number(x)) for w, v in zip(weights, values, strict=True)]

    def fits(order: tuple[str, ...]) -> bool:
        at = {role: position for position, role in enumerate(order)}
        if "weight" in at and not weights[at["weight"]]:
            return False
        if any(fractions[at[role]] for role in ("layer", "source_layer", "target_layer") if role in at):
            return False
        if "source_layer" in at:
            ends, layers = ([values[at[end + part]] for end in ("source", "target")] for part in ("", "_layer"))
            few = len(set.union(*layers)) < len(set.union(*ends))
            few &= not numeric[at["source_layer"]] or max(map(len, layers)) <= min(map(len, ends))
            return few and bool(overlap(*layers))
        return True

    def evidence(order: tuple[str, ...]) -> tuple[bool, float]:
        """The two ends are alike, and share their names. Numbers are shared by chance, so they count for less."""
        source, target = order.index("source"), order.index("target")
        if numeric[source] and numeric[target]:
            return fractions[source] == fractions[target], 0.0
        return numeric[source] == numeric[target], overlap(values[source], values[target])

    fitting = [order for order in orders if fits(order)]
    best = max(map(evidence, fitting), default=None)
    fitting = [order for order in fitting if evidence(order) == best]
    if len(values) == 3 and len(fitting) > 1:
        return _three_columns(table, fitting, values, one_layer)
    return fitting


def _three_columns(
    table: Table, fitting: list[tuple[str, ...]], values: list[set[str]], one_layer: bool
) -> list[tuple[str, ...]]:
    """By convention the ends come first, and a number after them is a weight, unless the contents cast doubt on it."""
    if one_layer or "weight" not in fitting[0]:
        return fitting[:1]
    doubts = [order for order in fitting[1:] if order[0] == "layer" and 4 * len(values[0]) <= len(values[2])]
    if (typed := ("source", "target", "layer")) in fitting and len(values[2]) > 1:
        source, target, third = (table.column(at).index.astype(np.int64) for at in range(3))
        pair = source << 32 | target
        order = np.argsort(pair)
        if ((np.diff(pair[order]) == 0) & (np.diff(third[order]) != 0)).any():  # a pair stands with two values
            doubts.append(typed)
    return fitting[:1] + doubts


def overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one | other), 1)

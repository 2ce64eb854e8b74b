"""Edge tables without a header: which orders of columns their contents fit."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.cells import is_number
from gcfm.io.tables.input_table import InputTable
from gcfm.io.times import are_dates, are_times, are_years

ColumnOrder = tuple[str, ...]
COMUNE = ("layer", "source", "target", "weight")
EXTENDED = ("source", "source_layer", "target", "target_layer", "weight")
_ORDERS: tuple[ColumnOrder, ...] = (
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
_MANY_TIMES = 10  # Fewer numbers rise by chance.


def fitting_orders(table: InputTable, filled: Sequence[int], options: ReadOptions) -> tuple[list[ColumnOrder], bool]:
    """The orders that the `filled` columns may have, the likeliest first, and whether the first is certain."""
    values = [set(table.sample(at)) - {""} for at in filled]
    # Long ids look like Unix times, but they come in two columns.
    times = [at for at, column in enumerate(values) if are_dates(column)]
    times = times or [at for at, column in enumerate(values) if are_times(column)]
    if len(times) == 3 == len(values):
        times = [at for at in times if not any(values[at] & values[other] for other in times if other != at)]
    time = times[0] if len(times) == 1 and len(values) > 2 else None
    rest = [at for at in range(len(values)) if at != time]
    columns, texts = [filled[at] for at in rest], [values[at] for at in rest]

    orders = [order for order in _ORDERS if len(order) == len(rest)]
    if len(orders) > 1:
        orders = _plausible(orders, texts)
    if len(rest) == 3 and orders:
        orders = _three_columns(table, columns, orders, texts, options.one_layer, time is not None)
    if time is None and options.window is not None:
        orders = [order for order in orders if "time" in order] or [_timed(order, texts) for order in orders]
    certain = len(orders) == 1
    if time is None and len(rest) > 3 and not certain:
        rising = [at for at in range(len(rest)) if len(texts[at]) > 2 and _rises(table, columns[at])]
        logs = [order for order in orders if "layer" in order and order.index("layer") in rising]
        orders = [*(tuple(role.replace("layer", "time") for role in order) for order in logs), *orders]
        orders.sort(key=lambda order: -_overlap(texts[order.index("source")], texts[order.index("target")]))
    orders = orders or _by_shared_names(texts)
    return [order if time is None else (*order[:time], "time", *order[time:]) for order in orders], certain


def _plausible(orders: list[ColumnOrder], values: list[set[str]]) -> list[ColumnOrder]:
    """The orders of columns that the contents leave open."""
    numeric = [all(map(is_number, column)) for column in values]
    # One slip in a column of weights must get its own error, and not turn the weights into layers.
    weights = [2 * sum(map(is_number, column)) >= len(column) for column in values]
    fractions = [w and not all(x.isdecimal() for x in v if is_number(x)) for w, v in zip(weights, values, strict=True)]
    times = list(map(are_times, values))

    def fits(order: ColumnOrder) -> bool:
        at = {role: position for position, role in enumerate(order)}
        if "weight" in at and (not weights[at["weight"]] or times[at["weight"]]):
            return False
        if any(fractions[at[role]] or times[at[role]] for role in at if role.endswith("layer")):
            return False
        if "source_layer" in at:
            ends, layers = ([values[at[end + part]] for end in ("source", "target")] for part in ("", "_layer"))
            few = len(set.union(*layers)) < len(set.union(*ends))
            few &= not numeric[at["source_layer"]] or max(map(len, layers)) <= min(map(len, ends))
            return few and bool(_overlap(*layers))
        return True

    def evidence(order: ColumnOrder) -> tuple[bool, float]:
        """The two ends are alike, and share their names. Numbers are shared by chance, so they count for less."""
        source, target = order.index("source"), order.index("target")
        if numeric[source] and numeric[target]:
            return fractions[source] == fractions[target], 0.0
        return numeric[source] == numeric[target], _overlap(values[source], values[target])

    fitting = [order for order in orders if fits(order)]
    best = max(map(evidence, fitting), default=None)
    return [order for order in fitting if evidence(order) == best]


def _three_columns(
    table: InputTable, at: list[int], fitting: list[ColumnOrder], values: list[set[str]], one_layer: bool, timed: bool
) -> list[ColumnOrder]:
    """By convention the ends come first, and a number after them is a weight, unless the contents cast doubt on it."""
    first, typed = fitting[0], ("source", "target", "layer")
    late_ends = _overlap(values[1], values[2]) > max(4 * _overlap(values[0], values[1]), 0.05)
    few_first = 4 * len(values[0]) <= len(values[2])
    layered = [order for order in fitting[1:] if order[0] == "layer" and not one_layer]
    if late_ends and not timed and _rises(table, at[0]):
        log = ("time", "source", "target")
        if first[0] != "layer":
            return [log, *layered, first]
        return [log if len(values[0]) > len(values[1] | values[2]) else first]  # more numbers than there are names
    if "weight" not in first:
        return [first]
    doubts = layered if late_ends or few_first else []
    if typed in fitting and len(values[2]) > 1 and not timed:
        ids = (table.column(position).index for position in at)
        rises = len(values[2]) > 2 and _rises(table, at[2])
        # Times outgrow the number of rows, and sorted counts or ranks do not.
        spread = rises and len(values[2]) >= _MANY_TIMES and max(map(float, values[2])) > 2 * table.n_rows
        if spread or are_years(values[2]) or ((rises or not one_layer) and _has_pair_with_two_values(*ids)):
            doubts += [typed] * (not one_layer) + [("source", "target", "time")]
    return [first, *doubts]


def are_layers(index: NDArray, values: NDArray) -> bool:
    """Whether unnamed values beside the two rows of `index` are layers, and not weights.

    Whole numbers are if they count from 0, are years, or differ between the edges of one pair.
    """
    if values.dtype.kind not in "iu" or values.shape != index.shape[1:]:
        return values.dtype.kind not in "bf"
    if values.min(initial=1) == 0 or are_years([str(values.min(initial=9999)), str(values.max(initial=0))]):
        return True
    return _has_pair_with_two_values(index[0], index[1], values)


def _timed(order: ColumnOrder, values: list[set[str]]) -> ColumnOrder:
    """For a user who asks for windows: the order with its only other column of numbers as the time."""
    others = [at for at, role in enumerate(order) if role in ("layer", "weight") and all(map(is_number, values[at]))]
    return tuple("time" if [at] == others else role for at, role in enumerate(order))


def _by_shared_names(values: list[set[str]]) -> list[ColumnOrder]:
    """Where no usual order fits: the neighbours that share the most names as the ends, and the others skipped."""
    shared = [len(one & other) for one, other in pairwise(values)]
    at = int(np.argmax(shared)) if shared else 0
    return [("_",) * at + ("source", "target") + ("_",) * (len(values) - at - 2)] if shared else []


def _rises(table: InputTable, at: int) -> bool:
    """Whether a column holds numbers that never fall, as the times of a log do."""
    try:
        return bool((np.diff(np.array(table.sample(at), np.float64)) >= 0).all())
    except ValueError:
        return False


def _has_pair_with_two_values(source: NDArray, target: NDArray, third: NDArray) -> bool:
    pair = source.astype(np.int64) << 32 | target
    order = np.argsort(pair)
    return bool(((np.diff(pair[order]) == 0) & (np.diff(third[order]) != 0)).any())


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one | other), 1)

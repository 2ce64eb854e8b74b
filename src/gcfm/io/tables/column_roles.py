"""Which column of an edge table means what: by its header, by the user's word, or by its contents."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gcfm.core.multiplex import UNKNOWN_KIND
from gcfm.errors import InputError
from gcfm.io.names import find, find_named, key, listed
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.cells import is_number
from gcfm.io.tables.column_names import (
    DIRECTIONS,
    ROLES,
    are_two_kinds,
    end_pairs,
    find_weight,
    is_distance,
    is_edge_header,
    is_time,
    is_unknown,
    named_ends,
    undecorated,
)
from gcfm.io.tables.column_orders import COMUNE, EXTENDED, fitting_orders
from gcfm.io.tables.first_row import starts_with_header, without_false_edge
from gcfm.io.tables.input_table import InputTable, NoEdgeTableError
from gcfm.io.times import are_dates, are_times, are_years

_SKIP = ("", "_", "-")
_ABOUT_EDGE = ("id", "index", "end", "label")
_NOT_ZERO = re.compile(r"[^1-9eE]*[1-9]|[tT]")


class ColumnRoles(NamedTuple):
    """The position of each role's column, and of the columns that hold the weights of one layer each.

    `titles` has the name of each column, as far as the header or the user gives one.
    """

    roles: dict[str, int]
    wide: dict[str, int]
    titles: Sequence[str] = ()

    def title(self, role: str) -> str:
        return self.titles[self.roles[role]] if self.titles and role in self.roles else ""


def find_roles(table: InputTable, options: ReadOptions) -> tuple[InputTable, ColumnRoles]:
    """The table with its header settled, and the roles of its columns."""
    if table.header is None and table.n_rows and table.from_text and options.format != "konect":
        table = without_false_edge(table, options)
    if options.columns:
        return _as_told(table, options.columns, options)
    if table.header is None and table.n_rows and options.format in ("comune", "extended"):
        order = COMUNE if options.format == "comune" else EXTENDED
        return _as_told(table, order[:-1] if table.width == len(order) - 1 else order, ReadOptions())
    if table.header is None and table.n_rows and starts_with_header(table, options):
        table = table.with_header().tidied()
    return table, _by_contents(table, options) if table.header is None else _by_header(table, table.header, options)


def _as_told(table: InputTable, names: Sequence[str], options: ReadOptions) -> tuple[InputTable, ColumnRoles]:
    """Names that are no roles are those of layers, as in ``source,target,work,home``, unless a role settles that."""
    if len(names) != table.width:
        raise table.fault(0, f"found {table.width} columns; expected {len(names)}: {','.join(names)}")
    told = [name for name in names if name not in _SKIP]
    roles = {name: at for at, name in enumerate(names) if name in ROLES}
    roles |= {role: _named(table, names, name) for role, name in options.named_among(names).items()}
    if len(set(told)) == len(told) and not {"source", "target"} & set(roles):  # such as user,item,rating
        table = table.with_header() if table.n_rows and [*map(key, table.row(0))] == [*map(key, names)] else table
        return table, _by_header(table, ["" if name in _SKIP else name for name in names], options)
    if len(set(told)) < len(told) or not {"source", "target"} <= set(roles):
        raise InputError(f"the columns are given as {','.join(names)}; expected source, target and no name twice")
    others = {name: at for at, name in enumerate(names) if at not in roles.values() and name not in _SKIP}
    for role, means_it, sure in ("time", is_time, ROLES["time"]), ("weight", is_distance, ["distance"]):
        found = [name for name in others if key(name) in sure or (len(others) == 1 and means_it(name))]
        if found and role not in roles:
            roles[role] = others.pop(found[0])
    layout = ColumnRoles(roles, others if len(roles) == 2 else {}, names)
    if table.header is None and table.n_rows:
        first = table.row(0)
        numeric = [*layout.wide.values(), *(roles[role] for role in ("weight", "time") if role in roles)]
        named = is_edge_header(first, ReadOptions()) or all(key(a) == key(b) for a, b in zip(first, names, strict=True))
        if named or (
            numeric and not any(is_number(x) or not x or x[0].isdecimal() for x in (first[at] for at in numeric))
        ):
            table.notes.append(f"read as a header: {listed(first)}")
            table = table.with_header().tidied()
    _note_ignored(table, [name if name in others else f"column {at + 1}" for at, name in enumerate(names)], layout)
    return table, layout


def _by_header(table: InputTable, header: list[str], options: ReadOptions) -> ColumnRoles:
    found = {role: _named(table, header, name) for role, name in options.named_among(header).items()}
    wide = {name: find_named(header, name) for name in options.layers or ()}
    layers = {name: at for name, at in wide.items() if at is not None} if None not in wide.values() else {}
    taken = [*found.values(), *layers.values()]
    named = options.source or options.target
    ends = named_ends(header, options) if named else _ends(table, header, taken, options)
    for role, at in zip(("source", "target"), ends, strict=True):
        if role not in found and (at is None or at in taken):
            message = f"no {role} column in the header {listed(header)!r}; expected one named {role}, or --{role} NAME"
            if set(ends) == {None} and not header[0]:
                message += f"; nor is this a square matrix, with {table.n_rows:,} rows and {table.width - 1:,} columns"
            raise table.fault(
                -1, message + "; --two-mode reads two kinds of node" * (set(ends) == {None}), NoEdgeTableError
            )
    found = {role: at for role, at in zip(("source", "target"), ends, strict=True) if at is not None} | found
    return _other_roles(table, ColumnRoles(found, layers, header), options)


def attribute_roles(table: InputTable, options: ReadOptions) -> ColumnRoles:
    """For a table of the attributes of edges whose ends are known."""
    header = table.header or []
    found = {role: _named(table, header, name) for role, name in options.named_among(header).items()}
    return _other_roles(table, ColumnRoles(found, {}, header), options)


def _other_roles(table: InputTable, layout: ColumnRoles, options: ReadOptions) -> ColumnRoles:
    """Add the roles that the user has not named, and say what was read."""
    found, layers, header = layout
    names = undecorated(header)

    def taken() -> list[int]:
        return [*found.values(), *layers.values()]

    def pair(part: str) -> dict[str, int]:
        ends = {role: find(names, ROLES[role], taken()) for role in (f"source_{part}", f"target_{part}")}
        return {} if None in ends.values() else {role: at for role, at in ends.items() if at is not None}

    for at in set(range(table.width)) - set(taken()):
        if key(names[at]) in ("type", *ROLES["directed"]) and _states_direction(table, at, key(names[at])):
            found["directed"] = at
    if (kinds := pair("kind")) and options.two_mode is not False and _are_kinds(table, names, *kinds.values()):
        found |= kinds
    times = [] if "time" in found else _times(table, names, taken())
    if not layers:
        if "layer" not in found and (ends := pair("layer")) and _are_layers(table, names, list(ends.values())):
            found |= ends
        elif "layer" not in found and (layer := find(names, ROLES["layer"], taken())) is not None:
            found["layer"] = layer
        weights = [at for at in find_weight(header, options, taken()) if _weighs(table, at, names[at], options)]
        weights = [at for at in weights if key(names[at]) in ROLES["weight"] or at not in times]
        if "source" in found and len(found.keys() - {"directed", "time", *kinds}) == 2:
            usual = any(key(names[at]) in ROLES["weight"] for at in weights)
            strict = options.weight is None and options.window is None and not options.one_layer and not weights
            sure = [at for at in times if is_time(names[at], surely=True) or _holds_times(table, at)]
            layers |= {} if usual else _one_column_per_layer(table, header, taken() + sure, strict)
        if weights and not layers:
            found.setdefault("weight", weights[0])
    if times := [at for at in times if at not in taken()]:
        if len(times) > 1 and options.window is not None:
            raise table.fault(-1, f"the time may be in {listed(header[at] for at in times)}; name one with --time")
        found["time"] = times[0]

    keys = [key(name) for name in header]
    for role, at in found.items():
        same = [other for other in range(table.width) if keys[other] == keys[at] and other not in found.values()]
        if any(role not in options.named or header[other] == header[at] for other in same):
            raise table.fault(-1, f"there are two columns named {header[at]!r}")
    if len(set(found.values())) < len(found):
        raise table.fault(-1, "one column is given two meanings; source, target, layer, weight and time must differ")
    guessed = {role: at for role, at in found.items() if role not in options.named_among(header) and role != "time"}
    unusual = [
        f"{header[at]} as the {role.replace('_', ' ')}"
        for role, at in guessed.items()
        if keys[at] not in (key(role), "from", "to", "edge" + role)
    ]
    table.notes += [f"columns read: {', '.join(unusual)}"] * bool(unusual)
    _note_ignored(table, header, layout, options.one_layer or options.window is not None)
    return layout


def _named(table: InputTable, header: Sequence[str], name: str) -> int:
    if (at := find_named(header, name)) is None and (at := find_named(undecorated(header), name)) is None:
        there = listed(header) or "none"
        raise table.fault(-1, f"there is no column {name!r}; the columns are {there}", NoEdgeTableError)
    return at


def _ends(table: InputTable, header: list[str], taken: list[int], options: ReadOptions) -> Sequence[int | None]:
    """The first pair of names that the contents bear out, or else the first two columns with other names."""
    names = undecorated(header)
    free = [at for at, name in enumerate(names) if at not in taken and (is_unknown(name) or key(name) == "target")]
    leading = free[:2] if len(free) > 1 and _may_be_ends(table, names, free, options) else None
    pairs = [pair for pair in end_pairs(header) if not set(pair) & set(taken)]
    for source, target in pairs:
        one, other = set(table.sample(source)), set(table.sample(target))
        # In drug,target,source the last column says where a row is from.
        provenance = leading and leading[1] == target < source and not one & other
        if not (provenance or (key(names[source]) != "source" and (are_dates(one) or are_years(one)))):
            return source, target
    lone = [find(names, ROLES[role], taken) for role in ("source", "target")]
    return leading or (pairs[0] if pairs else lone)


def _may_be_ends(table: InputTable, names: list[str], free: list[int], options: ReadOptions) -> bool:
    """Whether the first two columns with unknown names have nodes in common, or are two kinds of node."""
    if options.two_mode is not None or are_two_kinds(names[free[0]], names[free[1]]):
        return True
    if table.looks_numeric(free[0]) and table.looks_numeric(free[1]) and len(free) > 2:
        return False  # any of the columns could be the ends
    one, other = (table.column(at) for at in free[:2])
    shared = pc.is_in(one.values.cast(pa.string()), other.values.cast(pa.string())).true_count
    recur = max(len(one.values), len(other.values)) < table.n_rows  # unlike the keys of a node table
    measured = any("." in text and is_number(text) for text in table.sample(free[1], 200))
    return bool(shared or (recur and not measured))


def _times(table: InputTable, names: list[str], taken: list[int]) -> list[int]:
    """The columns of times: those with the name of one, or else those that hold dates, years or Unix times."""
    free = [at for at in range(min(table.width, 100)) if at not in taken]
    if named := [at for at in free if is_time(names[at])]:
        return named
    return [at for at in free if key(names[at]) not in ROLES["weight"] + ROLES["layer"] and _holds_times(table, at)]


def _holds_times(table: InputTable, at: int) -> bool:
    return are_times(texts := table.sample(at, 200)) or are_years(texts)


def _weighs(table: InputTable, at: int, name: str, options: ReadOptions) -> bool:
    """Whether a column with the name of a weight holds numbers. Without weights, its zeros are still no edges."""
    if options.weight is False:
        return table.looks_numeric(at, 1) and all(table.sample(at))
    return key(name) == "weight" or table.looks_numeric(at)


def _are_kinds(table: InputTable, names: list[str], source: int, target: int) -> bool:
    """Whether two columns give the ends two kinds. Under the vaguer name type, each row must have both."""
    one, other = table.sample(source), table.sample(target)
    if "kind" in key(names[source]):
        return len({*table.column(source).texts(), *table.column(target).texts()} - {UNKNOWN_KIND}) == 2
    return len({*one, *other}) == 2 and all(map(str.__ne__, one, other))


def _states_direction(table: InputTable, at: int, name: str) -> bool:
    """Gephi's column Type holds Directed or Undirected, and is no layer."""
    allowed = {"directed", "undirected", "mutual"} if name == "type" else DIRECTIONS.keys()
    return bool(table.n_rows) and {text.lower() for text in table.sample(at)} <= allowed


def _are_layers(table: InputTable, header: list[str], at: Sequence[int]) -> bool:
    """Columns named layer1 and layer2 may name the layers of an edge's ends, or hold its weight in two layers."""
    if key(header[at[0]]) not in ("layer1", "layera") or not table.looks_numeric(at[0]):
        return True
    numbered = all(text.isdecimal() and text != "0" for position in at for text in table.sample(position))
    return abs(at[0] - at[1]) > 1 or (numbered and "layer3" not in map(key, header))


def _one_column_per_layer(table: InputTable, header: Sequence[str], taken: list[int], strict: bool) -> dict[str, int]:
    """Columns of numbers are layers if each is zero somewhere, and in no row are they all zero.

    Other columns of numbers may be layers, weights or neither. If `strict`, two of them are an error.
    """
    free = [at for at, name in enumerate(header) if name and at not in taken and key(name) not in _ABOUT_EDGE]
    others = [at for at in free if table.looks_numeric(at) or not any(table.sample(at))]
    if len(others) < 2 or not table.n_rows:
        return {}
    linked = np.array([[bool(_NOT_ZERO.match(text)) for text in table.sample(at)] for at in others])
    if not linked.all(axis=1).any() and linked.any(axis=0).all():
        table.notes.append(f"columns read as the weights of one layer each: {listed(header[at] for at in others)}")
        return {header[at]: at for at in others}
    if strict and linked.any(axis=1).sum() > 1:
        raise table.fault(
            -1,
            f"cannot tell what the columns {listed(header[at] for at in others)} mean; if they are layers, give "
            f"--layers {','.join(header[at] for at in others[:5])}, and otherwise --layer, --weight or --unweighted",
        )
    return {}


def _note_ignored(table: InputTable, names: Sequence[str], layout: ColumnRoles, one_layer: bool = True) -> None:
    used = {*layout.roles.values(), *layout.wide.values()}
    ignored = [at for at in range(table.width) if at not in used and (names[at] or any(table.sample(at)))]
    hints = []
    if not (one_layer or layout.wide or {"layer", "source_layer"} & layout.roles.keys()):
        hints.append("all rows are one layer; --layer or --layers names the columns of layers")
    if not (layout.wide or "weight" in layout.roles) and any(
        table.looks_numeric(at, 1) for at in ignored[:20] if layout.titles[at] not in _SKIP
    ):
        hints.append("--weight names one of weights")
    if ignored:
        what = "columns" if "source" in layout.roles else "edge attributes"
        shown = listed(names[at] or f"column {at + 1}" for at in ignored)
        table.notes.append(f"{what} ignored: {shown}" + f" ({'; '.join(hints)})" * bool(hints))


def _by_contents(table: InputTable, options: ReadOptions) -> ColumnRoles:
    if options.named:
        if not all(name.isdecimal() and 0 < int(name) <= table.width for name in options.named.values()):
            wanted = listed(options.named.values())
            raise table.fault(0, f"found no header with {wanted}; columns without one have the numbers 1, 2 and so on")
        ends = replace(options, source=options.source or "1", target=options.target or "2")
        if options.time and not (options.source or options.target):  # The ends are the first two of the others.
            source, target, *_ = [str(at) for at in range(1, 9) if str(at) not in options.named.values()]
            ends = replace(options, source=source, target=target)
        return _by_header(table, [str(at + 1) for at in range(table.width)], ends)
    filled = [at for at in range(min(table.width, 1000)) if any(table.sample(at))]
    if len(filled) > 3 and set(table.sample(filled[0])) == {"E"}:  # MultiTensor marks each edge so
        table.notes.append("no header; read as E, source, target, and then the weight in each layer")
        return ColumnRoles(
            {"source": filled[1], "target": filled[2]}, {str(n): at for n, at in enumerate(filled[3:], 1)}
        )
    if len(filled) < 2:
        raise table.fault(0, "found one column; expected a network", NoEdgeTableError)

    orders, certain = fitting_orders(table, filled[:20], options)
    roles = [dict(zip(filled, order, strict=False)) for order in orders]
    if not certain:
        choices = (f"--columns {','.join(x.get(at, '_') for at in range(min(table.width, 20)))}" for x in roles[:5])
        advice = f"give their order, such as {' or '.join(choices)} (_ skips a column)"
        advice += ", or --two-mode if this is a matrix with two kinds of node" * (len(filled) > len(EXTENDED))
        found = f"found {len(filled)} columns with no header, and cannot tell what they mean; {advice}"
        raise table.fault(0, found, NoEdgeTableError)
    if len(filled) > 2:
        table.notes.append(f"no header; columns read as {','.join(orders[0])} (--columns gives another order)")
    return ColumnRoles({role: at for at, role in roles[0].items()}, {})

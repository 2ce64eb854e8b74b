"""Which column of an edge table means what: by its header, by the user's word, or by its contents."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gcfm.errors import InputError
from gcfm.readers.column_orders import COMUNE, EXTENDED, ORDERS, overlap, plausible
from gcfm.readers.numbers import is_number
from gcfm.readers.options import Options
from gcfm.readers.roles import DIRECTIONS, ROLES, find, find_ends, find_named, key, listed
from gcfm.readers.table import Table

_SKIP = ("", "_", "-")
_ABOUT_EDGE = re.compile(r"(?i)^(id|index|t|time|timestamp|timeset|date|year|month|day|week|hour|start|end|label)$")
_NOT_ZERO = re.compile(r"[^1-9eE]*[1-9]|[tT]")


class NoEdgeTableError(InputError):
    """A table does not show which of its columns hold edges."""


@dataclass(frozen=True)
class Layout:
    """The position of each role's column, and of the columns that hold the weights of one layer each."""

    roles: dict[str, int]
    wide: dict[str, int] = field(default_factory=dict)


def is_edge_header(names: Sequence[str], options: Options) -> bool:
    if options.columns or len(names) < 2:
        return False
    source, target = find_ends(names)
    if options.source or options.target:
        source = find_named(names, options.source) if options.source else source
        target = find_named(names, options.target) if options.target else target
        return source is not None and target is not None
    # Numbered names such as node1 and node2 may as well be those of nodes. That takes the whole table to tell.
    return source is not None and target is not None and key(names[source]) in ROLES["source"]


def find_layout(table: Table, options: Options) -> tuple[Table, Layout]:
    """The table with its header settled, and its layout."""
    if options.columns:
        return _as_told(table, options.columns)
    if table.header is None and table.n_rows and options.format in ("comune", "extended"):
        order = COMUNE if options.format == "comune" else EXTENDED
        return _as_told(table, order[:-1] if table.width == len(order) - 1 else order)
    if table.header is None and table.n_rows and _starts_with_header(table, options):
        table = table.with_header().tidied()
    return table, _by_contents(table, options) if table.header is None else _by_header(table, table.header, options)


def _as_told(table: Table, names: Sequence[str]) -> tuple[Table, Layout]:
    """Names that are no roles are those of layers, as in ``source,target,work,home``, unless a role settles that."""
    if len(names) != table.width:
        raise table.fault(0, f"found {table.width} columns; expected {len(names)}: {','.join(names)}")
    told = [name for name in names if name not in _SKIP]
    layout = Layout({name: at for at, name in enumerate(names) if name in ROLES})
    if len(set(told)) < len(told) or not {"source", "target"} <= set(told):
        raise InputError(f"the columns are given as {','.join(names)}; expected source, target and no name twice")
    others = {name: at for at, name in enumerate(names) if name not in ROLES and name not in _SKIP}
    if len(layout.roles) == 2:
        layout = replace(layout, wide=others)
    if table.header is None and table.n_rows:
        first = table.row(0)
        numeric = [*layout.wide.values(), *([layout.roles["weight"]] if "weight" in layout.roles else [])]
        named = is_edge_header(first, Options()) or all(key(a) == key(b) for a, b in zip(first, names, strict=True))
        if named or (numeric and not any(is_number(first[at]) or not first[at] for at in numeric)):
            table.notes.append(f"read as a header: {listed(first)}")
            table = table.with_header().tidied()
    _note_ignored(table, [name if name in others else f"column {at + 1}" for at, name in enumerate(names)], layout)
    return table, layout


def _starts_with_header(table: Table, options: Options) -> bool:
    """Whether a first row without the usual names is a header. It is an edge if it resembles the other rows."""
    first = table.row(0)
    if not table.typed_by_hand or options.known & set(first[:2]):
        return False
    if any(find_named(first, name) is not None and not is_number(name) for name in options.named.values()):
        return True
    if not first[0] and all(first[1:]) and any(table.sample(0)):  # the heading of pandas' index
        return True
    if any(map(is_number, first)):
        return False
    rest = replace(table, cells=[cells[1:] for cells in table.cells])
    if any(rest.looks_numeric(at, 1) for at in range(min(table.width, 50))):
        return True
    if table.width > len(EXTENDED):
        return True
    for at in range(table.width):
        if any(text and rest.column(at).values.index(text).as_py() >= 0 for text in first):
            return False
    if None not in find_ends(first) or any(key(name) in names for name in first for names in ROLES.values()):
        return True
    shapes = {re.sub(r"\d+", "0", text) for at in range(table.width) for text in rest.sample(at) if text}
    if not rest.n_rows or any(re.sub(r"\d+", "0", text) in shapes or len(text) == 1 for text in first):
        return False
    raise table.fault(
        0,
        f"cannot tell whether {listed(first)!r} is a header or an edge; if it is a header, name the columns with "
        "--source and --target, and if not, give their order, as in --columns source,target",
        NoEdgeTableError,
    )


def _by_header(table: Table, header: list[str], options: Options) -> Layout:
    found = {role: _named(table, header, name) for role, name in options.named.items()}
    wide = {name: find_named(header, name) for name in options.layers or ()}
    layers = {name: at for name, at in wide.items() if at is not None} if None not in wide.values() else {}

    def taken() -> list[int]:
        return [*found.values(), *layers.values()]

    for role, at in zip(("source", "target"), find_ends(header), strict=True):
        if role not in found and at is not None and at not in taken():
            found[role] = at
    if not {"source", "target"} & set(found):
        found |= _leading_pair(table, header, taken())
    for role in "source", "target":
        if role not in found:
            message = f"no {role} column in the header {listed(header)!r}; expected one named {role}, or --{role} NAME"
            if not found and not header[0]:
                message += f"; nor is this a square matrix, with {table.n_rows:,} rows and {table.width - 1:,} columns"
            raise table.fault(-1, message, NoEdgeTableError)

    for at in set(range(table.width)) - set(taken()):
        if key(header[at]) in ("type", *ROLES["directed"]) and _states_direction(table, at, key(header[at])):
            found["directed"] = at
    if not layers:
        pair = [find(header, ROLES[role], taken()) for role in ("source_layer", "target_layer")]
        if "layer" not in found and pair[0] is not None and pair[1] is not None and _are_layers(table, header, pair):
            found |= {"source_layer": pair[0], "target_layer": pair[1]}
        elif "layer" not in found and (at := find(header, ROLES["layer"], taken())) is not None:
            found["layer"] = at
        at = find(header, ROLES["weight"], taken())
        weighs = at is not None and (key(header[at]) == "weight" or table.looks_numeric(at))
        if at is not None and options.weight is False:  # its zeros are still no edges
            weighs = table.looks_numeric(at, 1) and all(table.sample(at))
        if at is not None and weighs and not options.weight:
            found["weight"] = at
        if len(found.keys() - {"directed"}) == 2:
            layers = _one_column_per_layer(table, header, taken(), options.weight is None and not options.one_layer)

    keys = [key(name) for name in header]
    for role, at in found.items():
        same = [other for other in range(table.width) if keys[other] == keys[at] and other not in found.values()]
        if any(role not in options.named or header[other] == header[at] for other in same):
            raise table.fault(-1, f"there are two columns named {header[at]!r}")
    if len(set(found.values())) < len(found):
        raise table.fault(-1, "one column is given two meanings; source, target, layer and weight must all differ")
    plain = {"source", "target", "from", "to", "layer", "weight", "directed"}
    unusual = [f"{header[at]} as the {role}" for role, at in found.items() if key(header[at]) not in plain]
    if unusual and not options.named:
        table.notes.append(f"columns read: {', '.join(unusual).replace('_layer', ' layer')}")
    layout = Layout(found, layers)
    _note_ignored(table, header, layout, options.one_layer)
    return layout


def _named(table: Table, header: list[str], name: str) -> int:
    if (at := find_named(header, name)) is None:
        raise table.fault(-1, f"there is no column {name!r}; the columns are {listed(header)}", NoEdgeTableError)
    return at


def _leading_pair(table: Table, header: list[str], taken: list[int]) -> dict[str, int]:
    """Under unknown names, the first two columns are the ends of edges if they have names in common."""
    known = {name for names in ROLES.values() for name in names}
    free = [at for at, name in enumerate(header) if name and at not in taken and key(name) not in known]
    if len(free) < 2 or not overlap(set(table.sample(free[0])), set(table.sample(free[1]))):
        return {}
    numbers = table.looks_numeric(free[0]) and len(free) > 2  # any two columns of numbers have some in common
    return {} if numbers else {"source": free[0], "target": free[1]}


def _states_direction(table: Table, at: int, name: str) -> bool:
    """Gephi's column Type holds Directed or Undirected, and is no layer."""
    allowed = {"directed", "undirected", "mutual"} if name == "type" else DIRECTIONS.keys()
    return bool(table.n_rows) and {text.lower() for text in table.sample(at)} <= allowed


def _are_layers(table: Table, header: list[str], pair: Sequence[int | None]) -> bool:
    """Columns named layer1 and layer2 may name the layers of an edge's ends, or hold its weight in two layers."""
    at = [position for position in pair if position is not None]
    if key(header[at[0]]) not in ("layer1", "layera") or not table.looks_numeric(at[0]):
        return True
    numbered = all(text.isdecimal() and text != "0" for position in at for text in table.sample(position))
    return abs(at[0] - at[1]) > 1 or (numbered and "layer3" not in map(key, header))


def _one_column_per_layer(table: Table, header: list[str], taken: list[int], strict: bool) -> dict[str, int]:
    """Columns of numbers are layers if each is zero somewhere, and in no row are they all zero.

    Other columns of numbers may be layers, weights or neither. If `strict`, two of them are an error.
    """
    free = [at for at, name in enumerate(header) if name and at not in taken and not _ABOUT_EDGE.search(name)]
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


def _note_ignored(table: Table, names: Sequence[str], layout: Layout, one_layer: bool = True) -> None:
    used = {*layout.roles.values(), *layout.wide.values()}
    ignored = [at for at in range(table.width) if at not in used and (names[at] or any(table.sample(at)))]
    if ignored:
        has_layers = one_layer or layout.wide or {"layer", "source_layer"} & layout.roles.keys()
        hint = "" if has_layers else " (all rows are one layer; --layer or --layers names the columns of layers)"
        table.notes.append(f"columns ignored: {listed(names[at] or f'column {at + 1}' for at in ignored)}{hint}")


def _by_contents(table: Table, options: Options) -> Layout:
    if options.named:
        if not all(name.isdecimal() and 0 < int(name) <= table.width for name in options.named.values()):
            wanted = listed(options.named.values())
            raise table.fault(0, f"found no header with {wanted}; columns without one have the numbers 1, 2 and so on")
        ends = replace(options, source=options.source or "1", target=options.target or "2")
        return _by_header(table, [str(at + 1) for at in range(table.width)], ends)
    filled = [at for at in range(min(table.width, 1000)) if any(table.sample(at))]
    values = [set(table.sample(at)) - {""} for at in filled]
    if len(filled) > 3 and values[0] == {"E"}:  # MultiTensor marks each edge so
        table.notes.append("no header; read as E, source, target, and then the weight in each layer")
        return Layout({"source": filled[1], "target": filled[2]}, {str(n): at for n, at in enumerate(filled[3:], 1)})

    orders = [order for order in ORDERS if len(order) == len(filled)]
    if len(orders) > 1:
        orders = plausible(table, orders, values, options.one_layer)
    if len(orders) != 1:
        choices = " or ".join(f"--columns {','.join(order)}" for order in orders[:3])
        advice = f"give their order, such as {choices or '--columns source,target,layer,weight (_ skips a column)'}"
        found = f"found {len(filled)} columns with no header, and cannot tell what they mean; {advice}"
        raise table.fault(0, found if len(filled) > 1 else "found one column; expected a network", NoEdgeTableError)
    if len(filled) > 2:
        table.notes.append(f"no header; columns read as {','.join(orders[0])} (--columns gives another order)")
    return Layout(dict(zip(orders[0], filled, strict=True)))

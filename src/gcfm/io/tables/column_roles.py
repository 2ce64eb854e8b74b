"""Which column of an edge table means what: by its header, by the user's word, or by its contents."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gcfm.errors import InputError
from gcfm.io.names import find, find_named, key, listed
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.cells import is_number
from gcfm.io.tables.input_table import InputTable

_FROM = ("source", "from", "src", "sender", "origin", "ego", "head", "exporter", "start", "subject")
_TO = ("target", "to", "dst", "receiver", "destination", "alter", "tail", "importer", "end", "object")
_ALSO_TO = ("dest", "trg", "tgt", "recipient")
_THINGS = ("node", "nodeid", "vertex", "actor", "name", "id", "user", "userid", "gene", "protein", "person", "author")
_ORDINALS = (("1", "2"), ("a", "b"), ("i", "j"), ("u", "v"), ("0", "1"), ("x", "y"))


def _ends(words: Iterable[str], things: Sequence[str]) -> tuple[str, ...]:
    return tuple(name for word in words for thing in things for name in (word + thing, thing + word))


# For each role, its usual names as `key` spells them, in order of preference.
ROLES = {
    "source": _ends(_FROM, ("", *_THINGS)),
    "target": _ends(_TO + _ALSO_TO, ("", *_THINGS)),
    "layer": (
        *("layer", "layername", "layerlabel", "layerid", "layers", "relation", "relationship", "relationtype"),
        *("relationshiptype", "edgetype", "etype", "linktype", "tietype", "interactiontype", "type", "interaction"),
        *("rel", "predicate", "kind", "network", "channel", "networkxkey"),
    ),
    "weight": (
        "weight",
        "weights",
        "edgeweight",
        "w",
        "value",
        "strength",
        "count",
        "frequency",
        "sign",
        "score",
        "combinedscore",
        "similarity",
        "correlation",
    ),
    "source_layer": (*_ends(_FROM[:3], ["layer"]), "layer1", "layera", "layeri"),
    "target_layer": (*_ends(_TO[:3], ["layer"]), "layer2", "layerb", "layerj"),
    "directed": ("directed", "isdirected", "dir"),
}
_PAIRS = [(thing + one, thing + other) for thing in _THINGS for one, other in _ORDINALS]
_PAIRS += [("u", "v"), ("i", "j"), ("v1", "v2")]

DIRECTIONS = dict.fromkeys(["directed", "true", "1", "yes"], True)
DIRECTIONS |= dict.fromkeys(["undirected", "mutual", "false", "0", "no"], False)

# The orders in which columns come without a header.
_Order = tuple[str, ...]
_COMUNE = ("layer", "source", "target", "weight")
EXTENDED = ("source", "source_layer", "target", "target_layer", "weight")
_ORDERS: tuple[_Order, ...] = (
    ("source", "target"),
    ("source", "target", "weight"),
    ("source", "target", "layer"),
    ("layer", "source", "target"),
    ("source", "layer", "target"),
    _COMUNE,
    ("source", "target", "layer", "weight"),
    ("source", "target", "weight", "layer"),
    ("source", "layer", "target", "weight"),
    EXTENDED[:4],
    EXTENDED,
    ("source_layer", "source", "target_layer", "target", "weight"),
)
_SKIP = ("", "_", "-")
_ABOUT_EDGE = re.compile(r"(?i)^(id|index|t|time|timestamp|timeset|date|year|month|day|week|hour|start|end|label)$")
_NOT_ZERO = re.compile(r"[^1-9eE]*[1-9]|[tT]")


class NoEdgeTableError(InputError):
    """A table does not show which of its columns hold edges."""


class ColumnRoles(NamedTuple):
    """The position of each role's column, and of the columns that hold the weights of one layer each."""

    roles: dict[str, int]
    wide: dict[str, int]


def is_edge_header(names: Sequence[str], options: ReadOptions) -> bool:
    if options.columns or len(names) < 2:
        return False
    source, target = _find_ends(names)
    if options.source or options.target:
        source = find_named(names, options.source) if options.source else source
        target = find_named(names, options.target) if options.target else target
        return source is not None and target is not None
    # Numbered names such as node1 and node2 may as well be those of nodes. That takes the whole table to tell.
    return source is not None and target is not None and key(names[source]) in ROLES["source"]


def find_roles(table: InputTable, options: ReadOptions) -> tuple[InputTable, ColumnRoles]:
    """The table with its header settled, and the roles of its columns."""
    if options.columns:
        return _as_told(table, options.columns)
    if table.header is None and table.n_rows and options.format in ("comune", "extended"):
        order = _COMUNE if options.format == "comune" else EXTENDED
        return _as_told(table, order[:-1] if table.width == len(order) - 1 else order)
    if table.header is None and table.n_rows and _starts_with_header(table, options):
        table = table.with_header().tidied()
    return table, _by_contents(table, options) if table.header is None else _by_header(table, table.header, options)


def _find_ends(names: Sequence[str]) -> tuple[int | None, int | None]:
    """The positions of the source and the target."""
    ends = find(names, ROLES["source"]), find(names, ROLES["target"])
    keys = [key(name) for name in names]
    # Start and end are as often times as nodes, so a numbered pair goes before them.
    if None in ends or "start" in keys or "subject" in keys:
        for one, other in _PAIRS:
            if one in keys and other in keys and not {"source", "from"} & set(keys):
                return keys.index(one), keys.index(other)
        if twice := next((name for name in _THINGS if keys.count(name) == 2), None):  # as in layerID nodeID nodeID
            return keys.index(twice), keys.index(twice, keys.index(twice) + 1)
    return ends


def _as_told(table: InputTable, names: Sequence[str]) -> tuple[InputTable, ColumnRoles]:
    """Names that are no roles are those of layers, as in ``source,target,work,home``, unless a role settles that."""
    if len(names) != table.width:
        raise table.fault(0, f"found {table.width} columns; expected {len(names)}: {','.join(names)}")
    told = [name for name in names if name not in _SKIP]
    roles = {name: at for at, name in enumerate(names) if name in ROLES}
    if len(set(told)) < len(told) or not {"source", "target"} <= set(told):
        raise InputError(f"the columns are given as {','.join(names)}; expected source, target and no name twice")
    others = {name: at for at, name in enumerate(names) if name not in ROLES and name not in _SKIP}
    layout = ColumnRoles(roles, others if len(roles) == 2 else {})
    if table.header is None and table.n_rows:
        first = table.row(0)
        numeric = [*layout.wide.values(), *([layout.roles["weight"]] if "weight" in layout.roles else [])]
        named = is_edge_header(first, ReadOptions()) or all(key(a) == key(b) for a, b in zip(first, names, strict=True))
        if named or (numeric and not any(is_number(first[at]) or not first[at] for at in numeric)):
            table.notes.append(f"read as a header: {listed(first)}")
            table = table.with_header().tidied()
    _note_ignored(table, [name if name in others else f"column {at + 1}" for at, name in enumerate(names)], layout)
    return table, layout


def _starts_with_header(table: InputTable, options: ReadOptions) -> bool:
    """Whether a first row without the usual names is a header. It is an edge if it resembles the other rows."""
    first = table.row(0)
    if not table.from_text or options.known & set(first[:2]):
        return False
    if any(find_named(first, name) is not None and not is_number(name) for name in options.named.values()):
        return True
    if not first[0] and all(first[1:]) and any(table.sample(0)):  # the heading of pandas' index
        return True
    if any(map(is_number, first)):
        return False
    rest = table.with_header()
    if table.width > len(EXTENDED) or any(rest.looks_numeric(at, 1) for at in range(table.width)):
        return True
    for at in range(table.width):
        if any(text and rest.column(at).values.index(text).as_py() >= 0 for text in first):
            return False
    if None not in _find_ends(first) or any(key(name) in names for name in first for names in ROLES.values()):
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


def _by_header(table: InputTable, header: list[str], options: ReadOptions) -> ColumnRoles:
    found = {role: _named(table, header, name) for role, name in options.named.items()}
    wide = {name: find_named(header, name) for name in options.layers or ()}
    layers = {name: at for name, at in wide.items() if at is not None} if None not in wide.values() else {}

    def taken() -> list[int]:
        return [*found.values(), *layers.values()]

    for role, at in zip(("source", "target"), _find_ends(header), strict=True):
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
    layout = ColumnRoles(found, layers)
    _note_ignored(table, header, layout, options.one_layer)
    return layout


def _named(table: InputTable, header: list[str], name: str) -> int:
    if (at := find_named(header, name)) is None:
        raise table.fault(-1, f"there is no column {name!r}; the columns are {listed(header)}", NoEdgeTableError)
    return at


def _leading_pair(table: InputTable, header: list[str], taken: list[int]) -> dict[str, int]:
    """Under unknown names, the first two columns are the ends of edges if they have names in common."""
    known = {name for names in ROLES.values() for name in names}
    free = [at for at, name in enumerate(header) if name and at not in taken and key(name) not in known]
    if len(free) < 2 or not _overlap(set(table.sample(free[0])), set(table.sample(free[1]))):
        return {}
    numbers = table.looks_numeric(free[0]) and len(free) > 2  # any two columns of numbers have some in common
    return {} if numbers else {"source": free[0], "target": free[1]}


def _states_direction(table: InputTable, at: int, name: str) -> bool:
    """Gephi's column Type holds Directed or Undirected, and is no layer."""
    allowed = {"directed", "undirected", "mutual"} if name == "type" else DIRECTIONS.keys()
    return bool(table.n_rows) and {text.lower() for text in table.sample(at)} <= allowed


def _are_layers(table: InputTable, header: list[str], pair: Sequence[int | None]) -> bool:
    """Columns named layer1 and layer2 may name the layers of an edge's ends, or hold its weight in two layers."""
    at = [position for position in pair if position is not None]
    if key(header[at[0]]) not in ("layer1", "layera") or not table.looks_numeric(at[0]):
        return True
    numbered = all(text.isdecimal() and text != "0" for position in at for text in table.sample(position))
    return abs(at[0] - at[1]) > 1 or (numbered and "layer3" not in map(key, header))


def _one_column_per_layer(table: InputTable, header: list[str], taken: list[int], strict: bool) -> dict[str, int]:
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


def _note_ignored(table: InputTable, names: Sequence[str], layout: ColumnRoles, one_layer: bool = True) -> None:
    used = {*layout.roles.values(), *layout.wide.values()}
    ignored = [at for at in range(table.width) if at not in used and (names[at] or any(table.sample(at)))]
    if ignored:
        has_layers = one_layer or layout.wide or {"layer", "source_layer"} & layout.roles.keys()
        hint = "" if has_layers else " (all rows are one layer; --layer or --layers names the columns of layers)"
        table.notes.append(f"columns ignored: {listed(names[at] or f'column {at + 1}' for at in ignored)}{hint}")


def _by_contents(table: InputTable, options: ReadOptions) -> ColumnRoles:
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
        return ColumnRoles(
            {"source": filled[1], "target": filled[2]}, {str(n): at for n, at in enumerate(filled[3:], 1)}
        )

    orders = [order for order in _ORDERS if len(order) == len(filled)]
    if len(orders) > 1:
        orders = _plausible(table, orders, values, options.one_layer)
    if len(orders) != 1:
        choices = " or ".join(f"--columns {','.join(order)}" for order in orders[:3])
        advice = f"give their order, such as {choices or '--columns source,target,layer,weight (_ skips a column)'}"
        found = f"found {len(filled)} columns with no header, and cannot tell what they mean; {advice}"
        raise table.fault(0, found if len(filled) > 1 else "found one column; expected a network", NoEdgeTableError)
    if len(filled) > 2:
        table.notes.append(f"no header; columns read as {','.join(orders[0])} (--columns gives another order)")
    return ColumnRoles(dict(zip(orders[0], filled, strict=True)), {})


def _plausible(table: InputTable, orders: list[_Order], values: list[set[str]], one_layer: bool) -> list[_Order]:
    """The orders of columns that the contents leave open."""
    numeric = [all(map(is_number, column)) for column in values]
    # One slip in a column of weights must get its own error, and not turn the weights into layers.
    weights = [2 * sum(map(is_number, column)) >= len(column) for column in values]
    fractions = [w and not all(x.isdecimal() for x in v if is_number(x)) for w, v in zip(weights, values, strict=True)]

    def fits(order: _Order) -> bool:
        at = {role: position for position, role in enumerate(order)}
        if "weight" in at and not weights[at["weight"]]:
            return False
        if any(fractions[at[role]] for role in ("layer", "source_layer", "target_layer") if role in at):
            return False
        if "source_layer" in at:
            ends, layers = ([values[at[end + part]] for end in ("source", "target")] for part in ("", "_layer"))
            few = len(set.union(*layers)) < len(set.union(*ends))
            few &= not numeric[at["source_layer"]] or max(map(len, layers)) <= min(map(len, ends))
            return few and bool(_overlap(*layers))
        return True

    def evidence(order: _Order) -> tuple[bool, float]:
        """The two ends are alike, and share their names. Numbers are shared by chance, so they count for less."""
        source, target = order.index("source"), order.index("target")
        if numeric[source] and numeric[target]:
            return fractions[source] == fractions[target], 0.0
        return numeric[source] == numeric[target], _overlap(values[source], values[target])

    fitting = [order for order in orders if fits(order)]
    best = max(map(evidence, fitting), default=None)
    fitting = [order for order in fitting if evidence(order) == best]
    if len(values) == 3 and len(fitting) > 1:
        return _three_columns(table, fitting, values, one_layer)
    return fitting


def _three_columns(table: InputTable, fitting: list[_Order], values: list[set[str]], one_layer: bool) -> list[_Order]:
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


def _overlap(one: set[str], other: set[str]) -> float:
    return len(one & other) / max(len(one | other), 1)

"""The names that people give to the columns of an edge table and to the attributes of edges."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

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

DIRECTIONS = {"directed": 1, "true": 1, "1": 1, "yes": 1, "undirected": 0, "mutual": 0, "false": 0, "0": 0, "no": 0}


def key(name: str) -> str:
    """A column's name without case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


def find(names: Sequence[str], wanted: Iterable[str], taken: Iterable[int] = ()) -> int | None:
    """The position among `names` of the first of `wanted` that is there and not taken."""
    skipped = set(taken)
    position = {key(name): at for at, name in reversed(list(enumerate(names))) if at not in skipped}
    return next((position[name] for name in wanted if name in position), None)


def find_named(names: Sequence[str], name: str) -> int | None:
    """The position of a column that the user named. The exact name goes first."""
    return names.index(name) if name in names else find(names, [key(name)] if key(name) else [])


def find_ends(names: Sequence[str]) -> tuple[int | None, int | None]:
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


def listed(names: Iterable[object], most: int = 12) -> str:
    texts = [str(name)[:60] for name in names]
    return ", ".join(texts[:most]) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")

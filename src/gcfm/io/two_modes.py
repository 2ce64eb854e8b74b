"""Two-mode networks, whose edges join two kinds of node, such as users and items."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

from gcfm.core.merging import distinct
from gcfm.errors import InputError
from gcfm.io.names import as_text, key, listed
from gcfm.io.raw_network import ROWS_AND_COLUMNS, RawNetwork

# The node attributes that hold the kind: gcfm's own, then those of NetworkX, igraph and others.
_KIND_ATTRIBUTES = ("kind", "bipartite", "type", "nodetype", "mode")


def kinds_in_turn(sizes: Sequence[int], titles: Sequence[str] = ROWS_AND_COLUMNS) -> NDArray[np.object_]:
    """The kinds of nodes that come kind by kind, this many of each."""
    return np.repeat(np.array(titles, object), sizes)


def separate(
    raw: RawNetwork, titles: Sequence[str], of_source: NDArray | int = 0, of_target: NDArray | int = 1
) -> None:
    """Make a node of each name in each kind that it has. The ends' kinds are given as positions among the `titles`."""
    n = np.int64(len(raw.nodes))
    used, at = distinct(np.concatenate([raw.source + n * of_source, raw.target + n * of_target]))
    raw.source, raw.target = at.astype(np.int32).reshape(2, -1)
    raw.nodes, raw.kinds = [raw.nodes[name] for name in (used % n).tolist()], np.array(titles, object)[used // n]


def join_kinds(raw: RawNetwork) -> None:
    """Make one kind of two, and so one node of two that have the same name."""
    if raw.kinds is not None:
        position: dict[str, int] = {}
        raw.kinds = None
        raw.renumber_nodes(np.array([position.setdefault(str(x), len(position)) for x in raw.nodes], np.int32))


def take_kinds_from_attributes(raw: RawNetwork, required: bool) -> None:
    """A node attribute with a usual name and two values is the kind, if edges join the two or if one is required."""
    for title, column in raw.attributes.items() if raw.kinds is None else ():
        if key(title) in _KIND_ATTRIBUTES:
            kinds = np.array([as_text(value) for value in column.tolist()], object)
            if all(kinds) and len(set(kinds)) == 2 and (required or joins_kinds(kinds, raw.source, raw.target)):
                raw.kinds = kinds
                raw.notes += [f"node attribute read as the kind: {title}"] * (title != "kind")
                break
    if raw.kinds is not None and np.array_equal(raw.kinds, raw.attributes.get("kind", ())):
        del raw.attributes["kind"]
    if required and raw.kinds is None:
        raise InputError(f"{raw.label} does not say which nodes are of which kind; give them a node attribute kind")


def joins_kinds(kinds: NDArray[np.object_], source: NDArray, target: NDArray) -> bool:
    """Whether there are edges, and all but loops run between the first node's kind and another."""
    first = kinds == kinds[0]
    return bool(len(source) and ((first[source] != first[target]) | (source == target)).all())


def common_kinds(parts: Sequence[RawNetwork]) -> list[Sequence[str]] | None:
    """For each of several inputs, its nodes' kinds. None if they are to be joined as one kind.

    An input that does not state kinds takes those that its names have in the others.
    """
    stated = [(part, part.kinds.tolist()) for part in parts if part.kinds is not None]
    titles = list(dict.fromkeys(kind for _, kinds in stated for kind in kinds))
    sure = all(part.kinds is not None and not part.kinds_guessed for part in parts if len(part.nodes))
    if len(titles) <= 2 and sure:
        return [[] if part.kinds is None else part.kinds.tolist() for part in parts] if stated else None
    kind_of: dict[Hashable, str] = {}
    clash = False
    for part, kinds in sorted(stated, key=lambda found: found[0].kinds_guessed):
        for name, kind in zip(part.nodes, kinds, strict=True):
            if kind_of.setdefault(name, kind) != kind:
                clash = True
                if not part.kinds_guessed:
                    raise InputError(
                        f"{part.label}: {name!r} is of the kinds {kind_of[name]} and {kind}, and not all inputs have "
                        f"the same two kinds (found {listed(titles)}); title their columns alike, or give --one-mode"
                    )
    if clash or len(titles) != 2 or any(name not in kind_of for part in parts for name in part.nodes):
        return None
    return [[kind_of[name] for name in part.nodes] for part in parts]

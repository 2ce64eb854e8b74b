"""Several inputs as one network, with their nodes and layers matched by name."""

import os
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from gcfm.core.limits import check_size
from gcfm.errors import InputError
from gcfm.io.names import listed, name_order
from gcfm.io.raw_network import RawNetwork, gathered_attributes
from gcfm.io.two_modes import common_kinds


def join(parts: Sequence[RawNetwork], label: str) -> RawNetwork:
    """Match by name. Nodes keep the order in which they first appear if any input gives one, or else are sorted."""
    if len(parts) == 1:
        return parts[0]
    unnamed = [part for part in parts if part.positional]
    for part in unnamed:
        if len(part.nodes) != len(unnamed[0].nodes):
            raise InputError(
                f"{part.label} has {len(part.nodes):,} nodes, but {unnamed[0].label} has {len(unnamed[0].nodes):,}; "
                "layers whose nodes have no names must all have the same nodes"
            )
    types = [{int} if isinstance(part.nodes, range) else set(map(type, part.nodes)) for part in parts]
    if {str} in types:  # the number 7 in a frame and the text 7 in a file are one node
        for part in (part for part, own in zip(parts, types, strict=True) if own == {int} and not part.ordered):
            part.nodes = list(map(str, part.nodes))
    ordered = any(part.ordered for part in parts)
    nodes, kinds, node_at = _joined_nodes(parts, ordered)
    if unnamed and len(nodes) > len(unnamed[0].nodes):
        raise InputError(f"{unnamed[0].label} does not name its nodes, so they cannot be matched with the others")
    layers = list(dict.fromkeys(name for part in parts for name in part.layers))
    check_size(len(nodes), len(layers), label)

    layer_at = _positions(layers, [x.layers for x in parts])
    joined = RawNetwork(
        label,
        nodes,
        layers,
        _moved(node_at, [x.source for x in parts]),
        _moved(node_at, [x.target for x in parts]),
        _moved(layer_at, [x.layer for x in parts]),
        np.concatenate([np.ones(len(x.source)) if x.weight is None else x.weight for x in parts]),
        why_directed=parts[0].why_directed,
        attributes=gathered_attributes(len(nodes), [(at, x.attributes) for x, at in zip(parts, node_at, strict=True)]),
        notes=_joined_notes(parts),
        ordered=ordered,
        selected=all(part.selected for part in parts),
        kinds=kinds,
        numbered_layers=all(part.numbered_layers for part in parts),
    )
    if all(x.weight is None for x in parts):
        joined.weight = None
    if any(x.target_layer is not None for x in parts):
        joined.target_layer = _moved(layer_at, [x.layer if x.target_layer is None else x.target_layer for x in parts])
    if kinds is None and any(x.kinds is not None and not x.kinds_guessed for x in parts):
        joined.notes.append("read as one kind of node, as the inputs do not give every node one of the same two kinds")
    _join_times(parts, joined)
    for part, at in zip(parts, layer_at, strict=True):
        for own, way in part.directed.items():
            if joined.directed.setdefault(int(at[own]), way) != way:
                raise InputError(f"{label}: the layer {part.layers[own]!r} is directed in one input and not in another")
    if sum(len(part.nodes) for part in parts) == len(nodes):
        joined.notes.append("no node is in more than one input; do they all use the same names?")
    return joined


def _joined_nodes(parts: Sequence[RawNetwork], ordered: bool) -> tuple[Sequence, NDArray | None, list[NDArray]]:
    """All nodes, their kinds, and the positions of each input's nodes among them."""
    kinds, first = common_kinds(parts), parts[0].nodes
    if not kinds and isinstance(first, range) and all(part.nodes == first for part in parts):
        return first, None, [np.arange(len(first), dtype=np.int32)] * len(parts)
    own: list[Sequence] = [part.nodes for part in parts]
    own = [list(zip(*pair, strict=True)) for pair in zip(kinds, own, strict=True)] if kinds else own
    keys = list(dict.fromkeys(key for group in own for key in group))
    names = [name for _, name in keys] if kinds else keys
    if not ordered and len(set(map(type, names))) == 1:
        titles = list(dict.fromkeys(kind for kind, _ in keys)) if kinds else []
        keys = [keys[at] for at in name_order(names).tolist()]
        keys = sorted(keys, key=lambda key: titles.index(key[0])) if kinds else keys
    if not kinds:
        return keys, None, _positions(keys, own)
    return [name for _, name in keys], np.array([kind for kind, _ in keys], object), _positions(keys, own)


def _join_times(parts: Sequence[RawNetwork], joined: RawNetwork) -> None:
    filled = [part for part in parts if len(part.source)]
    if not (timed := [part for part in filled if part.time is not None]):
        return
    if other := next((x for x in filled if x.time is None or x.dated != timed[0].dated), None):
        what = "dates" if timed[0].dated else "times that are numbers"
        raise InputError(f"{timed[0].label} has {what}, and {other.label} has not; windows need the same in all")
    joined.time = np.concatenate([part.time for part in timed])
    joined.dated, joined.time_title = timed[0].dated, timed[0].time_title


def _moved(positions: Sequence[NDArray], columns: Sequence[NDArray]) -> NDArray:
    return np.concatenate([at[column] for at, column in zip(positions, columns, strict=True)])


def _positions(names: Sequence[Hashable], groups: Iterable[Sequence[Hashable]]) -> list[NDArray[np.int32]]:
    position = {name: at for at, name in enumerate(names)}
    return [np.fromiter(map(position.__getitem__, group), np.int32, len(group)) for group in groups]


def _joined_notes(parts: Sequence[RawNetwork]) -> list[str]:
    """Each note once, with the inputs that it is about, unless that is all of them. Counts add up."""
    about: dict[str, list[str]] = {}
    counts: Counter[str] = Counter()
    for part in parts:
        for note in part.notes:
            if counted := re.fullmatch(r"((?:edges|undirected|comment|cells|rows) [^:]*): ([\d,]+)", note):
                counts[counted[1]] += int(counted[2].replace(",", ""))
            else:
                about.setdefault(note, []).append(os.path.basename(part.label))
    notes = [note if len(labels) == len(parts) else f"{listed(labels, 3)}: {note}" for note, labels in about.items()]
    return notes + [f"{what}: {count:,}" for what, count in counts.items()]

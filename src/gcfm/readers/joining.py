"""One draft of many, with nodes and layers matched by name."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gcfm.core.limits import check_size
from gcfm.errors import InputError
from gcfm.readers.draft import Draft, gathered_attributes
from gcfm.readers.names import name_order
from gcfm.readers.roles import listed


def join(drafts: Sequence[Draft], label: str) -> Draft:
    """Nodes keep the order in which they first appear if any input declares one, and are otherwise sorted."""
    if len(drafts) == 1:
        return drafts[0]
    unnamed = [draft for draft in drafts if draft.positional]
    for draft in unnamed:
        if len(draft.nodes) != len(unnamed[0].nodes):
            raise InputError(
                f"{draft.label} has {len(draft.nodes):,} nodes, but {unnamed[0].label} has {len(unnamed[0].nodes):,}; "
                "layers whose nodes have no names must all have the same nodes"
            )
    kinds = [{type(node) for node in draft.nodes} for draft in drafts]
    if {str} in kinds:  # the number 7 in a frame and the text 7 in a file are one node
        for draft in (draft for draft, kind in zip(drafts, kinds, strict=True) if kind == {int} and not draft.declared):
            draft.nodes = list(map(str, draft.nodes))
    nodes = list(dict.fromkeys(node for draft in drafts for node in draft.nodes))
    if unnamed and len(nodes) > len(unnamed[0].nodes):
        raise InputError(f"{unnamed[0].label} does not name its nodes, so they cannot be matched with the others")
    declared = any(draft.declared for draft in drafts)
    if not declared and len({type(node) for node in nodes}) == 1:
        nodes = [nodes[at] for at in name_order(pa.array(nodes)).tolist()]
    layers = list(dict.fromkeys(name for draft in drafts for name in draft.layers))
    check_size(len(nodes), len(layers), label)

    node_at, layer_at = _positions(nodes, [d.nodes for d in drafts]), _positions(layers, [d.layers for d in drafts])
    joined = Draft(
        label,
        nodes,
        layers,
        np.concatenate([at[d.source] for d, at in zip(drafts, node_at, strict=True)]),
        np.concatenate([at[d.target] for d, at in zip(drafts, node_at, strict=True)]),
        np.concatenate([at[d.layer] for d, at in zip(drafts, layer_at, strict=True)]),
        np.concatenate([np.ones(len(d.source)) if d.weight is None else d.weight for d in drafts]),
        why_directed=drafts[0].why_directed,
        attributes=gathered_attributes(len(nodes), [(at, d.attributes) for d, at in zip(drafts, node_at, strict=True)]),
        notes=_joined_notes(drafts),
        declared=declared,
        selected=all(draft.selected for draft in drafts),
    )
    for draft, at in zip(drafts, layer_at, strict=True):
        for own, way in draft.directed.items():
            if joined.directed.setdefault(int(at[own]), way) != way:
                raise InputError(
                    f"{label}: the layer {draft.layers[own]!r} is directed in one input and not in another"
                )
    if sum(len(draft.nodes) for draft in drafts) == len(nodes):
        joined.notes.append("no node is in more than one input; do they all use the same names?")
    return joined


def _positions(names: Sequence[Hashable], groups: Iterable[Sequence[Hashable]]) -> list[NDArray[np.int32]]:
    position = {name: at for at, name in enumerate(names)}
    return [np.fromiter(map(position.__getitem__, group), np.int32, len(group)) for group in groups]


def _joined_notes(drafts: Sequence[Draft]) -> list[str]:
    """Each note once, with the inputs that it is about, unless that is all of them. Counts add up."""
    about: dict[str, list[str]] = {}
    counts: Counter[str] = Counter()
    for draft in drafts:
        for note in draft.notes:
            if counted := re.fullmatch(r"((?:edges|undirected|comment|cells) [^:]*): ([\d,]+)", note):
                counts[counted[1]] += int(counted[2].replace(",", ""))
            else:
                about.setdefault(note, []).append(os.path.basename(draft.label))
    notes = [note if len(labels) == len(drafts) else f"{listed(labels, 3)}: {note}" for note, labels in about.items()]
    return notes + [f"{what}: {count:,}" for what, count in counts.items()]

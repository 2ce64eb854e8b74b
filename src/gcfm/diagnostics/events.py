"""What befalls whole communities over time (Palla, Barabási and Vicsek 2007), and what the edges show of it."""

from collections.abc import Iterator
from itertools import compress
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from gcfm import tuning
from gcfm.common.tables import Table, named
from gcfm.core.layer_partition import LayerPartition
from gcfm.core.partition import Partition
from gcfm.errors import InputError

_NEAR = 5  # steps on each side of an event whose edges are looked at


class Event(NamedTuple):
    """`step` is the first at which things are otherwise. `nodes` are those that it befalls."""

    step: int
    kind: str
    community: int
    other: int
    nodes: NDArray[np.intp]


def event_table(result: Partition) -> Table:
    """A row for each birth, death, merge, split and change point, in the order of time.

    A community that begins has split from another if most of its first members come from there, and is otherwise born.
    One that ends has merged if most of its last members go to one other, and otherwise dies. At a change point, most
    nodes move at once, and the births and deaths that go with it are not listed. Nor is a community's absence from
    the first or last layers, if its members may just have been silent.

    Returns
    -------
    layer, event
        The first layer after the event, and "birth", "death", "merge", "split" or "change point".
    community, other
        The community that begins or ends, and the one that it splits from or merges into; -1 for none.
    nodes
        The number of its first or last members, or of the nodes that move at a change point.
    before, after
        A share of those nodes' edges, in up to five layers on each side. It is the share that leads to the other
        community for a merge or split, that stays in the group for a birth or death, and that stays in their old
        communities for a change point. If they are new to the network or leave it, it is their share of all edges.
    evidence
        The z-score of the difference between the two shares. The nodes were picked by those edges, so it takes
        about 4 to convince.

    Raises
    ------
    InputError
        If the layers have no order in this result.
    """
    if result.mode != "temporal":
        raise InputError('events need layers in the order of time; run with mode="temporal" (--mode temporal)')
    events = _find_events(result.copies)
    shares = np.array([_shares(result, event) for event in events]).reshape(-1, 3)
    events, shares = list(compress(events, ~np.isnan(shares[:, 2]))), shares[~np.isnan(shares[:, 2])]
    step, community, other = np.array([event[:1] + event[2:4] for event in events], np.intp).reshape(-1, 3).T
    return {
        "layer": named(result.network.layer_ids, result.copies.order[step]),
        "event": [event.kind for event in events],
        "community": community,
        "other": other,
        "nodes": np.array([len(event.nodes) for event in events], np.intp),
        **dict(zip(("before", "after", "evidence"), shares.T, strict=True)),
    }


def _find_events(rows: LayerPartition) -> list[Event]:
    """The events that `event_table` lists."""
    after, step, n_steps = rows.moves[1], rows.step, len(rows.order)
    seen_again = np.bincount(step[rows.successive[1]], minlength=n_steps)
    moved = np.bincount(step[after], minlength=n_steps)
    breaks = np.flatnonzero((2 * moved > seen_again) & ~(rows.rate < 0.5)).tolist()
    events = [Event(t, "change point", -1, -1, rows.node[after[step[after] == t]]) for t in breaks]

    beginnings = list(_edges_of_lives(rows, step, *rows.successive))
    endings = list(_edges_of_lives(rows, n_steps - 1 - step, *rows.successive[::-1]))
    splits = {(t, other) for t, _, other, _ in beginnings if other >= 0}
    merges = {(n_steps - t, other) for t, _, other, _ in endings if other >= 0}
    for t, community, other, nodes in beginnings:
        if other >= 0 or (t not in breaks and (t, community) not in merges):
            events.append(Event(t, "birth" if other < 0 else "split", community, other, nodes))
    for back, community, other, nodes in endings:
        if other >= 0 or ((n_steps - back) not in breaks and (n_steps - back, community) not in splits):
            events.append(Event(n_steps - back, "death" if other < 0 else "merge", community, other, nodes))
    return sorted(events, key=lambda event: (event.step, event.community))


def _edges_of_lives(
    rows: LayerPartition, step: NDArray, before: NDArray, after: NDArray
) -> Iterator[tuple[int, int, int, NDArray]]:
    """Each beginning after step 0: its step, its community, where most first members come from or -1, and those.

    A community lives on while its members are silent, if any comes back to it. With time reversed, these are the ends.
    """
    previous, until = np.full(len(step), -1), step.copy()
    previous[after], stays = before, rows.label[before] == rows.label[after]
    until[before[stays]] = step[after[stays]]
    offset, at = rows.label * (len(rows.order) + 1), np.lexsort((step, rows.label))
    reach = np.maximum.accumulate((offset + until)[at])
    for life in np.split(at, np.flatnonzero((offset + step)[at[1:]] > reach[:-1] + 1) + 1):
        if (t := step[life[0]]) > 0:
            # Those who were last seen elsewhere before it began may have been members from the start.
            known = previous[life] >= 0
            first = life[np.where(known, step[previous[life]] < t, step[life] == t)]
            origin = np.where(previous[first] >= 0, rows.label[previous[first]], -1)
            origins, count = np.unique(origin, return_counts=True)
            other = origins[count.argmax()] if 2 * count.max() > len(first) else -1
            yield int(t), int(rows.label[life[0]]), int(other), rows.node[first]


def _shares(result: Partition, event: Event) -> tuple[float, float, float]:
    """See `before`, `after` and `evidence` in `event_table`. The last is NaN if the nodes may just be silent."""
    rows, t = result.copies, event.step
    sides = rows.order[max(t - _NEAR, 0) : t], rows.order[t : t + _NEAR]
    # Each node's label as near to the event as it is seen, on the side where the two parts are told apart.
    label, own = np.full(len(result.nodes), -1), np.zeros(len(result.nodes), bool)
    for s in sides[1][::-1] if event.kind == "split" else sides[0]:
        part = slice(*np.searchsorted(rows.layer, [s, s + 1]))
        label[rows.node[part]] = rows.label[part]
    own[event.nodes] = True

    counts, total = np.zeros((2, 2)), [sum(result.network.layers[s].n_edges for s in layers) for layers in sides]
    for side, layers in enumerate(sides):
        for layer in (result.network.layers[s] for s in layers):
            at = np.flatnonzero((own[layer.source] | own[layer.target]) & (layer.weight > 0))
            u, v, weight = layer.source[at], layer.target[at], layer.weight[at] / layer.weight.max(initial=1e-300)
            if event.other >= 0:
                hit = label[np.where(own[u], v, u)] == event.other
            else:
                hit = own[u] & own[v] if event.community >= 0 else label[u] == label[v]
            counts[side] += np.bincount(hit, weight, 2) * len(at) / (weight.sum() or 1)
    if absent := not counts.sum(1).all():
        counts = np.column_stack([total - counts.sum(1), counts.sum(1)]).clip(0)
    with np.errstate(invalid="ignore", divide="ignore"):
        expected = np.outer(counts.sum(1), counts.sum(0)) / counts.sum()
        deviance = 2 * (xlogy(counts, counts) - xlogy(counts, expected)).sum()
        before, after = counts[:, 1] / counts.sum(1)
    z = float(np.sqrt(max(deviance, 0)))
    return before, after, np.nan if absent and z < tuning.SIGNIFICANT else z

"""One Gibbs sweep: each node in turn draws a community, on the votes of its neighbours in every layer.

The log-odds of community c for node i are

    log size_c + lean_ic + sharpness sum_s [ sum_j A_ijs log Omega_s[c, c_j] - sum_(j != i) d_is d_js Omega_s[c, c_j] / 2m_s
                                             - d_is^2 Omega_s[c, c] / 4m_s ]

Only the communities that get a vote are scored. One more, that of a random node, stands in for all the others, which
keeps the draw exact at a cost that does not grow with the number of communities.
"""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from gcfm.model.graph import Graph
from gcfm.model.parallel import kernel, spread
from gcfm.model.partition import Labels, members
from gcfm.model.target.rates import Rates

# A few communities per node and a number for each, as two arrays of nodes x slots. Free slots hold community -1.
Table = tuple[NDArray[np.int32], NDArray[np.float32]]

_BATCH_EDGES = 60_000  # enough to share between threads
_NEGLIGIBLE = -10.0  # log-odds against the best community below which another is not drawn


def new_table(n_nodes: int, slots: int) -> Table:
    return np.full((n_nodes, slots), -1, np.int32), np.zeros((n_nodes, slots), np.float32)


class Sweeper:
    """Visits the nodes colour by colour. Nodes of one colour share no edge, so threads can draw them together."""

    def __init__(self, graph: Graph, rng: np.random.Generator) -> None:
        self.graph, self.rng = graph, rng
        colour = _colour(graph.node_start, graph.neighbour)
        self.order, start = members(colour, colour.max() + 1)
        ends = np.concatenate([[0], np.cumsum(np.diff(graph.node_start)[self.order])])
        # A batch sees the communities' volumes as they were at its start, so it must be a small share of the nodes.
        most = max(1, graph.n_nodes // 16)
        self.batches: list[tuple[int, int, int]] = []
        self.rest = 0
        for low, high in pairwise(start.tolist()):
            pieces = -((low - high) // most)
            if ends[high] - ends[low] < _BATCH_EDGES * pieces:
                break
            cuts = np.linspace(low, high, pieces + 1).astype(int).tolist()
            self.batches += [(a, b, int(ends[b] - ends[a])) for a, b in pairwise(cuts)]
            self.rest = high

    def sweep(
        self, labels: Labels, rates: Rates, sharpness: float, region: NDArray, lean: Table, record: Table
    ) -> float:
        """Redraw `labels` in place, add the probabilities to `record`, and return the share of nodes that moved.

        No node takes a community from outside its `region`.
        """
        lists, n = self.graph.arrays, self.graph.n_nodes
        links = (rates.within - 1) * rates.unit, rates.tie_start, rates.tie_to, rates.tie - 1, rates.unit
        votes = np.log(rates.within), np.log(rates.tie)
        crowd = _crowding(rates.blocks.volume, links)
        size = np.bincount(labels, minlength=rates.blocks.k)
        prior = np.log(np.maximum([size, size - 1], 1e-3) / n)

        before, stranger = labels.copy(), self.rng.integers(0, n, n)
        chance = np.where(region[stranger] == region, labels[stranger], labels), self.rng.random(n)
        shared = self.order, labels, chance, prior, sharpness, crowd, lean, record, lists, links, votes
        for low, high, edges in self.batches:
            spread(_visit, low, high, edges, False, *shared)
            _settle(self.order[low:high], before, labels, crowd, lists, links)
        _visit(self.rest, n, True, *shared)
        return np.count_nonzero(before != labels) / n


@kernel
def _colour(node_start: NDArray, neighbour: NDArray) -> NDArray[np.int32]:
    n = len(node_start) - 1
    colour, taken = np.full(n, n, np.int32), np.full(n + 1, -1, np.int32)
    for i in range(n):
        for e in range(node_start[i], node_start[i + 1]):
            taken[colour[neighbour[e]]] = i
        colour[i] = 0
        while taken[colour[i]] == i:
            colour[i] += 1
    return colour


@kernel
def _add(crowd: NDArray, c: int, s: int, degree: float, links: tuple) -> None:
    """`crowd` holds the edges beyond the background that a node of degree 1 expects in each community and layer."""
    own, tie_start, tie_to, tie, unit = links
    crowd[c, s] += degree * own[c, s]
    for t in range(tie_start[c * len(unit) + s], tie_start[c * len(unit) + s + 1]):
        crowd[tie_to[t], s] += degree * tie[t] * unit[s]


@kernel
def _crowding(volume: NDArray, links: tuple) -> NDArray[np.float64]:
    crowd = np.zeros(volume.shape)
    for c, s in np.ndindex(volume.shape):
        _add(crowd, c, s, volume[c, s], links)
    return crowd


@kernel
def _move(i: int, old: int, new: int, crowd: NDArray, lists: tuple, links: tuple) -> None:
    copy_start, copy_layer, copy_degree = lists[:3]
    for c in range(copy_start[i], copy_start[i + 1]):
        _add(crowd, np.intp(old), np.intp(copy_layer[c]), -np.float64(copy_degree[c]), links)
        _add(crowd, np.intp(new), np.intp(copy_layer[c]), np.float64(copy_degree[c]), links)


@kernel
def _settle(nodes: NDArray, before: NDArray, labels: NDArray, crowd: NDArray, lists: tuple, links: tuple) -> None:
    for i in nodes:
        if before[i] != labels[i]:
            _move(i, before[i], labels[i], crowd, lists, links)


@kernel
def _visit(
    low: int,
    high: int,
    live: bool,
    order: NDArray,
    labels: NDArray,
    chance: tuple,
    prior: NDArray,
    sharpness: float,
    crowd: NDArray,
    lean: tuple,
    record: tuple,
    lists: tuple,
    links: tuple,
    votes: tuple,
) -> None:
    copy_start, copy_layer, copy_degree, edge_start, neighbour, weight = lists
    own, tie_start, tie_to, tie, unit = links
    (stand_in, luck), (own_vote, tie_vote), (lean_to, lean_by), (recorded, mass) = chance, votes, lean, record
    k, n_layers = crowd.shape
    tally, seen = np.zeros(k), np.empty(k + 1, np.int32)
    score, listed, options, odds = np.zeros(k), np.zeros(k, np.bool_), np.empty(k + 1, np.int32), np.empty(k)
    for i in order[low:high]:
        old, first, stop, n_options = labels[i], copy_start[i], copy_start[i + 1], 0

        # Collect the votes. An option is written and then kept only if it is new, which spares a branch.
        for slot in range(lean_to.shape[1]):
            a = options[n_options] = lean_to[i, slot]
            n_options += not listed[a]
            listed[a] = True
            score[a] += lean_by[i, slot] / sharpness
        for c in range(first, stop):
            s, n_seen = copy_layer[c], 0
            for e in range(edge_start[c], edge_start[c + 1]):
                b = seen[n_seen] = labels[neighbour[e]]
                n_seen += tally[b] == 0
                tally[b] += weight[e]
            for v in range(n_seen):
                b = options[n_options] = seen[v]
                n_options += not listed[b]
                listed[b] = True
                score[b] += tally[b] * own_vote[b, s]
                for t in range(tie_start[b * n_layers + s], tie_start[b * n_layers + s + 1]):
                    a = options[n_options] = tie_to[t]
                    n_options += not listed[a]
                    listed[a] = True
                    score[a] += tally[b] * tie_vote[t]
                tally[b] = 0
        extra = options[n_options] = stand_in[i] if listed[old] else old
        n_options += not listed[extra]

        # Charge for the edges that each option expects. `crowd` counts the node itself, which is given back first.
        for c in range(first, stop):
            s, squared = copy_layer[c], copy_degree[c] ** 2
            score[old] += squared * own[old, s]
            for t in range(tie_start[old * n_layers + s], tie_start[old * n_layers + s + 1]):
                if listed[tie_to[t]] or tie_to[t] == extra:
                    score[tie_to[t]] += squared * tie[t] * unit[s]
        best = -np.inf
        for v in range(n_options):
            a = options[v]
            value = score[a]
            for c in range(first, stop):
                value -= copy_degree[c] * (crowd[a, copy_layer[c]] + 0.5 * copy_degree[c] * own[a, copy_layer[c]])
            odds[v] = sharpness * value + (prior[int(a == old), a] if listed[a] else 0.0)
            best = max(best, odds[v])
            score[a], listed[a] = 0.0, False

        total, n_likely = 0.0, 0
        for v in range(n_options):
            if odds[v] - best > _NEGLIGIBLE:
                options[n_likely], odds[n_likely] = options[v], np.exp(odds[v] - best)
                total += odds[n_likely]
                n_likely += 1
        left = luck[i] * total
        for v in range(n_likely):
            if left >= 0:
                labels[i] = options[v]
            left -= odds[v]
            if mass.shape[1] and odds[v] > 1e-3 * total:
                _record(recorded, mass, i, options[v], odds[v] / total)
        if live and labels[i] != old:
            _move(i, old, labels[i], crowd, lists, links)


@kernel
def _record(recorded: NDArray, mass: NDArray, i: int, community: int, probability: float) -> None:
    """Add to a node's running total for a community. If all slots are taken, the weakest may give way."""
    weakest = 0
    for slot in range(mass.shape[1]):
        if recorded[i, slot] == community:
            mass[i, slot] += probability
            return
        if mass[i, slot] < mass[i, weakest]:
            weakest = slot
    if probability > mass[i, weakest]:
        recorded[i, weakest], mass[i, weakest] = community, probability

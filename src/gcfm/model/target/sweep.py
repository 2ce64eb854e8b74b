"""One Gibbs sweep: each node in turn draws a community, on the votes of its neighbours in every layer.

The log-odds of community c for node i are

    log size_c + lean_ic + sum_s sharpness_is (votes_s - expected_s) - sum_(s where i has edges) absence_cs
    votes_s    = sum_j A_ijs log Omega_s[c, c_j]
    expected_s = d_is (sum_(j != i) d_js Omega_s[c, c_j] + d_is Omega_s[c, c] / 2) / 2m_s

Only the communities that get a vote are scored. One more, that of a random node, stands in for all the others, which
keeps the draw exact at a cost that does not grow with the number of communities.

A node that is all but certain of its community rests until one of its neighbours moves.
"""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gcfm.compute.parallel import helper, kernel, spread
from gcfm.compute.partition import Labels, members
from gcfm.compute.prefetch import look_ahead
from gcfm.model.graph import Graph
from gcfm.model.target.rates import Rates

# A few communities per node and a number for each, as two arrays of nodes x slots. Free slots hold community -1.
Table = tuple[NDArray[np.int32], NDArray[np.float32]]

_BATCH_EDGES = 30_000  # enough to share between threads
_NODE_EDGES = 16  # what a visit costs beside its edges
_DOUBTLESS = 1e-4  # the odds of all other communities together, below which a node rests
_NEGLIGIBLE = -10.0  # log-odds against the best community below which another is not drawn
_NO_VOTE, _LEAST_VOTE = 1e-200, 1e-100  # too small to matter, they tell a listed option from one that got a vote


def new_table(n_nodes: int, slots: int) -> Table:
    return np.full((n_nodes, slots), -1, np.int32), np.zeros((n_nodes, slots), np.float32)


class Chain(NamedTuple):
    """The state of a draw: each node's label, the one that it found likeliest, and whether it rests."""

    labels: Labels
    favourite: Labels
    resting: NDArray[np.bool_]

    @classmethod
    def at(cls, start: Labels) -> Chain:
        return cls(start.copy(), start.copy(), np.zeros(len(start), bool))


class Sweeper:
    """Visits the nodes colour by colour. Nodes of one colour share no edge, so threads can draw them together."""

    def __init__(self, graph: Graph, rng: np.random.Generator) -> None:
        self.graph, self.rng = graph, rng
        self.order, start = members(graph.colour, graph.colour.max() + 1)
        ends = np.concatenate([[0], np.cumsum(np.diff(graph.node_start)[self.order] + _NODE_EDGES)])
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
        self, chain: Chain, rates: Rates, sharpness: NDArray, region: NDArray, lean: Table, record: Table
    ) -> float:
        """Redraw the labels, and add the probabilities to `record`. Returns the share of nodes that changed their mind.

        `sharpness` has a value for each copy. No node takes a community from outside its `region`.
        """
        lists, n, labels = self.graph.arrays, self.graph.n_nodes, chain.labels
        links = (rates.within - 1) * rates.unit, rates.tie_start, rates.tie_to, rates.tie - 1, rates.unit
        is_tied = np.diff(rates.tie_start).reshape(rates.within.shape) > 0
        votes = (
            np.log(rates.within.T, order="C") + _LEAST_VOTE,
            is_tied.T.copy(),
            np.log(rates.tie) + _LEAST_VOTE,
            rates.absence,
            sharpness,
        )
        crowd = _crowding(labels, rates.blocks.k, lists, links)
        size = np.bincount(labels, minlength=rates.blocks.k)
        prior = np.log(np.maximum([size, size - 1], 1e-3) / n)

        before, favourite, stranger = labels.copy(), chain.favourite.copy(), self.rng.integers(0, n, n, np.int32)
        chance = (before, stranger, region), self.rng.random(n)
        # The charge for expected edges can only lower an option, unless some of them are hostile.
        negligible = _NEGLIGIBLE if self.graph.sign.min() > 0 else -np.inf
        shared = self.order, tuple(chain), chance, prior, negligible, crowd, lean, record, lists, links, votes
        for low, high, edges in self.batches:
            spread(_visit, low, high, edges, False, *shared)
            _settle(self.order[low:high], before, labels, crowd, lists, links)
        _visit(self.rest, n, True, *shared)
        return np.count_nonzero(favourite != chain.favourite) / n


@helper
def _add(crowd: NDArray, c: int, s: int, degree: float, links: tuple) -> None:
    """`crowd` holds the edges beyond the background that a node of degree 1 expects in each community and layer."""
    own, tie_start, tie_to, tie, unit = links
    crowd[c, s] += degree * own[c, s]
    for t in range(tie_start[c * len(unit) + s], tie_start[c * len(unit) + s + 1]):
        crowd[tie_to[t], s] += degree * tie[t] * unit[s]


@kernel
def _crowding(labels: NDArray, k: int, lists: tuple, links: tuple) -> NDArray[np.float64]:
    copy_start, copy_layer, copy_degree = lists[:3]
    volume, crowd = np.zeros((k, len(links[4]))), np.zeros((k, len(links[4])))
    for i in range(len(labels)):
        for c in range(copy_start[i], copy_start[i + 1]):
            volume[labels[i], copy_layer[c]] += copy_degree[c]
    for c, s in np.ndindex(volume.shape):
        _add(crowd, c, s, volume[c, s], links)
    return crowd


@helper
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
    chain: tuple,
    chance: tuple,
    prior: NDArray,
    negligible: float,
    crowd: NDArray,
    lean: tuple,
    record: tuple,
    lists: tuple,
    links: tuple,
    votes: tuple,
) -> None:
    copy_start, copy_layer, copy_degree, edge_start, neighbour, weight = lists
    own, tie_start, tie_to, tie, unit = links
    labels, favourite, resting = chain
    (
        ((before, stranger, region), luck),
        (own_vote, is_tied, tie_vote, absence, sharpness),
        (lean_to, lean_by),
        (recorded, mass),
    ) = (
        chance,
        votes,
        lean,
        record,
    )
    k, n_layers = crowd.shape
    tally, seen = np.zeros(k), np.empty(k + 1, np.int32)
    score, options, odds = np.zeros(k), np.empty(k + 1, np.int32), np.empty(k)
    for position in range(low, high):
        i = order[position]
        if resting[i]:
            if mass.shape[1]:
                _record(recorded, mass, i, labels[i], 1.0)
            continue
        look_ahead(order, position, lists)
        old, first, stop = labels[i], copy_start[i], copy_start[i + 1]

        # Collect the votes. A community is an option once its score is not zero. It is always written to the list,
        # and kept only if new, which spares a branch.
        options[0], score[old], n_options = old, _NO_VOTE, 1
        for slot in range(lean_to.shape[1]):
            a = options[n_options] = lean_to[i, slot]
            n_options += score[a] == 0
            score[a] += lean_by[i, slot] + _LEAST_VOTE
        for c in range(first, stop):
            s, n_seen = copy_layer[c], 0
            for e in range(np.uint32(edge_start[c]), np.uint32(edge_start[c + 1])):
                b = np.uint32(
                    labels[np.uint32(neighbour[e])]
                )  # unsigned indices need no check for counting from the end
                options[n_options] = b
                n_options += score[b] == 0
                score[b] += sharpness[c] * weight[e] * own_vote[s, b]
                if len(tie_to):
                    seen[n_seen] = b
                    n_seen += is_tied[s, b] and tally[b] == 0
                    tally[b] += weight[e] * is_tied[s, b]
            for v in range(n_seen):
                row = seen[v] * n_layers + s
                for t in range(tie_start[row], tie_start[row + 1]):
                    a = options[n_options] = tie_to[t]
                    n_options += score[a] == 0
                    score[a] += sharpness[c] * tally[seen[v]] * tie_vote[t]
                tally[seen[v]] = 0
        stands_in = old if score[old] == _NO_VOTE else -1
        if stands_in < 0 and score[before[stranger[i]]] == 0 and region[stranger[i]] == region[i]:
            stands_in = options[n_options] = before[stranger[i]]
            score[stands_in] = _NO_VOTE
            n_options += 1

        # Charge for the edges that each option expects. `crowd` counts the node itself, which is given back first.
        for c in range(first, stop):
            s, squared = copy_layer[c], sharpness[c] * copy_degree[c] ** 2
            score[old] += squared * own[old, s]
            for t in range(tie_start[old * n_layers + s], tie_start[old * n_layers + s + 1]):
                if score[tie_to[t]] != 0:
                    score[tie_to[t]] += squared * tie[t] * unit[s]
        best, best_named, n_likely = -np.inf, -np.inf, 0
        for v in range(n_options):
            a = options[v]
            value = score[a] + (0.0 if a == stands_in else prior[int(v == 0), a])
            score[a] = 0.0
            if value - best > negligible:
                for c in range(first, stop):
                    s, degree = copy_layer[c], copy_degree[c]
                    value -= sharpness[c] * degree * (crowd[a, s] + 0.5 * degree * own[a, s]) + absence[a, s]
                best = max(best, value)
                if value > best_named and a != stands_in:
                    best_named, favourite[i] = value, a
                options[n_likely], odds[n_likely] = a, value
                n_likely += 1

        total, new = 0.0, old
        for v in range(n_likely):
            odds[v] = np.exp(odds[v] - best)
            total += odds[v]
        left = luck[i] * total
        for v in range(n_likely):
            if left >= 0:
                new = options[v]
            left -= odds[v]
            if mass.shape[1] and odds[v] > 1e-3 * total:
                _record(recorded, mass, i, options[v], odds[v] / total)
        # The communities with no vote have odds of at most 1 together, unless there is hostility.
        resting[i] = total < 1 + _DOUBTLESS and best > -negligible and new == favourite[i]
        if new != old:
            labels[i] = new
            for e in range(np.uint32(edge_start[first]), np.uint32(edge_start[stop])):
                if resting[np.uint32(neighbour[e])]:  # a needless write would evict the line from other cores' caches
                    resting[np.uint32(neighbour[e])] = False
            if live:
                _move(i, old, new, crowd, lists, links)


@helper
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

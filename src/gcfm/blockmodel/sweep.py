"""One Gibbs sweep: each node in turn draws a community, on the votes of its neighbours in every layer.

With the tables of `Votes`, the log-odds of community c for node i are

    log size_c + log prior_ic + sum_s discount_is (votes_s - expected_s + activity_is per_activity[c, s])
    votes_s    = sum_(j in c) A_ijs per_edge[s, c] + score_ijs per_score[s, c]
    expected_s = per_stub[c, s] (sum_(j in c, j != i) stubs_s(i, j) + stubs_s(i, i) / 2)

and likewise for the members of c's partners. Only the communities that get a vote are scored. One more, that of a
random node, stands in for all the others, which keeps the draw exact at a cost that does not grow with their number.

A node that is all but certain of its community rests until one of its neighbours moves.
"""

from __future__ import annotations

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.blockmodel.graph import Graph
from gcfm.blockmodel.likelihood import Votes
from gcfm.clustering.groups import Labels, members
from gcfm.compute.parallel import helper, kernel, spread
from gcfm.compute.prefetch import look_ahead

# A few communities per node and a number for each, as two arrays of nodes x slots. Free slots hold community -1.
Candidates = tuple[NDArray[np.int32], NDArray[np.float32]]

_BATCH_EDGES = 30_000  # enough to share between threads
_NODE_EDGES = 16  # what a visit costs beside its edges
_DOUBTLESS = 1e-4  # the odds of all other communities together, below which a node rests
_NO_VOTE = 2  # marks a community that is listed as an option, but has had no vote
_NEGLIGIBLE = -10.0  # log-odds against the best community below which another is not drawn


def no_candidates(n_nodes: int, slots: int) -> Candidates:
    return np.full((n_nodes, slots), -1, np.int32), np.zeros((n_nodes, slots), np.float32)


def normalised(table: Candidates, k: int) -> sp.csr_array:
    """The masses as a matrix of nodes x communities whose rows sum to 1."""
    community, mass = table
    used = np.flatnonzero(community.ravel() >= 0)
    row, mass = used // mass.shape[1], mass.ravel()[used]
    share = (mass / np.bincount(row, mass)[row]).astype(np.float32)
    start = np.cumsum(np.bincount(row + 1))
    return sp.csr_array((share, community.ravel()[used], start), shape=(len(community), k))


class Weighed(NamedTuple):
    """Node i's options and their log-likelihoods are the entries ``start[i]:stop[i]``. Its own community is first."""

    start: NDArray[np.int64]
    stop: NDArray[np.int64]
    option: NDArray[np.int32]
    value: NDArray[np.float32]

    @classmethod
    def room_for(cls, n_options: NDArray) -> Weighed:
        start, total = np.cumsum(n_options, dtype=np.int64) - n_options, n_options.sum()
        return cls(start, start.copy(), np.zeros(total, np.int32), np.zeros(total, np.float32))


_UNLISTED = tuple(Weighed.room_for(np.zeros(0, np.int64)))


class Chain(NamedTuple):
    """The state of a draw: each node's label, the one that it found likeliest, and whether it rests."""

    labels: Labels
    favourite: Labels
    resting: NDArray[np.bool_]

    @classmethod
    def at(cls, start: Labels) -> Chain:
        return cls(start.copy(), start.copy(), np.zeros(len(start), bool))


class Ballot:
    """`Votes` as the kernels read them, with the edges that each community expects under some labels."""

    def __init__(self, graph: Graph, votes: Votes, discount: NDArray, labels: Labels) -> None:
        self.lists, more = graph.arrays, (graph.copy_imbalance, graph.copy_activity, graph.score, discount)
        self.stubs = graph.copy_imbalance, votes.per_stub, *votes.affinities[:2], votes.affine_per_stub
        affine = (np.diff(votes.affinities.start).reshape(votes.per_stub.shape).T > 0).copy()
        tables = votes.per_edge, votes.per_score, votes.per_activity, affine, votes.affine_per_edge
        self.charge = _charges(labels, self.lists, self.stubs)
        self.arrays = self.charge, self.lists, more, self.stubs, tables
        self._own, self._awake = np.arange(len(labels), dtype=np.int32), np.zeros(len(labels), bool)

    def settle(self, nodes: NDArray, before: Labels, labels: Labels) -> None:
        """Take note of those among these nodes that have moved."""
        _settle(nodes, before, labels, self.charge, self.lists, self.stubs)

    def weigh(self, nodes: NDArray, labels: Labels, into: Weighed) -> None:
        """List the log-likelihood of each node in its own community and in those that get a vote, and draw nothing."""
        chain, chance = (labels, labels, self._awake), (labels, self._own, self._own, np.zeros(0))
        flat, nothing = np.zeros((2, len(self.charge))), no_candidates(len(labels), 0)
        shared = nodes, chain, chance, flat, -np.inf, nothing, nothing, tuple(into), *self.arrays
        spread(_visit, 0, len(nodes), _NODE_EDGES * len(nodes), False, *shared)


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
        self, chain: Chain, votes: Votes, discount: NDArray, region: NDArray, log_prior: Candidates, record: Candidates
    ) -> float:
        """Redraw the labels, and add the probabilities to `record`. Returns the share of nodes that changed their mind.

        `discount` has a value for each copy. No node takes a community from outside its `region`.
        """
        graph, n, labels = self.graph, self.graph.n_nodes, chain.labels
        ballot, size = Ballot(graph, votes, discount, labels), np.bincount(labels, minlength=len(votes.per_stub))
        log_size = np.log(np.maximum([size, size - 1], 1e-3) / n)

        before, favourite, random_node = labels.copy(), chain.favourite.copy(), self.rng.integers(0, n, n, np.int32)
        chance = before, random_node, region, self.rng.random(n)
        # The charge for expected edges can only lower an option, unless some of them are negative.
        negligible = _NEGLIGIBLE if graph.sign.min() > 0 else -np.inf
        shared = self.order, tuple(chain), chance, log_size, negligible, log_prior, record, _UNLISTED, *ballot.arrays
        for low, high, edges in self.batches:
            spread(_visit, low, high, edges, False, *shared)
            ballot.settle(self.order[low:high], before, labels)
        _visit(self.rest, n, True, *shared)
        return np.count_nonzero(favourite != chain.favourite) / n


@helper
def _add(charge: NDArray, c: int, s: int, degree: float, imbalance: float, stubs: tuple) -> None:
    """`charge` holds what a unit of degree and one of imbalance are charged in each community and layer."""
    _, per_stub, start, partner, affine_per_stub = stubs
    charge[c, s, 0] += degree * per_stub[c, s]
    charge[c, s, 1] += imbalance * per_stub[c, s]
    for t in range(start[c * charge.shape[1] + s], start[c * charge.shape[1] + s + 1]):
        charge[partner[t], s, 0] += degree * affine_per_stub[t]
        charge[partner[t], s, 1] += imbalance * affine_per_stub[t]


@kernel
def _charges(labels: NDArray, lists: tuple, stubs: tuple) -> NDArray[np.float64]:
    (copy_start, copy_layer, copy_degree), imbalance = lists[:3], stubs[0]
    totals, charge = np.zeros((*stubs[1].shape, 2)), np.zeros((*stubs[1].shape, 2))
    for i in range(len(labels)):
        for c in range(copy_start[i], copy_start[i + 1]):
            totals[labels[i], copy_layer[c], 0] += copy_degree[c]
            totals[labels[i], copy_layer[c], 1] += imbalance[c]
    for c, s in np.ndindex(stubs[1].shape):
        _add(charge, c, s, totals[c, s, 0], totals[c, s, 1], stubs)
    return charge


@helper
def _move(i: int, old: int, new: int, charge: NDArray, lists: tuple, stubs: tuple) -> None:
    copy_start, copy_layer, copy_degree = lists[:3]
    for c in range(copy_start[i], copy_start[i + 1]):
        degree, imbalance = np.float64(copy_degree[c]), np.float64(stubs[0][c])
        _add(charge, np.intp(old), np.intp(copy_layer[c]), -degree, -imbalance, stubs)
        _add(charge, np.intp(new), np.intp(copy_layer[c]), degree, imbalance, stubs)


@kernel
def _settle(nodes: NDArray, before: NDArray, labels: NDArray, charge: NDArray, lists: tuple, stubs: tuple) -> None:
    for i in nodes:
        if before[i] != labels[i]:
            _move(i, before[i], labels[i], charge, lists, stubs)


@kernel
def _visit(
    low: int,
    high: int,
    live: bool,
    order: NDArray,
    chain: tuple,
    chance: tuple,
    log_size: NDArray,
    negligible: float,
    log_prior: tuple,
    record: tuple,
    weighed: tuple,
    charge: NDArray,
    lists: tuple,
    more: tuple,
    stubs: tuple,
    tables: tuple,
) -> None:
    copy_start, copy_layer, copy_degree, edge_start, neighbour, count = lists
    imbalance, activity, edge_score, discount = more
    _, per_stub, affine_start, partner, affine_per_stub = stubs
    per_edge, per_score, per_activity, affine, affine_per_edge = tables
    (labels, favourite, resting), (before, random_node, region, uniform) = chain, chance
    (prior_for, prior), (recorded, mass) = log_prior, record
    (list_start, list_stop, list_option, list_value), (k, n_layers) = weighed, per_stub.shape
    tally, seen, listed = np.zeros(k), np.empty(k + 1, np.int32), np.zeros(k, np.uint8)
    score, options, odds = np.zeros(k), np.empty(k + 1, np.int32), np.empty(k)
    for position in range(low, high):
        i = order[position]
        if resting[i]:
            if mass.shape[1]:
                add_mass(recorded, mass, i, labels[i], 1.0)
            continue
        look_ahead(order, position, lists, (imbalance, activity, discount))
        old, first, stop = labels[i], copy_start[i], copy_start[i + 1]

        # Collect the votes. A community is always written to the list of options, and kept only if it is new, which
        # spares a branch. The node's own comes first, since it is likely to rule most others out.
        options[0], listed[old], n_options = old, _NO_VOTE, 1
        for slot in range(prior_for.shape[1]):
            a = options[n_options] = prior_for[i, slot]
            n_options, listed[a] = n_options + (not listed[a]), True
            score[a] += prior[i, slot]
        for c in range(first, stop):
            s, factor, n_seen = copy_layer[c], np.float64(discount[c]), 0
            entries = range(np.uint32(edge_start[c]), np.uint32(edge_start[c + 1]))
            for e in entries:
                b = np.uint32(labels[np.uint32(neighbour[e])])  # an unsigned index cannot count from the end
                options[np.uint32(n_options)] = b
                n_options, listed[b] = n_options + (not listed[b]), True
                score[b] += factor * count[e] * per_edge[np.uint32(s), b]
            if len(edge_score):
                for e in entries:
                    b = np.uint32(labels[np.uint32(neighbour[e])])
                    score[b] += factor * edge_score[e] * per_score[np.uint32(s), b]
            if len(partner):
                for e in entries:
                    b = seen[n_seen] = np.uint32(labels[np.uint32(neighbour[e])])
                    n_seen += affine[s, b] and tally[b] == 0
                    tally[b] += count[e] * affine[s, b]
            for v in range(n_seen):
                row = seen[v] * n_layers + s
                for t in range(affine_start[row], affine_start[row + 1]):
                    a = options[n_options] = partner[t]
                    n_options, listed[a] = n_options + (not listed[a]), True
                    score[a] += factor * tally[seen[v]] * affine_per_edge[t]
                tally[seen[v]] = 0
        stands_in = before[random_node[i]]
        if listed[old] == _NO_VOTE:
            stands_in = old
        elif listed[stands_in] or region[random_node[i]] != region[i]:
            stands_in = -1
        else:
            options[n_options], listed[stands_in] = stands_in, True
            n_options += 1

        # Charge for the edges that each option expects. `charge` counts the node itself, which is given back first.
        for c in range(first, stop):
            s, own = copy_layer[c], discount[c] * (copy_degree[c] ** 2 - imbalance[c] ** 2)
            score[old] += own * per_stub[old, s]
            for t in range(affine_start[old * n_layers + s], affine_start[old * n_layers + s + 1]):
                score[partner[t]] += (listed[partner[t]] > 0) * own * affine_per_stub[t]
        best, best_named, named, n_likely = -np.inf, -np.inf, favourite[i], 0
        for v in range(n_options):
            a = np.uint32(options[v])
            value = score[a] + (0.0 if a == stands_in else log_size[int(a == old), a])
            score[a], listed[a] = 0.0, False
            if value - best > negligible:
                for c in range(np.uint32(first), np.uint32(stop)):
                    s, degree = np.uint32(copy_layer[c]), copy_degree[c]
                    half = 0.5 * per_stub[a, s]
                    expected = degree * (charge[a, s, 0] + degree * half) - imbalance[c] * (
                        charge[a, s, 1] + imbalance[c] * half
                    )
                    value += discount[c] * (activity[c] * per_activity[a, s] - expected)
                best = max(best, value)
                if value > best_named and a != stands_in:
                    best_named, named = value, np.int32(a)
                options[n_likely], odds[n_likely] = a, value
                n_likely += 1

        if len(list_start):
            list_stop[i] = list_start[i] + n_likely
            for v in range(n_likely):
                list_option[list_start[i] + v], list_value[list_start[i] + v] = options[v], odds[v]
            continue

        total, new, favourite[i] = 0.0, old, named
        for v in range(n_likely):
            odds[v] = np.exp(odds[v] - best)
            total += odds[v]
        left = uniform[i] * total
        for v in range(n_likely):
            if left >= 0:
                new = options[v]
            left -= odds[v]
            if mass.shape[1] and odds[v] > 1e-3 * total:
                add_mass(recorded, mass, i, options[v], odds[v] / total)
        # The communities with no vote have odds of at most 1 together, unless there are negative edges.
        resting[i] = total < 1 + _DOUBTLESS and best > -negligible and new == favourite[i]
        if new != old:
            labels[i] = new
            for e in range(np.uint32(edge_start[first]), np.uint32(edge_start[stop])):
                if resting[np.uint32(neighbour[e])]:  # a needless write would evict the line from other cores' caches
                    resting[np.uint32(neighbour[e])] = False
            if live:
                _move(i, old, new, charge, lists, stubs)


@helper
def add_mass(recorded: NDArray, mass: NDArray, i: int, community: int, probability: float) -> None:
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

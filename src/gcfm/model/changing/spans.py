"""Moves that no single node could make: communities merge, or a new one forms, for a span of steps."""

from itertools import pairwise

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.special import entr

from gcfm import tuning
from gcfm.blockmodel.copies import Copies
from gcfm.blockmodel.histories import HistorySampler
from gcfm.blockmodel.likelihood import Likelihood
from gcfm.clustering.groups import Labels, members
from gcfm.clustering.leiden import maximise
from gcfm.clustering.modularity_matrix import ModularityMatrix
from gcfm.compute.parallel import each, kernel
from gcfm.core.memberships import largest
from gcfm.model.changing.lineage import relinked


def merge(chain: HistorySampler) -> bool:
    """Make one of each two communities for those steps in which the edges say that they are. Returns whether any do."""
    copies, model = chain.copies, chain.fit()
    between, k, trust = model.counts.between, model.counts.k, chain.sampler.trust
    score = between.score if len(between.score) else 0 * between.edges
    likeness = -model.parted(*between[:4], score) * trust[between.layer]
    partner = largest(sp.csr_array((likeness.clip(0), between[:2]), shape=(k, k)))[0]
    pairs = np.unique(np.sort(np.column_stack([np.arange(k), partner])[partner >= 0]), axis=0)
    gain = model.parted(pairs[:, :1], pairs[:, 1:], np.arange(len(trust)), *model.counts.across(pairs))
    size, cost = copies.sizes(chain.labels, k).T, _event_cost(chain, k)
    sides, active = size[pairs], copies.spanning(copies.step, copies.step + 1, chain.labels, k).T > 0
    # To part costs the naming of each node's side. To part or to merge on the way is also an event.
    price, both = tuning.NAMING * model.beta.edges * trust.mean(), sides.min(1) > 0
    gain, on_the_way = copies.by_step(gain * trust), np.roll(both, 1, 1) & (np.arange(copies.n_steps) > 0)
    opening = price * (entr(sides).sum(1) - entr(sides.sum(1))) + cost * on_the_way
    spans = both & ~_best_spans(np.where(both, gain, -np.inf), opening, cost * both)

    into, free = np.tile(np.arange(k, dtype=np.int32)[:, None], copies.n_steps), np.ones(size.shape, bool)
    for at in np.argsort((gain * spans).sum(1), kind="stable"):
        pair, span = pairs[at], spans[at]
        if (span & active[pair].all(0)).any() and free[pair][:, span].all():
            larger, smaller = pair[np.argsort(-size[pair] @ span, kind="stable")]
            into[smaller, span], free[np.ix_(pair, span)] = larger, False
    chain.labels = into[chain.labels, copies.step]
    return not free.all()


def form(chain: HistorySampler, degree: float) -> bool:
    """Let groups that the Leiden method finds in windows of steps become communities, where that pays for naming them.

    Each window has this mean degree. Returns whether any group did.
    """
    copies, model = chain.copies, chain.fit()
    of_step = _windows(copies, degree)
    window = of_step[copies.step]
    keys, row = np.unique(window.astype(np.int64) << 32 | copies.node, return_inverse=True)
    proposed = _leiden_groups(chain, model, row, np.searchsorted(keys >> 32, np.arange(of_step[-1] + 2)))[row]
    gain, cost = _gains(chain, model, proposed), _event_cost(chain, model.counts.k)

    # Each node is named once in a window, among the others of its community.
    once = np.unique(row, return_index=True)[1]
    group, community, own, part = _cells(proposed[once], chain.labels[once], window[once])
    whole = np.zeros((model.counts.k, of_step[-1] + 1))
    np.add.at(whole, (community, own), np.bincount(part))
    (naming, taken), whole = np.zeros((2, len(gain), whole.shape[1])), whole[community, own]
    share = np.bincount(part) / whole
    np.add.at(naming, (group, own), whole * (entr(share) + entr(1 - share)))
    np.maximum.at(taken, (group, own), share)
    # A group that holds most of a community is that community, with its chance edges picked to suit.
    gain[taken[:, of_step] > tuning.MOSTLY] = -np.inf
    parts = np.split(np.arange(copies.n_steps), np.flatnonzero(np.diff(of_step)) + 1)
    # The groups were picked to suit the edges, so the whole cost is due, unless the gain is discounted too.
    opening = max(model.beta.edges * chain.sampler.trust.mean(), tuning.NAMING) * naming[:, of_step] + cost
    accepted = np.hstack([_best_spans(gain.take(at, 1), opening.take(at, 1), 0 * opening.take(at, 1)) for at in parts])
    # Groups of neighbouring windows must not pass for each other.
    return _adopt(chain, 2 * proposed + window % 2 + model.counts.k, accepted[proposed, copies.step])


def extend(chain: HistorySampler, way: int) -> bool:
    """Let communities last longer (`way` 1), or begin sooner (-1), as far as that pays. Returns whether any do."""
    copies, model = chain.copies, chain.fit()
    labels, node, step = chain.labels[::way], copies.node[::way], copies.step[::way]
    # Each copy is offered the community that its node was last in before the present one, if that has ended.
    change = np.maximum.accumulate(np.arange(len(labels)) * (np.diff(labels, prepend=labels[0]) != 0))
    ended = copies.sizes(chain.labels, model.counts.k) == 0
    offered = (change > 0) & (node[change - 1] == node) & ended[step, labels[change - 1]]
    if not offered.any():
        return False
    proposed, ended = np.where(offered, labels[change - 1], labels)[::way].copy(), ended[::way].T
    gain = np.where(ended, _gains(chain, model, proposed, model.counts.k)[:, ::way], -np.inf)
    opening = np.where(np.diff(ended, prepend=True), tuning.DECISIVE, np.inf)
    accepted = _best_spans(np.ascontiguousarray(gain), np.ascontiguousarray(opening), np.zeros(gain.shape))[:, ::way]
    return _adopt(chain, proposed, accepted[proposed, copies.step] & offered[::way])


def _adopt(chain: HistorySampler, proposed: Labels, accepted: NDArray[np.bool_]) -> bool:
    if accepted.any():
        chain.labels = relinked(chain.copies, np.where(accepted, proposed, chain.labels).astype(np.int32))
    return bool(accepted.any())


def _event_cost(chain: HistorySampler, k: int) -> float:
    """The nats that it takes to say which community an event befalls, and when, and then to be sure of it."""
    return float(np.log(k * chain.copies.n_steps)) + tuning.DECISIVE


def _windows(copies: Copies, degree: float) -> NDArray[np.intp]:
    """For each step, its window. A window ends once its nodes have this mean degree in it."""
    order, start = members(copies.step, copies.n_steps)
    ends, last_seen = np.bincount(copies.step, np.diff(copies.graph.node_start)), np.full(copies.node[-1] + 1, -1)
    window, at, lacking = np.zeros(copies.n_steps, np.intp), 0, 0.0
    for t, nodes in enumerate(np.split(copies.node[order], start[1:-1])):
        lacking += degree * np.count_nonzero(last_seen[nodes] < at) - ends[t]
        window[t] = last_seen[nodes] = at
        at, lacking = (at, lacking) if lacking > 0 else (at + 1, 0.0)
    return window


def _gains(chain: HistorySampler, model: Likelihood, proposed: Labels, k: int | None = None) -> NDArray[np.float64]:
    """Groups x steps: the gain in log-likelihood if a proposed group alone became a community."""
    copies, graph, labels, new = chain.copies, chain.copies.graph, chain.labels, chain.fit(proposed, k)
    edges, old, votes, totals = graph.edges, model.votes, new.votes, new.counts.totals
    gain = totals.inside * votes.per_edge.T + totals.inside_score * votes.per_score.T
    gain = (gain - votes.per_stub * totals.stubs(totals)) / 2

    # Its rates stand out from the background of all the groups, so it bears its share of what that one costs.
    cost = [np.log(fit.edges.background) - fit.edges.background for fit in (model, new)]
    gain -= model.beta.edges * totals.degree / 2 * np.maximum(cost[0] - cost[1], 0)

    # It takes from the communities every pair of their members that has one or both ends in it.
    edges = edges[labels[edges.source] == labels[edges.target]]
    at, (a, b) = (edges.layer, labels[edges.source]), proposed[[edges.source, edges.target]]
    vote = edges.count * old.per_edge[at] + edges.score * old.per_score[at]
    for group, value in (a, vote), (b, vote * (a != b)):
        gain -= np.bincount(group * np.int64(graph.n_layers) + edges.layer, value, gain.size).reshape(gain.shape)
    group, community, layer, part = _cells(proposed[graph.copy_node], labels[graph.copy_node], graph.copy_layer)
    own = model.counts.totals.of((community, layer))
    degree, imbalance = np.bincount(part, graph.copy_degree), np.bincount(part, graph.copy_imbalance)
    stubs = degree * (own.degree - degree / 2) - imbalance * (own.imbalance - imbalance / 2)
    np.add.at(gain, (group, layer), stubs * old.per_stub[community, layer])
    return copies.by_step(gain * chain.sampler.trust)


def _cells(a: NDArray, b: NDArray, c: NDArray) -> tuple[NDArray, ...]:
    """The distinct triples as three columns, and which of them each triple is."""
    shape = a.max() + 1, b.max() + 1, c.max() + 1
    keys, part = np.unique(np.ravel_multi_index((a, b, c), shape), return_inverse=True)
    return *np.unravel_index(keys, shape), part


def _leiden_groups(chain: HistorySampler, model: Likelihood, row: NDArray, start: NDArray) -> Labels:
    """Groups by the positive edges in each window, at the resolution that the block model implies (Newman 2016).

    `row` numbers the copies by window and node, and window w has the rows ``start[w]:start[w + 1]``. Each numbers its
    own groups from 0, so that the tables of communities x layers stay small.
    """
    copies, edges, (by_edges, by_weights) = chain.copies, chain.copies.graph.edges, model.layer_weights
    passes = int(np.clip(tuning.FREE_VISITS // len(edges), 1, tuning.ROUNDS))
    by_edges = np.maximum(by_edges, by_edges.mean() / 2)  # A layer that nothing explains yet is the one to look at.
    value = np.maximum(by_edges[edges.layer] + by_weights[edges.layer] * edges.score, 0)
    value *= ((copies.layer_step >= 0) & (edges.sign > 0))[edges.layer]
    half = sp.csr_array((value, (row[edges.source], row[edges.target])), shape=(start[-1],) * 2)
    links, log_within = half + half.T, np.maximum(model.edges.layer_weights, 1e-6)
    resolution = np.average(model.edges.background * np.expm1(log_within) / log_within, weights=model.counts.volume)
    generators = dict(zip(start.tolist(), chain.rng.spawn(len(start)), strict=True))

    def groups(rows: slice) -> Labels:
        degree = (own := links[rows, rows]).sum(1)
        volume = degree.sum() or 1.0
        matrix = ModularityMatrix(
            own, sp.csr_array(degree[:, None] / volume**0.5), np.array([max(resolution, 1.0)]), volume
        )
        return maximise(matrix, passes, generators[rows.start], lambda _: None)[0]

    return np.concatenate(each(groups, [slice(*ends) for ends in pairwise(start.tolist())]))


@kernel
def _best_spans(gain: NDArray, opening: NDArray, closing: NDArray) -> NDArray[np.bool_]:
    """For each row, the spans of steps with the highest gain, net of the cost of opening and of closing each."""
    inside, n_steps = np.zeros(gain.shape, np.bool_), gain.shape[1]
    opened, closed = np.empty(n_steps, np.bool_), np.empty(n_steps, np.bool_)
    for row in range(len(gain)):
        without, within = 0.0, -np.inf
        for t in range(n_steps):
            opened[t], closed[t] = without - opening[row, t] > within, within - closing[row, t] > without
            without, within = (
                max(without, within - closing[row, t]),
                max(within, without - opening[row, t]) + gain[row, t],
            )
        now = within > without
        for t in range(n_steps - 1, -1, -1):
            inside[row, t] = now
            now = not opened[t] if now else closed[t]
    return inside

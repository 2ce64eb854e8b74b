"""The search of the temporal and the per-layer mode, from end to end."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.copies import Copies
from gcfm.blockmodel.edges import prepare
from gcfm.blockmodel.graph import Graph
from gcfm.blockmodel.histories import HistorySampler
from gcfm.blockmodel.sampler import Posterior
from gcfm.clustering.groups import Labels, compact
from gcfm.clustering.k_means import unit_rows
from gcfm.common.progress import Progress
from gcfm.common.text import counted
from gcfm.compute.parallel import kernel, on_compile, thread_budget
from gcfm.core.layer_partition import LayerPartition
from gcfm.core.memberships import indicator, likeliest, siding_with
from gcfm.core.multiplex import Multiplex
from gcfm.core.partition import Strength
from gcfm.methods import Options
from gcfm.model.changing import spans
from gcfm.model.changing.likeness import Likeness
from gcfm.model.changing.lineage import lineages, relinked, revived
from gcfm.model.changing.starts import Start, find_starts, sampler_of, some_layers
from gcfm.result import Result

_TURNS = 8
_EMBEDDINGS = 4  # The nodes' vectors are those from this many starts, side by side.


def track(network: Multiplex, options: Options, shared: Callable[[Multiplex, Options], Result]) -> Result:
    """A community for each node in each layer. `shared` is the default mode, which gives the starts."""
    temporal, report = options.mode == "temporal", options.report

    def detect(layers: NDArray) -> Result:
        plain = replace(options, mode=None, report=lambda stage, _: report(stage, None))
        return shared(some_layers(network, layers), plain)

    with thread_budget(options.threads), on_compile(report):
        rng, layers = np.random.default_rng(options.seed), np.flatnonzero([x.n_edges for x in network.layers])
        starts = sorted(find_starts(network, layers, detect), key=lambda start: -len(start.layers))
        embedding = np.hstack([start.result.embedding for start in starts[:_EMBEDDINGS]])
        report("Following the nodes through the layers", 0.4)
        copies = Copies(network, _by_start(starts) if temporal else _by_likeness(network, layers, starts, embedding))
        labels = relinked(copies, _first_labels(copies, starts, rng))
        # The copies hide that a pair is linked again and again, so a start must tell how far to trust the edges.
        chain = HistorySampler(copies, labels, sampler_of(network, starts[0])[0].beta, rng)
        _search(chain, not (options.n_communities or options.resolution), report)
        report("Averaging over draws", 0.85)
        labels, membership = _decided(chain)
        fits, weights = chain.sampler.fits(Posterior.certain(chain.labels)), _layer_weights(network, chain)

    at, first = np.lexsort((copies.node, copies.order[copies.step])), starts[0].result
    node, steps = copies.node[at].astype(np.intp), np.argsort(copies.order) if temporal else np.arange(len(layers))
    rate = np.append(
        np.nan,
        -np.expm1(
            -np.abs(np.diff((chain.markov.hazard - np.log1p(-chain.flows.moving.clip(0, 0.999))).cumsum()[steps]))
        ),
    )
    confidence = membership[at, labels[at]].astype(np.float64)
    rows = LayerPartition(
        node, copies.order[copies.step][at], labels[at].astype(np.intp), confidence, copies.order[steps], rate, temporal
    )
    if steady := not len(rows.moves[0]) and copies.layer_step.min() >= 0:
        # Where nothing changes, the default mode has more to go by.
        whole = first if len(starts[0].fitted) == len(layers) else detect(layers)
        steady = bool(whole.has_structure or not first.has_structure)
    if steady:
        first, embedding = whole, whole.embedding
        rows = replace(rows, label=first.labels[node], confidence=first.confidence[node], rate=0 * rate)
        weights[layers], strength, placed = first.layer_weights, first.strength, np.unique(node)
        membership = first.membership[placed]
    else:
        placed, history = np.unique(copies.node, return_inverse=True)
        held = indicator(history).T.tocsr() / np.bincount(history)[:, None]
        membership = siding_with(likeliest(sp.csr_array(held @ indicator(labels))), sp.csr_array(held @ membership))
        sure = confidence.mean() >= tuning.SURE and (fits or first.strength == "clear")
        structure = first.has_structure or (labels.max() > 0 and not options.n_communities)
        strength = "none" if not structure else "clear" if sure and labels.max() > 0 else "weak"
    return Result.from_membership(
        network,
        placed,
        membership,
        _completed(embedding[placed], membership),
        weights,
        rows,
        has_structure=strength != "none",
        strength=strength,
        verdict=_verdict(rows, strength, first),
        losses=first.losses,
        method=first.method,
        seed=options.seed,
    )


def _search(chain: HistorySampler, free: bool, report: Progress) -> None:
    """Let nodes move and, if they are `free` to, communities form and merge. Then keep only the hazards that hold."""
    copies, markov = chain.copies, chain.markov
    windows = tuning.WINDOW_DEGREES[: max(tuning.FREE_VISITS // len(copies.graph.edges), 2)]
    for turn in range(_TURNS):
        report("Following the nodes through the layers", 0.7 - 0.3 / (1 + turn))
        chain.run(2)
        chain.discount_cliques()
        changed = False
        if free:
            if turn < len(windows) and spans.form(chain, windows[turn]):
                chain.run(1)
            changed = spans.extend(chain, 1) | spans.extend(chain, -1)
            while spans.merge(chain):
                changed = True
        chain.labels = relinked(copies, chain.labels)
        if turn >= len(windows) and not changed:
            break
    report("Estimating the rates of change", 0.7)
    for peaks in False, True, True:
        chain.run(2)
        markov.pool(chain.factor, peaks)
    chain.run(2)
    while free and spans.merge(chain):
        pass
    chain.run(2)
    markov.still(chain.factor)
    chain.labels = relinked(copies, chain.labels)
    chain.run(1)


def _decided(chain: HistorySampler) -> tuple[Labels, sp.csr_array]:
    """Each copy's label and its probabilities, with a number for each community that has ever been."""
    copies = chain.copies
    sweeps = np.clip(2 * tuning.FREE_VISITS // len(copies.graph.edges), 4, tuning.SEARCH_EFFORT)
    membership = chain.membership(int(sweeps))
    price, flowing = np.zeros(len(copies)), chain.flows.start[copies.stop] > chain.flows.start[copies.first]
    price[copies.later] = np.where((chain.markov.kept < 1) | flowing, tuning.MOVE_PRICE, copies.n_steps)
    entries, worth = membership.tocoo(), membership.data.astype(np.float64)
    for _ in range(tuning.ROUNDS):
        labels = _steady(copies.start, membership.indptr, membership.indices, worth, price)
        lineage = lineages(copies, labels, membership.shape[1])
        used, labels = np.unique(lineage[copies.step, labels], return_inverse=True)
        # One node that lingers where a community was is not a community.
        alone = used[np.bincount(np.unique(labels.astype(np.int64) << 32 | copies.node) >> 32) == 1]
        if not len(alone):
            break
        worth[np.isin(lineage[copies.step[entries.row], entries.col], alone)] = -1
    number = np.full(lineage.size, -1)
    number[used] = compact(revived(copies, labels.astype(np.int32)))
    # A community that no copy is given to at some step has no number there, and its probability is left out.
    column = number[lineage[copies.step[entries.row], entries.col]]
    kept = column >= 0
    return number[used][labels].astype(np.int32), sp.csr_array((entries.data[kept], (entries.row[kept], column[kept])))


def _verdict(rows: LayerPartition, strength: Strength | None, first: Result) -> str:
    if strength == "none":
        return first.verdict
    how = "Clear: few nodes are in doubt in any layer."
    if strength != "clear":
        how = "Weak: many nodes could as well be in another community, or other borders would do as well."
    movers, groups = len(np.unique(rows.node[rows.moves[0]])), rows.group[-1] + 1
    if not movers:
        return f"{how} No node is seen to change its community between the layers."
    moved = f"{counted(movers, 'node')} of {len(np.unique(rows.node)):,}"
    if not rows.temporal:
        return f"{how} The layers form {counted(groups, 'group')}, and the community differs between them for {moved}."
    return f"{how} The community changes over time for {moved}."


def _layer_weights(network: Multiplex, chain: HistorySampler) -> NDArray[np.float64]:
    copies, weights = chain.copies, np.zeros(network.n_layers)
    volume = copies.graph.volume
    weights[copies.order] = copies.by_step(np.hypot(*chain.fit().layer_weights) * volume) / copies.by_step(volume)
    return weights


def _completed(embedding: NDArray, membership: sp.csr_array) -> NDArray:
    """The vectors at unit length. A node that the starts lack lies where the others of its communities do."""
    lacking = np.flatnonzero(~embedding.any(1))
    embedding[lacking] = membership[lacking] @ (membership.T @ embedding)
    return unit_rows(embedding)


def _by_start(starts: list[Start]) -> NDArray[np.intp]:
    """The layers in their own order, except that a partition which comes back, as by day and by night, stays whole."""
    return np.concatenate([start.layers for start in sorted(starts, key=lambda start: np.median(start.layers))])


def _by_likeness(network: Multiplex, layers: NDArray, starts: list[Start], embedding: NDArray) -> NDArray[np.intp]:
    """The layers with the like side by side, so that those which share a partition form one stretch."""
    (edges, nodes, own), apart = prepare(some_layers(network, layers), None), np.zeros(network.n_layers)
    for at, start in enumerate(starts):
        apart[start.layers] = at
    return layers[Likeness.of(Graph(edges), embedding[nodes], own, len(layers)).order(apart[layers])]


def _first_labels(copies: Copies, starts: list[Start], rng: np.random.Generator) -> Labels:
    """Each start's labels in its own layers, with numbers of their own. A node that it lacks gets one by chance."""
    labels, layer, k = np.zeros(len(copies), np.int32), copies.order[copies.step], 0
    for start in starts:
        own, found = np.flatnonzero(np.isin(layer, start.layers)), start.result.labels
        labels[own] = k + np.where(found < 0, rng.choice(found[found >= 0], len(found)), found)[copies.node[own]]
        k += start.result.n_communities
    return compact(labels)


@kernel
def _steady(start: NDArray, row: NDArray, community: NDArray, share: NDArray, price: NDArray) -> Labels:
    """The labels that get most copies right in expectation, if each move has a price (Viterbi's algorithm)."""
    labels, total, back = np.empty(len(row) - 1, np.int32), share.astype(np.float64), np.zeros(len(share), np.intp)
    for h in range(len(start) - 1):
        for c in range(start[h] + 1, start[h + 1]):
            for at in range(row[c], row[c + 1]):
                best = -np.inf
                for before in range(row[c - 1], row[c]):
                    value = total[before] - price[c] * (community[before] != community[at])
                    if value > best:
                        best, back[at] = value, before
                total[at] += best
        last = start[h + 1] - 1
        at = row[last] + total[row[last] : row[last + 1]].argmax()
        for c in range(last, start[h] - 1, -1):
            labels[c], at = community[at], back[at]
    return labels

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
from gcfm.clustering.groups import Labels, compact, members
from gcfm.clustering.k_means import unit_rows
from gcfm.common.progress import Progress
from gcfm.common.text import counted
from gcfm.compute.parallel import on_compile, thread_budget
from gcfm.core.layer_partition import LayerPartition
from gcfm.core.multiplex import Multiplex
from gcfm.core.partition import Strength
from gcfm.methods import Options
from gcfm.model.changing import spans
from gcfm.model.changing.decision import decide
from gcfm.model.changing.likeness import Likeness
from gcfm.model.changing.lineage import relinked
from gcfm.model.changing.starts import Start, find_starts, sampler_of, some_layers
from gcfm.result import Result

_TURNS = 8
_NUMBERINGS = 8  # Starts take turns at this many ranges of numbers, which keeps the tables by community small.


def track(network: Multiplex, options: Options, shared: Callable[[Multiplex, Options], Result]) -> Result:
    """A community for each node in each layer. `shared` is the default mode, which gives the starts."""
    temporal, report = options.mode == "temporal", options.report

    def detect(layers: NDArray) -> Result:
        part = some_layers(network, layers)
        k = options.n_communities and min(options.n_communities, int(np.count_nonzero(~part.isolated)))
        return shared(part, replace(options, mode=None, n_communities=k, report=lambda stage, _: report(stage, None)))

    with thread_budget(options.threads), on_compile(report):
        rng, layers = np.random.default_rng(options.seed), np.flatnonzero([x.n_edges for x in network.layers])
        starts = sorted(find_starts(network, layers, detect), key=lambda start: -len(start.layers))
        first, embedding = starts[0].result, np.hstack([start.result.embedding for start in starts])
        report("Following the nodes through the layers", 0.4)
        copies = Copies(network, _by_start(starts) if temporal else _by_likeness(network, layers, starts, embedding))
        # The copies hide that a pair is linked again and again, so a start must tell how far to trust the edges.
        beta = sampler_of(network, starts[0])[0].beta
        chain = HistorySampler(copies, relinked(copies, _first_labels(copies, starts, rng)), beta, rng)
        _search(chain, not (options.n_communities or options.resolution), report)
        report("Averaging over draws", 0.85)
        rows, placed, membership = decide(chain, temporal)
        fits, weights = chain.sampler.fits(Posterior.certain(chain.labels)), _layer_weights(network, chain)

    several = membership.shape[1] > 1
    structure = first.has_structure or (several and not options.n_communities)
    sure = several and rows.confidence.mean() >= tuning.SURE and (fits or first.strength == "clear")
    strength: Strength | None = "none" if not structure else "clear" if sure else "weak"
    if not rows.group[-1] and copies.layer_step.min() >= 0:
        # Where nothing changes, the default mode has more to go by, such as the layers that each node is active in.
        whole = first if len(starts[0].fitted) == len(layers) else detect(layers)
        if whole.has_structure or not first.has_structure:
            rows = replace(
                rows, label=whole.labels[rows.node], confidence=whole.confidence[rows.node], rate=0 * rows.rate
            )
            first, strength, membership, embedding = whole, whole.strength, whole.membership[placed], whole.embedding
            weights[layers] = whole.layer_weights
    return Result.from_membership(
        network,
        placed,
        membership,
        _completed(embedding[placed], membership),
        weights,
        rows,
        has_structure=strength != "none",
        strength=strength,
        verdict=first.verdict if strength == "none" else _verdict(rows, strength == "clear"),
        losses=first.losses,
        method=first.method,
        seed=options.seed,
    )


def _search(chain: HistorySampler, free: bool, report: Progress) -> None:
    """Let nodes move and, if they are `free` to, communities form and merge. Then keep only the hazards that hold."""
    copies, markov = chain.copies, chain.markov
    windows = tuning.WINDOW_DEGREES[: max(tuning.FREE_VISITS // len(copies.graph.edges), 3)]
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


def _verdict(rows: LayerPartition, clear: bool) -> str:
    how = "Clear: few nodes are in doubt in any layer."
    if not clear:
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
    """Each start's labels in its own layers, with other numbers than its neighbours'. A node that it lacks gets any."""
    labels, k = np.zeros(len(copies), np.int32), max(start.result.n_communities for start in starts)
    (order, first), step = members(copies.step, copies.n_steps), np.zeros(copies.order.max() + 1, np.intp)
    step[copies.order] = np.arange(copies.n_steps)
    for turn, start in enumerate(sorted(starts, key=lambda start: step[start.layers].min())):
        own, found = np.concatenate([order[first[t] : first[t + 1]] for t in step[start.layers]]), start.result.labels
        found = np.where(found < 0, rng.choice(found[found >= 0], len(found)), found)
        labels[own] = turn % _NUMBERINGS * k + found[copies.node[own]]
    return compact(labels)

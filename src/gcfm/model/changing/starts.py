"""Where the histories start: a few partitions by the default mode, such that each layer follows one of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import entr

from gcfm import tuning
from gcfm.blockmodel.edges import prepare
from gcfm.blockmodel.graph import Graph
from gcfm.blockmodel.sampler import Posterior, Sampler
from gcfm.clustering.groups import compact, effective_number
from gcfm.core.multiplex import Multiplex
from gcfm.measures.quality import layer_modularity
from gcfm.result import Result

_LEAST_DEGREE = 4  # Thinner layers split about as well by chance as by design.
_EMBEDDINGS = 4  # Only this many starts keep theirs.


@dataclass(frozen=True, eq=False)
class Start:
    """A result for the network's layers `fitted`, which serves for the `layers`. `usual` is its modularity in those."""

    result: Result
    fitted: NDArray[np.intp]
    layers: NDArray[np.intp]
    usual: float


def find_starts(network: Multiplex, layers: NDArray[np.intp], detect: Callable[[NDArray], Result]) -> list[Start]:
    """Find a partition for some of the layers, set aside all that follow it, and go on with the rest.

    A layer that follows none, as noise does, goes with the nearest before it that does.
    """
    starts, waiting, suits = list[Start](), [layers], np.full(network.n_layers, -1)
    while waiting:
        rest = waiting.pop()
        start = _start_among(network, rest, detect)
        if not (starts or len(start.layers)):
            return [replace(start, layers=layers)]
        if starts and not (len(start.layers) and _pays(network, start, starts)):
            continue
        suits[start.layers], left = len(starts), np.setdiff1d(rest, start.layers)
        if len(starts) >= _EMBEDDINGS:
            start = replace(start, result=replace(start.result, embedding=np.zeros((network.n_nodes, 0), np.float32)))
        starts.append(start)
        long = len(left) and _mean_degrees(network, left)[-1] > 2 * tuning.AMPLE_DEGREE
        parts = np.split(left, np.searchsorted(left, [np.median(start.fitted)])) if long else [left]
        waiting += [part for part in parts if len(part)]
    known = np.flatnonzero(suits >= 0)
    suits = suits[known[(np.searchsorted(known, layers, side="right") - 1).clip(0)]]
    return [replace(start, layers=layers[suits == at]) for at, start in enumerate(starts)]


def _start_among(network: Multiplex, layers: NDArray[np.intp], detect: Callable[[NDArray], Result]) -> Start:
    """A partition, with those of the layers that follow it. There are none if they show no structure.

    The sum of many unrelated layers hides all their structure. So it is sought in a few of them, and in fewer still if
    it comes out faint. Where it leaves some of its own layers unexplained, it is sought again without them.
    """

    def middle(among: NDArray, degree: float) -> NDArray:
        among = among[np.argsort(np.abs(np.arange(len(among)) - (len(among) - 1) / 2), kind="stable")]
        return np.sort(among[: 1 + np.searchsorted(_mean_degrees(network, among), degree)])

    def start(fitted: NDArray) -> Start:
        result = detect(fitted)
        if not result.has_structure:
            return Start(result, fitted, fitted[:0], 0.0)
        score = layer_modularity(some_layers(network, layers), result.labels)
        usual = float(np.quantile(result.layer_modularity, 0.8, weights=edges[fitted], method="inverted_cdf"))
        return Start(result, fitted, layers[score + edges[layers] ** -0.5 >= tuning.EXPLAINED * usual], usual)

    edges, degree = np.array([layer.n_edges for layer in network.layers]), float(tuning.AMPLE_DEGREE)
    found = tried = start(middle(layers, degree))
    while found.usual < tuning.FAINT and len(tried.fitted) > 1:
        fitted = middle(tried.fitted, _mean_degrees(network, tried.fitted)[-1] / 4)
        if len(fitted) == len(tried.fitted) or _mean_degrees(network, fitted)[-1] < _LEAST_DEGREE:
            break
        if (tried := start(fitted)).usual > 2 * found.usual:
            found = tried
    while not len(found.layers) and len(found.fitted) < len(layers):
        found = start(middle(layers, degree := 4 * degree))
    for _ in range(tuning.ROUNDS - 1):
        kept = np.intersect1d(found.fitted, found.layers)
        if not len(kept) or edges[kept].sum() > tuning.MOSTLY * edges[found.fitted].sum():
            break
        if not len((again := start(kept)).layers):
            break
        found = again
    return found


def _pays(network: Multiplex, start: Start, earlier: list[Start]) -> bool:
    """Whether it explains its layers better than the nearest earlier start, by more than it costs to state it."""
    nearest = min(earlier, key=lambda other: np.abs(other.layers - start.fitted.mean()).min())
    sampler, nodes = sampler_of(network, start)
    new, old = (Posterior.certain(compact(x.result.labels[nodes] + 1)) for x in (start, nearest))
    naming = np.log(effective_number(new.labels)) - entr(start.result.membership.data).sum() / len(nodes)
    sampler.discount_cliques(new)
    return bool((sampler.fit(new).gain - sampler.fit(old).gain) @ sampler.trust > naming * len(nodes))


def sampler_of(network: Multiplex, start: Start) -> tuple[Sampler, NDArray[np.intp]]:
    """The block model of the layers that a start was fitted to, at the temperature that it implies, and their nodes."""
    edges, nodes, _ = prepare(some_layers(network, start.fitted), None)
    graph, labels = Graph(edges), compact(start.result.labels[nodes])
    sampler = Sampler(graph, graph.equal_weights, np.zeros(graph.n_layers, bool), np.random.default_rng(0))
    sampler.beta = sampler.dispersion.beta(labels, sampler.fit(labels), 1.0)[0]
    return sampler, nodes


def some_layers(network: Multiplex, layers: NDArray) -> Multiplex:
    return replace(network, layers=tuple(network.layers[s] for s in layers), crossings=None)


def _mean_degrees(network: Multiplex, layers: NDArray[np.intp]) -> NDArray[np.float64]:
    """The mean degree in the first of these layers, in the first two together, and so on."""
    seen, nodes = np.zeros(network.n_nodes, bool), np.zeros(len(layers))
    for at, s in enumerate(layers):
        present = network.layers[s].present
        nodes[at], seen[present] = np.count_nonzero(~seen[present]), True
    return np.maximum.accumulate(np.cumsum([2 * network.layers[s].n_edges for s in layers]) / nodes.cumsum())

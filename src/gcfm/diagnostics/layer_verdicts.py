"""A verdict on each layer, from the block model's own likelihood and its own test of structure."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from gcfm import tuning
from gcfm.blockmodel.counts import Counts
from gcfm.blockmodel.edges import prepare
from gcfm.blockmodel.encoding import encode
from gcfm.blockmodel.graph import Graph
from gcfm.blockmodel.growth import grow
from gcfm.blockmodel.likelihood import Beta, Likelihood
from gcfm.blockmodel.sampler import Sampler
from gcfm.blockmodel.structure import Evidence, strongest_evidence
from gcfm.clustering.groups import Labels, compact
from gcfm.clustering.k_means import unit_rows
from gcfm.common.tables import Table
from gcfm.compute.parallel import thread_budget
from gcfm.core.memberships import indicator
from gcfm.core.multiplex import Layer, Multiplex, only
from gcfm.core.partition import Partition
from gcfm.core.view_network import ViewNetwork
from gcfm.diagnostics.overview import NOISE, OWN, SUPPORTS, UNDECIDED

# The chance that any random layer of a network is said to support the communities.
_LEVEL = 0.005
# Support is slight if under this share of a layer's edges, or of its own structure, follows the communities.
_SLIGHT = 0.1
# With so few edges per node a layer is almost a tree, which splits as well by chance as by design.
_THIN = 1.25
_WIDTH = 16  # of the encoding of a layer alone
_TERMS = "edges", "weights", "activity"


class _Fit(NamedTuple):
    """For each of the network's layers, how it follows some labels.

    Attributes
    ----------
    inside, expected
        The share of edges that agree with them, being positive and inside or negative and outside; and that by chance.
    z
        Terms x layers: the root of twice each term's gain in log-likelihood, less the half that a rate gains by chance.
    """

    inside: NDArray[np.float64]
    expected: NDArray[np.float64]
    z: NDArray[np.float64]

    @classmethod
    def of(cls, graph: Graph, labels: Labels, layers: list[int], n_layers: int) -> Self:
        """`layers` has the network's layer for each of the graph's, which keeps the two signs apart."""
        counts = Counts.of(graph, labels)
        model, degree = Likelihood(counts, Beta(), affinities=False), counts.totals.degree
        rates = (degree / (degree + tuning.PRIOR_ENDS)).sum(0)
        # The counts of a dense layer vary less than the Poisson counts that the term takes them for.
        edges = model.edges.gain / np.maximum(graph.edges.sparsity, tuning.LEAST_DISPERSION)
        # A layer's activity counts only if its nodes gather in a few communities, and not for its hubs alone.
        reached = indicator(graph.copy_layer).T @ indicator(labels)[graph.copy_node]
        usual = np.square(counts.size / len(labels)).sum()
        gathered = reached.power(2).sum(1) / reached.sum(1) ** 2 - usual > _SLIGHT * (1 - usual)
        gains = edges, model.weights.gain, model.activity.gain * gathered
        z = np.sqrt([np.maximum(np.bincount(layers, 2 * gain - rates, n_layers), 0) for gain in gains])
        shares = (
            np.where(counts.sign > 0, x, counts.volume - x) for x in (counts.totals.inside.sum(0), counts.chance.sum(0))
        )
        with np.errstate(invalid="ignore"):
            inside, expected = (
                np.bincount(layers, x, n_layers) / np.bincount(layers, counts.volume, n_layers) for x in shares
            )
        return cls(inside, expected, z)

    @property
    def linked(self) -> NDArray[np.float64]:
        """The z-score of the edges and their weights together."""
        return np.hypot(*self.z[:2])

    @property
    def slight(self) -> NDArray[np.bool_]:
        return ~(self.inside - self.expected > _SLIGHT * (1 - self.expected))


@thread_budget(None)
def layer_table(result: Partition) -> Table:
    """See `Result.layer_table`."""
    network, n_layers = result.network, result.network.n_layers
    nodes, edges = np.array([(len(layer.present), layer.n_edges) for layer in network.layers]).T
    labelled = replace(network, layers=tuple(_among(layer, result.labels >= 0) for layer in network.layers))
    needed, nothing = -ndtri(_LEVEL / n_layers), np.zeros((3, n_layers))
    fit = fair = _Fit(nothing[0] + np.nan, nothing[0] + np.nan, nothing)
    fit, fair, linked = _support(result, labelled, needed) if labelled.n_edges else (fit, fair, nothing[0])
    support = np.maximum(linked, fit.z[2])
    by_activity = (fit.z[2] >= needed) & ((linked < needed) | fit.slight)
    terms = np.where(by_activity, 2, fit.z[:2].argmax(0))
    # A layer that leans toward the communities is no noise, unless the lean may come of fitting them to it unchecked.
    leans = ~fit.slight if result.has_structure else ~fair.slight & (fair is not fit)
    # By how many standard errors the edges follow the communities, and would if a quarter of them did.
    error = np.sqrt(np.maximum(fit.expected * (1 - fit.expected), 1e-9) / np.maximum(edges, 1))
    surplus, reach = (fit.inside - fit.expected) / error, (1 - fit.expected) / 4 / error

    weighs_views = isinstance(network, ViewNetwork) and result.settings.get("layer_weights") is None
    alone, verdicts = np.full(n_layers, np.nan), []
    for s, layer in enumerate(network.layers):
        supports, follows, thin = support[s] >= needed, fit.linked[s] >= needed, edges[s] <= _THIN * nodes[s]
        if weighs_views and not result.layer_weights[s]:
            verdicts.append(NOISE)  # The neighbours in noise have a structure too, so the view's own test decides.
            continue
        structured = False
        if edges[s] and (not supports or (fit.slight[s] and terms[s] == 0)):
            structured, alone[s], explained = _structure(replace(network, layers=(layer,)), result.labels, thin)
        if structured:
            verdicts.append(SUPPORTS if follows and explained >= _SLIGHT else OWN)
        elif supports:
            verdicts.append(SUPPORTS)
        elif surplus[s] <= -needed and fit.inside[s] < fit.expected[s] / 2:
            verdicts.append(OWN)  # it links the communities to each other, and avoids their insides
        else:
            unsure = not reach[s] >= needed or (thin and follows) or leans[s]
            verdicts.append(UNDECIDED if (thin if result.n_communities == 1 else unsure) else NOISE)
    return {
        "layer": list(network.layer_ids),
        "nodes": nodes,
        "edges": edges,
        "weight": result.layer_weights,
        "modularity": result.layer_modularity,
        "inside": fit.inside,
        "expected": fit.expected,
        "support": support,
        "structure": alone,
        "verdict": verdicts,
        "through": [_TERMS[term] if verdict == SUPPORTS else "" for term, verdict in zip(terms, verdicts, strict=True)],
    }


def _among(layer: Layer, nodes: NDArray[np.bool_]) -> Layer:
    return layer if nodes.all() else only(layer, nodes[layer.source] & nodes[layer.target])


def _support(result: Partition, network: Multiplex, needed: float) -> tuple[_Fit, _Fit, NDArray]:
    """The fit to the communities, that to the fairest labels at hand, and `linked` net of what fitting has added."""
    edges, nodes, layers = prepare(network, None)
    graph, labels, rng = Graph(edges), compact(result.labels[nodes]), np.random.default_rng(0)
    fair = fit = _Fit.of(graph, labels, layers, network.n_layers)
    # Among e^C labellings, the best gains at most about C in log-likelihood on random edges. Each node's part of C, the
    # surprise of its label, is charged to the layers by their shares of the variance of its votes.
    variance = graph.copy_degree * result.layer_weights[layers][graph.copy_layer] ** 2
    price = np.log(len(labels) / np.bincount(labels))[labels] / (np.bincount(graph.copy_node, variance) + 1e-300)
    cost = np.bincount(np.take(layers, graph.copy_layer), variance * price[graph.copy_node], network.n_layers)
    z = fit.linked
    net, proven = np.where(z < needed, z, np.maximum(z - np.sqrt(2 * cost), 0)), np.zeros(network.n_layers, bool)
    if (doubted := (z >= needed) & (net < needed)).sum() > 1 and not (net >= needed).any():
        # Near the limit of detection no layer outweighs its cost, though together they are plainly not random.
        together = replace(network, layers=tuple(network.layers[s] for s in np.flatnonzero(doubted)))
        if result.has_structure or (result.has_structure is None and _structure(together, result.labels, False)[0]):
            net[doubted] = needed
    # Labels that are drawn from the proven layers alone owe the others nothing, and come at no cost.
    for _ in range(tuning.ROUNDS):
        before, proven = proven, net >= needed
        # Where the method found structure itself, a draw can only help a layer that would pass but for its cost.
        waiting = ~proven & (z >= needed if result.has_structure else z > 0)
        if np.array_equal(before, proven) or not waiting.any():
            break
        sampler = Sampler(graph, graph.equal_weights, np.zeros(len(layers), bool), rng)
        sampler.muted = ~proven[layers]
        fair = _Fit.of(graph, compact(sampler.draw(labels, 1).labels), layers, network.n_layers)
        net = np.where(z < needed, net, np.maximum(net, np.minimum(z, fair.linked) * ~proven))
    return fit, fair, net


def _structure(network: Multiplex, labels: NDArray, thin: bool) -> tuple[bool, float, float]:
    """Whether some layers have structure, their z-score on hidden edges, and how much of it the labels explain."""
    (edges, nodes, _), rng = prepare(network, None), np.random.default_rng(0)
    encoding = encode(edges, _WIDTH, rng)
    found = encoding.predicts_edges
    if not found and thin:
        sampler = Sampler(Graph(edges), encoding.layer_weights, encoding.conflicting, rng)
        found = sampler.dispersion.clustered(sampler.fit(np.zeros(len(nodes), np.int32)))
    elif not found:
        sampler, finest = grow(Graph(edges), encoding, unit_rows(encoding.x), rng)
        found = strongest_evidence(finest.labels, encoding, sampler)[0] is not Evidence.NONE
    # An adjusted R squared of the groups, for the directions that predict hidden edges or else for the first.
    x = encoding.x[:, encoding.direction_z >= min(encoding.direction_z.max(), tuning.SIGNIFICANT)]
    x, member = x - x.mean(0), indicator(compact(labels[nodes] + 1))
    between = np.square(member.T @ x).sum(1) @ (1 / member.sum(0)) / max(np.square(x).sum(), 1e-12)
    chance = (member.shape[1] - 1) / len(nodes)
    return found, encoding.z_score, float((between - chance) / (1 - chance))

"""A verdict on each layer: it supports the communities, is noise, or has a different structure of its own."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from gcfm.common.tables import Table
from gcfm.core.labels import distinct
from gcfm.core.partition import Partition
from gcfm.diagnostics.graph import Graph
from gcfm.diagnostics.structure import N_TESTS, explained, structure
from gcfm.diagnostics.support import Fit, allowances, placed_by, root_deviance

SUPPORTS = "supports the communities"
NOISE = "noise"
OWN = "has a structure of its own"
UNDECIDED = "too few edges to tell"

# For each of the two questions, the chance that any random layer of a network passes.
_LEVEL = 0.005
# Support is slight if under this share of a layer's edges, or of its own structure, follows the communities.
_SLIGHT = 0.1
# A layer lies within one community if this share of its edges would be inside however they fell among its nodes.
_CONFINED = 0.8
# With so few edges per node a layer is almost a tree, which splits as well by chance as by design.
_THIN = 1.25
_ROUNDS = 4


def layer_table(result: Partition) -> Table:
    """See `Result.layer_table`."""
    network, labels = result.network, result.labels
    graphs = [Graph.of(layer) for layer in network.layers]
    fits = [Fit.of(graph, labels) for graph in graphs]
    needed, needed_alone = (-ndtri(_LEVEL / (network.n_layers * tests)) for tests in (1, N_TESTS))
    support = _support(result, graphs, fits, needed, needed_alone)

    alone, verdicts = np.full(network.n_layers, np.nan), []
    for s, (graph, fit) in enumerate(zip(graphs, fits, strict=True)):
        supports, follows = support[s] >= needed, fit.z >= needed
        slight = fit.agreeing - fit.expected < _SLIGHT * (1 - fit.expected) and fit.expected < _CONFINED
        if len(graph.u) and (slight or not supports):
            alone[s] = structure(graph, needed_alone)
        if alone[s] >= needed_alone:
            theirs = follows and explained(graph, distinct(labels[graph.nodes] + 1)[1]) >= _SLIGHT
            verdicts.append(SUPPORTS if theirs else OWN)
        elif supports:
            verdicts.append(SUPPORTS)
        elif fit.z <= -needed and fit.agreeing < fit.expected / 2:
            verdicts.append(OWN)  # it links the communities to each other, and avoids their insides
        else:
            thin = len(graph.u) <= _THIN * len(graph.nodes)
            blind = thin if result.n_communities == 1 else fit.reach < needed or (thin and follows)
            verdicts.append(UNDECIDED if blind else NOISE)

    return {
        "layer": list(network.layer_names),
        "nodes": np.array([len(graph.nodes) for graph in graphs]),
        "edges": np.array([layer.n_edges for layer in network.layers]),
        "weight": result.layer_weights,
        "modularity": result.layer_modularity,
        "inside": np.array([fit.agreeing for fit in fits]),
        "expected": np.array([fit.expected for fit in fits]),
        "support": support,
        "structure": alone,
        "verdict": verdicts,
    }


def _support(
    result: Partition, graphs: Sequence[Graph], fits: Sequence[Fit], needed: float, needed_alone: float
) -> NDArray[np.float64]:
    """Each layer's z-score for following the communities, net of what fitting them to that layer may have added."""
    labels, weights = result.labels, result.layer_weights
    if result.n_communities == 1:
        return np.zeros(len(graphs))
    z = np.array([fit.z for fit in fits])
    net = np.where(z < needed, z, np.maximum(z - allowances(graphs, weights, labels), 0))
    doubted = np.flatnonzero((z >= needed) & (net < needed)).tolist()

    if len(doubted) > 1 and not (net >= needed).any():
        # Near the limit of detection no layer outweighs its allowance, though their sum is plainly not random.
        # A method's own test counts too, since it may see what this one does not, such as the weights.
        together = Graph.sum([graphs[s] for s in doubted], weights[doubted])
        if (found := max(structure(together, needed_alone), needed_alone * bool(result.has_structure))) >= needed_alone:
            net[doubted] = np.minimum(z[doubted], found)

    # Labels that the proven layers alone would give owe the others nothing, and need no allowance.
    proven: list[int] = []
    for _ in range(_ROUNDS):
        before, proven = proven, np.flatnonzero(net >= needed).tolist()
        doubted = [s for s in doubted if net[s] < needed]
        if not doubted or proven == before:
            break
        wanted = np.zeros(len(labels), bool)
        wanted[np.concatenate([graphs[s].nodes for s in doubted])] = True
        strengths = np.array([np.log(fits[s].agreeing / fits[s].expected) for s in proven])
        placed = placed_by([graphs[s] for s in proven], strengths, labels, wanted)
        for s in doubted:
            net[s] = max(net[s], min(z[s], Fit.of(graphs[s], placed).z))

    shares = result.sizes / result.sizes.sum()
    for s, (graph, fit) in enumerate(zip(graphs, fits, strict=True)):
        if fit.expected >= _CONFINED and graph.weight.min() > 0:
            # Such a layer sets its community apart by which nodes it reaches, and not by how it links them.
            group = labels[graph.nodes]
            counts = np.bincount(group[group >= 0])
            main, reached = counts.argmax(), counts.sum()
            net[s] = max(net[s], float(root_deviance(counts[main] / reached, shares[main], reached - 1)))
    return net

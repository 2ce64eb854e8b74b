"""The main facts of a result, for the pages that show it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gcfm.multiplex import Multiplex, counted
from gcfm.result import Result


@dataclass(frozen=True)
class Community:
    number: int
    size: int
    confidence: float
    members: list[object]


def headline(result: Result) -> str:
    """The answer in one sentence."""
    nodes = counted(int(result.sizes.sum()), "node")
    layers = counted(result.network.n_layers, "layer")
    if result.n_communities == 1:
        found = "form a single community" if result.has_structure else "show no community structure"
        return f"The {nodes} {found} across {layers}."
    if not result.has_structure:
        return f"The {nodes} were split into {result.n_communities:,} groups, but show no community structure."
    return f"The {nodes} fall into {result.n_communities:,} communities across {layers}."


def degrees(network: Multiplex) -> NDArray[np.int64]:
    """Each node's number of edges, in all layers and either direction."""
    total = np.zeros(network.n_nodes, np.int64)
    for layer in network.layers:
        np.add.at(total, layer.source, 1)
        np.add.at(total, layer.target, 1)
    return total


def standing(result: Result, score: NDArray) -> NDArray[np.intp]:
    """Each node's place within its community by falling score, from 0."""
    order = np.lexsort((-score, result.labels))
    labels = result.labels[order]
    place = np.empty(len(order), np.intp)
    place[order] = np.arange(len(order)) - np.searchsorted(labels, labels)
    return place


def largest_communities(result: Result, most: int, place: NDArray[np.intp], n_members: int = 5) -> list[Community]:
    """The first communities, each with the members that stand first in it."""
    sizes = result.sizes
    confidence = np.bincount(result.labels + 1, result.confidence)[1:] / sizes
    rows = [Community(c, int(sizes[c]), float(confidence[c]), []) for c in range(min(most, len(sizes)))]
    named = np.flatnonzero((place < n_members) & (result.labels >= 0) & (result.labels < most))
    for node in named[np.argsort(place[named], kind="stable")]:
        rows[result.labels[node]].members.append(result.nodes[node])
    return rows


def layers_by_weight(result: Result) -> NDArray[np.intp]:
    """The layers' positions, starting with those that count most in all: weight per edge times edges."""
    edges = np.array([layer.n_edges for layer in result.network.layers])
    return np.lexsort((-edges, -result.layer_weights * edges))

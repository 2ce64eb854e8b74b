"""The main facts of a result, for the pages that show it."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.common.tables import Table
from gcfm.common.text import clipped, counted
from gcfm.core.multiplex import Multiplex
from gcfm.core.partition import Partition
from gcfm.diagnostics.communities import mean_confidence

SUPPORTS = "supports the communities"
NOISE = "noise"
OWN = "has a structure of its own"
UNDECIDED = "too few edges to tell"

_LAYERS_NAMED = 3
_VERDICTS = {
    SUPPORTS: ("supports the communities", "support the communities"),
    OWN: ("has a structure of its own", "have a structure of their own"),
    NOISE: ("is noise", "are noise"),
    UNDECIDED: ("has too few edges to tell", "have too few edges to tell"),
}


@dataclass(frozen=True)
class Community:
    number: int
    size: int
    confidence: float
    members: list[object]


def headline(result: Partition) -> str:
    """The answer in one sentence."""
    nodes = counted(int(result.sizes.sum()), "node")
    layers = counted(result.network.n_layers, "layer")
    if result.n_communities == 1:
        found = "show no community structure" if result.has_structure is False else "form a single community"
        return f"The {nodes} {found} across {layers}."
    if result.has_structure is False:
        return f"The {nodes} were split into {result.n_communities:,} groups, but show no community structure."
    if result.mode == "temporal" and len(result.copies.moves[0]):
        return f"The {nodes} pass through {result.n_communities:,} communities over {layers}."
    return f"The {nodes} fall into {result.n_communities:,} communities across {layers}."


def events_in_brief(events: Table) -> str:
    """The events that the edges bear out, counted by kind in one sentence."""
    kinds = Counter(
        kind for kind, z in zip(events["event"], events["evidence"], strict=True) if z >= tuning.SIGNIFICANT
    )
    listed = ", ".join(counted(count, kind) for kind, count in sorted(kinds.items())) or "none"
    slight = len(events["event"]) - kinds.total()
    return f"Clear events: {listed}." + (f" There is little evidence for {slight:,} more." if slight else "")


def layer_verdicts(table: Table) -> str:
    """The verdicts on all layers in one sentence, with the names where they are few."""
    names: dict[str, list[str]] = {}
    for name, verdict in zip(table["layer"], table["verdict"], strict=True):
        names.setdefault(verdict, []).append(clipped(name, 30))
    parts: list[str] = []
    for verdict, (one, several) in _VERDICTS.items():
        if found := names.get(verdict):
            count = f"{len(found):,}" if parts else counted(len(found), "layer")
            if len(names) == 1:
                count = "The layer" if len(found) == 1 else "Both layers" if len(found) == 2 else f"All {count}"
            which = f" ({', '.join(found)})" if len(found) <= _LAYERS_NAMED and len(names) > 1 else ""
            parts.append(f"{count} {one if len(found) == 1 else several}{which}")
    return "; ".join(parts) + "."


def full_verdicts(table: Table) -> list[str]:
    """The verdict on each layer, with its reason if that is not the share of edges inside the communities."""
    reasons = {"weights": ", by its weights", "activity": ", by its nodes"}
    return [verdict + reasons.get(term, "") for verdict, term in zip(table["verdict"], table["through"], strict=True)]


def degrees(network: Multiplex) -> NDArray[np.int64]:
    """Each node's number of edges, in all layers and either direction."""
    total = np.zeros(network.n_nodes, np.int64)
    for layer in network.layers:
        np.add.at(total, layer.source, 1)
        np.add.at(total, layer.target, 1)
    return total


def standing(result: Partition, score: NDArray) -> NDArray[np.intp]:
    """Each node's place within its community by falling score, from 0."""
    order = np.lexsort((-score, result.labels))
    labels = result.labels[order]
    place = np.empty(len(order), np.intp)
    place[order] = np.arange(len(order)) - np.searchsorted(labels, labels)
    return place


def largest_communities(result: Partition, most: int, n_members: int = 5) -> list[Community]:
    """The first communities, each with the best connected of all who are ever its members."""
    result = result.unfolded
    sizes, place = result.sizes, standing(result, degrees(result.network))
    confidence = mean_confidence(result)
    rows = [Community(c, int(sizes[c]), float(confidence[c]), []) for c in range(min(most, len(sizes)))]
    named = np.flatnonzero((place < n_members) & (result.labels >= 0) & (result.labels < most))
    for node in named[np.argsort(place[named], kind="stable")]:
        rows[result.labels[node]].members.append(result.nodes[node])
    return rows


def layers_by_weight(result: Partition) -> NDArray[np.intp]:
    """The layers' positions, starting with those that count most in all: weight per edge times edges."""
    edges = np.array([layer.n_edges for layer in result.network.layers])
    return np.lexsort((-edges, -result.layer_weights * edges))

"""Short plain-text summaries of a result and of a partition's scores."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from gcfm.multiplex import counted
from gcfm.report.network_summary import what_was_read
from gcfm.report.text import number, paragraphs, table

if TYPE_CHECKING:
    from gcfm.result import Result

_MOST_ROWS = 15
_NAMES_SHOWN = 4
_AGREEMENT = {"nmi": "NMI", "ami": "AMI", "ari": "ARI", "purity": "purity"}


def describe_result(result: Result) -> str:
    network = result.network
    found = [f"{counted(result.n_communities, 'community', 'communities')}, modularity {number(result.modularity)}"]
    found.append(result.verdict)
    if unplaced := int((result.labels < 0).sum()):
        found.append(f"Community -1 holds {counted(unplaced, 'node')} with no edge to go by.")
    if result.n_communities == 1:
        return paragraphs(what_was_read(network), found)

    confidence = np.bincount(result.labels + 1, result.confidence)[1:] / result.sizes
    communities = [
        (str(c), f"{len(names):,}", f"{confidence[c]:.2f}", _some(names)) for c, names in enumerate(result.communities)
    ]
    layers = [
        (
            result.layer_names[s],
            f"{network.layers[s].n_edges:,}",
            f"{result.layer_weights[s]:.3f}",
            number(result.layer_modularity[s]),
        )
        for s in np.argsort(-result.layer_weights, kind="stable")
    ]
    return paragraphs(
        what_was_read(network),
        found,
        table(">>><", ("community", "nodes", "confidence", "members"), communities, _MOST_ROWS),
        table("<>>>", ("layer", "edges", "weight", "modularity"), layers, _MOST_ROWS),
    )


def describe_scores(scores: Mapping[str, Any]) -> str:
    found = [f"{counted(scores['communities'], 'community', 'communities')}, modularity {number(scores['modularity'])}"]
    if scores["unlabelled"]:
        found.append(f"Nodes with no label, each counted as a community of its own: {scores['unlabelled']:,}")
    if scores["not_in_network"]:
        found.append(f"Nodes of the partition that are not in the network: {scores['not_in_network']:,}")
    rows = [(name, number(value)) for name, value in scores["layer_modularity"].items()]
    truth = [[describe_agreement(scores)]] if "nmi" in scores else []
    return paragraphs(found, table("<>", ("layer", "modularity"), rows), *truth)


def describe_agreement(scores: Mapping[str, Any]) -> str:
    values = ", ".join(f"{name} {number(scores[key])}" for key, name in _AGREEMENT.items())
    return f"Against the truth, on the {counted(scores['compared'], 'node')} with both labels: {values}"


def _some(names: Sequence[object]) -> str:
    return ", ".join([*map(str, names[:_NAMES_SHOWN]), *(["..."] if len(names) > _NAMES_SHOWN else [])])

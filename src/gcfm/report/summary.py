"""Short plain-text summaries of a network, a result and a partition's scores."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from gcfm.multiplex import Multiplex, counted

if TYPE_CHECKING:
    from gcfm.result import Result

_MOST_ROWS = 15
_NAMES_SHOWN = 4
_AGREEMENT = {"nmi": "NMI", "ami": "AMI", "ari": "ARI", "purity": "purity"}


def network_facts(network: Multiplex) -> dict[str, Any]:
    return {
        "nodes": network.n_nodes,
        "layers": network.n_layers,
        "edges": network.n_edges,
        "directed": network.directed,
        "weighted": network.weighted,
        "isolated_nodes": int(network.isolated.sum()),
        "notes": list(network.notes),
        "per_layer": [
            {
                "name": x.name,
                "nodes": len(x.present),
                "edges": x.n_edges,
                "directed": x.directed,
                "weighted": x.weighted,
            }
            for x in network.layers
        ],
    }


def describe_network(network: Multiplex) -> str:
    rows = [(x.name, f"{len(x.present):,}", f"{x.n_edges:,}", _kind(x.directed, x.weighted)) for x in network.layers]
    return _paragraphs(_what_was_read(network), _table("<>><", ("layer", "nodes", "edges", "kind"), rows))


def describe_result(network: Multiplex, result: Result) -> str:
    found = [f"{counted(result.n_communities, 'community', 'communities')}, modularity {_number(result.modularity)}"]
    found.append(result.verdict)
    if unplaced := int((result.labels < 0).sum()):
        found.append(f"Community -1 holds {counted(unplaced, 'node')} with no edge to go by.")
    if result.n_communities == 1:
        return _paragraphs(_what_was_read(network), found)

    confidence = np.bincount(result.labels + 1, result.confidence)[1:] / result.sizes
    communities = [
        (str(c), f"{len(names):,}", f"{confidence[c]:.2f}", _some(names)) for c, names in enumerate(result.communities)
    ]
    layers = [
        (
            result.layer_names[s],
            f"{network.layers[s].n_edges:,}",
            f"{result.layer_weights[s]:.3f}",
            _number(result.layer_modularity[s]),
        )
        for s in np.argsort(-result.layer_weights, kind="stable")
    ]
    return _paragraphs(
        _what_was_read(network),
        found,
        _table(">>><", ("community", "nodes", "confidence", "members"), communities, _MOST_ROWS),
        _table("<>>>", ("layer", "edges", "weight", "modularity"), layers, _MOST_ROWS),
    )


def describe_scores(scores: Mapping[str, Any]) -> str:
    found = [
        f"{counted(scores['communities'], 'community', 'communities')}, modularity {_number(scores['modularity'])}"
    ]
    if scores["unlabelled"]:
        found.append(f"Nodes with no label, each counted as a community of its own: {scores['unlabelled']:,}")
    if scores["not_in_network"]:
        found.append(f"Nodes of the partition that are not in the network: {scores['not_in_network']:,}")
    rows = [(name, _number(value)) for name, value in scores["layer_modularity"].items()]
    truth = [[describe_agreement(scores)]] if "nmi" in scores else []
    return _paragraphs(found, _table("<>", ("layer", "modularity"), rows), *truth)


def describe_agreement(scores: Mapping[str, Any]) -> str:
    values = ", ".join(f"{name} {_number(scores[key])}" for key, name in _AGREEMENT.items())
    return f"Against the truth, on the {counted(scores['compared'], 'node')} with both labels: {values}"


def printable(text: str) -> str:
    """Text from a file with its control characters spelled out, so that it cannot drive the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def _what_was_read(network: Multiplex) -> list[str]:
    sizes = counted(network.n_nodes, "node"), counted(network.n_layers, "layer"), counted(network.n_edges, "edge")
    isolated = int(network.isolated.sum())
    notes = [*network.notes, *([f"nodes with no edge: {isolated:,}"] if isolated else [])]
    return [f"{', '.join(sizes)}; {_kind(network.directed, network.weighted)}", *(f"  {note}" for note in notes)]


def _kind(directed: bool, weighted: bool) -> str:
    return f"{'' if directed else 'un'}directed, {'' if weighted else 'un'}weighted"


def _number(value: float) -> str:
    return f"{value:z.3f}"


def _some(names: Sequence[object]) -> str:
    return ", ".join([*map(str, names[:_NAMES_SHOWN]), *(["..."] if len(names) > _NAMES_SHOWN else [])])


def _table(align: str, header: Sequence[str], rows: Sequence[Sequence[str]], most: int | None = None) -> list[str]:
    shown = [header, *rows[:most]]
    widths = [max(map(len, column)) for column in zip(*shown, strict=True)]
    lines = ["  ".join(f"{x:{a}{w}}" for x, a, w in zip(row, align, widths, strict=True)).rstrip() for row in shown]
    return lines + ([f"... and {len(rows) - most:,} more"] if most and len(rows) > most else [])


def _paragraphs(*paragraphs: Sequence[str]) -> str:
    return "\n\n".join("\n".join(map(printable, lines)) for lines in paragraphs)

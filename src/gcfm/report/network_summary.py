"""What was read, as text and as facts."""

from __future__ import annotations

from typing import Any

from gcfm.multiplex import Multiplex, counted
from gcfm.report.text import paragraphs, table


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
    return paragraphs(what_was_read(network), table("<>><", ("layer", "nodes", "edges", "kind"), rows))


def what_was_read(network: Multiplex) -> list[str]:
    sizes = counted(network.n_nodes, "node"), counted(network.n_layers, "layer"), counted(network.n_edges, "edge")
    isolated = int(network.isolated.sum())
    notes = [*network.notes, *([f"nodes with no edge: {isolated:,}"] if isolated else [])]
    return [f"{', '.join(sizes)}; {_kind(network.directed, network.weighted)}", *(f"  {note}" for note in notes)]


def _kind(directed: bool, weighted: bool) -> str:
    return f"{'' if directed else 'un'}directed, {'' if weighted else 'un'}weighted"

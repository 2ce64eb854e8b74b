"""What was read, as text and as facts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from gcfm.common.text import counted, paragraphs, table
from gcfm.multiplex import Layer, Multiplex


def network_facts(network: Multiplex) -> dict[str, Any]:
    return {
        "nodes": network.n_nodes,
        "layers": network.n_layers,
        "edges": network.n_edges,
        "directed": network.directed,
        "direction": network.direction,
        "weighted": network.weighted,
        "signed": network.signed,
        "isolated_nodes": int(network.isolated.sum()),
        "attributes": list(network.attributes),
        "notes": list(network.notes),
        "per_layer": [
            {
                "name": x.name,
                "nodes": len(x.present),
                "edges": x.n_edges,
                "directed": x.directed,
                "weighted": x.weighted,
                "signed": x.signed,
            }
            for x in network.layers
        ],
    }


def describe_network(network: Multiplex) -> str:
    rows = [(x.name, f"{len(x.present):,}", f"{x.n_edges:,}", _kind([x])) for x in network.layers]
    attributes = [f"  node attributes: {', '.join(network.attributes)}"] if network.attributes else []
    return paragraphs(what_was_read(network) + attributes, table("<>><", ("layer", "nodes", "edges", "kind"), rows))


def what_was_read(network: Multiplex) -> list[str]:
    sizes = counted(network.n_nodes, "node"), counted(network.n_layers, "layer"), counted(network.n_edges, "edge")
    isolated = int(network.isolated.sum())
    notes = [
        f"direction: {network.direction}",
        *network.notes,
        *([f"nodes with no edge: {isolated:,}"] if isolated else []),
    ]
    return [f"{', '.join(sizes)}; {_kind(network.layers)}", *(f"  {note}" for note in notes)]


def _kind(layers: Sequence[Layer]) -> str:
    n_directed = sum(layer.directed for layer in layers)
    way = "undirected" if not n_directed else "directed" if n_directed == len(layers) else "partly directed"
    if any(layer.signed for layer in layers):
        return f"{way}, with negative weights"
    return f"{way}, {'' if any(layer.weighted for layer in layers) else 'un'}weighted"

"""What was read, as text and as facts."""

from __future__ import annotations

from typing import Any

from gcfm.common.text import paragraphs, table
from gcfm.core.multiplex import Multiplex, kind_of, what_was_read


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
    rows = [(x.name, f"{len(x.present):,}", f"{x.n_edges:,}", kind_of([x])) for x in network.layers]
    attributes = [f"  node attributes: {', '.join(network.attributes)}"] if network.attributes else []
    return paragraphs(what_was_read(network) + attributes, table("<>><", ("layer", "nodes", "edges", "kind"), rows))

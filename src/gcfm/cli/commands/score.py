"""gcfm score"""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import numpy as np

import gcfm
from gcfm.cli import inputs, running
from gcfm.cli.stdout import emit
from gcfm.report import summary

ABOUT = "measure any partition of a network"


def add_arguments(parser: ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument("partition", type=Path, metavar="PARTITION", help="CSV with the columns node and community")
    about = "the partition also has the column layer, and gives a node a community in each"
    parser.add_argument("--per-layer", action="store_true", help=about)
    about = "of modularity: one for all layers, or one each, such as 1,0.5,2 or work=2 (default: 1)"
    parser.add_argument("--resolution", type=_resolution, default=1.0, metavar="R", help=about)
    parser.add_argument(
        "--coupling", type=float, default=0.0, help="between a node's copies in the layers (default: 0)"
    )
    parser.add_argument("--ordinal", action="store_true", help="couple each layer only to the next, as for time steps")
    inputs.add_truth(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: Namespace) -> None:
    network = inputs.read(args)
    partition: Any
    if args.per_layer:
        from gcfm.readers.layer_label_table import read_layer_labels

        partition, strangers = read_layer_labels(args.partition, network)
        nodes, labels = partition.node, partition.label
    else:
        partition, unknown = inputs.labels(args, args.partition, network)
        strangers = len(unknown)
        nodes = np.flatnonzero(partition >= 0)
        labels = partition[nodes]
    by_layer = gcfm.layer_modularity(network, partition, args.resolution).tolist()
    scores: dict[str, Any] = {
        "communities": len(np.unique(labels)),
        "unlabelled": network.n_nodes - len(np.unique(nodes)),
        "not_in_network": strangers,
        "modularity": gcfm.modularity(network, partition, args.resolution, args.coupling, ordinal=args.ordinal),
        "layer_modularity": dict(zip(network.layer_names, by_layer, strict=True)),
    }
    if args.truth:
        scores |= gcfm.agreement(inputs.labels(args, args.truth, network)[0][nodes], labels)
    emit(f"{json.dumps(scores, indent=2) if args.json else summary.describe_scores(scores, args.per_layer)}\n".encode())


def _resolution(text: str) -> float | list[float] | dict[str, float]:
    values = running.by_layer(text)
    return values[0] if isinstance(values, list) and len(values) == 1 else values

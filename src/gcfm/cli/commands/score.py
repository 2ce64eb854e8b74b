"""gcfm score"""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import gcfm
from gcfm.cli import inputs
from gcfm.cli.stdout import emit
from gcfm.report import summary

ABOUT = "measure any partition of a network"


def add_arguments(parser: ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument("partition", type=Path, metavar="PARTITION", help="CSV with the columns node and community")
    parser.add_argument("--resolution", type=float, default=1.0, help="of modularity (default: 1)")
    parser.add_argument(
        "--coupling", type=float, default=0.0, help="between a node's copies in the layers (default: 0)"
    )
    inputs.add_truth(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: Namespace) -> None:
    network = inputs.read(args)
    labels, strangers = inputs.labels(args.partition, network)
    by_layer = gcfm.layer_modularity(network, labels, args.resolution).tolist()
    scores: dict[str, Any] = {
        "communities": int(labels.max()) + 1,
        "unlabelled": int((labels < 0).sum()),
        "not_in_network": strangers,
        "modularity": gcfm.modularity(network, labels, args.resolution, args.coupling),
        "layer_modularity": dict(zip(network.layer_names, by_layer, strict=True)),
    }
    if args.truth:
        scores |= gcfm.agreement(inputs.labels(args.truth, network)[0], labels)
    emit(f"{json.dumps(scores, indent=2) if args.json else summary.describe_scores(scores)}\n".encode())

"""The commands on communities that were found earlier: ``report`` and ``score``."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import numpy as np

import gcfm
from gcfm.cli import input_options as inputs, output_options as outputs
from gcfm.errors import OutputError
from gcfm.io.formats.registry import RESULT_FORMATS
from gcfm.io.given_labels import is_saved, labels_for
from gcfm.report import summary


def add_report(parser: ArgumentParser) -> None:
    parser.set_defaults(run=_report)
    parser.add_argument("saved", type=Path, metavar="SAVED", help="a file from gcfm detect -o NAME.gcfm")
    parser.add_argument("--level", type=int, metavar="K", help="take the hierarchy's level of K communities")
    outputs.add_arguments(parser, default="the page, as NAME.html beside SAVED")
    parser.add_argument("-q", "--quiet", action="store_true", help="print no summary")


def _report(args: Namespace) -> None:
    asked = outputs.requested(args)
    places = asked or [_page_beside(args.saved)]
    outputs.check_all(places, [args.saved])
    result = gcfm.load(args.saved)
    if args.level is not None:
        result = result.at_level(args.level)
    outputs.write_all(places, result)
    if not args.quiet:
        where = "" if asked else f"\n\nThe page is {places[0].path}"
        print(summary.describe_result(result) + where, file=sys.stderr)


def _page_beside(saved: Path) -> outputs.Destination:
    page = saved.parent / f"{saved.stem}.html"
    if page.exists():
        raise OutputError(f"{page} exists; to replace it or to write elsewhere, name the page with -o")
    return outputs.Destination(page, RESULT_FORMATS)


def add_score(parser: ArgumentParser) -> None:
    parser.set_defaults(run=_score)
    inputs.add_arguments(parser)
    parser.add_argument(
        "partition",
        type=Path,
        metavar="PARTITION",
        help="a table with the columns node and community, or a saved result",
    )
    about = "the partition also has the column layer, and gives a node a community in each"
    parser.add_argument("--per-layer", action="store_true", help=about)
    about = "of modularity: one for all layers, or one each, such as 1,0.5,2 or work=2 (default: 1)"
    parser.add_argument("--resolution", type=_resolution, default=1.0, metavar="R", help=about)
    about = "between a node's copies in the layers (default: 0)"
    parser.add_argument("--coupling", type=float, default=0.0, help=about)
    parser.add_argument("--ordinal", action="store_true", help="couple each layer only to the next, as for time steps")
    inputs.add_truth(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def _score(args: Namespace) -> None:
    network = inputs.read(args)
    partition: Any
    if args.per_layer:
        from gcfm.io.tables.label_table import read_layer_labels

        if is_saved(args.partition):
            partition, strangers = labels_for(network, gcfm.load(args.partition).layer_label_table()), 0
        else:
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
    text = json.dumps(scores, indent=2) if args.json else summary.describe_scores(scores, args.per_layer)
    outputs.emit(f"{text}\n".encode())


def _resolution(text: str) -> float | list[float] | dict[str, float]:
    values = inputs.by_layer(text)
    return values[0] if isinstance(values, list) and len(values) == 1 else values

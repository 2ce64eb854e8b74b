"""gcfm detect"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import gcfm
from gcfm.cli import features, inputs, outputs, running
from gcfm.cli.progress import progress_bar
from gcfm.report import summary

ABOUT = "find communities, and write the table node,community,confidence"


def add_arguments(parser: ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument(
        "-k", "--communities", dest="k", type=int, help="exactly this many (default: chosen from the evidence)"
    )
    parser.add_argument(
        "--layer-weights",
        type=running.by_layer,
        metavar="W",
        help="such as 1,0.5,0 or work=2,email=0 (default: learned)",
    )
    about = "take the level of highest modularity at this resolution: above 1 for smaller communities"
    parser.add_argument("--resolution", type=float, metavar="R", help=about)
    parser.add_argument("--min-size", type=int, metavar="N", help="no community has fewer nodes")
    about = "table of node and label: nodes with one label stay together, and with different ones apart"
    parser.add_argument("--fixed", type=Path, metavar="FILE", help=about)
    features.add_arguments(parser)
    running.add_arguments(parser)
    outputs.add_arguments(parser)
    inputs.add_truth(parser)
    parser.add_argument("-q", "--quiet", action="store_true", help="print no summary")


def run(args: Namespace) -> None:
    outputs.check(args, [*inputs.paths(args), *features.paths(args), *filter(None, [args.truth, args.fixed])])
    with progress_bar() as progress:
        network, attributes = features.read(args, inputs.read(args))
        outputs.check_network(args, network)
        truth = inputs.labels(args, args.truth, network)[0] if args.truth else None
        options = {name: getattr(args, name) for name in ("layer_weights", "resolution", "min_size")}
        options["fixed"] = inputs.side_file(args, args.fixed)
        result = gcfm.detect(network, args.k, attributes, progress=progress, **options, **running.options(args))
    outputs.write(args, result)
    if not args.quiet:
        text = summary.describe_result(result)
        if truth is not None:
            text += "\n\n" + summary.describe_agreement(gcfm.agreement(truth, result.labels))
        print(f"\n{text}" if sys.stdout.isatty() and not args.output else text, file=sys.stderr)

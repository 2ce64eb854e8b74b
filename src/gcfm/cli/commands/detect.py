"""gcfm detect"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace

import gcfm
from gcfm.cli import features, inputs, outputs, running
from gcfm.report import summary
from gcfm.report.progress import progress_bar

ABOUT = "find communities, and write the table node,community,confidence"


def add_arguments(parser: ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument(
        "-k", "--communities", dest="k", type=int, help="exactly this many (default: chosen from the evidence)"
    )
    parser.add_argument(
        "--layer-weights", type=_layer_weights, metavar="W", help="such as 1,0.5,0 or work=2,email=0 (default: learned)"
    )
    features.add_arguments(parser)
    running.add_arguments(parser)
    outputs.add_arguments(parser)
    inputs.add_truth(parser)
    parser.add_argument("-q", "--quiet", action="store_true", help="print no summary")


def run(args: Namespace) -> None:
    outputs.check(args, [*inputs.paths(args), *features.paths(args), *([args.truth] if args.truth else [])])
    with progress_bar() as progress:
        network = inputs.read(args)
        truth = inputs.labels(args.truth, network)[0] if args.truth else None
        options = {"layer_weights": args.layer_weights, **running.options(args)}
        result = gcfm.detect(network, args.k, features.chosen(args), progress=progress, **options)
    outputs.write(args, result)
    if not args.quiet:
        text = summary.describe_result(result)
        if truth is not None:
            text += "\n\n" + summary.describe_agreement(gcfm.agreement(truth, result.labels))
        print(f"\n{text}" if sys.stdout.isatty() and not args.output else text, file=sys.stderr)


def _layer_weights(text: str) -> list[float] | dict[str, float]:
    items = [item.rpartition("=") for item in text.split(",")]
    try:
        if all(equals for _, equals, _ in items):
            return {name.strip(): float(value) for name, _, value in items}
        return [float(item) for item in text.split(",")]
    except ValueError:
        raise ArgumentTypeError(f"expected weights such as 1,0.5,0 or work=2,email=0, not {text!r}") from None

"""gcfm compare"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

import gcfm
from gcfm.cli import features, inputs, outputs, running
from gcfm.cli.progress import progress_bar
from gcfm.cli.stdout import emit
from gcfm.errors import GcfmError
from gcfm.methods import METHODS
from gcfm.writers.formats import TABLE_FORMATS, format_of

if TYPE_CHECKING:
    from gcfm.runs.comparison import Comparison

ABOUT = "run several methods, and tabulate their quality and time"


def add_arguments(parser: ArgumentParser) -> None:
    inputs.add_arguments(parser)
    about = f"any of {', '.join(METHODS)}, with spaces or commas between (default: all)"
    parser.add_argument("--methods", nargs="+", metavar="NAME", help=about)
    parser.add_argument("--seeds", type=int, default=3, metavar="N", help="runs of each method (default: 3)")
    inputs.add_truth(parser)
    number = parser.add_mutually_exclusive_group()
    about = "for the methods that need their number; without it they are not run"
    number.add_argument("-k", "--communities", dest="k", type=int, help=about)
    number.add_argument("--k-from-truth", action="store_true", help="as -k, with the number of known classes")
    parser.add_argument("--k-for-all", action="store_true", help="give k also to the methods that can choose it")
    features.add_arguments(parser)
    running.add_resources(parser)
    about = f"also write the table as .{', .'.join(TABLE_FORMATS)}; - is CSV on standard output"
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help=about)
    parser.add_argument("--each-run", type=Path, metavar="FILE", help="write a row for each method and seed")


def run(args: Namespace) -> None:
    from gcfm.runs.comparison import Interrupted

    paths = {"table": args.output, "runs": args.each_run}
    places = {name: outputs.Destination(path, format_of(path, TABLE_FORMATS)) for name, path in paths.items() if path}
    read = [*inputs.paths(args), *features.paths(args), *([args.truth] if args.truth else [])]
    outputs.check_all(list(places.values()), read)
    try:
        comparison = _compared(args)
    except Interrupted as stop:
        if stop.comparison.table["runs"].any():  # half a table replaces no earlier file
            _show(stop.comparison, {name: place for name, place in places.items() if not place.path.exists()})
        raise
    _show(comparison, places)
    if not comparison.table["runs"].any():
        raise GcfmError("no method gave a result")


def _compared(args: Namespace) -> Comparison:
    with progress_bar() as progress:
        network, attributes = features.read(args, inputs.read(args))
        return gcfm.compare(
            network,
            args.methods and ",".join(args.methods).replace(",", " ").split(),
            truth=args.truth and inputs.labels(args, args.truth, network)[0],
            n_communities=args.k,
            k_from_truth=args.k_from_truth,
            k_for_all=args.k_for_all,
            features=attributes,
            seeds=args.seeds,
            progress=progress,
            **running.resources(args),
        )


def _show(comparison: Comparison, places: dict[str, outputs.Destination]) -> None:
    try:
        for name, place in places.items():
            place.write(getattr(comparison, name))
    finally:
        if any(place.path == outputs.STDOUT for place in places.values()):
            print(comparison, file=sys.stderr)
        else:
            emit(f"{comparison}\n".encode())

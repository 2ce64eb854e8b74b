"""The commands that run methods: ``detect`` and ``compare``."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import get_args

import gcfm
from gcfm.cli import input_options as inputs, output_options as outputs
from gcfm.common.progress import COMPILING, Progress
from gcfm.core.partition import Mode
from gcfm.errors import GcfmError
from gcfm.io.formats.registry import RESULT_FORMATS, TABLE_FORMATS
from gcfm.methods import METHODS
from gcfm.report import summary

# The options that `gcfm.detect` and `gcfm.compare` both take under the same names.
_RESOURCES = "seed", "threads", "device", "executor"


def add_detect(parser: ArgumentParser) -> None:
    parser.set_defaults(run=_detect)
    inputs.add_arguments(parser)
    about = "temporal and per-layer give a node a community in each layer, with and without an order (default: shared)"
    parser.add_argument("--mode", default="shared", choices=get_args(Mode), help=about)
    about = "exactly this many (default: chosen from the evidence)"
    parser.add_argument("-k", "--communities", dest="k", type=int, help=about)
    about = "such as 1,0.5,0 or work=2,email=0 (default: learned)"
    parser.add_argument("--layer-weights", type=inputs.by_layer, metavar="W", help=about)
    about = "take the level of highest modularity at this resolution: above 1 for smaller communities"
    parser.add_argument("--resolution", type=float, metavar="R", help=about)
    parser.add_argument("--min-size", type=int, metavar="N", help="no community has fewer nodes")
    about = "table of node and label: nodes with one label stay together, and with different ones apart"
    parser.add_argument("--fixed", type=Path, metavar="FILE", help=about)
    inputs.add_features(parser)
    about = f"one of {', '.join(METHODS)} (default: gcfm)"
    parser.add_argument("--method", default="gcfm", choices=METHODS, metavar="NAME", help=about)
    about = "run N times, and give the consensus with its stability (default: 1)"
    parser.add_argument("--runs", type=int, default=1, metavar="N", help=about)
    _add_resources(parser)
    outputs.add_arguments(parser)
    inputs.add_truth(parser)
    parser.add_argument("-q", "--quiet", action="store_true", help="print no summary")


def _detect(args: Namespace) -> None:
    places = outputs.requested(args)
    if not args.output and all(place.path != outputs.STDOUT for place in places):
        places.insert(0, outputs.Destination(outputs.STDOUT, RESULT_FORMATS, "csv"))
    outputs.check_all(places, inputs.paths(args))
    if args.mode != "temporal" and any(place.table == "events" for place in places):
        raise GcfmError("the table of events needs --mode temporal")
    with _progress_bar() as progress:
        network, attributes = inputs.read_with_features(args)
        outputs.check_network(places, network)
        truth = inputs.labels(args, args.truth, network)[0] if args.truth else None
        names = "mode", "method", "runs", "layer_weights", "resolution", "min_size", *_RESOURCES
        options = {name: getattr(args, name) for name in names}
        options["fixed"] = inputs.side_file(args, args.fixed)
        result = gcfm.detect(network, args.k, attributes, progress=progress, **options)
    outputs.write_all(places, result)
    if not args.quiet:
        text = summary.describe_result(result)
        if truth is not None:
            rows, unit = result.by_layer, "node-layer pair" if result.by_layer else "node"
            scores = gcfm.agreement(truth[rows.node], rows.label) if rows else gcfm.agreement(truth, result.labels)
            text += "\n\n" + summary.describe_agreement(scores, unit)
        print(f"\n{text}" if sys.stdout.isatty() and not args.output else text, file=sys.stderr)


def add_compare(parser: ArgumentParser) -> None:
    parser.set_defaults(run=_compare)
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
    inputs.add_features(parser)
    _add_resources(parser)
    about = f"also write the table as .{', .'.join(TABLE_FORMATS)}; - is CSV on standard output"
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help=about)
    parser.add_argument("--each-run", type=Path, metavar="FILE", help="write a row for each method and seed")


def _compare(args: Namespace) -> None:
    from gcfm.runs.comparison import Interrupted

    paths = {"table": args.output, "runs": args.each_run}
    places = {name: outputs.Destination(path, TABLE_FORMATS) for name, path in paths.items() if path}
    outputs.check_all(places.values(), inputs.paths(args))
    try:
        comparison = _compared(args)
    except Interrupted as stop:
        if stop.comparison.table["runs"].any():  # half a table replaces no earlier file
            _show(stop.comparison, {name: place for name, place in places.items() if not place.path.exists()})
        raise
    _show(comparison, places)
    if not comparison.table["runs"].any():
        raise GcfmError("no method gave a result")


def _compared(args: Namespace) -> gcfm.Comparison:
    with _progress_bar() as progress:
        network, attributes = inputs.read_with_features(args)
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
            **{name: getattr(args, name) for name in _RESOURCES},
        )


def _show(comparison: gcfm.Comparison, places: dict[str, outputs.Destination]) -> None:
    try:
        for name, place in places.items():
            place.write(getattr(comparison, name))
    finally:
        if any(place.path == outputs.STDOUT for place in places.values()):
            print(comparison, file=sys.stderr)
        else:
            outputs.emit(f"{comparison}\n".encode())


def _add_resources(parser: ArgumentParser) -> None:
    """The options that do not depend on the method."""
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument("--threads", type=int, metavar="N", help="default: one per core")
    parser.add_argument("--device", default="cpu", help="cpu, cuda or cuda:N (default: cpu)")
    where = parser.add_mutually_exclusive_group()
    about = "processes that share several runs (default: as many as the cores and the memory allow)"
    where.add_argument("--workers", type=int, dest="executor", metavar="N", help=about)
    about = "send the runs to the Dask scheduler at this address"
    where.add_argument("--cluster", dest="executor", metavar="ADDRESS", help=about)


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, which is gone when the work ends. A log only gets word of compilation, once."""
    if not sys.stderr.isatty():
        said: set[str] = set()

        def log(stage: str, done: float | None) -> None:
            if stage == COMPILING and stage not in said:
                said.add(stage)
                print(stage, file=sys.stderr, flush=True)

        yield log
        return

    from rich import console, progress

    columns = progress.BarColumn(), progress.TimeElapsedColumn(), progress.TextColumn("{task.description}")
    with progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Reading", total=1)
        yield lambda stage, done: bar.update(task, description=stage, completed=done)

"""The commands that describe or write a network: ``info``, ``convert`` and ``generate``."""

import json
import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gcfm
from gcfm.cli import input_options as inputs, output_options as outputs
from gcfm.common.text import counted, paragraphs
from gcfm.core.multiplex import what_was_read
from gcfm.errors import OutputError
from gcfm.io.formats.registry import NETWORK_FORMATS
from gcfm.report import summary

_TRUTH_FORMATS = "csv", "tsv", "parquet", "xlsx"


def chances(text: str) -> float | list[float]:
    return [float(item) for item in text.split(",")] if "," in text else float(text)


# The generator's argument: its flags, type and help. An option that is left out keeps the generator's default.
Arguments = dict[str, tuple[str, Callable[[str], Any], str]]
_SIZE: Arguments = {
    "n_nodes": ("-n --nodes", int, "default: 1000"),
    "n_layers": ("--layers", int, "default: 4"),
    "degree_exponent": ("--degree-exponent", float, "of the power law of degrees (default: 2)"),
}
_EXTRAS: Arguments = {
    "noise_layers": ("--noise-layers", int, "further layers with no communities (default: 0)"),
    "noise_degree": ("--noise-degree", float, "their mean degree (default: that of the others)"),
    "absent": ("--absent", float, "the chance that a node is missing from a layer (default: 0)"),
    "seed": ("--seed", int, "default: 0"),
}
_MLFR: Arguments = {
    "mixing": ("--mixing", float, "the share of each node's edges that leave its community (default: 0.3)"),
    "mean_degree": ("--mean-degree", float, "in each layer (default: 10)"),
    "max_degree": ("--max-degree", int, "default: three times the mean"),
    "min_size": ("--min-size", int, "of a community (default: the smallest degree)"),
    "max_size": ("--max-size", int, "of a community (default: just over 1.1 times the largest degree)"),
    "size_exponent": ("--size-exponent", float, "of the power law of community sizes (default: 1)"),
    "overlap_exponent": ("--overlap-exponent", float, "larger values repeat fewer edges across layers (default: 2)"),
    "degree_exchange": ("--degree-exchange", float, "the chance to swap degrees in a later layer (default: 0)"),
    "membership_exchange": ("--membership-exchange", float, "the same for communities (default: 0)"),
}
_BAZZI: Arguments = {
    "mixing": ("--mixing", float, "the share of edges that ignore the communities (default: 0.1)"),
    "n_communities": ("-k --communities", int, "at most this many (default: 10)"),
    "copying": ("--copying", chances, "the chance to copy a label from another layer, or one a step (default: 1)"),
    "temporal": ("--temporal", bool, "copy from the previous layer, not from any"),
    "concentration": ("--concentration", float, "large values make the communities' sizes alike (default: 1)"),
    "min_degree": ("--min-degree", float, "expected, in each layer (default: 5)"),
    "max_degree": ("--max-degree", float, "expected, in each layer (default: 70 or the number of other nodes)"),
}
MODELS = {
    "mlfr": ("the multilayer LFR benchmark: layers share their communities and some edges", _SIZE | _MLFR | _EXTRAS),
    "bazzi": ("the model of Bazzi et al.: communities may change from layer to layer", _SIZE | _BAZZI | _EXTRAS),
}


def add_info(parser: ArgumentParser) -> None:
    parser.set_defaults(run=_info)
    inputs.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def _info(args: Namespace) -> None:
    network = inputs.read(args)
    text = json.dumps(summary.network_facts(network), indent=2) if args.json else summary.describe_network(network)
    outputs.emit(f"{text}\n".encode())


def add_convert(parser: ArgumentParser) -> None:
    parser.set_defaults(run=_convert)
    inputs.add_arguments(parser)
    about = f"as .{', .'.join(NETWORK_FORMATS)} (.net is Infomap's); may be repeated (default: the last path)"
    parser.add_argument("-o", "--output", type=Path, action="append", metavar="FILE", help=about)
    outputs.add_format(parser, NETWORK_FORMATS)
    parser.add_argument("-q", "--quiet", action="store_true", help="do not say what was read")


def _convert(args: Namespace) -> None:
    paths = args.output or [_implied_output(args)]
    places = [outputs.Destination(path, NETWORK_FORMATS, args.output_format) for path in paths]
    outputs.check_all(places, inputs.paths(args))
    network = inputs.read(args)
    if not args.quiet:
        print(paragraphs(what_was_read(network)), file=sys.stderr)
    for place in places:
        place.write(network)


def _implied_output(args: Namespace) -> Path:
    """The last of several paths, as in `convert edges.csv edges.mpx`; else standard output."""
    if len(args.input) == 1 or args.output_format:
        return outputs.STDOUT
    if Path(args.input[-1]).exists():
        raise OutputError(f"{args.input[-1]} exists, so it may be a layer to read; name the output with -o")
    return Path(args.input.pop())


def add_generate(parser: ArgumentParser) -> None:
    parser.set_defaults(run=_generate)
    models = parser.add_subparsers(dest="model", metavar="MODEL", required=True)
    for model, (title, arguments) in MODELS.items():
        sub = models.add_parser(model, help=title, description=f"Make a network from {title}.")
        for name, (flags, kind, about) in arguments.items():
            how: dict[str, Any] = {"type": kind, "metavar": "N" if kind is int else "X"}
            how = {"action": "store_true"} if kind is bool else how
            sub.add_argument(*flags.split(), dest=name, default=SUPPRESS, help=about, **how)
        group = sub.add_argument_group("output")
        about = f"the network, as .{', .'.join(NETWORK_FORMATS)} (default: CSV on standard output)"
        group.add_argument("-o", "--output", type=Path, default=outputs.STDOUT, metavar="FILE", help=about)
        outputs.add_format(group, NETWORK_FORMATS)
        about = "the table node,label (default: NAME.truth.csv beside an output file NAME.csv)"
        group.add_argument("--truth", type=Path, metavar="FILE", help=about)
        about = "the table node,layer,label, for communities that change between layers"
        group.add_argument("--layer-truth", type=Path, metavar="FILE", help=about)
        group.add_argument("-q", "--quiet", action="store_true", help="print no summary")


def _generate(args: Namespace) -> None:
    places = {"network": outputs.Destination(args.output, NETWORK_FORMATS, args.output_format)}
    for what, path in ("truth", args.truth or _beside(args.output)), ("truth by layer", args.layer_truth):
        if path:
            places[what] = outputs.Destination(path, _TRUTH_FORMATS)
    outputs.check_all(places.values(), [])

    given = {name: value for name, value in vars(args).items() if name in MODELS[args.model][1]}
    made = getattr(gcfm.generators, args.model)(**given)
    contents = {"network": lambda: made.network, "truth": made.truth_table, "truth by layer": made.layer_truth_table}
    # Files come first, as the reader of a pipe may leave early.
    for what, place in sorted(places.items(), key=lambda item: item[1].path == outputs.STDOUT):
        place.write(contents[what]())
    if not args.quiet:
        said = [f"{counted(made.n_communities, 'community', 'communities')}, measured mixing {made.mixing:.3f}"]
        said += [f"The {what} is in {place.path}." for what, place in places.items() if place.path != outputs.STDOUT]
        said += [] if "truth" in places else ["The truth was not written; name a file for it with --truth."]
        print(paragraphs([what_was_read(made.network)[0], *said]), file=sys.stderr)


def _beside(output: Path) -> Path | None:
    """Where the truth goes by default. A stream has no such place."""
    if output == outputs.STDOUT or (output.exists() and not output.is_file()):
        return None
    return output.with_name(f"{Path(output.name.removesuffix('.gz')).stem}.truth.csv")

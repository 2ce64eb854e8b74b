"""gcfm generate"""

from __future__ import annotations

import sys
from argparse import SUPPRESS, ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gcfm
from gcfm.cli import outputs
from gcfm.common.text import counted, paragraphs
from gcfm.core.multiplex import what_was_read
from gcfm.writers.formats import NETWORK_FORMATS, format_of

ABOUT = "make a random network with known communities"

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


def add_arguments(parser: ArgumentParser) -> None:
    models = parser.add_subparsers(dest="model", metavar="MODEL", required=True)
    for model, (summary, arguments) in MODELS.items():
        sub = models.add_parser(model, help=summary, description=f"Make a network from {summary}.")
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


def run(args: Namespace) -> None:
    places = {"network": outputs.Destination(args.output, format_of(args.output, NETWORK_FORMATS, args.output_format))}
    for what, path in ("truth", args.truth or _beside(args.output)), ("truth by layer", args.layer_truth):
        if path:
            places[what] = outputs.Destination(path, format_of(path, _TRUTH_FORMATS))
    outputs.check_all(list(places.values()), [])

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

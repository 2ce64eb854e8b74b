"""The options that say what to read and how: the network, and the tables beside it."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, BooleanOptionalAction, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gcfm
from gcfm.core.features import Features
from gcfm.io.formats.registry import INPUT_FORMATS
from gcfm.io.given_labels import is_saved, read_labels
from gcfm.io.read_options import ReadOptions
from gcfm.io.side_inputs import attach
from gcfm.views.scverse import is_annotated

if TYPE_CHECKING:
    from gcfm.io.input_file import InputFile

# The keywords of `gcfm.read`, under which the parser keeps their options.
_KEYWORDS = (
    "directed nodes source target layer weight columns layers time window two_mode distances format encoding decimal"
)


def add_arguments(parser: ArgumentParser) -> None:
    about = "a network in any format, a folder, or one file per layer; - is standard input"
    parser.add_argument("input", nargs="+", type=Path, metavar="INPUT", help=about)
    group = parser.add_argument_group("reading the input", "Most files need none of these.")
    about = "each input is a view: a table of measurements with a row for each sample. .h5ad and .h5mu files always are"
    group.add_argument("--views", action="store_true", help=about)
    about = "what the views hold: counts, proteins, words, measurements or prepared; or by view, as in rna=counts"
    group.add_argument("--preparation", metavar="KIND", help=f"{about} (default: by their values)")
    way = group.add_mutually_exclusive_group()
    way.add_argument("--directed", action="store_const", const=True, help="read rows as arcs")
    way.add_argument("--undirected", action="store_const", const=False, dest="directed", help="ignore direction")
    for role in "source", "target":
        group.add_argument(f"--{role}", metavar="NAME", help=f"the column of each edge's {role}")
    group.add_argument(
        "--layer", metavar="NAME", help="the column of each edge's layer, or several, as in channel,year"
    )
    weights = group.add_mutually_exclusive_group()
    weights.add_argument("--weight", metavar="NAME", help="the column of each edge's weight")
    weights.add_argument("--unweighted", action="store_const", const=False, dest="weight", help="let every row weigh 1")
    about = "the weights are distances, so near means strong (default: if their name says so)"
    group.add_argument("--distances", action=BooleanOptionalAction, help=about)
    group.add_argument("--time", metavar="NAME", help="the column of each edge's time")
    about = "cut the times into layers of this length: 15min, 6h, 1d, 1w, 1mo, 1y, or a number in their own unit"
    group.add_argument("--window", metavar="LENGTH", help=about)
    modes = group.add_mutually_exclusive_group()
    about = "sources and targets, or rows and columns, are two kinds of node"
    modes.add_argument("--two-mode", action="store_const", const=True, help=about)
    modes.add_argument("--one-mode", action="store_const", const=False, dest="two_mode", help="they are one kind")
    group.add_argument("--columns", metavar="A,B", help="their order, such as layer,source,target,weight; _ skips one")
    about = "the layers to keep; or the columns, sheets or variables that are layers"
    group.add_argument("--layers", metavar="A,B", help=about)
    about = "a table that adds nodes without edges, and attributes"
    group.add_argument("--nodes", type=Path, metavar="FILE", help=about)
    about = f"{', '.join(INPUT_FORMATS)} (default: by contents)"
    group.add_argument("--format", choices=INPUT_FORMATS, metavar="F", help=about)
    group.add_argument("--encoding", metavar="E", help="if not UTF-8, UTF-16 or Windows-1252")
    group.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, if it is ambiguous")


def add_features(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    about = "node attributes: a table keyed by node, or a .npz, .npy or .mtx matrix with a row for each node"
    source.add_argument("--features", type=Path, metavar="FILE", help=about)
    about = "use these attributes of the input as features, such as role,age (gcfm info lists them)"
    source.add_argument("--attributes", metavar="NAMES", help=about)


def add_truth(parser: ArgumentParser) -> None:
    about = "table of node and label, or an attribute of the input; adds NMI, AMI, ARI and purity"
    parser.add_argument("--truth", type=Path, metavar="FILE", help=about)


def by_layer(text: str) -> list[float] | dict[str, float]:
    """The type of an option that takes a number for each layer, in order or by name."""
    items = [item.rpartition("=") for item in text.split(",")]
    try:
        if all(equals for _, equals, _ in items):
            return {name.strip(): float(value) for name, _, value in items}
        return [float(item) for item in text.split(",")]
    except ValueError:
        raise ArgumentTypeError(f"expected numbers such as 1,0.5,0 or work=2,email=0, not {text!r}") from None


def paths(args: Namespace) -> list[Path]:
    """The files that the command reads, which no output may replace."""
    from gcfm.io.paths import files_used

    beside = (getattr(args, name, None) for name in ("nodes", "features", "truth", "fixed"))
    return [*files_used(args.input), *filter(None, beside)]


def read(args: Namespace) -> gcfm.Multiplex:
    options = {name: getattr(args, name) for name in _KEYWORDS.split()}
    if not (args.views or args.preparation or any(map(is_annotated, args.input))):
        return gcfm.read(args.input, **options)
    kinds = args.preparation
    if kinds and "=" in kinds:
        kinds = {name.strip(): kind.strip() for name, _, kind in (item.partition("=") for item in kinds.split(","))}
    text, layers = {name: options.pop(name) for name in ("encoding", "decimal")}, options.pop("layers")
    if given := [name for name, value in options.items() if value is not None]:
        raise gcfm.InputError(f"--{given[0].replace('_', '-')} is for networks, and does not apply to views")
    views = gcfm.from_views(args.input, preparation=kinds, threads=getattr(args, "threads", None), **text)
    return gcfm.read(views, layers=layers)


def read_with_features(args: Namespace) -> tuple[gcfm.Multiplex, Features | None]:
    """The network with any nodes that the features add, and the value for `features=`."""
    given = args.features if args.attributes is None else [name.strip() for name in args.attributes.split(",")]
    return attach(read(args), given, ReadOptions(encoding=args.encoding, decimal=args.decimal))


def side_file(args: Namespace, path: Path | None) -> InputFile | Path | None:
    """A table beside the network, which shares its encoding; or the path of a saved result."""
    from gcfm.io.input_file import InputFile

    return path if path is None or is_saved(path) else InputFile(path, args.encoding)


def labels(args: Namespace, path: Path, network: gcfm.Multiplex) -> tuple[Any, list[Any]]:
    """Each node's label, and the names in the file that are not in the network. An attribute's name will do too."""
    is_attribute = str(path) in network.attributes and not path.is_file()
    return read_labels(network.attributes[str(path)] if is_attribute else side_file(args, path), network.nodes)

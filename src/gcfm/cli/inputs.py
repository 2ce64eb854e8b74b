"""The options that say which network to read and how, for every command that reads one."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import gcfm
from gcfm.readers.options import FORMATS

if TYPE_CHECKING:
    from gcfm.readers.files import File


def add_arguments(parser: ArgumentParser) -> None:
    about = "a network in any format, a folder, or one file per layer; - is standard input"
    parser.add_argument("input", nargs="+", type=Path, metavar="INPUT", help=about)
    group = parser.add_argument_group("reading the input", "Most files need none of these.")
    way = group.add_mutually_exclusive_group()
    way.add_argument("--directed", action="store_const", const=True, help="read rows as arcs")
    way.add_argument("--undirected", action="store_const", const=False, dest="directed", help="ignore direction")
    for role in "source", "target", "layer":
        group.add_argument(f"--{role}", dest=f"{role}_column", metavar="NAME", help=f"the column of each edge's {role}")
    weights = group.add_mutually_exclusive_group()
    weights.add_argument("--weight", dest="weight_column", metavar="NAME", help="the column of each edge's weight")
    weights.add_argument(
        "--unweighted", action="store_const", const=False, dest="weight_column", help="let every row weigh 1"
    )
    group.add_argument("--columns", metavar="A,B", help="their order, such as layer,source,target,weight; _ skips one")
    about = "the layers to keep; or the columns, sheets or variables that are layers"
    group.add_argument("--layers", dest="keep_layers", metavar="A,B", help=about)
    about = "a table that adds nodes without edges, and attributes"
    group.add_argument("--nodes", dest="node_table", type=Path, metavar="FILE", help=about)
    about = f"{', '.join(FORMATS)} (default: by contents)"
    group.add_argument("--format", dest="input_format", choices=FORMATS, metavar="F", help=about)
    group.add_argument("--encoding", metavar="E", help="if not UTF-8, UTF-16 or Windows-1252")
    group.add_argument("--decimal", choices=(".", ","), metavar="MARK", help="the decimal mark, if it is ambiguous")


def paths(args: Namespace) -> list[Path]:
    """The files that `read` uses, which no output may replace."""
    from gcfm.readers.paths import files_used

    return [*files_used(args.input), *([args.node_table] if args.node_table else [])]


def read(args: Namespace) -> gcfm.Multiplex:
    return gcfm.read(
        args.input,
        directed=args.directed,
        nodes=args.node_table,
        source=args.source_column,
        target=args.target_column,
        layer=args.layer_column,
        weight=args.weight_column,
        columns=args.columns,
        layers=args.keep_layers,
        format=args.input_format,
        encoding=args.encoding,
        decimal=args.decimal,
    )


def add_truth(parser: ArgumentParser) -> None:
    about = "table of node and label, or an attribute of the input; adds NMI, AMI, ARI and purity"
    parser.add_argument("--truth", type=Path, metavar="FILE", help=about)


def side_file(args: Namespace, path: Path | None) -> File | None:
    """A table beside the network, which shares its encoding."""
    from gcfm.readers.files import File

    return None if path is None else File(path, args.encoding)


def labels(args: Namespace, path: Path, network: gcfm.Multiplex) -> tuple[Any, list[Any]]:
    """Each node's label, and the names in the file that are not in the network. An attribute's name will do too."""
    from gcfm.readers.label_table import read_labels

    is_attribute = str(path) in network.attributes and not path.is_file()
    return read_labels(network.attributes[str(path)] if is_attribute else side_file(args, path), network.nodes)

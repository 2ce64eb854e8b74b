"""The options that give node attributes."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path

from gcfm.core.features import Features
from gcfm.core.multiplex import Multiplex
from gcfm.readers.feature_files import attach
from gcfm.readers.options import Options


def add_arguments(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    about = "node attributes: a table keyed by node, or a .npz, .npy or .mtx matrix with a row for each node"
    source.add_argument("--features", type=Path, metavar="FILE", help=about)
    about = "use these attributes of the input as features, such as role,age (gcfm info lists them)"
    source.add_argument("--attributes", metavar="NAMES", help=about)


def paths(args: Namespace) -> list[Path]:
    return [args.features] if args.features else []


def read(args: Namespace, network: Multiplex) -> tuple[Multiplex, Features | None]:
    """The network with any nodes that the features add, and the value for `features=`."""
    given = args.features if args.attributes is None else [name.strip() for name in args.attributes.split(",")]
    return attach(network, given, Options(encoding=args.encoding, decimal=args.decimal))

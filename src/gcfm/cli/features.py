"""The options that give node attributes."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    source = parser.add_mutually_exclusive_group()
    about = "node attributes: a table keyed by node, or a .npz, .npy or .mtx matrix with a row for each node"
    source.add_argument("--features", type=Path, metavar="FILE", help=about)
    about = "use these attributes of the input as features, such as role,age (gcfm info lists them)"
    source.add_argument("--attributes", metavar="NAMES", help=about)


def paths(args: Namespace) -> list[Path]:
    return [args.features] if args.features else []


def chosen(args: Namespace) -> Path | list[str] | None:
    """The value for `features=`."""
    return args.features if args.attributes is None else [name.strip() for name in args.attributes.split(",")]

"""The options that give node attributes."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path


def add_arguments(parser: ArgumentParser) -> None:
    about = "node attributes: a table keyed by node, or a .npz, .npy or .mtx matrix in the order of the nodes"
    parser.add_argument("--features", type=Path, metavar="FILE", help=about)


def paths(args: Namespace) -> list[Path]:
    return [args.features] if args.features else []


def chosen(args: Namespace) -> Path | list[str] | None:
    """The value for `features=`."""
    return args.features

"""The options that say which network to read and how, for every command that reads one."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

import gcfm


def add_arguments(parser: ArgumentParser) -> None:
    about = "CSV with the columns source, target, layer and optionally weight; or one such file per layer"
    parser.add_argument("input", nargs="+", type=Path, metavar="INPUT", help=about)
    way = parser.add_mutually_exclusive_group()
    way.add_argument("--directed", action="store_const", const=True, help="read rows as arcs (default: inferred)")
    way.add_argument("--undirected", action="store_const", const=False, dest="directed", help="ignore direction")


def paths(args: Namespace) -> list[Path]:
    """The files that `read` uses, which no output may replace."""
    return args.input


def read(args: Namespace) -> gcfm.Multiplex:
    return gcfm.read(args.input, directed=args.directed)


def add_truth(parser: ArgumentParser) -> None:
    about = "table of node and label; adds NMI, AMI, ARI and purity"
    parser.add_argument("--truth", type=Path, metavar="FILE", help=about)


def labels(path: Path, network: gcfm.Multiplex) -> tuple[Any, int]:
    """Each node's label, and how many nodes of the file are not in the network."""
    from gcfm.readers.label_table import read_labels

    return read_labels(path, network.nodes)

"""The options that say where a result goes."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from pathlib import Path

from gcfm.cli.stdout import emit
from gcfm.report import files
from gcfm.result import Result


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("-o", "--output", type=Path, metavar="FILE", help="where to write (default: standard output)")


def check(args: Namespace, inputs: Sequence[Path]) -> None:
    """Refuse, before the work starts, what could not be written."""
    if args.output:
        files.check_writable(args.output, inputs)


def write(args: Namespace, result: Result) -> None:
    if args.output:
        files.write_whole(args.output, files.node_table(result))
    else:
        emit(files.node_table(result))

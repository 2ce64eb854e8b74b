"""gcfm convert"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from gcfm.cli import inputs, outputs
from gcfm.common.text import paragraphs
from gcfm.core.multiplex import what_was_read
from gcfm.errors import OutputError
from gcfm.writers.formats import NETWORK_FORMATS, format_of

ABOUT = "write a network in another format"


def add_arguments(parser: ArgumentParser) -> None:
    inputs.add_arguments(parser)
    about = f"as .{', .'.join(NETWORK_FORMATS)} (.net is Infomap's); may be repeated (default: the last path)"
    parser.add_argument("-o", "--output", type=Path, action="append", metavar="FILE", help=about)
    outputs.add_format(parser, NETWORK_FORMATS)
    parser.add_argument("-q", "--quiet", action="store_true", help="do not say what was read")


def run(args: Namespace) -> None:
    paths = args.output or [_implied_output(args)]
    places = [outputs.Destination(path, format_of(path, NETWORK_FORMATS, args.output_format)) for path in paths]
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

"""gcfm report"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

import gcfm
from gcfm.cli import outputs
from gcfm.errors import OutputError
from gcfm.report import summary

ABOUT = "make the HTML page, tables or other files from a saved result"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("saved", type=Path, metavar="SAVED", help="a file from gcfm detect -o NAME.gcfm")
    parser.add_argument("--level", type=int, metavar="K", help="take the hierarchy's level of K communities")
    outputs.add_arguments(parser, default="the page, as NAME.html beside SAVED")
    parser.add_argument("-q", "--quiet", action="store_true", help="print no summary")


def run(args: Namespace) -> None:
    asked = outputs.requested(args)
    places = asked or [_page_beside(args.saved)]
    outputs.check_all(places, [args.saved])
    result = gcfm.load(args.saved)
    if args.level is not None:
        result = result.at_level(args.level)
    outputs.write_all(places, result)
    if not args.quiet:
        where = "" if asked else f"\n\nThe page is {places[0].path}"
        print(summary.describe_result(result) + where, file=sys.stderr)


def _page_beside(saved: Path) -> outputs.Destination:
    page = saved.parent / f"{saved.stem}.html"
    if page.exists():
        raise OutputError(f"{page} exists; to replace it or to write elsewhere, name the page with -o")
    return outputs.Destination(page, "html")

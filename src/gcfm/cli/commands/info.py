"""gcfm info"""

from __future__ import annotations

import json
from argparse import ArgumentParser, Namespace

from gcfm.cli import inputs
from gcfm.cli.stdout import emit
from gcfm.report.summary import describe_network, network_facts

ABOUT = "describe a network"


def add_arguments(parser: ArgumentParser) -> None:
    inputs.add_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(args: Namespace) -> None:
    network = inputs.read(args)
    emit(f"{json.dumps(network_facts(network), indent=2) if args.json else describe_network(network)}\n".encode())

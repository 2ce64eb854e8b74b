"""The options that say how a method is run."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from typing import Any

from gcfm.methods import METHODS


def add_arguments(parser: ArgumentParser) -> None:
    about = f"one of {', '.join(METHODS)} (default: gcfm)"
    parser.add_argument("--method", default="gcfm", choices=METHODS, metavar="NAME", help=about)
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument("--threads", type=int, metavar="N", help="default: one per core")
    parser.add_argument("--device", default="cpu", help="cpu, cuda or cuda:N (default: cpu)")


def options(args: Namespace) -> dict[str, Any]:
    """These options as `gcfm.detect` takes them."""
    return {name: getattr(args, name) for name in ("method", "seed", "threads", "device")}

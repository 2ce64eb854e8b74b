"""The options that say how a method is run."""

from __future__ import annotations

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from typing import Any

from gcfm.methods import METHODS


def add_arguments(parser: ArgumentParser) -> None:
    about = f"one of {', '.join(METHODS)} (default: gcfm)"
    parser.add_argument("--method", default="gcfm", choices=METHODS, metavar="NAME", help=about)
    about = "run N times, and give the consensus with its stability (default: 1)"
    parser.add_argument("--runs", type=int, default=1, metavar="N", help=about)
    add_resources(parser)


def add_resources(parser: ArgumentParser) -> None:
    """The options that do not depend on the method."""
    parser.add_argument("--seed", type=int, default=0, help="default: 0")
    parser.add_argument("--threads", type=int, metavar="N", help="default: one per core")
    parser.add_argument("--device", default="cpu", help="cpu, cuda or cuda:N (default: cpu)")
    where = parser.add_mutually_exclusive_group()
    about = "processes that share several runs (default: as many as the cores and the memory allow)"
    where.add_argument("--workers", type=int, dest="executor", metavar="N", help=about)
    about = "send the runs to the Dask scheduler at this address"
    where.add_argument("--cluster", dest="executor", metavar="ADDRESS", help=about)


def options(args: Namespace) -> dict[str, Any]:
    """These options as `gcfm.detect` takes them."""
    return {"method": args.method, "runs": args.runs, **resources(args)}


def resources(args: Namespace) -> dict[str, Any]:
    return {name: getattr(args, name) for name in ("seed", "threads", "device", "executor")}


def by_layer(text: str) -> list[float] | dict[str, float]:
    """The type of an option that takes a number for each layer, in order or by name."""
    items = [item.rpartition("=") for item in text.split(",")]
    try:
        if all(equals for _, equals, _ in items):
            return {name.strip(): float(value) for name, _, value in items}
        return [float(item) for item in text.split(",")]
    except ValueError:
        raise ArgumentTypeError(f"expected numbers such as 1,0.5,0 or work=2,email=0, not {text!r}") from None

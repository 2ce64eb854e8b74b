"""The parser of all commands, and what becomes of their errors."""

import argparse
import sys
from collections.abc import Sequence
from typing import NoReturn

from gcfm.cli.method_commands import add_compare, add_detect
from gcfm.cli.network_commands import add_convert, add_generate, add_info
from gcfm.cli.result_commands import add_report, add_score
from gcfm.common.progress import plain_signals
from gcfm.common.text import clipped, printable
from gcfm.compute import memory
from gcfm.errors import GcfmError
from gcfm.version import __version__

# Each function adds the command's arguments to its parser, and sets `run` to the function that carries it out.
_COMMANDS = {
    "compare": (add_compare, "run several methods, and tabulate their quality and time"),
    "convert": (add_convert, "write a network in another format"),
    "detect": (add_detect, "find communities, and write the table node,community,confidence"),
    "generate": (add_generate, "make a random network with known communities"),
    "info": (add_info, "describe a network"),
    "report": (add_report, "make the HTML page, tables or other files from a saved result"),
    "score": (add_score, "measure any partition of a network"),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    args = make_parser().parse_args(argv)
    try:
        with plain_signals():
            args.run(args)
    except GcfmError as error:
        print(f"gcfm: error: {printable(str(error))}", file=sys.stderr)
        return 1
    except MemoryError:
        print("gcfm: error: there is not enough memory for this network", file=sys.stderr)
        return 1
    except BrokenPipeError:
        return 141
    except KeyboardInterrupt:
        print("gcfm: interrupted", file=sys.stderr)
        return 130
    except (ImportError, OSError, RuntimeError) as error:  # how libraries say that they cannot load or start a thread
        if (limit := memory.address_space()) is None:
            raise
        reason = clipped(str(error).partition("\n")[0], 120)
        print(f"gcfm: error: {reason}; the limit of {memory.amount(limit)} (ulimit -v) may be too low", file=sys.stderr)
        return 1
    return 0


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"gcfm: error: {message} (see {self.prog} --help)\n")


def make_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="gcfm", description="Find communities in multiplex networks.")
    parser.add_argument("--version", action="version", version=f"gcfm {__version__}")
    choices = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, (add_arguments, about) in _COMMANDS.items():
        add_arguments(choices.add_parser(name, help=about, description=f"{about[0].upper()}{about[1:]}."))
    return parser

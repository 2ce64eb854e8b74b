"""The command line. Results go to standard output; summaries, progress and errors to standard error."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules
from typing import NoReturn

import gcfm
from gcfm.cli import commands
from gcfm.common.progress import plain_signals
from gcfm.common.text import clipped, printable
from gcfm.errors import GcfmError


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    args = _parser().parse_args(argv)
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
        if (limit := _address_space()) is None:
            raise
        reason = clipped(str(error).partition("\n")[0], 120)
        print(
            f"gcfm: error: {reason}; the limit of {limit / 2**30:.1f} GiB (ulimit -v) may be too low", file=sys.stderr
        )
        return 1
    return 0


def _address_space() -> int | None:
    """The bytes that this process may map, if they are limited."""
    if sys.platform == "win32":
        return None
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if limit == resource.RLIM_INFINITY else limit


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"gcfm: error: {message} (see {self.prog} --help)\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="gcfm", description="Find communities in multiplex networks.")
    parser.add_argument("--version", action="version", version=f"gcfm {gcfm.__version__}")
    choices = parser.add_subparsers(metavar="COMMAND", required=True)
    for _, name, _ in iter_modules(commands.__path__):
        command = import_module(f"{commands.__name__}.{name}")
        sub = choices.add_parser(
            name, help=command.ABOUT, description=f"{command.ABOUT[0].upper()}{command.ABOUT[1:]}."
        )
        sub.set_defaults(run=command.run)
        command.add_arguments(sub)
    return parser

"""The options that say where a result goes, and the writing of it."""

from __future__ import annotations

import io
import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, cast

import numpy as np

from gcfm.common.files import check_writable
from gcfm.common.tables import named
from gcfm.common.text import printable
from gcfm.core.multiplex import Multiplex
from gcfm.errors import GcfmError, InputError, OutputError
from gcfm.io.formats.registry import RESULT_FORMATS, TABLE_FORMATS, format_of
from gcfm.io.writer import Content, write_file, write_stream
from gcfm.result import Result

if TYPE_CHECKING:
    from argparse import _ActionsContainer

    from _typeshed import ReadableBuffer

STDOUT = Path("-")


def _distances(result: Result) -> Mapping[str, Any]:
    first, second = np.triu_indices(result.network.n_layers, 1)
    names = result.network.layer_ids
    between = result.layer_distances()[first, second]
    return {"layer": named(names, first), "other_layer": named(names, second), "distance": between}


def _levels(result: Result) -> Mapping[str, Any]:
    if result.hierarchy is None:
        raise InputError("this result has no hierarchy, so there is no table of levels")
    return result.hierarchy.levels


_TABLES: dict[str, Callable[[Result], Mapping[str, Any]]] = {
    "nodes": Result.node_table,
    "communities": Result.community_table,
    "layers": Result.layer_table,
    "support": Result.support_table,
    "distances": _distances,
    "sides": Result.side_table,
    "switches": Result.switch_table,
    "levels": _levels,
    "views": Result.view_table,
    "labels": Result.layer_label_table,
    "moves": Result.move_table,
    "sizes": Result.size_table,
    "groups": Result.group_table,
    "events": Result.event_table,
}


class Destination:
    """A file or standard output. Its format is one of the `known`: the one that is named, or that of its extension.

    `table` names the part of a result that goes there, if not all.
    """

    def __init__(self, path: Path, known: Sequence[str], format: str | None = None, table: str | None = None) -> None:
        self.path, self.format, self.table = path, format_of(path, known, format), table

    def write(self, content: Content) -> None:
        """Write, and say on standard error what the format did not keep."""
        if self.path == STDOUT:
            notes = write_stream(content, cast(BinaryIO, _StandardOutput()), self.format, "to standard output")
        else:
            notes = [f"{self.path}: {note}" for note in write_file(content, self.path, self.format)]
        for note in notes:
            print(f"gcfm: note: {printable(note)}", file=sys.stderr)


def add_arguments(parser: ArgumentParser, default: str = "CSV on standard output") -> None:
    group = parser.add_argument_group("output")
    about = f"as .{', .'.join(RESULT_FORMATS)}; may be repeated (default: {default})"
    group.add_argument("-o", "--output", type=Path, action="append", metavar="FILE", help=about)
    add_format(group, RESULT_FORMATS)
    group.add_argument("--report", type=Path, metavar="FILE", help="an HTML page that shows and explains the result")
    about = f"one of {', '.join(_TABLES)}; may be repeated (default FILE: standard output)"
    group.add_argument("--table", type=_table, action="append", metavar="NAME[=FILE]", help=about)


def add_format(parser: _ActionsContainer, known: Sequence[str]) -> None:
    parser.add_argument("--output-format", choices=known, metavar="NAME", help="for -o, in place of the extension")


def requested(args: Namespace) -> list[Destination]:
    paths = args.output or ([STDOUT] if args.output_format else [])
    return [
        *(Destination(path, RESULT_FORMATS, args.output_format) for path in paths),
        *(Destination(path, TABLE_FORMATS, table=name) for name, path in args.table or []),
        *([Destination(args.report, RESULT_FORMATS, "html")] if args.report else []),
    ]


def check_network(places: Sequence[Destination], network: Multiplex) -> None:
    """Refuse, before the detection starts, a format that could not hold this network's result."""
    from gcfm.io import writer

    for place in places:
        try:
            writer.check_network(network, place.format)
        except OutputError as error:
            raise OutputError(f"cannot write {place.path}: {error}") from None


def check_all(places: Iterable[Destination], inputs: Sequence[Path]) -> None:
    """Refuse, before the work starts, what could not be written."""
    seen = set()
    for place in places:
        if place.path != STDOUT:
            check_writable(place.path, inputs)
        elif place.format == "gcfm":
            raise OutputError("a saved result needs a file; name one with -o")
        if (resolved := place.path.resolve()) in seen:
            raise OutputError(f"two outputs would go to {'standard output' if place.path == STDOUT else place.path}")
        seen.add(resolved)


def write_all(places: Sequence[Destination], result: Result) -> None:
    """One output that fails does not cost the others. Files come first, as the reader of a pipe may leave early."""
    failures = []
    for place in sorted(places, key=lambda place: (place.path == STDOUT, place.format != "gcfm")):
        try:
            place.write(_TABLES[place.table](result) if place.table else result)
        except GcfmError as error:
            failures.append(str(error))
    if failures:
        raise OutputError("; ".join(failures))


def emit(content: bytes) -> None:
    try:
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()
    except OSError as error:
        # Python flushes again at exit, and would print the same failure as a traceback.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        raise OutputError(f"cannot write to standard output: {error.strerror}") from None


def _table(text: str) -> tuple[str, Path]:
    name, _, path = text.partition("=")
    if name not in _TABLES:
        raise ArgumentTypeError(f"expected one of {', '.join(_TABLES)}, not {name!r}")
    return name, Path(path).expanduser() if path else STDOUT


class _StandardOutput(io.RawIOBase):
    def writable(self) -> bool:
        return True

    def write(self, content: ReadableBuffer) -> int:
        data = bytes(content)
        emit(data)
        return len(data)

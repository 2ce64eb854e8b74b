"""Everything that turns a result, a network or a table into a file."""

from __future__ import annotations

import gzip
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias, cast

from gcfm.common.files import whole_file
from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError, OutputError
from gcfm.result import Result
from gcfm.writers.formats import NETWORK_FORMATS, RESULT_FORMATS, TABLE_FORMATS, format_of, is_gzipped

Content: TypeAlias = Result | Multiplex | Mapping[str, Any]


class OutputWarning(UserWarning):
    """A file was written, but its format does not keep everything, or the program that opens it will not."""


def write(content: Content, path: str | os.PathLike[str], *, format: str | None = None) -> None:
    """Write a result, a network or a table, whole or not at all, in the format of the path's extension.

    What a format cannot hold is refused with an `OutputError`, or else reported with an `OutputWarning`.

    Parameters
    ----------
    content
        A `Result`, as csv, tsv, parquet, xlsx, json, graphml, gexf, mpx, clu, paj, html or gcfm. A `Multiplex`, as csv,
        tsv, parquet, xlsx, graphml, gexf, mpx, net (Infomap's) or paj. Or a mapping from names to columns, such as
        ``result.layer_table()``, as csv, tsv, parquet, xlsx or json.
    path
        With a further ``.gz``, a text format is compressed.
    format
        One of those names, in place of the extension.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.write(gcfm.read(gcfm.example_path()), "office.graphml")  # doctest: +SKIP
    """
    for note in write_file(content, Path(path), format):
        warnings.warn(f"{path}: {note}", OutputWarning, stacklevel=2)


def write_file(content: Content, path: Path, format: str | None = None) -> list[str]:
    """As `write`, but return the warnings."""
    format = format_of(path, _formats_for(content), format)
    if isinstance(content, Result) and format == "gcfm":
        content.save(path)
        return []
    with whole_file(path) as file:
        if not is_gzipped(path):
            return write_stream(content, file, format, path)
        with gzip.GzipFile("", "wb", 3, file, mtime=0) as packed:
            return write_stream(content, cast(BinaryIO, packed), format, path)


def write_stream(content: Content, file: BinaryIO, format: str, name: object) -> list[str]:
    """Write to an open file, which errors call by this name, and return the warnings."""
    from gcfm.writers.contents import write_content

    notes: list[str] = []
    try:
        write_content(content, file, format, notes.append)
    except OutputError as error:
        raise OutputError(f"cannot write {name}: {str(error).removeprefix(f'cannot write {name}: ')}") from None
    return notes


def _formats_for(content: object) -> tuple[str, ...]:
    for kind, formats in (Result, RESULT_FORMATS), (Multiplex, NETWORK_FORMATS), (Mapping, TABLE_FORMATS):
        if isinstance(content, kind):
            return formats
    raise InputError(f"cannot write a {type(content).__name__}; expected a Result, a Multiplex or a dict of columns")


def write_report(result: Result, path: str | os.PathLike[str]) -> None:
    """Write a page that shows the communities, the part of each layer, the doubtful nodes and the run's settings.

    It is one file of under 15 MB, which works offline. Of a large network it shows a sample or a summary, and says so.
    """
    write(result, path, format="html")

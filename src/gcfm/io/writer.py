"""`gcfm.write`, which hands a result, a network or a table to the writer of a format."""

import gzip
import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias, cast

from gcfm.common.files import whole_file
from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError, OutputError
from gcfm.io.formats.registry import NETWORK_FORMATS, RESULT_FORMATS, TABLE_FORMATS, WRITTEN, format_of, is_gzipped
from gcfm.result import Result

Content: TypeAlias = Result | Multiplex | Mapping[str, Any]


class OutputWarning(UserWarning):
    """A file was written, but its format does not keep everything, or the program that opens it will not."""


def write(content: Content, path: str | os.PathLike[str], *, format: str | None = None) -> None:
    """Write a result, a network or a table, whole or not at all, in the format of the path's extension.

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

    Raises
    ------
    InputError
        If the content is none of those three.
    OutputError
        If the file cannot be written, or its format cannot hold the content. Any earlier file stays as it was.

    Warns
    -----
    OutputWarning
        For each thing that the format leaves out.

    Examples
    --------
    >>> import gcfm, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     gcfm.write(gcfm.read(gcfm.example_path()), f"{folder}/office.graphml")
    ...     gcfm.read(f"{folder}/office.graphml").n_layers
    4
    """
    for note in write_file(content, Path(path), format):
        warnings.warn(f"{path}: {note}", OutputWarning, stacklevel=2)


def write_report(result: Result, path: str | os.PathLike[str]) -> None:
    """Write a page that shows the communities, the part of each layer, the doubtful nodes and the run's settings.

    It is one file of under 15 MB, which works offline. Of a large network it shows a sample or a summary, and says so.

    Parameters
    ----------
    result
        What `detect` or `load` returned.
    path
        The HTML file.

    Raises
    ------
    OutputError
        If the file cannot be written. Any earlier file stays as it was.

    Examples
    --------
    >>> import gcfm, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     gcfm.write_report(gcfm.detect(gcfm.example_path()), f"{folder}/office.html")
    """
    write(result, path, format="html")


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
    from gcfm.io.output_file import OutputFile

    notes: list[str] = []
    try:
        if isinstance(content, Result) and format == "html":
            from gcfm.report.page import report_html

            file.write(report_html(content).encode())
        else:
            entry = WRITTEN[format]
            entry.function(entry.write)(OutputFile(content, file, format, entry.name_rule, notes.append))
    except OutputError as error:
        raise OutputError(f"cannot write {name}: {str(error).removeprefix(f'cannot write {name}: ')}") from None
    return notes


def check_network(network: Multiplex, format: str) -> None:
    """Refuse a network whose result the format could not hold."""
    from gcfm.io.output_file import check_names, node_names, texts
    from gcfm.io.tables.workbook import check_sheet

    if not network.n_nodes:
        raise OutputError("a network needs at least one node")
    if format == "xlsx":
        check_sheet({"node": node_names(network)})
    elif format in NETWORK_FORMATS and format not in TABLE_FORMATS:
        check_names(WRITTEN[format].name_rule, node_names(network), texts(network.layer_names))


def _formats_for(content: object) -> tuple[str, ...]:
    for kind, formats in (Result, RESULT_FORMATS), (Multiplex, NETWORK_FORMATS), (Mapping, TABLE_FORMATS):
        if isinstance(content, kind):
            return formats
    raise InputError(f"cannot write a {type(content).__name__}; expected a Result, a Multiplex or a dict of columns")

"""The formats that hold any table: CSV, TSV, Parquet and JSON."""

from __future__ import annotations

import re
from json.encoder import encode_basestring
from typing import BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from gcfm.writers.columns import BATCH, Column, Columns, Note, first_match, plain, spelled, texts, write_lines

# What a spreadsheet may take for a formula. A sign before a mere number is harmless.
_FORMULA = r"(?s)^\s*([=@].|[+-].*[^0-9.])"
_ROW_GROUP = 4 * BATCH


def write_delimited(table: Columns, file: BinaryIO, note: Note, delimiter: str = ",") -> None:
    """UTF-8, quoted as RFC 4180 has it. Text is never altered: a mark that disarmed formulas would rename nodes."""
    # Beside what must be quoted: what readers would trim, take for a comment, or take for another delimiter.
    needs_quotes = re.compile(r'[",;|\t\r\n#]|^[\s%/=+@\ufeff]|\s$|^$').search

    def quoted(text: str) -> str:
        return '"' + text.replace('"', '""') + '"' if needs_quotes(text) else text

    if formula := first_match(_FORMULA, [texts(table), *table.values()]):
        note(f"{formula} is written as it is, and a spreadsheet may run it as a formula; for spreadsheets, write .xlsx")
    file.write(f"{delimiter.join(map(quoted, table))}\n".encode())
    parts = [part for values in table.values() for part in (spelled(values, quoted), delimiter)]
    write_lines(file, *parts[:-1], "\n")


def write_parquet(table: Columns, file: BinaryIO, note: Note) -> None:
    from pyarrow.parquet import ParquetWriter

    def group(start: int, size: int) -> pa.Table:
        return pa.table({name: plain(values[start : start + size]) for name, values in table.items()})

    with ParquetWriter(file, group(0, 0).schema) as writer:
        for start in range(0, n_rows(table), _ROW_GROUP):
            writer.write_table(group(start, _ROW_GROUP))


def write_json(table: Columns, file: BinaryIO, note: Note, end: str = "\n") -> None:
    """A list with an object for each row, one a line. What is missing or infinite is null."""
    parts: list[str | Column] = []
    for name, values in table.items():
        if pa.types.is_floating(values.type):
            values = pc.if_else(pc.is_finite(values), values, None)
        parts += [f"{', ' if parts else '{'}{encode_basestring(name)}: ", spelled(values, encode_basestring)]
    file.write(b"[\n")
    for rows, closing in (slice(None, -1), "},\n"), (slice(-1, None), "}\n"):
        write_lines(file, *(part if isinstance(part, str) else part[rows] for part in parts), closing, missing="null")
    file.write(f"]{end}".encode())


def n_rows(table: Columns) -> int:
    return len(next(iter(table.values())))

"""Excel workbooks, in which text is stored as text and never as a formula, a number, a date or a link."""

from __future__ import annotations

import io
from collections.abc import Mapping
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from gcfm.errors import OutputError
from gcfm.writers.columns import TEXT, Column, Columns, is_number, is_text, plain
from gcfm.writers.tables import n_rows

# Excel's own limits.
_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 1_048_575, 16_384, 32_767


def check_sheet(table: Columns) -> None:
    longest = [pc.max(pc.utf8_length(values.dictionary)).as_py() or 0 for values in table.values() if is_text(values)]
    for size, most, what in (
        (n_rows(table), _MOST_ROWS, "rows"),
        (len(table), _MOST_COLUMNS, "columns"),
        (max([*longest, *map(len, table)]), _MOST_CHARACTERS, "characters in a cell"),
    ):
        if size > most:
            raise OutputError(f"a sheet holds {most:,} {what}, and this needs {size:,}; write .csv or .parquet")


def write_workbook(sheets: Mapping[str, Columns], file: BinaryIO) -> None:
    import xlsxwriter

    for table in sheets.values():
        check_sheet(table)
    packed = io.BytesIO()
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:  # XlsxWriter leaves its rows behind if it is stopped
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "nan_inf_to_errors": True, "tmpdir": folder})
        for title, table in sheets.items():
            _add_sheet(book, title, table)
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:  # of its temporary files
            raise error.args[0] from None
    file.write(packed.getbuffer())


def _add_sheet(book: Any, title: str, table: Columns) -> None:
    sheet = book.add_worksheet(title)
    table = {name: _exact(values) for name, values in table.items()}
    # With the format @, a cell also stays text when someone edits it.
    text, heading = book.add_format({"num_format": "@"}), book.add_format({"num_format": "@", "bold": True})

    def write_text(row: int, at: int, value: str, style: object = text) -> None:
        if value.startswith("<r>") and value.endswith("</r>"):  # XlsxWriter would copy this in as raw XML
            sheet.write_rich_string(row, at, value[0], value[1], value[2:], style)
        else:
            sheet.write_string(row, at, value, style)

    sheet.freeze_panes(1, 0)
    sheet.autofilter(0, 0, n_rows(table), len(table) - 1)
    sheet.set_column(0, len(table) - 1, 18)
    for at, name in enumerate(table):
        write_text(0, at, name, heading)
    writers = [
        write_text if is_text(values) else sheet.write_number if is_number(values) else sheet.write_boolean
        for values in table.values()
    ]
    for row, cells in enumerate(zip(*(plain(values).to_pylist() for values in table.values()), strict=True), 1):
        for at, value in enumerate(cells):
            if value is not None:
                writers[at](row, at, value)


def _exact(values: Column) -> Column:
    """Whole numbers of over 15 digits, which are ids and which Excel would round, become text."""
    if pa.types.is_integer(values.type) and (pc.max(pc.abs(values)).as_py() or 0) >= 10**15:
        return values.cast(TEXT).dictionary_encode()
    return values

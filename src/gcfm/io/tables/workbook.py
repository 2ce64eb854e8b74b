"""Workbooks. Text is written as text, and never as a formula, a number, a date or a link."""

import io
import re
from collections.abc import Mapping
from datetime import datetime, time
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.compute as pc

from gcfm.core.limits import MAX_EMPTY_CELLS
from gcfm.errors import OutputError
from gcfm.io.input_file import ZIP, InputFile
from gcfm.io.names import as_text, noted
from gcfm.io.output_file import TEXT, ArrowColumns, is_numeric, is_text, n_rows, plain
from gcfm.io.tables.delimited import find_shape
from gcfm.io.tables.input_table import HEAD, InputTable, IsHeader, text_cells

# Excel's own limits.
_MOST_ROWS, _MOST_COLUMNS, _MOST_CHARACTERS = 1_048_575, 16_384, 32_767


def read_workbook(file: InputFile, is_header: IsHeader) -> list[InputTable]:
    """A table for each sheet that is not empty."""
    from python_calamine import CalamineWorkbook

    tables = []
    with file.parsing("cannot read {} as a workbook"):
        if file.data[:4] == ZIP:
            _check_areas(file)
        with CalamineWorkbook.from_filelike(file.stream()) as book:
            for name in book.sheet_names:
                rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                texts = [[_cell_text(cell) for cell in row] for row in rows]
                if any(map(any, texts)):
                    tables.append(_sheet_table(file, name, texts, is_header))
    if not tables:
        raise file.fault(None, "every sheet is empty")
    return tables


def _sheet_table(file: InputFile, name: str, rows: list[list[str]], is_header: IsHeader) -> InputTable:
    shape = find_shape(rows[:HEAD], is_header)
    cells = text_cells(rows[shape.start :], shape.width)
    notes = noted("comment and title lines passed over", sum(map(any, rows[: shape.start - bool(shape.header)])))
    label = f"{file.label}, sheet {name!r}"
    return InputTable(label, name, shape.header, cells, lambda row: f"row {shape.start + row + 1}", notes=notes)


def _check_areas(file: InputFile) -> None:
    """A sheet is loaded as a full rectangle, so one stray cell in a far corner would take all memory."""
    archive = file.archive()
    for name in archive.namelist():
        if name.startswith("xl/worksheets/") and name.endswith(".xml"):
            xml = archive.read(name)
            letters = {b"A", *re.findall(rb'<c r="([A-Z]{2,3})\d++"[^<>/]*+>', xml)}
            column = max(letters, key=lambda letters: (len(letters), letters))
            width = max(26, sum((letter - 64) * 26**place for place, letter in enumerate(reversed(column))))
            last = re.match(rb'<c r="[A-Z]+(\d+)', xml[xml.rfind(b'<c r="', 0, xml.rfind(b"</c>") + 1) :][:30])
            if last and width * int(last[1]) > MAX_EMPTY_CELLS + len(xml):
                reach = f"column {column.decode()} and row {int(last[1]):,}"
                raise file.fault(None, f"a sheet reaches to {reach}, but is mostly empty; delete the stray cells")


def _cell_text(cell: Any) -> str:
    return as_text(cell.date() if isinstance(cell, datetime) and cell.time() == time() else cell).strip()


def check_sheet(table: ArrowColumns) -> None:
    longest = [pc.max(pc.utf8_length(values.dictionary)).as_py() or 0 for values in table.values() if is_text(values)]
    for size, most, what in (
        (n_rows(table), _MOST_ROWS, "rows"),
        (len(table), _MOST_COLUMNS, "columns"),
        (max([*longest, *map(len, table)]), _MOST_CHARACTERS, "characters in a cell"),
    ):
        if size > most:
            raise OutputError(f"a sheet holds {most:,} {what}, and this needs {size:,}; write .csv or .parquet")


def write_workbook(sheets: Mapping[str, ArrowColumns], file: BinaryIO) -> None:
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


def _add_sheet(book: Any, title: str, table: ArrowColumns) -> None:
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
        write_text if is_text(values) else sheet.write_number if is_numeric(values) else sheet.write_boolean
        for values in table.values()
    ]
    for row, cells in enumerate(zip(*(plain(values).to_pylist() for values in table.values()), strict=True), 1):
        for at, value in enumerate(cells):
            if value is not None:
                writers[at](row, at, value)


def _exact(values: pa.Array) -> pa.Array:
    """Whole numbers of over 15 digits, which are ids and which Excel would round, become text."""
    if pa.types.is_integer(values.type) and (pc.max(pc.abs(values)).as_py() or 0) >= 10**15:
        return values.cast(TEXT).dictionary_encode()
    return values

"""Opening a table, whatever holds it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from datetime import datetime, time
from typing import Any

from gcfm.core.limits import MAX_EMPTY_CELLS
from gcfm.readers.delimited import find_shape, read_delimited
from gcfm.readers.files import File
from gcfm.readers.frames import arrow_file_table
from gcfm.readers.numbers import as_text
from gcfm.readers.options import Options
from gcfm.readers.table import HEAD, IsHeader, Table, text_cells

ZIP = b"PK\x03\x04"
_WORKBOOK = (ZIP, b"\xd0\xcf\x11\xe0")
_ARROW = (b"PAR1", b"ARROW1")


def is_binary_table(file: File) -> bool:
    return file.data[:6].startswith(_WORKBOOK + _ARROW)


def open_tables(file: File, options: Options, is_header: IsHeader) -> list[Table]:
    """The table in a file, or one for each sheet of a workbook that is not empty."""
    if file.data[:6].startswith(_ARROW):
        return [arrow_file_table(file)]
    if not file.data[:6].startswith(_WORKBOOK):
        return [read_delimited(file, options, is_header)]
    tables = [_sheet_table(file, name, rows, is_header) for name, rows in _sheets(file)]
    if not tables:
        raise file.fault(None, "every sheet is empty")
    return tables


def _sheets(file: File) -> Iterator[tuple[str, list[list[str]]]]:
    from python_calamine import CalamineWorkbook

    if file.data[:4] == ZIP:
        with file.parsing("cannot read {} as a workbook"):
            _check_areas(file)
    with file.parsing("cannot read {} as a workbook"), CalamineWorkbook.from_filelike(file.stream()) as book:
        for name in book.sheet_names:
            rows = book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
            texts = [[_cell_text(cell) for cell in row] for row in rows]
            if any(map(any, texts)):
                yield name, texts


def _check_areas(file: File) -> None:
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


def _sheet_table(file: File, name: str, rows: list[list[str]], is_header: IsHeader) -> Table:
    shape = find_shape(rows[:HEAD], is_header)
    cells = text_cells(rows[shape.start :], shape.width)
    n_above = sum(map(any, rows[: shape.start - bool(shape.header)]))
    notes = [f"comment and title lines passed over: {n_above:,}"] if n_above else []
    label = f"{file.label}, sheet {name!r}"
    return Table(label, name, shape.header, cells, lambda row: f"row {shape.start + row + 1}", notes=notes)

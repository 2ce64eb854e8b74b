"""Opening a table, whatever holds it: a file, a pandas or Polars frame, an Arrow table or a dict of columns."""

import re
from collections.abc import Mapping, Sized
from typing import Any, BinaryIO

import pyarrow as pa

from gcfm.core.limits import check_unpacked
from gcfm.errors import InputError
from gcfm.io.input_file import InputFile
from gcfm.io.names import as_text
from gcfm.io.output_file import ArrowColumns, n_rows, plain
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.delimited import read_delimited
from gcfm.io.tables.input_table import InputTable, IsHeader
from gcfm.io.tables.workbook import read_workbook

_UNNAMED = re.compile(r"(column_|f)?\d+")  # what pandas, Polars and Arrow call columns that have no names
_ROW_GROUP = 1 << 20  # rows


def open_tables(file: InputFile, options: ReadOptions, is_header: IsHeader) -> list[InputTable]:
    """The table in a file, or one for each sheet of a workbook."""
    if file.is_workbook:
        return read_workbook(file, is_header)
    return [_read_arrow(file) if file.is_arrow else read_delimited(file, options, is_header)]


def is_frame(source: Any) -> bool:
    return hasattr(source, "collect_schema") or (hasattr(source, "columns") and hasattr(source, "shape"))


def frame_table(frame: Any, label: str = "the data frame", name: str = "0") -> InputTable:
    """A frame, or a dict of columns. An index of pandas comes first, if it holds names."""
    if hasattr(frame, "iloc"):
        index = frame.index
        square = index.dtype.kind in "iu" and len(index) == frame.shape[1] > 1 and set(index) == set(frame.columns)
        meaningful = any(index.names) or index.dtype.kind not in "iu" or square
        levels = [index.get_level_values(at) for at in range(index.nlevels)] if meaningful else []
        named = [(level.name or "", level) for level in levels if level.name not in frame.columns]
        named += list(frame.items())
    elif isinstance(frame, Mapping):
        named = list(frame.items())
        for title, column in named:
            if isinstance(column, str | Mapping) or not isinstance(column, Sized) or getattr(column, "ndim", 1) != 1:
                raise InputError(f"{label}: expected a column of values for {title!r}, not {type(column).__name__}")
    else:
        frame = frame.collect() if hasattr(frame, "collect") else frame
        table = frame.to_arrow() if hasattr(frame, "to_arrow") else pa.table(frame)
        named = list(zip(table.column_names, table.columns, strict=True))
    header, cells = [str(key) for key, _ in named], [_cells(column) for _, column in named]
    if len(set(map(len, cells))) != 1:
        raise InputError(f"{label}: expected columns of the same length, found {list(map(len, cells)) or 'none'}")
    unnamed = all(map(_UNNAMED.fullmatch, header))
    return InputTable(label, name, None if unnamed else header, cells, lambda row: f"row {row}" * (row >= 0), False)


def _read_arrow(file: InputFile) -> InputTable:
    with file.parsing("{} is a damaged Parquet or Feather file"):
        if file.data[:4] == b"PAR1":
            from pyarrow.parquet import ParquetFile

            parquet = ParquetFile(file.stream())
            check_unpacked(file.label, parquet.metadata.num_rows * parquet.metadata.num_columns, len(file.data))
            table = parquet.read()
        else:
            table = pa.ipc.open_file(file.stream()).read_all()
        table.validate(full=True)
        return frame_table(table, file.label, file.stem)


def write_parquet(table: ArrowColumns, file: BinaryIO) -> None:
    from pyarrow.parquet import ParquetWriter

    def group(start: int, size: int) -> pa.Table:
        return pa.table({name: plain(values[start : start + size]) for name, values in table.items()})

    with ParquetWriter(file, group(0, 0).schema) as writer:
        for start in range(0, n_rows(table), _ROW_GROUP):
            writer.write_table(group(start, _ROW_GROUP))


def _cells(column: Any) -> pa.ChunkedArray:
    """Periods and intervals become the text that pandas shows for them."""
    dtype = getattr(column, "dtype", None)
    if str(getattr(getattr(dtype, "categories", None), "dtype", dtype)).startswith(("period", "interval")):
        categories = column.array if hasattr(dtype, "categories") else column.astype("category").array.as_ordered()
        column = categories.rename_categories(list(map(str, categories.categories)))
    if not isinstance(column, pa.ChunkedArray):
        try:
            column = pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError, TypeError):  # objects of mixed types
            column = pa.array([as_text(value) for value in column], pa.string())
    return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])

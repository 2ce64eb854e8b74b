"""Tables that come with typed columns: pandas and Polars frames, Arrow tables, Parquet and Feather files."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

import pyarrow as pa

from gcfm.core.limits import check_unpacked
from gcfm.errors import InputError
from gcfm.readers.files import File
from gcfm.readers.numbers import as_text
from gcfm.readers.table import Table

_UNNAMED = re.compile(r"(column_|f)?\d+")  # what pandas, Polars and Arrow call columns that have no names


def is_frame(source: Any) -> bool:
    return hasattr(source, "collect_schema") or (hasattr(source, "columns") and hasattr(source, "shape"))


def frame_table(frame: Any, label: str = "the data frame", name: str = "0") -> Table:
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
    else:
        frame = frame.collect() if hasattr(frame, "collect") else frame
        table = frame.to_arrow() if hasattr(frame, "to_arrow") else pa.table(frame)
        named = list(zip(table.column_names, table.columns, strict=True))
    header, cells = [str(key) for key, _ in named], [_cells(column) for _, column in named]
    if len(set(map(len, cells))) != 1:
        raise InputError(f"{label}: expected columns of the same length, found {list(map(len, cells)) or 'none'}")
    unnamed = all(map(_UNNAMED.fullmatch, header))
    return Table(label, name, None if unnamed else header, cells, lambda row: f"row {row}" * (row >= 0), False)


def arrow_file_table(file: File) -> Table:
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


def _cells(column: Any) -> pa.ChunkedArray:
    if not isinstance(column, pa.ChunkedArray):
        try:
            column = pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError, TypeError):  # objects of mixed types
            column = pa.array([as_text(value) for value in column], pa.string())
    return column if isinstance(column, pa.ChunkedArray) else pa.chunked_array([column])

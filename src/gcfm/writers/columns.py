"""Columns of values, and turning them into lines of text without a Python step per row."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, BinaryIO, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gcfm.common.text import clipped
from gcfm.errors import OutputError

# Numbers, truth values, or text as its distinct values with an index per row. Missing values are null.
Column: TypeAlias = pa.Array
Columns: TypeAlias = dict[str, Column]
# Called with a sentence for each thing that the format does not keep.
Note: TypeAlias = Callable[[str], None]

BATCH = 1 << 18  # rows
TEXT = pa.large_string()


def texts(values: Iterable[object], index: NDArray | None = None) -> Column:
    """A column of text: the values themselves, or those at `index`."""
    try:
        distinct = pa.array([str(value) for value in values], TEXT)
    except UnicodeEncodeError as error:
        raise OutputError(f"{clipped(error.object)!r} is not valid Unicode") from None
    return pa.DictionaryArray.from_arrays(
        np.arange(len(distinct), dtype=np.int32) if index is None else index, distinct
    )


def column(values: Any) -> Column:
    """Any sequence as a column. None and NaN are missing; whatever is not all numbers is text."""
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeEncodeError):
        array = None
    if array is not None and (is_number(array) or pa.types.is_boolean(array.type)):
        return array
    if isinstance(array, pa.StringArray):
        return array.cast(TEXT).dictionary_encode()
    missing = np.array([value is None or (isinstance(value, float) and value != value) for value in values], bool)
    return texts(values, pa.array(np.arange(len(missing), dtype=np.int32), mask=missing))


def table(columns: Mapping[str, Any]) -> Columns:
    return {str(name): column(values) for name, values in columns.items()}


def is_text(values: Column) -> bool:
    return pa.types.is_dictionary(values.type)


def is_number(values: Column) -> bool:
    return pa.types.is_integer(values.type) or pa.types.is_floating(values.type)


def plain(values: Column) -> pa.Array:
    return values.dictionary_decode() if is_text(values) else values


def spelled(values: Column, spell: Callable[[str], str]) -> Column:
    """Text as a format writes it. Other columns are returned as they are."""
    return texts(map(spell, values.dictionary.to_pylist()), values.indices) if is_text(values) else values


def first_match(pattern: str, columns: Iterable[Column]) -> str | None:
    """The first text in these columns that has the pattern (in RE2's syntax) somewhere, cut to fit in a message."""
    for values in filter(is_text, columns):
        found = values.dictionary.filter(pc.match_substring_regex(values.dictionary, pattern))
        if len(found):
            return repr(re.sub(r"(?s)(.{60}).+", r"\1…", found[0].as_py()))
    return None


def optional(before: str, values: Column, after: str) -> Column:
    """Each value between two pieces of text; nothing at all where the value is missing."""
    return _joined([before, values, after], slice(None), missing=None)


def write_text(file: BinaryIO, *lines: str) -> None:
    file.write("".join(f"{line}\n" for line in lines).encode())


def write_lines(file: BinaryIO, *parts: str | Column, missing: str = "") -> None:
    """For each row, write the parts one after the other: a string as it is, and of a column that row's value."""
    n_rows = next(len(part) for part in parts if not isinstance(part, str))
    for start in range(0, n_rows, BATCH):
        lines = _joined(parts, slice(start, start + BATCH), missing)
        _, offsets, data = lines.buffers()
        file.write(data[: np.frombuffer(offsets, np.int64)[len(lines)]])


def _joined(parts: Iterable[str | Column], rows: slice, missing: str | None) -> pa.Array:
    cells = [pa.scalar(part, TEXT) if isinstance(part, str) else _as_text(part[rows]) for part in parts]
    nulls = {} if missing is None else {"null_handling": "replace", "null_replacement": missing}
    return pc.binary_join_element_wise(*cells, pa.scalar("", TEXT), **nulls)


def _as_text(values: Column) -> pa.Array:
    """A float keeps its point, as in 1.0, since some readers settle a column's type on its first rows."""
    text = plain(values).cast(TEXT)
    if not pa.types.is_floating(values.type):
        return text
    is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))
    return pc.if_else(is_whole, pc.binary_join_element_wise(text, pa.scalar("0", TEXT), pa.scalar(".", TEXT)), text)

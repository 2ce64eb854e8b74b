"""A table from any source, with columns that can be taken as names or as numbers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gcfm.errors import InputError
from gcfm.io.names import as_text, noted
from gcfm.io.tables.cells import CODE, GAPS, AmbiguousNumberError, is_number, numbers, text_column, typed

IsHeader = Callable[[Sequence[str]], bool]

HEAD = 200  # rows that are looked at to find the header, the delimiter and the meaning of the columns


class NoEdgeTableError(InputError):
    """A table does not show which of its columns hold edges."""


@dataclass(frozen=True, eq=False)
class EncodedColumn:
    """A column as its distinct values, which are text or whole numbers, and each row's position among them.

    A value may stand more than once, if it was typed with different spaces around it.
    """

    values: pa.Array
    index: NDArray[np.int32]

    def texts(self) -> list[str]:
        """The distinct values as text."""
        return self.values.cast(pa.string()).to_pylist()

    def to_list(self) -> list:
        return self.values.take(self.index).to_pylist()

    def where(self, test: pa.Array) -> NDArray[np.bool_] | None:
        """Which rows have a value for which `test` is true, or None if there are none."""
        return test.to_numpy(zero_copy_only=False)[self.index] if test.true_count else None

    def first(self, pattern: str) -> int | None:
        """The first row whose text matches a regular expression."""
        if not pa.types.is_string(self.values.type):
            return None
        rows = self.where(pc.match_substring_regex(self.values, pattern))
        return None if rows is None else int(rows.argmax())


@dataclass(eq=False)
class InputTable:
    """Columns of equal length.

    Attributes
    ----------
    label
        What messages call the table.
    name
        What to call a layer that the table does not name.
    header
        The columns' names, or None if the first row was not known as a header. It may yet be one.
    place
        Where a row is, such as ``line 7``. The header is row -1. This may be slow.
    from_text
        Whether the cells are text in which spaces at the ends mean nothing, and a row may be a comment.
    """

    label: str
    name: str
    header: list[str] | None
    cells: list[pa.ChunkedArray]
    place: Callable[[int], str]
    from_text: bool = True
    decimal: str | None = None
    semicolons: bool = False
    notes: list[str] = field(default_factory=list)
    _columns: dict[int, EncodedColumn] = field(default_factory=dict, init=False)

    @property
    def n_rows(self) -> int:
        return len(self.cells[0]) if self.cells else 0

    @property
    def width(self) -> int:
        return len(self.cells)

    def fault(self, row: int | None, message: str, kind: type[InputError] = InputError) -> InputError:
        place = "" if row is None else self.place(row)
        return kind(f"{self.label}{place and ', '}{place}: {message}")

    def row(self, at: int) -> list[str]:
        return [as_text(cells[at].as_py()).strip() for cells in self.cells]

    def sample(self, at: int, size: int = 5000) -> list[str]:
        """The text of a column in rows from all over the table."""
        rows = np.unique(np.linspace(0, self.n_rows - 1, min(self.n_rows, size)).astype(np.int64))
        return [as_text(value).strip() for value in self.cells[at].take(rows).to_pylist()]

    def looks_numeric(self, at: int, share: float = 0.5) -> bool:
        """Whether this share of the filled cells are numbers. A slip must not change what a column means."""
        uses = Counter(text for text in self.sample(at) if text.lower() not in GAPS)
        return bool(uses) and sum(n for text, n in uses.items() if is_number(text)) >= share * uses.total()

    def with_header(self) -> InputTable:
        """The table with its first row as the header."""
        return replace(self.without_first_row(), header=self.row(0))

    def without_first_row(self, first_column: int = 0) -> InputTable:
        rest = [cells[1:] for cells in self.cells[first_column:]]
        return replace(self, cells=rest, place=lambda row: self.place(row + 1))

    def only(self, rows: NDArray[np.bool_]) -> InputTable:
        kept, cells = np.flatnonzero(rows), [cells.filter(rows) for cells in self.cells]
        return replace(self, cells=cells, place=lambda row: self.place(int(kept[row]) if row >= 0 else row))

    def tidied(self) -> InputTable:
        """The table without empty rows, comments and repeats of the header, which come of joining files end to end."""
        if not self.n_rows:
            return self
        first = self.column(0)
        if not pa.types.is_string(first.values.type):
            return self
        out = self._rows_like([""] * self.width)
        if self.from_text:
            passed = self._rows_like(self.header) & ~out if self.header else np.zeros_like(out)
            if (comments := first.where(pc.starts_with(first.values, "# "))) is not None:
                passed |= comments
            self.notes += noted("comment lines and repeated headers passed over", int(passed.sum()))
            out |= passed
        return self.only(~out) if out.any() else self

    def _rows_like(self, texts: Sequence[str]) -> NDArray[np.bool_]:
        same = self.column(0).where(pc.equal(self.column(0).values, texts[0]))
        if same is None:
            return np.zeros(self.n_rows, bool)
        rows = np.flatnonzero(same)
        for cells, text in zip(self.cells[1:], texts[1:], strict=True):
            same[rows] &= [as_text(value).strip() == text for value in cells.take(rows).to_pylist()]
        return same

    def column(self, at: int) -> EncodedColumn:
        """A column as names. Gaps are empty text."""
        if at not in self._columns:
            values, index = _distinct(self.cells[at])
            self._columns[at] = EncodedColumn(_trimmed(values) if self.from_text else values, index)
        return self._columns[at]

    def filled(self, at: int, role: str) -> EncodedColumn:
        """A column of names that may have no gap."""
        column = self.column(at)
        if (row := column.first(r"^$")) is not None:
            raise self.fault(row, f"the {role} is empty; expected a name")
        return column

    def numbers(self, at: int, role: str, gaps: bool = False, loops: NDArray[np.bool_] | None = None) -> NDArray:
        """A column of finite numbers. With `gaps`, NaN stands for a cell that is empty or says so.

        The rows that are `loops` may hold anything, as a correlation's diagonal does after Fisher's transformation.
        """
        if (found := self._plain_numbers(at)) is not None:
            return found
        column = self.column(at)
        texts = column.texts()
        try:
            found = numbers(texts, self.decimal, self.semicolons)
        except AmbiguousNumberError as error:
            row = int((column.index == texts.index(error.args[0])).argmax())
            message = f"the {role} {error.args[0]!r} is ambiguous; give the decimal mark with --decimal"
            raise self.fault(row, message) from None
        bad = np.isnan(found) & [not gaps or text.lower() not in GAPS for text in texts] if texts else np.zeros(0, bool)
        if bad.any() and (bad := bad[column.index] & (True if loops is None else ~loops)).any():
            row = int(bad.argmax())
            raise self.fault(row, f"the {role} is {texts[column.index[row]][:80]!r}; expected a finite number")
        return found[column.index]

    def attribute(self, at: int) -> NDArray:
        """A column as a node attribute."""
        cells, types = self.cells[at], pa.types
        if self.from_text:
            found = self._plain_numbers(at)
            if found is not None and not pc.any(pc.match_substring_regex(cells.cast(pa.string()), CODE)).as_py():
                return found.astype(np.float64)
            column = self.column(at)
            return typed(column.texts(), self.decimal, self.semicolons)[column.index]
        if types.is_integer(cells.type):
            try:
                return cells.cast(pa.float64()).to_numpy()
            except pa.ArrowInvalid:  # too long to stay exact
                pass
        elif types.is_floating(cells.type) or types.is_boolean(cells.type) or types.is_decimal(cells.type):
            return cells.cast(pa.float64()).to_numpy()
        return text_column(map(as_text, cells.to_pylist()))

    def _plain_numbers(self, at: int) -> NDArray | None:
        """The fast way, for a column of finite numbers as programs write them."""
        cells = self.cells[at]
        if self.decimal == ",":
            return None
        plain = cells.chunk(0).dictionary if _is_encoded(cells) else cells
        try:
            found = plain.cast(pa.int64() if self.semicolons else pa.float64(), safe=False).to_numpy()
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            return None
        if not np.isfinite(found).all():
            return None
        return _spread(found, cells.chunk(0).indices) if _is_encoded(cells) else found


def text_arrays(rows: Sequence[Sequence[str]], width: int) -> list[pa.Array]:
    return [pa.array([row[at] for row in rows], pa.string()) for at in range(width)]


def text_cells(rows: Sequence[Sequence[str]], width: int) -> list[pa.ChunkedArray]:
    return [pa.chunked_array([array]) for array in text_arrays(rows, width)]


def _as_names(cells: pa.ChunkedArray) -> pa.ChunkedArray:
    """Text stays text and whole numbers stay numbers, even where a gap once turned them into floats."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.cast(cells.type.value_type)
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        try:
            cells = cells.cast(pa.int64())
            if not cells.null_count:
                return cells
        except pa.ArrowInvalid:
            pass
    if not pa.types.is_floating(cells.type):
        try:
            text = cells.cast(pa.string())
            if pa.types.is_timestamp(cells.type):  # as it would be typed
                text = pc.replace_substring_regex(text, r"( 00:00:00)?\.0+$| 00:00:00$", "")
            return text.fill_null("") if text.null_count else text
        except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
            pass
    return pa.chunked_array([[as_text(value) for value in cells.to_pylist()]], pa.string())


def _distinct(cells: pa.ChunkedArray) -> tuple[pa.Array, NDArray[np.int32]]:
    """The distinct names in a column, and each row's position among them."""
    if _is_encoded(cells):
        values, index = cells.chunk(0).dictionary, cells.chunk(0).indices.to_numpy()
        used = np.zeros(len(values), bool)
        used[index] = True
        return (values, index) if used.all() else (values.filter(used), (np.cumsum(used, dtype=np.int32) - 1)[index])
    chunks = pc.dictionary_encode(cells := _as_names(cells)).chunks
    if not chunks:
        return pa.array([], cells.type), np.zeros(0, np.int32)
    return chunks[-1].dictionary, np.concatenate([chunk.indices.to_numpy() for chunk in chunks])


def _spread(values: NDArray[np.float64], index: pa.Array) -> NDArray:
    """Each row's number. Small counts take a byte each, as fresh memory costs more time than converting them later."""
    small = values.astype(np.uint8) if values.min(initial=0) >= 0 and values.max(initial=0) < 256 else values
    return pa.array(small if np.array_equal(small, values) else values).take(index).to_numpy()


def _is_encoded(cells: pa.ChunkedArray) -> bool:
    """Whether a column is already stored as its distinct texts, as those of large files are."""
    plain = cells.type == pa.dictionary(pa.int32(), pa.string()) and cells.num_chunks == 1
    return plain and not (cells.null_count or cells.chunk(0).dictionary.null_count)


def _trimmed(values: pa.Array) -> pa.Array:
    """Drop the spaces around fields, and the quotation marks that a space before them hid from the parser."""
    trimmed = pc.utf8_trim_whitespace(values)
    if trimmed.nbytes == values.nbytes:
        return values
    hidden = pc.match_substring_regex(values, r'^\s+".*"\s*$')
    unquoted = pc.replace_substring(pc.utf8_slice_codeunits(trimmed, 1, -1), '""', '"')
    return pc.if_else(hidden, unquoted, trimmed)

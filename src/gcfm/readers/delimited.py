"""Delimited text as people save it: finding the header, parsing the rows, and naming the line of a fault."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from gcfm.errors import InputError

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 100  # lines


@dataclass(frozen=True, eq=False)
class Column:
    """A column of text as its distinct values, and each row's position among them."""

    values: list[str]
    index: NDArray[np.int32]


class Table:
    """The columns of a UTF-8 table, perhaps compressed, found by the names in its header.

    Lines above the header, empty rows, comment lines, repeats of the header and spaces around fields are passed over.

    Parameters
    ----------
    roles
        For each column of interest, the header names that mean it, in lower case and in order of preference.
    required
        The roles that the header must have.

    Attributes
    ----------
    columns
        The roles that were found.
    ignored
        The names of the other columns.
    """

    def __init__(self, path: Path, roles: Mapping[str, Sequence[str]], required: Sequence[str]) -> None:
        self.path, self._data = path, _contents(path)
        self._find_header(roles, required)
        self.ignored = [name for at, name in enumerate(self._header) if name and at not in self._position.values()]
        self.n_comments = 0
        self.columns = self._parse()

    def fault(self, role: str, value: str, message: str) -> InputError:
        """An error that names the first line where this column has this value."""
        at = self._position[role]
        return self._fault(lambda fields: len(fields) > at and _clean(fields[at]) == value, lambda _: message)

    def _fault(self, is_bad: Callable[[list[str]], bool], message: Callable[[list[str]], str]) -> InputError:
        for line, fields in self._records():
            if line > self._header_line and not self._passed_over(fields) and is_bad(fields):
                return InputError(f"{self.path}, line {line}: {message(fields)}")
        return InputError(f"{self.path}: {message([])}")

    def _lines(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(self._data), "utf-8-sig", newline="")

    def _records(self) -> Iterator[tuple[int, list[str]]]:
        """Each row below the header, with the line that it starts on. This is slow, and serves to explain faults."""
        reader = csv.reader(islice(self._lines(), self._header_line, None), delimiter=self.delimiter)
        line = self._header_line + 1
        try:
            for fields in reader:
                yield line, fields
                line = self._header_line + reader.line_num + 1
        except csv.Error:
            raise InputError(
                f"{self.path}, line {line}: a field does not end; is a quotation mark left open?"
            ) from None

    def _find_header(self, roles: Mapping[str, Sequence[str]], required: Sequence[str]) -> None:
        closest: tuple[int, int, list[str], dict[str, int]] | None = None
        for line, text in enumerate(islice(self._lines(), _HEADER_WITHIN), 1):
            for delimiter in _DELIMITERS if text.strip() else "":
                header = [_clean(name) for name in next(csv.reader([text[:100_000]], delimiter=delimiter))]
                keys = [name.lstrip("#% ").lower() for name in header]
                found = {role: [name for name in names if name in keys] for role, names in roles.items()}
                position = {role: keys.index(names[0]) for role, names in found.items() if names}
                if all(role in position for role in required):
                    for at in position.values():
                        if keys.count(keys[at]) > 1:
                            raise InputError(f"{self.path}, line {line}: there are two columns named {header[at]!r}")
                    self._header_line, self.delimiter, self._header, self._position = line, delimiter, header, position
                    return
                if closest is None or len(position) > closest[0]:
                    closest = len(position), line, header, position
        if closest is None:
            raise InputError(f"{self.path} is empty")
        _, line, header, position = closest
        missing = next(role for role in required if role not in position)
        raise InputError(
            f"{self.path}, line {line}: no {missing} column in the header {', '.join(header)[:200]!r}; "
            f"expected a column named {' or '.join(roles[missing])}"
        )

    def _passed_over(self, fields: list[str]) -> bool:
        """Blank, or a comment. A full row that starts with a name such as #tag is no comment."""
        if not any(map(_clean, fields)):
            return True
        first = fields[0].lstrip()
        return first.startswith("# ") or (first.startswith(("#", "%", "//")) and len(fields) != len(self._header))

    def _parse(self) -> dict[str, Column]:
        width, skipped = len(self._header), []

        def on_odd_row(row: pyarrow.csv.InvalidRow) -> str:
            fields = next(csv.reader([row.text[:100_000].partition("\n")[0]], delimiter=self.delimiter), [])
            skipped.append(any(map(_clean, fields)))
            return "skip" if self._passed_over(fields) and "\n" not in row.text else "error"

        names = [str(at) for at in range(width)]
        wanted = [names[at] for at in sorted({0, *self._position.values()})]
        above = re.match(rb"(?:[^\r\n]*(?:\r\n|\r|\n|$)){%d}" % self._header_line, self._data)
        body = pa.py_buffer(self._data)[above.end() if above else 0 :]
        try:
            table = pyarrow.csv.read_csv(
                body if body.size else pa.py_buffer(b"\n"),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=1 << 24),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter, newlines_in_values=True, invalid_row_handler=on_odd_row
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
            )
        except pa.ArrowInvalid as error:
            reason = f"cannot be parsed: {error}"
            raise self._fault(
                lambda fields: len(fields) != width,
                lambda fields: f"found {len(fields)} fields, but the header has {width}" if fields else reason,
            ) from None
        if b'"' in self._data:
            self._check_quotes(table)

        columns = {name: _column(table[name]) for name in wanted}
        comment = _where(columns["0"], lambda value: value.startswith("# "))
        blank = np.logical_and.reduce([_where(column, lambda value: not value) for column in columns.values()])
        # Files that were joined end to end repeat the header.
        header = np.logical_and.reduce([_where(columns[name], self._header[int(name)].__eq__) for name in wanted])
        self.n_comments = sum(skipped) + int((comment | header).sum())
        keep = ~(comment | blank | header)
        return {role: _select(columns[names[at]], keep) for role, at in self._position.items()}

    def _check_quotes(self, table: pa.Table) -> None:
        """An open quotation mark swallows the rows after it, which in the last column upsets no count of fields.

        A field may span lines only in an ignored column, and only if it does not continue like a row.
        """
        like_a_row = rf"[\r\n]([^\r\n]*[{self.delimiter}]){{{len(self._header) - 1}}}"
        patterns = [r"[\r\n]" if at in self._position.values() else like_a_row for at in range(table.num_columns)]
        if any(pc.any(pc.match_substring_regex(*both)).as_py() for both in zip(table.columns, patterns, strict=True)):
            raise self._fault(
                lambda fields: any(map(re.search, patterns, fields)),
                lambda _: "a field runs past the end of the line; is a quotation mark left open?",
            )


def _contents(path: Path) -> bytes:
    try:
        data = path.read_bytes()
        with pa.input_stream(
            pa.py_buffer(data), compression="gzip" if data.startswith(b"\x1f\x8b") else None
        ) as stream:
            data = stream.read()
        if not data.isascii():
            data.decode()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text; save the file as CSV in UTF-8") from None
    return data


def _clean(field: str) -> str:
    """Drop the spaces around a field, and the quotation marks that a space before them hid from the parser."""
    text = field.strip()
    hidden = field[:1].isspace() and len(text) > 1 and text[0] == text[-1] == '"'
    return text[1:-1].replace('""', '"') if hidden else text


def _column(cells: pa.ChunkedArray) -> Column:
    encoded = pc.dictionary_encode(cells).combine_chunks()
    raw = encoded.dictionary.to_pylist()
    return Column([_clean(value) for value in raw], encoded.indices.to_numpy())


def _where(column: Column, test: Callable[[str], bool]) -> NDArray[np.bool_]:
    return np.fromiter(map(test, column.values), bool, len(column.values))[column.index]


def _select(column: Column, keep: NDArray[np.bool_]) -> Column:
    if keep.all():
        return column
    used, index = np.unique(column.index[keep], return_inverse=True)
    return Column([column.values[at] for at in used], index.astype(np.int32))

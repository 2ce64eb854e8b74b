"""Delimited text. Reading finds the delimiter and the header as people save them, and names the line of a fault."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from gcfm.io.input_file import FileBytes, InputFile, text_lines
from gcfm.io.names import noted
from gcfm.io.output_file import ArrowColumns, OutputFile, first_match, is_text, spelled, texts
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.cells import is_number
from gcfm.io.tables.input_table import HEAD, InputTable, IsHeader, text_arrays

_DELIMITERS = "\t;|, "  # in order of preference; the space stands for any run of spaces and tabs
_COMMENT_MARKS = ("#", "%", "//")
_HEAD_CHARACTERS = 1 << 20
_BLOCK = 1 << 21  # bytes that are parsed at a time
_LARGE, _MANY_ROWS = 1 << 27, 10_000  # the bytes, and the rows in a block, from which a compiled kernel pays
_RECURRING = 0.2  # more than first names have in common with surnames
_OPEN_QUOTE = "is a quotation mark left open?"
# What can act in a spreadsheet: anything after =, and after +, - or @ a call or a link to a cell, a file or a program.
# It is written with an apostrophe in front. So is the same text after apostrophes, so that reading can take one off.
_FORMULA = r"(?s)^('*[ \t\r\n]*(?:=|[+@-].*(?:[\pL_][\pL\pN_.]*[ \t\r\n]*\(|![\pL\pN$']|\||://)))"


class TableShape(NamedTuple):
    """Where a table starts among some rows of fields, how wide it is, and how well the rows bear that out."""

    start: int
    width: int
    header: list[str] | None
    support: float


def find_shape(rows: Sequence[Sequence[str]], is_header: IsHeader, spaces: bool = False) -> TableShape:
    """The table starts at a known header, or else at the first row that is as wide as most rows are."""
    body = [at for at, row in enumerate(rows) if any(row) and not _is_remark(row)]
    unmarked = [at for at in body if not rows[at][0].startswith(_COMMENT_MARKS)]
    if unmarked and all(is_number(rows[at][0]) for at in unmarked):  # so #this is no name
        body = unmarked
    widths = Counter(len(rows[at]) for at in body)
    width = max(widths, key=lambda width: (widths[width] * (width > 1), width), default=0)
    support = widths[width] * (width > 1) / (2 if spaces else 1)  # prose, too, has spaces

    first = body[0] if body else len(rows)
    near = [at for at in range(max(first - HEAD // 2, 0), min(first + HEAD // 2, len(rows))) if any(rows[at])]
    marked = [(at, [rows[at][0].lstrip("#%/ "), *rows[at][1:]]) for at in near]
    headers = [(at, row[1:] if spaces and not row[0] and rows[at][0] else row) for at, row in marked]
    hashed = {at for at in near if rows[at][0].startswith("#")}
    headers = [
        (at, row)
        for at, row in headers
        if row and (at < first or at in body) and is_header(["#" * (at in hashed) + row[0], *row[1:]])
    ]
    for at, header in sorted(headers, key=lambda found: (len(found[1]) != width, found[0] not in body)):
        below = [rows[other] for other in body if other > at]
        if _has_row_names(header, below):
            return TableShape(at + 1, len(header) + 1, ["", *header], support)
        if len(header) == width or (at in body and not spaces and (len(header) > 1 or width == 1)):
            return TableShape(at + 1, len(header), header, support)

    # A title that a spreadsheet saved has the width of the table, but only one cell.
    full = (at for at in body if len(rows[at]) == width and (width == 1 or sum(map(bool, rows[at])) > 1))
    start = next(full, first)
    above = list(rows[start - 1]) if start else []
    if _has_row_names(above, rows[start:]) and (above[0] == rows[start][0] or not is_number(rows[start][0])):
        return TableShape(start, width, ["", *above], support)
    return TableShape(start, width, None, support)


def read_delimited(file: InputFile, options: ReadOptions, is_header: IsHeader) -> InputTable:
    head = _head(file)
    plain_tabs = options.format in ("biogrid", "mitab") and any("\t" in line for line in head)
    if plain_tabs:  # Their quotation marks are part of the text.
        shapes = {"\t": find_shape([line.split("\t") for line in head], is_header)}
    else:
        shapes = {d: find_shape([_fields(line, d) for line in head], is_header, d == " ") for d in _delimiters(head)}
    delimiter = max(shapes, key=lambda d: (len(shapes[d].header or "") > 1, shapes[d].support))
    notes = list(file.notes)
    if delimiter == "\t" and " " in shapes and _spaces_separate_too(head, shapes["\t"], shapes[" "]):
        delimiter = " "
        notes.append("both tabs and spaces read as separators; a name with a space needs quotation marks")
    shape = shapes[delimiter]
    if not shape.width:
        raise file.fault(None, "found only comments and empty lines; expected a table")
    data = _single_spaces(file.utf8) if delimiter == " " else file.utf8
    text = _DelimitedText(file, data, delimiter, shape, quotes=not plain_tabs)
    cells, n_comments = text.parse()
    header = shape.header
    if data.find(b"'") >= 0 and re.search(rb"'\s*[=+@-]", data):
        cells = [pa.chunked_array([_unguarded(chunk) for chunk in column.chunks], column.type) for column in cells]
        header = header and _unguarded(pa.array(header)).to_pylist()

    above = head[: shape.start - bool(shape.header)]
    n_above = sum(any(_fields(line, delimiter)) for line in above)
    notes += noted("comment and title lines passed over", n_above + n_comments)
    return InputTable(file.label, file.stem, header, cells, text.place, True, options.decimal, delimiter == ";", notes)


@dataclass(frozen=True)
class _DelimitedText:
    file: InputFile
    data: FileBytes
    delimiter: str
    shape: TableShape
    quotes: bool

    def parse(self) -> tuple[list[pa.ChunkedArray], int]:
        """The columns, and the number of comment lines among the rows."""
        above = re.match(rb"(?:[^\r\n]*(?:\r\n|\r|\n|$)){%d}" % self.shape.start, self.data)
        body = pa.py_buffer(self.data)[above.end() if above else 0 :]
        quoted, comments = self.quotes and self.data.find(b'"') >= 0, []

        def on_odd_row(row: pyarrow.csv.InvalidRow) -> str:
            fields = _fields(row.text, self.delimiter)
            if passed := self._passed_over(fields) and "\n" not in row.text:
                comments.append(any(fields))
            return "skip" if passed else "error"

        names = [str(at) for at in range(self.shape.width)]
        try:
            # Arrow's stream leaves a thread behind for a moment, which aborts a program that ends just then.
            parsed = (pyarrow.csv.open_csv if len(self.data) >= _LARGE else pyarrow.csv.read_csv)(
                body if body.size else pa.py_buffer(b"\n"),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK),
                pyarrow.csv.ParseOptions(
                    delimiter=self.delimiter,
                    quote_char=self.quotes and '"',
                    newlines_in_values=quoted,
                    invalid_row_handler=on_odd_row,
                ),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
            batches = parsed.to_batches() if isinstance(parsed, pa.Table) else parsed
            return self._gather((batch.columns for batch in batches), quoted), sum(comments)
        except pa.ArrowInvalid:
            # Arrow stops at a row with too many fields even if they are empty, and cannot say on which line.
            rows = (fields for _, fields in self._rows())
            blocks = iter(lambda: list(islice(rows, 100_000)), [])
            return self._gather((text_arrays(block, self.shape.width) for block in blocks), quoted), sum(comments)

    def place(self, row: int) -> str:
        return f"line {self.shape.start if row < 0 else self._line(row)}"

    def _line(self, row: int) -> int:
        return next(islice(self._rows(), row, None), (0,))[0]

    def _gather(self, batches: Iterator[list[pa.Array]], quoted: bool) -> list[pa.ChunkedArray]:
        """Join batches of rows. Other threads shrink those of a large file to numbers while the next are parsed."""
        columns: list[Any] = [[] for _ in range(self.shape.width)]
        busy: list[Future] = []
        n_rows = 0
        with ThreadPoolExecutor(pa.cpu_count()) as pool:
            for batch in batches:
                if quoted:
                    self._check_quotes(batch[-1], n_rows)
                if self.delimiter == " ":
                    batch[0] = _with_remarks_marked(batch[0])
                if not n_rows and len(self.data) >= _LARGE and len(batch[0]) >= _MANY_ROWS:
                    columns = [_store_for(cells, len(batch[0]) * (len(self.data) // _BLOCK + 1)) for cells in batch]
                for future in busy:
                    future.result()
                busy = []
                for column, cells in zip(columns, batch, strict=True):
                    if isinstance(column, list):
                        column.append(cells)
                    else:
                        busy.append(pool.submit(column.append, cells))
                n_rows += len(batch[0])
            for future in busy:
                future.result()
        return [
            pa.chunked_array(x, pa.string()) if isinstance(x, list) else pa.chunked_array([x.encoded()])
            for x in columns
        ]

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        """The rows that `parse` gives, each with the line that it starts on."""
        width, line = self.shape.width, self.shape.start + 1
        lines = islice(text_lines(self.data), self.shape.start, None)
        reader = csv.reader(
            lines, delimiter=self.delimiter, quoting=csv.QUOTE_MINIMAL if self.quotes else csv.QUOTE_NONE
        )
        try:
            for fields in reader:
                spans_lines = self.shape.start + reader.line_num > line
                if len(fields) == width:
                    yield line, fields
                elif spans_lines or not self._passed_over([field.strip() for field in fields]):
                    if len(fields) < width or any(map(str.strip, fields[width:])):
                        others = "the header has" if self.shape.header else "other rows have"
                        hint = f"; {_OPEN_QUOTE}" if spans_lines else ""
                        raise self.file.fault(line, f"found {len(fields)} fields, but {others} {width}{hint}")
                    yield line, fields
                line = self.shape.start + reader.line_num + 1
        except csv.Error:
            raise self.file.fault(line, f"a field does not end; {_OPEN_QUOTE}") from None

    def _passed_over(self, fields: Sequence[str]) -> bool:
        """For a row of the wrong width. One of the right width may start with a name such as #tag."""
        return not any(fields) or fields[0].startswith(_COMMENT_MARKS) or fields == ["\x1a"]

    def _check_quotes(self, last_column: pa.Array, first_row: int) -> None:
        """An open quotation mark swallows the rows after it, which in the last column upsets no count of fields.

        So a field may span lines only if it does not continue like a row.
        """
        if b"\n" not in (text := bytes(last_column.buffers()[2] or b"")) and b"\r" not in text:
            return
        like_a_row = rf"[\r\n]([^\r\n]*[{re.escape(self.delimiter)}]){{{min(self.shape.width - 1, 100)}}}|[\r\n]$"
        row = pc.index(pc.match_substring_regex(last_column, like_a_row), True).as_py()
        if row >= 0:
            raise self.file.fault(self._line(first_row + row), f"a field runs past the end of the line; {_OPEN_QUOTE}")


def _store_for(sample: pa.Array, n_rows: int) -> Any:
    """What holds a column of a large file: an interner if its texts recur, as names do, or else a list of chunks."""
    from gcfm.io.tables.interning import Interner

    measured = pc.match_substring_regex(sample[:100], r"^-?\d*[.,]\d{4}").true_count
    return [] if measured or len(sample.unique()) > 0.999 * len(sample) else Interner(n_rows)


def _with_remarks_marked(first_column: pa.Array) -> pa.Array:
    """Where spaces separate fields, a comment with as many words as there are columns has lost its space."""
    marks = pc.is_in(first_column, pa.array(_COMMENT_MARKS))
    return pc.if_else(marks, "# -", first_column) if marks.true_count else first_column


def _head(file: InputFile) -> list[str]:
    """The first lines. Comments and empty lines among them do not count towards their number."""
    head, size, n_rows = [], 0, 0
    for line in islice(text_lines(file.utf8), 100 * HEAD):
        head.append(line.rstrip("\r\n"))
        size, n_rows = size + len(line), n_rows + (line[:2].strip() not in ("", *_COMMENT_MARKS))
        if n_rows == HEAD or (size > _HEAD_CHARACTERS and n_rows > 5):
            break
    return head


def _delimiters(head: list[str]) -> str:
    """The candidates. Excel may name one in the first line, and numbers with only spaces between them leave one."""
    if stated := re.fullmatch(r'"?sep=([!#-~\t])"?\W*', head[0]) if head else None:
        return stated[1]
    rows = [line.split() for line in head if line.strip() and not line.lstrip().startswith(_COMMENT_MARKS)]
    numeric = all(len(row) == len(rows[0]) > 1 and all(map(is_number, row[:20])) for row in rows)
    return " " if rows and numeric else _DELIMITERS


def _spaces_separate_too(head: list[str], tabs: TableShape, spaces: TableShape) -> bool:
    """Whether ``Ann Bo<tab>work`` is three fields: the first two words share names, and the cells do not."""
    if tabs.header or spaces.width <= tabs.width:
        return False
    lines = [line for line in head[tabs.start :] if line.strip() and not line.startswith(_COMMENT_MARKS)]
    cells, words = ([_fields(line, delimiter) for line in lines] for delimiter in "\t ")
    if any(len(row) != spaces.width for row in words):
        return False

    def shared(rows: list[list[str]]) -> float:
        first, second = ({row[at] for row in rows if len(row) > at} for at in range(2))
        return len(first & second) / max(min(len(first), len(second)), 1)

    return shared(cells) == 0 and shared(words) >= _RECURRING


def _fields(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        line = " ".join(line.split())
    if '"' not in line:
        return [field.strip() for field in line.split(delimiter)]
    try:
        return [field.strip() for field in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))]
    except csv.Error:
        return [line]


def _is_remark(fields: Sequence[str]) -> bool:
    first = fields[0]
    return first in _COMMENT_MARKS or first.startswith(("# ", "% ", "// ", "##", "%%", "sep="))


def _has_row_names(header: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """R's write.table gives the column of row names no heading, so its header is one field short."""
    rows = [row for row in below if any(row)]
    return (
        len(rows) > 1
        and len(header) > 1
        and all(len(row) == len(header) + 1 and row[-1] for row in rows)
        and len({row[0] for row in rows}) == len(rows)
        and (rows[0][0] == header[0] or all(row[0].isdecimal() for row in rows) or _is_matrix(header, rows))
    )


def _is_matrix(header: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    return not header[0].startswith(_COMMENT_MARKS) and all(is_number(cell) for row in rows for cell in row[1:20])


def _single_spaces(data: FileBytes) -> FileBytes:
    """One space between fields and none at the ends of lines. Quoted text and the numbers of lines stay as they are."""
    if data[:1] != b" " and data[-1:] != b" " and all(data.find(x) < 0 for x in (b"\t", b"  ", b" \n", b"\n ", b" \r")):
        return data
    if data.find(b'"') >= 0:
        text = re.sub(rb'("[^"\r\n]*")|[ \t]+', lambda found: found[1] or b" ", data)
    else:
        text = bytes(data).replace(b"\t", b" ")
        while b"  " in text:
            text = text.replace(b"  ", b" ")
    for end in b"\n", b"\r":
        text = text.replace(b" " + end, end).replace(end + b" ", end)
    return text.strip(b" ")


def _unguarded(cells: pa.Array) -> pa.Array:
    """Text without the apostrophe that kept a spreadsheet from running it."""
    if is_text(cells):
        return pa.DictionaryArray.from_arrays(cells.indices, _unguarded(cells.dictionary))
    return pc.replace_substring_regex(cells, _FORMULA.replace("^", "^'", 1), r"\1")


def _guarded(values: pa.Array) -> pa.Array:
    if not is_text(values):
        return values
    return pa.DictionaryArray.from_arrays(
        values.indices, pc.replace_substring_regex(values.dictionary, _FORMULA, r"'\1")
    )


def write_delimited(table: ArrowColumns, out: OutputFile, delimiter: str) -> None:
    """UTF-8, quoted as RFC 4180 has it. Only text that a spreadsheet would run is altered."""
    # Beside what must be quoted: what readers would trim, take for a comment, or take for another delimiter.
    needs_quotes = re.compile(r'[",;|\t\r\n#]|^[\s%/=+@\ufeff]|\s$|^$').search

    def quoted(text: str) -> str:
        return '"' + text.replace('"', '""') + '"' if needs_quotes(text) else text

    header = texts(table)
    if formula := first_match(_FORMULA, [header, *table.values()]):
        out.note(
            f"text that a spreadsheet would run, such as {formula}, has an apostrophe in front, which gcfm takes off "
            "when it reads the file; .xlsx and .parquet need none"
        )
        header, table = _guarded(header), {name: _guarded(values) for name, values in table.items()}
    out.write_text(delimiter.join(map(quoted, header.to_pylist())))
    parts = [part for values in table.values() for part in (spelled(values, quoted), delimiter)]
    out.write_lines(*parts[:-1], "\n")

"""Adjacency matrices in tables, with names above, at the side, both or neither."""

from collections import Counter
from dataclasses import replace

import numpy as np

from gcfm.io.names import as_text, noted
from gcfm.io.raw_network import RawNetwork
from gcfm.io.tables.cells import GAPS, is_number
from gcfm.io.tables.column_roles import EXTENDED
from gcfm.io.tables.input_table import InputTable


def read_matrix_table(table: InputTable, certain: bool) -> RawNetwork | None:
    """The matrix in a table, or None if it holds none. If it is `certain` to hold one, anything else is an error."""
    if table.n_rows <= table.width + 1:
        for candidate in table, _without_empty_end(table):
            if found := _frame(candidate, certain):
                return _read(*found)
    if certain:
        raise table.fault(None, f"found {table.n_rows:,} rows of {table.width:,} fields; expected a square matrix")
    return None


def _without_empty_end(table: InputTable) -> InputTable:
    """Without the columns that delimiters at the ends of the lines make."""
    width = table.width
    while width > 1 and not (table.header and table.header[width - 1]) and not any(table.sample(width - 1)):
        width -= 1
    return replace(table, header=table.header and table.header[:width], cells=table.cells[:width])


def _frame(table: InputTable, certain: bool) -> tuple[InputTable, list | None, list | None] | None:
    """The table without its header, the names of its columns and those of its rows."""
    n, width = table.n_rows, table.width
    if n < 1 or width < 2:
        return None
    headed = table if table.header else table.with_header() if table.from_text else None
    if headed and headed.header and headed.n_rows == width - 1:
        top, side = headed.header[1:], headed.column(0).to_list()
        corner = headed.header[0]  # a number here is a cell of a matrix without names
        same = sorted(top) == sorted(map(str, side)) and not is_number(corner)
        if same and (not corner or (width > 3 and _all_numbers(headed, 1))):
            return headed, top, side
        if not corner and all(top) and _all_numbers(headed, 1):
            if [*map(_as_r_spells, map(str, side))] == top:
                return headed, None, side
            unknown = next((name for name in top if name not in {*map(str, side)}), top[0])
            raise headed.fault(-1, f"the column {unknown!r} has no row of its own; expected the same names for both")
    small = width <= len(EXTENDED) and not certain  # could as well be a few edges
    if headed and headed.header and headed.n_rows == width and _all_numbers(headed, 0):
        named = not any(map(is_number, headed.header)) or headed.header == [str(at) for at in range(width)]
        if named and (not small or _has_empty_diagonal(headed, 0)):
            return headed, headed.header, None
    if table.header is None and n == width and _all_numbers(table, 0) and table.looks_numeric(0):
        rows = [table.row(at) for at in range(n)] if small else []
        if not small or _has_empty_diagonal(table, 0) or (n > 2 and rows == [*map(list, zip(*rows, strict=True))]):
            return table, None, None
    beside = table.header is None and n == width - 1 and _all_numbers(table, 1) and not table.looks_numeric(0)
    if beside and table.row(0)[0] and (not small or (n > 1 and _has_empty_diagonal(table, 1))):
        return table, None, table.column(0).to_list()
    return None


def _as_r_spells(name: str) -> str:
    """R's read.csv rewrites the names of columns, but not those of rows."""
    return ("" if name[:1].isalpha() else "X") + "".join(c if c.isalnum() or c == "_" else "." for c in name)


def _is_cell(text: str) -> bool:
    return is_number(text) or text.lower() in GAPS or text == "-"


def _all_numbers(table: InputTable, start: int) -> bool:
    """Judged by most of the last row. A bad cell gets an error of its own."""
    cells = table.row(table.n_rows - 1)[start:] if table.n_rows else []
    return 3 * sum(map(_is_cell, cells)) > 2 * len(cells)


def _has_empty_diagonal(table: InputTable, start: int) -> bool:
    diagonal = [as_text(table.cells[start + at][at].as_py()).strip() for at in range(table.n_rows)]
    return all(_is_cell(text) and not set(text) & set("123456789") for text in diagonal)


def _read(table: InputTable, top: list | None, side: list | None) -> RawNetwork:
    nodes = side or top or [str(at + 1) for at in range(table.n_rows)]
    name, uses = Counter(nodes).most_common(1)[0]
    if uses > 1:
        raise table.fault(None, f"the name {name!r} stands for {uses} nodes; expected each name once")
    position = {str(node): at for at, node in enumerate(nodes)}
    targets = [position[name] for name in top] if top and side else range(len(nodes))

    sources, weights, n_gaps = [], [], 0
    for at in range(table.width - len(nodes), table.width):
        column = table.numbers(at, f"weight in column {at + 1}", gaps=True)
        gaps = np.isnan(column)
        n_gaps += int(gaps.sum())
        sources.append(np.flatnonzero((column != 0) & ~gaps))
        weights.append(column[sources[-1]])
    source, target = np.concatenate(sources), np.repeat(targets, list(map(len, sources)))
    raw = RawNetwork(table.label, nodes, [table.name], source, target, np.zeros_like(source), np.concatenate(weights))
    raw.notes, raw.positional = list(table.notes), not (top or side)
    if raw.positional:
        raw.notes.append("read as an adjacency matrix without names; nodes are numbered from 1")
    raw.notes += noted("cells without a number, read as no edge", n_gaps)
    return raw

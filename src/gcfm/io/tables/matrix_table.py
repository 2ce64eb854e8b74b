"""Adjacency and incidence matrices in tables, with names above, at the side, both or neither."""

from collections import Counter
from dataclasses import replace

import numpy as np

from gcfm.io.names import as_text, natural, noted
from gcfm.io.raw_network import RawNetwork
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.cells import GAPS, is_number
from gcfm.io.tables.column_names import are_two_kinds, end_pairs, is_time, is_unknown
from gcfm.io.tables.column_orders import EXTENDED
from gcfm.io.tables.input_table import InputTable, NoEdgeTableError
from gcfm.io.two_modes import kinds_in_turn

_NONE, _ONE = ("", "0", "0.0", "na", "false"), ("1", "1.0", "true")  # what the cells for no edge and for one hold
_MARGINS = ("total", "totals", "grand total", "sum", "all")


def read_matrix_table(table: InputTable, options: ReadOptions, square: bool = False) -> RawNetwork | None:
    """The matrix in a table, or None if it holds none. Unless it must be `square`, it may have two modes."""
    certain = options.format == "matrix"
    if not square and (found := _incidence(table, options)):
        raw = _read(*found, two_mode=True)
        if (
            not options.two_mode
            and raw.weight is not None
            and raw.weight.size == found[0].n_rows * len(found[1] or ())
            and (raw.weight % 1).any()
        ):
            either = "give --views if it has a row for each sample, or --two-mode if its rows and columns are nodes"
            raise table.fault(None, f"this table has a measurement in every cell; {either}", NoEdgeTableError)
        return raw
    if table.n_rows <= table.width + 1:
        for candidate in table, _without_empty_end(table):
            if found := _frame(candidate, certain):
                return _read(*found, two_mode=bool(options.two_mode))
    if certain:
        size = f"{table.n_rows:,} rows of {table.width:,} fields"
        raise table.fault(None, f"found {size}; expected a square matrix, or --two-mode")
    return None


def _incidence(table: InputTable, options: ReadOptions) -> tuple[InputTable, list | None, list | None] | None:
    """As `_frame`, for a matrix whose rows are one kind of node and whose columns are another."""
    width, table = table.width, _without_empty_end(table)
    if table.width < 3 or table.n_rows < 3 - bool(table.header):
        return None
    body = table.with_header() if table.header is None and table.from_text and not _is_cell(table.row(0)[0]) else table
    if body.n_rows > 2 and body.n_rows not in (width, body.width) and _is_binary(body, 0):
        if table.from_text and not options.two_mode:  # It could be a square matrix that has lost rows.
            size = f"{body.n_rows:,} rows of {body.width:,} zeros and ones"
            raise table.fault(None, f"found {size}; expected a square matrix, or --two-mode for two kinds of node")
        return body, body.header, None
    if table.header is None and not _is_heading(table):
        start = int(not table.looks_numeric(0))
        no_list = options.format == "matrix" or table.width > len(EXTENDED) or _is_binary(table, start)
        evident = (
            start and table.width > 3 and table.n_rows not in (width - 1, table.width - 1) and _is_binary(table, 1)
        )
        if (options.two_mode or evident) and no_list and _all_numbers(table, start):
            return table, None, table.column(0).to_list() if start else None
        return None
    headed = table if table.header else table.with_header()
    headed = _without_margins(headed)
    corner, *top = header = headed.header or []
    if not (all(top) and _all_numbers(headed, 1)) or len(set(some := headed.sample(0))) < len(some):
        return None
    if options.format != "matrix" and not _is_binary(headed, 1):
        # Other numbers could be the ends and weights of edges, or facts about nodes.
        titled = any(end_pairs(header)) or are_two_kinds(*top[:2]) or are_two_kinds(corner, top[0])
        titled = titled or 2 * sum(is_unknown(name) or is_time(name) for name in top) <= len(top)
        sparse = len(top) > 2 and _share(headed, 1, _NONE) > 0.2
        narrow = headed.looks_numeric(0) and len(top) <= len(EXTENDED) and (top[0] == "0" or not is_number(top[0]))
        if titled or narrow or not (sparse or options.two_mode or not corner):
            return None
    side = headed.filled(0, "row's name").to_list()
    shared = set(top) & {*map(str, side), *(_as_r_spells(str(name)) for name in side)}
    if len(top) == len(side) and not options.two_mode and _is_like_adjacency(headed):
        return None
    counted_apart = len(top) != len(side) and (options.two_mode is False or all(map(is_number, top)))
    return (headed, top, side) if not shared or options.two_mode or counted_apart else None


def _without_margins(table: InputTable) -> InputTable:
    """Without the last row and the last column, if they are the totals that a cross table comes with."""
    header, left_out = table.header or [], []
    if table.n_rows > 2 and (title := table.row(table.n_rows - 1)[0]).lower() in _MARGINS:
        table = table.only(np.arange(table.n_rows) < table.n_rows - 1)
        left_out.append(f"the row {title}")
    if table.width > 3 and header[-1].lower() in _MARGINS:
        table = replace(table, header=header[:-1], cells=table.cells[:-1])
        left_out.append(f"the column {header[-1]}")
    return replace(table, notes=table.notes + noted("totals left out", left_out))


def _is_heading(table: InputTable) -> bool:
    """Whether a first row has the columns' names: words, or ids that rise."""
    corner, *top = table.row(0)
    rising = top == sorted(set(top), key=natural) and not set(top) <= {*_NONE, *_ONE}
    return table.from_text and not is_number(corner) and (rising or not _is_cell(top[0]))


def _is_like_adjacency(table: InputTable) -> bool:
    """Whether the cells beside the first column have an empty diagonal, or begin like those of a symmetric matrix."""
    size = min(table.n_rows, 10)
    corner = [table.row(at)[1 : size + 1] for at in range(size)]
    return size > 2 and (_has_empty_diagonal(table, 1) or corner == [*map(list, zip(*corner, strict=True))])


def _is_binary(table: InputTable, start: int) -> bool:
    return _share(table, start, (*_NONE, *_ONE)) == 1


def _share(table: InputTable, start: int, texts: tuple[str, ...]) -> float:
    """The share of the cells that hold one of these texts."""
    cells = [text.lower() for at in range(start, min(table.width, 50)) for text in table.sample(at, 200)]
    return sum(map(texts.__contains__, cells)) / len(cells)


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
            if top in ([*map(_as_r_spells, map(str, side))], [f"V{at}" for at in range(1, width)]):
                return headed, None, side
            unknown = next((name for name in top if name not in {*map(str, side)}), top[0])
            raise headed.fault(
                -1, f"the column {unknown!r} has no row of its own; expected the same names for both, or --two-mode"
            )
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
    return is_number(text) or text.lower() in GAPS or text.lower() in ("-", "inf", "-inf")


def _all_numbers(table: InputTable, start: int) -> bool:
    """Judged by most of the last row. A bad cell gets an error of its own."""
    cells = table.row(table.n_rows - 1)[start:] if table.n_rows else []
    return 3 * sum(map(_is_cell, cells)) > 2 * len(cells)


def _has_empty_diagonal(table: InputTable, start: int) -> bool:
    diagonal = [as_text(table.cells[start + at][at].as_py()).strip() for at in range(table.n_rows)]
    return all(_is_cell(text) and not set(text) & set("123456789") for text in diagonal)


def _read(table: InputTable, top: list | None, side: list | None, two_mode: bool) -> RawNetwork:
    n_columns = len(top) if top else table.width - bool(side)
    numbers = [[str(at + 1) for at in range(n)] for n in (table.n_rows, n_columns)]
    kinds = [side or numbers[0], top or numbers[1]] if two_mode else [side or top or numbers[0]]
    for names in kinds:
        name, uses = Counter(names).most_common(1)[0]
        if uses > 1:
            raise table.fault(None, f"the name {name!r} stands for {uses} nodes; expected each name once")
    nodes = [name for names in kinds for name in names]
    position = {str(node): at for at, node in enumerate(nodes)}
    targets = (
        range(len(nodes) - n_columns, len(nodes)) if two_mode or not (top and side) else [position[x] for x in top]
    )

    sources, weights, n_gaps = [], [], 0
    for at, node in enumerate(targets, table.width - n_columns):
        column = table.numbers(at, f"weight in column {at + 1}", gaps=True, loops=np.arange(table.n_rows) == node)
        gaps = np.isnan(column)
        n_gaps += int(gaps.sum())
        sources.append(np.flatnonzero((column != 0) & ~gaps))
        weights.append(column[sources[-1]])
    source, target = np.concatenate(sources), np.repeat(targets, list(map(len, sources)))
    raw = RawNetwork(table.label, nodes, [table.name], source, target, np.zeros_like(source), np.concatenate(weights))
    raw.notes, raw.positional = list(table.notes), not (top or side)
    if two_mode:
        raw.kinds = kinds_in_turn(list(map(len, kinds)))
        raw.nodes = nodes if len(set(map(type, nodes))) == 1 else list(map(str, nodes))
    if raw.positional:
        raw.notes.append("read as a matrix without names; nodes are numbered from 1")
    raw.notes += noted("cells without a number, read as no edge", n_gaps)
    return raw

"""Whether the first row of a table without a known header is an edge, a header, or a line of counts."""

import re

from gcfm.io.names import find_named, listed
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.cells import is_number
from gcfm.io.tables.column_names import are_two_kinds, end_pairs, is_usual
from gcfm.io.tables.column_orders import EXTENDED
from gcfm.io.tables.input_table import InputTable, NoEdgeTableError
from gcfm.io.times import are_dates

_FEW_ROWS = 10  # With fewer, an edge looks like a line of counts or a header by chance.


def starts_with_header(table: InputTable, options: ReadOptions) -> bool:
    """Whether a first row of words is a header. It is an edge if it resembles the other rows."""
    first = table.row(0)
    if not table.from_text or options.known & set(first[:2]):
        return False
    if any(find_named(first, name) is not None and not is_number(name) for name in options.named_among(first).values()):
        return True
    if not first[0] and all(first[1:]) and any(table.sample(0)):  # the heading of pandas' index
        return True
    if any(is_number(text) or are_dates([text]) for text in first):
        return False
    rest, columns = table.with_header(), range(table.width)
    if table.width > len(EXTENDED) or any(rest.looks_numeric(at, 1) or are_dates(rest.sample(at)) for at in columns):
        return True
    if any(_recurs(table, text, columns) for text in first if text):
        return False
    below = {text for at in columns for text in rest.sample(at) if text}
    # Under Team A and Team B may stand Team C.
    paired = any(not any(text[:-1] == first[at][:-1] != "" for text in below) for at, _ in end_pairs(first))
    if paired or any(map(is_usual, first)) or (table.width > 1 and are_two_kinds(*first[:2])):
        return True
    shapes = set(map(_shape, below))
    if not rest.n_rows or shapes.intersection(map(_shape, first)):
        return False
    if all("0" in shape for shape in shapes) and not any(
        "0" in _shape(text) for text in first[:2]
    ):  # words above codes
        return True
    raise table.fault(
        0,
        f"cannot tell whether {listed(first)!r} is a header or an edge; if it is a header, name the columns with "
        "--source and --target, and if not, give their order, as in --columns source,target",
        NoEdgeTableError,
    )


def _recurs(table: InputTable, text: str, columns: range) -> bool:
    """Whether a text stands in one of these columns below the first row."""
    found = ((column, column.values.index(text).as_py()) for column in map(table.column, columns))
    return any(at >= 0 and (column.index[1:] == at).any() for column, at in found)


def _shape(text: str) -> str:
    """The same for names that differ only in their numbers, and for all single characters."""
    return "." if len(text) == 1 and not text.isdecimal() else re.sub(r"\d+", "0", text)


def without_false_edge(table: InputTable, options: ReadOptions) -> InputTable:
    """The table without a first row of whole numbers that is no edge: pandas' default header, or a line of counts."""
    first = table.row(0)
    indexed = not first[0]  # pandas writes its index under no name
    cells = list(filter(None, first))
    if table.n_rows < 2 or len(cells) < 2 or not all(text.isdecimal() and len(text) < 19 for text in cells):
        return table
    rest, numbers = table.without_first_row(int(indexed)), list(map(int, cells))
    if numbers == list(range(len(numbers))) and (indexed or _is_default_header(table, rest)):
        rest.notes.append(f"read as pandas' default header: {', '.join(cells)}")
        return rest
    if len(numbers) > 3 or not (_are_counts(rest, *numbers) or _are_counts(rest, *numbers[::-1], reverse=True)):
        return table
    if len(set(numbers)) == 3 and options.two_mode is None:
        raise table.fault(
            0, "this line counts the rows, columns and entries of a matrix; give --two-mode or --one-mode"
        )
    rest.notes.append(f"first line read as the counts of nodes and edges: {' '.join(cells)}")
    return rest


def _is_default_header(table: InputTable, rest: InputTable) -> bool:
    """Whether 0, 1 and so on above these rows is unlike them. Among nodes that count from 0 it is an edge."""
    if not rest.looks_numeric(0) or not rest.looks_numeric(1):
        return True
    if rest.n_rows < _FEW_ROWS:
        return False
    if rest.width > 2 and all("." in text for text in rest.sample(2)):  # where 2 would have been 2.0
        return True
    zero, one = (_recurs(table, name, range(2)) for name in "01")
    if one and not zero:
        rest.notes.append("the first row is read as the only one with a 0; if it is pandas' header, delete it")
    return not (zero or one)


def _are_counts(rest: InputTable, *numbers: int, reverse: bool = False) -> bool:
    """Whether the last number counts the edges, each listed once or twice, and the others the nodes."""
    *sizes, n_edges = numbers
    if rest.n_rows not in (n_edges, 2 * n_edges) or (reverse and len(sizes) > 1):
        return False
    names = {text for at in range(2) for text in rest.column(at).texts()}
    ids = [int(name) for name in names if name.isdecimal() and len(name) < 19]
    exact, no_node = max(sizes) == len(names), str(n_edges) not in names
    if ids and rest.n_rows < _FEW_ROWS:
        return exact and no_node and rest.n_rows == n_edges >= len(names) and not reverse
    return not ids or exact or (no_node and max(sizes) >= max(len(names), *ids))

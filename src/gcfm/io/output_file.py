"""A file to write, and what goes into it as Arrow columns, which become lines without a Python step per row."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, BinaryIO, TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gcfm.common.text import clipped
from gcfm.core.multiplex import Multiplex, edge_rows
from gcfm.errors import OutputError
from gcfm.io.names import series_order
from gcfm.result import Result

# A column holds numbers, truth values, or text as its distinct values with an index per row. Gaps are null.
ArrowColumns: TypeAlias = dict[str, pa.Array]

BATCH = 1 << 18  # rows
TEXT = pa.large_string()


@dataclass(frozen=True)
class OutputFile:
    """An open file, with the result, network or table that is to be written to it."""

    content: Any
    stream: BinaryIO
    format: str
    name_rule: tuple[str, ...]  # as the registry of formats gives it
    note: Callable[[str], None]  # called with a sentence for each thing that the format does not keep

    def write_text(self, *lines: str) -> None:
        self.stream.write("".join(f"{line}\n" for line in lines).encode())

    def write_lines(self, *parts: str | pa.Array, missing: str = "") -> None:
        """For each row, write the parts in turn: a string as it is, and of a column that row's value."""
        for start in range(0, next(len(part) for part in parts if not isinstance(part, str)), BATCH):
            lines = _joined(parts, slice(start, start + BATCH), missing)
            _, offsets, data = lines.buffers()
            self.stream.write(data[: np.frombuffer(offsets, np.int64)[len(lines)]])


class NetworkColumns:
    """A file's network as names and attributes by node, names by layer, and the ends, layer and weight of each edge.

    Of a result, `labels` holds each node's community, and what was found goes before the network's own attributes.
    Edges between layers come last, and `target_layer` is None without any. The `kinds` are also the attribute kind.
    """

    def __init__(self, out: OutputFile) -> None:
        result = out.content if isinstance(out.content, Result) else None
        network: Multiplex = result.network if result else out.content
        if not (network.n_nodes and network.n_layers):
            raise OutputError("a network needs at least one node and one layer")
        self.network, self._note = network, out.note
        self.labels = result.labels if result else None
        if result and result.by_layer:
            out.note("each node is written with its main community; .csv has those in each layer")
        self.attributes = kind_column(network) | (found_columns(result) if result else {})
        self.kinds = self.attributes.get("kind")
        for name, values in (given := arrow_columns(network.attributes)).items():
            free = name
            while free in self.attributes or (free != name and free in given):
                free = f"input_{free}"
            if free != name:
                out.note(f"the network's own attribute {name!r} is written as {free!r}")
            self.attributes[free] = values
        self.nodes, self.layers = node_names(network), texts(network.layer_names)
        check_names(out.name_rule, self.nodes, self.layers)
        self.source, self.target, self.layer, self.target_layer, weight = edge_rows(network)
        self.weight, self.weighted = pa.array(weight), bool((weight != 1).any())
        self.mixed = len({layer.directed for layer in network.layers}) > 1  # whether only some layers are directed

    def note_attributes(self, written: Collection[str] = ()) -> None:
        """For a format that has no place for them, but has one for the kinds."""
        if lost := [name for name, x in self.attributes.items() if name not in written and x is not self.kinds]:
            self._note(f"node attributes are left out: {clipped(', '.join(lost))}; .graphml keeps them")

    def note_order(self) -> None:
        """For a format that does not declare its layers."""
        if (order := series_order(self.network.layer_names)) != sorted(order):
            self._note("the layers will be read back in the order of their numbers; .graphml keeps their order")


def kind_column(network: Multiplex) -> ArrowColumns:
    return {} if network.kinds is None else arrow_columns({"kind": network.kinds})


def texts(values: Iterable[object], index: NDArray | None = None) -> pa.Array:
    """A column of text: the values themselves, or those at `index`."""
    try:
        distinct = pa.array([str(value) for value in values], TEXT)
    except UnicodeEncodeError as error:
        raise OutputError(f"{clipped(error.object)!r} is not valid Unicode") from None
    return pa.DictionaryArray.from_arrays(
        np.arange(len(distinct), dtype=np.int32) if index is None else index, distinct
    )


def _column(values: Any) -> pa.Array:
    """Any sequence as a column. None and NaN are missing; whatever is not all numbers is text."""
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeEncodeError):
        array = None
    if array is not None and (is_numeric(array) or pa.types.is_boolean(array.type)):
        return array
    if isinstance(array, pa.StringArray):
        return array.cast(TEXT).dictionary_encode()
    missing = np.array([value is None or (isinstance(value, float) and value != value) for value in values], bool)
    return texts(values, pa.array(np.arange(len(missing), dtype=np.int32), mask=missing))


def arrow_columns(columns: Mapping[str, Any]) -> ArrowColumns:
    return {str(name): _column(values) for name, values in columns.items()}


def is_text(values: pa.Array) -> bool:
    return pa.types.is_dictionary(values.type)


def is_numeric(values: pa.Array) -> bool:
    return pa.types.is_integer(values.type) or pa.types.is_floating(values.type)


def plain(values: pa.Array) -> pa.Array:
    return values.dictionary_decode() if is_text(values) else values


def spelled(values: pa.Array, spell: Callable[[str], str]) -> pa.Array:
    """Text as a format writes it. Other columns are returned as they are."""
    return texts(map(spell, values.dictionary.to_pylist()), values.indices) if is_text(values) else values


def first_match(pattern: str, columns: Iterable[pa.Array]) -> str | None:
    """The first text in these columns that has the pattern (in RE2's syntax) somewhere, cut to fit in a message."""
    for values in filter(is_text, columns):
        found = values.dictionary.filter(pc.match_substring_regex(values.dictionary, pattern))
        if len(found):
            return repr(re.sub(r"(?s)(.{60}).+", r"\1…", found[0].as_py()))
    return None


def optional(before: str, values: pa.Array, after: str) -> pa.Array:
    """Each value between two pieces of text; nothing at all where the value is missing."""
    return _joined([before, values, after], slice(None), missing=None)


def _joined(parts: Iterable[str | pa.Array], rows: slice, missing: str | None) -> pa.Array:
    cells = [pa.scalar(part, TEXT) if isinstance(part, str) else _as_text(part[rows]) for part in parts]
    nulls = {} if missing is None else {"null_handling": "replace", "null_replacement": missing}
    return pc.binary_join_element_wise(*cells, pa.scalar("", TEXT), **nulls)


def _as_text(values: pa.Array) -> pa.Array:
    """A float keeps its point, as in 1.0, since some readers settle a column's type on its first rows."""
    text = plain(values).cast(TEXT)
    if not pa.types.is_floating(values.type):
        return text
    is_whole = pc.ascii_is_decimal(pc.ascii_ltrim(text, "-"))
    return pc.if_else(is_whole, pc.binary_join_element_wise(text, pa.scalar("0", TEXT), pa.scalar(".", TEXT)), text)


def node_names(network: Multiplex) -> pa.Array:
    names = texts(network.nodes)
    if set(map(type, network.nodes)) not in ({str}, {int}):
        name, count = Counter(map(str, network.nodes)).most_common(1)[0]
        if count > 1:
            raise OutputError(f"{count} different nodes would all be written as {clipped(name)!r}")
    return names


def check_names(rule: tuple[str, ...], *names: pa.Array) -> None:
    if rule and (found := first_match(rule[0], names)):
        raise OutputError(f"{rule[1]}, so it cannot hold {found}; .parquet can")


def found_columns(result: Result) -> ArrowColumns:
    """What was found for each node."""
    stability = {"stability": result.stability.node.round(4)} if result.stability else {}
    return arrow_columns({"community": result.labels, "confidence": result.confidence.round(4), **stability})


def layer_columns(result: Result) -> ArrowColumns:
    """What was found for each node in each layer where it has an edge."""
    rows, at = result.copies, np.argsort(result.copies.node, kind="stable")
    columns = {
        name: x.take(rows.node[at])
        for name, x in ({"node": node_names(result.network)} | kind_column(result.network)).items()
    }
    columns["layer"] = _column(result.network.layer_ids).take(rows.layer[at])
    return columns | arrow_columns({"community": rows.label[at], "confidence": rows.confidence[at].round(4)})


def n_rows(table: ArrowColumns) -> int:
    return len(next(iter(table.values())))

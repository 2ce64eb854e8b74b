"""UCINET's DL format: full and half matrices, edge lists and node lists, with one mode or two."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from gcfm.core.limits import check_declared, check_size
from gcfm.readers import lines
from gcfm.readers.draft import Collector, Draft
from gcfm.readers.files import File
from gcfm.readers.names import distinct_names
from gcfm.readers.options import Options

_TOKEN = re.compile(r'"([^"]*)"|([^\s,="]+)')
_DATA = re.compile(r"(?:^|[\s,])data\s*:|^data$", re.IGNORECASE)
_LABELS = re.compile(
    r"\b(?:(row|col|column|matrix|level)[ \t]++)?labels?(?:[ \t=]*+(embedded)[ \t]*+:?|[ \t]*+:)", re.IGNORECASE
)
_SETTING = re.compile(r"\b(?:(n|nr|nc|nm|format)\s*=\s*(\w+)|(diagonal)[\s=]+(present|absent)\b)", re.IGNORECASE)
_BARE_SETTING = re.compile(r"\b(n|nr|nc|nm|format)\s+(\w+)", re.IGNORECASE)
_SHORT = {
    "fm": "fullmatrix",
    "uh": "upperhalf",
    "lh": "lowerhalf",
    "el": "edgelist",
    "nl": "nodelist",
    "ea": "edgearray",
}
_MATRICES = ("fullmatrix", "upperhalf", "lowerhalf")
_LISTS = ("edgelist", "nodelist", "edgearray")

_Rows = list[tuple[int, list[str]]]


@dataclass
class _Header:
    n_rows: int = 0
    n_columns: int = 0
    n_layers: int = 1
    form: str = "fullmatrix"
    two_mode: bool = False
    diagonal: bool = True
    labels: dict[str, list[str]] = field(default_factory=dict)  # by row, col or matrix
    embedded: set[str] = field(default_factory=set)


def read_dl(file: File, options: Options) -> Draft:
    """Each matrix is a layer. With two modes, the rows and the columns are all nodes."""
    rest = file.lines()
    header, data_line, first = _header(file, rest)
    rows = [(line, _tokens(text)) for line, text in [(data_line, first), *rest]]
    rows = [row for row in rows if row[1]]
    found = Collector(file.label)
    found.nodes = {str(at + 1): at for at in range(header.n_rows + header.two_mode * header.n_columns)}
    found.layers = {str(at + 1): at for at in range(header.n_layers)}
    asymmetric = None
    if header.form in _MATRICES:
        asymmetric = _matrices(file, header, rows, found)
    else:
        _lists(file, header, rows, found)

    draft = found.draft()
    if asymmetric is not None:
        draft.directed = dict.fromkeys(range(header.n_layers), asymmetric)
        draft.why_directed = "a matrix is not symmetric" if asymmetric else "the matrices are symmetric"
    side, top = header.labels.get("row", []), header.labels.get("col", [])
    names = _padded(side, header.n_rows) + _padded(top, header.n_columns) if header.two_mode else side or top
    draft.name_nodes(_padded(names, len(draft.nodes)))
    draft.layers, _ = distinct_names(_padded(header.labels.get("matrix", []), header.n_layers), draft.layers)
    if header.n_layers == 1 and "matrix" not in header.labels:
        draft.layers = [file.stem]
    return draft


def _tokens(text: str) -> list[str]:
    return [quoted or bare for quoted, bare in _TOKEN.findall(text)] if '"' in text else text.replace(",", " ").split()


def _padded(labels: list[str], n: int) -> list[str]:
    return labels + [""] * (n - len(labels))


def _header(file: File, rest: Iterator[tuple[int, str]]) -> tuple[_Header, int, str]:
    """The header, the line that ends it, and any data on that line."""
    above: list[str] = []
    for line, text in rest:
        if data := _DATA.search(text):
            return _parse_header(file, line, "\n".join([*above, text[: data.start()]])), line, text[data.end() :]
        above.append(text)
    raise file.fault(None, "found no line that says DATA:, which ends the header of a DL file")


def _parse_header(file: File, line: int, text: str) -> _Header:
    header = _Header()
    top, *parts = _LABELS.split(text)
    settings = {name.lower(): value.lower() for name, value in _BARE_SETTING.findall(top)}
    settings |= {(a or c).lower(): (b or d).lower() for a, b, c, d in _SETTING.findall(text)}
    for kind, embedded, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        kinds = [{"column": "col", "level": "matrix"}.get(kind.lower(), kind.lower())] if kind else ["row", "col"]
        if embedded:
            header.embedded.update(kinds)
        else:
            header.labels |= {kind: _tokens(_SETTING.sub("", body)) for kind in kinds}

    sizes = {
        name: lines.whole(file, line, settings[name], name.upper())
        for name in settings.keys() & {"n", "nr", "nc", "nm"}
    }
    header.n_rows = sizes.get("nr", sizes.get("n", len(header.labels.get("row", ()))))
    header.n_columns = sizes.get("nc", header.n_rows)
    header.n_layers = sizes.get("nm", len(header.labels.get("matrix", [""])))
    if not (header.n_rows and header.n_columns and header.n_layers):
        raise file.fault(line, "the header above gives no size; expected N, or NR and NC, above 0")
    check_declared(file.label, max(header.n_rows, header.n_columns), len(file.data))
    check_size(0, header.n_layers, file.label)

    form = settings.get("format", "fullmatrix")
    header.form = _SHORT.get(form.rstrip("12"), form.rstrip("12"))
    if header.form not in _MATRICES + _LISTS:
        raise file.fault(line, f"the format is {form!r}; expected one of {', '.join(_MATRICES + _LISTS)}")
    side, columns = header.labels.get("row"), header.labels.get("col")
    apart = "n" not in sizes and side is not None and columns is not None and not set(side) & set(columns)
    header.two_mode = header.n_rows != header.n_columns or form.endswith("2") or apart
    header.diagonal = settings.get("diagonal") != "absent"
    for kind, n in ("row", header.n_rows), ("col", header.n_columns), ("matrix", header.n_layers):
        if len(labels := header.labels.get(kind, [""] * n)) != n:
            raise file.fault(line, f"the header above has {len(labels):,} {kind} labels; expected {n:,}")
    return header


def _matrices(file: File, header: _Header, rows: _Rows, found: Collector) -> bool:
    """Add the matrices, which may wrap over lines at will, and say whether any is asymmetric."""
    n, m, skip = header.n_rows, header.n_columns, int(not header.diagonal)
    if header.two_mode and (skip or header.form != "fullmatrix"):
        raise file.fault(None, "a matrix with two modes must be full")
    tokens = [(line, token) for line, row in rows for token in row if token not in ("!", "|")]
    cells = n * m - skip * n if header.form == "fullmatrix" else n * (n + 1) // 2 - skip * n
    size = cells + sum(count for kind, count in (("row", n), ("col", m), ("matrix", 1)) if kind in header.embedded)
    if len(tokens) != size * header.n_layers:
        expected = f"expected {size * header.n_layers:,} for {header.n_layers:,} of {n:,} by {m:,}"
        raise file.fault(rows[-1][0] if rows else None, f"the matrices end after {len(tokens):,} values; {expected}")

    row, column = np.ogrid[:n, :m]
    given = {"upperhalf": column >= row, "lowerhalf": column <= row}.get(header.form, np.ones((n, m), bool))
    given &= (row != column) | header.diagonal
    stream, asymmetric = iter(tokens), False
    for layer in range(header.n_layers):
        if "matrix" in header.embedded:
            header.labels.setdefault("matrix", []).append(next(stream)[1])
        top = [next(stream)[1] for _ in range(m)] if "col" in header.embedded else None
        matrix, side = np.zeros((n, m)), []
        for at, count in enumerate(given.sum(axis=1).tolist()):
            if "row" in header.embedded:
                side.append(next(stream)[1])
            if part := [next(stream) for _ in range(count)]:
                matrix[at, given[at]] = lines.weights(file, part[0][0], [token for _, token in part])
        matrix = _in_one_order(file, header, matrix, side or None, top)
        asymmetric |= header.form == "fullmatrix" and not header.two_mode and not np.array_equal(matrix, matrix.T)
        found.add_matrix(matrix, layer, header.two_mode * n)
    return asymmetric


def _in_one_order(
    file: File, header: _Header, matrix: np.ndarray, side: list[str] | None, top: list[str] | None
) -> np.ndarray:
    """Embedded labels may come in another order in each matrix, and in its rows and its columns."""
    for axis, (kind, labels) in enumerate((("row", side), ("col", top))):
        if labels is None:
            continue
        order = header.labels.setdefault(kind, labels)
        if kind == "col" and not header.two_mode and sorted(labels) == sorted(header.labels.get("row", ())):
            order = header.labels["row"]
        if labels != order:
            position = {label: at for at, label in enumerate(labels)}
            if sorted(position) != sorted(order):
                raise file.fault(None, f"the matrices have different {kind} labels; expected the same in each")
            matrix = matrix.take([position[label] for label in order], axis)
    return matrix


def _lists(file: File, header: _Header, rows: _Rows, found: Collector) -> None:
    """Add edge lists or node lists. A line with ! or | starts the next layer."""
    kinds = ("row", "col") if header.two_mode else ("row", "row")
    known = {kind: {label: at for at, label in enumerate(header.labels.get(kind, ()))} for kind in kinds}

    def node(line: int, text: str, end: int) -> int:
        kind, n = kinds[end], (header.n_rows, header.n_columns)[end]
        if header.embedded & {"row", "col"}:
            at = known[kind].setdefault(text, len(known[kind]))
        else:
            at = (
                known[kind][text]
                if not text.isdecimal() and text in known[kind]
                else lines.whole(file, line, text, "node") - 1
            )
        if not 0 <= at < n:
            raise file.fault(line, f"found the node {text[:80]!r}; expected one of the {n:,} declared")
        return at + (header.n_rows if kind == "col" else 0)

    layer = 0
    for line, fields in rows:
        if fields in (["!"], ["|"]):
            layer += 1
            continue
        if layer >= header.n_layers:
            raise file.fault(line, f"found a list beyond the {header.n_layers:,} that NM declares")
        source = node(line, fields[0], 0)
        if header.form == "nodelist":
            for text in fields[1:]:
                found.add(source, node(line, text, 1), layer)
        elif header.form == "edgearray" and len(fields) == 2 + header.n_layers:
            target = node(line, fields[1], 1)
            for at in np.flatnonzero(values := lines.weights(file, line, fields[2:])).tolist():
                found.add(source, target, at, values[at])
        elif header.form == "edgearray" or len(fields) > 3:
            raise file.fault(line, f"found {len(fields)} fields; expected two nodes and their weight in each list")
        elif len(fields) > 1:
            weight = lines.weight(file, line, fields[2]) if len(fields) > 2 else 1.0
            found.add(source, node(line, fields[1], 1), layer, weight)
    if header.embedded & {"row", "col"}:
        header.labels |= {kind: list(labels) for kind, labels in known.items()}

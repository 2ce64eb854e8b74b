"""UCINET's DL format: full and half matrices, edge lists and node lists, with one mode or two."""

import re

import numpy as np
from numpy.typing import NDArray

from gcfm.core.limits import check_declared, check_size
from gcfm.io.input_file import InputFile
from gcfm.io.names import distinct_names
from gcfm.io.raw_network import EdgeCollector, RawNetwork
from gcfm.io.read_options import ReadOptions
from gcfm.io.two_modes import kinds_in_turn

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


def read_dl(file: InputFile, options: ReadOptions) -> RawNetwork:
    """Each matrix is a layer. With two modes, the rows and the columns are all nodes."""
    above: list[str] = []
    for line, text in (rest := file.lines()):
        if data := _DATA.search(text):
            parser = _DlParser(file, line, "\n".join([*above, text[: data.start()]]), options.two_mode)
            rows = [(line, _tokens(text)) for line, text in [(line, text[data.end() :]), *rest]]
            return parser.read([row for row in rows if row[1]])
        above.append(text)
    raise file.fault(None, "found no line that says DATA:, which ends the header of a DL file")


def _tokens(text: str) -> list[str]:
    return [quoted or bare for quoted, bare in _TOKEN.findall(text)] if '"' in text else text.replace(",", " ").split()


def _folded(labels: list[str]) -> list[str]:
    """UCINET ignores case. A file that has two labels which differ only in that is taken at its word."""
    folded = [label.casefold() for label in labels]
    return folded if len(set(folded)) == len(set(labels)) else labels


def _padded(labels: list[str], n: int) -> list[str]:
    return labels + [""] * (n - len(labels))


class _DlParser:
    """Reads the data as the header describes them. Labels are of three kinds: row, col and matrix."""

    def __init__(self, file: InputFile, line: int, header: str, two_mode: bool | None) -> None:
        self.file, self.found = file, EdgeCollector(file.label)
        self.labels: dict[str, list[str]] = {}
        self.embedded: set[str] = set()  # the kinds of label that stand among the data
        top, *parts = _LABELS.split(header)
        settings = {name.lower(): value.lower() for name, value in _BARE_SETTING.findall(top)}
        settings |= {(a or c).lower(): (b or d).lower() for a, b, c, d in _SETTING.findall(header)}
        for kind, embedded, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            kinds = [{"column": "col", "level": "matrix"}.get(kind.lower(), kind.lower())] if kind else ["row", "col"]
            if embedded:
                self.embedded.update(kinds)
            else:
                self.labels |= {kind: _tokens(_SETTING.sub("", body)) for kind in kinds}

        sizes = {x: file.whole(line, settings[x], x.upper()) for x in ("n", "nr", "nc", "nm") if x in settings}
        self.n_rows = sizes.get("nr", sizes.get("n", len(self.labels.get("row", ()))))
        self.n_columns = sizes.get("nc", self.n_rows)
        self.n_layers = sizes.get("nm", len(self.labels.get("matrix", [""])))
        if not (self.n_rows and self.n_columns and self.n_layers):
            raise file.fault(line, "the header above gives no size; expected N, or NR and NC, above 0")
        check_declared(file.label, max(self.n_rows, self.n_columns), len(file.data))
        check_size(0, self.n_layers, file.label)

        form = settings.get("format", "fullmatrix")
        self.form = _SHORT.get(form.rstrip("12"), form.rstrip("12"))
        if self.form not in _MATRICES + _LISTS:
            raise file.fault(line, f"the format is {form!r}; expected one of {', '.join(_MATRICES + _LISTS)}")
        self.two_mode = bool(two_mode) or self.n_rows != self.n_columns or form.endswith("2")
        self.has_n = "n" in sizes  # One mode, even if the columns' labels are shorter than those of the rows.
        self.diagonal = settings.get("diagonal") != "absent"
        for kind, n in ("row", self.n_rows), ("col", self.n_columns), ("matrix", self.n_layers):
            if len(labels := self.labels.get(kind, [""] * n)) != n:
                raise file.fault(line, f"the header above has {len(labels):,} {kind} labels; expected {n:,}")

    def read(self, rows: list[tuple[int, list[str]]]) -> RawNetwork:
        self.found.layers = {str(at + 1): at for at in range(self.n_layers)}
        if self.form in _MATRICES:
            self._matrices(rows)
        else:
            self._lists(rows)
        raw = self.found.raw_network()
        side, top = self.labels.get("row", []), self.labels.get("col", [])
        sizes = [self.n_rows, self.n_columns][: 1 + self.two_mode]
        raw.nodes = [str(at + 1) for size in sizes for at in range(size)]
        raw.kinds = kinds_in_turn(sizes) if self.two_mode else None
        names = _padded(side, self.n_rows) + _padded(top, self.n_columns) if self.two_mode else side or top
        raw.name_nodes(_padded(names, len(raw.nodes)))
        layers = self.labels.get("matrix", [self.file.stem] if self.n_layers == 1 else [])
        raw.layers = distinct_names(_padded(layers, self.n_layers))
        return raw

    def _matrices(self, rows: list[tuple[int, list[str]]]) -> None:
        """Add the matrices, which may wrap over lines at will."""
        n, m, skip = self.n_rows, self.n_columns, int(not self.diagonal)
        if self.two_mode and (skip or self.form != "fullmatrix"):
            raise self.file.fault(None, "a matrix with two modes must be full")
        tokens = [(line, token) for line, row in rows for token in row if token not in ("!", "|")]
        cells = n * m - skip * n if self.form == "fullmatrix" else n * (n + 1) // 2 - skip * n
        size = cells + sum(count for kind, count in (("row", n), ("col", m), ("matrix", 1)) if kind in self.embedded)
        if len(tokens) != size * self.n_layers:
            expected = f"expected {size * self.n_layers:,} for {self.n_layers:,} of {n:,} by {m:,}"
            line = rows[-1][0] if rows else None
            raise self.file.fault(line, f"the matrices end after {len(tokens):,} values; {expected}")

        row, column = np.ogrid[:n, :m]
        given = {"upperhalf": column >= row, "lowerhalf": column <= row}.get(self.form, np.ones((n, m), bool))
        given &= (row != column) | self.diagonal
        stream = iter(tokens)
        for layer in range(self.n_layers):
            if "matrix" in self.embedded:
                self.labels.setdefault("matrix", []).append(next(stream)[1])
            top = [next(stream)[1] for _ in range(m)] if "col" in self.embedded else None
            matrix, side = np.zeros((n, m)), []
            for at, count in enumerate(given.sum(axis=1).tolist()):
                if "row" in self.embedded:
                    side.append(next(stream)[1])
                if part := [next(stream) for _ in range(count)]:
                    matrix[at, given[at]] = self.file.weights(part[0][0], [token for _, token in part])
            matrix = self._in_one_order(matrix, side or None, top)
            self.found.add_matrix(matrix, layer, self.two_mode * n, half=self.form != "fullmatrix")

    def _in_one_order(self, matrix: NDArray, side: list[str] | None, top: list[str] | None) -> NDArray:
        """Labels may come in another order in each matrix, and in its rows and its columns, and in another case.

        Under NR and NC, rows and columns with no label in common are two modes.
        """
        top = top or self.labels.get("col")
        for axis, (kind, labels) in enumerate((("row", side), ("col", top))):
            if labels is None:
                continue
            order, rows = self.labels.setdefault(kind, labels), self.labels.get("row")
            if kind == "col" and rows and not self.two_mode:
                if sorted(_folded(order)) == sorted(_folded(rows)):
                    order = rows
                elif set(_folded(order)).isdisjoint(_folded(rows)) and not self.has_n:
                    self.two_mode = True
            if labels != order:
                position = {label: at for at, label in enumerate(_folded(labels))}
                if sorted(position) != sorted(_folded(order)):
                    raise self.file.fault(None, f"the matrices have different {kind} labels; expected the same in each")
                matrix = matrix.take([position[label] for label in _folded(order)], axis)
        return matrix

    def _lists(self, rows: list[tuple[int, list[str]]]) -> None:
        """Add edge lists or node lists. A line with ! or | starts the next layer."""
        side, top = (set(_folded(self.labels.get(kind, []))) for kind in ("row", "col"))
        self.two_mode |= bool(side and top) and side.isdisjoint(top) and not self.has_n
        kinds = ("row", "col") if self.two_mode else ("row", "row")
        labels = {kind: list(self.labels.get(kind, ())) for kind in kinds}
        known = {kind: {x: at for at, x in enumerate(names)} for kind, names in labels.items()}
        folded = {kind: {x.casefold(): at for at, x in enumerate(names)} for kind, names in labels.items()}

        def node(line: int, text: str, end: int) -> int:
            kind, n = kinds[end], (self.n_rows, self.n_columns)[end]
            at = known[kind].get(text, folded[kind].get(text.casefold()))
            if not self.embedded & {"row", "col"} and (at is None or text.isdecimal()):
                at = self.file.whole(line, text, "node") - 1
            elif at is None:
                at = folded[kind][text.casefold()] = len(labels[kind])
                labels[kind].append(text)
            if not 0 <= at < n:
                raise self.file.fault(line, f"found the node {text[:80]!r}; expected one of the {n:,} declared")
            return at + (self.n_rows if kind == "col" else 0)

        layer = 0
        for line, fields in rows:
            if fields in (["!"], ["|"]):
                layer += 1
                continue
            if layer >= self.n_layers:
                raise self.file.fault(line, f"found a list beyond the {self.n_layers:,} that NM declares")
            source = node(line, fields[0], 0)
            if self.form == "nodelist":
                for text in fields[1:]:
                    self.found.add(source, node(line, text, 1), layer)
            elif self.form == "edgearray" and len(fields) == 2 + self.n_layers:
                target = node(line, fields[1], 1)
                for at in np.flatnonzero(values := self.file.weights(line, fields[2:])).tolist():
                    self.found.add(source, target, at, values[at])
            elif self.form == "edgearray" or len(fields) > 3:
                expected = "expected two nodes and their weight in each list"
                raise self.file.fault(line, f"found {len(fields)} fields; {expected}")
            elif len(fields) > 1:
                weight = self.file.weight(line, fields[2]) if len(fields) > 2 else 1.0
                self.found.add(source, node(line, fields[1], 1), layer, weight)
        self.labels |= labels

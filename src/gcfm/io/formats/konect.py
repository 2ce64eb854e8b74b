"""The networks of KONECT: the edges in ``out.NAME``, with ``meta.NAME`` and ``ent.NAME.ENTITY.ATTRIBUTE`` beside it."""

import os
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from gcfm.io.input_file import InputFile, text_lines
from gcfm.io.names import noted
from gcfm.io.raw_network import ROWS_AND_COLUMNS, RawNetwork
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.cells import typed
from gcfm.io.tables.delimited import read_delimited
from gcfm.io.tables.edge_table import read_edge_table
from gcfm.io.times import are_times
from gcfm.io.two_modes import separate

_FIRST_LINE = re.compile(r"%[ \t]*(sym|asym|bip)\b[ \t]*(\w*)", re.IGNORECASE)


def is_konect(path: Path) -> bool:
    if path.name.startswith("out."):
        with suppress(OSError), path.open("rb") as file:
            return bool(_FIRST_LINE.match(file.read(80).decode("utf-8-sig", "replace")))
    return False


def companions(path: Path) -> list[Path]:
    """The files beside one of edges that describe it and its nodes."""
    if not path.name.startswith("out."):
        return []
    name = re.escape(path.name.removeprefix("out."))
    return sorted(
        x for x in path.parent.glob("*.*") if re.fullmatch(rf"meta\.{name}|ent\.{name}\.[^.]+\.[^.]+", x.name)
    )


def read_konect(file: InputFile, options: ReadOptions) -> RawNetwork:
    """The columns are source, target, weight and time. The first line says whether it is directed or has two modes."""
    if not (first := _FIRST_LINE.match(file.head)):
        raise file.fault(1, "expected a first line that starts with % sym, % asym or % bip")
    form, weights = first[1].lower(), first[2].lower()
    table = read_delimited(file, options, lambda names: False).tidied()
    if (name := os.path.basename(file.label)).startswith("out."):
        table.name = name.removeprefix("out.").removesuffix(".gz")
    if not (options.columns or options.named):
        columns = ["source", "target", "weight", "time", *"_" * table.width][: max(table.width, 2)]
        columns[2:] = ["time"] if table.width == 3 and are_times(table.sample(2)) else columns[2:]
        options = replace(options, columns=columns)
    raw = read_edge_table(table, replace(options, format="konect", two_mode=False))
    if weights == "dynamic" and raw.weight is not None and raw.time is not None:
        raw.notes += noted("rows that remove an edge left out of the windows", int((raw.weight < 0).sum()))
        raw.keep(raw.weight > 0)
    raw.directed = dict.fromkeys(range(len(raw.layers)), form == "asym")

    sides = [InputFile(x, options.encoding) for x in companions(file.path) if x.stat().st_size] if file.path else []
    if form == "bip" or options.two_mode:
        meta = "\n".join(x.head for x in sides if Path(x.label).name.startswith("meta."))
        named = re.search(r"(?m)^entity-names:\s*([^,\n]+?)\s*,\s*([^,\n]+?)\s*$", meta)
        separate(raw, named.groups() if named and named[1] != named[2] else ROWS_AND_COLUMNS)
    _describe_nodes(raw, [side for side in sides if Path(side.label).name.startswith("ent.")])
    return raw


def _describe_nodes(raw: RawNetwork, files: list[InputFile]) -> None:
    """Line i of each file holds an attribute of node i of one kind. The attribute name gives the nodes their names."""
    columns: dict[str, list[str | None]] = {}
    unused = []
    for file in files:
        *_, kind, title = (name := Path(file.label).name).split(".")
        lines = {str(at): text.strip() for at, text in enumerate(text_lines(file.utf8), 1)}
        own = [at for at in range(len(raw.nodes)) if raw.kinds is None or raw.kinds[at] == kind]
        if not own or any(raw.nodes[at] not in lines for at in own):
            unused.append(name)
            continue
        column = columns.setdefault(title, [None] * len(raw.nodes))
        for at in own:
            column[at] = lines[str(raw.nodes[at])]
    if "name" in columns:
        raw.name_nodes(columns.pop("name"))
    raw.attributes = {title: typed(column) for title, column in columns.items()}
    raw.notes += noted("files passed over, as they do not fit the nodes", unused)

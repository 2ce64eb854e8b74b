"""Paths as people give them: files, folders, patterns and archives."""

import glob
import os
import re
import tarfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from gcfm.core.limits import check_unpacked
from gcfm.errors import InputError
from gcfm.io.formats.konect import companions, is_konect
from gcfm.io.formats.muxviz import config_paths, side_files
from gcfm.io.formats.registry import FORMATS, recognise
from gcfm.io.input_file import ZIP, InputFile, is_path, name_parts
from gcfm.io.joining import join
from gcfm.io.names import key, listed, natural, noted, series_order
from gcfm.io.raw_network import RawNetwork
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.input_table import NoEdgeTableError
from gcfm.io.tables.node_table import NODE_TABLE_NAMES, read_node_table

_ABOUT = re.compile(
    r"(.*[_. -])?(readme|licen[cs]e|citation|meta(data)?|gprops|layout|layers|labels?|classes|truth|communities"
    r"|partition|features|ids)([_. -].*)?",
    re.IGNORECASE,
)
_NO_NETWORK = (".md", ".rst", ".pdf", ".png", ".jpg", ".svg", ".html", ".json", ".py", ".r", ".m", ".ipynb", ".docx")


def read_paths(sources: Sequence[Any], options: ReadOptions) -> RawNetwork:
    """Paths or open files. Each is a layer named after it, unless it names its layers itself."""
    sources = [path for source in sources for path in _matches(source)]
    names = [str(source) for source in sources]
    if all(map(is_path, sources)) and names in (sorted(names), sorted(names, key=key)):
        sources = [sources[at] for at in series_order(names)]  # A shell puts wave10 before wave2.
    raw = _read_one(sources[0], options) if len(sources) == 1 else _read_several(sources, options)
    if not raw.ordered:
        raw.merge_lookalikes()
    raw.numbered_layers = False
    return raw


def _read_several(sources: list[Any], options: ReadOptions) -> RawNetwork:
    real = [os.path.realpath(source) if is_path(source) else source for source in sources]
    if len(set(real)) < len(real):
        twice = next(source for at, source in enumerate(sources) if real.index(real[at]) != at)
        raise InputError(f"{twice} is given twice")
    one, read = replace(options, one_layer=True), {}
    for at, source in enumerate(sources):
        try:
            read[at] = _read_one(source, one, may_be_empty=True)
        except NoEdgeTableError:  # it gets a second try, with the names in the others to go by
            if not (is_path(source) and os.path.isfile(source)):
                raise
    if len(read) < len(sources):
        one = replace(one, known=frozenset(node for raw in read.values() for node in raw.nodes))
    parts = [read.get(at) or _read_one(source, one) for at, source in enumerate(sources)]
    stems = [name_parts(Path(raw.label))[0] for raw in parts]
    for raw, stem in zip(parts, stems, strict=True):
        if raw.layers == [stem] and stems.count(stem) > 1:
            raw.layers = [raw.label]
    return join(parts, listed((raw.label for raw in parts), 3))


def files_used(sources: Sequence[str | os.PathLike[str]]) -> list[Path]:
    """The files that reading these paths would open, as far as they exist."""
    used = [Path("/dev/stdin")] if "-" in map(str, sources) else []
    for path in (Path(match) for source in sources if str(source) != "-" for match in _matches(source)):
        files, nodes, _ = _contents(path) if os.path.isdir(path) else ([path], None, [])
        used += [*files, *([nodes] if nodes else [])]
        for file in filter(os.path.isfile, files):
            used += [*side_files(file).values(), *config_paths(file), *companions(file)]
    return used


def _matches(source: Any) -> list[Any]:
    """A pattern that no shell has expanded, as on Windows and in Python."""
    if not is_path(source) or os.path.lexists(source) or not re.search(r"[*?[]", str(source)):
        return [source]
    return sorted(glob.glob(os.fspath(source)), key=natural) or [source]


def _read_one(source: Any, options: ReadOptions, may_be_empty: bool = False) -> RawNetwork:
    if is_path(source) and os.path.isdir(source):
        return _read_folder(Path(source), options)
    if may_be_empty and is_path(source) and os.path.isfile(source) and not os.path.getsize(source):
        none = np.zeros(0, np.int32)
        return RawNetwork(str(source), [], [name_parts(Path(source))[0]], none, none, none, ordered=False)
    file = InputFile(source, options.encoding)
    if (file.data[:4] == ZIP and file.suffix == ".zip") or file.data[257:263] in (b"ustar\0", b"ustar "):
        return _read_archive(file, options)
    format = FORMATS[name := options.format or recognise(file)]
    options.refuse_columns(f"{file.label}, in the format {name},", format.options)
    options = replace(options, format=name) if name in ("biogrid", "mitab") else options
    raw: RawNetwork = format.function(format.read)(file, options)
    raw.notes = [note for note in file.notes if note not in raw.notes] + raw.notes
    return raw


def _read_folder(folder: Path, options: ReadOptions) -> RawNetwork:
    files, nodes, passed = _contents(folder)
    if not files:
        raise InputError(f"{folder} holds no network; expected one file for each layer")
    raw = read_paths(files, options)
    if nodes:
        raw.add_nodes(*read_node_table(nodes, raw.nodes, options))
        raw.notes.append(f"read as the node table: {nodes.name}")
    raw.notes += noted("files passed over", [path.name for path in passed])
    return raw


def _contents(folder: Path) -> tuple[list[Path], Path | None, list[Path]]:
    """A folder's files of edges, its node table, and the files that are neither."""
    try:
        entries = sorted((x for x in folder.iterdir() if not x.name.startswith((".", "~$", "__"))), key=natural)
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    parts = {path: name_parts(path) for path in entries if path.is_file()}
    tables = [path for path, (stem, _) in parts.items() if key(re.split(r"[_. -]", stem)[-1]) in NODE_TABLE_NAMES]
    files = [
        path
        for path, (stem, suffix) in parts.items()
        if suffix not in _NO_NETWORK and not _ABOUT.fullmatch(stem) and path not in tables
    ]
    files = files or [
        path for path, (stem, suffix) in parts.items() if suffix == ".json" and not _ABOUT.fullmatch(stem)
    ]
    if konect := list(filter(is_konect, parts)):
        used = {*konect, *(other for path in konect for other in companions(path))}
        return konect, None, [path for path in entries if path not in used]
    inner = [path for path in entries if path.is_dir() and not path.is_symlink()]
    if not files and len(inner) == 1:
        return _contents(inner[0])

    configs = [path for path in files if "config" in path.stem.lower() and config_paths(path)]
    whole = configs or [x for x in files if parts[x][0].lower() == "edges" or "layers" in side_files(x)]
    if len(whole) > 1:
        raise InputError(f"{folder} holds several networks: {listed(path.name for path in whole)}; name one")
    files = whole or files
    sides = {x for path in whole for x in (*side_files(path).values(), *config_paths(path))}
    nodes = next((path for path in tables if path not in sides), None)
    return files, nodes, [path for path in entries if path not in {*files, nodes, *sides}]


def _read_archive(file: InputFile, options: ReadOptions) -> RawNetwork:
    if options.in_archive:
        raise file.fault(None, "found an archive within an archive; unpack it first")
    with TemporaryDirectory() as folder:
        with file.parsing("cannot unpack {}"):
            if file.data[:4] == ZIP:
                file.archive().extractall(folder)
            else:
                with tarfile.open(fileobj=file.stream(), mode="r:") as archive:
                    members = [member for member in archive if member.isfile()]
                    check_unpacked(file.label, sum(member.size for member in members), len(file.data))
                    archive.extractall(folder, members, filter="data")
        try:
            raw = _read_folder(Path(folder), replace(options, in_archive=True))
        except InputError as error:
            raise InputError(str(error).replace(folder, file.label)) from None
    layers, notes = ([text.replace(folder, file.label) for text in texts] for texts in (raw.layers, raw.notes))
    return replace(raw, label=file.label, layers=layers, notes=notes)

"""Paths as people give them: files, folders, patterns and zip archives."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gcfm.errors import InputError
from gcfm.readers import bundles
from gcfm.readers.draft import Draft
from gcfm.readers.files import File, name_parts
from gcfm.readers.formats import read_file
from gcfm.readers.joining import join
from gcfm.readers.layouts import NoEdgeTableError
from gcfm.readers.node_table import NODE_TABLE_NAMES, read_node_table
from gcfm.readers.options import Options
from gcfm.readers.roles import key, listed
from gcfm.readers.tables import ZIP

_ABOUT = re.compile(
    r"(.*[_. -])?(readme|licen[cs]e|citation|meta(data)?|gprops|layout|layers|labels?|classes|truth|communities"
    r"|partition|features|ids)([_. -].*)?",
    re.IGNORECASE,
)
_NO_NETWORK = (".md", ".rst", ".pdf", ".png", ".jpg", ".svg", ".html", ".json", ".py", ".r", ".m", ".ipynb", ".docx")


def read_paths(sources: Sequence[Any], options: Options) -> Draft:
    """Paths or open files. Each is a layer named after it, unless it names its layers itself."""
    sources = [path for source in sources for path in _matches(source)]
    draft = _read_one(sources[0], options) if len(sources) == 1 else _read_several(sources, options)
    if not draft.declared:
        draft.merge_lookalikes()
    return draft


def _read_several(sources: list[Any], options: Options) -> Draft:
    real = [os.path.realpath(source) if isinstance(source, str | os.PathLike) else source for source in sources]
    if len(set(real)) < len(real):
        twice = next(source for at, source in enumerate(sources) if real.index(real[at]) != at)
        raise InputError(f"{twice} is given twice")
    one, read = options.for_one_layer(), {}
    for at, source in enumerate(sources):
        try:
            read[at] = _read_one(source, one, may_be_empty=True)
        except NoEdgeTableError:  # it gets a second try, with the names in the others to go by
            if not (isinstance(source, str | os.PathLike) and os.path.isfile(source)):
                raise
    if len(read) < len(sources):
        one = replace(one, known=frozenset(node for draft in read.values() for node in draft.nodes))
    drafts = [read.get(at) or _read_one(source, one) for at, source in enumerate(sources)]
    stems = [name_parts(Path(draft.label))[0] for draft in drafts]
    for draft, stem in zip(drafts, stems, strict=True):
        if draft.layers == [stem] and stems.count(stem) > 1:
            draft.layers = [draft.label]
    return join(drafts, listed((draft.label for draft in drafts), 3))


def files_used(sources: Sequence[str | os.PathLike[str]]) -> list[Path]:
    """The files that reading these paths would open, as far as they exist."""
    used = [Path("/dev/stdin")] if "-" in map(str, sources) else []
    for path in (Path(match) for source in sources if str(source) != "-" for match in _matches(source)):
        files, nodes, _ = _contents(path) if os.path.isdir(path) else ([path], None, [])
        used += [*files, *([nodes] if nodes else [])]
        for file in filter(os.path.isfile, files):
            used += [*bundles.side_files(file).values(), *_named_by_config(file)]
    return used


def _matches(source: Any) -> list[Any]:
    """A pattern that no shell has expanded, as on Windows and in Python."""
    if not isinstance(source, str | os.PathLike) or os.path.lexists(source) or not re.search(r"[*?]", str(source)):
        return [source]
    return sorted(glob.glob(os.fspath(source)), key=_natural) or [source]


def _natural(path: str | Path) -> list[tuple[int, str]]:
    """Sorts layer2 before layer10."""
    return [(len(part) if part.isdecimal() else 0, part) for part in re.split(r"(\d+)", str(path))]


def _read_one(source: Any, options: Options, may_be_empty: bool = False) -> Draft:
    is_path = isinstance(source, str | os.PathLike)
    if is_path and os.path.isdir(source):
        return _read_folder(Path(source), options)
    if may_be_empty and is_path and os.path.isfile(source) and not os.path.getsize(source):
        return Draft.empty(str(source), name_parts(Path(source))[0])
    file = File(source, options.encoding)
    if file.data[:4] == ZIP and file.suffix == ".zip":
        return _read_archive(file, options)
    return read_file(file, options)


def _read_folder(folder: Path, options: Options) -> Draft:
    files, nodes, passed = _contents(folder)
    if not files:
        raise InputError(f"{folder} holds no network; expected one file for each layer")
    draft = read_paths(files, options)
    if nodes:
        draft.add_nodes(*read_node_table(nodes, draft.nodes, options))
        draft.notes.append(f"read as the node table: {nodes.name}")
    if passed:
        draft.notes.append(f"files passed over: {listed(path.name for path in passed)}")
    return draft


def _contents(folder: Path) -> tuple[list[Path], Path | None, list[Path]]:
    """A folder's files of edges, its node table, and the files that are neither."""
    try:
        entries = sorted((x for x in folder.iterdir() if not x.name.startswith((".", "~$", "__"))), key=_natural)
    except OSError as error:
        raise InputError(f"cannot read {folder}: {error.strerror}") from None
    parts = {path: name_parts(path) for path in entries if path.is_file()}
    tables = [path for path, (stem, _) in parts.items() if key(re.split(r"[_. -]", stem)[-1]) in NODE_TABLE_NAMES]
    files = [
        path
        for path, (stem, suffix) in parts.items()
        if suffix not in _NO_NETWORK and not _ABOUT.fullmatch(stem) and path not in tables
    ]
    inner = [path for path in entries if path.is_dir() and not path.is_symlink()]
    if not files and len(inner) == 1:
        return _contents(inner[0])

    configs = [path for path in files if "config" in path.stem.lower() and _named_by_config(path)]
    whole = configs or [x for x in files if parts[x][0].lower() == "edges" or "layers" in bundles.side_files(x)]
    if len(whole) > 1:
        raise InputError(f"{folder} holds several networks: {listed(path.name for path in whole)}; name one")
    files = whole or files
    sides = {x for path in whole for x in (*bundles.side_files(path).values(), *_named_by_config(path))}
    nodes = next((path for path in tables if path not in sides), None)
    return files, nodes, [path for path in entries if path not in {*files, nodes, *sides}]


def _named_by_config(path: Path) -> list[Path]:
    try:
        if path.stat().st_size < 1 << 20 and bundles.is_config(file := File(path)):
            return bundles.config_paths(file)
    except (InputError, OSError):
        pass  # reading it will say what is wrong
    return []


def _read_archive(file: File, options: Options) -> Draft:
    if options.in_archive:
        raise file.fault(None, "found an archive within an archive; unpack it first")
    with TemporaryDirectory() as folder:
        with file.parsing("cannot unpack {}"):
            file.archive().extractall(folder)
        try:
            draft = _read_folder(Path(folder), options.within_archive())
        except InputError as error:
            raise InputError(str(error).replace(folder, file.label)) from None
    draft.label, draft.notes = file.label, [note.replace(folder, file.label) for note in draft.notes]
    return draft

"""Files of arrays: MATLAB's, in the old formats and in v7.3, NumPy's, SciPy's and Matrix Market."""

import io
import pickle
import re
import subprocess
import sys
import warnings
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np
import scipy.io
import scipy.sparse as sp

from gcfm.common.optional import require
from gcfm.core.limits import check_declared, check_unpacked
from gcfm.io.adjacency import from_matrices, is_incidence, layers_of
from gcfm.io.input_file import InputFile
from gcfm.io.names import listed, noted
from gcfm.io.raw_network import RawNetwork
from gcfm.io.read_options import ReadOptions
from gcfm.io.tables.cells import text_column

_DEEPEST = 8  # cells within cells
_LOADMAT = """
import io, pickle, sys
sys.path[:] = sys.argv[1:]
from scipy.io import loadmat
pickle.dump(loadmat(io.BytesIO(sys.stdin.buffer.read())), sys.stdout.buffer, 5)
"""


def read_mat(file: InputFile, options: ReadOptions) -> RawNetwork:
    """The layers are the square matrices, wherever they lie: in variables, stacks, cells or structs."""
    with file.parsing("cannot read {} as a MATLAB file"), warnings.catch_warnings(action="ignore"):
        variables = _hdf5_variables(file) if b"\x89HDF" in file.data[:520] else _old_variables(file)
        leaves = {path: x for name, value in variables.items() for path, x in _leaves(file, name, value)}
    return _read_variables(file, leaves, options, first=1)


def read_numpy(file: InputFile, options: ReadOptions) -> RawNetwork:
    return _read_variables(file, numpy_arrays(file), options, first=0)


def read_matrix_market(file: InputFile, options: ReadOptions) -> RawNetwork:
    return from_matrices(file.label, {file.stem: market_matrix(file)}, 1, options.two_mode)


def numpy_arrays(file: InputFile) -> dict[str, Any]:
    """What an ``.npy`` or ``.npz`` file of NumPy or SciPy holds, by name. Pickled objects are refused."""
    if zipped := file.data[:2] == b"PK":
        file.archive()
    with file.parsing("cannot read {} as a file of arrays"):
        if not zipped:
            _check_npy(file)
        loaded = np.load(io.BytesIO(file.data), allow_pickle=False)
        if zipped and {"format", "data", "shape"} <= set(loaded):
            check_declared(file.label, int(max(loaded["shape"])), len(file.data) + loaded["data"].nbytes)
            loaded = {file.stem: sp.load_npz(io.BytesIO(file.data))}
        variables = dict(loaded) if zipped else {file.stem: loaded}
        return {path: x for name, value in variables.items() for path, x in _leaves(file, name, value)}


def market_matrix(file: InputFile) -> Any:
    """The matrix in a Matrix Market file."""
    sizes = next((text.split() for _, text in file.lines() if text[0] != "%"), [])
    with file.parsing("cannot read {} as a Matrix Market file"):
        n_rows, n_columns, *count = map(int, sizes)
        check_declared(file.label, max(n_rows, n_columns), len(file.data))
        if (n_entries := count[0] if count else n_rows * n_columns // 2) > len(file.data):
            raise file.fault(None, f"{n_entries:,} entries are declared, but the file is too short to hold them")
        return scipy.io.mmread(io.BytesIO(bytes(file.utf8).rstrip() + b"\n"))


def _check_npy(file: InputFile) -> None:
    stream = io.BytesIO(file.data[:20_000])
    old = np.lib.format.read_magic(stream) == (1, 0)
    shape, _, _ = (np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0)(stream)
    if np.prod(shape, dtype=float) > len(file.data):
        raise file.fault(None, f"an array of shape {shape} is declared, but the file is too short to hold it")


def _read_variables(file: InputFile, leaves: dict[str, Any], options: ReadOptions, first: int) -> RawNetwork:
    """The layers are the square matrices of the commonest size or, if none is square, the incidence matrices."""
    matrices = {name: x for name, x in leaves.items() if _is_numeric(x) and x.ndim == 2 and min(x.shape) > 1}
    squares = {name: x for name, x in matrices.items() if x.shape[0] == x.shape[1] or options.two_mode}
    squares = squares or {name: x for name, x in matrices.items() if is_incidence(x)}
    if not squares:
        shapes = listed(f"{name} {np.shape(value)}" for name, value in leaves.items())
        hint = "; --two-mode reads rows and columns as two kinds of node" * bool(matrices)
        raise file.fault(None, f"found no square matrix; there are {shapes or 'no variables'}{hint}")
    if options.layers:
        chosen = {asked: [x for x in squares if asked in (x, _variable(x))] for asked in options.layers}
        if missing := [asked for asked, names in chosen.items() if not names]:
            raise file.fault(None, f"{missing[0]!r} is no square matrix; those are {listed(squares)}")
        layers = {name: squares[name] for names in chosen.values() for name in names}
    else:
        (shape, count), *others = Counter(x.shape for x in squares.values()).most_common()
        if others and others[0][1] == count:
            shapes = listed(f"{name} {x.shape}" for name, x in squares.items())
            raise file.fault(None, f"found square matrices of several sizes: {shapes}; choose some with --layers")
        layers = {name: x for name, x in squares.items() if x.shape == shape}
    check_declared(file.label, max(max(x.shape) for x in layers.values()), 100 * len(file.data))

    raw = from_matrices(file.label, layers, first, options.two_mode)
    raw.selected = True
    n = len(raw.nodes)
    for name, value in leaves.items():
        if isinstance(value, list) and len(value) == n:
            raw.attributes[name] = text_column(value)
        elif _is_numeric(value) and value.shape in ((n,), (n, 1), (1, n)):
            raw.attributes[name] = np.ravel(value.toarray() if sp.issparse(value) else value).astype(np.float64)
    ignored = dict.fromkeys(_variable(name) for name in leaves if name not in layers and name not in raw.attributes)
    raw.notes += noted("variables ignored", ignored)
    names = [name for name, x in raw.attributes.items() if x.dtype == object and len(set(x) - {None}) == n]
    if len(names) == 1:
        raw.name_nodes(raw.attributes.pop(names[0]).tolist())
        raw.positional = False
    raw.notes.append(f"nodes are named by {names[0]}" if len(names) == 1 else f"nodes are numbered from {first}")
    return raw


def _variable(path: str) -> str:
    return re.split(r"[{(]", path)[0]


def _is_numeric(value: Any) -> bool:
    return (sp.issparse(value) or isinstance(value, np.ndarray)) and value.dtype.kind in "biuf"


def _leaves(file: InputFile, name: str, value: Any, depth: int = 0) -> Iterator[tuple[str, Any]]:
    """The arrays and the lists of text within a variable, under the names that MATLAB has for them."""
    if depth > _DEEPEST:
        return
    if sp.issparse(value):
        if value.format in ("csr", "csc"):
            value.check_format(full_check=True)
        yield name, value
    elif isinstance(value, dict):
        for field, inner in value.items():
            yield from _leaves(file, f"{name}.{field}", inner, depth + 1)
    elif not isinstance(value, np.ndarray):
        yield name, value
    elif value.dtype.names:
        structs = [{field: item[field] for field in value.dtype.names} for item in value.ravel("F")]
        for at, struct in enumerate(structs, 1):
            yield from _leaves(file, f"{name}({at})" if len(structs) > 1 else name, struct, depth + 1)
    elif value.dtype.kind == "U":
        yield name, [text.strip() for text in value.ravel().tolist()]
    elif value.dtype == object:
        cells = value.ravel("F")
        if len(cells) and all(isinstance(x, np.ndarray) and x.dtype.kind == "U" and x.size <= 1 for x in cells):
            yield name, ["".join(x.ravel().tolist()) for x in cells]
        else:
            for at, inner in enumerate(cells, 1):
                yield from _leaves(file, f"{name}{{{at}}}", inner, depth + 1)
    elif value.ndim == 3 and value.size and (value.shape[0] == value.shape[1] or value.shape[1] == value.shape[2]):
        # A cube is ambiguous. MATLAB stacks along the last axis, and NumPy along the first.
        for at, matrix in enumerate(layers_of(value, 2 if file.suffix == ".mat" else 0), 1):
            yield f"{name}({at})", matrix
    else:
        yield name, value


def _old_variables(file: InputFile) -> dict[str, Any]:
    """SciPy's compiled reader can crash on a damaged file, so it gets a process of its own."""
    _check_packed_variables(file)
    command = [sys.executable, "-P", "-c", _LOADMAT, *filter(None, sys.path)]
    done = subprocess.run(command, input=bytes(file.data), capture_output=True)
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2] if done.returncode == 1 else ""
        raise ValueError(said.partition(": ")[2] or "it is damaged")
    variables = pickle.loads(done.stdout)
    return {name: value for name, value in variables.items() if not name.startswith("__")}


def _check_packed_variables(file: InputFile) -> None:
    """SciPy unpacks whatever a variable holds, however large."""
    order = "little" if file.data[126:128] == b"IM" else "big"
    at, total = 128 if file.data[:6] == b"MATLAB" else len(file.data), 0
    while at + 8 <= len(file.data):
        kind, size = (int.from_bytes(file.data[x : x + 4], order) for x in (at, at + 4))  # type: ignore[arg-type]
        if kind == 15:
            unpacker = zlib.decompressobj()
            for start in range(at + 8, min(at + 8 + size, len(file.data)), 1 << 14):
                total += len(unpacker.decompress(file.data[start : min(start + (1 << 14), at + 8 + size)]))
                check_unpacked(file.label, total // 8, len(file.data))  # a dense matrix is mostly zeros of 8 bytes
        at += 8 + size


def _hdf5_variables(file: InputFile) -> dict[str, Any]:
    h5py = require("h5py", "reading a MATLAB v7.3 file")
    total = 0

    def members(group: Any) -> dict[str, Any]:
        """Links may lead to other files, so they are not followed."""
        inside = [name for name in group if name[0] != "#" and isinstance(group.get(name, getlink=True), h5py.HardLink)]
        return {name: group[name] for name in inside}

    def contents(dataset: Any) -> np.ndarray:
        nonlocal total
        if dataset.external or dataset.is_virtual:
            raise file.fault(None, f"the variable {dataset.name} lies in another file")
        check_unpacked(file.label, (total := total + dataset.nbytes + 8000) // 8, len(file.data))
        return np.asarray(dataset[()]).T

    def load(item: Any, depth: int) -> Any:
        if depth > _DEEPEST or item.attrs.get("MATLAB_empty"):
            return np.zeros(0)
        if isinstance(item, h5py.Group):
            if "MATLAB_sparse" not in item.attrs:
                return {name: load(inner, depth + 1) for name, inner in members(item).items()}
            parts = {name: contents(inner) for name, inner in members(item).items()}
            shape = int(item.attrs["MATLAB_sparse"]), len(parts["jc"]) - 1
            indices = parts.get("ir", np.zeros(0)).astype(np.int64), parts["jc"].astype(np.int64)
            return sp.csc_array((parts.get("data", np.zeros(0)), *indices), shape=shape)
        array = contents(item)
        if item.attrs.get("MATLAB_class") == b"char":
            return np.array([row.astype("<u2").tobytes().decode("utf-16-le") for row in np.atleast_2d(array)])
        if array.dtype != object:
            return array
        cells = np.empty(array.size, object)
        for at, reference in enumerate(array.ravel("F")):
            cells[at] = load(item.file[reference], depth + 1)
        return cells

    with h5py.File(io.BytesIO(file.data), "r") as root:
        return {name: load(item, 0) for name, item in members(root).items()}

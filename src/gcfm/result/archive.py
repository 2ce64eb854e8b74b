"""Named arrays and plain values in a ZIP file without compression, so that what is read is no larger than the file."""

import io
import json
import math
from tokenize import TokenError
from typing import Any
from zipfile import ZIP_STORED, ZipFile, ZipInfo

import numpy as np
import scipy.sparse as sp
from numpy.lib import format as npy
from numpy.typing import NDArray

from gcfm.result.values import decoded, encoded


class Writer:
    """Members carry no date, so the same result gives the same bytes."""

    def __init__(self, packed: ZipFile) -> None:
        self._packed = packed

    def values(self, name: str, values: Any) -> None:
        self._packed.writestr(_member(f"{name}.json"), json.dumps(encoded(values), allow_nan=False))

    def array(self, name: str, array: NDArray) -> None:
        with self._packed.open(_member(f"{name}.npy"), "w", force_zip64=True) as file:
            npy.write_array(file, np.ascontiguousarray(array), version=(1, 0), allow_pickle=False)

    def sparse(self, name: str, matrix: sp.csr_array) -> None:
        for part in "data", "indices", "indptr":
            self.array(f"{name}/{part}", getattr(matrix, part))


class Reader:
    """Each method raises a ValueError unless the member is as it is said to be."""

    def __init__(self, packed: ZipFile, size: int) -> None:
        self._packed = packed
        check(sum(member.compress_size for member in packed.infolist()) <= size, "its parts overlap")

    def values(self, name: str, kind: type) -> Any:
        values = json.loads(self._bytes(f"{name}.json"), object_hook=decoded)
        check(isinstance(values, kind), f"{name} is not a {kind.__name__}")
        return values

    def floats(self, name: str, *shape: int | None, finite: bool = True) -> NDArray:
        array = self._array(name, "f", shape)
        check(not finite or bool(np.isfinite(array).all()), f"{name} is not finite")
        return array

    def indices(self, name: str, *shape: int | None, least: int = 0, below: int) -> NDArray:
        array = self._array(name, "i", shape)
        check(not array.size or (array.min() >= least and array.max() < below), f"{name} is out of range")
        return array

    def sparse(self, name: str, n_rows: int, n_columns: int) -> sp.csr_array:
        data = self.floats(f"{name}/data", None)
        check(0 < n_columns <= len(data), f"{name} has empty columns")
        indices = self.indices(f"{name}/indices", len(data), below=n_columns)
        starts = self.indices(f"{name}/indptr", n_rows + 1, below=len(data) + 1)
        check(bool((np.diff(starts) >= 0).all()), f"{name} is out of order")
        return sp.csr_array((data, indices, starts), shape=(n_rows, n_columns))

    def _array(self, name: str, kind: str, expected: tuple[int | None, ...]) -> NDArray:
        """None in the expected shape stands for any length."""
        content = self._bytes(f"{name}.npy")
        file = io.BytesIO(content)
        check(npy.read_magic(file) == (1, 0), f"{name} is not an array")
        try:
            shape, by_column, dtype = npy.read_array_header_1_0(file)
        except (SyntaxError, TokenError):
            raise ValueError(f"{name} is not an array") from None
        check(dtype.kind == kind and dtype.itemsize in (4, 8) and not by_column, f"{name} has the wrong type")
        fits = len(shape) == len(expected) and all(e in (None, s) for s, e in zip(shape, expected, strict=True))
        check(fits and math.prod(shape) * dtype.itemsize == len(content) - file.tell(), f"{name} has the wrong size")
        return np.frombuffer(content, dtype, offset=file.tell()).astype(dtype.newbyteorder("=")).reshape(shape)

    def _bytes(self, name: str) -> bytes:
        check(self._packed.getinfo(name).compress_type == ZIP_STORED, f"{name} was compressed after it was saved")
        return self._packed.read(name)


def check(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def _member(name: str) -> ZipInfo:
    member = ZipInfo(name)
    member.create_system, member.external_attr = 3, 0o644 << 16  # readable when unpacked, whatever system wrote it
    return member

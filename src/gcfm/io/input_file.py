"""A file to read: unpacked, as UTF-8 if it is text, and with errors that name it and the line."""

import io
import lzma
import math
import mmap
import os
import re
import sys
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from gcfm.core.limits import check_unpacked
from gcfm.errors import GcfmError, InputError
from gcfm.io.tables.cells import AmbiguousNumberError, numbers

FileBytes = bytes | mmap.mmap

_PACKED = {b"\x1f\x8b": "gzip", b"BZh91AY": "bz2", b"\x28\xb5\x2f\xfd": "zstd", b"\xfd7zXZ\0": "xz"}
_PACKED_SUFFIXES = (".gz", ".bz2", ".zst", ".xz")
ZIP = b"PK\x03\x04"
_WORD = re.compile(r'"([^"]*)"|(\S+)')
_MAPPED_FROM = 1 << 24  # bytes
# What Excel and Windows save. Other code pages cannot be told apart on a list of names, and need --encoding.
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


class InputFile:
    """The contents of a path, of standard input (``-``) or of an open file.

    Attributes
    ----------
    label
        What messages call it.
    path
        Where it lies, if anywhere.
    stem, suffix
        The parts of its name, less any suffix of compression. The suffix is in lower case.
    notes
        What the user should know about how it was read.
    """

    def __init__(self, source: Any, encoding: str | None = None) -> None:
        self.path: Path | None = None
        self.notes: list[str] = []
        self._encoding = encoding
        if not is_path(source):
            self.label = str(getattr(source, "name", "input"))
        elif str(source) == "-":
            self.label, source = "standard input", getattr(sys.stdin, "buffer", sys.stdin) or io.BytesIO()
        else:
            self.path, self.label = Path(source), str(source)
        self.stem, self.suffix = name_parts(PurePath(self.label))
        with self.parsing("cannot read {}"):
            data = _contents(Path(source)) if is_path(source) else source.read()
            if isinstance(data, str):
                data, self._encoding = data.encode(), None
            self.data: FileBytes = self._unpacked(data)
        if not len(self.data):
            raise InputError(f"{self.label} is empty")
        self.is_workbook = self.data[:4] in (ZIP, b"\xd0\xcf\x11\xe0")
        self.is_arrow = self.data[:6].startswith((b"PAR1", b"ARROW1"))  # Parquet or Feather

    def fault(self, line: int | None, message: str) -> InputError:
        return InputError(f"{self.label}{f', line {line}' if line else ''}: {message}")

    @contextmanager
    def parsing(self, failure: str) -> Iterator[None]:
        """Around a library that parses bytes. Damaged ones make such libraries raise errors of any type."""
        try:
            yield
        except (GcfmError, MemoryError):
            raise
        except Exception as error:
            reason = getattr(error, "strerror", None) or str(error).partition("\n")[0] or type(error).__name__
            raise InputError(f"{failure.format(self.label)}: {reason}") from None

    def stream(self) -> IO[bytes]:
        return pa.BufferReader(pa.py_buffer(self.data))

    def archive(self) -> zipfile.ZipFile:
        """This file as a zip archive that is safe to unpack."""
        with self.parsing("cannot read {}"):
            archive = zipfile.ZipFile(io.BytesIO(self.data))
        check_unpacked(self.label, sum(member.file_size for member in archive.infolist()), len(self.data))
        return archive

    @cached_property
    def utf8(self) -> FileBytes:
        """The text in UTF-8, with no byte-order mark."""
        data = self.data
        is_utf8 = _is_utf8(data)
        # The encoding is given once for all files, of which some, such as gcfm's own output, may be UTF-8.
        if self._encoding and not (is_utf8 and re.search(rb"[\x80-\xff]", data)):
            with self.parsing(f"{{}} is not text in the encoding {self._encoding}"):
                data = str(data, self._encoding).encode()
        elif not is_utf8:
            data = self._recoded()
        return data[3:] if data[:3] == b"\xef\xbb\xbf" else data

    @cached_property
    def head(self) -> str:
        """The start of the text, by which to tell its format. XML may declare an encoding of its own."""
        return (self.data if self.data[:5] == b"<?xml" else self.utf8)[: 1 << 16].decode(errors="replace")

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, stripped, with their numbers."""
        for number, line in enumerate(text_lines(self.utf8), 1):
            if text := line.strip().rstrip("\x1a"):
                yield number, text

    def weight(self, line: int, text: str) -> float:
        try:
            value = float(text)
        except ValueError:
            try:
                value = float(numbers([text])[0])
            except AmbiguousNumberError:
                raise self.fault(line, f"the weight {text!r} is ambiguous; write decimals with a point") from None
        if not math.isfinite(value):
            raise self.fault(line, f"the weight is {text[:80]!r}; expected a finite number")
        return value

    def weights(self, line: int, texts: Sequence[str]) -> NDArray[np.float64]:
        """A line of a matrix. A cell that says it is missing is no edge."""
        try:
            if np.isfinite(values := np.array(texts, np.float64)).all():
                return values
        except ValueError:
            pass
        return np.array([0 if text.upper() in ("NA", ".") else self.weight(line, text) for text in texts], np.float64)

    def whole(self, line: int, text: str, what: str) -> int:
        if not (text.isascii() and text.isdecimal() and len(text) < 100):
            raise self.fault(line, f"the {what} is {text[:80]!r}; expected a whole number")
        return int(text)

    def _recoded(self) -> bytes:
        from charset_normalizer import from_bytes

        text = from_bytes(bytes(self.data), cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
        if text is None or "\0" in str(text) or (text.encoding != "cp1252" and b"\0" not in self.data[:4096]):
            raise self.fault(None, "this is not text in UTF-8, UTF-16 or Windows-1252; if it is text, give --encoding")
        if text.encoding == "cp1252":
            self.notes.append("read as Windows-1252 text; if names look wrong, give --encoding")
        return str(text).encode()

    def _unpacked(self, data: FileBytes) -> FileBytes:
        kind = next((kind for magic, kind in _PACKED.items() if data[: len(magic)] == magic), None)
        if kind is None:
            return data
        packed, unpacked = pa.BufferReader(pa.py_buffer(data)), io.BytesIO()
        with lzma.LZMAFile(packed) if kind == "xz" else pa.CompressedInputStream(packed, kind) as stream:
            while unpacked.write(stream.read(1 << 22)):
                check_unpacked(self.label, unpacked.tell(), packed.tell())
        return unpacked.getvalue()


def is_path(source: object) -> bool:
    return isinstance(source, str | os.PathLike)


def name_parts(path: PurePath) -> tuple[str, str]:
    """The stem and the suffix, in lower case, of a file's name, less any suffix of compression."""
    name = PurePath(path.stem) if path.suffix.lower() in _PACKED_SUFFIXES else path
    return name.stem, name.suffix.lower()


def text_lines(utf8: FileBytes) -> io.TextIOWrapper:
    """Lines with their own line ends, decoded as they are asked for."""
    return io.TextIOWrapper(pa.BufferReader(pa.py_buffer(utf8)), "utf-8", newline="")


def _contents(path: Path) -> FileBytes:
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_size < _MAPPED_FROM:
            return file.read()
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _is_utf8(data: FileBytes) -> bool:
    """Arrow checks the bytes where they lie. UTF-16 without a byte-order mark would pass, but for its zeros."""
    ends = pa.array([0, len(data)], pa.int64()).buffers()[1]
    try:
        pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(data)]).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return b"\0" not in data[:4096]


def words(text: str) -> list[str]:
    """Split at spaces, except between quotation marks."""
    return [quoted or bare for quoted, bare in _WORD.findall(text)] if '"' in text else text.split()

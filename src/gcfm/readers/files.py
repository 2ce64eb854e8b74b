"""A file's contents: unpacked, and as UTF-8 if it is text."""

from __future__ import annotations

import io
import lzma
import mmap
import os
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PurePath
from typing import IO, Any

import pyarrow as pa

from gcfm.core.limits import check_unpacked
from gcfm.errors import GcfmError, InputError

Bytes = bytes | mmap.mmap

_PACKED = {b"\x1f\x8b": "gzip", b"BZh91AY": "bz2", b"\x28\xb5\x2f\xfd": "zstd", b"\xfd7zXZ\0": "xz"}
_PACKED_SUFFIXES = (".gz", ".bz2", ".zst", ".xz")
_MAPPED_FROM = 1 << 24  # bytes
# What Excel and Windows save. Other code pages cannot be told apart on a list of names, and need --encoding.
_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


class File:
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

    def __init__(self, source: str | os.PathLike[str] | IO[Any], encoding: str | None = None) -> None:
        self.path: Path | None = None
        self.notes: list[str] = []
        self._encoding = encoding
        if not isinstance(source, str | os.PathLike):
            self.label = str(getattr(source, "name", "input"))
        elif str(source) == "-":
            self.label, source = "standard input", getattr(sys.stdin, "buffer", sys.stdin) or io.BytesIO()
        else:
            self.path, self.label = Path(source), str(source)
        self.stem, self.suffix = name_parts(PurePath(self.label))
        with self.parsing("cannot read {}"):
            data = _contents(Path(source)) if isinstance(source, str | os.PathLike) else source.read()
            if isinstance(data, str):
                data, self._encoding = data.encode(), None
            self.data: Bytes = self._unpacked(data)
        if not len(self.data):
            raise InputError(f"{self.label} is empty")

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
    def utf8(self) -> Bytes:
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

    def lines(self) -> Iterator[tuple[int, str]]:
        """The lines that are not blank, stripped, with their numbers."""
        for number, line in enumerate(text_lines(self.utf8), 1):
            if text := line.strip().rstrip("\x1a"):
                yield number, text

    def _recoded(self) -> bytes:
        from charset_normalizer import from_bytes

        text = from_bytes(bytes(self.data), cp_isolation=_ENCODINGS, preemptive_behaviour=False).best()
        if text is None or "\0" in str(text) or (text.encoding != "cp1252" and b"\0" not in self.data[:4096]):
            raise self.fault(None, "this is not text in UTF-8, UTF-16 or Windows-1252; if it is text, give --encoding")
        if text.encoding == "cp1252":
            self.notes.append("read as Windows-1252 text; if names look wrong, give --encoding")
        return str(text).encode()

    def _unpacked(self, data: Bytes) -> Bytes:
        kind = next((kind for magic, kind in _PACKED.items() if data[: len(magic)] == magic), None)
        if kind is None:
            return data
        packed, unpacked = pa.BufferReader(pa.py_buffer(data)), io.BytesIO()
        with lzma.LZMAFile(packed) if kind == "xz" else pa.CompressedInputStream(packed, kind) as stream:
            while unpacked.write(stream.read(1 << 22)):
                check_unpacked(self.label, unpacked.tell(), packed.tell())
        return unpacked.getvalue()


def name_parts(path: PurePath) -> tuple[str, str]:
    """The stem and the suffix, in lower case, of a file's name, less any suffix of compression."""
    name = PurePath(path.stem) if path.suffix.lower() in _PACKED_SUFFIXES else path
    return name.stem, name.suffix.lower()


def text_lines(utf8: Bytes) -> io.TextIOWrapper:
    """Lines with their own line ends, decoded as they are asked for."""
    return io.TextIOWrapper(pa.BufferReader(pa.py_buffer(utf8)), "utf-8", newline="")


def _contents(path: Path) -> Bytes:
    with path.open("rb") as file:
        if os.fstat(file.fileno()).st_size < _MAPPED_FROM:
            return file.read()
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _is_utf8(data: Bytes) -> bool:
    """Arrow checks the bytes where they lie. UTF-16 without a byte-order mark would pass, but for its zeros."""
    ends = pa.array([0, len(data)], pa.int64()).buffers()[1]
    try:
        pa.Array.from_buffers(pa.large_string(), 1, [None, ends, pa.py_buffer(data)]).validate(full=True)
    except pa.ArrowInvalid:
        return False
    return b"\0" not in data[:4096]

"""A result in one file, with its network. docs/saved-results.md specifies the format.

What a version of the format means never changes. A later release may add parts that this one passes over; anything
else takes a new version, with a module of its own beside `version1`.
"""

import os
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from gcfm.common.files import whole_file
from gcfm.core.partition import Partition
from gcfm.errors import InputError, OutputError
from gcfm.result import version1, version2
from gcfm.result.archive import Reader, Writer
from gcfm.version import __version__

FORMAT, VERSION = "gcfm-result", 2
_MANIFEST = "gcfm"
_READERS: dict[int, Callable[[Reader], Partition]] = {1: version1.read, 2: version2.read}
# What parsing raises on bytes that were cut, changed or made up.
_DAMAGE = zipfile.BadZipFile, EOFError, LookupError, ValueError, TypeError, ArithmeticError, RuntimeError


def save(result: Partition, path: str | os.PathLike[str]) -> None:
    """See `Result.save`."""
    with whole_file(Path(path)) as file:
        try:
            write(result, file)
        except OutputError as error:
            raise OutputError(f"cannot write {path}: {error}") from None


def write(result: Partition, file: BinaryIO) -> None:
    """Write a result to an open file, in the first version that holds it."""
    with zipfile.ZipFile(file, "w") as packed:
        archive, (version, module) = Writer(packed), (2, version2) if result.by_layer else (1, version1)
        archive.values(_MANIFEST, {"format": FORMAT, "version": version, "written_by": __version__})
        module.write(archive, result)


def open_saved(path: str | os.PathLike[str]) -> Partition:
    """See `gcfm.load`."""
    try:
        with Path(path).open("rb") as file:
            if file.read(4) != b"PK\x03\x04":
                raise InputError(f"{path} is not a saved result; those are written by Result.save or -o NAME.gcfm")
            with zipfile.ZipFile(file) as packed:
                return _read(path, packed, os.fstat(file.fileno()).st_size)
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror or error}") from None
    except _DAMAGE as error:
        reason = {zipfile.BadZipFile: "it was cut short or changed", KeyError: "a part is missing"}.get(type(error))
        raise InputError(f"{path} is damaged: {f'{reason} ({error})' if reason else error}") from None


def _read(path: object, packed: zipfile.ZipFile, size: int) -> Partition:
    archive = Reader(packed, size)
    manifest = archive.values(_MANIFEST, dict) if f"{_MANIFEST}.json" in packed.namelist() else {}
    if manifest.get("format") != FORMAT:
        raise InputError(f"{path} is an archive, but not a saved result")
    if manifest["version"] > VERSION:
        raise InputError(
            f"{path} was saved by gcfm {manifest.get('written_by')} in format {manifest['version']}, and gcfm "
            f"{__version__} reads up to format {VERSION}; upgrade gcfm to open it"
        )
    return _READERS[manifest["version"]](archive)

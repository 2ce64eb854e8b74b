"""Output that is written whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from gcfm.errors import OutputError


def check_writable(path: Path, inputs: Sequence[Path]) -> None:
    """Refuse, before the work starts, a path that cannot be written or that would replace an input."""
    try:
        if path.is_dir():
            raise OutputError(f"cannot write {path}: it is a folder")
        if path.is_file() and any(other.exists() and path.samefile(other) for other in inputs):
            raise OutputError(f"cannot write {path}: it is also an input")
        if path.exists() and not os.access(path, os.W_OK):
            raise OutputError(f"cannot write {path}: it is read-only")
        if not _is_stream(path):
            draft = _draft(path)
            draft.touch(exist_ok=False)
            draft.unlink()
    except OSError as error:
        raise _explained(path, error) from None


@contextmanager
def whole_file(path: Path) -> Iterator[BinaryIO]:
    """Write beside the file, then move into place. A failure leaves any earlier file as it was."""
    try:
        if _is_stream(path):
            with path.open("ab") as file:
                yield file
            return
        draft = _draft(path)
        try:
            with draft.open("xb") as file:
                if path.exists():
                    shutil.copymode(path, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path.resolve())
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise _explained(path, error) from None


def _is_stream(path: Path) -> bool:
    """A pipe, a device or a file that the shell has opened, which must be written to and not replaced."""
    return path.exists() and (not path.is_file() or str(path).startswith(("/dev/std", "/dev/fd/")))


def _draft(path: Path) -> Path:
    return path.resolve().parent / f".gcfm-{secrets.token_hex(8)}.tmp"


def _explained(path: Path, error: OSError) -> OutputError:
    return error if isinstance(error, OutputError) else OutputError(f"cannot write {path}: {error.strerror}")

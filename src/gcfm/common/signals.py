"""Ctrl-C and other signals that arrive while a kernel runs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def plain_signals() -> Iterator[None]:
    """Raise a signal's own exception where numba has wrapped it in a `SystemError`."""
    try:
        yield
    except SystemError as error:
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        raise (cause if isinstance(cause, KeyboardInterrupt | SystemExit) else error) from None

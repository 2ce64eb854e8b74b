"""How a long job says what it is doing, and how it is stopped."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Called with what is being done, and the rough share of the job that is behind (None: as before).
Progress = Callable[[str, float | None], None]
COMPILING = "Compiling kernels, which later runs will reuse"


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

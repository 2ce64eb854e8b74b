"""Compiled kernels, and the one thread budget that they share with PyTorch."""

import sys
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from contextvars import ContextVar
from itertools import pairwise
from threading import Lock
from typing import Any, TypeVar

import numba
import numpy as np
from numba.core import event
from numba.core.caching import FunctionCache
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from gcfm.common.progress import COMPILING, Progress, plain_signals

T = TypeVar("T")

# Handing work to another thread costs about as much as visiting this many edges.
_SMALLEST_SHARE = 15_000
BLOCK_ROWS = 2048

_pool: ContextVar[tuple[ThreadPoolExecutor, int] | None] = ContextVar("pool", default=None)


class _Settings:
    """The process's thread settings. Where budgets overlap, the first saves them and the last restores them."""

    def __init__(self) -> None:
        self.lock, self.users, self.torch_threads = Lock(), 0, 0
        self.blas: Any = None

    def leave(self) -> None:
        with self.lock:
            self.users -= 1
            if self.torch_threads:  # each thread also has a setting of its own
                sys.modules["torch"].set_num_threads(self.torch_threads)
            if not self.users:
                self.blas.restore_original_limits()
                self.torch_threads = 0


_settings = _Settings()


class _Cache(FunctionCache):
    """numba's cache on disk, except that one which is damaged or cannot be written costs only a compilation."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):
            super().save_overload(*arguments)


def kernel(function: Callable[..., T], **options: Any) -> Callable[..., T]:
    """Compile a serial function on its first call. It runs without the GIL and is cached on disk if possible."""
    compiled = numba.njit(nogil=True, error_model="numpy", **options)(function)  # noqa: TID251
    with suppress(RuntimeError):  # no cache directory is writable
        compiled._cache = _Cache(function)  # as `cache=True` does, which offers no way to choose the class
    return compiled


def helper(function: Callable[..., T]) -> Callable[..., T]:
    """A kernel for inner loops. It cannot allocate, and so spares the threads counting references to shared arrays."""
    return kernel(function, _nrt=False)


def on_compile(report: Progress) -> AbstractContextManager[object]:
    """Report whenever a kernel is compiled and not loaded from the cache."""

    class Listener(event.Listener):
        def on_start(self, _: object) -> None:
            report(COMPILING, None)

        def on_end(self, _: object) -> None:
            pass

    return event.install_listener("numba:compile", Listener())


@contextmanager
def thread_budget(threads: int | None) -> Iterator[None]:
    """Let `spread`, `each` and, if it is loaded, PyTorch use this many threads. Their settings are then restored.

    The default is as many as PyTorch uses, or else one per core. BLAS gets one, since `each` shares out the dense work.
    """
    torch = sys.modules.get("torch")
    with ExitStack() as stack:
        with _settings.lock:
            if not _settings.users:
                _settings.blas = threadpool_limits(1, "blas")
            _settings.users += 1
            stack.callback(_settings.leave)
            if torch:
                _settings.torch_threads = _settings.torch_threads or torch.get_num_threads()
                torch.set_num_threads(threads := threads or _settings.torch_threads)
        if not threads:
            from joblib import cpu_count

            threads = cpu_count()
        # In a new thread, asking for PyTorch's setting is what applies it.
        pool = stack.enter_context(ThreadPoolExecutor(threads, initializer=getattr(torch, "get_num_threads", None)))
        stack.callback(_pool.reset, _pool.set((pool, threads)))
        with plain_signals():
            yield


def meanwhile(function: Callable[[], T]) -> Callable[[], T]:
    """Start a function on another thread if the budget has one. Calling the answer waits for its value."""
    pool = _pool.get()
    return pool[0].submit(function).result if pool and pool[1] > 1 else function


def spread(function: Callable[..., T], start: int, stop: int, edges: int | None, *arguments: Any) -> list[T]:
    """Call ``function(low, high, *arguments)`` on consecutive shares of a range that touches `edges` edges.

    None stands for work that is always worth sharing. The shares follow the thread budget, so the outcome must
    not depend on where the range is cut.
    """
    pool = _pool.get()
    shares = min(pool[1], stop - start, stop if edges is None else edges // _SMALLEST_SHARE) if pool else 1
    if pool is None or shares <= 1:
        return [function(start, stop, *arguments)]
    first, *others = pairwise(start + (stop - start) * share // shares for share in range(shares + 1))
    futures = [pool[0].submit(function, *share, *arguments) for share in others]
    return [function(*first, *arguments), *(future.result() for future in futures)]


def each(function: Callable[[slice], T], parts: Sequence[slice]) -> list[T]:
    """The function's value for each block of rows, which the threads take in turn.

    The blocks do not depend on the number of threads, and one thread computes each. So no result does, to the last bit.
    """

    def work(*_: int) -> None:
        for at, part in waiting:
            values[at] = function(part)

    waiting, values = enumerate(parts), dict[int, T]()
    try:
        spread(work, 0, len(parts), None)
    finally:
        deque(waiting, 0)  # so that the other threads stop too after Ctrl-C
    return [values[at] for at in range(len(parts))]


def blocks(n_rows: int, size: int = BLOCK_ROWS) -> list[slice]:
    """Ranges of rows that are short enough to stay in the cache, and for Ctrl-C to be heard between them."""
    return [slice(low, min(low + max(size, 1), n_rows)) for low in range(0, max(n_rows, 1), max(size, 1))]


def pieces(costs: NDArray, most: float = 4e6) -> list[slice]:
    """Consecutive ranges that cost about `most` each. A kernel takes one at a time, so that Ctrl-C is heard."""
    behind = np.cumsum(costs, dtype=np.float64) // most
    return [slice(*ends) for ends in pairwise([0, *(np.flatnonzero(np.diff(behind)) + 1).tolist(), len(costs)])]

"""Worker processes on this machine.

They are loky's: fresh interpreters that never run the user's script again, and that receive classes defined in it or in
a notebook by value. Each has an executor to itself, so that a crash costs one run and no other.
"""

from __future__ import annotations

import itertools
import pickle
import signal
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import BrokenExecutor, CancelledError, Future, wait
from functools import cache
from queue import SimpleQueue
from threading import Event, Thread
from typing import Any, Generic, TypeVar

from joblib import wrap_non_picklable_objects
from joblib.externals.loky import ProcessPoolExecutor, process_executor

from gcfm.runs.executors.outcomes import crashed, failed, outcome

T = TypeVar("T")

# Seconds after which an idle worker leaves, which it only ever is if its parent was killed.
_ABANDONED = 30

_work: Any = None


class LocalWorkers(Generic[T]):
    """Workers that take numbers from one queue. All but the first start only after `patience` seconds.

    With `here`, the first is this process. A worker takes a number only when it is ready, so the job never waits for
    one to start. Work that was lost in a crash is tried once more.
    """

    def __init__(
        self, work: Callable[[int], T], count: int, workers: int, here: Callable[[int], T] | None, patience: float
    ) -> None:
        self._count, self._here = count, here
        self._packed = cache(lambda: pickle.dumps(wrap_non_picklable_objects(work, keep_wrapper=False), 5))
        self._delays = [0.0] * (here is None) + [patience] * (min(workers, count) - 1)
        self._waiting, self._lost_once = deque(range(count)), set[int]()
        # None says that a number is waiting again.
        self._done: SimpleQueue[tuple[int, Future[T]] | None] = SimpleQueue()
        self._over, self._gone, self._failure = Event(), itertools.count(1), crashed()

    def run(self) -> Generator[tuple[int, Future[T]], None, None]:
        threads = [Thread(target=self._serve, args=(delay,), daemon=True) for delay in self._delays]
        try:
            for thread in threads:
                thread.start()
            for _ in range(self._count):
                yield self._next()
        finally:
            self._over.set()
            for thread in filter(Thread.is_alive, threads):
                thread.join()

    def _next(self) -> tuple[int, Future[T]]:
        while True:
            if self._here and self._done.empty() and (number := self._take()) is not None:
                return number, outcome(self._here, number)
            if done := self._done.get():
                return done

    def _take(self) -> int | None:
        try:
            return self._waiting.popleft()
        except IndexError:
            return None

    def _serve(self, delay: float) -> None:
        """Keep one worker busy. If this process can do the work, a worker that fails is not replaced."""
        try:
            while not self._over.wait(delay) and self._waiting:
                pool = ProcessPoolExecutor(1, timeout=_ABANDONED, initializer=_receive, initargs=(self._packed(),))
                try:
                    self._feed(pool)
                finally:
                    pool.shutdown(kill_workers=True)
                if self._here:
                    return
        except CancelledError:
            pass
        except Exception as error:
            self._failure = crashed() if isinstance(error, BrokenExecutor) else failed(error)
        # Only the last to leave gives up on the work that is still waiting.
        if next(self._gone) == len(self._delays):
            while not self._here and (number := self._take()) is not None:
                self._done.put((number, self._failure))

    def _feed(self, pool: ProcessPoolExecutor) -> None:
        """Return when nothing is waiting or the worker has crashed."""
        self._awaited(pool.submit(_unpack)).result()
        while (number := self._take()) is not None:
            submitted = outcome(pool.submit, _call, number)
            future = submitted if submitted.exception() else self._awaited(submitted.result())
            if not isinstance(future.exception(), BrokenExecutor):
                self._done.put((number, future))
                continue
            if number in self._lost_once:
                self._done.put((number, crashed()))
            else:
                self._lost_once.add(number)
                self._waiting.append(number)
                self._done.put(None)
            return

    def _awaited(self, future: Future[Any]) -> Future[Any]:
        while not wait([future], timeout=0.02).done:
            if self._over.is_set():
                raise CancelledError
        return future


def _receive(packed: bytes) -> None:
    global _work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C, and ends its workers
    process_executor._MAX_MEMORY_LEAK_SIZE = float("inf")  # or loky takes loading a method for a leak, and restarts
    _work = cache(lambda: pickle.loads(packed))


def _unpack() -> None:
    _work()


def _call(number: int) -> Any:
    return _work()(number)

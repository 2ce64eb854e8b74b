"""Where several runs on one network take place: in local processes, on a Dask cluster, or on a user's executor."""

from __future__ import annotations

from collections.abc import Callable, Generator
from concurrent.futures import Executor, Future, as_completed
from dataclasses import replace
from numbers import Integral
from typing import Any, TypeVar

from joblib import cpu_count

from gcfm.common.checks import whole_number
from gcfm.compute import memory
from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError
from gcfm.methods import Options
from gcfm.runs.executors import cluster
from gcfm.runs.executors.local import LocalWorkers

T = TypeVar("T")

# Starting a worker and loading a method takes a few seconds, so workers are added only to a job that lasts as long.
_PATIENCE = 3.0
_LIBRARY_BYTES = 600_000_000


def for_each_run(options: Options, executor: Any) -> Options:
    """The options that travel to the workers. The thread setting can sway a baseline, so it must not vary with them."""
    return replace(options, threads=1 if executor is None else options.threads or 1, report=Options().report)


def completed(
    work: Callable[[int], T],
    count: int,
    executor: Any,
    network: Multiplex,
    options: Options,
    here: Callable[[int], T] | None = None,
) -> Generator[tuple[int, Future[T]], None, None]:
    """Call ``work(0)`` to ``work(count - 1)``, and yield each number with its future as soon as that is done.

    Closing the generator cancels what is left. `here` is the same work for this process, if it may take part.
    """
    if executor is None:
        needed = _LIBRARY_BYTES + 2 * memory.needed(network)  # a worker also holds the network, and may run any method
        workers = min(options.threads or cpu_count(), memory.available() // needed)
        return LocalWorkers(work, count, max(workers, 1) if options.device == "cpu" else 1, here, _PATIENCE).run()
    if isinstance(executor, Integral):
        return LocalWorkers(work, count, whole_number("the number of workers", executor, 1), here, 0).run()
    if isinstance(executor, str) or hasattr(executor, "scatter"):
        return cluster.completed(work, count, executor)
    if isinstance(executor, Executor):
        return _submitted(work, count, executor)
    raise InputError(
        f"cannot run on {executor!r}; expected a number of processes, a Dask client or its scheduler's address, or a "
        "concurrent.futures.Executor"
    )


def _submitted(
    work: Callable[[int], T], count: int, executor: Executor
) -> Generator[tuple[int, Future[T]], None, None]:
    numbers = {executor.submit(work, number): number for number in range(count)}
    try:
        for future in as_completed(numbers):
            yield numbers.pop(future), future
    finally:
        for future in numbers:
            future.cancel()

"""A Dask cluster that is already running."""

from __future__ import annotations

from collections.abc import Callable, Generator
from concurrent.futures import Future
from contextlib import ExitStack
from operator import call
from typing import Any, TypeVar

from gcfm.common.optional import require
from gcfm.errors import WorkerError
from gcfm.runs.executors.outcomes import crashed, outcome

T = TypeVar("T")

# Dask repeats the tasks of a worker that dies, but cannot if the last copy of the network died with it.
_SENDINGS = 3


def completed(work: Callable[[int], T], count: int, cluster: Any) -> Generator[tuple[int, Future[T]], None, None]:
    """As `gcfm.runs.executors.completed`, on a client or at an address. The work goes to each worker once."""
    distributed = require("distributed", "running on a Dask cluster")
    left = set(range(count))
    with ExitStack() as stack:
        try:
            client = cluster
            if isinstance(cluster, str):
                client = stack.enter_context(distributed.Client(cluster, set_as_default=False))
        except (OSError, ValueError, RuntimeError) as error:
            raise WorkerError(f"cannot reach a Dask scheduler at {cluster}: {error}") from None
        for _ in range(_SENDINGS):
            try:
                sent = client.scatter([work], broadcast=True, hash=False)[0]
            except (OSError, RuntimeError) as error:
                raise WorkerError(f"cannot send the network to the Dask cluster: {error}") from None
            # A future that is let go is cancelled, and frees its result on the cluster.
            numbers = {client.submit(call, sent, number, pure=False): number for number in sorted(left)}
            for future in distributed.as_completed(list(numbers), loop=client.loop):
                number, done = numbers.pop(future), outcome(future.result)
                if not future.cancelled():
                    left.remove(number)
                    yield number, crashed() if isinstance(done.exception(), distributed.KilledWorker) else done
            if not left:
                return
    for number in left:
        yield number, crashed()

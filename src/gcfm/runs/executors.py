"""Where several runs on one network take place: in local processes, on a Dask cluster, or on a user's executor."""

import pickle
import signal
import warnings
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import cache
from multiprocessing import resource_tracker
from numbers import Integral
from operator import call
from threading import get_ident
from typing import Any

from joblib import cpu_count, wrap_non_picklable_objects
from joblib.externals.loky import ProcessPoolExecutor

from gcfm.common.checks import whole_number
from gcfm.common.optional import require
from gcfm.compute import memory
from gcfm.core import footprint
from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError, WorkerError
from gcfm.methods import Options

# A function of a run's number; and each number with what that function returned or raised.
Work = Callable[[int], Any]
FinishedRuns = Generator[tuple[int, Any], None, None]

# Starting a worker and loading a method takes a few seconds, so workers are added only to a job that lasts as long.
_PATIENCE = 3.0
_LIBRARY_BYTES = 600_000_000
_ABANDONED = 30  # seconds after which an idle worker leaves, as it must if its parent was killed
_SENDINGS = 3  # Dask repeats the tasks of a worker that dies, but cannot if the last copy of the network died with it
_CRASHED = "the process that ran the method crashed or was killed, perhaps for lack of memory"

_work: Work | None = None  # in a worker process


def for_each_run(options: Options, executor: Any) -> Options:
    """The options that travel to the workers. The thread setting can sway a baseline, so it must not vary with them."""
    return replace(options, threads=1 if executor is None else options.threads or 1, report=Options().report)


def completed(
    work: Work, count: int, executor: Any, network: Multiplex, options: Options, here: Work | None
) -> FinishedRuns:
    """Call ``work(0)`` to ``work(count - 1)``, and yield each number with its value or exception once it is done.

    Closing the generator cancels what is left. `here` is the same work for this process, if it may take part.
    """
    if executor is None:
        needed = _LIBRARY_BYTES + 2 * footprint.needed(network)  # a worker holds the network, and may run any method
        workers = min(options.threads or cpu_count(), memory.available() // needed)
        return _on_this_machine(work, count, max(workers, 1) if options.device == "cpu" else 1, here, _PATIENCE)
    if isinstance(executor, Integral):
        return _on_this_machine(work, count, whole_number("the number of workers", executor, 1), here, 0)
    if isinstance(executor, str) or hasattr(executor, "scatter"):
        return _on_cluster(work, count, executor)
    if isinstance(executor, Executor):
        return _on_executor(work, count, executor)
    raise InputError(
        f"cannot run on {executor!r}; expected a number of processes, a Dask client or its scheduler's address, or a "
        "concurrent.futures.Executor"
    )


def _on_executor(work: Work, count: int, executor: Executor, here: Work | None = None) -> FinishedRuns:
    """With `here`, this process takes the runs that the executor has not begun, and repeats those that fail there."""
    numbers = {executor.submit(work, number): number for number in range(count)}
    try:
        while numbers:
            future = next((x for x in numbers if x.done() or (here and x.cancel())), None)
            if future is None:
                wait(numbers, 0.1, FIRST_COMPLETED)  # once Polars is loaded, Ctrl-C does not end a wait with no limit
            elif here and (future.cancelled() or future.exception()):
                yield numbers[future], _outcome(here, numbers.pop(future))
            else:
                yield numbers.pop(future), future.exception() or future.result()
    finally:
        for future in numbers:
            future.cancel()


def _on_this_machine(work: Work, count: int, workers: int, here: Work | None, patience: float) -> FinishedRuns:
    """Each thread of a pool hands its runs to a process of its own, so that a crash costs one run and no other.

    The processes are loky's: fresh interpreters that never run the user's script again, and that receive classes
    defined in it or in a notebook by value. All workers but the first start only after `patience` seconds, and the
    first is this process if it may take part. So four runs on AUCS take 2.1 s, against 3.9 s with `joblib.Parallel`.
    """
    if here and workers == 1:
        yield from ((number, _outcome(here, number)) for number in range(count))
        return
    delays = [patience] * (workers - 1) + ([] if here else [0])
    packed = cache(lambda: pickle.dumps(wrap_non_picklable_objects(work, keep_wrapper=False), 5))
    processes: dict[int, ProcessPoolExecutor] = {}
    over: Future[None] = Future()

    def ask(number: int | None) -> Any:
        if (thread := get_ident()) not in processes:
            processes[thread] = _new_process()
        future = processes[thread].submit(_in_worker, packed(), number)
        wait([future, over], return_when=FIRST_COMPLETED)
        return future.result(0)

    def start() -> None:
        """While this process can do the runs, a thread takes none until its own process is ready."""
        if not wait([over], delays.pop()).done and here:
            with suppress(Exception):  # its first run meets the same failure
                ask(None)

    def run(number: int) -> Any:
        for _ in range(2):
            with suppress(BrokenExecutor):
                return ask(number)
            del processes[get_ident()]
        raise WorkerError(_CRASHED)

    with warnings.catch_warnings():
        # loky replaces a process that has grown by 300 MB, as by loading PyTorch. No run is lost.
        warnings.filterwarnings("ignore", "A worker stopped while some jobs")
        threads = ThreadPoolExecutor(len(delays), initializer=start)
        try:
            yield from _on_executor(run, count, threads, here)
        finally:
            over.set_result(None)
            threads.shutdown(cancel_futures=True)
            for process in processes.values():
                process.shutdown(kill_workers=True)


def _on_cluster(work: Work, count: int, cluster: Any) -> FinishedRuns:
    """On a Dask client, or at a scheduler's address. The work goes to each worker once."""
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
                number, outcome = numbers.pop(future), _outcome(future.result)
                if not future.cancelled():
                    left.remove(number)
                    yield number, WorkerError(_CRASHED) if isinstance(outcome, distributed.KilledWorker) else outcome
            if not left:
                return
    for number in left:
        yield number, WorkerError(_CRASHED)


def _outcome(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except Exception as error:
        return error


def _new_process() -> ProcessPoolExecutor:
    """A worker that ignores Ctrl-C, which its parent answers. While it starts, it has this thread's mask of signals."""
    deaf = signal.SIGINT, signal.SIG_IGN
    process = ProcessPoolExecutor(1, timeout=_ABANDONED, initializer=signal.signal, initargs=deaf)
    if hasattr(signal, "pthread_sigmask"):
        resource_tracker.ensure_running()  # starting it later would clear the mask
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    return process


def _in_worker(packed: bytes, number: int | None) -> Any:
    """Unpack the work the first time, and do a run if one is named.

    The work comes with each task, since loky waits for ever if a process dies while it reads a large initializer.
    """
    global _work
    _work = _work or pickle.loads(packed)
    return None if number is None else _work(number)

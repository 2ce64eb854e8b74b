"""The outcome of one piece of work, wherever it ran."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from gcfm.errors import WorkerError

T = TypeVar("T")


def outcome(function: Callable[..., T], *arguments: Any) -> Future[T]:
    """Call a function now, and keep its value or its exception in a future."""
    future: Future[T] = Future()
    try:
        future.set_result(function(*arguments))
    except Exception as error:
        future.set_exception(error)
    return future


def failed(error: BaseException) -> Future[Any]:
    future: Future[Any] = Future()
    future.set_exception(error)
    return future


def crashed() -> Future[Any]:
    return failed(WorkerError("the process that ran the method crashed or was killed, perhaps for lack of memory"))

"""The command line's progress display."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from gcfm.common.progress import COMPILING, Progress


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A bar on a terminal, which is gone when the work ends. A log only gets word of compilation, once."""
    if not sys.stderr.isatty():
        said: set[str] = set()

        def log(stage: str, done: float | None) -> None:
            if stage == COMPILING and stage not in said:
                said.add(stage)
                print(stage, file=sys.stderr, flush=True)

        yield log
        return

    from rich import console, progress

    columns = progress.BarColumn(), progress.TimeElapsedColumn(), progress.TextColumn("{task.description}")
    with progress.Progress(
        *columns, console=console.Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task("Reading", total=1)
        yield lambda stage, done: bar.update(task, description=stage, completed=done)

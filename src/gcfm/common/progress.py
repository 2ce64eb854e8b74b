"""How a long job says what it is doing."""

from __future__ import annotations

from collections.abc import Callable

# Called with what is being done, and the rough share of the job that is behind (None: as before).
Progress = Callable[[str, float | None], None]
COMPILING = "Compiling kernels, which later runs will reuse"

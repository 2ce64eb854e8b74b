"""Checks of a method's settings, and how much work those left at "auto" allow."""

from __future__ import annotations

from typing import Literal

import numpy as np

from gcfm.common.checks import whole_number
from gcfm.compute import memory
from gcfm.errors import GcfmError

Auto = Literal["auto"]


def affordable(setting: int | Auto, budget: float, cost: float, least: int, most: int) -> int:
    """The setting as given or, for "auto", how often `cost` fits in `budget`, kept between `least` and `most`."""
    return int(np.clip(budget // cost, least, most)) if setting == "auto" else int(setting)


def check_counts(method: object, *names: str) -> None:
    for name in names:
        if getattr(method, name) != "auto":
            whole_number(f'{name}, unless it is "auto",', getattr(method, name), 1)


def check_memory(method: str, numbers: int) -> None:
    """Refuse a run whose dense arrays, of this many numbers in single precision, cannot fit."""
    if (wanted := 4 * numbers) > (room := memory.available()):
        raise GcfmError(
            f"the method {method} needs about {wanted / 2**30:,.1f} GiB of memory here, and {room / 2**30:,.1f} GiB is "
            "free; ask for fewer communities, or use gcfm, genlouvain or mdlpa"
        )

"""Checks of a method's settings, and how much work those left at "auto" allow."""

from __future__ import annotations

from numbers import Real
from typing import Literal

import numpy as np

from gcfm.common.checks import whole_number
from gcfm.errors import InputError

Auto = Literal["auto"]
MOST_NUMBERS = 2**32


def affordable(setting: int | Auto, budget: float, cost: float, least: int, most: int) -> int:
    """The setting as given or, for "auto", how often `cost` fits in `budget`, kept between `least` and `most`."""
    return int(np.clip(budget // cost, least, most)) if setting == "auto" else int(setting)


def check_counts(method: object, *names: str) -> None:
    for name in names:
        if getattr(method, name) != "auto":
            whole_number(f'{name}, unless it is "auto",', getattr(method, name), 1)


def check_amount(name: str, value: object, below: float = np.inf) -> None:
    if isinstance(value, bool) or not isinstance(value, Real) or not 0 <= float(value) < below:
        limit = f" and below {below:g}" if below < np.inf else ""
        raise InputError(f"{name} must be a finite number of at least 0{limit}, not {value!r}")


def check_choice(name: str, value: object, *choices: object) -> None:
    if value not in choices:
        raise InputError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}")


def check_memory(method: str, numbers: int) -> None:
    """Refuse a run whose dense arrays would hold more than `MOST_NUMBERS` numbers in single precision."""
    if numbers > MOST_NUMBERS:
        raise InputError(
            f"the method {method} would need about {numbers / 2**28:,.0f} GiB here, and stops at "
            f"{MOST_NUMBERS // 2**28} GiB; ask for fewer communities, or use gcfm, genlouvain or mdlpa"
        )

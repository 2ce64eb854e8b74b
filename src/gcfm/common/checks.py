"""Checks of the numbers and choices that a user gives."""

from math import inf
from numbers import Integral, Real

from gcfm.errors import InputError


def whole_number(what: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def real_number(what: str, value: object, least: float = 0, most: float = inf, *, below: float = inf) -> float:
    """A finite number from `least`, either up to `most` or up to just under `below`."""
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else inf
    if least <= number <= most and number < below:
        return number
    if most < inf:
        raise InputError(f"{what} must be a number from {least:,} to {most:,}, not {value!r}")
    limit = f" and below {below:,}" if below < inf else ""
    raise InputError(f"{what} must be a finite number of at least {least:,}{limit}, not {value!r}")


def one_of(what: str, value: object, *choices: object) -> None:
    if value not in choices:
        raise InputError(f"{what} must be {' or '.join(map(repr, choices))}, not {value!r}")

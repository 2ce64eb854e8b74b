"""Checks of the numbers and choices that a user gives."""

from __future__ import annotations

from numbers import Integral

from gcfm.errors import InputError


def whole_number(what: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {value!r}")
    return int(value)

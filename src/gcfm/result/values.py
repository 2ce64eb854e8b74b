"""Plain Python values as strict JSON, and back. What JSON lacks becomes an object with one key that starts with $."""

import datetime as dt
import math
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from operator import index
from typing import Any
from uuid import UUID

import numpy as np

from gcfm.errors import OutputError

# tag: (type, to JSON, from JSON). A subclass stands before its base.
_TAGS: dict[str, tuple[type, Callable[[Any], Any], Callable[[Any], Any]]] = {
    "$float": (float, float.__repr__, float),
    "$tuple": (tuple, list, tuple),
    "$frozenset": (frozenset, lambda items: sorted(items, key=repr), frozenset),
    "$dict": (Mapping, lambda items: list(map(list, items.items())), dict),
    "$bytes": (bytes, bytes.hex, bytes.fromhex),
    "$complex": (complex, lambda z: [z.real, z.imag], lambda parts: complex(*parts)),
    "$fraction": (Fraction, lambda x: [x.numerator, x.denominator], lambda parts: Fraction(*map(index, parts))),
    "$decimal": (Decimal, str, Decimal),
    "$uuid": (UUID, str, lambda text: UUID(str(text))),
    "$datetime": (dt.datetime, dt.datetime.isoformat, dt.datetime.fromisoformat),
    "$date": (dt.date, dt.date.isoformat, dt.date.fromisoformat),
    "$time": (dt.time, dt.time.isoformat, dt.time.fromisoformat),
    "$timedelta": (dt.timedelta, lambda x: [x.days, x.seconds, x.microseconds], lambda parts: dt.timedelta(*parts)),
    "$datetime64": (np.datetime64, str, lambda text: np.datetime64(str(text))),
}


def encoded(value: Any) -> Any:
    """The value in JSON's own types. NumPy's numbers and strings become Python's, to which they are equal."""
    if value is None or isinstance(value, str | int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, list):
        return list(map(encoded, value))
    if isinstance(value, Mapping) and all(isinstance(key, str) and not key.startswith("$") for key in value):
        return {key: encoded(item) for key, item in value.items()}
    if isinstance(value, np.generic | np.ndarray) and value.dtype.kind in "biufc" and value.dtype.char not in "gG":
        return encoded(value.tolist())
    # Times from pandas count nanoseconds, which Python's own cannot hold.
    if not getattr(value, "nanosecond", 0) and not getattr(value, "nanoseconds", 0):
        for tag, (kind, convert, _) in _TAGS.items():
            if isinstance(value, kind):
                return {tag: encoded(convert(value))}
    raise OutputError(f"a saved result holds plain values only, and {value!r} is a {type(value).__name__}")


def decoded(items: dict[str, Any]) -> Any:
    """The `object_hook` that undoes `encoded`."""
    tag = next(iter(items), "")
    return _TAGS[tag][2](items[tag]) if tag.startswith("$") else items

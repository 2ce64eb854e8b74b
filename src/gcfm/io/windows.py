"""Cutting a log of timed edges into windows, each of which is a layer."""

import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gcfm.common.text import counted
from gcfm.core.limits import MAX_LAYERS, check_size
from gcfm.core.merging import distinct
from gcfm.errors import InputError
from gcfm.io.names import as_text, distinct_names, key, noted, title_words
from gcfm.io.raw_network import RawNetwork

_DAY, _WEEK = 86_400, 7 * 86_400
_SECONDS = {"millisecond": 1e-3, "second": 1, "minute": 60, "hour": 3600, "day": _DAY, "week": _WEEK}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_SHORT = {
    "ms": "millisecond",
    "s": "second",
    "sec": "second",
    "m": "minute",
    "min": "minute",
    "h": "hour",
    "hr": "hour",
}
_SHORT |= {"d": "day", "w": "week", "mo": "month", "q": "quarter", "y": "year", "yr": "year"}
_PANDAS = {"M": "month", "ME": "month", "MS": "month"}
# From which size a number is a Unix time in each unit. All start in 1973.
_UNIX = {1e17: ("nanoseconds", 1e9), 1e14: ("microseconds", 1e6), 1e11: ("milliseconds", 1e3), 1e8: ("seconds", 1)}
_LATEST = 1e13  # seconds, which is far beyond any calendar
_SHEET_1970 = 25_569  # the number that spreadsheets give the first day of 1970
_MONDAY = 4 * _DAY  # the first one of 1970

_Naming = Callable[[int], str]


class Window(NamedTuple):
    """A length of time. Without a unit, it is in that of the times."""

    length: float
    unit: str = ""

    @classmethod
    def of(cls, given: Any) -> "Window":
        if isinstance(given, timedelta | np.timedelta64):
            given = f"{given.total_seconds() if isinstance(given, timedelta) else given / np.timedelta64(1, 's')}s"
        if found := re.fullmatch(r"\s*(\d*\.?\d+(?:e[+-]?\d+)?)?\s*([A-Za-z]*)\s*", str(given)):
            word, length = found[2].lower(), float(found[1] or 1)
            singular = word.removesuffix("s") if len(word) > 2 else word
            unit = _PANDAS.get(found[2]) or _SHORT.get(singular, singular)
            known = unit in _SECONDS or (unit in _MONTHS and length.is_integer()) or (found[1] and not word)
            if known and 0 < length < (1e9 if unit else math.inf):
                return cls(length, unit)
        raise InputError(
            f"the window is {given!r}; expected a length such as 30s, 15min, 6h, 1d, 2w, 1mo, 1q or 1y, or a number in "
            "the unit of the times"
        )


def cut_into_windows(raw: RawNetwork, window: Window, by_layer: bool) -> None:
    """Make a layer of each window that has a row, in order of time. With `by_layer`, one for each layer in it."""
    if raw.time is None:
        raise InputError(f"{raw.label} has no times to cut into windows; name their column with --time or --columns")
    if not len(raw.time):
        return
    if not by_layer and len(raw.layers) > 1:
        raw.notes += noted("layers added up within each window (--layer names a column to keep apart)", raw.layers)
        arcs = np.array([raw.directed.get(at, -1) for at in range(len(raw.layers))], np.int8)[raw.layer]
        raw.renumber_layers(np.zeros(len(raw.layers), np.int8), raw.layers[:1])
        raw.state_direction(arcs == 1, arcs == 0)
    position, name = _windows(raw, raw.time, window)
    first, last = position.min(), position.max()
    if not max(-first, last) < 2**53:
        raise InputError(f"{raw.label}: the window is too short for times of this size; choose a longer one")
    used, at = distinct((position - first).astype(np.int64))
    if len(used) > MAX_LAYERS:
        raise InputError(
            f"{raw.label}: {len(used):,} windows have edges; the limit is {MAX_LAYERS:,}, so lengthen them"
        )
    names = [name(int(first) + offset) for offset in used.tolist()]
    raw.notes.append(f"times cut into {counted(len(names), 'window')}: {' ... '.join(names[:: len(names) - 1 or 1])}")
    raw.notes += noted("windows with no edge left out", int(last - first) + 1 - len(names))

    own = np.zeros(len(names), int)
    if by_layer:
        n = len(raw.layers)
        ends = [raw.layer] if raw.target_layer is None else [raw.layer, raw.target_layer]
        used, both = distinct(np.concatenate([at * n + layer for layer in ends]))
        check_size(0, len(used), raw.label)
        at, *other = both.reshape(len(ends), -1)
        raw.target_layer, own = other[0] if other else None, used % n
        names = distinct_names([f"{raw.layers[code % n]} {names[code // n]}" for code in used.tolist()])
    else:
        raw.target_layer = None
    raw.directed = {new: raw.directed[old] for new, old in enumerate(own.tolist()) if old in raw.directed}
    raw.layers, raw.layer, raw.time, raw.numbered_layers = names, at, None, False


def _windows(raw: RawNetwork, time: NDArray[np.float64], window: Window) -> tuple[NDArray, _Naming]:
    """The number of each row's window, and a function that names a window by its number."""
    if not window.unit:
        if raw.dated:
            raise InputError(f"{raw.label} has dates, so the window needs a unit, as in {as_text(window.length)}d")
        return _plain_windows(time, window.length)
    words = [_SHORT.get(x, x.removesuffix("s")) for x in title_words(raw.time_title) if len(x) > 1]
    unit = next((word for word in words if word in _SECONDS or word in _MONTHS), "")
    seconds, dated = (time, True) if raw.dated else _as_dates(raw, time, unit)
    if not dated:
        unit = unit or ("year" if window.unit in _MONTHS and 1000 <= time.min() <= time.max() < 3000 else "second")
        sizes = _MONTHS if unit in _MONTHS else _SECONDS
        if window.unit not in sizes:
            raise InputError(f"{raw.label}: the times count {unit}s, which make no {window.unit}s; give another unit")
        raw.notes.append(f"times read as {unit}s (a window without a unit is in that of the times)")
        if unit not in ("second", "millisecond"):
            position, plain = _plain_windows(time, window.length * sizes[window.unit] / sizes[unit])
            return position, plain if unit == "year" else lambda at: f"{unit} {plain(at)}"
        seconds = time * sizes[unit]
    if np.abs([seconds.min(), seconds.max()]).max() > _LATEST:
        raise InputError(f"{raw.label}: the times run from {time.min():g} to {time.max():g}; expected one unit for all")
    if window.unit in _MONTHS:
        return _calendar_windows(seconds, int(window.length) * _MONTHS[window.unit], window.unit)

    length = window.length * _SECONDS[window.unit]
    # Windows are counted from the first midnight, so that each day is cut alike, and weeks from a Monday.
    step, shift = (_WEEK, _MONDAY * dated) if window.unit == "week" else (_DAY, 0)
    origin = (seconds.min() - shift) // step * step + shift
    precision = next((unit for unit, size in (("D", _DAY), ("m", 60), ("s", 1)) if not length % size), "us")

    def name(at: int) -> str:
        start = origin + at * length
        text = str(np.datetime64(round(start * 1e6), "us").astype(f"M8[{precision}]"))
        day, _, clock = text.partition("T")
        return f"{day if dated else f'day {int(start // _DAY) + 1}'} {clock}".strip()

    return _floor(seconds - origin, length), name


def _as_dates(raw: RawNetwork, time: NDArray[np.float64], unit: str) -> tuple[NDArray[np.float64], bool]:
    """Numbers as seconds since 1970, and True, if their size shows them to be dates. `unit` is from their title."""
    usual = abs(np.median(time[:: len(time) // 1000 + 1]))
    for size, (name, per_second) in _UNIX.items():
        if usual >= size and (per_second > 1 or unit != "millisecond"):
            raw.notes.append(f"times read as Unix {name}; windows follow the clock of UTC")
            return time / per_second if per_second > 1 else time, True
    if "date" in key(raw.time_title) and 10_000 <= time.min() <= time.max() < 100_000:
        raw.notes.append("times read as a spreadsheet's dates, which count days")
        return np.round((time - _SHEET_1970) * _DAY), True
    compact = 100 * time + 1 if unit == "month" else time
    if 18000101 <= compact.min() <= compact.max() < 22000101:
        used, at = np.unique(compact, return_inverse=True)
        with suppress(ValueError):
            days = np.array([f"{x[:4]}-{x[4:6]}-{x[6:]}" for x in map(as_text, used.tolist())], "M8[D]")
            raw.notes.append("times read as dates without hyphens")
            return days.astype("M8[s]").astype(np.float64)[at], True
    return time, False


def _calendar_windows(seconds: NDArray[np.float64], n_months: int, unit: str) -> tuple[NDArray, _Naming]:
    days = np.floor(seconds / _DAY).astype(np.int64)
    used, at = distinct(days - (first := days.min()))
    months = (used + first).astype("M8[D]").astype("M8[M]").astype(np.int64) + 12 * 1970

    def name(at: int) -> str:
        year, month = divmod(at * n_months, 12)
        return {"year": f"{year}", "quarter": f"{year}-Q{month // 3 + 1}", "month": f"{year}-{month + 1:02}"}[unit]

    return (months // n_months)[at], name


def _plain_windows(time: NDArray[np.float64], length: float) -> tuple[NDArray, _Naming]:
    """Windows start at the multiples of their length. Those of whole numbers are named by their first and last."""
    whole = float(length).is_integer() and bool((time == np.floor(time)).all())

    def name(at: int) -> str:
        if whole:
            return str(at) if length == 1 else f"{at * int(length)} to {(at + 1) * int(length) - 1}"
        return f"{at * length:.15g} to {(at + 1) * length:.15g}"

    return _floor(time, length), name


def _floor(time: NDArray[np.float64], length: float) -> NDArray[np.float64]:
    """How many whole lengths fit. In binary, 0.3 / 0.1 is just under 3."""
    with np.errstate(over="ignore"):
        return np.floor(time / length if float(length).is_integer() else time / length + 1e-9)

"""Times as people and programs write them: numbers, ISO dates, and the dates, periods and durations of frames."""

import re
from bisect import bisect_left
from collections.abc import Collection
from contextlib import suppress
from datetime import datetime

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gcfm.io.tables.input_table import InputTable

_DATE = re.compile(
    r"\d{4}([-/]\d\d?([-/]\d\d?([T /].*)?)?|-?Q[1-4])|\d\d?[-/. ](\d\d?|[A-Z][a-z]{2})[-/. ]\d{4}([ ,].*)?"
)
# Unix times from 1989 to 2039, in seconds or in units a thousand times finer each; and dates such as 20240131.
_STAMP = re.compile(r"([6-9]\d|1\d\d|2[01]\d)\d{7}(\d{3}){0,3}(\.\d+)?|(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d")
_OFFSET = re.compile(r"(?<=\d)(Z|([+-])(\d\d):?(\d\d)?)$")
# What turns other spellings that start with the year into the one that Arrow reads. A period stands for its start.
_RESPELLINGS = (
    (r"^(\d{4}-.*)/.*", r"\1"),
    (r"^(\d{4})[/.](\d\d?)[/.]", r"\1-\2-"),
    *((rf"^(\d{{4}})-?Q{quarter + 1}$", rf"\1-{3 * quarter + 1:02}") for quarter in range(4)),
    (r"^(\d{4})[-/](\d\d?)$", r"\1-\2-01"),
    (r"^(\d{4})-(\d)-", r"\1-0\2-"),
    (r"^(\d{4}-\d\d)-(\d)\b", r"\1-0\2"),
    (r"([T ])(\d:)", r"\10\2"),
    (r"(:\d\d)[.,](\d{1,6})\d*", r"\1.\2"),
    (r" ?(UTC|GMT)$", "Z"),
    (r" ([+-]\d\d:?\d\d)$", r"\1"),
)
_YEAR_LAST = ("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y")


def are_times(texts: Collection[str]) -> bool:
    """Whether cells are dates or Unix times. One slip among ten must not change what a column means."""
    filled = [text for text in texts if text]
    if not any(_DATE.fullmatch(text) or _STAMP.fullmatch(text) for text in filled[:20]):
        return False
    return sum(bool(_DATE.fullmatch(text) or _STAMP.fullmatch(text)) for text in filled) >= 0.9 * len(filled)


def are_dates(texts: Collection[str]) -> bool:
    """As `are_times`, but without the numbers, which could as well be ids."""
    return are_times(texts) and any(map(_DATE.fullmatch, texts))


def are_years(texts: Collection[str]) -> bool:
    return bool(texts) and all(re.fullmatch(r"(18|19|20)\d\d", text) for text in texts)


def read_times(table: InputTable, at: int) -> tuple[NDArray[np.float64], bool]:
    """A column of times, and whether they are dates. Those are seconds since 1970 on the clock of their own zone."""
    cells = table.cells[at]
    if cells.null_count:
        raise table.fault(pc.index(cells.is_null(), True).as_py(), "the time is empty; expected a number or a date")
    if pa.types.is_duration(cells.type):
        return cells.to_numpy() / np.timedelta64(1, "s"), False
    if pa.types.is_timestamp(cells.type) and cells.type.tz:
        table.notes.append(f"windows follow the clock of the times' zone, {cells.type.tz}")
        return _seconds(pc.local_timestamp(cells)), True
    if pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type):
        return _seconds(cells), True
    if not table.n_rows or table.looks_numeric(at):
        return table.numbers(at, "time").astype(np.float64, copy=False), False
    texts = cells
    if cells.type not in (pa.string(), pa.large_string()) or (found := _parsed(texts)) is None:
        column = table.column(at)
        texts = _year_first(column.values.cast(pa.string()), table)
        for pattern, spelling in _RESPELLINGS:
            texts = pc.replace_substring_regex(texts, pattern, spelling)
        if (found := _parsed(texts := texts.take(column.index))) is None:
            row = bisect_left(range(len(texts)), True, key=lambda row: _parsed(texts[: row + 1]) is None)
            expected = "a number, or a date such as 2024-01-31 or 2024-01-31 09:30"
            expected = expected if _parsed(texts[row : row + 1]) is None else "a time zone in all rows or in none"
            raise table.fault(row, f"the time is {table.row(row)[at][:80]!r}; expected {expected}")
    return _seconds(found) + (_offset(texts, table) if found.type.tz else 0), True


def _year_first(texts: pa.Array, table: InputTable) -> pa.Array:
    """Dates that end in the year, as spreadsheets save them, with the year in front. One reading must fit them all."""
    parts = pc.extract_regex(texts, r"^(?P<day>\w{1,3}\W\w{1,3},?\W\d{4}),?(?P<clock>$| .*)")
    if parts.null_count:
        return texts
    days, readings = parts.field("day").dictionary_encode(), set()
    for form in _YEAR_LAST:
        with suppress(ValueError):
            readings.add(tuple(datetime.strptime(day, form).date().isoformat() for day in days.dictionary.to_pylist()))
    if len(readings) > 1:
        advice = "write dates with the year first, as in 2024-01-31"
        raise table.fault(None, f"in dates such as {texts[0].as_py()!r}, the day or the month may be first; {advice}")
    if not readings:
        return texts
    return pc.binary_join_element_wise(pa.array(readings.pop()).take(days.indices), parts.field("clock"), "")


def _parsed(texts: pa.Array) -> pa.Array | None:
    for zone in None, "UTC":
        try:
            texts[:1].cast(pa.timestamp("us", zone))  # Arrow would otherwise try every row before it gives up.
            return texts.cast(pa.timestamp("us", zone))
        except pa.ArrowInvalid:
            pass
    return None


def _offset(texts: pa.Array, table: InputTable) -> int:
    """The seconds by which all times are ahead of UTC. If they differ in that, UTC is their only common clock."""
    zone = _OFFSET.search(texts[0].as_py())
    if zone and zone[2] and pc.all(pc.ends_with(texts, zone[0])).as_py():
        table.notes.append(f"windows follow the clock of the times' zone, {zone[0]}")
        return int(f"{zone[2]}1") * (3600 * int(zone[3]) + 60 * int(zone[4] or 0))
    table.notes.append("windows follow the clock of UTC")
    return 0


def _seconds(times: pa.Array) -> NDArray[np.float64]:
    return times.cast(pa.timestamp("us"), safe=False).cast(pa.int64()).to_numpy() / 1e6

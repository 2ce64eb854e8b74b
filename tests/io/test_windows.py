"""Logs of timed edges, cut into layers."""

from collections import Counter
from datetime import UTC, datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from networks import named_edges

import gcfm
from gcfm.cli import main

MOMENTS = [datetime(2020, 2, 1, 9, 5), datetime(2020, 1, 31, 23, 59, 59), datetime(2020, 2, 3)]
UNIX = np.array([int(moment.replace(tzinfo=UTC).timestamp()) for moment in MOMENTS])
DAYS = [("2020-01-31", frozenset("bc")), ("2020-02-01", frozenset("ab")), ("2020-02-03", frozenset("cd"))]


def log(times, title="t"):
    return {"source": list("abc")[: len(times)], "target": list("bcd")[: len(times)], title: times}


def spelled(form):
    return [moment.strftime(form) for moment in MOMENTS]


TIMES = {
    "datetimes": pd.Series(MOMENTS),
    "in a zone": pd.Series(MOMENTS).dt.tz_localize("Asia/Tokyo"),
    "dates": [moment.date() for moment in MOMENTS],
    "periods": pd.Series(MOMENTS).dt.to_period("D"),
    "ISO": spelled("%Y-%m-%dT%H:%M:%S"),
    "ISO in a zone": spelled("%Y-%m-%dT%H:%M:%S.%f123-08:00"),
    "ISO in several zones": ["2020-02-01T09:05Z", "2020-02-01T00:59+01:00", "2020-02-02T23:00-01:00"],
    "slashes": ["2020/2/1 9:05", "2020/1/31 23:59", "2020/2/3"],
    "day first": spelled("%d/%m/%Y %H:%M"),
    "month first": spelled("%m/%d/%Y"),
    "month names": spelled("%d %b %Y"),
    "UTC": spelled("%Y-%m-%d %H:%M:%S UTC"),
    "no hyphens": spelled("%Y%m%d"),
    "seconds": UNIX,
    "milliseconds": UNIX * 1000,
    "nanoseconds": UNIX * 10**9,
}


@pytest.mark.parametrize("form", TIMES)
def test_every_form_of_time_gives_the_same_days(tmp_path, form):
    (frame := pd.DataFrame(log(TIMES[form]))).to_csv(tmp_path / "log.csv", index=False)
    for source in frame, tmp_path / "log.csv":
        network = gcfm.read(source, time="t", window="1d")
        assert list(named_edges(network)) == DAYS
        assert "windows with no edge left out: 1" in network.notes


@pytest.mark.parametrize(
    ("times", "window", "names"),
    [
        (log(MOMENTS), "12h", "2020-01-31 12:00, 2020-02-01 00:00, 2020-02-03 00:00"),
        (log(MOMENTS), timedelta(days=2), "2020-01-31, 2020-02-02"),
        (log(MOMENTS), "week", "2020-01-27, 2020-02-03"),
        (log(MOMENTS), "1mo", "2020-01, 2020-02"),
        (log(["2020Q3", "2019Q4"]), "1q", "2019-Q4, 2020-Q3"),
        (log([202012, 202101], "month"), "1y", "2020, 2021"),
        (log([43861.5, 43862], "Date"), "1d", "2020-01-31, 2020-02-01"),
        (log([2021, 2019]), "1y", "2019, 2021"),
        (log([1999, 2004], "year"), "5 years", "1995 to 1999, 2000 to 2004"),
        (log([30, 86_400 * 9 + 7200]), "1h", "day 1 00:00, day 10 02:00"),
        (log(pd.to_timedelta(["26h", "1h"])), "1d", "day 1, day 2"),
        (log([500, 61_000], "time_ms"), "1min", "day 1 00:00, day 1 00:01"),
        (log([10, 2], "day"), "1d", "day 2, day 10"),
        (log([10, 2, -1]), 10, "-10 to -1, 0 to 9, 10 to 19"),
        (log([0.3, 0.29]), "0.1", "0.2 to 0.3, 0.3 to 0.4"),
    ],
)
def test_windows_have_readable_names_in_order(times, window, names):
    assert ", ".join(gcfm.read(times, window=window).layer_names) == names


@given(
    st.lists(st.tuples(st.sampled_from("ab"), st.sampled_from("cd"), st.integers(0, 10**6)), min_size=1),
    st.sampled_from(["15min", "6h", "1D"]),
)
def test_windows_agree_with_pandas(rows, window):
    frame = pd.DataFrame(rows, columns=["source", "target", "time"]).eval("time = time + 1_600_000_000")
    starts = pd.to_datetime(frame["time"], unit="s").dt.floor(window)
    network = gcfm.read(frame, window=window)
    found = {(pd.Timestamp(layer), pair): weight for (layer, pair), weight in named_edges(network).items()}
    assert found == Counter(zip(starts, (frozenset(row[:2]) for row in rows), strict=True))
    assert list(network.layer_names) == sorted(network.layer_names)


def test_without_a_window_all_times_are_one_layer(write, capsys):
    path = write("1300000000 a b\n1300000020 a b\n1300090000 b c\n")
    assert main(["info", str(path), "--columns", "time,source,target"]) == 0
    assert "all times are one layer" in capsys.readouterr().out
    assert named_edges(gcfm.read(path)) == {("edges", frozenset("ab")): 2, ("edges", frozenset("bc")): 1}
    assert main(["info", str(path), "--time", "1", "--window", "1d"]) == 0
    assert "3 nodes, 2 layers, 2 edges" in capsys.readouterr().out


def test_layers_stay_apart_within_windows_only_if_they_are_named():
    columns = log(MOMENTS) | {"channel": ["mail", "phone", "phone"]}
    assert list(named_edges(gcfm.read(columns, window="1d"))) == DAYS
    assert gcfm.read(columns, window="1mo", layer="channel").layer_names == (
        "phone 2020-01",
        "mail 2020-02",
        "phone 2020-02",
    )
    assert gcfm.read(columns, window="1d", layers="phone").layer_names == ("2020-01-31", "2020-02-03")
    assert gcfm.read(columns, window="1d", layers="2020-02-01").n_edges == 1


def test_a_log_in_several_files_is_cut_as_one(write):
    files = [
        write(f"from,to,date\na,b,2020-01-0{day}\n", f"{name}.csv") for name, day in zip("xyz", "412", strict=True)
    ]
    assert named_edges(gcfm.read(files, window="2d")) == {
        ("2020-01-01", frozenset("ab")): 2,
        ("2020-01-03", frozenset("ab")): 1,
    }


@pytest.mark.parametrize(
    ("source", "window", "message"),
    [
        (log(["2020-01-01", "01/02/2020"]), "1d", "row 1: the time is '01/02/2020'; expected a number, or a date"),
        (log(["01/02/2020", "02/02/2020"]), "1d", "the day or the month may be first"),
        (log(["2020-01-01T09:00", "2020-01-01T09:00Z"]), "1d", "row 1: .* a time zone in all rows or in none"),
        (log([MOMENTS[0], None]), "1d", "row 1: the time is empty"),
        (log([[1], [2]]), 1, "row 0: the time is '\\[1"),
        (log(MOMENTS), 7, "needs a unit"),
        (log([1, 2]), "1mo", "count seconds, which make no months"),
        (log([1, 1e300]), 1, "too short"),
        (log([1, 2], "note"), 1, "no times"),
        (log([1, 2]) | {"date": [1, 2]}, 1, "may be in t, date"),
        (np.eye(2), 1, "no times"),
        ({"source": [1] * 10_001, "target": [2] * 10_001, "t": range(10_001)}, 1, "10,001 windows .* limit is 10,000"),
        *((log([1]), window, "expected a length such as") for window in ("soon", 0, -1, "1.5mo", "", True)),
    ],
)
def test_what_cannot_be_cut_is_refused(source, window, message):
    with pytest.raises(gcfm.InputError, match=message):
        gcfm.read(source, window=window)

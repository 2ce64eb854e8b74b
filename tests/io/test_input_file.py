"""Encodings, compression and open files."""

import gzip
import io
import sys

import pytest
from edge_tables import CSV, EDGES
from networks import named_edges

import gcfm
from gcfm.core import limits


def test_a_file_that_unpacks_beyond_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1 << 20)
    with pytest.raises(gcfm.InputError, match="unpacks to more than"):
        gcfm.read(write(gzip.compress(b"a,b\n" * 2_000_000)))


def test_encodings(write):
    assert gcfm.read(write("source,target\nZoë,Müller\n".encode("cp1252"))).nodes == ("Müller", "Zoë")
    assert gcfm.read(write("source,target\n山田,田中\n".encode("shift_jis")), encoding="shift_jis").nodes[0] == "山田"


def test_standard_input_and_open_files(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CSV.encode())))
    assert named_edges(gcfm.read("-")) == named_edges(gcfm.read(io.StringIO(CSV))) == EDGES

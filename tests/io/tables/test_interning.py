"""The numbering of names in large files."""

import numpy as np
import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet
import pytest
from hypothesis import given, strategies as st
from networks import named_edges

import gcfm
from gcfm.io.tables import delimited
from gcfm.io.tables.interning import Interner


@given(st.lists(st.lists(st.text("aé\0", max_size=20), max_size=30), max_size=4))
def test_the_interner_agrees_with_arrow(chunks):
    interner, whole = Interner(1), pa.array([x for chunk in chunks for x in chunk], pa.string())
    for chunk in chunks:
        interner.append(pa.array(["skipped", *chunk])[1:])
    assert interner.encoded().equals(whole.dictionary_encode())


def test_a_large_file_reads_like_a_small_one(write, monkeypatch):
    rows = np.random.default_rng(0).integers(1, [300, 300, 4, 5], (3000, 4))
    body = "".join(f'n{u}, n{v},"l{s}",{w}\n' for u, v, s, w in rows)
    path = write(f"source,target,layer,weight\n{body}# a, b, c, d\n,,,\n{body}")
    small = gcfm.read(path)
    for name, value in ("_LARGE", 0), ("_MANY_ROWS", 0), ("_BLOCK", 1 << 14):
        monkeypatch.setattr(delimited, name, value)
    large = gcfm.read(path)
    assert (large.nodes, large.notes, named_edges(large)) == (small.nodes, small.notes, named_edges(small))
    with pytest.raises(gcfm.InputError, match="line 3002: the weight is 'x'"):
        gcfm.read(write(f"source,target,layer,weight\n{body}a,b,c,x\n"))

"""Kernels, their cache on disk, and the sparse product."""

import subprocess
import sys

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from hypothesis import given, strategies as st

from gcfm.compute.parallel import pieces
from gcfm.compute.sparse import csr_arrays, even_blocks, halved, product

PROGRAM = """
from gcfm.compute.parallel import kernel
@kernel
def twice(x):
    return 2 * x
print(twice(21), len(twice.stats.cache_hits))
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a program with one kernel, and gives its answer and whether it came from the cache."""
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    (tmp_path / "program.py").write_text(PROGRAM)
    return lambda: subprocess.check_output([sys.executable, tmp_path / "program.py"], text=True).split()


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
def test_an_emptied_cache_file_is_compiled_and_written_again(run, tmp_path, suffix):
    assert run() == ["42", "0"]
    next(tmp_path.rglob(f"*.{suffix}")).write_bytes(b"")
    assert [run(), run()] == [["42", "0"], ["42", "1"]]


def test_a_cache_that_cannot_be_written_is_done_without(run, tmp_path):
    run()
    for path in list(tmp_path.rglob("*.nb?")):
        path.unlink()
        path.mkdir()  # which stops the superuser too
    assert run() == ["42", "0"]


@given(st.integers(0, 999))
def test_the_product_is_scipys_and_halving_is_bfloat16(seed):
    rng = np.random.default_rng(seed)
    matrix = sp.random_array((30, 20), density=rng.random(), format="csr", dtype=np.float32, rng=rng)
    dense = rng.standard_normal((20, rng.integers(1, 70)), np.float32)
    for given_, meant in (dense, dense), (halved(dense), torch.from_numpy(dense).bfloat16().float().numpy()):
        found = np.vstack([product(csr_arrays(matrix), given_, part) for part in even_blocks(matrix.indptr)])
        np.testing.assert_allclose(found, matrix @ meant, atol=1e-5)


@given(st.lists(st.integers(0, 30)))
def test_pieces_cover_the_range_and_stay_small(costs):
    parts = list(pieces(np.array(costs), 10))
    assert [cost for part in parts for cost in costs[part]] == costs
    assert all(sum(costs[part][1:]) < 10 for part in parts)

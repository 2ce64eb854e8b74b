import numpy as np
import pytest
import scipy.sparse as sp
from hypothesis import given, strategies as st
from hypothesis.extra.numpy import arrays
from measured import counts, view
from scipy.spatial.distance import pdist
from scipy.stats import zscore
from sklearn.decomposition import PCA

import gcfm
from gcfm.views import preparation
from gcfm.views.preparation import prepare_view, recognise

RNG, GROUPS = np.random.default_rng(0), np.arange(120) % 3
RNA, MEASURED = counts(GROUPS, 400, -1, RNG), view(GROUPS, 12, 5, RNG) * RNG.lognormal(0, 1, 12) + 40
WORDS = RNG.poisson(RNG.lognormal(-3.5, 1, (3, 500))[GROUPS])
KINDS = {
    "genes": (RNA, "counts"),
    "bulk genes": (counts(GROUPS, 400, 4, RNG), "counts"),
    "proteins": (counts(GROUPS, 12, 4, RNG), "proteins"),
    "words": (WORDS, "words"),
    "peaks": (WORDS > 0, "words"),
    "measurements": (MEASURED, "measurements"),
    "ratings": (RNG.integers(1, 6, (120, 20)), "measurements"),
    "logged genes": (np.log1p(RNA / RNA.sum(1, keepdims=True) * 1e4), "prepared"),
    "components": (PCA(8).fit_transform(MEASURED), "prepared"),
    "standard scores": (zscore(MEASURED), "prepared"),
}


def distances(points):
    return pdist(points) / np.sqrt(points.var(0).sum())


@pytest.mark.parametrize("name", KINDS)
def test_a_view_is_known_and_prepared_alike_dense_and_sparse(name):
    matrix, kind = KINDS[name]
    assert recognise(matrix.astype(float)) == kind
    (dense, said), (sparse, also) = prepare_view("x", matrix), prepare_view("x", sp.csr_array(matrix))
    assert said == also
    assert distances(dense.points) == pytest.approx(distances(sparse.points), abs=1e-3)


def test_each_preparation_is_the_usual_one():
    x = counts(GROUPS, 30, 2, np.random.default_rng(1))
    logs, weighted = np.log1p(x), np.log1p(x) * np.log(121 / (x > 0).sum(0))
    usual = {
        "counts": np.log1p(x / x.sum(1, keepdims=True) * np.median(x.sum(1))),
        "proteins": zscore(logs - logs.mean(1, keepdims=True)).clip(-5, 5),
        "words": weighted / np.linalg.norm(weighted, axis=1, keepdims=True),
        "prepared": x,
    }
    for kind, expected in usual.items():
        assert distances(prepare_view("x", x, kind)[0].points) == pytest.approx(distances(expected), abs=5e-3)
    assert distances(prepare_view("x", MEASURED)[0].points) == pytest.approx(distances(zscore(MEASURED)), abs=1e-3)


def test_a_large_view_is_fitted_to_some_samples_and_read_in_blocks(monkeypatch):
    monkeypatch.setattr(preparation, "_FITTED_ON", 60)
    monkeypatch.setattr(preparation, "_VALUES", 100)
    assert distances(prepare_view("x", MEASURED, "prepared")[0].points) == pytest.approx(distances(MEASURED), abs=1e-3)


def test_gaps_are_filled_and_empty_samples_are_missing():
    x = RNA.astype(float)
    x[0], x[1], x[2, 3] = np.nan, 0, np.nan
    before = x.copy()
    found, note = prepare_view("x", x)
    assert found.rows.tolist() == list(range(2, 120))
    assert note.startswith("counts")
    assert note.endswith("1 gap filled with the column's mean")
    assert np.array_equal(x, before, equal_nan=True)


@given(
    arrays(
        float,
        st.tuples(st.integers(1, 9), st.integers(1, 7)),
        elements=st.sampled_from([0, 0, 1, 2, 700, 0.5, -3, 1e-200, 1e-20, 1e25, np.nan]),
    ),
    st.sampled_from([None, "counts", "proteins", "words", "measurements", "prepared"]),
    st.sampled_from([np.asarray, sp.csr_array]),
)
def test_any_matrix_gives_finite_points_or_a_message(matrix, kind, form):
    try:
        points = gcfm.from_views(form(matrix), preparation=kind).views[0].points
    except gcfm.InputError:
        return
    assert points.var(0).sum() == pytest.approx(1, abs=1e-3)

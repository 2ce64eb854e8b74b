"""The eigensolver against a dense one."""

import numpy as np
import pytest
import scipy.sparse as sp
from networks import cliques
from planted import planted

from gcfm.clustering.spectrum import Factor, Symmetric, leading, principal_components


@pytest.mark.parametrize("kind", ["plain", "heavy tails", "repeated", "low rank"])
def test_the_eigensolver_agrees_with_a_dense_one(kind):
    rng, n = np.random.default_rng(0), 700
    a, factors = planted("clear", n=n)[0][0].toarray(), []
    if kind == "heavy tails":
        a = np.triu(a * rng.lognormal(0, 3, a.shape))
        a = (a + a.T) / a.max()
    elif kind == "repeated":
        a = cliques(*[20] * 7, *[4] * 140)
    matrix = Symmetric(n, sp.csr_array(a))
    if kind == "low rank":
        factors = [Factor(np.arange(low, low + 400), rng.random((400, 3), np.float32), 0.5) for low in (0, 300)]
        a, matrix = np.zeros((n, n)), Symmetric(n, factors=factors)
    for factor in factors:
        a[np.ix_(factor.rows, factor.rows)] += 0.5 * factor.columns @ factor.columns.T
    values, vectors = leading(matrix, 12, rng, lambda _: None)
    assert values == pytest.approx(np.linalg.eigvalsh(a)[::-1][:12], abs=1e-4 * values[0])
    assert vectors.T @ vectors == pytest.approx(np.eye(12), abs=1e-3)
    assert np.linalg.norm(a @ vectors - vectors * values, axis=0).max() < 2e-3 * values[0]


@pytest.mark.parametrize("form", [np.asarray, sp.csr_array])
@pytest.mark.parametrize(("columns", "rank"), [(1, 1), (6, 2), (40, 40)])
def test_principal_components_keep_the_leading_variances_and_no_empty_ones(form, columns, rank):
    rng = np.random.default_rng(0)
    x = (rng.random((50, rank)) @ rng.normal(size=(rank, columns))).astype(np.float32)
    expected = np.linalg.eigvalsh(np.atleast_2d(np.cov(x.T, ddof=0)))[::-1][: min(rank, 4)]
    assert principal_components(form(x), 4, rng).var(0) == pytest.approx(expected, rel=1e-3)

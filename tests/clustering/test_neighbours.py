import numpy as np
import pytest
from measured import view
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_t

from gcfm.clustering import neighbours, valleys
from gcfm.clustering.mixture import Mixture
from gcfm.compute.parallel import thread_budget
from gcfm.core.memberships import indicator
from gcfm.core.view_network import PreparedView


def by_sorting(points, k, uncertainty=0):
    distance = cdist(points, points, "sqeuclidean") + uncertainty
    np.fill_diagonal(distance, np.inf)
    return np.argsort(distance, axis=1)[:, :k]


def test_few_points_get_their_exact_neighbours():
    rng = np.random.default_rng(0)
    points, uncertainty = rng.normal(size=(200, 5)), rng.random(200) * (rng.random(200) < 0.5)
    assert (neighbours.nearest_neighbours(points, 6) == by_sorting(points, 6)).all()
    assert (neighbours.nearest_neighbours(points, 6, uncertainty) == by_sorting(points, 6, uncertainty)).all()


def test_a_point_among_equals_is_not_its_own_neighbour():
    near = neighbours.nearest_neighbours(np.repeat(np.eye(3), 30, axis=0), 5)
    rows = np.arange(90)[:, None]
    assert ((near != rows) & (near // 30 == rows // 30)).all()


def test_many_points_get_most_of_their_neighbours_on_any_number_of_threads(monkeypatch):
    monkeypatch.setattr(neighbours, "EXACT_UP_TO", 100)
    monkeypatch.setattr(neighbours, "_CELL", 50)
    points, found = np.random.default_rng(0).normal(size=(2500, 6)), []
    for threads in 1, 3:
        with thread_budget(threads):
            found.append(neighbours.nearest_neighbours(points, 10))
    assert (found[0] == found[1]).all()
    assert 0.9 < (found[0][:, :, None] == by_sorting(points, 10)[:, None]).any(2).mean() < 1


def test_the_graph_weighs_an_edge_by_its_two_ranks():
    points = np.random.default_rng(0).normal(size=(64, 3))
    given = np.zeros((64, 64))
    np.put_along_axis(given, by_sorting(points, 8), np.arange(2, 10) ** -0.5, 1)
    assert neighbours.neighbour_graph(points).toarray() == pytest.approx(np.triu(given + given.T) ** 2, rel=1e-5)


@pytest.mark.parametrize("width", [2, 6, 30])
def test_only_separate_groups_have_a_valley(width):
    rng = np.random.default_rng(width)
    clouds = rng.normal(size=(600, width)), rng.random((600, width)), rng.exponential(size=(600, width))
    assert not any(valleys.has_valley(cloud.astype(np.float32), 4, rng) for cloud in clouds)
    assert valleys.has_valley(view(np.arange(600) % 2, width, 5, rng).astype(np.float32), 4, rng)


def test_the_mixture_judges_a_sample_by_the_means_of_the_others():
    rng, labels, rows = np.random.default_rng(0), np.arange(40) % 3, np.arange(1, 40)
    x = view(labels, 3, 3, rng).astype(np.float32)
    odds = Mixture([PreparedView(rows, x[rows], True)], indicator(labels)).log_odds(np.arange(40))
    means = np.array([x[rows][labels[rows] == c].mean(0) for c in range(3)])
    within = np.cov((x - means[labels])[rows].T, bias=True)
    within = (39 * within + 3 * np.diag(within.diagonal())) / 42

    def slow(i, c):
        others = x[rows[(labels[rows] == c) & (rows != i)]]
        bell = multivariate_t(others.mean(0), within * (1 + 1 / len(others)), df=10)
        return bell.logpdf(x[i]) - bell.logpdf(others.mean(0))

    assert odds[rows] == pytest.approx(np.array([[slow(i, c) for c in range(3)] for i in rows]), abs=1e-3)
    assert not odds[0].any()

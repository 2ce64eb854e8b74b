import numpy as np
import pytest
from measured import counts, view
from sklearn.datasets import make_circles

import gcfm
from gcfm import tuning
from gcfm.report.summary import describe_result

TRUTH = np.arange(480) % 6


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture(scope="module")
def network():
    """Each of the first two views resolves the groups that the other lumps together."""
    rng = np.random.default_rng(1)
    low, high = view(np.minimum(TRUTH, 3), 20, 7, rng), view(np.maximum(TRUTH - 2, 0), 12, 7, rng)
    return gcfm.from_views({"low": low, "high": high, "noise": rng.random((480, 4))})


@pytest.fixture(scope="module")
def result(network):
    return gcfm.detect(network)


def test_a_view_of_noise_gets_no_weight(result):
    assert gcfm.ami(TRUTH, result.labels) > 0.98
    assert result.strength == "clear"
    assert result.layer_weights[2] == 0 < 0.3 < result.layer_weights[:2].min()
    assert result.layer_table()["verdict"] == [gcfm.diagnostics.SUPPORTS] * 2 + [gcfm.diagnostics.NOISE]


def test_the_table_says_which_views_tell_each_cluster_apart(result):
    table = result.view_table()
    assert table["view"][:3] == ["low", "high", "noise"]
    assert (result.sizes == table["samples"].reshape(6, 3).T).all()
    home = [np.bincount(result.labels[c == TRUTH]).argmax() for c in range(6)]
    low, high, noise = table["separation"].reshape(6, 3)[home].T
    assert min(*low[:3], *high[3:]) > 0.9 > 0.4 > max(*low[3:], *high[:3])
    assert noise.max() < 0.05
    assert describe_result(result).endswith("noise   0.000        0.00  none")


def test_a_result_of_a_plain_network_has_no_table_of_views():
    with pytest.raises(gcfm.InputError, match="not made from views"):
        gcfm.detect(gcfm.example_path()).view_table()


def test_a_saved_result_keeps_its_views(result, tmp_path):
    result.save(tmp_path / "views.gcfm")
    loaded = gcfm.load(tmp_path / "views.gcfm")
    assert (loaded.view_table()["separation"] == result.view_table()["separation"]).all()
    assert (gcfm.detect(loaded.network, threads=1).membership != result.membership).nnz == 0


def test_complementary_views_add_up(rng):
    found = gcfm.detect(gcfm.from_views([view(TRUTH // 2, 30, 6, rng), view(TRUTH % 2, 20, 6, rng)]))
    assert found.n_communities == 6
    assert gcfm.ami(TRUTH, found.labels) > 0.95


@pytest.mark.parametrize("k", [None, 5])
def test_a_type_of_ten_samples_survives(rng, k):
    truth = np.repeat(np.arange(5), [700, 250, 100, 20, 10])
    found = gcfm.detect(gcfm.from_views([view(truth, 30, 6, rng), view(truth, 15, 6, rng)]), k)
    assert found.n_communities == 5
    assert sorted(found.communities[4]) == list(range(1070, 1080))


def test_samples_are_grouped_by_what_they_have_and_not_by_what_they_lack(rng):
    views = [np.where((rng.random(480) < 0.3)[:, None], np.nan, view(TRUTH, 12, 6, rng)) for _ in range(3)]
    found, unknown = gcfm.detect(gcfm.from_views(views)), np.isnan(np.hstack(views)).all(1)
    assert unknown.any()
    assert ((found.labels < 0) == unknown).all()
    assert gcfm.ami(TRUTH[~unknown], found.labels[~unknown]) > 0.95


def test_depth_does_not_group_counts(rng):
    found = gcfm.detect(gcfm.from_views([counts(TRUTH // 2, 400, -1, rng), counts(TRUTH % 2, 20, 3, rng)]))
    assert gcfm.ami(TRUTH, found.labels) > 0.95


def test_noise_has_no_clusters_unless_they_are_asked_for(rng):
    noise = gcfm.from_views([rng.normal(size=(200, 4)), rng.random((200, 80))])
    free, forced = gcfm.detect(noise), gcfm.detect(noise, 3)
    assert (free.n_communities, free.strength, forced.n_communities, forced.strength) == (1, "none", 3, "none")


def test_a_gradient_has_only_weak_clusters(rng):
    place = rng.random((400, 1))
    views = [5 * place * rng.normal(size=20) + rng.normal(size=(400, 20)) for _ in range(2)]
    assert gcfm.detect(gcfm.from_views(views)).strength == "weak"


def test_clusters_need_not_be_round():
    points, ring = make_circles(600, noise=0.04, factor=0.4, random_state=0)
    assert gcfm.ami(ring, gcfm.detect(gcfm.from_views(points)).labels) == pytest.approx(1)


def test_the_options_hold(network):
    assert gcfm.detect(network, 9, min_size=20).sizes[8:].tolist() >= [20]
    assert gcfm.detect(network, min_size=100).sizes.min() >= 100
    assert gcfm.detect(network, resolution=8).n_communities > 6
    labels = gcfm.detect(network, fixed={0: "a", 1: "a", 2: "b", 8: "c"}).labels
    assert labels[0] == labels[1]
    assert len({labels[0], labels[2], labels[8]}) == 3
    with pytest.raises(gcfm.InputError, match="one more view"):
        gcfm.detect(network, features=np.eye(6)[TRUTH])


def test_views_can_be_left_out(network):
    weighted, chosen = gcfm.detect(network, layer_weights=[1, 0, 0]), gcfm.detect(gcfm.read(network, layers="high"))
    assert weighted.layer_weights.tolist() == [1, 0, 0]
    assert gcfm.ami(np.minimum(TRUTH, 3), weighted.labels) > 0.95
    assert gcfm.ami(np.maximum(TRUTH - 2, 0), chosen.labels) > 0.95
    assert [note.split(":")[0] for note in chosen.network.notes] == ["view high"]


@pytest.mark.parametrize(("n", "width"), [(3, 1), (4, 60), (7, 2), (12, 500)])
def test_a_handful_of_samples_will_do(rng, n, width):
    network = gcfm.from_views([rng.normal(size=(n, width)), np.arange(n) % 2])
    assert (gcfm.detect(network).labels >= 0).all()
    assert gcfm.detect(network, 2).n_communities == 2


def test_many_samples_are_read_in_groups(network, monkeypatch):
    monkeypatch.setattr(tuning, "MOST_LINKS", 100)
    assert gcfm.ami(TRUTH, gcfm.detect(network).labels) > 0.98


def test_the_other_modes_read_the_neighbour_graphs(network):
    graphs = gcfm.read(network, layers=["low", "high"])
    found, plain = (gcfm.detect(x, mode="per-layer") for x in (graphs, graphs.without_views()))
    assert (found.layer_labels == plain.layer_labels).all()

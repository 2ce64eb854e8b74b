import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from ablation import from_the_truth
from hypothesis import given, settings, strategies as st
from networks import cliques, from_pairs, groups, small_multiplexes
from planted import REGIMES, Planter, planted, random_layers
from threadpoolctl import threadpool_info

import gcfm
from gcfm.compute import memory


@pytest.mark.parametrize("regime", REGIMES)
def test_planted_communities_are_found_and_confidence_is_calibrated(regime):
    layers, truth = planted(regime, seed=7)
    runs = [gcfm.detect(layers, seed=seed) for seed in range(3)]
    result = sorted(runs, key=lambda run: gcfm.ami(truth, run.labels))[1]
    placed = result.labels >= 0
    assert gcfm.ami(truth, result.labels) > gcfm.ami(truth, from_the_truth(gcfm.read(layers), truth)) - 0.03 > 0.3
    assert np.count_nonzero(result.sizes > 4) == pytest.approx(REGIMES[regime][0], rel=0.1)
    assert result.confidence[placed].mean() == pytest.approx(gcfm.purity(truth, result.labels), abs=0.05)


@pytest.mark.parametrize(("regime", "good"), [("noise layers", 2), ("contrary layer", 3)])
def test_bad_layers_get_no_weight(regime, good):
    assert gcfm.detect(planted(regime)[0]).layer_weights[good:].sum() < 0.05


def test_one_good_layer_is_found_among_much_noise():
    p = Planter(1500, 8, seed=0)
    result = gcfm.detect([p.layer(10, 0.45), *(p.layer(8, 1) for _ in range(12))])
    assert gcfm.ami(p.truth, result.labels) > 0.6


def test_communities_that_live_in_different_layers_stay_apart():
    p = Planter(1500, 8, seed=0)
    layers = [p.layer(14, 0.3, present=(p.truth % 2 == side) | p.some(0.03)) for side in (0, 1)]
    assert gcfm.detect(layers).n_communities == 8


def test_a_complete_network_is_split_by_its_weights():
    rng = np.random.default_rng(1)
    truth = rng.integers(0, 8, 320)
    series = [0.7 * rng.normal(size=(8, 40))[truth] + rng.normal(size=(320, 40)) for _ in range(2)]
    assert gcfm.ami(truth, gcfm.detect([np.abs(np.corrcoef(x)) for x in series]).labels) > 0.9


def test_given_weights_choose_between_layers_that_disagree():
    p = Planter(300, 3, seed=0)
    other = p.other(3)
    network = gcfm.read({"a": p.layer(20, 0.1), "b": p.layer(20, 0.1, other)})
    first, second = gcfm.detect(network, layer_weights=[1, 0]), gcfm.detect(network, layer_weights={"a": 0.05})
    assert gcfm.ami(p.truth, first.labels) > 0.95 < gcfm.ami(other, second.labels)
    assert first.layer_weights.tolist() == [1, 0]


@pytest.mark.parametrize("n", [60, 300, 2000])
@pytest.mark.parametrize("kind", ["plain", "copies", "heavy weights"])
def test_random_networks_have_no_structure(n, kind):
    layers = random_layers(n, seed=n)
    if kind == "copies":
        layers = layers[1:2] * 4
    if kind == "heavy weights":
        layers = [sp.triu(layer) * (1 + np.random.default_rng(0).pareto(0.7, (n, n))) for layer in layers]
    result = gcfm.detect(layers)
    assert (result.has_structure, result.n_communities) == (False, 1)
    assert result.verdict.startswith("No community structure")


PATH = from_pairs(10, [(i, i + 1) for i in range(9)])
PLAIN = {
    "two nodes": (cliques(2), None, [0, 0]),
    "one clique": (cliques(6), None, [0] * 6),
    "two triangles": (cliques(3, 3), None, [0, 0, 0, 1, 1, 1]),
    "unequal cliques": (cliques(3, 20, 2, 1), None, [1] * 3 + [0] * 20 + [2, 2, -1]),
    "barbell": (cliques(3, 3) + from_pairs(6, [(2, 3)]), None, [0, 0, 0, 1, 1, 1]),
    "ring of cliques": (
        cliques(*[5] * 30) + from_pairs(150, [(i, (i + 6) % 150) for i in range(0, 150, 5)]),
        None,
        np.arange(150) // 5,
    ),
    "star": (from_pairs(9, [(0, i) for i in range(1, 9)]), None, [0] * 9),
    "path": (PATH, None, [0] * 10),
    "k = 1": (cliques(4, 4), 1, [0] * 8),
    "k = n": (PATH, 10, range(10)),
    "k = the cliques": (cliques(30, 30, 3), 3, [0] * 30 + [1] * 30 + [2] * 3),
}


@pytest.mark.parametrize("case", PLAIN)
def test_plain_cases_come_out_plainly(case):
    matrix, k, expected = PLAIN[case]
    assert gcfm.detect([matrix], k).labels.tolist() == list(expected)


def test_a_path_is_cut_once():
    assert np.count_nonzero(np.diff(gcfm.detect(PATH, 2).labels)) == 1


@settings(max_examples=120)
@given(small_multiplexes(), st.one_of(st.none(), st.floats(0, 1)), st.integers(0, 9))
def test_any_small_network_gets_a_valid_result(layers, share, seed):
    network = gcfm.read(layers)
    linked = ~network.isolated
    k = None if share is None else 1 + round(share * (linked.sum() - 1))
    result = gcfm.detect(network, k, seed=seed)
    membership = result.membership.toarray()
    assert k in (None, result.n_communities)
    assert (result.labels >= 0).tolist() == linked.tolist()
    assert result.sizes.min() > 0
    assert (np.diff(result.sizes) <= 0).all()
    np.testing.assert_allclose(membership.sum(1), linked)
    np.testing.assert_array_equal(membership.argmax(1)[linked], result.labels[linked])
    np.testing.assert_array_equal(membership.max(1), result.confidence)
    assert np.isfinite(result.embedding).all()
    assert result.layer_weights.sum() == pytest.approx(1)
    assert k or result.has_structure == (result.n_communities > 1)


def test_order_direction_of_rows_layer_names_and_units_do_not_matter(write):
    rng = np.random.default_rng(0)
    layers = [sp.triu(layer).tocoo() for layer in planted("faint", n=900, k=6)[0]]
    rows = [
        (a, b, s, int(rng.integers(1, 30))) for s, m in enumerate(layers) for a, b in zip(m.row, m.col, strict=True)
    ]
    unit = [1e-9, 0.37, 60, 1e12]
    changed = [(b, a, "dacb"[s], w * unit[s]) for a, b, s, w in (rows[at] for at in rng.permutation(len(rows)))]
    first, second = (
        gcfm.detect(write("source,target,layer,weight\n" + "".join(f"n{a},n{b},{s},{w}\n" for a, b, s, w in table)))
        for table in (rows, changed)
    )
    assert first.n_communities > 1
    assert groups(first) == groups(second)
    np.testing.assert_array_equal(first.confidence, second.confidence)


def test_the_number_of_threads_does_not_matter():
    network = gcfm.read(planted("clear", n=30_000, k=20)[0])
    one, three = (gcfm.detect(network, threads=threads) for threads in (1, 3))
    np.testing.assert_array_equal(one.labels, three.labels)


def test_global_state_is_left_alone():
    def state():
        legacy = np.random.get_state()  # noqa: NPY002
        return torch.get_num_threads(), torch.get_rng_state().tolist(), legacy[1].tolist(), legacy[2], random.getstate()

    before = state()
    with torch.no_grad():
        gcfm.detect(gcfm.example_path(), threads=before[0] + 1)
    assert state() == before


def test_progress_only_moves_forward():
    shares = []
    gcfm.detect(gcfm.example_path(), progress=lambda _, done: done is None or shares.append(done))
    assert len(shares) > 3
    assert shares == sorted(shares)


def test_the_frame_has_the_users_names():
    frame = gcfm.detect(gcfm.example_path()).to_frame().set_index("node")
    assert list(frame) == ["community", "confidence"]
    assert frame.community["Ada"] == frame.community["Chloé"] != frame.community["Zoë"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_communities": 7}, "7 communities from 6 nodes with edges"),
        ({"n_communities": 0}, "at least 1"),
        ({"n_communities": 2.5}, "whole number"),
        ({"seed": -1}, "seed"),
        ({"threads": 0}, "threads"),
        ({"layer_weights": [1, 1]}, "2 layer weights for 1 layer"),
        ({"layer_weights": [0]}, "weight zero"),
        ({"layer_weights": [np.nan]}, "finite"),
        ({"layer_weights": {"work": 1}}, "no layer 'work'"),
        ({"method": "louvain"}, "unknown method"),
        ({"device": "abacus"}, "unknown device"),
        ({"device": "cuda:99"}, "not available"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(gcfm.InputError, match=message):
        gcfm.detect(cliques(3, 3, 1), **options)


def test_a_network_without_edges_is_refused():
    with pytest.raises(gcfm.InputError, match="no edges"):
        gcfm.detect([np.eye(3)])


def test_a_job_that_cannot_fit_is_refused_with_the_estimate(monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 1000)
    with pytest.raises(gcfm.GcfmError, match=r"661 edges need about [1-9][\d.]+ KiB of memory.*width=16"):
        gcfm.detect(gcfm.example_path())


def test_overlapping_calls_restore_the_thread_settings():
    def settings():
        with ThreadPoolExecutor(1) as fresh:
            return fresh.submit(torch.get_num_threads).result(), [x["num_threads"] for x in threadpool_info()]

    def detect(method):
        return gcfm.detect(gcfm.example_path(), 4, method=method, threads=3).labels.tolist()

    serial, before = [detect("gcfm"), detect("pmm")], settings()
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(detect, ["gcfm", "pmm"] * 4)) == serial * 4
    assert settings() == before

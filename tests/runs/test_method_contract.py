"""What every method promises, whatever it does inside."""

import dataclasses
import json
import pickle
import random
from contextlib import suppress

import numpy as np
import pytest
import torch
from hypothesis import given, settings, strategies as st
from networks import cliques, small_multiplexes
from threadpoolctl import threadpool_info

import gcfm
from gcfm.methods import METHODS, OPTIONAL
from gcfm.runs.single_run import resolve

TRUTH = np.repeat([0, 1, 2], [12, 10, 8])


@pytest.fixture(scope="module", params=METHODS)
def method(request):
    """Each method with its defaults, but for fewer epochs and narrower widths, on which no promise depends."""
    chosen = resolve(request.param)
    brief = {"epochs": 5, "pretraining_epochs": 5, "widths": (16, 16, 16, 10)}
    return dataclasses.replace(chosen, **{name: value for name, value in brief.items() if hasattr(chosen, name)})


def three_groups(n_layers=3, keep=0.8):
    rng = np.random.default_rng(0)
    halves = [np.triu(rng.random((30, 30)) < keep * (cliques(12, 10, 8) + 0.02), 1) * 1.0 for _ in range(n_layers)]
    return [half + half.T for half in halves]


def thread_settings():
    return torch.get_num_threads(), [pool["num_threads"] for pool in threadpool_info()]


def detect(layers, method, k=3, **options):
    """The result, checked. Only a method that needs it is told the number of communities."""
    return checked(gcfm.detect(layers, k if method.needs_k else None, method=method, **options), method)


def checked(result, method):
    network, labels, membership = result.network, result.labels, result.membership.toarray()
    placed = labels >= 0
    assert labels.shape == (network.n_nodes,)
    assert result.feature_weight is None or 0 <= result.feature_weight <= 1
    if result.settings["features"] is None and result.settings["layer_weights"] is None:
        assert (placed == ~network.isolated).all()
    assert (labels[~placed] == -1).all()
    assert len(result.sizes) == result.n_communities
    assert result.sizes.min() > 0
    assert (np.diff(result.sizes) <= 0).all()

    assert (membership >= 0).all()
    assert membership.sum(1) == pytest.approx(placed * 1.0)
    assert (membership.argmax(1) == labels)[placed].all()
    assert result.confidence == pytest.approx(membership.max(1))

    lengths = np.linalg.norm(result.embedding, axis=1)
    assert lengths.shape == labels.shape
    assert np.isclose(lengths, lengths > 0, atol=1e-4).all()
    assert not lengths[~placed].any()

    assert (result.layer_weights >= 0).all()
    assert result.layer_weights.sum() == pytest.approx(1)
    if result.settings["layer_weights"] is None:
        assert not result.layer_weights[[layer.n_edges == 0 for layer in network.layers]].any()
    assert result.modularity == pytest.approx(gcfm.modularity(network, labels))
    assert np.isfinite(result.layer_modularity).all()
    assert all(np.isfinite(values).all() for values in result.losses.values())
    assert result.has_structure in (True, False, None)
    assert result.verdict.endswith(".")
    assert result.method == method.name
    json.dumps(dict(result.settings), allow_nan=False)
    return result


def test_it_is_a_frozen_dataclass_of_keyword_settings(method):
    assert type(resolve(method.name)) is type(method)
    assert method.accepts <= set(OPTIONAL)
    assert all(field.kw_only for field in dataclasses.fields(method))
    assert pickle.loads(pickle.dumps(method)) == method
    with pytest.raises(dataclasses.FrozenInstanceError):
        setattr(method, dataclasses.fields(method)[0].name, None)


@settings(max_examples=25)
@given(layers=small_multiplexes(), data=st.data())
def test_any_small_network_gives_a_valid_result(method, layers, data):
    before, network = [layer.copy() for layer in layers], gcfm.read(layers)
    linked = int((~network.isolated).sum())
    counts = st.sampled_from([1, linked]) | st.integers(1, linked)
    k, seed = data.draw(counts if method.needs_k else st.none() | counts), data.draw(st.integers(0, 2**40))
    result = checked(gcfm.detect(layers, k, method=method, seed=seed), method)
    assert k in (None, result.n_communities)
    assert result.seed == seed
    assert all((a == b).all() for a, b in zip(layers, before, strict=True))


def test_the_defaults_find_plain_groups_beside_an_empty_layer_and_a_lone_node(method):
    layers = [np.pad(layer, (0, 1)) for layer in (np.zeros((30, 30)), *three_groups())]
    assert detect(layers, resolve(method.name)).labels.tolist() == [*TRUTH, -1]


def test_a_method_that_needs_the_number_of_communities_says_so(method):
    if method.needs_k:
        with pytest.raises(gcfm.InputError, match=f"{method.name} needs the number of communities"):
            gcfm.detect(three_groups(), method=method)
    else:
        assert gcfm.detect(three_groups(), method=method).n_communities == 3


def test_the_seed_alone_decides_and_nothing_global_changes(method):
    def state():
        generators = random.getstate(), np.random.get_state()[1].tolist(), torch.get_rng_state().tolist()  # noqa: NPY002
        return generators, thread_settings()

    layers = three_groups(keep=0.2)
    first = detect(layers, method, seed=3)
    torch.rand(1), random.random(), np.random.rand()  # noqa: NPY002
    before = state()
    second = detect(layers, method, seed=3)
    assert state() == before
    assert (first.membership != second.membership).nnz == 0
    assert (first.embedding == second.embedding).all()


@pytest.mark.parametrize("unit", [2.0**-900, 2.0**900])
def test_the_unit_of_the_weights_is_of_no_account(method, unit):
    layers = [layer * np.add.outer(np.arange(30), np.arange(30)) for layer in three_groups()]
    assert (detect([layer * unit for layer in layers], method).labels == detect(layers, method).labels).all()


def test_weights_that_span_every_scale(method):
    scale = np.geomspace(1e-100, 1e100, 30)
    first, second, third = three_groups()
    detect([first * np.outer(scale, scale), second * 1e-300, third * 1e300], method)


def test_hundreds_of_thin_layers(method):
    assert detect(three_groups(200, keep=0.01), method).labels.min() == 0


def test_negative_edges_are_refused_or_never_taken_for_friendship(method):
    layers = [*three_groups(), *[-(1 - cliques(12, 10, 8) - np.eye(30))] * 2]
    try:
        labels = detect(layers, resolve(method.name)).labels
    except gcfm.InputError as error:
        refusal = str(error)
    else:
        assert (labels == TRUTH).all()
        return
    assert "negative" in refusal


def test_a_layer_of_weight_zero_is_left_out(method):
    layers = [*three_groups(), np.roll(cliques(15, 15), (6, 6), (0, 1))]
    if "layer_weights" in method.accepts:
        result = detect(layers, method, layer_weights=[2, 1, 1, 0])
        assert result.layer_weights == pytest.approx([0.5, 0.25, 0.25, 0])
        assert (result.labels == detect(layers[:3], method, layer_weights=[2, 1, 1]).labels).all()
    else:
        with pytest.raises(gcfm.InputError, match="cannot use layer_weights"):
            detect(layers, method, layer_weights=[2, 1, 1, 0])


def test_attributes_are_used_or_refused(method):
    layers, features = three_groups(), np.random.default_rng(0).normal(np.eye(3)[TRUTH], 0.1)
    before = features.copy()
    if "features" in method.accepts:
        own, plain = detect(layers, method, features=features), detect(layers, method)
        assert not np.array_equal(own.embedding, plain.embedding)
        assert (features == before).all()
    else:
        with pytest.raises(gcfm.InputError, match="cannot use features"):
            detect(layers, method, features=features)


def test_progress_is_reported_and_can_stop_the_run(method):
    shares = []
    detect(three_groups(), method, progress=lambda _, done: done is None or shares.append(done))
    assert len(shares) > 2
    assert 0 <= min(shares) < max(shares) <= 1

    def interrupt(_, done):
        if done:
            raise KeyboardInterrupt

    before, finished = thread_settings(), False
    with suppress(KeyboardInterrupt):
        finished = bool(detect(three_groups(), method, progress=interrupt, threads=before[0] + 1))
    assert not finished
    assert thread_settings() == before

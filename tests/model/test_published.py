"""GCFM as published: its equations against dense versions, its training, and its settings."""

import numpy as np
import pytest
import scipy.sparse as sp
import torch
from hypothesis import given, settings
from networks import cliques, small_multiplexes
from planted import planted

import gcfm
from gcfm.baselines.layer_matrices import Layers
from gcfm.io.given_labels import read_labels
from gcfm.methods import Options
from gcfm.model import GraphConvAutoEncoder, MultiscaleFusion, PublishedGCFM, SelfTraining
from gcfm.model.published import full_batch as module
from gcfm.model.published.full_batch import Training
from gcfm.model.published.stack import Stack

NARROW = 32, 64, 128, 10
GROUPS = np.repeat([0, 1, 2], [12, 10, 8])


def training_on(layers, widths):
    network, rng = gcfm.read(layers), np.random.default_rng(0)
    stack = Stack(Layers.of(network, Options()))
    x = rng.standard_normal((len(stack.node), 5), np.float32)
    return Training(stack, x, widths, 0.001, rng, torch.device("cpu")), x


@settings(max_examples=15)
@given(small_multiplexes())
def test_the_embedding_and_its_gradient_follow_the_papers_equations(layers):
    layers = [(layer + layer.T > 0) * 1.0 for layer in layers]
    training, x = training_on(layers, (6, 9, 7, 3))
    network, stack, placed = training.network, training.stack, sum(layers).any(0)
    assert (type(network.autoencoder), type(network.fusion)) == (GraphConvAutoEncoder, MultiscaleFusion)
    for step in network.fusion.steps:
        step.bias.data += 0.1

    sums, weights = [0] * 4, list(network.autoencoder.encoder.weights)
    for s, index in enumerate(stack.index):
        a = torch.tensor(layers[index][placed][:, placed] + np.eye(placed.sum())).float()
        p, h = a / (a.sum(1)[:, None] * a.sum(0)).sqrt(), torch.zeros(len(a), 5)
        h[stack.node[stack.layer == s]] = torch.tensor(x[stack.layer == s])
        for t, w in enumerate(weights[s :: len(stack.index)]):
            h = (p @ h @ w).relu() if t < 3 else p @ h @ w
            sums[t] = sums[t] + h
    z = sums[0]
    for step, total in zip(network.fusion.steps, sums[1:], strict=True):
        z = (z @ step.mixing + step.bias).relu() + total

    ours, dense = network(training.batch), torch.nn.functional.normalize(z)
    torch.testing.assert_close(ours, dense, atol=1e-4, rtol=0)
    gradients = (torch.autograd.grad(z[:, 0].sum(), weights) for z in (ours, dense))
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=1e-3)


def test_the_assignment_and_the_target_are_the_papers():
    z, centres = torch.tensor(np.random.default_rng(0).normal(size=(23, 4))).float().split(20)
    head = SelfTraining(centres, torch.ones(3), freedom=1, precision=1)
    q = 1 / (1 + torch.cdist(z, centres) ** 2)
    q = q / q.sum(1, keepdim=True)
    p = q**2 / q.sum(0)
    p = p / p.sum(1, keepdim=True)
    torch.testing.assert_close(head(z).exp(), q)
    torch.testing.assert_close(head.squared_target(z), p)
    torch.testing.assert_close(head.loss(z, p), (p * (p / q).log()).sum(1).mean())


def test_edges_are_drawn_from_their_own_layer_in_both_directions():
    layers = [cliques(3, 4), np.pad(cliques(2), (5, 0))]
    stack = Stack(Layers.of(gcfm.read(layers), Options()))
    ends = np.reshape(stack.draw(500, np.random.default_rng(0)), (2, 2, 500))
    for s, source, target in zip(stack.index, *ends, strict=True):
        assert set(zip(source, target, strict=True)) == set(zip(*layers[s].nonzero(), strict=True))


def test_the_kl_loss_alone_reaches_the_encoders_the_fusion_and_the_centres():
    def parameters(kl_weight):
        training = training_on([cliques(12, 10, 8)] * 2, (8, 8, 4))[0]
        training.pretrain()
        training.set_centres(training.embed(), GROUPS)
        training.self_train(kl_weight)
        return dict(training.network.named_parameters()) | {"centres": training.head.shift}

    without, with_it = parameters(0), parameters(1)
    assert [name for name in without if torch.equal(without[name], with_it[name]) and "decoder" not in name] == []


def test_it_finds_planted_communities_and_its_decoder_can_deny_an_edge():
    layers, truth = planted("clear", n=600, k=5)
    result = gcfm.detect(layers, 5, method=PublishedGCFM(widths=NARROW))
    assert gcfm.ami(truth, result.labels) > 0.75
    losses = result.losses["reconstruction"]
    assert losses[-1] < 0.8 * losses[0]
    assert (result.embedding @ result.embedding.T).min() < -0.2
    # The centres have not been left behind: nearly every node is nearest to the mean of its own community.
    means = np.array([result.embedding[result.labels == c].mean(0) for c in range(5)])
    assert np.mean(np.linalg.norm(result.embedding[:, None] - means, axis=2).argmin(1) == result.labels) > 0.98


@pytest.mark.parametrize("their_inputs", [False, True])
def test_the_authors_sample_is_recovered_exactly(data, their_inputs):
    folder = data / "gcfm_mlfr200_mu035"
    network = gcfm.read(folder / "edges.csv")
    method = PublishedGCFM(pretraining_epochs=10, epochs=5)
    if their_inputs:
        rows = [int(node) - 1 for node in network.nodes]
        given = [np.loadtxt(folder / f"init_embedding_{name}.txt")[rows] for name in network.layer_names]
        method = PublishedGCFM(widths=NARROW, encodings=given)
    result = gcfm.detect(network, 3, method=method)
    assert gcfm.nmi(read_labels(folder / "labels.csv", network.nodes)[0], result.labels) == 1
    assert result.settings["widths"] == list(NARROW if their_inputs else (512, 1024, 2048, 10))


def test_given_encodings_reach_their_own_layer_and_node():
    layers = [np.pad(layer, (1, 0)) for layer in (cliques(12, 10, 8), np.zeros((30, 30)), np.pad(cliques(9), (0, 21)))]
    x = np.random.default_rng(0).normal(size=(3, 31, 4))

    def embedding(encodings):
        method = PublishedGCFM(widths=(8, 4), pretraining_epochs=1, epochs=0, encodings=encodings)
        return gcfm.detect(layers, 3, method=method).embedding

    unused = x.copy()
    unused[1] = unused[:, 0] = unused[2, 10:] = 9
    assert np.array_equal(embedding(list(x)), embedding(unused))
    assert not np.allclose(embedding(x), embedding(x[[2, 1, 0]]))
    assert np.array_equal(embedding(x[0]), embedding([x[0]] * 3))


@pytest.mark.parametrize("kind", [np.array, sp.csr_array])
def test_a_node_with_attributes_and_no_edge_is_placed_by_them(kind):
    truth = np.append(GROUPS, [0, 1, 2])
    result = gcfm.detect([np.pad(cliques(12, 10, 8), (0, 3))], 3, kind(np.eye(3)[truth]), PublishedGCFM(widths=NARROW))
    assert result.labels.tolist() == truth.tolist()


def test_the_kl_loss_of_a_large_job_is_taken_over_a_sample(monkeypatch):
    sizes, loss = [], SelfTraining.loss
    monkeypatch.setattr(module, "_MOST_CELLS", 45)
    monkeypatch.setattr(SelfTraining, "loss", lambda head, z, p: sizes.append(p.numel()) or loss(head, z, p))
    assert (gcfm.detect(cliques(12, 10, 8), 3, method=PublishedGCFM(widths=NARROW, epochs=5)).labels == GROUPS).all()
    assert sizes == [45] * 5


@pytest.mark.parametrize(
    ("nodes", "layers", "depth", "widths"),
    [
        (1000, 4, "auto", [512, 1024, 2048, 10]),
        (5000, 4, "auto", [128, 256, 512, 10]),
        (200, 300, "auto", [64, 128, 256, 10]),
        (20, 1, 6, [64, 128, 256, 256, 256, 10]),
        (20, 1, 1, [10]),
    ],
)
def test_the_widths_follow_the_size_and_are_stated(nodes, layers, depth, widths):
    ring = sp.eye_array(nodes, k=1)
    method = PublishedGCFM(depth=depth, pretraining_epochs=0, epochs=0, encodings=np.eye(nodes, 3), restarts=1)
    result = gcfm.detect([ring] * layers, 2, method=method)
    assert (result.settings["depth"], result.settings["widths"]) == (len(widths), widths)
    assert (", ".join(map(str, widths)) in result.verdict) == (widths[0] not in (512, 10))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"depth": 0}, "depth"),
        ({"widths": 64}, "list with the width of each scale"),
        ({"widths": "wide"}, "list with the width of each scale"),
        ({"widths": (8, 0)}, "at least 1"),
        ({"widths": (8, 4), "depth": 3}, "2 widths for a depth of 3"),
        ({"widths": (10**5, 10**5)}, "GiB"),
        ({"rate": -1}, "rate"),
        ({"rate": 1e30}, "training stopped"),
        ({"rate": 1e30, "pretraining_epochs": 1}, "training stopped"),
        ({"epochs": 1.5}, "epochs"),
        ({"encodings": np.ones((29, 4))}, r"shape \(29, 4\); expected a matrix of finite numbers with 30 rows"),
        ({"encodings": [np.ones((30, 4)), np.ones((30, 5))]}, "cannot use the initial encodings"),
        ({"encodings": np.full((30, 4), 1e300)}, "not finite"),
        ({"encodings": np.zeros((30, 4))}, "all zero"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(gcfm.GcfmError, match=message):
        gcfm.detect([cliques(12, 10, 8)] * 2, 3, method=PublishedGCFM(**settings))

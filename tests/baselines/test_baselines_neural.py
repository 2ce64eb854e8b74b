"""DMGI and HDMI against their equations, written out densely."""

import numpy as np
import pandas as pd
import pytest
import scipy.sparse as sp
import torch
from planted import planted, random_layers
from torch.nn.functional import binary_cross_entropy_with_logits

import gcfm
from gcfm.baselines import DMGI, HDMI
from gcfm.baselines.constant import Constant
from gcfm.baselines.layer_matrices import Layers
from gcfm.baselines.layer_views import Views
from gcfm.methods import Options

CPU, N = torch.device("cpu"), 80


class Dense:
    """A model with random parameters on two wide layers and a thin one, and its input as dense matrices."""

    def __init__(self, method):
        rng, matrices = np.random.default_rng(0), [a.toarray() for a in planted("clear", n=N, k=2)[0][:3]]
        matrices[2][12:] = matrices[2][:, 12:] = 0
        x = (rng.random((N, 9)) * (rng.random((N, 9)) < 0.15)).astype(np.float32)
        layers = Layers.of(gcfm.read(matrices), Options())
        views = Views(layers, sp.csr_array(x), 3.0, CPU)
        self.model, self.x = method.model(views, 5, rng), torch.tensor(x)
        with torch.no_grad():
            for parameter in self.model.parameters():
                parameter.copy_(torch.tensor(rng.normal(0, 0.7, tuple(parameter.shape))))
        self.model.rng = np.random.default_rng(1)
        self.shuffle, self.shuffles = drawn = views.shuffles(rng)
        views.shuffles = lambda _: drawn
        self.nodes = [np.arange(N), np.arange(N), layers.slices[2].nodes]
        looped = [a[np.ix_(at, at)] + 3 * np.eye(len(at)) for a, at in zip(matrices, self.nodes, strict=True)]
        self.p = [torch.tensor(a / np.sqrt(np.outer(a.sum(0), a.sum(0)))).float() for a in looped]

    def encodings(self, bias=(0, 0, 0)):
        """For the true input and then the shuffled one, each layer's H."""
        return [
            [
                (
                    self.p[s] @ self.x[at][self.shuffles[s] if shuffled else ...] @ self.model.encoders[s] + bias[s]
                ).relu()
                for s, at in enumerate(self.nodes)
            ]
            for shuffled in (False, True)
        ]

    def fused(self, encodings, score):
        everywhere, scores = torch.zeros(3, N, 5), torch.full((3, N), -torch.inf)
        for s, h in enumerate(encodings):
            everywhere[s, self.nodes[s]], scores[s, self.nodes[s]] = h, score(s, h)
        return (scores.softmax(0)[..., None] * everywhere).sum(0)

    def check(self, loss):
        found, parameters = self.model(), list(self.model.parameters())
        torch.testing.assert_close(found.loss, loss)
        for fast, slow in zip(*(torch.autograd.grad(value, parameters) for value in (found.loss, loss)), strict=True):
            assert slow.any()
            torch.testing.assert_close(fast, slow, atol=1e-4, rtol=1e-3)
        return found


def cross_entropy(true, false):
    return binary_cross_entropy_with_logits(torch.cat([true, false]), 1.0 * (torch.arange(2 * len(true)) < len(true)))


@pytest.mark.parametrize("attention", [False, True])
def test_the_loss_and_gradient_of_dmgi(attention):
    dense = Dense(DMGI(dropout=0, attention=attention, consensus=0.1))
    m, sides = dense.model, dense.encodings()
    g, shuffled = (
        dense.fused(side, lambda s, h: h @ m.queries[s] + m.query_bias[s] if attention else 0) for side in sides
    )
    loss = 0.1 * ((m.z - g).square().sum() - (m.z - shuffled).square().sum())
    for pair in zip(*sides, strict=True):
        loss = loss + cross_entropy(*(h @ m.critic @ pair[0].mean(0).sigmoid() + m.critic_bias for h in pair))
    assert (dense.check(loss).layer_weights is not None) == attention


def test_the_loss_and_gradient_of_hdmi():
    dense = Dense(HDMI(layer_terms=(1, 2, 3), fusion_terms=(4, 5, 6)))
    m = dense.model

    def judged(c, h, shuffled, x, order):
        s = h.mean(0).sigmoid()

        def z(rows):
            of_summary = (s @ c.of_summary + c.hidden_bias[1]).sigmoid().expand(len(rows), -1)
            both = torch.cat([(rows @ c.of_attributes + c.hidden_bias[0]).sigmoid(), of_summary], 1)
            return (both @ c.mix.flatten(0, 1) + c.hidden_bias[2]).sigmoid()

        terms = (
            [side @ c.extrinsic @ s for side in (h, shuffled)],
            [(x @ c.intrinsic @ side.T).diagonal() for side in (h, shuffled)],
            [(h @ c.joint @ z(rows).T).diagonal() for rows in (x, x[order])],
        )
        return sum(c.terms[t] * cross_entropy(*(logit + c.bias[t] for logit in terms[t])) for t in range(3))

    true, shuffled = sides = dense.encodings(m.encoder_bias)
    g = [
        dense.fused(side, lambda s, h: (h @ m.keys[s] @ m.queries[s] + m.query_bias[s]).tanh()[:, 0]) for side in sides
    ]
    loss = judged(m.fusion_critic, *g, dense.x, dense.shuffle)
    for s, at in enumerate(dense.nodes):
        loss = loss + judged(m.layer_critic, true[s], shuffled[s], dense.x[at], dense.shuffles[s])
    torch.testing.assert_close(dense.check(loss).embedding, g[0])


@pytest.mark.parametrize("density", [0.05, 0.9])
def test_dropout_keeps_the_mean_and_the_gradient_sees_the_same_entries(density):
    rng = np.random.default_rng(0)
    matrix = (rng.random((300, 200)) < density).astype(np.float32)
    block = torch.eye(200, requires_grad=True)
    dropped = Constant(sp.csr_array(matrix), CPU).dropped(0.75, rng) @ block
    assert dropped.unique().tolist() == [0, 4]
    assert dropped.sum().item() == pytest.approx(matrix.sum(), rel=0.1)
    upstream = torch.tensor(rng.random((300, 200), np.float32))
    torch.testing.assert_close(torch.autograd.grad(dropped, block, upstream)[0], dropped.T @ upstream)


@pytest.mark.parametrize("kind", [DMGI, HDMI])
def test_structure_alone_is_enough_and_training_lowers_the_loss(kind):
    layers, truth = planted("clear", n=400, k=4)
    with torch.no_grad():
        result = gcfm.detect(layers, 4, method=kind(width=32, epochs=50))
    assert gcfm.ami(truth, result.labels) > 0.85
    assert result.losses["training"][-1] < 0.95 * result.losses["training"][0]


@pytest.mark.parametrize("kind", [DMGI, HDMI])
def test_attributes_place_a_node_that_has_no_edges(kind):
    layers, truth = planted("clear", n=200, k=2)
    layers = [np.pad(layer.toarray(), (0, 3)) for layer in layers]
    words = sp.csr_array(np.pad(np.vstack([np.eye(2)[truth], [[1, 0], [0, 1], [0, 0]]]).repeat(2, 1), [(0, 0), (0, 6)]))
    labels = gcfm.detect(layers, 2, words, kind(width=16, epochs=60)).labels
    assert labels[-3:].tolist() == [labels[truth.argmin()], labels[truth.argmax()], -1]
    assert labels[-3] != labels[-2]


@pytest.mark.parametrize("kind", [DMGI, HDMI])
def test_a_table_of_categories_and_measurements_is_used_whatever_its_units(kind):
    noise, truth = random_layers(200, seed=0), np.arange(200) % 2
    table = pd.DataFrame({"node": range(200), "side": np.array(["a", "b"])[truth], "income": 1e9 * (5 + truth)})
    assert gcfm.ami(truth, gcfm.detect(noise, 2, table, kind(width=16, epochs=60, self_loop=50)).labels) > 0.8


def test_training_stops_when_the_loss_no_longer_falls():
    losses = gcfm.detect(gcfm.example_path(), 4, method=DMGI(rate=0, patience=3)).losses["training"]
    assert len(losses) == np.argmin(losses) + 4


def test_a_loss_that_overflows_is_an_error():
    with pytest.raises(gcfm.GcfmError, match="the loss is"):
        gcfm.detect(gcfm.example_path(), 4, method=DMGI(rate=1e30))


@pytest.mark.parametrize(
    ("kind", "bad"),
    [(DMGI, {"dropout": 1}), (DMGI, {"epochs": 0}), (HDMI, {"rate": "fast"}), (HDMI, {"layer_terms": 1})],
)
def test_a_bad_setting_is_named(kind, bad):
    with pytest.raises(gcfm.InputError, match=next(iter(bad))):
        kind(**bad)


def test_an_unknown_device_is_refused():
    with pytest.raises(gcfm.InputError, match="unknown device"):
        gcfm.detect(gcfm.example_path(), 4, method="hdmi", device="abacus")

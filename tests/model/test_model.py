"""The three parts train, and the answer depends on them."""

import numpy as np
import pytest
import torch
from ablation import NoEncoder, NoFusion, without_self_training
from hypothesis import given
from networks import by_edges, packed, small_multiplexes
from planted import planted

import gcfm
from gcfm.blockmodel.edges import prepare
from gcfm.core.memberships import indicator
from gcfm.model import GCFM, Consensus, SelfTraining
from gcfm.model.autoencoder import Convolutions
from gcfm.model.learner import Learner


@pytest.fixture(scope="module")
def clear():
    layers, truth = planted("clear", n=800, k=5)
    return gcfm.read(layers), truth


def learner_for(network, model):
    return Learner(model, prepare(network, None)[0], np.random.default_rng(0), torch.device("cpu"))


def test_pretraining_moves_every_parameter_and_lowers_the_loss():
    learner = learner_for(gcfm.read(planted("complementary layers")[0]), GCFM())
    learner.pretrain()
    assert [name for name, p in learner.network.named_parameters() if not p.any()] == []
    losses = learner.losses["reconstruction"]
    assert np.mean(losses[-5:]) < np.mean(losses[:3]) - 0.03


def test_self_training_reaches_all_three_parts(clear):
    network, truth = clear
    heads = []

    class Kept(SelfTraining):
        def __init__(self, *arguments):
            super().__init__(*arguments)
            heads.append(self)

    learner = learner_for(network, GCFM(pretraining_steps=0, self_training=Kept))
    communities, q = learner.self_train(indicator(truth))
    parameters = [*learner.network.named_parameters(), *heads[0].named_parameters()]
    assert [name for name, p in parameters if not p.any() and "decoder" not in name] == []
    losses = learner.losses["self-training"]
    assert losses[-1] < 0.7 * losses[0]
    assert np.mean(communities[q(np.arange(len(truth))).argmax(1)] == truth) > 0.97


def test_the_embedding_needs_both_the_encoders_and_the_fusion():
    layers, truth = planted("many thin layers")

    def separation(model):
        result = gcfm.detect(layers, method=model)
        means = indicator(truth).T @ result.embedding
        return gcfm.ami(truth, (result.embedding @ (means / np.linalg.norm(means, axis=1)[:, None]).T).argmax(1))

    whole = separation(GCFM())
    assert separation(GCFM(autoencoder=NoEncoder)) < whole / 2 > separation(GCFM(fusion=NoFusion))


def test_self_training_improves_on_the_embedding():
    layers, truth = planted("faint")
    network = gcfm.read(layers)
    assert gcfm.ami(truth, gcfm.detect(network).labels) > gcfm.ami(truth, without_self_training(network, 10, 0)) + 0.05


@pytest.fixture(scope="module")
def nearby():
    points = np.random.default_rng(0).random((300, 2))
    return np.linalg.norm(points[:, None] - points, axis=2) < 0.12


def test_the_rule_that_weighs_the_readings_can_be_replaced(nearby):
    class Finest(Consensus):
        def merit(self):
            return -100.0 * np.arange(len(self.readings))

    assert gcfm.detect(nearby, method=GCFM(consensus=Finest)).n_communities > gcfm.detect(nearby).n_communities


def test_the_network_is_pretrained_only_where_the_block_model_does_not_fit(clear, nearby):
    assert gcfm.detect(clear[0]).losses["reconstruction"] == []
    assert len(gcfm.detect(nearby).losses["reconstruction"]) == GCFM().pretraining_steps


def test_the_soft_assignment_has_a_say_where_votes_are_not_independent(nearby):
    class Contrary(SelfTraining):
        def forward(self, z):
            return (10 * super().forward(z).roll(1, 1)).log_softmax(1)

    usual, contrary = (
        gcfm.detect(nearby, method=GCFM(self_training_steps=0, self_training=c)) for c in (SelfTraining, Contrary)
    )
    assert not np.array_equal(usual.confidence, contrary.confidence)


@pytest.mark.parametrize("settings", [{"depth": 1}, {"depth": 4}, {"width": 8}])
def test_other_sizes_work(clear, settings):
    assert gcfm.ami(clear[1], gcfm.detect(clear[0], method=GCFM(**settings)).labels) > 0.9


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_agrees_with_the_cpu(clear):
    assert gcfm.ami(gcfm.detect(clear[0]).labels, gcfm.detect(clear[0], device="cuda").labels) > 0.95


@given(small_multiplexes())
def test_convolutions_are_powers_of_each_layers_operator(layers):
    graph, dense = packed(gcfm.read(layers))
    x = np.random.default_rng(0).standard_normal((graph.n_nodes, 3), np.float32)
    nodes = np.arange(graph.n_nodes)[::-2]
    batch = Convolutions(graph, x, by_edges(*[1] * graph.n_layers), 3, torch.device("cpu"))[nodes]
    assert len(batch.node) == np.count_nonzero(dense.sum(2)[:, nodes])
    for row, (node, s) in enumerate(zip(batch.node, batch.layer, strict=True)):
        degree = dense[s].sum(1)
        step = dense[s] / (degree + degree[degree > 0].mean())[:, None]
        for t, rows in enumerate(batch.scales, 1):
            np.testing.assert_allclose(rows[row], (np.linalg.matrix_power(step, t) @ x)[nodes[node]], atol=0.02)

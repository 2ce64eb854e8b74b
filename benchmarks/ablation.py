"""The default model with parts switched off, built from the public modules."""

from __future__ import annotations

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

import gcfm
from gcfm import tuning
from gcfm.blockmodel.edges import prepare
from gcfm.blockmodel.graph import Graph
from gcfm.blockmodel.sampler import Sampler
from gcfm.clustering import k_means
from gcfm.clustering.groups import compact
from gcfm.core.memberships import likeliest
from gcfm.model import GCFM, GraphConvAutoEncoder, MultiscaleFusion
from gcfm.model.autoencoder import Batch
from gcfm.model.learner import Learner


class NoEncoder(GraphConvAutoEncoder):
    """Scrambles the convolved encodings, so that they say nothing about the edges."""

    def forward(self, batch: Batch) -> list[Tensor]:
        return [torch.sin(1e4 * rows) for rows in batch.scales]


class NoFusion(MultiscaleFusion):
    """Passes on one scale of one layer: the last, which has the most edges."""

    def __init__(self, n_layers: int, width: int, depth: int) -> None:
        super().__init__(n_layers, width, depth)
        self.last = n_layers - 1

    def forward(self, batch: Batch, encodings: list[Tensor]) -> Tensor:
        kept = encodings[0] * (batch.layer == self.last)[:, None]
        return torch.nn.functional.normalize(
            kept.new_zeros(batch.n_nodes, kept.shape[1]).index_add(0, batch.node, kept)
        )


VARIANTS = {
    "whole": GCFM(),
    "no auto-encoders": GCFM(autoencoder=NoEncoder),
    "no fusion": GCFM(fusion=NoFusion),
    "no gradient steps": GCFM(pretraining_steps=0, self_training_steps=0),
}


def from_the_truth(network: gcfm.Multiplex, truth: NDArray) -> NDArray:
    """The block model alone, started at the true labels: about the best that any search could find."""
    edges, nodes, _ = prepare(network, None)
    sampler = Sampler(
        Graph(edges), np.ones((2, edges.n_layers)), np.zeros(edges.n_layers, bool), np.random.default_rng(0)
    )
    labels = np.full(network.n_nodes, -1)
    labels[nodes] = likeliest(sampler.draw(compact(truth[nodes]), tuning.FINAL_EFFORT).membership)
    return labels


def without_self_training(network: gcfm.Multiplex, k: int, seed: int) -> NDArray:
    """k-means on the pre-trained embedding. Nothing is left that could choose k, so it is given."""
    edges, nodes, _ = prepare(network, None)
    learner = Learner(GCFM(), edges, np.random.default_rng(seed), torch.device("cpu"))
    learner.pretrain()
    labels = np.full(network.n_nodes, -1)
    labels[nodes] = k_means.bisecting(learner.z, k)
    return labels

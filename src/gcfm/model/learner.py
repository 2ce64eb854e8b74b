"""The neural network at work on one multiplex network."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
import scipy.sparse as sp
import torch

from gcfm.common.progress import Progress
from gcfm.compute.parallel import meanwhile
from gcfm.model import centres
from gcfm.model.autoencoder import Convolutions
from gcfm.model.encoding import encode, hide
from gcfm.model.graph import Edges, Graph
from gcfm.model.network import Network

if TYPE_CHECKING:
    from gcfm.model.estimator import GCFM


class Learner:
    """Encodes and pre-trains on creation, and self-trains on request.

    Attributes
    ----------
    z
        The current embedding of all nodes, from the whole graph.
    losses
        The loss at each step of each phase.
    """

    def __init__(
        self, model: GCFM, edges: Edges, rng: np.random.Generator, device: torch.device, report: Progress
    ) -> None:
        self.model, self.rng = model, rng
        whole = meanwhile(lambda: Graph(edges).completed())
        seen_edges, hidden = hide(edges, rng)
        seen = Graph(seen_edges)
        self.encoding = encode(seen, hidden, model.width, rng, device)
        x, weights = self.encoding.x, self.encoding.layer_weights

        report("Training the auto-encoders", 0.25)
        shape = edges.n_layers, x.shape[1], model.depth
        self.network = Network(model.autoencoder(*shape), model.fusion(*shape)).to(device, x.dtype)
        friendly = hidden[hidden.sign[hidden.layer] > 0]
        losses = self.network.pretrain(
            Convolutions(seen, x, weights, model.depth), friendly, model.pretraining_steps, rng
        )
        self.losses = {"reconstruction": losses, "self-training": []}

        del seen, seen_edges
        self.graph = whole()
        self.convolved = Convolutions(self.graph, x, weights, model.depth)
        self.z = self.network.embed(self.convolved)

    def self_train(self, target: sp.csr_array) -> None:
        """Put a centre in each community of the target, train all three parts toward it, and embed anew."""
        size = self.convolved.tensor(np.maximum(target.sum(0), 1e-3)).float()
        self.head = self.model.self_training(centres.means(self.z, target), size)
        steps = self.model.self_training_steps
        self.losses["self-training"] += self.network.self_train(self.convolved, self.head, target, steps, self.rng)
        self.z = self.network.embed(self.convolved)

"""The neural network at work on one multiplex network."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.sparse as sp
import torch
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.edges import Edges
from gcfm.blockmodel.encoding import Encoding, encode
from gcfm.blockmodel.graph import Graph
from gcfm.clustering import k_means
from gcfm.compute.parallel import meanwhile
from gcfm.model.autoencoder import Convolutions, GraphConvAutoEncoder
from gcfm.model.fusion import MultiscaleFusion
from gcfm.model.self_training import SelfTraining
from gcfm.model.training import Network


@dataclass(frozen=True, kw_only=True)
class Architecture:
    """The settings of the neural network, which `GCFM` describes."""

    width: int = 64
    depth: int = 2
    pretraining_steps: int = 40
    self_training_steps: int = 12
    autoencoder: type[GraphConvAutoEncoder] = GraphConvAutoEncoder
    fusion: type[MultiscaleFusion] = MultiscaleFusion
    self_training: type[SelfTraining] = SelfTraining


class Learner:
    """Encodes the edges on creation, unless an `encoding` is given, and trains on request.

    Attributes
    ----------
    z
        The current embedding of all nodes, from the whole graph.
    losses
        The loss at each step of each phase.
    """

    def __init__(
        self,
        model: Architecture,
        edges: Edges,
        rng: np.random.Generator,
        device: torch.device,
        relevant: NDArray[np.bool_] | None = None,
        encoding: Encoding | None = None,
    ) -> None:
        self.model, self.rng, self.device = model, rng, device
        whole = meanwhile(lambda: Graph(edges).completed())
        self.encoding = encoding or encode(edges, model.width, rng, relevant)
        x, weights, self.graph = self.encoding.x, self.encoding.layer_weights, whole()

        # The geometric mean of the learned weights and of those that give each layer the same total. By the first alone
        # a dense layer drowns the sparse ones, and by the second alone noise counts too much.
        self.fused_weights = weights / weights.sum(0) * np.sqrt(weights.max(0) / (1 + self.graph.mean_degree))
        self.convolved = Convolutions(self.graph, x, weights, model.depth, device)
        shape = edges.n_layers, x.shape[1], model.depth
        self.network = Network(model.autoencoder(*shape), model.fusion(*shape)).to(device, torch.float32)
        self.losses: dict[str, list[float]] = {"reconstruction": [], "self-training": []}
        self.z = self.network.embed(self.convolved)

    @cached_property
    def values(self) -> NDArray[np.float32]:
        """Each edge's weight in the sum of the layers. Its score raises or lowers it, but leaves it its sign."""
        edges, weights = self.graph.edges, self.fused_weights.astype(np.float32)
        plain, sign = edges.count * weights.sum(0)[edges.layer], edges.sign.astype(np.float32)[edges.layer]
        return sign * np.maximum(plain + sign * edges.score * weights[1][edges.layer], plain / 10)

    def pretrain(self) -> None:
        """Train the auto-encoders and the fusion to reconstruct the positive edges, and embed anew."""
        edges, value, steps = self.graph.edges, self.values.clip(0), self.model.pretraining_steps
        if steps and value.any():
            # An edge between hubs is drawn less often, or they would take up all the training.
            degree = np.bincount(edges.source, value, edges.n_nodes) + np.bincount(edges.target, value, edges.n_nodes)
            odds = value / np.sqrt(degree[edges.source] * degree[edges.target] + 1e-300)
            drawn = edges[self.rng.choice(len(edges), steps * tuning.BATCH, p=odds / odds.sum())]
            self.losses["reconstruction"] = self.network.pretrain(self.convolved, drawn, steps)
            self.z = self.network.embed(self.convolved)

    def self_train(self, target: sp.csr_array) -> tuple[NDArray[np.intp], Callable[[NDArray], NDArray]]:
        """Train all three parts toward a target, and embed anew. Returns the communities in q, and log q by node.

        Only the largest communities get a centre, so that the cost does not grow with the number of small ones.
        """
        size = np.maximum(target.sum(0), 1e-3)
        large = np.argsort(-size, kind="stable")[: tuning.MOST_CENTRES]
        target = target[:, large]
        tensor = self.convolved.tensor
        head = self.model.self_training(tensor(k_means.means(self.z, target)), tensor(size[large]).float())
        steps = self.model.self_training_steps
        self.losses["self-training"] += self.network.self_train(self.convolved, head, target, steps, self.rng)
        self.z = self.network.embed(self.convolved)
        return large, torch.no_grad()(lambda nodes: head(tensor(self.z[nodes])).cpu().numpy())

"""The neural network that the three parts make up, and the default model's two phases of training."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from gcfm.compute import rows
from gcfm.compute.optimiser import Adam
from gcfm.model import tuning
from gcfm.model.autoencoder import Batch, Convolutions, Examples, GraphConvAutoEncoder
from gcfm.model.fusion import MultiscaleFusion
from gcfm.model.graph import Edges
from gcfm.model.self_training import SelfTraining


class Network(nn.Module):
    """The auto-encoders followed by the fusion network: convolved encodings in, one embedding per node out."""

    def __init__(self, autoencoder: GraphConvAutoEncoder, fusion: MultiscaleFusion) -> None:
        super().__init__()
        self.autoencoder, self.fusion = autoencoder, fusion

    def forward(self, batch: Batch) -> Tensor:
        return self.fusion(batch, self.autoencoder(batch))

    def reconstruct(self, batch: Batch, examples: Examples) -> tuple[Tensor, Tensor]:
        """The loss of decoding edges from their layer's encoding and from the fused one; and Z."""
        encodings = self.autoencoder(batch)
        z = self.fusion(batch, encodings)
        fused = z.index_select(0, examples.ends)
        return self.autoencoder.loss(batch, encodings, examples) + self.fusion.decoder.loss(fused, examples), z

    def embed(self, convolved: Convolutions) -> Tensor:
        """Z for all nodes."""
        graph = convolved.graph
        z = rows.empty(graph.n_nodes, convolved.scales[0], torch.float32)
        parts = rows.blocks_by_work(graph.copy_start, z.device, rows.ROWS)
        rows.each(lambda part: z[part].copy_(self(convolved[part])), parts)
        return z

    def pretrain(self, seen: Convolutions, hidden: Edges, steps: int, rng: np.random.Generator) -> list[float]:
        """Reconstruct hidden edges from each layer's encoding and from the fused one. Returns each step's loss.

        Training on edges that the encoder has seen would teach it to remember them, not to find groups.
        """
        if not len(hidden) or not steps:
            return []
        odds = seen.layer_weights[hidden.layer] * hidden.weight
        drawn = rng.choice(len(hidden), (steps, min(tuning.BATCH, 2 * len(hidden))), p=odds / odds.sum())
        drawn = np.take_along_axis(drawn, np.argsort(hidden.layer[drawn], axis=1, kind="stable"), 1)
        source, stranger = hidden.source[drawn].ravel(), np.roll(hidden.target[drawn], 1, axis=1).ravel()
        unlinked = (seen.graph.weight_between(source, stranger, seen.layer_weights) == 0) & (source != stranger)

        def loss(step: int) -> Tensor:
            edges = hidden[drawn[step]]
            nodes, ends = np.unique(np.concatenate([edges.source, edges.target]), return_inverse=True)
            columns = ends, edges.layer.astype(np.int64), unlinked.reshape(steps, -1)[step]
            return self.reconstruct(seen[nodes], Examples(*map(seen.tensor, columns)))[0]

        return _minimise(loss, self.parameters(), steps, odds.sum() ** 2 / np.square(odds).sum())

    def self_train(
        self, convolved: Convolutions, head: SelfTraining, target: sp.csr_array, steps: int, rng: np.random.Generator
    ) -> list[float]:
        """Move the auto-encoders, the fusion network and the centres toward a target. Returns each step's loss."""
        n = target.shape[0]

        def loss(_: int) -> Tensor:
            nodes = rng.choice(n, min(n, tuning.BATCH), replace=False)
            return head.loss(self(convolved[nodes]), convolved.tensor(target[nodes].toarray()))

        return _minimise(loss, [*self.parameters(), *head.parameters()], steps, n)


@torch.enable_grad()
def _minimise(loss: Callable[[int], Tensor], trained: Iterable[Tensor], steps: int, n_examples: float) -> list[float]:
    """Adam with weight decay, which pulls toward the identity because every parameter is a departure from it."""
    adam = Adam(trained, betas=(0.8, 0.99), weight_decay=tuning.PRIOR_PRECISION / n_examples)
    return [adam.step(loss(step), tuning.LEARNING_RATE * min(1, 2 - 2 * step / steps)) for step in range(steps)]

"""The neural network that the three parts make up, and the default model's two phases of training."""

from collections.abc import Callable, Iterable

import numpy as np
import scipy.sparse as sp
import torch
from torch import Tensor, nn

from gcfm import tuning
from gcfm.blockmodel.edges import Edges
from gcfm.compute.neural import Adam
from gcfm.compute.parallel import BLOCK_ROWS, each, pieces
from gcfm.compute.sparse import Block
from gcfm.model.autoencoder import Batch, Convolutions, Examples, GraphConvAutoEncoder
from gcfm.model.fusion import MultiscaleFusion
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

    def embed(self, convolved: Convolutions) -> Block:
        """Z for all nodes."""
        graph, size = convolved.graph, BLOCK_ROWS * (1 if convolved.device.type == "cpu" else 64)  # a GPU pays per call
        z = np.empty((graph.n_nodes, convolved.scales[0].shape[1]), np.float32)
        fill = torch.no_grad()(lambda part: np.copyto(z[part], self(convolved[part]).cpu().numpy()))
        each(fill, pieces(np.diff(graph.copy_start), size))
        return z

    def pretrain(self, convolved: Convolutions, edges: Edges, steps: int) -> list[float]:
        """Reconstruct these edges, an equal share at each step, from their layer's encoding and from the fused one."""
        shares = np.arange(len(edges)).reshape(steps, -1)

        def loss(step: int) -> Tensor:
            part = edges[shares[step][np.argsort(edges.layer[shares[step]], kind="stable")]]
            nodes, ends = np.unique(np.concatenate([part.source, part.target]), return_inverse=True)
            columns = ends, part.layer.astype(np.int64), part.source != np.roll(part.target, 1)
            return self.reconstruct(convolved[nodes], Examples(*map(convolved.tensor, columns)))[0]

        return _minimise(loss, self.parameters(), steps)

    def self_train(
        self, convolved: Convolutions, head: SelfTraining, target: sp.csr_array, steps: int, rng: np.random.Generator
    ) -> list[float]:
        """Move the auto-encoders, the fusion network and the centres toward a target. Returns each step's loss."""
        held = np.flatnonzero(target.sum(1) > 0.5)

        def loss(_: int) -> Tensor:
            nodes = rng.choice(held, min(len(held), tuning.BATCH), replace=False)
            return head.loss(self(convolved[nodes]), convolved.tensor(target[nodes].toarray()))

        return _minimise(loss, [*self.parameters(), *head.parameters()], steps)


@torch.enable_grad()
def _minimise(loss: Callable[[int], Tensor], trained: Iterable[Tensor], steps: int) -> list[float]:
    """Adam, with a rate that falls to zero over the second half of the steps. Returns each step's loss."""
    adam = Adam(trained, betas=(0.8, 0.99))
    return [adam.step(loss(step), tuning.LEARNING_RATE * min(1, 2 - 2 * step / steps)) for step in range(steps)]

"""The three parts at their published settings, and their training on the whole network at once."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import scipy.sparse as sp
import torch
from numpy.typing import NDArray
from torch import Tensor

from gcfm.baselines.assignment import largest_shares
from gcfm.baselines.constant import Constant
from gcfm.clustering import k_means
from gcfm.compute.neural import Adam
from gcfm.core.memberships import indicator
from gcfm.errors import GcfmError
from gcfm.model.autoencoder import Batch, DenseScales, Examples, GraphConvAutoEncoder
from gcfm.model.fusion import DenseStep, MultiscaleFusion
from gcfm.model.published.stack import Stack
from gcfm.model.self_training import SelfTraining
from gcfm.model.training import Network

# An epoch reconstructs two edges for each row of the batch, kept within these numbers.
_FEWEST_EDGES, _MOST_EDGES = 2_000, 100_000
# Of nodes x communities. Above this, the KL loss is taken over a sample of the nodes.
_MOST_CELLS = 1 << 22


class Training:
    """The network and its optimiser. Call `pretrain` for each epoch, then `set_centres`, then `self_train`."""

    def __init__(
        self,
        stack: Stack,
        x: NDArray,
        widths: Sequence[int],
        rate: float,
        rng: np.random.Generator,
        device: torch.device,
    ) -> None:
        self.stack, self.rate, self.rng, self.device = stack, rate, rng, device
        convolve = Constant(stack.convolution(), device, symmetric=True).__matmul__
        rows = self._tensor(stack.node), self._tensor(stack.layer)
        self.batch = Batch(stack.n_nodes, [convolve(self._tensor(x))], *rows)

        generator = torch.Generator().manual_seed(int(rng.integers(2**63)))
        shape = len(stack.sizes), x.shape[1], len(widths)
        self.network = Network(
            GraphConvAutoEncoder(*shape, DenseScales(convolve, stack.sizes, [x.shape[1], *widths], generator)),
            MultiscaleFusion(*shape, [DenseStep(*pair, generator) for pair in pairwise(widths)]),
        ).to(device, torch.float32)
        self.adam = Adam(self.network.parameters(), fused=True)

    @torch.no_grad()
    def embed(self) -> Tensor:
        z = self.network(self.batch)
        if not z.isfinite().all():
            raise GcfmError("training stopped, because the embedding is not finite; try a lower rate")
        return z

    @torch.enable_grad()
    def pretrain(self) -> float:
        """One epoch of reconstruction. Returns its loss."""
        return self.adam.step(self._reconstruct()[0], self.rate)

    def set_centres(self, z: Tensor, labels: NDArray) -> None:
        """Put a centre in each group. The kernel's unit of distance is the groups' root mean square radius."""
        start = self._tensor(k_means.means(z.cpu().numpy(), indicator(labels)))
        scatter = float((z - start[self._tensor(labels).long()]).square().sum(1).mean())
        self.head = SelfTraining(start, start.new_ones(len(start)), freedom=1, precision=1 / max(scatter, 1e-4))
        self.adam.add(self.head.parameters())

    @torch.enable_grad()
    def self_train(self, kl_weight: float) -> float:
        """One epoch of reconstruction and of KL(p || q) together. Returns its loss."""
        loss, z = self._reconstruct()
        self._follow(z)
        if len(z) > (most := max(_MOST_CELLS // len(self.head.start), 2)):
            z = z.index_select(0, self._tensor(self.rng.choice(len(z), most, replace=False)))
        return self.adam.step(loss + kl_weight * self.head.loss(z, self.head.squared_target(z)), self.rate)

    @torch.no_grad()
    def membership(self, z: Tensor) -> sp.csr_array:
        """q, cut to each node's likeliest communities."""
        self._follow(z)
        return largest_shares(self.head(rows).exp().cpu().numpy() for rows in z.split(2048))

    def _reconstruct(self) -> tuple[Tensor, Tensor]:
        n_layers = len(self.stack.sizes)
        each = int(np.clip(2 * len(self.stack.node), _FEWEST_EDGES, _MOST_EDGES)) // n_layers + 2
        source, target = self.stack.draw(each, self.rng)
        columns = np.concatenate([source, target]), np.repeat(np.arange(n_layers), each), source != np.roll(target, 1)
        loss, z = self.network.reconstruct(self.batch, Examples(*map(self._tensor, columns)))
        # The decoders average over the layers, and add an edge's loss to a random pair's. The paper does the reverse.
        return loss * (n_layers / 2), z

    @torch.no_grad()
    def _follow(self, z: Tensor) -> None:
        """Move each centre along with its members. Reconstruction moves them faster than a gradient could follow."""
        points, centres = z.detach().cpu().numpy(), self.head.centres.cpu().numpy()
        members = indicator(k_means.nearest(points, centres), len(centres))
        occupied = self._tensor(members.sum(0) > 0)[:, None]
        self.head.start = torch.where(occupied, self._tensor(k_means.means(points, members)), self.head.start)

    def _tensor(self, array: NDArray) -> Tensor:
        return torch.as_tensor(array, device=self.device)

"""Part 3 of GCFM: self-training of the embedding and the community centres toward a target distribution."""

from __future__ import annotations

import torch
from torch import Tensor, nn

# Degrees of freedom of the Student-t kernel. With the paper's value of 1, q could not exceed odds of 5 to 1 between
# unit vectors at its original scale, and sharpens only slowly with a learned one.
_FREEDOM = 10.0


class SelfTraining(nn.Module):
    """Soft assignment to centres by a Student-t kernel, and its KL loss against a target.

    q_ic is proportional to size_c (1 + a |z_i - centre_c|^2 / nu)^(-(nu + 1) / 2). The centres and the precision a are
    learned. The parameters are departures from the starting values.
    """

    start: Tensor
    log_size: Tensor

    def __init__(self, centres: Tensor, sizes: Tensor) -> None:
        super().__init__()
        self.register_buffer("start", centres)
        self.register_buffer("log_size", sizes.log())
        self.shift = nn.Parameter(torch.zeros_like(centres))
        self.log_precision = nn.Parameter(centres.new_zeros(()))

    @property
    def centres(self) -> Tensor:
        return self.start + self.shift / self.start.shape[1]

    def forward(self, z: Tensor) -> Tensor:
        """log q, nodes x communities."""
        centres = self.centres
        distance = torch.addmm(z.square().sum(1, keepdim=True) + centres.square().sum(1), z, centres.T, alpha=-2)
        scaled = distance.clamp(min=0) * (3 * self.log_precision.exp())
        return (self.log_size - (_FREEDOM + 1) / 2 * scaled.log1p()).log_softmax(1)

    def loss(self, z: Tensor, target: Tensor) -> Tensor:
        """KL(target || q), averaged over the nodes. The target is held constant."""
        return nn.functional.kl_div(self(z), target, reduction="batchmean")

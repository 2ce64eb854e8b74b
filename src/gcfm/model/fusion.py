"""Part 2 of GCFM: the multiscale fusion network."""

from __future__ import annotations

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, prelu

from gcfm.model.autoencoder import Batch, EdgeDecoder, xavier


class MultiscaleFusion(nn.Module):
    """Fuses the encodings of all layers and scales into one vector per node.

    With S^t the weighted sum of H_s^t over layers, Z^1 = S^1 and Z^t = f(Z^(t-1) F^t + b^t) + S^t. The result is the
    last Z, scaled to unit length. The network has a decoder of its own, so that it is trained before any community
    exists.

    Parameters
    ----------
    steps
        f(Z F^t + b^t) for t = 2..depth: a `NearIdentityStep` each by default, a `DenseStep` each as published.
    """

    def __init__(self, n_layers: int, width: int, depth: int, steps: Iterable[nn.Module] | None = None) -> None:
        super().__init__()
        self.steps = nn.ModuleList([NearIdentityStep(width) for _ in range(depth - 1)] if steps is None else steps)
        self.decoder = EdgeDecoder(n_layers)

    def forward(self, batch: Batch, encodings: list[Tensor]) -> Tensor:
        """The embedding Z of the batch's nodes."""
        z, *sums = map(batch.sum_over_layers, encodings)
        for total, step in zip(sums, self.steps, strict=True):
            z = step(z) + total
        return normalize(z, dim=1, eps=1e-9)


class NearIdentityStep(nn.Module):
    """f(Z F + b), where F and the leaky rectifier f both start as the identity."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.mixing = nn.Parameter(torch.zeros(width, width))
        self.bias = nn.Parameter(torch.zeros(width))
        self.bend = nn.Parameter(torch.zeros(1))

    def forward(self, z: Tensor) -> Tensor:
        # Dividing by the width keeps the effect of a step on these many parameters as small as that of one gain.
        return prelu(z + (z @ self.mixing + self.bias) / len(self.bias), 1 + 0.1 * self.bend)


class DenseStep(nn.Module):
    """relu(Z F + b), with a full F that starts at random."""

    def __init__(self, before: int, after: int, generator: torch.Generator) -> None:
        super().__init__()
        self.mixing = xavier((before, after), generator)
        self.bias = nn.Parameter(torch.zeros(after))

    def forward(self, z: Tensor) -> Tensor:
        return torch.addmm(self.bias, z, self.mixing).relu_()

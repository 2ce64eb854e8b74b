"""Part 2 of GCFM: the multiscale fusion network."""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, prelu

from gcfm.model.autoencoder import Batch, EdgeDecoder


class MultiscaleFusion(nn.Module):
    """Fuses the encodings of all layers and scales into one vector per node.

    With S^t the weighted sum of H_s^t over layers, Z^1 = S^1 and Z^t = f(Z^(t-1) F^t + b^t) + S^t. The result is the
    last Z, scaled to unit length. F^t and the leaky rectifier f both start as the identity. The network has a decoder
    of its own, so that it is trained before any community exists.
    """

    def __init__(self, n_layers: int, width: int, depth: int) -> None:
        super().__init__()
        self.mixing = nn.Parameter(torch.zeros(depth - 1, width, width))
        self.bias = nn.Parameter(torch.zeros(depth - 1, width))
        self.bend = nn.Parameter(torch.zeros(depth - 1, 1))
        self.decoder = EdgeDecoder(n_layers)

    def forward(self, batch: Batch, encodings: list[Tensor]) -> Tensor:
        """The embedding Z of the batch's nodes."""
        width = encodings[0].shape[1]
        z, *sums = (
            h.new_zeros(batch.n_nodes, width).index_add_(0, batch.node, h * batch.share[:, None]) for h in encodings
        )
        for total, mixing, bias, bend in zip(sums, self.mixing, self.bias, self.bend, strict=True):
            # Dividing by the width keeps the effect of a step on these many parameters as small as that of one gain.
            z = prelu(z + (z @ mixing + bias) / width, 1 + 0.1 * bend) + total
        return normalize(z, dim=1, eps=1e-9)

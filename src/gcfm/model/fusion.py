"""Part 2 of GCFM: the multiscale fusion network."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn.functional import normalize, prelu

from gcfm import tuning
from gcfm.model.autoencoder import Batch, EdgeDecoder, Examples, xavier

_HIDDEN = 128


class MultiscaleFusion(nn.Module):
    """Fuses the encodings of all layers and scales into one vector per node.

    With S^t the weighted sum of H_s^t over layers, Z^1 = S^1 and Z^t = f(Z^(t-1) F^t + b^t) + S^t. The result is the
    last Z, scaled to unit length. The network has a decoder of its own, so that it is trained before any community
    exists.

    Parameters
    ----------
    steps
        f(Z F^t + b^t) for t = 2..depth: a `DenseStep` each as published. By default each is a `NearIdentityStep`, a
        `Readout` follows the last, and the decoder is a `DistanceDecoder`.

    References
    ----------
    .. [1] Cai and Wang (2023). Data Mining and Knowledge Discovery 37:1518-1547.
    """

    def __init__(self, n_layers: int, width: int, depth: int, steps: Iterable[nn.Module] | None = None) -> None:
        super().__init__()
        self.steps = nn.ModuleList([NearIdentityStep(width) for _ in range(depth - 1)] if steps is None else steps)
        self.readout = Readout(width) if steps is None else nn.Identity()
        self.decoder = DistanceDecoder() if steps is None else EdgeDecoder(n_layers)

    def forward(self, batch: Batch, encodings: list[Tensor]) -> Tensor:
        """The embedding Z of the batch's nodes."""
        z, *sums = map(batch.sum_over_layers, encodings)
        for total, step in zip(sums, self.steps, strict=True):
            z = step(z) + total
        return self.readout(normalize(z, dim=1, eps=1e-9))


class Readout(nn.Module):
    """Z + relu(Z F + b) G at unit length, which can draw a group together and open a gap beside it. G starts at 0."""

    start: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        # The hidden units start as random half-spaces. The same ones serve every seed, since X is random already.
        self.register_buffer("start", torch.randn(width, _HIDDEN, generator=torch.Generator().manual_seed(0)))
        self.hidden, self.bias = nn.Parameter(torch.zeros(width, _HIDDEN)), nn.Parameter(torch.zeros(_HIDDEN))
        self.out = nn.Parameter(torch.zeros(_HIDDEN, width))

    def forward(self, z: Tensor) -> Tensor:
        hidden = torch.addmm(self.bias, z, self.start + self.hidden).relu_()
        return normalize(torch.addmm(z, hidden, self.out, alpha=_HIDDEN**-0.5), dim=1, eps=1e-9)


class DistanceDecoder(nn.Module):
    """Scores node pairs by the Student-t kernel 1 / (1 + a |u - v|^2), as t-SNE does."""

    def forward(self, cosine: Tensor) -> Tensor:
        """The kernel, for vectors of unit length."""
        return 1 / (1 + 2 * tuning.KERNEL_PRECISION * (1 - cosine))

    def loss(self, vectors: Tensor, examples: Examples) -> Tensor:
        """How much less an edge scores than random pairs do on average, in logarithms (Damrich et al. 2023)."""
        u, v = vectors.chunk(2)
        strangers = v[:: 1 + len(v) // 64]
        return self(u @ strangers.T).mean().log() - self((u * v).sum(1)).log().mean()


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

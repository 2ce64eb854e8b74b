"""Part 3 of GCFM: self-training of the embedding and the community centres toward a target distribution."""

import torch
from torch import Tensor, nn

# Degrees of freedom of the Student-t kernel. With the paper's value of 1, q could not exceed odds of 5 to 1 between
# unit vectors at its original scale, and sharpens only slowly with a learned one.
_FREEDOM = 10.0


class SelfTraining(nn.Module):
    """Soft assignment to centres by a Student-t kernel, and its KL loss against a target.

    q_ic is proportional to size_c (1 + a |z_i - centre_c|^2 / nu)^(-(nu + 1) / 2). The parameters are departures from
    the starting values.

    Parameters
    ----------
    freedom
        nu, which is 1 as published.
    precision
        A fixed value of a. By default it is learned.

    References
    ----------
    .. [1] Cai and Wang (2023). Data Mining and Knowledge Discovery 37:1518-1547.
    """

    start: Tensor
    log_size: Tensor

    def __init__(
        self, centres: Tensor, sizes: Tensor, freedom: float = _FREEDOM, precision: float | None = None
    ) -> None:
        super().__init__()
        self.register_buffer("start", centres)
        self.register_buffer("log_size", sizes.log())
        self.freedom, self.scale = freedom, 3 if precision is None else precision / freedom
        self.shift = nn.Parameter(torch.zeros_like(centres))
        self.log_precision = nn.Parameter(centres.new_zeros(()), requires_grad=precision is None)

    @property
    def centres(self) -> Tensor:
        return self.start + self.shift / self.start.shape[1]

    def forward(self, z: Tensor) -> Tensor:
        """log q, nodes x communities."""
        centres = self.centres
        distance = torch.addmm(z.square().sum(1, keepdim=True) + centres.square().sum(1), z, centres.T, alpha=-2)
        scaled = distance.clamp(min=0) * (self.scale * self.log_precision.exp())
        return (self.log_size - (self.freedom + 1) / 2 * scaled.log1p()).log_softmax(1)

    def loss(self, z: Tensor, target: Tensor) -> Tensor:
        """KL(target || q), averaged over the nodes. The target is held constant."""
        return nn.functional.kl_div(self(z), target, reduction="batchmean")

    @torch.no_grad()
    def squared_target(self, z: Tensor) -> Tensor:
        """The published target: p_ic in proportion to q_ic^2 / sum_i q_ic."""
        log_q = self(z)
        return (2 * log_q - log_q.logsumexp(0)).softmax(1)

"""DMGI: an infomax encoder per layer, and a free consensus embedding that is drawn toward them."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import nn

from gcfm.baselines.infomax import Epoch, Infomax, bilinear, confusion, summary, uniform, zeros
from gcfm.baselines.layer_views import Views
from gcfm.common.checks import one_of, real_number


@dataclass(frozen=True, kw_only=True)
class DMGI(Infomax):
    """Deep multiplex graph infomax.

    H_l = relu(P_l X W_l) is trained so that a bilinear critic tells it from H'_l, which has the rows of X shuffled.
    With G and G' their means over the layers, the term |Z - G|^2 - |Z - G'|^2 moves a free matrix Z, which k-means
    labels. That term has no lower bound, so the loss falls below zero. Without attributes, X is a spectral embedding.

    Parameters
    ----------
    width, epochs, patience, rate, self_loop, weight_decay, restarts
        See `gcfm.baselines.infomax.Infomax`.
    dropout
        The share of the entries of X that each layer loses in each epoch.
    consensus
        The weight of the term that moves Z.
    attention
        Whether each node learns how to weight the layers in G.

    References
    ----------
    .. [1] Park, Kim, Han and Yu (2020). AAAI Conference on Artificial Intelligence.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.detect(gcfm.example_path(), 4, method=DMGI(width=16, epochs=30)).embedding.shape[1]
    16
    """

    weight_decay: float = 1e-4
    dropout: float = 0.5
    consensus: float = 1e-3
    attention: bool = False

    name: ClassVar[str] = "dmgi"
    published_width: ClassVar[int] = 64
    published_rate: ClassVar[float] = 5e-4
    row_norm: ClassVar[int] = 1

    def __post_init__(self) -> None:
        super().__post_init__()
        real_number("dropout", self.dropout, below=1)
        real_number("consensus", self.consensus)
        one_of("attention", self.attention, True, False)

    def model(self, views: Views, width: int, rng: np.random.Generator) -> nn.Module:
        return _DMGINetwork(self, views, width, rng)


class _DMGINetwork(nn.Module):
    def __init__(self, settings: DMGI, views: Views, width: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.settings, self.views, self.rng, n_layers = settings, views, rng, len(views.each)
        self.encoders = uniform(rng, n_layers, views.x.shape[1], width)
        self.critic, self.critic_bias = bilinear(rng, width, width), zeros()
        self.z = uniform(rng, views.n, width, fans=width * (views.n + 1))
        if settings.attention:
            self.queries, self.query_bias = uniform(rng, n_layers, width, fans=width + 1), zeros(n_layers)

    def forward(self) -> Epoch:
        views, settings = self.views, self.settings
        encodings = [
            view.convolve(view.x.dropped(settings.dropout, self.rng) @ weight, shuffle).relu()
            for view, weight, shuffle in zip(views.each, self.encoders, views.shuffles(self.rng)[1], strict=True)
        ]
        loss = torch.stack([confusion(h @ (self.critic @ summary(h)) + self.critic_bias) for h in encodings]).sum()
        if settings.attention:
            scores = [h @ query + bias for h, query, bias in zip(encodings, self.queries, self.query_bias, strict=True)]
            fused, attention = views.attend(encodings, scores)
        else:
            fused, attention = views.mean(encodings), None
        true, shuffled = fused.unbind(1)
        # |Z - G|^2 - |Z - G'|^2, without the squares of Z, which cancel.
        loss = loss + settings.consensus * ((true - shuffled) * (true + shuffled - 2 * self.z)).sum()
        return Epoch(loss, self.z, attention)

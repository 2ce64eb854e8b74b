"""HDMI: infomax encoders that also have to recognise each node's own attributes, fused by attention."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from gcfm.baselines.constant import Constant
from gcfm.baselines.infomax import Epoch, Infomax, bilinear, confusion, summary, uniform, zeros
from gcfm.baselines.layer_views import Views
from gcfm.common.checks import real_number
from gcfm.errors import InputError


@dataclass(frozen=True, kw_only=True)
class HDMI(Infomax):
    """High-order deep multiplex infomax.

    H_l = relu(P_l X W_l + b_l), and G is each node's mean of them, weighted by attention. One critic judges every H_l
    and a second judges G, on three terms: against the summary of all nodes, against the node's own attributes, and
    against both. k-means labels G. Without attributes, X is a spectral embedding.

    Parameters
    ----------
    width, epochs, patience, rate, self_loop, weight_decay, restarts
        See `gcfm.baselines.infomax.Infomax`.
    layer_terms, fusion_terms
        The weights of the three terms, for each layer and for G.

    References
    ----------
    .. [1] Jing, Park and Tong (2021). The Web Conference.

    Examples
    --------
    >>> import gcfm
    >>> len(gcfm.detect(gcfm.example_path(), 4, method=HDMI(epochs=10)).losses["training"])
    10
    """

    layer_terms: tuple[float, float, float] = (1.0, 2.0, 0.001)
    fusion_terms: tuple[float, float, float] = (0.01, 0.1, 0.001)

    name: ClassVar[str] = "hdmi"
    published_width: ClassVar[int] = 128
    published_rate: ClassVar[float] = 1e-3
    row_norm: ClassVar[int] = 2  # rows that sum to 1, as published, are too faint to learn from in 300 epochs

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in "layer_terms", "fusion_terms":
            if not isinstance(terms := getattr(self, name), tuple | list) or len(terms) != 3:
                raise InputError(f"{name} must be three numbers, not {terms!r}")
            for term in terms:
                real_number(f"each of {name}", term)

    def model(self, views: Views, width: int, rng: np.random.Generator) -> nn.Module:
        return _HDMINetwork(self, views, width, rng)


class _HDMINetwork(nn.Module):
    def __init__(self, settings: HDMI, views: Views, width: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.views, self.rng, n_layers, n_columns = views, rng, len(views.each), views.x.shape[1]
        self.encoders, self.encoder_bias = uniform(rng, n_layers, n_columns, width), zeros(n_layers, width)
        self.keys, self.queries = uniform(rng, n_layers, width, width), uniform(rng, n_layers, width, 1)
        self.query_bias = zeros(n_layers, 1)
        self.layer_critic = _Critic(settings.layer_terms, n_columns, width, rng)
        self.fusion_critic = _Critic(settings.fusion_terms, n_columns, width, rng)

    def forward(self) -> Epoch:
        views, critic, encodings, losses = self.views, self.layer_critic, [], []
        (shuffle_all, shuffles), everyone = views.shuffles(self.rng), critic.read(views.x)
        for view, weight, bias, shuffle in zip(views.each, self.encoders, self.encoder_bias, shuffles, strict=True):
            encodings.append((view.convolve(view.x @ weight, shuffle) + bias).relu_())
            losses.append(critic(encodings[-1], everyone if view.nodes is None else critic.read(view.x), shuffle))
        directions = (self.keys @ self.queries)[..., 0]
        scores = [(h @ y + c).tanh() for h, y, c in zip(encodings, directions, self.query_bias, strict=True)]
        fused, attention = views.attend(encodings, scores)
        losses.append(self.fusion_critic(fused, self.fusion_critic.read(views.x), shuffle_all))
        return Epoch(torch.stack(losses).sum(), fused[:, 0], attention)


class _Critic(nn.Module):
    """Judges encodings against their summary (extrinsic), the node's attributes (intrinsic), and both (joint)."""

    def __init__(self, terms: tuple[float, float, float], n_columns: int, width: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.terms, self.bias, self.hidden_bias = terms, zeros(3), zeros(3, width)
        self.extrinsic, self.intrinsic, self.joint = (bilinear(rng, p, width) for p in (width, n_columns, width))
        self.of_summary, self.of_attributes = uniform(rng, width, width), uniform(rng, n_columns, width)
        self.mix = uniform(rng, 2, width, width, fans=3 * width)

    def read(self, x: Constant) -> tuple[Tensor, Tensor]:
        """What the intrinsic and the joint term take from the attributes. It is the same for every layer."""
        return x @ self.intrinsic, (x @ self.of_attributes + self.hidden_bias[0]).sigmoid() @ self.mix[0]

    def forward(self, h: Tensor, read: tuple[Tensor, Tensor], shuffle: Tensor) -> Tensor:
        s, (own, hidden) = summary(h), read
        shared = (s @ self.of_summary + self.hidden_bias[1]).sigmoid() @ self.mix[1] + self.hidden_bias[2]
        z, asked = (hidden + shared).sigmoid(), h[:, 0] @ self.joint
        joint = torch.stack([(z * asked).sum(1), (z.index_select(0, shuffle) * asked).sum(1)], 1)
        logits = h @ (self.extrinsic @ s), (h * own[:, None]).sum(2), joint
        return torch.stack([w * confusion(x + b) for w, x, b in zip(self.terms, logits, self.bias, strict=True)]).sum()

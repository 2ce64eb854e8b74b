"""The published method's settings, and its way from a network to a result."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from gcfm.baselines.assignment import clustered, exactly
from gcfm.baselines.base import Auto, Found, LayerwiseMethod, affordable, check_counts, check_memory, stage
from gcfm.baselines.layer_matrices import Layers, structure
from gcfm.common.checks import real_number, whole_number
from gcfm.common.text import counted
from gcfm.compute.neural import find_device
from gcfm.core.memberships import likeliest
from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError
from gcfm.methods import Options
from gcfm.model.published.full_batch import Training
from gcfm.model.published.stack import INPUT_WIDTH, Stack, checked_encodings, reduced, side_by_side
from gcfm.result import Result

_HIDDEN_WIDTHS, _LAST_WIDTH = (512, 1024, 2048), 10
_NARROWEST = 16
# The multiplications in a forward pass up to which the published widths are kept: 1,000 nodes in four layers.
_BUDGET = 1.5e10
# Updating a weight takes about as long as multiplying this many rows by it.
_ROWS_PER_UPDATE = 100


@dataclass(frozen=True, kw_only=True)
class PublishedGCFM(LayerwiseMethod):
    """The graph convolutional fusion model as published. It needs the number of communities.

    Parameters
    ----------
    depth
        The number of scales: by default 4, or as many as there are `widths`.
    widths
        Of each scale. By default the published 512, 1024, 2048, 10, with all but the last halved as often as it takes
        to suit a large or a tiny network. The result's settings hold those that were used.
    kl_weight
        Of the self-training loss, beside the sum of the layers' reconstruction losses.
    rate
        Adam's learning rate.
    pretraining_epochs, epochs
        Full-batch steps before the centres are set, and after.
    restarts
        Of the k-means that sets the centres: by default 20, or fewer on large networks.
    encodings
        The initial encodings X_s, with a row for each node in the network's order: one matrix for all layers, or a
        list with one for each. By default, a spectral embedding of the sum of the layers.

    References
    ----------
    .. [1] Cai and Wang (2023). Data Mining and Knowledge Discovery 37:1518-1547.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.detect(gcfm.example_path(), 4, method=PublishedGCFM(widths=(32, 64, 10))).settings["depth"]
    3
    """

    depth: int | Auto = "auto"
    widths: Sequence[int] | Auto = "auto"
    kl_weight: float = 0.01
    rate: float = 0.001
    pretraining_epochs: int = 50
    epochs: int = 50
    restarts: int | Auto = "auto"
    encodings: Any = field(default=None, repr=False)

    name: ClassVar[str] = "gcfm-published"
    needs_k: ClassVar[bool] = True
    accepts: ClassVar[frozenset[str]] = frozenset({"features"})

    def __post_init__(self) -> None:
        check_counts(self, "depth", "restarts")
        for name in "kl_weight", "rate":
            real_number(name, getattr(self, name))
        for name in "pretraining_epochs", "epochs":
            whole_number(name, getattr(self, name), 0)
        if not (isinstance(self.widths, str) and self.widths == "auto"):
            if np.ndim(self.widths) != 1 or not len(self.widths):
                raise InputError(f'widths must be "auto" or a list with the width of each scale, not {self.widths!r}')
            object.__setattr__(self, "widths", tuple(whole_number("a width", width, 1) for width in self.widths))
            if self.depth not in ("auto", len(self.widths)):
                raise InputError(f"got {counted(len(self.widths), 'width')} for a depth of {self.depth}")

    def run(self, network: Multiplex, options: Options) -> Result:
        """Find the communities of a network, with options that `gcfm.detect` has checked against it."""
        encodings = None if self.encodings is None else checked_encodings(self.encodings, network)
        return LayerwiseMethod.run(replace(self, encodings=encodings), network, options)

    def fit(self, layers: Layers, options: Options, rng: np.random.Generator) -> Found:
        device, k, stack = find_device(options.device), options.n_communities or 1, Stack(layers)
        published = _published_widths(4 if self.depth == "auto" else self.depth)
        widths = _narrowed(published, stack) if isinstance(self.widths, str) else list(self.widths)
        kept = (len(stack.node) + stack.n_nodes) * (INPUT_WIDTH + 4 * sum(widths))
        check_memory(self.name, kept + 4 * (len(layers) + 1) * _n_weights(widths))
        training = Training(stack, self._inputs(stack, layers, options, rng), widths, self.rate, rng, device)

        losses: dict[str, list[float]] = {"reconstruction": [], "self-training": []}
        total = self.pretraining_epochs + self.epochs + 1
        for epoch in range(self.pretraining_epochs):
            options.report("Training the auto-encoders", 0.1 + 0.9 * epoch / total)
            losses["reconstruction"].append(training.pretrain())

        options.report("Setting the centres", None)
        z = training.embed()
        restarts = affordable(self.restarts, 5e8, z.numel() * k, 1, 20)
        training.set_centres(z, likeliest(clustered(z.cpu().numpy(), k, restarts, rng, lambda *_: None)[0]))
        for epoch in range(self.pretraining_epochs + 1, total):
            options.report("Self-training", 0.1 + 0.9 * epoch / total)
            losses["self-training"].append(training.self_train(self.kl_weight))

        z = training.embed()
        membership, verdict = exactly(training.membership(z), k)
        if self.widths == "auto" and widths != published:
            verdict += f" To suit the size of the network, the scales have the widths {', '.join(map(str, widths))}."
        chosen: dict[str, Any] = {"depth": len(widths), "widths": widths, "restarts": restarts}
        return Found(membership, verdict, losses, z.cpu().numpy(), chosen=chosen)

    def _inputs(self, stack: Stack, layers: Layers, options: Options, rng: np.random.Generator) -> NDArray:
        """The rows of every X_s, with the attributes beside them."""
        if self.encodings is None:
            report = stage(options.report, "Encoding the layers", 0, 9)
            parts = [structure(layers, min(options.n_communities or 1, INPUT_WIDTH), rng, report)[stack.node]]
        else:
            nodes = np.split(layers.placed[stack.node], np.cumsum(stack.sizes)[:-1])
            parts = [np.vstack([self.encodings[s][rows] for s, rows in zip(stack.index, nodes, strict=True)])]
        if options.features is not None:
            parts.append(reduced(options.features, layers, rng)[stack.node])
        return side_by_side(parts)


def _published_widths(depth: int) -> list[int]:
    return [*(_HIDDEN_WIDTHS[min(t, len(_HIDDEN_WIDTHS) - 1)] for t in range(depth - 1)), _LAST_WIDTH]


def _narrowed(widths: list[int], stack: Stack) -> list[int]:
    """Halve all widths but the last while they cost too much, or are far more than the nodes could fill."""
    rows = len(stack.node) + stack.n_nodes + _ROWS_PER_UPDATE * (len(stack.sizes) + 1)
    *hidden, last = widths
    while hidden and hidden[0] > _NARROWEST:
        if rows * _n_weights([*hidden, last]) <= _BUDGET and hidden[0] <= 4 * stack.n_nodes:
            break
        hidden = [width // 2 for width in hidden]
    return [*hidden, last]


def _n_weights(widths: Sequence[int]) -> int:
    """Of one layer's encoder."""
    return sum(before * after for before, after in pairwise([INPUT_WIDTH, *widths]))

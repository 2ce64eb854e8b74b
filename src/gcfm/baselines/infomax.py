"""What DMGI and HDMI share: their common settings, and the training of encoders to tell true input from shuffled."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from gcfm.baselines.assignment import clustered
from gcfm.baselines.base import Auto, Found, LayerwiseMethod, affordable, check_counts, check_memory, stage
from gcfm.baselines.layer_matrices import Layers, attributes, structure
from gcfm.baselines.layer_views import Views
from gcfm.clustering.k_means import unit_rows
from gcfm.common.checks import real_number, whole_number
from gcfm.compute.neural import Adam, find_device
from gcfm.methods import Options

# Adam moves a weight by about the rate in each epoch, so the fewer the epochs, the higher the rate has to be.
_RATE_TIMES_EPOCHS = 0.75
_HIGHEST_RATE = 0.01
# What "auto" allows: numbers in the layers' encodings, which take about 2 GiB to train, and dense multiplications.
_MOST_ENCODED = 25.6e6
_MOST_WORK = 8e11


class Epoch(NamedTuple):
    """What a model's forward pass gives. `layer_weights` is None if it has no attention."""

    loss: Tensor
    embedding: Tensor
    layer_weights: Tensor | None


@dataclass(frozen=True, kw_only=True)
class Infomax(LayerwiseMethod):
    """Full-batch training with Adam, then k-means on the embedding of the epoch with the lowest loss.

    Parameters
    ----------
    width
        Of the encodings: as published, and down to 16 where nodes x layers is large.
    epochs, patience
        Training ends after `epochs`, from 300 down to 30 as the network grows, or `patience` without a lower loss.
    rate
        Of Adam: 0.75 / epochs, but no less than published and no more than 0.01.
    self_loop
        The weight of a node's own attributes in the convolution, where the mean edge has weight 1.
    weight_decay
        Added to the gradient of every parameter.
    restarts
        Of k-means: from 10 on small networks down to 1.
    """

    width: int | Auto = "auto"
    epochs: int | Auto = "auto"
    rate: float | Auto = "auto"
    patience: int = 100
    self_loop: float = 3.0
    weight_decay: float = 0.0
    restarts: int | Auto = "auto"

    needs_k: ClassVar[bool] = True
    accepts: ClassVar[frozenset[str]] = frozenset({"features"})
    published_width: ClassVar[int]
    published_rate: ClassVar[float]
    row_norm: ClassVar[int]

    def __post_init__(self) -> None:
        check_counts(self, "width", "epochs", "restarts")
        whole_number("patience", self.patience, 1)
        for name in "self_loop", "weight_decay", *([] if self.rate == "auto" else ["rate"]):
            real_number(name, getattr(self, name))

    @abstractmethod
    def model(self, views: Views, width: int, rng: np.random.Generator) -> nn.Module:
        """A module that takes no arguments and returns an `Epoch`."""

    def fit(self, layers: Layers, options: Options, rng: np.random.Generator) -> Found:
        device, k = find_device(options.device), options.n_communities or 1
        if options.features is None:
            check_memory(self.name, (len(layers.copy_node) + 5 * layers.n_nodes) * k)
            x = structure(layers, k, rng, stage(options.report, "Encoding the layers", 0, 10))
        else:
            x = attributes(options.features, layers, self.row_norm)
        views = Views(layers, x, self.self_loop, device)
        width = affordable(self.width, _MOST_ENCODED, views.n_rows, 16, self.published_width)
        check_memory(self.name, (12 * views.n_rows + 4 * len(layers) * x.shape[1]) * width)
        # In dense multiplications. The last two terms are the work on single entries, and the calls themselves.
        cost = width * sum(v.x.cost + 2 * v.propagation.cost + 300 * v.x.shape[0] for v in views.each)
        epochs = affordable(self.epochs, _MOST_WORK, cost + 1e7 * len(layers), 30, 300)
        suited = min(max(_RATE_TIMES_EPOCHS / epochs, self.published_rate), _HIGHEST_RATE)
        rate = suited if self.rate == "auto" else self.rate

        with torch.enable_grad():
            best, losses = self._train(self.model(views, width, rng).to(device), epochs, rate, options)
        embedding = unit_rows(best.embedding.cpu().numpy())
        membership, verdict = clustered(embedding, k, self.restarts, rng, options.report)
        weights = None if best.layer_weights is None else best.layer_weights.cpu().double().numpy()
        chosen = {"width": width, "epochs": epochs, "rate": rate}
        return Found(membership, verdict, {"training": losses}, embedding, weights, chosen)

    def _train(self, model: nn.Module, epochs: int, rate: float, options: Options) -> tuple[Epoch, list[float]]:
        optimiser = Adam(model.parameters(), weight_decay=self.weight_decay, fused=True)
        losses, lowest = list[float](), 0
        while len(losses) < epochs and len(losses) <= lowest + self.patience:
            options.report("Training", 0.1 + 0.8 * len(losses) / epochs)
            now = model()
            if not losses or now.loss.item() <= losses[lowest]:
                lowest, best = len(losses), Epoch(now.loss.detach(), now.embedding.detach().clone(), now.layer_weights)
            losses.append(optimiser.step(now.loss, rate))
        return best, losses


def uniform(rng: np.random.Generator, *shape: int, fans: int | None = None) -> nn.Parameter:
    """Xavier-uniform weights. `fans` is the inputs plus the outputs, by default the last two sizes."""
    bound = np.sqrt(6 / (fans or sum(shape[-2:])))
    return nn.Parameter(torch.from_numpy(rng.uniform(-bound, bound, shape).astype(np.float32)))


def bilinear(rng: np.random.Generator, p: int, q: int) -> nn.Parameter:
    """The matrix of a bilinear form, which starts as small as in the authors' programs."""
    return uniform(rng, p, q, fans=q * (p + 1))


def zeros(*shape: int) -> nn.Parameter:
    return nn.Parameter(torch.zeros(shape, dtype=torch.float32))


def summary(h: Tensor) -> Tensor:
    """Of the true encodings among nodes x 2 x width."""
    return h.mean(0)[0].sigmoid()


def confusion(logits: Tensor) -> Tensor:
    """The mean cross-entropy of nodes x 2 logits, where the first of each pair should say true and the second false."""
    return softplus(logits * logits.new_tensor([-1, 1])).mean()

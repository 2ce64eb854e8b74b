"""The options of one detection, checked against the network before any method is loaded."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from gcfm.errors import InputError
from gcfm.multiplex import Multiplex, counted

# Called with what is being done, and the rough share of the job that is behind (None: as before).
Progress = Callable[[str, float | None], None]
COMPILING = "Compiling kernels, which later runs will reuse"
LayerWeights = Sequence[float] | NDArray | Mapping[str, float]


@dataclass(frozen=True, eq=False)
class Options:
    n_communities: int | None
    layer_weights: NDArray[np.float64] | None
    seed: int
    threads: int | None
    device: str
    report: Progress

    @classmethod
    def check(
        cls,
        network: Multiplex,
        n_communities: int | None,
        layer_weights: LayerWeights | None,
        seed: int,
        threads: int | None,
        device: str,
        progress: Progress | None,
    ) -> Options:
        if network.n_edges == 0:
            raise InputError("the network has no edges between different nodes, so there is nothing to group them by")
        weights = None if layer_weights is None else _layer_weights(network, layer_weights)
        if n_communities is not None:
            n_communities = whole_number("the number of communities", n_communities, 1)
            counting = tuple(layer for s, layer in enumerate(network.layers) if weights is None or weights[s] > 0)
            linked = int((~Multiplex(network.nodes, counting).isolated).sum())
            if n_communities > linked:
                raise InputError(f"cannot make {n_communities:,} communities from {counted(linked, 'node')} with edges")
        threads = None if threads is None else whole_number("the number of threads", threads, 1)
        seed = whole_number("the seed", seed, 0)
        return cls(n_communities, weights, seed, threads, device, progress or (lambda stage, done: None))


def whole_number(what: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{what} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def _layer_weights(network: Multiplex, given: LayerWeights) -> NDArray[np.float64]:
    values: object = given
    if isinstance(given, Mapping):
        named = {network.layer_index(str(name)): weight for name, weight in given.items()}
        values = [named.get(s, 1.0) for s in range(network.n_layers)]
    try:
        weights = np.array(values, np.float64)
    except (TypeError, ValueError):
        raise InputError(f"layer weights must be numbers, not {given!r}") from None
    if weights.shape != (network.n_layers,):
        raise InputError(f"got {counted(weights.size, 'layer weight')} for {counted(network.n_layers, 'layer')}")
    if not np.isfinite(weights).all() or (weights < 0).any():
        raise InputError(f"layer weights must be finite and not negative, but are {weights.tolist()}")
    if not any(layer.n_edges and weight for layer, weight in zip(network.layers, weights, strict=True)):
        raise InputError("every layer that has edges was given weight zero")
    return weights

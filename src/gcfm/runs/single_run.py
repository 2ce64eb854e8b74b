"""One run of a method: finding it by name, checking its options against the network, and calling it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from gcfm.common.checks import one_of, real_number, whole_number
from gcfm.common.progress import Progress
from gcfm.common.text import counted
from gcfm.core.features import Features
from gcfm.core.multiplex import Multiplex
from gcfm.core.partition import Mode
from gcfm.errors import InputError
from gcfm.io.side_inputs import fixed_classes
from gcfm.measures.quality import in_layer_order
from gcfm.methods import METHODS, Method, Options
from gcfm.result import Result

GivenWeights = Sequence[float] | NDArray | Mapping[str, float]


def resolve(method: str | Method) -> Method:
    """The method of this name with its default settings. A method itself is returned as it is."""
    if isinstance(method, str) and method in METHODS:
        module, name = METHODS[method]
        return getattr(import_module(module), name)()
    if isinstance(method, type) or not isinstance(method, Method):
        raise InputError(f"unknown method {method!r}; expected one of {', '.join(METHODS)}")
    return method


def run(network: Multiplex, method: Method, options: Options) -> Result:
    """Run a method once, with options that have been checked against the network."""
    options.check_method(method)
    result = method.run(network, options)
    return replace(result, settings={**options.record(method), **result.settings})


def checked_options(
    network: Multiplex,
    *,
    n_communities: int | None = None,
    features: Features | None = None,
    layer_weights: GivenWeights | None = None,
    resolution: float | None = None,
    min_size: int | None = None,
    fixed: Any = None,
    mode: Mode = "shared",
    seed: int = 0,
    threads: int | None = None,
    device: str = "cpu",
    progress: Progress | None = None,
) -> Options:
    if network.n_edges == 0:
        raise InputError("the network has no edges between different nodes, so there is nothing to group them by")
    one_of("the mode", mode, *get_args(Mode))
    shared_only = {"features": features, "layer_weights": layer_weights, "min_size": min_size, "fixed": fixed}
    if mode != "shared" and (given := [name for name, value in shared_only.items() if value is not None]):
        raise InputError(f"the {mode} mode cannot use {given[0]}; leave it out, or use the shared mode")
    weights = None if layer_weights is None else _layer_weights(network, layer_weights)
    if n_communities is not None:
        n_communities = whole_number("the number of communities", n_communities, 1)
    min_size = None if min_size is None else whole_number("the minimum size", min_size, 1)
    if n_communities or min_size or fixed is not None:
        counting = tuple(layer for s, layer in enumerate(network.layers) if weights is None or weights[s] > 0)
        linked = ~Multiplex(network.nodes, counting).isolated
        fixed = None if fixed is None else fixed_classes(network.nodes, linked, fixed)
        _check_room(linked, n_communities, min_size or 1, fixed)
    if resolution is not None:
        if n_communities is not None:
            raise InputError("give either the number of communities or a resolution, not both")
        if real_number("the resolution", resolution) == 0:
            raise InputError(f"the resolution must be a number above 0, not {resolution!r}")
    return Options(
        resolution=None if resolution is None else float(resolution),
        n_communities=n_communities,
        features=features,
        layer_weights=weights,
        min_size=min_size,
        fixed=fixed,
        mode=None if mode == "shared" else mode,
        seed=whole_number("the seed", seed, 0),
        threads=None if threads is None else whole_number("the number of threads", threads, 1),
        device=device,
        report=progress or Options.report,
    )


def _check_room(linked: NDArray[np.bool_], k: int | None, least: int, fixed: NDArray | None) -> None:
    """Refuse demands that the nodes with edges cannot meet."""
    classes = np.bincount(fixed[linked & (fixed >= 0)]) if fixed is not None else np.zeros(0)
    if k is not None and len(classes) > k:
        raise InputError(
            f"the fixed nodes have {len(classes):,} different labels, but the number of communities is {k:,}"
        )
    k = k or max(len(classes), 1)
    if np.maximum(classes, least).sum() + (k - len(classes)) * least > linked.sum():
        wanted = counted(k, "community", "communities") + (f" of at least {least:,} nodes" if least > 1 else "")
        held = ", of which some are fixed" if len(classes) else ""
        raise InputError(f"cannot make {wanted} from {counted(int(linked.sum()), 'node')} with edges{held}")


def _layer_weights(network: Multiplex, given: GivenWeights) -> NDArray[np.float64]:
    values = in_layer_order(network, given)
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

"""`detect`: from any input to communities, with its arguments checked before any method is loaded."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm.common.checks import real_number, whole_number
from gcfm.common.progress import Progress
from gcfm.common.text import counted
from gcfm.core.features import Features
from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError
from gcfm.io import read
from gcfm.io.side_inputs import attach, fixed_classes
from gcfm.measures.quality import in_layer_order
from gcfm.methods import METHODS, Method, Options
from gcfm.result import Result

GivenWeights = Sequence[float] | NDArray | Mapping[str, float]


def detect(
    network: Any,
    n_communities: int | None = None,
    features: Any = None,
    method: str | Method = "gcfm",
    seed: int = 0,
    *,
    layer_weights: GivenWeights | None = None,
    resolution: float | None = None,
    min_size: int | None = None,
    fixed: Any = None,
    runs: int = 1,
    executor: Any = None,
    threads: int | None = None,
    device: str = "cpu",
    progress: Progress | None = None,
) -> Result:
    """Find the communities of a multiplex network.

    Parameters
    ----------
    network
        A `Multiplex`, or anything that `gcfm.read` takes.
    n_communities
        Exactly this many. By default the number is chosen from the evidence.
    features
        Node attributes: a matrix with a row for each node, dense or sparse; a table keyed by node; a file of either; or
        the names of some of ``network.attributes``.
    method
        A name from `gcfm.methods.METHODS`, or a method with other settings, such as ``GCFM(width=32)``.
    seed
        The same seed gives the same communities. Global random state is neither read nor changed.
    layer_weights
        How much an edge of each layer counts, in layer order or by name (layers not named get 1). Zero leaves a layer
        out. By default the weights are learned.
    resolution
        Take the level of highest modularity at this resolution: above 1 for smaller communities, below for larger.
    min_size
        No community has fewer nodes. Those of smaller ones join their next best.
    fixed
        The communities of a few nodes, as a mapping from node to any label, or a table of the two. Nodes with the same
        label end up together, and nodes with different labels apart.
    runs
        Run this many times, and return the consensus with its `Result.stability`. Each run has one thread.
    executor
        Where those runs take place: a number of local processes, a Dask client or its scheduler's address, or any
        `concurrent.futures.Executor`. By default they start here, and local processes join in if they take long. The
        result is the same in each case.
    threads
        The most threads to use. By default, as many as PyTorch does. With an `executor`, the threads of each run.
    device
        Where the neural network runs: ``"cpu"``, ``"cuda"`` or ``"cuda:N"``.
    progress
        Called with the stage's name and the rough share of the work that is done, or None if that is unchanged.
        An exception that it raises stops the run.

    Returns
    -------
    Result
        Each node's community and confidence, the weight of each layer, and the tables that explain them.

    Raises
    ------
    InputError
        If the network or an option cannot be used, or the method does not take that option.
    WorkerError
        If the cluster cannot be reached, or a run is lost there again and again.
    GcfmError
        If the run would not fit in memory, or its loss is not finite.

    References
    ----------
    Cai and Wang (2023). A graph convolutional fusion model for community detection in multiplex networks. Data Mining
    and Knowledge Discovery 37, 1518-1547.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.detect(gcfm.example_path()).n_communities
    4
    """
    runs = whole_number("the number of runs", runs, 1)
    if runs == 1 and executor is not None:
        raise InputError("workers or a cluster share several runs; ask for more than one (runs, or --runs)")
    network, features = attach(read(network), features)
    options = checked_options(
        network,
        n_communities=n_communities,
        features=features,
        layer_weights=layer_weights,
        resolution=resolution,
        min_size=min_size,
        fixed=fixed,
        seed=seed,
        threads=threads,
        device=device,
        progress=progress,
    )
    options.report("Loading the method", 0.0)
    if runs > 1:
        from gcfm.runs.repetition import consensus

        return consensus(network, resolve(method), options, runs, executor)
    return run(network, resolve(method), options)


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
    seed: int = 0,
    threads: int | None = None,
    device: str = "cpu",
    progress: Progress | None = None,
) -> Options:
    if network.n_edges == 0:
        raise InputError("the network has no edges between different nodes, so there is nothing to group them by")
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

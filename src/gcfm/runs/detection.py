"""`detect`: from any input to communities, with its arguments checked before any method is loaded."""

from inspect import signature
from typing import Any

from gcfm.common.checks import whole_number
from gcfm.common.progress import Progress
from gcfm.core.partition import Mode
from gcfm.errors import InputError
from gcfm.io import read
from gcfm.io.side_inputs import attach
from gcfm.methods import Method
from gcfm.result import Result
from gcfm.runs.single_run import GivenWeights, checked_options, resolve, run


def detect(
    network: Any,
    n_communities: int | None = None,
    features: Any = None,
    method: str | Method = "gcfm",
    seed: int = 0,
    *,
    mode: Mode = "shared",
    layer_weights: GivenWeights | None = None,
    resolution: float | None = None,
    min_size: int | None = None,
    fixed: Any = None,
    runs: int = 1,
    executor: Any = None,
    threads: int | None = None,
    device: str = "cpu",
    progress: Progress | None = None,
    **reading: Any,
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
    mode
        "shared" gives each node one community. "temporal" gives it one in each layer, where the layers are steps in
        time, and "per-layer" where they have no order. Both learn how much changes. They take no `features`,
        `layer_weights`, `min_size` or `fixed`. With `n_communities` or a `resolution`, nodes move between the
        communities that these give, and none form or merge.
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
    **reading
        Keywords of `gcfm.read`, such as ``directed=False`` or ``time="t", window="1d"``.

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
    if unknown := [name for name in reading if name not in signature(read).parameters]:
        raise TypeError(f"detect() got an unexpected keyword argument {unknown[0]!r}")
    network, features = attach(read(network, **reading), features)
    options = checked_options(
        network,
        n_communities=n_communities,
        features=features,
        layer_weights=layer_weights,
        resolution=resolution,
        min_size=min_size,
        fixed=fixed,
        mode=mode,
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

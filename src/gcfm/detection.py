"""`detect`: from any input to communities."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from gcfm.errors import InputError
from gcfm.options import LayerWeights, Options, Progress
from gcfm.readers import read

if TYPE_CHECKING:
    from gcfm.model import GCFM
    from gcfm.result import Result


def detect(
    network: Any,
    n_communities: int | None = None,
    features: None = None,
    method: str | GCFM = "gcfm",
    seed: int = 0,
    *,
    layer_weights: LayerWeights | None = None,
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
        Must be None: node attributes are not supported.
    method
        ``"gcfm"``, or a `gcfm.model.GCFM` with other settings or parts.
    seed
        The same seed gives the same communities. Global random state is neither read nor changed.
    layer_weights
        How much an edge of each layer counts, in layer order or by name (layers not named get 1). Zero leaves a layer
        out. By default the weights are learned.
    threads
        The most threads to use. By default, as many as PyTorch does.
    device
        Where the neural network runs: ``"cpu"``, ``"cuda"`` or ``"cuda:N"``.
    progress
        Called with the stage's name and the rough share of the work that is done, or None if that is unchanged.
        An exception that it raises stops the run.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.detect(gcfm.example_path()).n_communities
    4
    """
    if features is not None:
        raise InputError("node attributes are not supported; call detect without features")
    network = read(network)
    options = Options.check(network, n_communities, layer_weights, seed, threads, device, progress)
    options.report("Loading PyTorch", 0.0)
    from gcfm.model import GCFM

    if method == GCFM.name:
        method = GCFM()
    if not isinstance(method, GCFM):
        raise InputError(f"unknown method {method!r}; expected {GCFM.name!r}")
    return method.run(network, options)

"""The generative model of Bazzi et al., in which nodes copy their community from layer to layer."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from gcfm.common.checks import real_number, whole_number
from gcfm.common.text import counted
from gcfm.errors import InputError
from gcfm.generators.benchmark import LARGEST, Benchmark, Frame
from gcfm.generators.blocks import block_edges

_MOST_SWEEPS = 100


def bazzi(
    n_nodes: int = 1000,
    n_layers: int = 4,
    mixing: float = 0.1,
    *,
    n_communities: int = 10,
    copying: float | Sequence[float] = 1.0,
    temporal: bool = False,
    concentration: float = 1.0,
    min_degree: float = 5,
    max_degree: float | None = None,
    degree_exponent: float = 2.0,
    noise_layers: int = 0,
    noise_degree: float | None = None,
    absent: float = 0.0,
    seed: int = 0,
) -> Benchmark:
    """A network from the multilayer generative model of Bazzi et al.

    Each layer has its own partition, and given that, is an independent degree-corrected block model. The result's
    `labels` are each node's most frequent community, and its `layer_labels` the partitions themselves.

    Parameters
    ----------
    mixing
        The share of edges that ignore the communities. Some of them fall inside one, so 1 means no structure.
    n_communities
        The number of labels. Some may go unused.
    copying
        The chance that a node takes its label from another layer and does not draw a new one. With 1, all layers have
        the same partition. If `temporal`, it may be a list with a value for each step; a low one is a change point.
    temporal
        Whether labels are copied from the previous layer, and not from any other.
    concentration
        Of the Dirichlet distribution of the communities' shares. Large values make their sizes alike.
    min_degree, max_degree, degree_exponent
        The power law of expected degrees, drawn anew in each layer. The default maximum is 70, or ``n_nodes - 1``.
    noise_layers, noise_degree, absent, seed
        As in `mlfr`.

    Returns
    -------
    Benchmark

    Raises
    ------
    InputError
        If a value is out of range, or no network of this size can meet them all.

    References
    ----------
    .. [1] Bazzi, Jeub, Arenas, Howison and Porter (2020). Physical Review Research 2:023100.

    Examples
    --------
    >>> made = bazzi(300, 3, 0.2, n_communities=4, copying=0.9)
    >>> made.layer_labels.shape
    (3, 300)
    """
    n = whole_number("the number of nodes", n_nodes, 2)
    k = int(real_number("the number of communities", whole_number("the number of communities", n_communities, 1), 1, n))
    mixing = real_number("the mixing", mixing, 0, 1)
    high = real_number("the maximum degree", min(70, n - 1) if max_degree is None else max_degree, 0.001, n - 1)
    low = real_number("the minimum degree", min_degree, 0.001, high)
    exponent = real_number("the degree exponent", degree_exponent, 0, 10)
    concentration = real_number("the concentration", concentration, 0.001, LARGEST)
    mean = _power_law((np.arange(100_000) + 0.5) / 100_000, low, high, exponent).mean()
    frame = Frame(n, n_layers, mean, noise_layers, noise_degree, absent)
    steps = n_layers - 1
    if np.ndim(copying) and (not temporal or np.shape(copying) != (steps,)):
        raise InputError(
            f"the chance of copying must be one number, or if temporal a list of {counted(steps, 'number')}"
        )
    chances = [real_number("the chance of copying", p, 0, 1) for p in np.ravel(np.asarray(copying, object))]

    rng = np.random.default_rng(whole_number("the seed", seed, 0))
    shares = rng.dirichlet(np.full(k, concentration), n_layers)
    labels = np.array([rng.choice(k, n, p=share) for share in shares], np.int32)
    if temporal:
        for s, chance in enumerate(np.broadcast_to(chances, steps), 1):
            labels[s] = np.where(rng.random(n) < chance, labels[s - 1], labels[s])
    elif steps:
        _copy_among_all(labels, shares, chances[0], rng)

    degrees = _power_law(rng.random((n_layers, n)), low, high, exponent)
    layers = (block_edges(degree, groups, mixing, rng) for degree, groups in zip(degrees, labels, strict=True))
    return frame.fill(layers, _most_frequent(labels), labels, degrees[0], rng)


def _power_law(quantile: NDArray, low: float, high: float, exponent: float) -> NDArray:
    if np.isclose(exponent, 1):
        return low * (high / low) ** quantile
    return low * (1 + quantile * ((high / low) ** (1 - exponent) - 1)) ** (1 / (1 - exponent))


def _copy_among_all(labels: NDArray, shares: NDArray, chance: float, rng: np.random.Generator) -> None:
    """Update layers at random: each node copies its label from any other layer, or else draws a new one."""
    n_layers, n = labels.shape
    # A label outlives t sweeps with probability exp(-(1 - chance) t), so further ones would change nothing.
    sweeps = min(_MOST_SWEEPS, int(10 / max(1 - chance, 1e-9)))
    node = np.arange(n)
    for s in rng.integers(0, n_layers, sweeps * n_layers):
        source = rng.integers(0, n_layers - 1, n)
        labels[s] = labels.take((source + (source >= s)) * n + node)
        new = np.flatnonzero(rng.random(n, np.float32) >= chance)
        labels[s, new] = rng.choice(shares.shape[1], len(new), p=shares[s])
        if chance == 1 and (labels == labels[0]).all():
            return
    if chance == 1:  # very many layers have not yet come to agree, as they would in the end
        labels[:] = labels[0]


def _most_frequent(labels: NDArray) -> NDArray:
    """Each column's most frequent value; of equals, the one that occurs first."""
    cell = labels.astype(np.int64) + np.arange(labels.shape[1]) * (int(labels.max()) + 1)
    _, which, count = np.unique(cell.T.ravel(), return_inverse=True, return_counts=True)
    return labels[count[which].reshape(cell.T.shape).argmax(1), np.arange(labels.shape[1])]

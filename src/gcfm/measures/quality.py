"""Multilayer modularity (Mucha et al. 2010), in time linear in the edges."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, repeat

import numpy as np
from numpy.typing import NDArray

from gcfm.common.checks import real_number
from gcfm.common.text import counted
from gcfm.core.labels import LayerLabels, codes
from gcfm.core.merging import distinct
from gcfm.core.multiplex import Layer, Multiplex
from gcfm.errors import InputError

Resolution = float | Sequence[float] | NDArray | Mapping[str, float]


def layer_modularity(
    network: Multiplex, labels: NDArray | LayerLabels, resolution: Resolution = 1.0
) -> NDArray[np.float64]:
    """See `gcfm.layer_modularity`."""
    groups = _groups(network, labels)
    return np.array(
        [
            community_terms(layer, group, gamma)[1].sum()
            for layer, gamma, group in zip(network.layers, _resolutions(network, resolution), groups, strict=True)
        ]
    )


def modularity(
    network: Multiplex,
    labels: NDArray | LayerLabels,
    resolution: Resolution = 1.0,
    coupling: float = 0.0,
    *,
    ordinal: bool = False,
) -> float:
    """See `gcfm.modularity`."""
    coupling = real_number("the coupling", coupling)
    scores = layer_modularity(network, labels, resolution)
    coupled = network.n_nodes * (network.n_layers - 1) * (2 if ordinal else network.n_layers)
    agreeing = _agreeing(labels, network.n_nodes, ordinal) if isinstance(labels, LayerLabels) and coupling else coupled
    return combined(network, scores, coupling * agreeing, coupling * coupled)


def combined(network: Multiplex, scores: NDArray, agreeing: float = 0.0, coupled: float = 0.0) -> float:
    """The network's modularity from those of its layers, and from the weight of the couplings."""
    if network.n_edges == 0:
        raise InputError("a network with no edges has no modularity")
    # Sums are taken in units of the largest weight, so that they cannot overflow.
    unit = max(max(x.weight.max(initial=0), -x.weight.min(initial=0)) for x in network.layers)
    volume = np.array([np.abs(x.weight / unit).sum() * (1 if x.directed else 2) for x in network.layers])
    return float((volume @ scores + agreeing / unit) / (volume.sum() + coupled / unit))


def community_terms(layer: Layer, group: NDArray, resolution: float = 1.0) -> tuple[NDArray, NDArray[np.float64]]:
    """Communities, among them all that have an edge in this layer, and what each adds to the layer's modularity."""
    if not layer.n_edges:
        return np.zeros(0, np.intp), np.zeros(0)
    a, b = group[layer.source], group[layer.target]
    size = int(max(a.max(), b.max())) + 1
    if size > 2 * layer.n_edges:
        communities, ends = distinct(np.concatenate([a, b]))
        (a, b), size = ends.reshape(2, -1), len(communities)
    else:
        communities = np.arange(size)

    lowest = layer.weight.min()
    share = layer.weight / max(layer.weight.max(), -lowest)
    share /= np.abs(share).sum()
    inside = np.flatnonzero(a == b)
    terms = np.bincount(a[inside], share[inside], size).astype(np.float64)
    for part in (share.clip(min=0), share.clip(max=0)) if lowest < 0 else (share,):
        out, into = np.bincount(a, part, size), np.bincount(b, part, size)
        terms -= resolution * (out * into if layer.directed else np.square((out + into) / 2)) / (out.sum() or 1)
    return communities, terms


def _groups(network: Multiplex, rows: NDArray | LayerLabels) -> Iterator[NDArray]:
    """Each node's community, for one layer after another."""
    n = network.n_nodes
    if not isinstance(rows, LayerLabels):
        group = codes(rows).astype(np.int32)
        alone = group < 0
        group[alone] = group.max(initial=0) + 1 + np.arange(alone.sum())
        yield from repeat(group, network.n_layers)
        return
    first_alone = rows.label.max(initial=0) + 1
    group = first_alone + np.arange(n)
    for low, high in pairwise(np.searchsorted(rows.layer, np.arange(network.n_layers + 1))):
        nodes = rows.node[low:high]
        group[nodes] = rows.label[low:high]
        yield group
        group[nodes] = first_alone + nodes


def _agreeing(rows: LayerLabels, n_nodes: int, ordinal: bool) -> int:
    """The ordered pairs of a node's copies that are coupled and have the same label."""
    key = rows.label * n_nodes + rows.node
    if ordinal:
        order = np.argsort(key, kind="stable")
        return 2 * int(((np.diff(key[order]) == 0) & (np.diff(rows.layer[order]) == 1)).sum())
    copies = np.unique(key, return_counts=True)[1]
    return int((copies * (copies - 1)).sum())


def in_layer_order(network: Multiplex, given: Resolution) -> object:
    """Values that were given by layer name, as a list with 1 for the layers not named. Others stay as they are."""
    if not isinstance(given, Mapping):
        return given
    named = {network.layer_index(str(name)): value for name, value in given.items()}
    return [named.get(s, 1.0) for s in range(network.n_layers)]


def _resolutions(network: Multiplex, given: Resolution) -> NDArray[np.float64]:
    values = in_layer_order(network, given)
    try:
        gamma = np.array(values, np.float64)
    except (TypeError, ValueError):
        gamma = np.array(np.nan)
    if not ((gamma >= 0) & (gamma < np.inf)).all():
        raise InputError(f"the resolution must be a finite number that is not negative, not {given!r}")
    if gamma.shape not in ((), (network.n_layers,)):
        raise InputError(f"got {counted(gamma.size, 'resolution')} for {counted(network.n_layers, 'layer')}")
    return np.broadcast_to(gamma, network.n_layers)

"""The measures as users call them: on a network and partitions in any form, which are first matched by name."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm.io import read
from gcfm.io.given_labels import labels_for, side_by_side
from gcfm.measures import quality
from gcfm.measures.agreement import Contingency
from gcfm.measures.quality import Resolution


def modularity(
    network: Any, labels: Any, resolution: Resolution = 1.0, coupling: float = 0.0, *, ordinal: bool = False
) -> float:
    """Q = (sum_s 2m_s Q_s + coupling * agreeing) / (sum_s 2m_s + coupling * coupled).

    Q_s is `layer_modularity`, and 2m_s the sum of the layer's absolute adjacency matrix. Of the ordered pairs of a
    node's copies in two layers, `coupled` are coupled, and `agreeing` of those have the same label.

    Parameters
    ----------
    network
        A `Multiplex`, or anything that `gcfm.read` takes.
    labels
        A partition in any form that `agreement` takes; or a label per node and layer, as an array or a frame of
        nodes x layers. Whatever has no label (-1, None, NaN or no row) is a community of its own.
    resolution
        One for all layers; or one each, in layer order or by name (layers not named get 1).
    coupling
        The weight that ties a node's copies together. With one label per node it adds the same constant to every
        partition (the paper's Theorem 1), so it is 0 unless asked for.
    ordinal
        Couple each layer only to the next, as for time steps. By default all pairs of layers are coupled.

    Returns
    -------
    float

    Raises
    ------
    InputError
        If the labels or the resolutions do not fit the network, or it has no edges.

    References
    ----------
    .. [1] Mucha, Richardson, Macon, Porter and Onnela (2010). Science 328:876-878.

    Examples
    --------
    >>> import gcfm
    >>> triangles = gcfm.Multiplex.from_edges(range(6), ["a"], [0, 1, 2, 3, 4, 5], [1, 2, 0, 4, 5, 3], [0] * 6)
    >>> round(modularity(triangles, [0, 0, 0, 1, 1, 1]), 6)
    0.5
    """
    network = read(network)
    return quality.modularity(network, labels_for(network, labels), resolution, coupling, ordinal=ordinal)


def layer_modularity(network: Any, labels: Any, resolution: Resolution = 1.0) -> NDArray[np.float64]:
    """Each layer's modularity Q_s; 0 for an empty layer. The parameters and errors are those of `modularity`.

    A directed layer expects out-degree times in-degree (Leicht and Newman 2008). In a signed layer, the modularity of
    the negative edges is taken from that of the positive ones, each weighted by its share of the absolute weight
    (Gómez et al. 2009).

    Returns
    -------
    numpy.ndarray
        A value for each layer.

    References
    ----------
    .. [1] Leicht and Newman (2008). Physical Review Letters 100:118703.
    .. [2] Gómez, Jensen and Arenas (2009). Physical Review E 80:016114.

    Examples
    --------
    >>> import gcfm
    >>> pairs = gcfm.Multiplex.from_edges(range(4), ["a", "b"], [0, 2, 1], [1, 3, 2], [0, 0, 1])
    >>> layer_modularity(pairs, [0, 0, 1, 1]).tolist()
    [0.5, -0.5]
    """
    network = read(network)
    return quality.layer_modularity(network, labels_for(network, labels), resolution)


def agreement(truth: Any, labels: Any) -> dict[str, float]:
    """All four measures of how far two partitions agree.

    Parameters
    ----------
    truth, labels
        A `Result` or its saved file, a pandas series by its index, a dict from node to label, a list of sets of nodes,
        a table or its file, a clustering of igraph, or an array. They are matched by name if both have names. A node is
        left out if either label is missing: -1, None or NaN.

    Returns
    -------
    dict
        `nmi`, `ami`, `ari` and `purity` by name, and under ``compared`` the number of nodes that have both labels.

    Raises
    ------
    InputError
        If the two cannot be matched, a node is in two communities, or none has both labels.

    Examples
    --------
    >>> agreement(["a", "a", "b", None], [1, 1, 0, 0])
    {'nmi': 1.0, 'ami': 1.0, 'ari': 1.0, 'purity': 1.0, 'compared': 3}
    """
    table = Contingency(*side_by_side(truth, labels))
    return {"nmi": table.nmi(), "ami": table.ami(), "ari": table.ari(), "purity": table.purity(), "compared": table.n}


def nmi(truth: Any, labels: Any) -> float:
    """Mutual information over the arithmetic mean of the two entropies.

    The parameters and the errors are those of `agreement`.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> round(nmi([0, 0, 1, 1], [0, 0, 1, 2]), 2)
    0.8
    """
    return Contingency(*side_by_side(truth, labels)).nmi()


def ami(truth: Any, labels: Any) -> float:
    """`nmi`, adjusted for chance.

    The parameters and the errors are those of `agreement`.

    Returns
    -------
    float
        1 for the same partition, and 0 on average for random ones with the same sizes.

    References
    ----------
    .. [1] Vinh, Epps and Bailey (2010). Journal of Machine Learning Research 11:2837-2854.

    Examples
    --------
    >>> round(ami([0, 0, 1, 1], [0, 0, 1, 2]), 2)
    0.57
    """
    return Contingency(*side_by_side(truth, labels)).ami()


def ari(truth: Any, labels: Any) -> float:
    """The adjusted Rand index.

    The parameters and the errors are those of `agreement`.

    Returns
    -------
    float
        1 for the same partition, and 0 on average for random ones with the same sizes.

    References
    ----------
    .. [1] Hubert and Arabie (1985). Journal of Classification 2:193-218.

    Examples
    --------
    >>> round(ari([0, 0, 1, 1], [0, 0, 1, 2]), 2)
    0.57
    """
    return Contingency(*side_by_side(truth, labels)).ari()


def purity(truth: Any, labels: Any) -> float:
    """The share of nodes that are in their community's most common true class.

    The parameters and the errors are those of `agreement`.

    Returns
    -------
    float
        Up to 1.

    Examples
    --------
    >>> round(purity([0, 0, 1, 1], [0, 0, 1, 2]), 2)
    1.0
    """
    return Contingency(*side_by_side(truth, labels)).purity()

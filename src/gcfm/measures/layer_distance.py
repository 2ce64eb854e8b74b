"""The paper's Theorem 2: how differently a node is wired in two layers, seen through one step of convolution."""

from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.common.text import counted
from gcfm.core.multiplex import Multiplex
from gcfm.core.weights import pairs
from gcfm.errors import InputError


def encoding_distance(
    network: Multiplex, first: int | str, second: int | str, encoding: Any = None
) -> NDArray[np.float64]:
    """For each node i, the length of (P_first X - P_second X)_i, where P = D^-1/2 (A + I) D^-1/2.

    Degrees include the loop. A layer's weights are scaled to a mean absolute value of 1, so their unit does not matter.
    The two directions of a pair add up, and a negative edge adds to the degree by its absolute weight.

    Parameters
    ----------
    first, second
        Two layers, by position or name.
    encoding
        X, with a row for each node, dense or sparse, such as `Result.embedding`. By default it is the identity: each
        node has a direction of its own, so only sharing the very same neighbours counts as being alike.

    Returns
    -------
    numpy.ndarray
        A distance for each node.

    Raises
    ------
    InputError
        If there is no such layer, or the encoding is not a finite matrix with a row for each node.

    References
    ----------
    .. [1] Cai and Wang (2023). Data Mining and Knowledge Discovery 37:1518-1547. Theorem 2.

    Examples
    --------
    >>> network = Multiplex.from_edges("abcde", ["x", "y"], [0, 0, 2, 2], [1, 1, 3, 4], [0, 1, 0, 1])
    >>> encoding_distance(network, "x", "y").round(2).tolist()
    [0.0, 0.0, 0.71, 0.71, 0.71]
    """
    (own_a, a), (own_b, b) = (convolution(network, layer) for layer in (first, second))
    return _lengths((a - b + sp.diags_array(own_a - own_b)) @ _encoding(network, encoding))


def encoding_bound(
    network: Multiplex, first: int | str, second: int | str, encoding: Any = None
) -> dict[str, NDArray[np.float64]]:
    """The paper's Eq. A8, an upper bound on `encoding_distance`, which takes the same arguments.

    Returns
    -------
    A table with a row for each node i, and these columns.

    degree
        ``|1/d_i1 - 1/d_i2| |x_i|``, from the node's own encoding.
    common
        The sum of ``|P_iu1 - P_iu2| |x_u|`` over its neighbours u in both layers.
    other
        The length of the sum of ``P_iv x_v`` over its neighbours in the first layer only, plus that for the second.
    bound
        The sum of the three.

    Examples
    --------
    >>> network = Multiplex.from_edges("abc", ["x", "y"], [0, 0], [1, 2], [0, 1])
    >>> encoding_bound(network, "x", "y")["bound"].round(2).tolist()
    [1.0, 1.0, 1.0]
    """
    (own_a, a), (own_b, b) = (convolution(network, layer) for layer in (first, second))
    x = _encoding(network, encoding)
    both, lengths = (a != 0).multiply(b != 0), _lengths(x)
    terms = {
        "degree": np.abs(own_a - own_b) * lengths,
        "common": abs(a - b).multiply(both) @ lengths,
        "other": _lengths((a - a.multiply(both)) @ x) + _lengths((b - b.multiply(both)) @ x),
    }
    return {**terms, "bound": terms["degree"] + terms["common"] + terms["other"]}


def convolution(network: Multiplex, layer: int | str) -> tuple[NDArray[np.float64], sp.csr_array]:
    """The diagonal of a layer's P, and the rest of it."""
    u, v, w = pairs(network.layers[network.layer_index(layer)])
    own = 1 / (1 + np.bincount(np.append(u, v), np.tile(np.abs(w), 2), network.n_nodes))
    half = sp.csr_array((w * np.sqrt(own[u] * own[v]), (u, v)), shape=(network.n_nodes,) * 2)
    return own, half + half.T


def _encoding(network: Multiplex, given: Any) -> sp.csr_array | NDArray:
    if given is None:
        return sp.eye_array(network.n_nodes, format="csr")
    try:
        x: Any = sp.csr_array(given, dtype=np.float64) if sp.issparse(given) else np.asarray(given, np.float64)
    except (TypeError, ValueError):
        raise InputError("the encoding must be a matrix of numbers") from None
    if x.ndim != 2 or x.shape[0] != network.n_nodes:
        raise InputError(f"the encoding has shape {x.shape}; expected a matrix with {counted(network.n_nodes, 'row')}")
    if not np.isfinite(x.sum()):
        raise InputError("the encoding must be finite")
    return x


def _lengths(rows: sp.csr_array | NDArray) -> NDArray[np.float64]:
    return np.sqrt((rows * rows).sum(1))

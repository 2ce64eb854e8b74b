"""Labels of any kind as whole numbers."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gcfm.common.text import counted
from gcfm.core.merging import distinct
from gcfm.core.multiplex import Multiplex
from gcfm.errors import InputError


def codes(labels: ArrayLike) -> NDArray[np.intp]:
    """Number the distinct labels from 0. A missing label, which is -1, None or NaN, becomes -1."""
    array = np.asarray(labels)
    if array.ndim != 1:
        raise InputError(f"expected one label per node, but the labels have shape {array.shape}")
    if array.dtype.kind in "iuf":
        known = (array != -1) & (array == array)
        numbers = np.full(len(array), -1)
        numbers[known] = distinct(array[known])[1]
        return numbers
    seen: dict[object, int] = {}
    values = np.asarray(labels, object).tolist()
    return np.array([-1 if _missing(v) else seen.setdefault(v, len(seen)) for v in values], np.intp)


def positions(kind: str, names: Sequence[Hashable], wanted: Iterable[Hashable]) -> NDArray[np.intp]:
    """Where each wanted name stands among the names of a network's nodes or layers."""
    position = {name: at for at, name in enumerate(names)}
    try:
        return np.array([position[name] for name in wanted], np.intp)
    except KeyError as error:
        raise InputError(f"the network has no {kind} {error.args[0]!r}") from None


@dataclass(frozen=True, eq=False)
class LayerLabels:
    """The labels of nodes within layers: a row for each pair that has one, in order of layer and then of node."""

    node: NDArray[np.intp]
    layer: NDArray[np.intp]
    label: NDArray[np.intp]

    @classmethod
    def from_array(cls, network: Multiplex, array: NDArray) -> LayerLabels:
        """From an array of nodes x layers."""
        if array.shape != (network.n_nodes, network.n_layers):
            expected = f"{counted(network.n_nodes, 'row')} and {counted(network.n_layers, 'column')}"
            raise InputError(f"the labels have shape {array.shape}; a label per node and layer takes {expected}")
        label = codes(array.T.ravel())
        known = np.flatnonzero(label >= 0)
        return cls(known % network.n_nodes, known // network.n_nodes, label[known])

    @classmethod
    def from_rows(cls, network: Multiplex, node: NDArray, layer: NDArray, label: NDArray) -> LayerLabels:
        """From rows of positions and `codes`, in any order. Rows may repeat, but not contradict each other."""
        if not len(node) == len(layer) == len(label):
            raise InputError("the columns node, layer and community must have the same length")
        _, first, pair = np.unique(layer * network.n_nodes + node, return_index=True, return_inverse=True)
        if (clash := np.flatnonzero(label != label[first][pair])).size:
            name, within = network.nodes[node[clash[0]]], network.layer_names[layer[clash[0]]]
            raise InputError(f"the node {name!r} has two labels in the layer {within!r}")
        first = first[label[first] >= 0]
        return cls(node[first], layer[first], label[first])


def _missing(value: object) -> bool:
    return value is None or (isinstance(value, int | float) and (value == -1 or value != value))

"""The validated network type that every reader builds and every method consumes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from gcfm.common.html import render
from gcfm.common.text import counted
from gcfm.core.limits import check_size
from gcfm.core.merging import Pairs, distinct
from gcfm.errors import InputError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

UNKNOWN_KIND = "unknown"  # of a node that was added to a two-mode network from elsewhere
Direction = bool | Sequence[bool | None] | None
_INFERRED = {
    True: "inferred, as some pairs are listed both ways and others differ by direction",
    False: "inferred, as each layer lists every pair once or is symmetric",
}
_Rows = tuple[NDArray[np.int32], NDArray[np.int32], NDArray | None]


@dataclass(frozen=True, eq=False)
class Layer:
    """One layer's distinct edges as read-only arrays. An undirected edge stands once, with ``source < target``."""

    name: str
    source: NDArray[np.int32]
    target: NDArray[np.int32]
    weight: NDArray[np.float64]
    directed: bool

    def __post_init__(self) -> None:
        for array in (self.source, self.target, self.weight):
            array.flags.writeable = False

    @property
    def n_edges(self) -> int:
        return len(self.source)

    @property
    def weighted(self) -> bool:
        return bool((self.weight != 1).any())

    @property
    def signed(self) -> bool:
        """Whether any edge has a negative weight."""
        return bool(self.weight.min(initial=0) < 0)

    @property
    def present(self) -> NDArray[np.int32]:
        """Indices of the nodes that have an edge in this layer."""
        return distinct(np.concatenate([self.source, self.target]))[0].astype(np.int32)


@dataclass(frozen=True, eq=False)
class Crossings:
    """Edges that join a node in one layer to a node in another, as positions among the nodes and the layers.

    They are distinct, and have a direction if any layer has. Otherwise each stands once.
    """

    source: NDArray[np.int32]
    source_layer: NDArray[np.int32]
    target: NDArray[np.int32]
    target_layer: NDArray[np.int32]
    weight: NDArray[np.float64]

    def __post_init__(self) -> None:
        for array in vars(self).values():
            array.flags.writeable = False

    @classmethod
    def from_rows(cls, ends: NDArray, layers: NDArray, weight: NDArray | None, directed: bool) -> Crossings | None:
        """Merge rows by the rules for a layer's. `ends` and `layers` hold the sources, and below them the targets."""
        places, at = distinct((layers.astype(np.int64) << 32 | ends).ravel())
        u, v = at.astype(np.int32).reshape(2, -1)
        pairs = Pairs.from_rows(range(len(places)), "between layers", u, v, weight)
        u, v, w = pairs.directed() if directed else pairs.undirected()
        node, layer = places.astype(np.int32), (places >> 32).astype(np.int32)
        return cls(node[u], layer[u], node[v], layer[v], w) if len(w) else None


@dataclass(frozen=True, eq=False, repr=False)
class Multiplex:
    """One set of named nodes with any number of named layers of edges.

    Build one with `gcfm.read` or `Multiplex.from_edges`. Memory is linear in nodes plus edges.

    Attributes
    ----------
    nodes
        The nodes' names. Every per-node array in gcfm follows this order.
    layers
        The layers. Every per-layer array follows this order.
    notes
        What was merged, left out or inferred on the way in, a sentence each.
    attributes
        What the input says about the nodes, by column name: float64 with NaN for gaps, or objects that are text with
        None for gaps. No method uses them unless asked to.
    direction
        Why the layers are directed or not.
    kinds
        In a two-mode network, each node's kind as text, such as "user" or "item". Otherwise None.
    crossings
        The edges between layers, if the input has any. Only the modes with a community for each layer use them.
    numbered_layers
        Whether the layers came as whole numbers. See `layer_ids`.

    Examples
    --------
    >>> import gcfm
    >>> network = gcfm.read(gcfm.example_path())
    >>> network.layer_names[0], network.layers[0].n_edges
    ('projects', 155)
    """

    nodes: tuple[Hashable, ...]
    layers: tuple[Layer, ...]
    notes: tuple[str, ...] = ()
    attributes: Mapping[str, NDArray] = field(default_factory=dict)
    direction: str = "as asked"
    kinds: NDArray[np.object_] | None = None
    crossings: Crossings | None = None
    numbered_layers: bool = False

    @classmethod
    def from_edges(
        cls,
        nodes: Sequence[Hashable],
        layer_names: Sequence[str],
        source: ArrayLike,
        target: ArrayLike,
        layer: ArrayLike,
        weight: ArrayLike | None = None,
        *,
        directed: Direction = None,
        notes: Sequence[str] = (),
        attributes: Mapping[str, ArrayLike] | None = None,
    ) -> Multiplex:
        """Validate and merge rows of edges.

        Repeated rows add up, an undirected edge listed both ways is one edge, and loops, zero weights and round-off
        around zero are left out. Negative weights are kept.

        Parameters
        ----------
        source, target, layer, weight
            A value for each row. The first three are positions in `nodes` and `layer_names`.
        directed
            One value for all layers or one for each. The layers with None are directed if any of them lists some pairs
            both ways without being symmetric.

        Returns
        -------
        Multiplex

        Raises
        ------
        InputError
            If a name is repeated, a position is out of range, a weight is not finite, or the lengths differ.

        Examples
        --------
        >>> Multiplex.from_edges(["Ann", "Bo", "Cy"], ["work"], [0, 1], [1, 2], [0, 0])
        Multiplex(3 nodes, 1 layer, 2 edges)
        """
        check_size(len(nodes), len(layer_names))
        u, v, w = _rows(len(nodes), source, target, weight)
        s = _indices(layer, len(layer_names), "layer", np.min_scalar_type(len(layer_names)))
        if s.shape != u.shape:
            raise InputError("source, target, layer and weight must have the same length")
        rows = ((u[part], v[part], None if w is None else w[part]) for part in _by_layer(s, len(layer_names)))
        return cls.from_layers(nodes, layer_names, rows, directed=directed, notes=notes, attributes=attributes)

    @classmethod
    def from_layers(
        cls,
        nodes: Sequence[Hashable],
        layer_names: Sequence[str],
        rows: Iterable[tuple[ArrayLike, ArrayLike, ArrayLike | None]],
        *,
        directed: Direction = None,
        notes: Sequence[str] = (),
        attributes: Mapping[str, ArrayLike] | None = None,
    ) -> Multiplex:
        """As `from_edges`, for rows that come layer by layer, each as ``(source, target, weight or None)``."""
        check_size(len(nodes), len(layer_names))
        if not isinstance(nodes, range):
            _check_distinct(nodes, "node")
        nodes, names = tuple(nodes), tuple(map(str, layer_names))
        _check_distinct(names, "layer")
        stated = list(directed) if isinstance(directed, Sequence) else [directed] * len(names)
        if len(stated) != len(names):
            raise InputError(f"directed has {counted(len(stated), 'value')}; expected one for each layer")
        pairs = [Pairs.from_rows(nodes, name, *_rows(len(nodes), *x)) for name, x in zip(names, rows, strict=True)]

        said = list(notes)
        inferred = any(p.shows_direction for p, way in zip(pairs, stated, strict=True) if way is None)
        layers = []
        tally: Counter[str] = Counter()
        for name, way in zip(names, stated, strict=True):
            one, arcs = pairs.pop(0), inferred if way is None else bool(way)
            layers.append(Layer(name, *(one.directed() if arcs else one.undirected()), directed=arcs))
            tally.update(one.tally)
        said += [f"{what}: {count:,}" for what, count in tally.items() if count]
        columns = {str(name): _attribute(name, x, len(nodes)) for name, x in (attributes or {}).items()}
        return cls(nodes, tuple(layers), tuple(said), columns, _INFERRED[inferred] if None in stated else "as asked")

    @property
    def layer_names(self) -> tuple[str, ...]:
        return tuple(layer.name for layer in self.layers)

    @property
    def layer_ids(self) -> tuple[str, ...] | tuple[int, ...]:
        """The layers as a result's tables give them: their names, or the whole numbers that they came as."""
        return tuple(map(int, self.layer_names)) if self.numbered_layers else self.layer_names

    @property
    def n_nodes(self) -> int:
        return len(self.nodes)

    @property
    def n_layers(self) -> int:
        return len(self.layers)

    @property
    def n_edges(self) -> int:
        """Distinct edges within layers, loops left out."""
        return sum(layer.n_edges for layer in self.layers)

    @property
    def directed(self) -> bool:
        """Whether any layer is directed."""
        return any(layer.directed for layer in self.layers)

    @property
    def weighted(self) -> bool:
        """Whether any edge has a weight other than 1."""
        return any(layer.weighted for layer in self.layers)

    @property
    def signed(self) -> bool:
        """Whether any edge has a negative weight."""
        return any(layer.signed for layer in self.layers)

    @property
    def isolated(self) -> NDArray[np.bool_]:
        """For each node, whether it has no edge in any layer."""
        alone = np.ones(self.n_nodes, bool)
        for layer in self.layers:
            alone[layer.source] = alone[layer.target] = False
        return alone

    def adjacency(self, layer: int | str) -> csr_array:
        """The sparse adjacency matrix of a layer, chosen by position or name. It is symmetric if undirected."""
        from scipy.sparse import csr_array

        edges = self.layers[self.layer_index(layer)]
        matrix = csr_array((edges.weight, (edges.source, edges.target)), shape=(self.n_nodes, self.n_nodes))
        return matrix if edges.directed else matrix + matrix.T

    def layer_index(self, layer: int | str) -> int:
        """The position of a layer that is given by name or by position."""
        if isinstance(layer, str):
            if layer not in self.layer_names:
                raise InputError(f"there is no layer {layer!r}; the layers are {', '.join(self.layer_names)}")
            return self.layer_names.index(layer)
        if layer not in range(self.n_layers):
            raise InputError(f"there is no layer at position {layer!r} among {counted(self.n_layers, 'layer')}")
        return int(layer)

    def _repr_html_(self) -> str:
        return render("core/multiplex.html", network=self, read=what_was_read(self), layers=self.layers[:12])

    def __repr__(self) -> str:
        sizes = (self.n_nodes, "node"), (self.n_layers, "layer"), (self.n_edges, "edge")
        return f"Multiplex({', '.join(counted(*size) for size in sizes)})"


def only(layer: Layer, edges: NDArray[np.bool_]) -> Layer:
    """The layer with some of its edges."""
    return replace(layer, source=layer.source[edges], target=layer.target[edges], weight=layer.weight[edges])


def edge_rows(network: Multiplex) -> tuple[NDArray, NDArray, NDArray, NDArray | None, NDArray]:
    """Every edge's source, target, layer, target's layer and weight, layer by layer and then the crossings.

    Without crossings, the targets' layers are None.
    """
    parts = [*network.layers, *([network.crossings] if network.crossings else [])]
    source, target, weight = (np.concatenate([vars(x)[name] for x in parts]) for name in ("source", "target", "weight"))
    layer = np.repeat(np.arange(network.n_layers, dtype=np.int32), [x.n_edges for x in network.layers])
    if not (between := network.crossings):
        return source, target, layer, None, weight
    return source, target, np.append(layer, between.source_layer), np.append(layer, between.target_layer), weight


def what_was_read(network: Multiplex) -> list[str]:
    sizes = counted(network.n_nodes, "node"), counted(network.n_layers, "layer"), counted(network.n_edges, "edge")
    isolated = int(network.isolated.sum())
    kinds = [] if network.kinds is None else Counter(network.kinds.tolist()).items()
    notes = [
        *([f"two-mode, with nodes by kind: {', '.join(f'{kind} {n:,}' for kind, n in kinds)}"] if kinds else []),
        f"direction: {network.direction}",
        *network.notes,
        *([f"nodes with no edge: {isolated:,}"] if isolated else []),
    ]
    return [f"{', '.join(sizes)}; {kind_of(network.layers)}", *(f"  {note}" for note in notes)]


def kind_of(layers: Sequence[Layer]) -> str:
    n_directed = sum(layer.directed for layer in layers)
    way = "undirected" if not n_directed else "directed" if n_directed == len(layers) else "partly directed"
    if any(layer.signed for layer in layers):
        return f"{way}, with negative weights"
    return f"{way}, {'' if any(layer.weighted for layer in layers) else 'un'}weighted"


def _check_distinct(names: Sequence[Hashable], kind: str) -> None:
    if len(set(names)) < len(names):
        raise InputError(f"the {kind} name {Counter(names).most_common(1)[0][0]!r} is used more than once")


def _indices(values: ArrayLike, size: int, what: str, dtype: DTypeLike = np.int32) -> NDArray:
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= size)):
        raise InputError(f"{what} must be a list of whole numbers from 0 to {size - 1}")
    return array.astype(dtype, copy=False)


def _by_layer(layer: NDArray, n_layers: int) -> Iterator[slice | NDArray[np.intp]]:
    """The rows of each layer. For a few layers, a pass for each is faster and smaller than a sort."""
    in_order = not (layer[1:] < layer[:-1]).any()
    if not in_order and n_layers <= 8:
        return (np.flatnonzero(layer == at) for at in range(n_layers))
    order = None if in_order else np.argsort(layer, kind="stable")
    starts = np.searchsorted(layer, np.arange(n_layers + 1, dtype=layer.dtype), sorter=order)
    return (slice(low, high) if order is None else order[low:high] for low, high in pairwise(starts))


def _rows(n_nodes: int, source: ArrayLike, target: ArrayLike, weight: ArrayLike | None) -> _Rows:
    u, v = _indices(source, n_nodes, "source"), _indices(target, n_nodes, "target")
    w = None if weight is None else np.asarray(weight)
    if w is not None and w.dtype.kind not in "biuf":
        raise InputError(f"the weights are of type {w.dtype}; expected real numbers")
    if u.shape != v.shape or (w is not None and w.shape != u.shape):
        raise InputError("source, target, layer and weight must have the same length")
    return u, v, w


def _attribute(name: str, values: ArrayLike, n_nodes: int) -> NDArray:
    column = np.array(values)
    if column.shape != (n_nodes,):
        raise InputError(f"the attribute {name!r} has shape {column.shape}; expected a value for each of the nodes")
    column = column.astype(np.float64 if column.dtype.kind in "biuf" else object, copy=False)
    column.flags.writeable = False
    return column

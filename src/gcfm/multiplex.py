"""The validated network type that every reader builds and every method consumes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gcfm.errors import InputError

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# A negative weight this small beside its layer's largest is round-off in single precision, not hostility.
ROUND_OFF = 1e-7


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
    def present(self) -> NDArray[np.int32]:
        """Indices of the nodes that have an edge in this layer."""
        return np.union1d(self.source, self.target)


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
    """

    nodes: tuple[Hashable, ...]
    layers: tuple[Layer, ...]
    notes: tuple[str, ...] = ()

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
        directed: bool | None = None,
        notes: Sequence[str] = (),
    ) -> Multiplex:
        """Validate and merge rows of edges, given as indices into `nodes` and `layer_names`.

        Repeated rows add up, an undirected edge listed both ways is one edge, and loops and zero weights are left
        out. With ``directed=None``, the network is directed if any layer lists some pairs both ways without being
        symmetric.

        Examples
        --------
        >>> Multiplex.from_edges(["Ann", "Bo", "Cy"], ["work"], [0, 1], [1, 2], [0, 0])
        Multiplex(3 nodes, 1 layer, 2 edges)
        """
        nodes, names = tuple(nodes), tuple(map(str, layer_names))
        _check_distinct(nodes, "node")
        _check_distinct(names, "layer")
        u, v = _indices(source, len(nodes), "source"), _indices(target, len(nodes), "target")
        s = _indices(layer, len(names), "layer")
        w = np.ones(len(u)) if weight is None else np.asarray(weight, np.float64)
        if not u.shape == v.shape == s.shape == w.shape:
            raise InputError("source, target, layer and weight must have the same length")

        tally: Counter[str] = Counter()
        pairs = []
        if (s[1:] < s[:-1]).any():
            order = np.argsort(s.astype(np.min_scalar_type(len(names))), kind="stable")
            u, v, s, w = u[order], v[order], s[order], w[order]
        starts = np.searchsorted(s, np.arange(len(names) + 1, dtype=np.int32))
        for name, (low, high) in zip(names, pairwise(starts), strict=True):
            arcs = _usable_arcs(nodes, name, u[low:high], v[low:high], w[low:high], tally)
            pairs.append(_Pairs.from_arcs(name, *arcs, tally))

        said = list(notes)
        if directed is None and (directed := any(p.both_ways.any() and not p.symmetric for p in pairs)):
            said.append("read as directed, because some pairs are listed both ways and others differ by direction")
        layers = tuple(p.directed() if directed else p.merged(tally) for p in pairs)
        said += [f"{what}: {count:,}" for what, count in tally.items() if count]
        return cls(nodes, layers, tuple(said))

    @property
    def layer_names(self) -> tuple[str, ...]:
        return tuple(layer.name for layer in self.layers)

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
    def isolated(self) -> NDArray[np.bool_]:
        """For each node, whether it has no edge in any layer."""
        alone = np.ones(self.n_nodes, bool)
        for layer in self.layers:
            alone[layer.source] = alone[layer.target] = False
        return alone

    def adjacency(self, layer: int | str) -> csr_array:
        """The sparse adjacency matrix of a layer, chosen by position or name. It is symmetric if undirected."""
        from scipy.sparse import csr_array

        edges = self.layers[self.layer_index(layer) if isinstance(layer, str) else layer]
        matrix = csr_array((edges.weight, (edges.source, edges.target)), shape=(self.n_nodes, self.n_nodes))
        return matrix if edges.directed else matrix + matrix.T

    def layer_index(self, name: str) -> int:
        """The position of the layer with this name."""
        if name not in self.layer_names:
            raise InputError(f"there is no layer {name!r}; the layers are {', '.join(self.layer_names)}")
        return self.layer_names.index(name)

    def __repr__(self) -> str:
        sizes = (self.n_nodes, "node"), (self.n_layers, "layer"), (self.n_edges, "edge")
        return f"Multiplex({', '.join(counted(*size) for size in sizes)})"


def counted(number: int, singular: str, plural: str | None = None) -> str:
    """A number with its noun, such as ``1,200 nodes``."""
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"


def _check_distinct(names: tuple[Hashable, ...], kind: str) -> None:
    if len(set(names)) < len(names):
        raise InputError(f"the {kind} name {Counter(names).most_common(1)[0][0]!r} is used more than once")


def _indices(values: ArrayLike, size: int, what: str) -> NDArray[np.int32]:
    array = np.asarray(values)
    if array.ndim != 1 or (array.size and (array.dtype.kind not in "iu" or array.min() < 0 or array.max() >= size)):
        raise InputError(f"{what} must be a list of whole numbers from 0 to {size - 1}")
    return array.astype(np.int32, copy=False)


def _usable_arcs(
    nodes: tuple[Hashable, ...], name: str, u: NDArray, v: NDArray, w: NDArray, tally: Counter[str]
) -> tuple[NDArray, NDArray, NDArray]:
    """Refuse weights that mean nothing here, and leave out loops and zeros."""
    loop = u == v
    bad = ~np.isfinite(w)
    if not bad.any():
        bad = (w < -ROUND_OFF * w.max(initial=0)) & ~loop
    if bad.any():
        at = int(bad.argmax())
        raise InputError(
            f"layer {name!r}: the edge from {nodes[u[at]]!r} to {nodes[v[at]]!r} has weight {w[at]:g}; "
            "expected a finite number that is not negative"
        )
    zero = (w <= 0) & ~loop
    tally["loops left out"] += int(loop.sum())
    tally["rows of weight zero left out"] += int(zero.sum())
    keep = ~(loop | zero)
    return (u, v, w) if keep.all() else (u[keep], v[keep], w[keep])


@dataclass(frozen=True)
class _Pairs:
    """A layer's distinct pairs ``low < high``, with the weight listed in each direction."""

    name: str
    low: NDArray[np.int32]
    high: NDArray[np.int32]
    forward: NDArray[np.float64]
    backward: NDArray[np.float64]
    both_ways: NDArray[np.bool_]
    mirrored: bool  # the pairs that are listed both ways have the same weight both ways

    @classmethod
    def from_arcs(cls, name: str, u: NDArray, v: NDArray, w: NDArray, tally: Counter[str]) -> _Pairs:
        key = np.minimum(u, v).astype(np.int64) << 32 | np.maximum(u, v)
        distinct, pair = np.unique(key, return_inverse=True)
        sums = np.bincount(2 * pair + (u > v), w, 2 * len(distinct)).astype(np.float64, copy=False)
        if not np.isfinite(sums).all():
            raise InputError(f"layer {name!r}: repeated rows add up to a weight too large to represent")
        tally["repeated rows added up"] += len(key) - int(np.count_nonzero(sums))
        forward, backward = sums[::2], sums[1::2]
        both = (forward > 0) & (backward > 0)
        mirrored = np.allclose(forward[both], backward[both], rtol=10 * ROUND_OFF, atol=0)
        return cls(
            name, (distinct >> 32).astype(np.int32), distinct.astype(np.int32), forward, backward, both, mirrored
        )

    @property
    def symmetric(self) -> bool:
        return self.mirrored and bool(self.both_ways.all())

    def merged(self, tally: Counter[str]) -> Layer:
        tally["pairs listed both ways and read as one edge"] += int(self.both_ways.sum())
        weight = np.maximum(self.forward, self.backward) if self.mirrored else self.forward + self.backward
        return Layer(self.name, self.low, self.high, weight, directed=False)

    def directed(self) -> Layer:
        weight = np.concatenate([self.forward, self.backward])
        listed = weight > 0
        source, target = np.concatenate([self.low, self.high]), np.concatenate([self.high, self.low])
        return Layer(self.name, source[listed], target[listed], weight[listed], directed=True)

"""Partitions in every form that users have, matched by name to a network or to each other.

The reader of tables is imported where it is used, so that plain arrays do not wait for Arrow.
"""

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcfm.common.tables import named
from gcfm.core.labels import LayerLabels, codes
from gcfm.core.multiplex import Multiplex
from gcfm.core.partition import Partition
from gcfm.errors import InputError
from gcfm.io.names import node_positions
from gcfm.result import load


@dataclass(frozen=True, eq=False)
class GivenLabels:
    """Labels as `codes`, with what the source says of whose they are.

    Attributes
    ----------
    names, layers
        The node and the layer of each label. None if the source has none.
    ordered
        Whether the labels go by their order, and not by their names, when they are set beside labels with no names.
    counting
        Whether the names only count the rows from 0, as pandas does by default, and so may be no names at all.
    """

    labels: NDArray[np.intp]
    names: Sequence[Hashable] | None = None
    layers: Sequence[Hashable] | None = None
    ordered: bool = True
    counting: bool = False

    @classmethod
    def of(cls, source: Any, nodes: Sequence[Hashable] = (), by_layer: bool = True) -> "GivenLabels":
        """`nodes` help to find a table's column of names. Unless `by_layer`, a result gives its main communities."""
        if is_saved(source):
            source = load(source)
        if isinstance(source, Partition):
            if not (by_layer and (rows := source.by_layer)):
                return cls(source.labels, source.nodes)
            return cls(rows.label, named(source.nodes, rows.node), named(source.layer_names, rows.layer))
        if hasattr(source, "membership") and hasattr(getattr(source, "graph", None), "vs"):  # igraph's
            graph = source.graph
            return cls(codes(source.membership), graph.vs["name"] if "name" in graph.vs.attributes() else None)
        if hasattr(source, "iloc") and source.ndim == 1:
            index, labels = source.index, source.factorize()[0]
            labels[source.isin([-1]).to_numpy(bool)] = -1
            if index.nlevels == 2 and "layer" in index.names:
                names, layers = index.droplevel("layer"), index.get_level_values("layer")
                return cls(labels, names.tolist(), layers.tolist())
            positions = index.dtype.kind in "iu" and _counts(index.sort_values())
            return cls(labels, index.tolist(), None, not positions, index.name is None and _counts(index))
        if _is_table(source):
            if (columns := _columns(source)) == {"node"} or ("layer" in columns and by_layer):
                if not {"node", "community"} <= columns:
                    raise InputError("a table of labels needs the columns node, layer and community")
                return cls(codes(source["community"]), list(source["node"]), list(source["layer"]))
            from gcfm.io.tables.label_table import read_label_table

            return cls(*read_label_table(source, nodes), ordered=False)
        if isinstance(source, Mapping):
            # Lists under the names of nodes could as well be their communities, or their neighbours.
            of_nodes = {key for key in source if isinstance(key, str)}.intersection(nodes)
            if source and not of_nodes and all(isinstance(members, Set | list) for members in source.values()):
                return cls._of_groups(source.values())
            return cls(_hashable_codes(np.fromiter(source.values(), object)), list(source), ordered=False)
        if isinstance(source, Iterable) and not hasattr(source, "__array__"):
            source = list(source)
            if source and all(isinstance(members, Set | list | tuple | range | np.ndarray) for members in source):
                return cls._of_groups(source)
        return cls(_hashable_codes(source))

    @classmethod
    def _of_groups(cls, groups: Iterable[Iterable[Hashable]]) -> "GivenLabels":
        members = [list(group) for group in groups]
        labels = np.repeat(np.arange(len(members)), list(map(len, members)))
        return cls(labels, [name for group in members for name in group], ordered=False)

    def of_nodes(
        self, nodes: Sequence[Hashable], whose: str = "the network's"
    ) -> tuple[NDArray[np.intp], list[Hashable]]:
        """The label of each of these nodes, -1 where none is given; and the given names that are not among them."""
        at = None if self.names is None else node_positions(self.names, nodes)
        if at is None or self.names is None or (self.counting and (at < 0).any() and len(at) == len(nodes)):
            if len(self.labels) != len(nodes):
                raise InputError(
                    f"got {len(self.labels):,} labels for {len(nodes):,} nodes; expected one each, or labels by name"
                )
            return self.labels, []
        if len(at) and (at < 0).all():
            raise InputError(
                f"the labels name none of {whose} nodes: they have {self.names[0]!r}, and not {nodes[0]!r}"
            )
        labels, rows = np.full(len(nodes), -1), np.flatnonzero((at >= 0) & (self.labels >= 0))
        labels[at[rows]] = self.labels[rows]
        if len(clash := rows[labels[at[rows]] != self.labels[rows]]):
            raise InputError(f"the node {self.names[clash[0]]!r} is in two communities; a partition gives it one")
        return labels, [self.names[row] for row in np.flatnonzero(at < 0).tolist()]


def is_saved(source: Any) -> bool:
    """Whether this is the path of a saved result."""
    return isinstance(source, str | os.PathLike) and os.fspath(source).lower().endswith(".gcfm")


def read_labels(source: Any, nodes: Sequence[Hashable]) -> tuple[NDArray[np.intp], list[Hashable]]:
    """One label for each node, as `codes`; and the given names that are not among `nodes`."""
    given = GivenLabels.of(source, nodes, by_layer=False)
    if given.counting and node_positions([0], nodes)[0] < 0:
        raise InputError(
            f"the series' index only counts its rows from 0, and the network has names such as {nodes[0]!r}; "
            "put the names in the index, or give an array in the order of the nodes"
        )
    labels, unknown = given.of_nodes(nodes)
    if (labels < 0).all() and _is_table(source):
        raise InputError(f"the table gives a label to none of the network's nodes, such as {nodes[0]!r}")
    return codes(labels), unknown


def labels_for(network: Multiplex, source: Any) -> NDArray[np.intp] | LayerLabels:
    """A label for each node or, if the source has that, for each node and layer."""
    shape = network.n_nodes, network.n_layers
    if isinstance(source, LayerLabels):
        return source
    if hasattr(source, "iloc") and source.ndim == 2 and set(map(str, source.columns)) == set(network.layer_names):
        given = GivenLabels.of(source.rename(columns=str).rename_axis(columns="layer").stack())
        if not (_counts(source.index) and (node_positions(source.index.tolist(), network.nodes) < 0).any()):
            return _by_layer(network, given)
        source = source.rename(columns=str)[list(network.layer_names)].to_numpy()
    if isinstance(source, list | tuple) and len(source) == shape[0]:
        # No partition has a group for each node with as many members as there are layers.
        rows = all(isinstance(row, list | tuple | np.ndarray) and len(row) == shape[1] for row in source)
        source = np.array(source, object) if rows else source
    nameless = hasattr(source, "columns") and np.shape(source) == shape and not {"node", "layer"} & _columns(source)
    if nameless or (hasattr(source, "__array__") and np.ndim(source) == 2 and not _is_table(source)):
        return LayerLabels.from_array(network, np.asarray(source))
    given = GivenLabels.of(source, network.nodes)
    return given.of_nodes(network.nodes)[0] if given.layers is None else _by_layer(network, given)


def side_by_side(first: Any, second: Any) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Two partitions as labels for the same items: nodes or, if either has a label for each layer, their copies."""
    grids = [
        x.layer_labels if isinstance(x, Partition) else x
        for x in (first, second)
        if _is_grid(first) or _is_grid(second)
    ]
    if grids and all(map(_is_grid, grids)) and grids[0].shape == grids[1].shape:
        return codes(grids[0].ravel()), codes(grids[1].ravel())
    a, b = GivenLabels.of(first), GivenLabels.of(second)
    if a.names is None or b.names is None:
        a, b = (x if x.layers is None else GivenLabels.of(y, by_layer=False) for x, y in ((a, first), (b, second)))
        return _by_position(a, len(b.labels)), _by_position(b, len(a.labels))
    if (a.names, a.layers) == (b.names, b.layers):
        return a.labels, b.labels
    if a.layers is not None and b.layers is not None:
        a, b = (GivenLabels(x.labels, _copy_names(x)) for x in (a, b))
    # The items are those of the one that says more of them.
    return _joined(b, a)[::-1] if b.layers is not None or a.counting else _joined(a, b)


def _by_position(given: GivenLabels, n: int) -> NDArray[np.intp]:
    """The labels for n items that have no names. Names that come in no order of their own must be their positions."""
    if given.ordered:
        return given.labels
    if given.names and (node_positions(given.names, range(n)) < 0).any():
        raise InputError(
            f"one partition has names, such as {given.names[0]!r}, and the other has none to match them with; "
            "give the result itself, a series or a dict"
        )
    return given.of_nodes(range(n))[0]


def _joined(first: GivenLabels, second: GivenLabels) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    index: dict[Hashable, int] = {}
    row = [index.setdefault(name, len(index)) for name in first.names or ()]
    if first.layers is not None:
        return first.labels, second.of_nodes(list(index), "the other partition's")[0][row]
    return first.of_nodes(list(index))[0], second.of_nodes(list(index), "the other partition's")[0]


def _is_grid(source: Any) -> bool:
    return isinstance(source, np.ndarray) and source.ndim == 2


def _by_layer(network: Multiplex, given: GivenLabels) -> LayerLabels:
    found = []
    for kind, names, known in ("node", given.names, network.nodes), ("layer", given.layers, network.layer_names):
        found.append(at := node_positions(names or (), known))
        if names and at.min() < 0:
            raise InputError(f"the network has no {kind} {names[int(at.argmin())]!r}")
    return LayerLabels.from_rows(network, found[0], found[1], given.labels)


def _copy_names(given: GivenLabels) -> list[Hashable]:
    return list(zip(map(str, given.names or ()), map(str, given.layers or ()), strict=True))


def _hashable_codes(labels: Any) -> NDArray[np.intp]:
    try:
        return codes(labels)
    except (TypeError, ValueError):
        raise InputError("expected one label for each node, such as a name or a number") from None


def _columns(source: Any) -> set[Hashable]:
    return set(source if isinstance(source, Mapping) else getattr(source, "columns", ()))


def _is_table(source: Any) -> bool:
    """A path, a frame, an `InputFile`, or a dict of columns as gcfm's own tables are."""
    if isinstance(source, Mapping):
        return np.ndim(source.get("node", 0)) == 1
    return isinstance(source, str | os.PathLike) or hasattr(source, "columns") or hasattr(type(source), "utf8")


def _counts(index: Any) -> bool:
    return bool(np.array_equal(index, np.arange(len(index))))

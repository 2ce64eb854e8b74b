"""Which nodes are doubtful, and whom each one sides with in each layer."""

from collections.abc import Hashable, Iterable

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.common.tables import Table, named, stacked, taken
from gcfm.core.labels import positions
from gcfm.core.memberships import largest
from gcfm.core.merging import distinct
from gcfm.core.multiplex import Layer
from gcfm.core.partition import Partition
from gcfm.diagnostics.changes import layer_label_table, node_columns
from gcfm.diagnostics.overview import NOISE, OWN


def answer_table(result: Partition) -> Table:
    """The answer in the fewest columns: a row for each node or, if the mode calls for it, for each node and layer."""
    if result.by_layer:
        return layer_label_table(result)
    return {**node_columns(result), "community": result.labels, "confidence": result.confidence}


def node_table(result: Partition) -> Table:
    """A row for each node.

    Returns
    -------
    node, community, confidence
        As in `nodes`, `labels` and `confidence`.
    kind
        Only in a two-mode network: see `Multiplex.kinds`.
    runner_up, runner_up_confidence
        The next likeliest community and its probability; -1 and 0 if no other has any.
    stability
        Only for a consensus: see `Stability.node`.
    """
    others = result.membership.copy()
    others.data[others.indices == np.repeat(result.labels, np.diff(others.indptr))] = 0
    runner_up, chance = largest(others)
    return {
        **node_columns(result),
        "community": result.labels,
        "confidence": result.confidence,
        "runner_up": runner_up,
        "runner_up_confidence": chance,
        **({"stability": result.stability.node} if result.stability else {}),
    }


def side_table(result: Partition, nodes: Iterable[Hashable] | None = None) -> Table:
    """Whom the nodes, or only those named, side with: a row for each node and layer in which it has an edge.

    Returns
    -------
    node, layer, community
        The last is the node's own in that layer.
    side
        The community to which it has the most weight in the layer, in either direction. Its own wins a tie. It is
        -1 if the weight to none is above 0.
    share, edges
        That weight as a share of its positive weight in the layer, and its number of edges there.
    """
    result, wanted = result.unfolded, None
    if nodes is not None:
        names = {
            result.nodes[at] for at in positions("node", result.nodes, [nodes] if isinstance(nodes, str) else nodes)
        }
        wanted = np.array([name in names for name in result.nodes])
    rows = stacked([_sides(s, layer, result.labels, wanted) for s, layer in enumerate(result.network.layers)])
    order = np.argsort(rows["node"], kind="stable")
    return _with_names(result, {name: rows.pop(name)[order] for name in list(rows)})


def switch_table(result: Partition, verdicts: list[str]) -> Table:
    """See `Result.switch_table`."""
    parts, nobody = [], np.zeros(len(result.nodes), bool)
    for s, (layer, verdict) in enumerate(zip(result.network.layers, verdicts, strict=True)):
        rows = _sides(s, layer, result.labels, nobody if verdict in (NOISE, OWN) else None)
        elsewhere = (rows["side"] != rows["community"]) & (rows["community"] >= 0)
        parts.append(taken(rows, elsewhere & (rows["share"] > 0.5 + 1e-9) & (rows["edges"] > 1)))
    rows = stacked(parts)
    # The lead of that side over all the rest, in standard errors of a fair coin.
    lead = (2 * rows["share"] - 1) * np.sqrt(rows["edges"])
    return _with_names(result, taken(rows, np.lexsort((rows["node"], -lead))))


def _sides(s: int, layer: Layer, labels: NDArray, wanted: NDArray[np.bool_] | None) -> Table:
    here, there = np.concatenate([layer.source, layer.target]), np.concatenate([layer.target, layer.source])
    weight = np.tile(layer.weight / np.abs(layer.weight).max(initial=0), 2)
    if wanted is not None:
        kept = np.flatnonzero(wanted[here])
        here, there, weight = here[kept], there[kept], weight[kept]
    nodes, row = distinct(here)
    n, own, theirs = len(nodes), labels[nodes], labels[there]
    placed = theirs >= 0
    side, most = largest(sp.csr_array((weight[placed], (row[placed], theirs[placed])), shape=(n, labels.max() + 1)))
    at_home = np.bincount(row, weight * (placed & (theirs == own[row])), n)
    positive = np.bincount(row, weight.clip(min=0), n)
    return {
        "node": nodes,
        "layer": np.full(n, s),
        "community": own,
        "side": np.where((at_home > 0) & (at_home >= most * (1 - 1e-9)), own, side),
        "share": np.divide(most, positive, out=np.zeros(n), where=positive > 0).clip(max=1),
        "edges": np.bincount(row, minlength=n),
    }


def _with_names(result: Partition, rows: Table) -> Table:
    return rows | {"node": named(result.nodes, rows["node"]), "layer": named(result.network.layer_ids, rows["layer"])}

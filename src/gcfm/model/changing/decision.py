"""From draws of the histories to the one that is reported for each node."""

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.histories import HistorySampler
from gcfm.clustering.groups import Labels, compact
from gcfm.compute.parallel import kernel
from gcfm.core.layer_partition import LayerPartition
from gcfm.core.memberships import indicator, likeliest, siding_with
from gcfm.model.changing.lineage import lineages, revived

_LEAST_SWEEPS = 4


def decide(chain: HistorySampler, temporal: bool) -> tuple[LayerPartition, NDArray[np.intp], sp.csr_array]:
    """The labels by layer; and the nodes that have any, with their memberships as a mean over their layers."""
    copies, (labels, membership) = chain.copies, _labels(chain)
    steps = np.argsort(copies.order) if temporal else np.arange(copies.n_steps)
    hazard = chain.markov.hazard - np.log1p(-chain.flows.moving.clip(0, 0.999))
    rate = np.append(np.nan, -np.expm1(-np.abs(np.diff(hazard.cumsum()[steps]))))

    at = np.lexsort((copies.node, copies.order[copies.step]))
    node, layer, label = (x[at].astype(np.intp) for x in (copies.node, copies.order[copies.step], labels))
    rows = LayerPartition(
        node, layer, label, membership[at, label].astype(float).clip(0, 1), copies.order[steps], rate, temporal
    )
    placed, history = np.unique(copies.node, return_inverse=True)
    mean = sp.csr_array(indicator(history).T / np.bincount(history)[:, None])
    own = mean @ indicator(labels)
    return rows, placed.astype(np.intp), siding_with(likeliest(own), mean @ membership + 1e-9 * own)


def _labels(chain: HistorySampler) -> tuple[Labels, sp.csr_array]:
    """Each copy's label and its probabilities, with a number for each community that has ever been."""
    copies, sweeps = chain.copies, 2 * tuning.FREE_VISITS // len(chain.copies.graph.edges)
    membership = chain.membership(int(np.clip(sweeps, _LEAST_SWEEPS, tuning.SEARCH_EFFORT)))
    price, flowing = np.zeros(len(copies)), chain.flows.start[copies.stop] > chain.flows.start[copies.first]
    price[copies.later] = np.where((chain.markov.kept < 1) | flowing, tuning.MOVE_PRICE, copies.n_steps)
    entries, worth = membership.tocoo(), membership.data.astype(np.float64)
    for _ in range(tuning.ROUNDS):
        labels = _steady(copies.start, membership.indptr, membership.indices, worth, price)
        lineage = lineages(copies, labels, membership.shape[1])
        used, own = np.unique(lineage[copies.step, labels], return_inverse=True)
        of_entries = lineage[copies.step[entries.row], entries.col]
        # One node that lingers where a community was is not a community.
        alone = used[np.bincount(np.unique(own.astype(np.int64) << 32 | copies.node) >> 32) == 1]
        if not len(alone):
            break
        worth[np.isin(of_entries, alone)] = -1
    number = np.full(lineage.size, -1, np.int32)
    number[used] = compact(revived(copies, own.astype(np.int32)))
    # A community that no copy is given to at some step has no number there, and its probability is left out.
    kept = number[of_entries] >= 0
    return number[used][own], sp.csr_array((entries.data[kept], (entries.row[kept], number[of_entries][kept])))


@kernel
def _steady(start: NDArray, row: NDArray, community: NDArray, share: NDArray, price: NDArray) -> Labels:
    """The labels that get most copies right in expectation, if each move has a price (Viterbi's algorithm)."""
    labels, total, back = np.empty(len(row) - 1, np.int32), share.astype(np.float64), np.zeros(len(share), np.intp)
    for h in range(len(start) - 1):
        for c in range(start[h] + 1, start[h + 1]):
            for at in range(row[c], row[c + 1]):
                best = -np.inf
                for before in range(row[c - 1], row[c]):
                    value = total[before] - price[c] * (community[before] != community[at])
                    if value > best:
                        best, back[at] = value, before
                total[at] += best
        last = start[h + 1] - 1
        at = row[last] + total[row[last] : row[last + 1]].argmax()
        for c in range(last, start[h] - 1, -1):
            labels[c], at = community[at], back[at]
    return labels

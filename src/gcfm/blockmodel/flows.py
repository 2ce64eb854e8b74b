"""Nodes that move together, as in a merge or a split. The prior lets them do so without unsettling all others."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import rel_entr

from gcfm import tuning
from gcfm.blockmodel.copies import Copies
from gcfm.clustering.groups import Labels


class Flows(NamedTuple):
    """Those of step t are ``start[t]:start[t + 1]``. Each in turn takes a `share` of what is left in its `source`.

    Attributes
    ----------
    moving
        For each step, the share of all nodes that go with a flow.
    """

    start: NDArray[np.intp]
    source: NDArray[np.intp]
    target: NDArray[np.intp]
    share: NDArray[np.float64]
    moving: NDArray[np.float64]

    @classmethod
    def of(cls, copies: Copies, labels: Labels, rate: NDArray, share: NDArray) -> Self:
        """The flows that these labels show beyond what single nodes give, who draw at this `rate` by these shares.

        A node that was silent may have moved at any step of its silence. So the clearest step for each two communities
        is taken first, with every move that can have happened there.
        """
        (n_steps, k), a, b = share.shape, labels[copies.later - 1], labels[copies.later]
        at_risk, moved = copies.spanning(copies.first, copies.stop, a, k), np.flatnonzero(a != b)
        pair, found = (a[moved].astype(np.int64) * k + b[moved]) * (n_steps + 1), [np.zeros((3, 0), np.int64)]
        first, last = pair + copies.first[moved], pair + copies.stop[moved] - 1
        # A silent node has had more steps to move in.
        chance = np.cumsum(np.append(0, rate))
        chance = np.minimum(chance[copies.stop] - chance[copies.first], 1)
        chance = copies.spanning(copies.first, copies.stop, a, k, chance) / np.maximum(at_risk, 1)
        while len(last):
            keys = np.unique(last)
            count = np.searchsorted(np.sort(first), keys, side="right") - np.searchsorted(np.sort(last), keys)
            pairs, t = np.divmod(keys, n_steps + 1)
            n, usual = at_risk[t, pairs // k], np.clip(chance[t, pairs // k] * share[t, pairs % k], 1e-9, 1 - 1e-9)
            usual = np.maximum(usual, np.maximum(1 / at_risk.sum(1)[t], tuning.FEW))  # or a trickle would feed itself
            evidence = (rel_entr(count, n * usual) + rel_entr(n - count, n * (1 - usual))) * (count > n * usual)
            order = np.argsort(-evidence, kind="stable")
            best = order[np.unique(pairs[order], return_index=True)[1]]
            best = best[evidence[best] > tuning.DECISIVE + np.log(k * n_steps)]
            found.append(np.array([t[best], pairs[best], count[best]]))
            key = np.append(keys[best], -1)[np.searchsorted(pairs[best], last // (n_steps + 1))]
            left = (key // (n_steps + 1) == last // (n_steps + 1)) & ((key < first) | (key > last))
            first, last = first[left], last[left]

        flows = np.hstack(found)
        t, pairs, count = flows[:, np.lexsort(flows[1::-1])]
        source, gone = pairs // k, np.cumsum(count) - count
        gone -= gone[np.searchsorted(t * k + source, t * k + source)]
        shares = count / (at_risk[t, source] - gone + 0.1)
        moving = np.bincount(t, count, n_steps) / np.maximum(at_risk.sum(1), 1)
        return cls(np.searchsorted(t, np.arange(n_steps + 1)), source, pairs % k, shares, moving)

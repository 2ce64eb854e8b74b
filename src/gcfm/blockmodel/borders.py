"""Whether two communities are worth telling apart, and the merging of those that are not."""

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.special import entr

from gcfm import tuning
from gcfm.blockmodel.dendrogram import Linkage
from gcfm.blockmodel.sampler import Posterior, Sampler
from gcfm.compute.parallel import kernel


def margins(posterior: Posterior, sampler: Sampler, surcharge: float) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Pairs of communities that might be one, and what merging each would lose in log-likelihood over what it saves."""
    model = sampler.fit(posterior)
    partner = Linkage(model.counts, model.layer_weights, centred=True).closest(tuning.PARTNERS)
    a, b = np.nonzero(partner >= 0)[0], partner[partner >= 0]
    pairs = np.column_stack(np.divmod(np.unique(np.minimum(a, b) * posterior.k + np.maximum(a, b)), posterior.k))

    # Saying which of the two each node is in costs their entropy. The part of it that the edges leave open is not
    # information, and is given back: the mean of these two entropies is Bethe's estimate of it, to first order.
    left_open = (_entropy_between(posterior.membership, pairs) + _entropy_between(posterior.conditional, pairs)) / 2
    cost = border_cost(naming_cost(model.counts.size[pairs]), left_open, len(posterior.labels)) + surcharge
    return pairs, model.separation(pairs, sampler.border_beta) / cost


def naming_cost(sizes: NDArray) -> NDArray[np.float64]:
    """For each row of group sizes, the nats that it takes to say which of the groups each node is in."""
    return entr(sizes).sum(1) - entr(sizes.sum(1))


def border_cost(naming: NDArray, left_open: NDArray, n_nodes: int) -> NDArray[np.float64]:
    """The description length that a border adds: the sides of the nodes, as far as they are known, and their sizes."""
    return np.maximum(naming - left_open, 0) + np.log(n_nodes) / 2


def merge_unsupported(posterior: Posterior, sampler: Sampler, surcharge: float) -> Posterior:
    """Merge communities, weakest first, until all margins reach 1. `surcharge` is added to the cost of every border."""
    posterior = posterior.without_empty()
    while True:
        pairs, margin = margins(posterior, sampler, surcharge)
        if not (weak := np.count_nonzero(margin < 1)):
            return posterior
        into, taken = np.arange(posterior.k), set[int]()
        for a, b in pairs[np.argsort(margin, kind="stable")[:weak]].tolist():
            if a not in taken and b not in taken:
                taken |= {a, b}
                into[b] = a
        posterior = posterior.merged(into)


def _entropy_between(membership: sp.csr_array, pairs: NDArray) -> NDArray[np.float64]:
    """For each pair of communities, in sorted order, the entropy that the memberships would lose if it were merged."""
    rows = membership.indptr.astype(np.intp), membership.indices.astype(np.int32), membership.data.astype(np.float32)
    return _entropy(*rows, np.searchsorted(pairs[:, 0], np.arange(membership.shape[1] + 1)), pairs[:, 1].copy())


@kernel
def _entropy(start: NDArray, community: NDArray, share: NDArray, first_pair: NDArray, second: NDArray) -> NDArray:
    lost, held = np.zeros(len(second)), np.zeros(len(first_pair))
    for i in range(len(start) - 1):
        row = range(start[i], start[i + 1] if start[i + 1] > start[i] + 1 else 0)
        for at in row:
            held[community[at]] = share[at]
        for at in row:
            for pair in range(first_pair[community[at]], first_pair[community[at] + 1]):
                p, q = share[at], held[second[pair]]
                if p > 0 and q > 0:
                    lost[pair] -= p * np.log(p / (p + q)) + q * np.log(q / (p + q))
        for at in row:
            held[community[at]] = 0
    return lost

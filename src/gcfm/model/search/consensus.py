"""From several readings to one answer. `Consensus` is the whole rule, and `GCFM(consensus=...)` replaces it."""

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.special import softmax

from gcfm import tuning
from gcfm.clustering import k_means, voting
from gcfm.clustering.groups import Labels, effective_number
from gcfm.compute.sparse import Block
from gcfm.measures import ami
from gcfm.model.search.readings import Reading


class Consensus:
    """Weighs the readings, and answers with the partition that agrees best with them all.

    A reading is believed as far as its replicas agree (Lange et al. 2004) and its groups stand apart in the trained
    embedding (Rousseeuw 1987). The answer has the highest expected AMI under that belief, which is the point estimate
    of Wade and Ghahramani (2018) with another loss.

    Attributes
    ----------
    typical
        Each reading's replica that is nearest to the others.
    belief
        The readings' weights, which sum to 1.

    References
    ----------
    .. [1] Lange, Roth, Braun and Buhmann (2004). Neural Computation 16:1299-1323.
    .. [2] Wade and Ghahramani (2018). Bayesian Analysis 13:559-626.
    """

    near_best = tuning.NEAR_BEST

    def __init__(self, readings: list[Reading], z: Block, rng: np.random.Generator) -> None:
        self.readings, self.z, self.sample = readings, z, rng.permutation(len(z))[: tuning.MEASURED_NODES]
        self.typical = [reading.replicas[0] for reading in readings]
        modularity = np.maximum([reading.modularity for reading in readings], 1e-9)
        self.modularity = modularity / modularity.max()
        self.border = np.array([reading.border for reading in readings])
        self.log_number = np.log([effective_number(labels) for labels in self.typical])
        self.stability = np.array([reading.stability for reading in readings])
        self.belief = softmax(self.merit())

    def merit(self) -> NDArray[np.float64]:
        """The logarithm of each reading's belief, up to a constant."""
        silhouette = np.array([k_means.silhouette(self.z, labels, self.sample) for labels in self.typical])
        merit = self.stability + tuning.SILHOUETTE * silhouette + self.sharpness()
        return tuning.BELIEF * merit + 2 * np.log(self.modularity) + self.log_number / 2

    def sharpness(self) -> NDArray[np.float64]:
        """What each reading earns by its borders, from 0 to 1."""
        return self.modularity * np.clip(self.border - tuning.SHARP, 0, 1)

    def expected_agreement(self, partitions: list[Labels]) -> NDArray[np.float64]:
        """The AMI of each partition with the readings, averaged by their belief."""
        at = np.flatnonzero(self.belief > 1e-3)
        believed = [self.typical[reading] for reading in at]
        return np.array([[ami(a[self.sample], b[self.sample]) for b in believed] for a in partitions]) @ self.belief[at]

    def answer(self, candidates: list[Labels] | None = None) -> tuple[Labels, sp.csr_array, NDArray[np.float64]]:
        """The best of the readings, or of some other candidates, and each node's share of the votes for its groups."""
        voters = [reading.replicas for reading in self.readings] if candidates is None else [[x] for x in candidates]
        expected = self.expected_agreement(candidates or self.typical)
        if candidates is None:
            expected -= (self.modularity < self.near_best) & ((self.border < 0) | (self.stability < tuning.SURE))
        labels = (candidates or self.typical)[expected.argmax()]
        # A rival votes as far as it might have won under another seed.
        shares, k = softmax(expected * tuning.BELIEF), labels.max() + 1
        votes, split_off = 1e-6 * voting.ballots(labels, k), np.zeros(len(labels))
        for share, replicas in zip(shares, voters, strict=True):
            for one in replicas if share > 1e-3 else []:
                voted = voting.translated(one, labels)
                votes += voting.ballots(voted, k) * (share / len(replicas))
                split_off += (voted == labels) * (voting.translated(labels, one) != one) * (share / len(replicas))
        return labels, sp.csr_array(votes / votes.sum(1)[:, None]), split_off

"""The prior on a node's history: at each step it keeps its community, or draws one afresh by the communities' sizes.

This is the dynamic block model of Ghasemian et al. (2016), with a rate for each step. A rate is kept as a hazard h, so
that a node which is silent for some steps has kept its community with probability exp(-sum of their h).
"""

import numpy as np
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.copies import Copies
from gcfm.clustering.groups import Labels
from gcfm.compute.parallel import kernel

_HIGHEST = 7.0  # a hazard at which one node in a thousand is still where it was
_NEAR = 16  # A step is tested on the nodes that are seen within this many steps of it, which keeps the cost linear.


class Markov:
    """The hazard of each step, fitted by EM to the Bayes factors for a fresh draw that a sweep gives for each copy.

    Attributes
    ----------
    hazard
        At t, of the step from t - 1 to t. The first is 0.
    own
        Whether a step has a hazard of its own. The others share one, which is `usual`.
    """

    def __init__(self, copies: Copies, labels: Labels) -> None:
        self.copies, self.own, self.usual = copies, np.ones(copies.n_steps, bool), 0.0
        self.first, self.stop, self.searching = copies.first, copies.stop, True
        self.at_risk, gap = self._over_steps(np.ones(len(self.first))), self.stop - self.first
        moved = self._over_steps((labels[copies.later] != labels[copies.later - 1]) / gap) / np.maximum(self.at_risk, 1)
        self.hazard = tuning.FIRST_HAZARD / np.append(gap, 1).mean() - np.log(np.maximum(1 - moved, 0.05))
        self.hazard *= self.at_risk > 0

    @property
    def rate(self) -> NDArray[np.float64]:
        """The chance of a fresh draw at each step."""
        return -np.expm1(-self.hazard)

    @property
    def kept(self) -> NDArray[np.float64]:
        """For each copy but the first of a history, the chance that it has the label of the one before by right."""
        behind = np.append(0, self.hazard.cumsum())
        return np.exp(behind[self.first] - behind[self.stop])

    def refit(self, factor: NDArray) -> None:
        """Take a few steps of EM. While `searching`, half a move is added at each step, so that none dies out."""
        for _ in range(tuning.ROUNDS):
            kept = self.kept
            moves = self.hazard * self._over_steps(factor / (kept + (1 - kept) * factor))
            self.usual = moves[~self.own].sum() / max(self.at_risk[~self.own].sum(), 1)
            own = (moves + self.searching / 2) / np.maximum(self.at_risk, 1)
            # Where nearly all nodes move, EM would creep: a second draw in one step changes nothing.
            own = np.where(self.hazard > 0.5, own * (own / np.maximum(self.hazard, 0.5)) ** 2, own)
            self.hazard = np.where(self.own, own, self.usual).clip(0, _HIGHEST) * (self.at_risk > 0)

    def pool(self, factor: NDArray, peaks: bool) -> None:
        """Give the usual hazard to each step that has not earned its own.

        Neighbouring steps can stand in for each other, so the `peaks` should wait until the others have given way.
        """
        if self.searching:
            self.searching, self.usual = False, float(np.median(self.hazard[min(1, len(self.hazard) - 1) :]))
        beside = np.maximum(np.append(self.hazard[1:], 0), np.append(0, self.hazard[:-1]))
        self.own &= (self._lost(factor, self.usual) > self._needed) | (not peaks and self.hazard > beside)
        self.hazard = np.where(self.own, self.hazard, self.usual) * (self.at_risk > 0)

    def still(self, factor: NDArray) -> None:
        """Set each hazard to zero unless the data clearly want it."""
        self.hazard[self.own & (self._lost(factor, 0.0) < np.where(self.hazard > self.usual, 0, tuning.DECISIVE))] = 0
        before, earlier = self._log_likelihood(factor), self.hazard
        self.hazard = earlier * self.own
        if before - self._log_likelihood(factor) > tuning.DECISIVE:
            self.hazard = earlier

    @property
    def _needed(self) -> float:
        return tuning.DECISIVE + np.log(self.copies.n_steps)

    def _log_likelihood(self, factor: NDArray) -> float:
        return float(np.log(self.kept + (1 - self.kept) * factor).sum())

    def _lost(self, factor: NDArray, hazard: float) -> NDArray[np.float64]:
        """For each step, the log-likelihood that is lost if it alone gets this hazard."""
        return _lost(self.first, self.stop, factor, self.kept, np.exp(self.hazard - hazard))

    def _over_steps(self, values: NDArray) -> NDArray[np.float64]:
        """For each step, the sum over the pairs of successive copies that lie on its two sides."""
        return self.copies.spanning(self.first, self.stop, 0 * self.first, 1, values)[:, 0]


@kernel
def _lost(first: NDArray, stop: NDArray, factor: NDArray, kept: NDArray, scale: NDArray) -> NDArray[np.float64]:
    lost = np.zeros(len(scale))
    for pair in range(len(first)):
        now, t = kept[pair] + (1 - kept[pair]) * factor[pair], first[pair]
        while t < stop[pair]:
            if scale[t] != 1:
                other = min(kept[pair] * scale[t], 1.0)
                lost[t] += np.log(now / (other + (1 - other) * factor[pair]))
            t = t + 1 if t + 1 < first[pair] + _NEAR else max(t + 1, stop[pair] - _NEAR)
    return lost

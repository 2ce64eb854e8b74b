"""The views' term of the likelihood: a mixture of t distributions in each."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.special import log_softmax

from gcfm import tuning
from gcfm.core.view_network import PreparedView

_FREEDOM = 10  # of the t distribution, whose tails allow for outliers and for cells of which little was counted


class Mixture:
    """Each cluster has a mean in each view. A view has one covariance, and the views are independent given the cluster.

    A sample is judged by means that it had no part in, so it does not vouch for itself however small its cluster is.
    A view that lacks a sample says nothing of it.

    Parameters
    ----------
    membership
        Samples x clusters, which the views' `rows` point into.
    """

    def __init__(self, views: Sequence[PreparedView], membership: sp.csr_array) -> None:
        self.membership, self.fits = membership, [_ViewFit(view, membership) for view in views]
        self.log_size = np.log(membership.sum(0) + 1e-9)

    def log_odds(self, samples: NDArray) -> NDArray[np.float32]:
        """These samples x clusters: the log-likelihood in all views together, up to a constant for each sample."""
        own = self.membership[samples].toarray()
        return np.sum([fit.log_odds(samples, own) for fit in self.fits], axis=0)

    def whitened(self) -> NDArray[np.float32]:
        """All views side by side, in standard deviations within clusters. Zero where a view lacks a sample."""
        ends = np.cumsum([0, *(len(fit.whiten) for fit in self.fits)])
        points = np.zeros((self.membership.shape[0], ends[-1]), np.float32)
        for fit, (low, high) in zip(self.fits, pairwise(ends), strict=True):
            points[fit.view.rows, low:high] = fit.view.points @ fit.whiten
        return points

    def inverse_temperature(self, rng: np.random.Generator) -> float:
        """The factor, up to 1, with which the log-odds predict the memberships best (Guo et al. 2017).

        It is 1 where the model holds, and lower where views repeat each other or clusters have other shapes.
        """
        samples = rng.permutation(self.membership.shape[0])[: tuning.MEASURED_NODES]
        odds, own, factors = self.log_odds(samples), self.membership[samples], np.geomspace(0.02, 1, 16)
        return factors[np.argmax([own.multiply(log_softmax(x * odds + self.log_size, 1)).sum() for x in factors])]


class _ViewFit:
    """The fit in one view, in coordinates in which the covariance is the identity."""

    def __init__(self, view: PreparedView, membership: sp.csr_array) -> None:
        self.view, x, own = view, view.points, membership[view.rows]
        self.size = own.sum(0)
        means = own.T @ x / np.maximum(self.size, 1e-6)[:, None]
        within = (x.T @ x - (means.T * self.size) @ means.astype(np.float64)) / len(x)
        # With few samples for their dimensions, the covariance is shrunk toward its diagonal.
        share = x.shape[1] / sum(x.shape)
        values, directions = np.linalg.eigh((1 - share) * within + share * np.diag(within.diagonal()))
        self.whiten = (directions / np.sqrt(values.clip(1e-4 / x.shape[1]))).astype(np.float32)
        self.means = (means @ self.whiten).astype(np.float32)

    def log_odds(self, samples: NDArray, own: NDArray) -> NDArray[np.float32]:
        at = np.searchsorted(self.view.rows, samples).clip(max=len(self.view.rows) - 1)
        x = self.view.points[at] @ self.whiten
        squares = np.square(x).sum(1, keepdims=True) - 2 * x @ self.means.T + np.square(self.means).sum(1)
        # Without the sample, the mean lies farther off. The mean of few others is uncertain, which widens the bell.
        others = np.maximum(self.size - own, 0.5)
        squares *= np.maximum(self.size / others, 1) ** 2 / (1 + 1 / others)
        return (
            -(_FREEDOM + x.shape[1])
            / 2
            * np.log1p(squares.clip(0) / _FREEDOM)
            * (self.view.rows[at] == samples)[:, None]
        ).astype(np.float32)

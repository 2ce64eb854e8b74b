"""From several views to one space: which views count, what each component is worth, and what is missing."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import RidgeCV

from gcfm import tuning
from gcfm.blockmodel.edges import Edges
from gcfm.blockmodel.encoding import Encoding
from gcfm.clustering import valleys
from gcfm.clustering.neighbours import levelled, nearest_neighbours, neighbour_graph, usual_number
from gcfm.clustering.spectrum import principal_components
from gcfm.compute.parallel import blocks
from gcfm.compute.sparse import Block
from gcfm.core.view_network import PreparedView


@dataclass(frozen=True, eq=False)
class Joint:
    """The views that count, side by side.

    Attributes
    ----------
    nodes
        The network's nodes that these views have. The other arrays, and the rows of `views`, follow this order.
    points
        Their weighted components, with estimates where a view lacks a sample.
    uncertainty
        The squared error to expect in each sample's estimates.
    weights
        Each of the network's views' share of the variance of `points`.
    structured
        False if no view can be told from independent noise.
    """

    nodes: NDArray[np.intp]
    views: list[PreparedView]
    points: Block
    uncertainty: NDArray[np.float32]
    weights: NDArray[np.float64]
    structured: bool

    def edges(self) -> Edges:
        """The graph of nearest neighbours in this space, as one layer. An edge counts as much as it weighs."""
        graph, one = neighbour_graph(self.points, self.uncertainty), np.ones(1)
        layer, directed, score = (np.zeros(graph.nnz, kind) for kind in (np.int32, np.bool_, np.float32))
        source, target, count = graph.row.astype(np.int32), graph.col.astype(np.int32), graph.data / graph.data.mean()
        return Edges(len(self.nodes), one, one, layer, count, source, target, directed, score)

    def encoding(self, width: int, rng: np.random.Generator) -> Encoding:
        """The points as X, the input of the auto-encoder."""
        x, no = principal_components(self.points, width, rng), np.zeros(1, bool)
        x /= np.sqrt(x.var(0).mean())
        return Encoding(x, np.array([[1.0], [0.0]]), no, no, np.zeros(0), np.inf, sparse=True)


def join(views: Sequence[PreparedView], given: NDArray | None, rng: np.random.Generator) -> Joint:
    """Join the views with learned weights, or with the `given` ones."""
    offered = np.arange(len(views)) if given is None else np.flatnonzero(given)
    space = _Space([views[s] for s in offered.tolist()], rng)
    counting, structured = space.counting()
    if given is None and not counting.all():
        offered = offered[counting]
        space = _Space([views[s] for s in offered.tolist()], rng)
    points, uncertainty = space.completed()

    # At equal variance, the noise in a view of few components would decide who is whose neighbour.
    share = np.bincount(space.owner) ** tuning.WIDTH_POWER if given is None else given[offered] / given.max()
    gain = space.gains(points, uncertainty, share)
    kept = np.bincount(space.owner, gain**2 * space.variance)
    share = share * np.sqrt(kept) if given is None else share
    share = share / share.sum()
    points *= gain * np.sqrt(share / kept)[space.owner]
    weights = np.zeros(len(views))
    weights[offered] = share if structured or given is not None else 1 / len(views)
    return Joint(space.nodes, space.views, points, (uncertainty @ share).astype(np.float32), weights, structured)


class _Regression(NamedTuple):
    """A ridge regression of one view on the others, with the squared errors of each sample when it is left out.

    Attributes
    ----------
    errors, baseline
        Samples x components: of the regression, and of the mean alone.
    """

    fit: RidgeCV
    errors: NDArray
    baseline: NDArray

    def holds(self, standard_errors: float) -> bool:
        saved = (self.baseline - self.errors).sum(1)
        return bool(saved.mean() > standard_errors * saved.std() / np.sqrt(len(saved)))

    @property
    def correlation(self) -> NDArray:
        """Of each component with its estimate."""
        return np.sqrt((1 - self.errors.sum(0) / (self.baseline.sum(0) + 1e-30)).clip(0))


class _Space:
    """Some views side by side, with zeros where one lacks a sample.

    Attributes
    ----------
    owner, variance
        For each column of `points`, its view, and its variance among the samples which that has.
    """

    def __init__(self, views: list[PreparedView], rng: np.random.Generator) -> None:
        self.nodes, self.rng = np.flatnonzero(np.bincount(np.concatenate([view.rows for view in views]))), rng
        self.views = [replace(view, rows=np.searchsorted(self.nodes, view.rows)) for view in views]
        self.owner = np.repeat(np.arange(len(views)), [view.points.shape[1] for view in views])
        self.points, self.variance = np.zeros((len(self.nodes), len(self.owner)), np.float32), np.zeros(len(self.owner))
        for s, view in enumerate(self.views):
            own = levelled(view.points)
            self.points[np.ix_(view.rows, self.owner == s)], self.variance[self.owner == s] = own, own.var(0)

    @cached_property
    def regressions(self) -> list[_Regression]:
        """One for each view, unless there is only one."""
        found, penalties = [], np.geomspace(0.1, 300, 8)
        for s, view in enumerate(self.views if len(self.views) > 1 else []):
            x = self.points[self.rng.permutation(view.rows)[: tuning.MEASURED_NODES]].astype(np.float64)
            x, y = x[:, self.owner != s], x[:, self.owner == s]
            fit = RidgeCV(penalties, store_cv_results=True).fit(x, y)
            errors = fit.cv_results_.reshape(*y.shape, -1)[:, :, np.abs(penalties - fit.alpha_).argmin()]
            found.append(_Regression(fit, errors, np.square((y - y.mean(0)) / (1 - 1 / len(y)))))
        return found

    def counting(self) -> tuple[NDArray[np.bool_], bool]:
        """Which views count, and whether any has a structure.

        A view counts if the others predict it, or if it has a valley in its density, as one that complements them does.
        A view with correlated columns is held to a standard error less. If no view passes, those views count.
        """
        proved, correlated = np.zeros(len(self.views), bool), np.array([view.correlated for view in self.views])
        for s, (view, needed) in enumerate(zip(self.views, tuning.SIGNIFICANT - correlated, strict=True)):
            few = view.points[self.rng.permutation(len(view.points))[: tuning.WEIGHED_SAMPLES]]
            predicted = len(self.views) > 1 and (self.regressions[s].holds(needed) or self.shares_neighbours(s))
            proved[s] = predicted or valleys.has_valley(few, needed, self.rng)
        counting = proved if proved.any() else correlated
        return counting | ~counting.any(), bool(counting.any())

    def shares_neighbours(self, s: int) -> bool:
        """Whether more pairs are neighbours both in a view and in the others than by chance. No line need fit them."""
        x = self.points[self.rng.permutation(self.views[s].rows)[: tuning.MEASURED_NODES]]
        own, others = (neighbour_graph(x[:, (self.owner == s) == mine]) for mine in (True, False))
        expected = own.nnz * others.nnz / (len(x) * (len(x) - 1) / 2)
        return bool(2 * (np.sqrt(own.multiply(others).nnz) - np.sqrt(expected)) > tuning.SIGNIFICANT)

    def completed(self) -> tuple[Block, NDArray[np.float32]]:
        """The points with what is missing estimated, and samples x views: the squared error to expect of that."""
        points, uncertainty = self.points.copy(), np.zeros((len(self.nodes), len(self.views)), np.float32)
        for s, (fit, errors, _) in enumerate(self.regressions):
            lacking = np.delete(np.arange(len(points)), self.views[s].rows)
            for rows in (lacking[part] for part in blocks(len(lacking), 2**16) if len(lacking)):
                estimate = fit.predict(self.points[rows][:, self.owner != s])
                points[np.ix_(rows, self.owner == s)] = estimate.reshape(len(rows), -1)
            uncertainty[lacking, s] = errors.sum(1).mean()
        return points, uncertainty

    def gains(self, points: Block, uncertainty: NDArray, share: NDArray) -> NDArray:
        """What each component is worth: its correlation between neighbours and with the other views' estimate, up to 1.

        Noise has neither, and most components of a view with a few clusters are noise.
        """
        sample = self.rng.permutation(len(points))[: tuning.WEIGHED_SAMPLES]
        few = points[sample] * np.sqrt(share[self.owner], dtype=np.float32)
        near = nearest_neighbours(few, usual_number(len(few)), uncertainty[sample] @ share)
        gain = np.mean([(few * few[rank]).sum(0) for rank in near.T], axis=0) / (np.square(few).sum(0) + 1e-30)
        if self.regressions:
            gain = gain.clip(0) + np.concatenate([regression.correlation for regression in self.regressions])
        return gain.clip(tuning.FEW, 1)

"""The one likelihood: a term for the edges, one for their weights, and one for the layers that a node is active in.

Each term is fitted to the `Counts` of a partition. It then gives its `gain` over one community, what is lost at a
`border` if two groups merge, and its part of the `Votes` by which single nodes move. Attributes need more than counts,
so their term is in `gcfm.model.attributes`, and reaches the sampler beside any other log prior.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from gcfm import tuning
from gcfm.blockmodel.counts import Counts, Totals
from gcfm.blockmodel.edge_term import Affinities, EdgeTerm
from gcfm.blockmodel.graph import LayerWeights


class Beta(NamedTuple):
    """Inverse temperatures: what the terms for edges and for weights are multiplied by. See `Dispersion`."""

    edges: float = 1.0
    weights: float = 1.0


class Votes(NamedTuple):
    """The log-likelihood of a node in a community, as tables. The sweep's docstring has the formula.

    Attributes
    ----------
    per_edge, per_score
        Layers x communities: what each edge to a member adds, and each unit of its score.
    per_stub, per_activity
        Communities x layers: what each pair of edge ends with a member takes off, and what each unit of activity adds.
    affinities, affine_per_edge, affine_per_stub
        The same as `per_edge` and `per_stub`, for the members of a partner.
    """

    per_edge: NDArray[np.float64]
    per_score: NDArray[np.float64]
    per_stub: NDArray[np.float64]
    per_activity: NDArray[np.float64]
    affinities: Affinities
    affine_per_edge: NDArray[np.float64]
    affine_per_stub: NDArray[np.float64]


class WeightTerm:
    """Given that an edge exists, its score is normal (Aicher, Jacobs and Clauset 2015).

    Attributes
    ----------
    background, variance
        Per layer, the mean between communities and the variance about any mean.
    lift
        Communities x layers: how far the mean within lies above the background.
    """

    def __init__(self, counts: Counts) -> None:
        self.counts, t, b = counts, counts.totals, counts.between
        inside, score = t.inside.sum(0), t.inside_score.sum(0)
        outside_score = np.bincount(b.layer[: len(b.score)], b.score, len(inside))
        self.background = outside_score / (counts.volume - inside + 1)
        excess = t.inside_score - t.inside * self.background
        usual = excess.sum(0) / (inside + 1)
        self.lift = np.maximum((excess + tuning.PRIOR_ENDS * usual) / (t.inside + tuning.PRIOR_ENDS), 0)
        mean = (score + outside_score) / counts.volume
        self._explained = (self.lift * (2 * excess - t.inside * self.lift)).sum(0)
        self._explained -= counts.volume * (self.background - mean) ** 2
        # Scores have a variance of 1. The prior, worth an edge a node, keeps a perfect fit from counting without limit.
        self.variance = 1 - np.clip(self._explained, 0, counts.volume) / (counts.volume + 2 * counts.size.sum())

    @property
    def layer_weights(self) -> NDArray[np.float64]:
        """The vote of one standard deviation of score in each layer, averaged over its edge ends."""
        return (self.counts.totals.degree * self.lift).sum(0) / self.counts.volume / self.variance

    @property
    def gain(self) -> NDArray[np.float64]:
        return self._explained / (4 * self.variance)

    def border(self, a: Totals, b: Totals, across: NDArray, across_score: NDArray, beta: float) -> NDArray[np.float64]:
        """By how much the edges between the two groups are lighter than those within each."""
        counts = np.array([a.inside / 2, b.inside / 2, across]) + 1e-9
        means = np.array([a.inside_score / 2, b.inside_score / 2, across_score]) / counts
        gap, error = (means[0] + means[1]) / 2 - means[2], (1 / counts[0] + 1 / counts[1]) / 4 + 1 / counts[2]
        gain = np.maximum(gap, 0) ** 2 / (2 * self.variance * error)
        return np.maximum(beta * gain - 0.5, 0).sum(1)

    def parted(self, a: NDArray, b: NDArray, layer: NDArray, across: NDArray, score: NDArray) -> NDArray[np.float64]:
        """See `EdgeTerm.parted`. The mean between two communities is the background if they are two."""
        lift = (self.lift[a, layer] + self.lift[b, layer]) / 2
        return lift * (across * (self.background[layer] + lift / 2) - score) / self.variance[layer]


class ActivityTerm:
    """A node spreads its activity over the layers by its community's shares (compare Peixoto 2015).

    The shares of the communities follow a Dirichlet distribution around those of the whole network. Its concentration
    is fitted, so the term is silent unless the communities differ by more than chance.

    Attributes
    ----------
    shares
        Communities x layers. Rows sum to 1.
    """

    def __init__(self, counts: Counts) -> None:
        self.activity = counts.totals.activity
        total, self.usual = self.activity.sum(1), self.activity.sum(0) / self.activity.sum()
        expected = np.outer(total, self.usual) + 1e-9
        pearson = ((self.activity - expected) ** 2 / expected).sum() / max(len(self.usual) - 1, 1)
        room = total.sum() - total @ total / total.sum()
        concentration = max(room / max(pearson - np.count_nonzero(total) + 1, 1e-6 * room + 1e-9), 1)
        self.prior = concentration * self.usual
        self.shares = (self.activity + self.prior) / (total + concentration)[:, None]

    @property
    def gain(self) -> NDArray[np.float64]:
        return (self.activity * np.log(self.shares / self.usual)).sum(0)

    def border(self, a: Totals, b: Totals) -> NDArray[np.float64]:
        def evidence(activity: NDArray) -> NDArray:
            return gammaln(activity + self.prior).sum(-1) - gammaln((activity + self.prior).sum(-1))

        apart = evidence(a.activity) + evidence(b.activity) - evidence(0 * self.prior)
        return np.maximum(apart - evidence(a.activity + b.activity), 0)


class Likelihood:
    """The three terms, fitted to the counts of one partition."""

    def __init__(self, counts: Counts, beta: Beta, affinities: bool) -> None:
        self.counts, self.beta = counts, beta
        self.edges, self.activity = EdgeTerm(counts, beta.edges, affinities), ActivityTerm(counts)
        self.weights = WeightTerm(counts)

    @property
    def layer_weights(self) -> LayerWeights:
        edges, weights = self.beta.edges * self.edges.layer_weights, self.beta.weights * self.weights.layer_weights
        return np.array([np.maximum(edges, 1e-6), weights])

    @property
    def gain(self) -> NDArray[np.float64]:
        """Per layer, the log-likelihood over that of one community."""
        return self.beta.edges * self.edges.gain + self.beta.weights * self.weights.gain + self.activity.gain

    @property
    def votes(self) -> Votes:
        edges, weights, beta, log_share = self.edges, self.weights, self.beta, np.log(self.activity.shares)
        per_score, affine = beta.weights * weights.lift / weights.variance, edges.affinities
        per_edge = beta.edges * np.log(edges.within) - per_score * (weights.background + weights.lift / 2)
        layer = np.repeat(np.arange(edges.within.size) % len(edges.unit), np.diff(affine.start))
        return Votes(
            per_edge=per_edge.T.copy(),
            per_score=per_score.T.copy(),
            per_stub=beta.edges * (edges.within - 1) * edges.unit,
            per_activity=log_share - log_share.max(0),
            affinities=affine,
            affine_per_edge=beta.edges * np.log(affine.rate),
            affine_per_stub=beta.edges * (affine.rate - 1) * edges.unit[layer],
        )

    def border(self, a: Totals, b: Totals, across: NDArray, across_score: NDArray, beta: Beta) -> NDArray[np.float64]:
        """For each pair of groups, the log-likelihood that merging them would lose, net of the cost of its rates."""
        lost = self.edges.border(a, b, across, beta.edges) + self.activity.border(a, b)
        return lost + self.weights.border(a, b, across, across_score, beta.weights) if across_score.any() else lost

    def parted(self, a: NDArray, b: NDArray, layer: NDArray, across: NDArray, score: NDArray) -> NDArray[np.float64]:
        """For pairs of communities in a layer, with these edges and scores between them: the log-odds of being two."""
        by_weights = self.weights.parted(a, b, layer, across, score)
        return self.beta.edges * self.edges.parted(a, b, layer, across) + self.beta.weights * by_weights

    def separation(self, pairs: NDArray[np.intp], beta: Beta) -> NDArray[np.float64]:
        """`border` for pairs of the communities, together with what they lose on their affinities with others."""
        totals, (across, score) = self.counts.totals, self.counts.across(pairs)
        own = self.border(totals.of(pairs[:, 0]), totals.of(pairs[:, 1]), across, score, beta)
        return own + self.edges.affinities_lost(pairs, across, beta.edges)

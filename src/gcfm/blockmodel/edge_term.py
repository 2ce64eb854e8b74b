"""The likelihood's term for which pairs are linked: a degree-corrected stochastic block model in each layer.

In layer s, nodes i and j expect d_is d_js Omega_s[c_i, c_j] / 2m_s edges (Karrer and Newman 2011). Omega_s is kept
sparse: a background rate, a rate within each community, and an *affinity* for each pair of communities that is linked
well beyond the background. Affinities let a layer see several communities as one. None exceeds the geometric mean of
the two rates within, so that communities are groups that keep to themselves, never the two sides of a bipartite layer.
A negative layer is the mirror image: its rates within lie below the background, and it has no affinities.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from gcfm import tuning
from gcfm.blockmodel.counts import Counts, Totals
from gcfm.compute.parallel import helper, kernel, spread

_FEW_EDGES = 10  # the weight of all layers' rate between communities, where a layer has no other communities to go by


class Affinities(NamedTuple):
    """With ``r = c * n_layers + s``, entries ``start[r]:start[r + 1]`` are c's partners and rates in layer s."""

    start: NDArray[np.int32]
    partner: NDArray[np.int32]
    rate: NDArray[np.float64]


class EdgeTerm:
    """The rates that fit some counts, as observed over expected edges.

    Parameters
    ----------
    beta
        The inverse temperature, which multiplies the evidence that an affinity must pay for itself with.

    Attributes
    ----------
    background
        Per layer, the rate between communities that have no affinity.
    unit
        Per layer, the edges expected at that rate between two nodes of degree 1.
    within, affinities
        As multiples of the background. The first is communities x layers: at least 1, or at most 1 in a negative layer.
    """

    def __init__(self, counts: Counts, beta: float, affinities: bool) -> None:
        self.counts, b, (k, n_layers) = counts, counts.between, counts.chance.shape
        self._choices = (float(k * n_layers), np.log(k * n_layers)) if affinities else (np.inf, np.inf)
        self.background, found, chance = np.ones(n_layers), np.zeros(0, np.intp), np.zeros(0)
        self._fit(found, chance)
        for _ in range(2 * affinities):
            model = counts.totals[:2], self.unit, self.within * (counts.sign > 0), beta, self._choices
            found, expected = _find_affinities(b[:4], *model)
            if not len(found):
                break
            self._fit(found, chance := expected / self.background[b.layer[found]])

        first, second, self._layer = b.first[found], b.second[found], b.layer[found]
        self._edges, self._expected = b.edges[found], chance[: len(found)] * self.background[self._layer]
        self._ceiling = np.sqrt(self.within[first, self._layer] * self.within[second, self._layer])
        self._rate = np.minimum(self._edges / self._expected, self._ceiling)
        row = np.append(first, second) * n_layers + np.tile(self._layer, 2)
        order, start = np.argsort(row, kind="stable"), np.bincount(row + 1, minlength=k * n_layers + 1).cumsum()
        self.affinities = Affinities(
            start.astype(np.int32), np.append(second, first)[order], np.tile(self._rate, 2)[order]
        )

    def _fit(self, affine: NDArray, affine_chance: NDArray) -> None:
        """Fit the background and the rates within, given the entries of `between` that have rates of their own."""
        c, t, positive = self.counts, self.counts.totals, self.counts.sign > 0
        edges, chance = (
            np.maximum(c.volume - own.sum(0) - 2 * np.bincount(c.between.layer[affine], taken, len(c.sign)), 0) + 1
            for own, taken in ((t.inside, c.between.edges[affine]), (c.chance, affine_chance))
        )
        self.background = np.where(positive, np.minimum(self.background, edges / chance), np.maximum(1, edges / chance))
        self.unit, expected = self.background / c.volume, self.background * c.chance
        # What is shrunk to the layer's mean is the share of a community's edges that stay inside beyond the background.
        usual = (t.inside - expected).sum(0) / c.volume
        kept = (t.inside - expected + tuning.PRIOR_ENDS * usual) / (t.degree + tuning.PRIOR_ENDS)
        self.within = 1 + np.maximum(kept, 0) / np.maximum(expected / np.maximum(t.degree, 1), self.unit)
        if not positive.all():
            # In a negative layer it is the rate itself, which stays above zero by one edge end.
            pooled, prior = (t.inside.sum(0) + 1) / (expected.sum(0) + 1), tuning.PRIOR_ENDS / c.k
            self.within = np.where(
                positive, self.within, np.minimum(1, (t.inside + prior * pooled) / (expected + prior))
            )

    @property
    def layer_weights(self) -> NDArray[np.float64]:
        """The vote of an edge in each layer: log(rate within / background), averaged over the layer's edge ends."""
        return (self.counts.totals.degree * np.abs(np.log(self.within))).sum(0) / self.counts.volume

    @property
    def gain(self) -> NDArray[np.float64]:
        """Per layer, the log-likelihood over that of one community."""
        c = self.counts
        own = _poisson(c.totals.inside, c.chance * self.background, self.within).sum(0) / 2
        affine = np.bincount(self._layer, _poisson(self._edges, self._expected, self._rate), len(own))
        return own + affine + _poisson(c.volume, c.volume, self.background) / 2

    def border(self, a: Totals, b: Totals, across: NDArray, beta: float) -> NDArray[np.float64]:
        """For each pair of groups, what merging them loses on their own edges: three rates give way to one."""
        sign, both = self.counts.sign, a.joined(b, across, 0 * across)

        def evidence(observed: NDArray, expected: NDArray) -> NDArray:
            """The gain of a rate of their own, less the half that fitting it gains by chance."""
            gain = _poisson(observed, expected, observed / (expected + 1e-300))
            return np.maximum(beta * gain - 0.5, 0) * (sign * (observed - expected) > 0)

        in_a, in_b, in_both = (evidence(t.inside / 2, t.stubs(t) * self.unit / 2) for t in (a, b, both))
        capped = np.where(sign > 0, np.minimum(across, np.sqrt(a.inside * b.inside)), across)
        return (in_a + in_b + evidence(capped, a.stubs(b) * self.unit) - in_both).sum(1)

    def parted(self, a: NDArray, b: NDArray, layer: NDArray, across: NDArray) -> NDArray[np.float64]:
        """For pairs of communities in a layer, the log-odds of their being two, and not one, given all their edges.

        If they are one, the rate between them is that within. If they are two, it is that between other communities,
        but lower by no more than `tuning.PARTED`: two groups may be close and still not have merged.
        """
        c = self.counts
        x, y, volume = c.totals.of((a, layer)), c.totals.of((b, layer)), c.volume[layer]
        edges, between = across + (x.inside + y.inside) / 2, x.stubs(y) / volume
        chance = between + (x.stubs(x) + y.stubs(y)) / 2 / volume + 1e-9
        outside, room = ((c.volume - part.sum(0)) / 2 for part in (c.totals.inside, c.chance))
        usual = np.where(c.sign > 0, outside @ (c.sign > 0) / max(room @ (c.sign > 0), 1e-9), self.background)[layer]
        others = (outside[layer] - across + _FEW_EDGES * usual) / (room[layer] - between + _FEW_EDGES)
        ratio = np.clip(others * chance / (edges + 1e-9), 1 / tuning.PARTED, tuning.PARTED)
        ratio = np.where(c.sign[layer] > 0, np.minimum(ratio, 1), np.maximum(ratio, 1))
        return across * np.log(ratio) - edges * np.log1p(between / chance * (ratio - 1))

    def affinities_lost(self, pairs: NDArray[np.intp], across: NDArray, beta: float) -> NDArray[np.float64]:
        """For each pair of communities, what merging them loses on their affinities with all others."""
        c, lost = self.counts, np.zeros(len(pairs))
        if self._choices[0] < np.inf:
            both = c.totals.of(pairs[:, 0]).joined(c.totals.of(pairs[:, 1]), across, 0 * across)
            rates = ((c.sign > 0) * t.inside / (t.stubs(t) * self.unit + 1e-9) for t in (c.totals, both))
            model = c.totals[:2], self.unit, *rates, beta, self._choices
            spread(
                _affinities_lost, 0, len(pairs), len(c.between.first), pairs, (c.start, *c.between[1:4]), model, lost
            )
        return lost


def _poisson(observed: NDArray, expected: NDArray, rate: NDArray) -> NDArray[np.float64]:
    """The log-likelihood that a Poisson count gains if its mean is `rate` times the expected."""
    return xlogy(observed, rate) - expected * (rate - 1)


@helper
def _stubs(degrees: tuple, a: int, b: int, s: int) -> float:
    degree, imbalance = degrees
    return max(degree[a, s] * degree[b, s] - imbalance[a, s] * imbalance[b, s], 1e-9)


@helper
def _affinity_evidence(observed: float, expected: float, ceiling_squared: float, beta: float, choices: tuple) -> float:
    """The gain of an affinity less the cost of naming it among the `choices` and stating its rate; at least zero."""
    # Two bounds on the gain rule out nearly all counts without a logarithm.
    count, (n_choices, naming) = beta * observed, choices
    if observed <= expected or ceiling_squared <= 1 or beta * (observed - expected) ** 2 <= 2 * naming * expected:
        return 0.0
    most = n_choices**2 if count <= 1 else n_choices  # the squared rate at which such a count could pay
    if count <= 2 and (ceiling_squared <= most or observed**2 <= most * expected**2):
        return 0.0
    rate = min(observed / expected, np.sqrt(ceiling_squared))
    gain = beta * (observed * np.log(rate) - expected * (rate - 1))
    return 0.0 if gain < naming else max(0.0, gain - naming - 0.5 * np.log1p(count))


@kernel
def _find_affinities(
    between: tuple, degrees: tuple, unit: NDArray, within: NDArray, beta: float, choices: tuple
) -> tuple[NDArray, NDArray]:
    """The entries with `first` < `second` that earn a rate of their own, and their edges at the background rate."""
    first, second, layer, edges = between
    found, expected, used = np.empty(len(first) // 2, np.intp), np.empty(len(first) // 2), 0
    for t in range(len(first)):
        a, b, s = np.intp(first[t]), np.intp(second[t]), np.intp(layer[t])
        if a < b:
            found[used], expected[used] = t, _stubs(degrees, a, b, s) * unit[s]
            ceiling = within[a, s] * within[b, s]
            used += _affinity_evidence(np.float64(edges[t]), expected[used], ceiling, beta, choices) > 0
    return found[:used], expected[:used]


@kernel
def _affinities_lost(low: int, high: int, pairs: NDArray, between: tuple, model: tuple, lost: NDArray) -> None:
    (start, second, layer, edges), (degrees, unit, rate, joint_rate, beta, choices) = between, model
    counts = np.zeros((2, *rate.shape), np.float32)
    for p in range(low, high):
        a, b = pairs[p, 0], pairs[p, 1]
        for side in range(2):
            for t in range(start[pairs[p, side]], start[pairs[p, side] + 1]):
                counts[side, second[t], layer[t]] = edges[t]
        for side in range(2):
            for t in range(start[pairs[p, side]], start[pairs[p, side] + 1]):
                c, s = np.intp(second[t]), np.intp(layer[t])
                x, y = np.float64(counts[0, c, s]), np.float64(counts[1, c, s])
                if c != a and c != b and x + y > 0:
                    ex, ey = _stubs(degrees, a, c, s) * unit[s], _stubs(degrees, b, c, s) * unit[s]
                    lost[p] += _affinity_evidence(x, ex, rate[a, s] * rate[c, s], beta, choices)
                    lost[p] += _affinity_evidence(y, ey, rate[b, s] * rate[c, s], beta, choices)
                    lost[p] -= _affinity_evidence(x + y, ex + ey, joint_rate[p, s] * rate[c, s], beta, choices)
                counts[0, c, s] = counts[1, c, s] = 0

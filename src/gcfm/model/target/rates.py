"""The block model behind the target: its rates, and its evidence that two communities differ.

In layer s, nodes i and j expect d_is d_js Omega_s[c_i, c_j] / 2m_s edges. Omega_s is kept sparse: a background rate, a
rate within each community, and a rate for each pair of communities that is *tied* well beyond the background. Ties let
a layer see several communities as one. No tie exceeds the geometric mean of the two rates within, so that communities
are groups that keep to themselves, never the two sides of a bipartite layer. A hostile layer is the mirror
image: its rates within lie below the background, and it has no ties.

*Sharpness* is one over the dispersion of the counts, and multiplies every log-likelihood.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gcfm.compute.parallel import kernel, spread
from gcfm.model import tuning
from gcfm.model.target.blocks import Blocks


@dataclass(frozen=True, eq=False)
class Rates:
    """Observed over expected edges.

    Attributes
    ----------
    choices
        How many communities and layers a tie could be with, and its logarithm, which is the cost of naming one.
        Both are infinite if there are to be no ties.
    background
        Per layer, the rate between communities that are not tied.
    within
        Communities x layers, as multiples of the background: at least 1, or at most 1 in a hostile layer.
    tie_start, tie_to, tie
        With ``r = c * n_layers + s``, entries ``tie_start[r]:tie_start[r + 1]`` hold the communities that c is tied to
        in layer s, and the rates as multiples of the background.
    observed_tie
        The same rates before they were capped.
    """

    blocks: Blocks
    choices: tuple[float, float]
    background: NDArray[np.float64]
    within: NDArray[np.float64]
    tie_start: NDArray[np.int32]
    tie_to: NDArray[np.int32]
    tie: NDArray[np.float64]
    observed_tie: NDArray[np.float64]

    @classmethod
    def fit(cls, blocks: Blocks, sharpness: float, ties: bool) -> Rates:
        """The rates of these counts. The counts remember their latest fit, since several checks ask for it in turn."""
        if blocks.fitted.get("with") != (sharpness, ties):
            blocks.fitted.update({"with": (sharpness, ties), "parts": cls._estimate(blocks, sharpness, ties)})
        return cls(blocks, *blocks.fitted["parts"])

    @staticmethod
    def _estimate(blocks: Blocks, sharpness: float, ties: bool) -> tuple:
        b, n_choices = blocks, float(blocks.volume.size) if ties else np.inf
        choices = n_choices, np.log(n_choices)
        counts = b.volume, b.inside, b.first, b.second, b.layer, b.between, b.sign
        background, within, is_tie = _fit(*counts, sharpness, choices, tuning.PRIOR_ENDS)
        tied = np.flatnonzero(is_tie)
        first, second = np.append(b.first[tied], b.second[tied]), np.append(b.second[tied], b.first[tied])
        tied = np.tile(tied, 2)
        row = first * len(background) + b.layer[tied]
        order = np.argsort(row, kind="stable")
        first, second, tied = first[order], second[order], tied[order]
        start, layer = np.cumsum(np.bincount(row + 1, minlength=within.size + 1), dtype=np.int32), b.layer[tied]
        tie = b.between[tied] * b.total[layer] / (b.volume[first, layer] * b.volume[second, layer] * background[layer])
        ceiling = np.sqrt(within[first, layer] * within[second, layer])
        return choices, background, within, start, second, np.minimum(tie, ceiling), tie

    @property
    def unit(self) -> NDArray[np.float64]:
        """Per layer, the edges expected at the background rate between two nodes of degree 1."""
        return self.background / self.blocks.total

    @property
    def layer_weights(self) -> NDArray[np.float64]:
        """The vote of an edge in each layer: log(rate within / background), averaged over the layer's edge ends."""
        return np.maximum((self.blocks.volume * np.abs(np.log(self.within))).sum(0) / self.blocks.total, 1e-6)

    @property
    def gain(self) -> NDArray[np.float64]:
        """Per layer, the log-likelihood over that of one community."""
        b, (layer, at_background) = self.blocks, self._ties()[1:]
        expected = self.background * (b.total + (b.chance * (self.within - 1)).sum(0))
        gain = (b.inside * np.log(self.within)).sum(0) + b.total * (np.log(self.background) + 1) - expected
        tied = at_background * (self.observed_tie * np.log(self.tie) - self.tie + 1)
        return np.maximum(gain + np.bincount(layer, tied, len(gain)), 0) / 2

    def _ties(self) -> tuple[NDArray, NDArray, NDArray]:
        """Each tie's first community, its layer, and the edges that it would hold at the background rate."""
        first, layer = np.divmod(np.repeat(np.arange(self.within.size), np.diff(self.tie_start)), len(self.background))
        volume = self.blocks.volume
        return first, layer, volume[first, layer] * volume[self.tie_to, layer] * self.unit[layer]

    @cached_property
    def absence(self) -> NDArray[np.float64]:
        """Communities x layers: the log-odds against a node of that layer, for a community that is absent from it."""
        presence = self.blocks.presence
        return np.where(presence < tuning.ABSENT, -np.log(presence), 0)

    def tied_share(self) -> tuple[float, float]:
        """The share of edges that lie in ties, and the share of those whose layer sees the two communities as one."""
        (first, layer, at_background), volume, within = self._ties(), self.blocks.volume, self.within
        edges = self.observed_tie * at_background
        gap = np.log(self.observed_tie / np.sqrt(within[first, layer] * within[self.tie_to, layer]))
        as_one = edges[np.abs(gap) < np.log(tuning.AS_ONE)].sum()
        return float(edges.sum() / volume.sum()), float(as_one / edges.sum()) if len(edges) else 1.0

    def separation(self, pairs: NDArray[np.intp], sharpness: float) -> NDArray[np.float64]:
        """The log-likelihood, net of the cost of the rates, that merging each pair of communities would lose."""
        b, lost = self.blocks, np.zeros(len(pairs))
        counts = b.start, b.volume, b.inside, b.second, b.layer, b.between, b.sign
        spread(_separation, 0, len(pairs), len(b.first), pairs, *counts, self.unit, sharpness, self.choices, lost)
        return lost


@kernel
def _gain(observed: float, expected: float, ceiling: float) -> float:
    """Log-likelihood gained by giving a Poisson count its own rate, between 1 and `ceiling` times the expected."""
    if observed <= expected or ceiling <= 1:
        return 0.0
    rate = min(observed / expected, ceiling)
    return observed * np.log(rate) - expected * (rate - 1)


@kernel
def _own_evidence(observed: float, expected: float, sign: float, sharpness: float) -> float:
    """The gain of a rate that every community has, less the half that fitting it gains by chance."""
    if sign * (observed - expected) <= 0:
        return 0.0
    return max(0.0, sharpness * (observed * np.log(observed / expected + 1e-300) - observed + expected) - 0.5)


@kernel
def _border(
    va: float, vb: float, in_a: float, in_b: float, across: float, unit: float, sign: float, sharp: float
) -> float:
    """What merging two communities with these volumes and counts loses in one layer, ties to others aside."""
    tied = min(across, np.sqrt(in_a * in_b)) if sign > 0 else across
    return (
        _own_evidence(in_a / 2, va * va * unit / 2, sign, sharp)
        + _own_evidence(in_b / 2, vb * vb * unit / 2, sign, sharp)
        + _own_evidence(tied, va * vb * unit, sign, sharp)
        - _own_evidence((in_a + in_b) / 2 + across, (va + vb) ** 2 * unit / 2, sign, sharp)
    )


@kernel
def border_evidence(
    volume: NDArray, inside: NDArray, across: NDArray, unit: NDArray, sign: NDArray, sharpness: float
) -> NDArray[np.float64]:
    """`_border` over all layers. `volume` and `inside` are pairs x 2 x layers, and `across` is pairs x layers."""
    lost = np.zeros(len(across))
    for p in range(len(across)):
        for s in range(len(sign)):
            va, vb, in_a, in_b = volume[p, 0, s], volume[p, 1, s], inside[p, 0, s], inside[p, 1, s]
            lost[p] += _border(va, vb, in_a, in_b, across[p, s], unit[s], sign[s], sharpness)
    return lost


@kernel
def _tie_evidence(
    observed: float, expected: float, rate_product: float, sharpness: float, choices: tuple[float, float]
) -> float:
    """The gain of a tie less the cost of naming it and stating its rate; zero if that is a loss."""
    # Two bounds on the gain rule out nearly all counts without a logarithm.
    count, naming = sharpness * observed, choices[1]
    if sharpness * (observed - expected) ** 2 <= 2 * naming * expected:
        return 0.0
    most = choices[0] ** 2 if count <= 1 else choices[0]  # the squared rate at which such a count could pay
    if count <= 2 and (rate_product <= most or observed**2 <= most * expected**2):
        return 0.0
    gain = sharpness * _gain(observed, expected, np.sqrt(rate_product))
    return 0.0 if gain < naming else max(0.0, gain - naming - 0.5 * np.log1p(count))


@kernel
def _fit(
    volume: NDArray,
    inside: NDArray,
    first: NDArray,
    second: NDArray,
    layer: NDArray,
    between: NDArray,
    sign: NDArray,
    sharpness: float,
    choices: tuple[float, float],
    prior_ends: float,
) -> tuple[NDArray, NDArray, NDArray]:
    """Fit the background, the rates within and the ties in turn. The last marks ties where `first` < `second`."""
    k, n_layers = volume.shape
    total, outside, outside_chance = np.zeros(n_layers), np.zeros(n_layers), np.zeros(n_layers)
    for c, s in np.ndindex(k, n_layers):
        total[s] += volume[c, s]
        outside[s] += volume[c, s] - inside[c, s]
    for c, s in np.ndindex(k, n_layers):
        outside_chance[s] += volume[c, s] * (1 - volume[c, s] / total[s])

    background, within, tie = np.ones(n_layers), np.ones((k, n_layers)), np.zeros(len(first), np.bool_)
    for step in range(3 if choices[0] < np.inf else 1):
        left, left_chance, usual = outside.copy(), outside_chance.copy(), np.zeros(n_layers)
        n_ties = 0
        for t in range(len(first) if step else 0):
            a, b, s = np.uint32(first[t]), np.uint32(second[t]), np.uint32(layer[t])
            if a < b and sign[s] > 0:
                chance, rate_product = volume[a, s] * volume[b, s] / total[s], within[a, s] * within[b, s]
                tie[t] = (
                    _tie_evidence(np.float64(between[t]), chance * background[s], rate_product, sharpness, choices) > 0
                )
                if tie[t]:
                    left[s] -= 2 * between[t]
                    left_chance[s] -= 2 * chance
                    n_ties += 1
        if step and not n_ties:
            break
        for s in range(n_layers):
            rate = (max(left[s], 0) + 1) / (max(left_chance[s], 0) + 1)
            background[s] = min(background[s], rate) if sign[s] > 0 else max(1.0, rate)
        # What is shrunk is the share of a community's edges that stay inside beyond the background.
        for c, s in np.ndindex(k, n_layers):
            usual[s] += (inside[c, s] - background[s] * volume[c, s] ** 2 / total[s]) / total[s]
        for c, s in np.ndindex(k, n_layers):
            chance = background[s] * np.maximum(volume[c, s], 1.0) / total[s]
            kept = (inside[c, s] - chance * volume[c, s] + prior_ends * usual[s]) / (volume[c, s] + prior_ends)
            within[c, s] = 1 + np.maximum(kept, 0.0) / chance
        # In a hostile layer it is the rate itself, which stays above zero by one edge end.
        for s in range(n_layers):
            if sign[s] < 0:
                pooled = (total[s] - outside[s] + 1) / (background[s] * (total[s] - outside_chance[s]) + 1)
                for c in range(k):
                    chance, prior = background[s] * volume[c, s] ** 2 / total[s], prior_ends / k
                    within[c, s] = min(1.0, (inside[c, s] + prior * pooled) / (chance + prior))
    return background, within, tie


@kernel
def _separation(
    low: int,
    high: int,
    pairs: NDArray,
    start: NDArray,
    volume: NDArray,
    inside: NDArray,
    second: NDArray,
    layer: NDArray,
    between: NDArray,
    sign: NDArray,
    unit: NDArray,
    sharpness: float,
    choices: tuple[float, float],
    lost: NDArray,
) -> None:
    k, n_layers = volume.shape
    rate, joint_rate = inside / (volume**2 * unit + 1e-300), np.empty(n_layers)
    counts = np.zeros((2, k, n_layers), np.float32)
    for p in range(low, high):
        a, b = pairs[p]
        for side in range(2):
            for t in range(start[pairs[p, side]], start[pairs[p, side] + 1]):
                counts[side, second[t], layer[t]] = between[t]

        for s in range(n_layers):
            va, vb, across = volume[a, s], volume[b, s], np.float64(counts[0, b, s])
            joint, joint_chance = (inside[a, s] + inside[b, s]) / 2 + across, (va + vb) ** 2 * unit[s] / 2
            joint_rate[s] = joint / (joint_chance + 1e-300)
            lost[p] += _border(va, vb, inside[a, s], inside[b, s], across, unit[s], sign[s], sharpness)

        for side in range(2):
            for t in range(start[pairs[p, side]], start[pairs[p, side] + 1]):
                c, s = second[t], layer[t]
                x, y = np.float64(counts[0, c, s]), np.float64(counts[1, c, s])
                if c != a and c != b and x + y > 0 and sign[s] > 0 and choices[0] < np.inf:
                    ex, ey = volume[a, s] * volume[c, s] * unit[s], volume[b, s] * volume[c, s] * unit[s]
                    lost[p] += _tie_evidence(x, ex, rate[a, s] * rate[c, s], sharpness, choices)
                    lost[p] += _tie_evidence(y, ey, rate[b, s] * rate[c, s], sharpness, choices)
                    lost[p] -= _tie_evidence(x + y, ex + ey, joint_rate[s] * rate[c, s], sharpness, choices)
                counts[0, c, s] = counts[1, c, s] = 0

"""Node attributes as one more view of the communities: reduced, convolved over the layers, and given a vote."""

from functools import cached_property
from typing import Any

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.special import softmax

from gcfm import tuning
from gcfm.blockmodel.graph import Graph
from gcfm.clustering import k_means
from gcfm.clustering.groups import Labels
from gcfm.clustering.k_means import unit_rows
from gcfm.clustering.spectrum import Symmetric, principal_components
from gcfm.core.features import Features


class Attributes:
    """The attributes of all nodes, of which the graph holds those in `linked`.

    Attributes
    ----------
    white
        Nodes x directions: uncorrelated, with unit variance. Zero where nothing is known.
    z
        For the graph's nodes, the attributes fused with those of their neighbours, at unit length.
    agreed
        How many directions of the attributes are more alike across edges than any would be by chance.
    """

    def __init__(self, features: Features, linked: NDArray, graph: Graph, width: int, rng: np.random.Generator) -> None:
        self.known, self.linked, self.rng = features.known, linked, rng
        reduced = _reduced(features.matrix[np.flatnonzero(self.known)], features.counts, width, rng)
        x, self.white = np.zeros((2, len(self.known), reduced.shape[1]), np.float32)
        x[self.known], self.white[self.known] = reduced, reduced / reduced.std(0)
        self.fold = rng.permutation(len(x)) % tuning.FOLDS

        flat, degree = graph.flatten(graph.equal_weights), graph.degree(graph.equal_weights.sum(0))
        step, soft, own = (
            Symmetric(graph.n_nodes, flat),
            (degree + degree.mean()).astype(np.float32)[:, None],
            x[linked],
        )
        near = step @ own / soft
        self.z = unit_rows(own + tuning.NEIGHBOUR_WEIGHT * (near + step @ near / soft))
        self.agreed = self._agreed_directions(graph, step, degree)

    def _agreed_directions(self, graph: Graph, flat: Symmetric, degree: NDArray) -> int:
        x = self.white[self.linked]
        x = x - (degree @ x / degree.sum()).astype(np.float32)
        alike = x.T @ (flat @ x)
        # An entry's noise is the root of the summed squares of the pair weights. Its eigenvalues end at 2 sqrt(width).
        at = self.rng.integers(0, len(graph.edges), tuning.WEDGES // 4)
        weights = graph.equal_weights.sum(0)
        pair = graph.between(graph.edges.source[at], graph.edges.target[at], weights)
        square = np.mean(pair * graph.edges.count[at] * weights[graph.edges.layer[at]])
        noise = np.sqrt(square * len(graph.neighbour))
        scale = noise * np.average(np.square(x).mean(1), weights=degree)
        return int((np.linalg.eigvalsh(alike) > scale * (2 * np.sqrt(x.shape[1]) + tuning.SIGNIFICANT)).sum())

    def number(self) -> int | None:
        """How many groups `z` shows: one more than the directions before the last wide gap in its spectrum, if any."""
        values = self._spectrum[0][::-1][: self.agreed + 1].clip(1e-30)
        wide = np.flatnonzero(values[:-1] > tuning.EIGENGAP * values[1:])
        return int(wide[-1]) + 2 if len(wide) else None

    def groups(self, k: int) -> Labels:
        """Exactly k groups by spectral clustering of `z`: k-means on its k leading directions, scaled alike."""
        values, directions = self._spectrum
        scale = values[-k:].clip(1e-6 * values[-1] + 1e-30) ** -0.5
        points = (self.z - self.z.mean(0)) @ (directions[:, -k:] * scale).astype(np.float32)
        return k_means.best(unit_rows(points), k, self.rng)

    @cached_property
    def _spectrum(self) -> tuple[NDArray, NDArray]:
        z = self.z - self.z.mean(0)
        return np.linalg.eigh((z.T @ z).astype(np.float64))


class AttributeVote:
    """A normal distribution of the attributes in each community, with one covariance for all.

    Each node is judged by a fit to other nodes, so that it does not vouch for itself. The communities' means are shrunk
    as far as they could differ by chance, which leaves useless attributes with no vote.

    Attributes
    ----------
    information
        What the attributes tell of a node's community, in nats.
    gain
        What the communities tell of a node's attributes: the log-likelihood gained, in nats.
    """

    def __init__(self, attributes: Attributes, membership: sp.csr_array) -> None:
        self.attributes, (n, k) = attributes, membership.shape
        x, fold, known = (part[attributes.linked] for part in (attributes.white, attributes.fold, attributes.known))
        parts = [membership[np.flatnonzero(known & (fold == f))] for f in range(tuning.FOLDS)]
        totals = np.array([part.T @ x[known & (fold == f)] for f, part in enumerate(parts)], np.float64)
        sizes = np.array([part.sum(0) for part in parts], np.float64)
        fits = [_discriminant(totals.sum(0) - totals[f], sizes.sum(0) - sizes[f]) for f in range(tuning.FOLDS)]
        self.slope, self.offset, gain = (np.array(part, np.float32) for part in zip(*fits, strict=True))

        # Cutting up one bell curve predicts well but fits no better. Categories fit too well for what they predict.
        rows = np.arange(0, n, -(-n // tuning.MEASURED_NODES))
        log_share = np.log(np.maximum(membership.sum(0), 1e-3) / n)
        predicted = 0.0
        for block in np.array_split(rows, 1 + len(rows) * k // 2**22):
            likely = softmax(self.of_linked(block) + log_share, axis=1)
            predicted += membership[block].multiply(np.log(likely + 1e-9) - log_share).sum() / len(rows)
        fit, predicted = float(gain.mean() * known.mean()), max(float(predicted), 0.0)
        self.information, self.gain = min(fit, predicted), min(fit, tuning.FIT_OVER_PREDICTION * predicted)

    def of_linked(self, rows: NDArray) -> NDArray:
        """`log_odds` for nodes of the graph."""
        return self.log_odds(self.attributes.linked[rows])

    def log_odds(self, nodes: NDArray) -> NDArray:
        """These nodes x communities."""
        x, fold = self.attributes.white[nodes], np.where(self.attributes.known[nodes], self.attributes.fold[nodes], -1)
        odds = np.zeros((len(x), self.offset.shape[1]), np.float32)
        for f in range(tuning.FOLDS):
            odds[fold == f] = x[fold == f] @ self.slope[f] + self.offset[f]
        return np.log(np.exp(odds - odds.max(1, keepdims=True)) + np.float32(tuning.RULED_OUT))


def _discriminant(total: NDArray, size: NDArray) -> tuple[NDArray, NDArray, float]:
    """Slopes and offsets of the log-odds, and the log-likelihood gained per node, from each community's total."""
    (k, width), n, size = total.shape, max(size.sum(), 1), np.maximum(size, 1e-6)[:, None]
    centre = total.sum(0) / n
    means = total / size - centre
    between, directions = np.linalg.eigh((means * size).T @ means / n)
    real = np.maximum(between - (np.sqrt(k - 1) + np.sqrt(width)) ** 2 / n * np.maximum(1 - between, 0) / 2, 0)
    within = np.maximum(1 - real, tuning.FEW)
    shrunk = means @ directions * real / (real + within * (1 + width / k) / size)
    slope = directions @ (shrunk / within).T
    return slope, -(shrunk**2 / within).sum(1) / 2 - centre @ slope, -np.log(within).sum() / 2


def _reduced(matrix: Any, counts: bool, width: int, rng: np.random.Generator) -> NDArray[np.float32]:
    """The leading principal components. Counts are weighted by TF-IDF, and compared by angle."""
    if counts:
        matrix = matrix * (1 + np.log((1 + matrix.shape[0]) / (1 + matrix.sign().sum(0)))).astype(np.float32)
        matrix = sp.csr_array(matrix / np.sqrt(matrix.power(2).sum(1))[:, None])
    x = principal_components(matrix, width, rng)
    return principal_components(unit_rows(x), width, rng) if counts else x

"""The initial encoding that all layers share, and the first estimate of how much each layer counts."""

from dataclasses import dataclass, replace

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm import tuning
from gcfm.blockmodel.edges import Edges
from gcfm.blockmodel.graph import Graph, LayerWeights
from gcfm.clustering.spectrum import Factor, Symmetric, refine
from gcfm.compute.parallel import each
from gcfm.compute.sparse import Block

_LEAST: LayerWeights = np.array([[tuning.LEAST_LAYER_WEIGHT], [0]])


@dataclass(frozen=True, eq=False)
class Encoding:
    """X, nodes x width, and what the hidden edges say of it.

    Attributes
    ----------
    layer_weights
        How much an edge of each layer counts, relative to the other layers.
    unpredicted
        The layers whose edges X does not predict.
    conflicting
        The same layers if they have a structure of their own; none if they are noise.
    direction_z, z_score
        By how many standard errors each direction, and the leading ones together, predict hidden edges.
    sparse
        Whether the layer that counts most leaves most pairs unlinked.
    """

    x: Block
    layer_weights: LayerWeights
    unpredicted: NDArray[np.bool_]
    conflicting: NDArray[np.bool_]
    direction_z: NDArray[np.float64]
    z_score: float
    sparse: bool

    @property
    def significant(self) -> bool:
        return self.z_score > tuning.SIGNIFICANT

    @property
    def predicts_edges(self) -> bool:
        """Whether hidden edges show structure. A dense layer's cannot: correlations of noise predict each other."""
        return self.significant and self.sparse

    def directions_above(self, z: float) -> int:
        return int(np.count_nonzero(self.direction_z > z))


def hide(edges: Edges, rng: np.random.Generator) -> tuple[Edges, Edges]:
    """Split edges into seen and hidden ones. A pair is hidden in all layers or none, so no layer gives it away."""
    share = min(tuning.HIDDEN_SHARE, tuning.MOST_HIDDEN / len(edges))
    a, b = rng.integers(0, 2**32, (2, edges.n_nodes), dtype=np.uint32)
    scrambled = (b[edges.source] + b[edges.target]) * (a[edges.source] ^ a[edges.target] | np.uint32(1))
    hidden = scrambled < np.uint32(share * 2**32)
    hidden &= not hidden.all()
    return edges[~hidden], edges[hidden]


def encode(edges: Edges, width: int, rng: np.random.Generator, relevant: NDArray[np.bool_] | None = None) -> Encoding:
    """Encode the structure that most layers share.

    All layers start with equal weight. Noise can drown a few good layers that way, and one strong layer can outshout
    several weak ones, so in those two cases other starts are tried. If it is known which layers are `relevant`,
    those keep equal weight.
    """

    visible, hidden = hide(edges, rng)
    seen = Graph(visible)

    def attempt(graph: Graph, edges: Edges, start: NDArray, learn: bool = True) -> Encoding:
        return _iterate(graph, edges, start * graph.equal_weights, learn, width, rng)

    def alone(layers: NDArray) -> Encoding:
        part, held = (edges[layers[edges.layer]] for edges in (seen.edges, hidden))
        return attempt(Graph(part), held, np.ones(seen.n_layers))

    if relevant is not None:
        return replace(
            attempt(seen, hidden, np.maximum(relevant, tuning.LEAST_LAYER_WEIGHT), learn=False), conflicting=~relevant
        )
    best = attempt(seen, hidden, np.ones(seen.n_layers))
    if not best.significant and seen.n_layers > 1:
        # A layer is tested alone only if it has the edges to pass, which also keeps the cost linear in them.
        able = np.flatnonzero(seen.volume > 2 * seen.n_nodes)
        good = [s for s in able if alone(np.arange(seen.n_layers) == s).significant]
        start = np.where(np.isin(np.arange(seen.n_layers), good), 1, tuning.LEAST_LAYER_WEIGHT)
        second = attempt(seen, hidden, start if good else 1 + seen.mean_degree)
        # The best of several tries has to clear a higher bar.
        second = replace(second, z_score=np.sqrt(max(second.z_score**2 - 2 * np.log(len(able) + 2), 0)))
        best = max(best, second, key=lambda encoding: encoding.z_score)

    others = best.unpredicted & (seen.volume > 0)
    if not others.any() or not (theirs := alone(others)).significant:
        return best
    rivals = others & ~theirs.unpredicted
    if rivals.sum() <= (~best.unpredicted).sum():
        return replace(best, conflicting=others)
    weights = np.where(rivals, theirs.layer_weights, _LEAST)
    return replace(theirs, layer_weights=weights, unpredicted=~rivals, conflicting=~best.unpredicted)


def _iterate(
    seen: Graph, hidden: Edges, weights: LayerWeights, learn: bool, width: int, rng: np.random.Generator
) -> Encoding:
    """The leading directions of the weighted sum of the layers, found in turn with the weights."""
    width = min(width, max(4, seen.n_nodes // 4))
    y, floor = rng.random((seen.n_nodes, width), np.float32) - 0.5, None
    unpredicted = np.zeros(seen.n_layers, bool)
    for _ in range(tuning.ROUNDS):
        y, values = _leading_directions(seen, weights, y, floor)
        floor = float(values[-1])
        test = _HiddenTest(y, hidden, weights)
        if (
            learn
            and test.z_score > tuning.SIGNIFICANT - 1
            and (estimate := test.layer_weights(seen.equal_weights)) is not None
        ):
            weights, unpredicted = estimate, estimate.max(0) < tuning.UNPREDICTED
    y *= np.maximum(values / max(np.abs(values).max(), 1e-9), 0.01).astype(np.float32)
    y *= np.sqrt(y.size / np.einsum("ij,ij->j", y, y).sum())
    sparse = bool(hidden.sparsity[weights.max(0).argmax()] > 0.5)
    return Encoding(y, weights, unpredicted, np.zeros_like(unpredicted), test.direction_z, test.z_score, sparse)


def _leading_directions(graph: Graph, weights: LayerWeights, y: Block, floor: float | None) -> tuple[Block, NDArray]:
    """One round of the eigensolver on (A - d d^T / 2m) y = value (d + mean d) y.

    The added mean degree stops leaves and small pieces from capturing the spectrum. The filter damps the noise bulk,
    up to `floor`, the last round's smallest value. Negative layers enter A with a minus, and have a chance term of
    their own. Returns directions and values, largest first, and overwrites `y`.
    """
    signs = np.unique(graph.sign[graph.volume > 0])
    flat = graph.flatten(weights)
    degree = np.column_stack([graph.degree(weights[0] * (graph.sign == sign)) for sign in signs])
    soft = degree.sum(1) + (graph.degree(weights[1]) if weights[1].any() else 0)
    soft += soft.mean()
    chance = Factor(np.arange(len(y)), degree.astype(np.float32), -signs / degree.sum(0))
    bulk = 2 * np.sqrt(np.square(flat.data).sum() / len(soft)) / soft.mean()
    # A narrower band than this would amplify the first directions beyond what single precision can tell apart.
    low = -max(bulk, 0.15)
    high = min(0.8 * bulk, 0.3) if floor is None else np.clip(floor, 0, bulk)
    matrix = Symmetric(len(y), flat, [chance])
    values, y = refine(matrix, y, (low, high), tuning.FILTER_DEGREE, soft, rough=True)
    y *= np.float32(np.sqrt(soft.sum()))
    return y, values


class _HiddenTest:
    """How strongly the directions correlate across the hidden edges.

    A weighted edge is observed twice, as `LayerWeights` has two rows: for being there, and in proportion to its score.
    """

    def __init__(self, y: Block, hidden: Edges, weights: LayerWeights) -> None:
        scored = np.flatnonzero(hidden.score)
        row = np.append(hidden.layer, hidden.layer[scored] + hidden.n_layers)
        factor = np.append((hidden.sign * hidden.sparsity)[hidden.layer], (hidden.score / hidden.count)[scored])
        hidden, self.count = hidden[np.append(np.arange(len(hidden)), scored)], np.bincount(row, minlength=weights.size)
        self.u, self.v, ends = y[hidden.source], y[hidden.target], self.count.cumsum()[:-1]
        for u, v in zip(np.split(self.u, ends), np.split(self.v, ends), strict=True):
            mean = (u + v).sum(0) / max(2 * len(u), 1)
            u -= mean
            v -= mean
        self.v *= factor.astype(np.float32)[:, None]

        # A pair that is linked in several layers is one observation.
        pairs, pair = np.unique(hidden.pair, return_inverse=True)
        counts = (weights.ravel()[row] * hidden.count).astype(np.float32)
        by_pair = sp.csr_array((counts, (pair, np.arange(len(hidden)))), shape=(len(pairs), len(hidden)))
        products = by_pair @ (self.u * self.v)
        self.direction_z = _z(products)
        self.z_score = float(max(self.direction_z.max(), _z(products @ np.tri(y.shape[1], dtype=np.float32).T).max()))

    def layer_weights(self, equal: LayerWeights) -> LayerWeights | None:
        """Each layer's correlation along the directions that the *other* layers show, so that a majority wins.

        A layer vouches for itself only if no two layers clearly agree. Estimates are shrunk to their mean as far as
        they are uncertain. None if there is nothing to go by.
        """

        # Whole matrices, not their diagonals: where two structures are about as strong, the directions mix them.
        def moments(part: slice) -> list[Block]:
            u, v = self.u[part], self.v[part]
            return [u.T @ v, u.T @ u + v.T @ v, (u * u).T @ (v * v)]

        observed = np.flatnonzero(self.count > 1)
        if not len(observed):
            return None
        count, ends, (kind, layer) = self.count[observed], self.count.cumsum(), np.divmod(observed, equal.shape[1])
        parts = [slice(end - size, end) for end, size in zip(ends[observed].tolist(), count.tolist(), strict=True)]
        covariance, variance, noise = np.array(each(moments, parts), np.float64).swapaxes(0, 1)
        reliable = 1 - 1 / np.maximum(self.direction_z, 1) ** 2
        shown = np.zeros((equal.shape[1], *covariance.shape[1:]))
        np.add.at(shown, layer, equal[kind, layer, None, None] * (covariance + covariance.swapaxes(1, 2)))
        by_others = np.outer(reliable, reliable) * (shown.sum(0) - shown[layer])
        for shared in by_others, np.diag(reliable * np.maximum(shown.sum(0).diagonal(), 0)):
            scale = (variance * shared).sum((1, 2)) / 2
            known = scale > 0
            correlation = (covariance * shared).sum((1, 2))[known] / scale[known]
            error = np.maximum((noise * shared**2).sum((1, 2))[known] / scale[known] ** 2, 1e-6)
            if len(np.unique(layer[known][correlation > (tuning.SIGNIFICANT - 1) * np.sqrt(error)])) >= 2:
                break
        estimate = np.zeros(equal.shape)
        for row in np.unique(kind[known]):
            own, sizes = kind[known] == row, count[known & (kind == row)]
            estimate[row] = pooled = np.average(correlation[own], weights=sizes)
            spread = max(0, np.average((correlation[own] - pooled) ** 2 - error[own], weights=sizes))
            estimate[row, layer[known][own]] += (correlation[own] - pooled) * spread / (spread + error[own])
        estimate *= equal > 0
        return np.maximum(estimate / estimate.max(), _LEAST) if estimate.max() > 0 else None


def _z(observations: NDArray) -> NDArray:
    """Each column's sum in standard errors, if its mean were zero."""
    return observations.sum(0) / (np.sqrt(np.einsum("ij,ij->j", observations, observations)) + 1e-12)

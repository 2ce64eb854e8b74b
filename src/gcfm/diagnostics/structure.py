"""Whether a layer differs from a random one with the same degrees. No labels take part."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.diagnostics.graph import Graph

# Up to this many nodes, hiding edges leaves too few to go by, and a matrix of all pairs is cheap.
_SMALL = 500
# Past this share of all pairs, hidden edges leave holes that mislead, and a sample of the nodes shows enough.
_DENSE = 0.05
_FITTING = 30
_CLOSE, _SHUFFLES = (2.5, 12), 20
_HIDDEN_SHARE, _MOST_HIDDEN = 0.15, 200_000
_WIDTH = 8
# Few steps of smoothing show many small groups, and many steps a few faint ones.
_DEPTHS = 3, 8, 20
N_TESTS = len(_DEPTHS) + 1


def structure(graph: Graph, enough: float) -> float:
    """The largest z-score of up to `N_TESTS` tests. They stop once one is far past `enough`."""
    rng, n, z = np.random.default_rng(0), len(graph.nodes), 0.0
    if n <= _SMALL:
        z = _clustering(graph, rng)
    elif len(graph.u) > _DENSE * n * n / 2:
        chosen = rng.permutation(n) < _SMALL
        part = graph.only(chosen[graph.u] & chosen[graph.v])
        z = _clustering(Graph.from_pairs(part.u, part.v, part.weight), rng)
    hidden = rng.random(len(graph.u)) < min(_HIDDEN_SHARE, _MOST_HIDDEN / len(graph.u))
    test, smoothed = graph.only(hidden), _smoothed(graph.only(~hidden), rng)
    while z < 3 * enough and (vectors := next(smoothed, None)) is not None:
        z = max(z, _prediction(test, vectors, graph.degree))
    return z


def explained(graph: Graph, group: NDArray) -> float:
    """How much of the layer's strongest structure lies between these groups of its nodes: an adjusted R squared."""
    share, most = graph.degree / graph.degree.sum(), 0.0
    member = sp.csr_array((share, (group, np.arange(len(group)))))
    mass = member.sum(1).clip(min=1e-300)
    by_chance = (member @ share / mass).sum()
    for vectors in _smoothed(graph, np.random.default_rng(0)):
        centred = vectors - share @ vectors
        between, total = (np.square(member @ centred).sum(1) / mass).sum(), share @ np.square(centred).sum(1)
        most = max(most, (between / max(total, 1e-12) - by_chance) / max(1 - by_chance, 1e-12))
    return most


def _clustering(graph: Graph, rng: np.random.Generator) -> float:
    """`_triangles` runs high on sparse layers, so a close call is checked against shuffled copies."""
    z = _triangles(graph)
    if not _CLOSE[0] < z < _CLOSE[1]:
        return z
    by_chance = [_triangles(_shuffled(graph, rng)) for _ in range(_SHUFFLES)]
    return min(z, float((z - np.mean(by_chance)) / max(np.std(by_chance, ddof=1), 1)))


def _shuffled(graph: Graph, rng: np.random.Generator) -> Graph:
    """The edges' ends paired at random. Loops and repeats are dropped."""
    n = len(graph.nodes)
    u, v = np.sort(rng.permutation(np.concatenate([graph.u, graph.v])).reshape(2, -1), axis=0)
    kept = np.unique(u * n + v, return_index=True)[1]
    kept = kept[u[kept] < v[kept]]
    return Graph(graph.nodes, u[kept], v[kept], graph.weight[kept])


def _triangles(graph: Graph) -> float:
    """The sum over all triples of the product of their three residuals (Jin, Ke and Luo 2021), over its spread."""
    residual = np.zeros((len(graph.nodes),) * 2)
    residual[graph.u, graph.v] = residual[graph.v, graph.u] = graph.weight
    for sign, part in graph.by_sign():
        residual -= sign * _expected(part)
    total, variance = (((x @ x) * x).sum() / 6 for x in (residual, residual**2))
    return float(total / np.sqrt(variance)) if variance > 1e-12 else 0.0


def _expected(graph: Graph) -> NDArray[np.float64]:
    """Each pair's weight by chance, fitted to every node's number of edges and to its total weight.

    A pair is linked with the odds x_i x_j, so that hubs are not expected to share more than one edge.
    """
    n = len(graph.nodes)
    edges = np.bincount(graph.u, minlength=n) + np.bincount(graph.v, minlength=n)
    degree, kind, count = np.unique(edges, return_inverse=True, return_counts=True)
    x, scale = degree / np.sqrt(edges.sum()), np.ones(n)
    for _ in range(_FITTING):
        linked = 1 - 1 / (1 + np.outer(x, x))
        x *= np.sqrt(degree / (linked @ count - linked.diagonal()).clip(min=1e-30))
    linked = linked[kind][:, kind]
    np.fill_diagonal(linked, 0)
    for _ in range(_FITTING):
        scale *= np.sqrt(graph.degree / (scale * (linked @ scale)).clip(min=1e-30))
    return linked * np.outer(scale, scale)


def _smoothed(graph: Graph, rng: np.random.Generator) -> Iterator[NDArray[np.float32]]:
    """Random vectors after each of `_DEPTHS` products with the normalised residuals, scaled to unit length per node.

    The Chebyshev recurrence keeps what lies within the spectrum of a random graph level, and lets the rest grow.
    """
    n = len(graph.nodes)
    scale = 1 / np.sqrt(graph.degree + (graph.degree.mean() or 1))
    entries = (graph.weight * scale[graph.u] * scale[graph.v]).astype(np.float32)
    half = sp.csr_array((entries, (graph.u, graph.v)), shape=(n, n))
    chance = [(sign, (part.activity * scale).astype(np.float32)) for sign, part in graph.by_sign()]
    spread = 2 * float(entries @ entries) - sum(float(a @ a) ** 2 for _, a in chance)
    momentum = max(spread, 0) / n

    def product(x: NDArray) -> NDArray:
        y = half @ x + half.T @ x
        for sign, a in chance:
            y -= np.outer(a, sign * (a @ x))
        return y

    before, now = np.zeros((n, _WIDTH), np.float32), rng.standard_normal((n, _WIDTH), np.float32)
    for depth in range(1, _DEPTHS[-1] + 1):
        after = product(now) - momentum * before
        length = float(np.linalg.norm(after)) or 1.0
        before, now = now / length, after / length
        if depth in _DEPTHS:
            # What changes sign at each step keeps neighbours apart, and mostly cancels in this sum. If it prevails, it
            # draws unlinked pairs together, and the hidden ones with them.
            vectors = now + before / (float(np.linalg.norm(before)) or 1.0)
            if np.vdot(vectors, product(vectors)) > 0:
                yield vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-30)


def _prediction(hidden: Graph, vectors: NDArray, degree: NDArray) -> float:
    """How much more alike the ends of the hidden edges are than when paired at random, in standard errors.

    Ends are paired within classes of degree, since hubs in a random graph run out of other hubs to link to.
    """
    rank = np.log2(1 + degree / degree.mean()).astype(np.intp)
    total = variance = 0.0
    for sign, part in hidden.by_sign():
        here, there = np.concatenate([part.u, part.v]), np.concatenate([part.v, part.u])
        kind, ends = rank[here] * (rank.max() + 1) + rank[there], vectors[here].astype(np.float64)
        kinds = sp.csr_array((np.tile(part.weight, 2), (kind, np.arange(len(kind)))))
        ends -= (kinds @ ends)[kind] / kinds.sum(1)[kind, None]
        alike = sign * part.weight * np.einsum("ij,ij->i", *np.split(ends, 2))
        total, variance = total + alike.sum(), variance + alike @ alike
    return float(total / np.sqrt(variance)) if variance > 1e-12 else 0.0

"""Whether a layer follows the communities more than chance would, given that they may have been fitted to it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from scipy.special import rel_entr

from gcfm.core.labels import distinct
from gcfm.core.memberships import largest
from gcfm.diagnostics.graph import Graph


@dataclass(frozen=True)
class Fit:
    """How a layer's weight divides between the inside of the communities and the outside.

    Attributes
    ----------
    agreeing, expected
        The share that agrees with them, being positive and inside or negative and outside; and that share by chance.
    z
        The signed root of the deviance between the two, which is standard normal if the labels owe the layer nothing.
    reach
        What z would be if a quarter of the edges followed the communities and the rest fell by chance.
    """

    agreeing: float = np.nan
    expected: float = np.nan
    z: float = 0.0
    reach: float = 0.0

    @classmethod
    def of(cls, graph: Graph, labels: NDArray) -> Fit:
        """Edges with an end that has no label are left out."""
        group = labels[graph.nodes]
        if (group < 0).any():
            graph = graph.only((group[graph.u] >= 0) & (group[graph.v] >= 0))
        group = distinct(group + 1)[1].astype(np.int32)
        parts = [_part(sign, part, group) for sign, part in graph.by_sign()]
        if not parts:
            return cls()
        total, agreeing, expected, size = np.array(parts).T
        z, reach = (root_deviance(share, expected, size) for share in (agreeing, expected + (1 - expected) / 4))
        share = total / total.sum()
        return cls(share @ agreeing, share @ expected, np.sqrt(share) @ z, np.sqrt(share) @ reach)


def _part(sign: int, part: Graph, group: NDArray) -> tuple[float, float, float, float]:
    """Of edges of one sign: their weight, its agreeing and expected shares, and their worth in independent edges."""
    a, w, total = part.activity, part.weight, part.weight.sum()
    inside = min(w @ (group[part.u] == group[part.v]) / total, 1)
    expected = np.clip((np.square(np.bincount(group, a)).sum() - a @ a) / (2 * total), 1e-9, 1 - 1e-9)
    # Weights spread more than counts do, and the pairs of a dense layer less. The residuals of all pairs say how much.
    residual = w @ w - 2 * w @ (a[part.u] * a[part.v]) + ((a @ a) ** 2 - (a**4).sum()) / 2
    size = total**2 / residual if residual > 1e-9 * total else 0.0
    return (total, inside, expected, size) if sign > 0 else (total, 1 - inside, 1 - expected, size)


def root_deviance(share: NDArray | float, expected: NDArray | float, trials: NDArray | float) -> NDArray:
    divergence = rel_entr(share, expected) + rel_entr(1 - share, 1 - expected)
    return np.sign(share - expected) * np.sqrt(2 * trials * np.maximum(divergence, 0))


def allowances(graphs: Sequence[Graph], weights: NDArray, labels: NDArray) -> NDArray[np.float64]:
    """The `Fit.z` that each layer could reach by chance, for a method that chose the labels to suit the layers.

    Among e^C labellings, the best gains at most about C in log-likelihood on random edges. Each node's part of C, the
    surprise of its label, is charged to the layers by their shares of the variance of its votes.
    """
    sizes = np.bincount(labels[labels >= 0])
    surprise = np.append(np.log(sizes.sum() / sizes), 0)[labels]
    says = [graph.degree * weight**2 for graph, weight in zip(graphs, weights, strict=True)]
    total = np.zeros(len(labels))
    for graph, say in zip(graphs, says, strict=True):
        total[graph.nodes] += say
    price = np.divide(surprise, total, out=total, where=total > 0)
    return np.sqrt([2 * say @ price[graph.nodes] for graph, say in zip(graphs, says, strict=True)])


def placed_by(graphs: Sequence[Graph], strengths: NDArray, labels: NDArray, wanted: NDArray[np.bool_]) -> NDArray:
    """The community that each wanted node's neighbours in these layers vote for, without regard to its own; or -1."""
    voter, choice, vote = [], [], []
    for graph, strength in zip(graphs, strengths, strict=True):
        group, asked = labels[graph.nodes], wanted[graph.nodes]
        for here, there in (graph.u, graph.v), (graph.v, graph.u):
            edges = np.flatnonzero(asked[here] & (group[there] >= 0))
            voter.append(graph.nodes[here[edges]].astype(np.int32))
            choice.append(group[there[edges]].astype(np.int32))
            vote.append((graph.weight[edges] * strength).astype(np.float32))
    shape = len(labels), labels.max() + 1
    votes = sp.csr_array((np.concatenate(vote), (np.concatenate(voter), np.concatenate(choice))), shape=shape)
    return largest(votes)[0]

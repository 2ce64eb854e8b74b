"""Multiplex networks with known communities, for the benchmarks and the tests."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray


class Planter:
    """Draws layers over one set of nodes, which have heavy-tailed activities and communities of unequal sizes."""

    def __init__(self, n: int, k: int, seed: int, shares: NDArray | None = None) -> None:
        self.n, self.k, self.rng = n, k, np.random.default_rng(seed)
        shares = np.geomspace(1, 4, k) if shares is None else shares
        self.truth = self.rng.choice(k, n, p=shares / shares.sum())
        self.activity = np.minimum(1 + self.rng.pareto(1.7, n), 12)

    def layer(
        self, degree: float, mixing: float, groups: NDArray | None = None, present: NDArray | None = None
    ) -> sp.csr_array:
        """An edge stays in its source's group, or with probability `mixing` goes to any node."""
        groups = self.truth if groups is None else groups
        activity = self.activity * self.rng.lognormal(0, 0.3, self.n) * (True if present is None else present)
        m = int(np.count_nonzero(activity) * degree / 2)
        source, target = self.rng.choice(self.n, (2, m), p=activity / activity.sum())
        stays = self.rng.random(m) >= mixing
        for edges, members in zip(*(_by_group(x, groups.max() + 1) for x in (groups[source], groups)), strict=True):
            if len(edges := edges[stays[edges]]):
                target[edges] = self.rng.choice(members, len(edges), p=activity[members] / activity[members].sum())
        arcs = sp.csr_array((source != target, (source, target)), shape=(self.n, self.n))
        return ((arcs + arcs.T) > 0).astype(np.float32)

    def some(self, share: float) -> NDArray[np.bool_]:
        return self.rng.random(self.n) < share

    def other(self, k: int) -> NDArray:
        """A partition that has nothing to do with the truth."""
        return self.rng.integers(0, k, self.n)

    def merged(self, k: int) -> NDArray:
        """The true communities, joined at random into k groups."""
        return (self.rng.permutation(self.k) % k)[self.truth]


def _by_group(groups: NDArray, k: int) -> list[NDArray]:
    return np.split(np.argsort(groups, kind="stable"), np.bincount(groups, minlength=k).cumsum()[:-1])


# name: (number of communities at 2,000 nodes, layers)
REGIMES: dict[str, tuple[int, Callable[[Planter], list[sp.csr_array]]]] = {
    "clear": (10, lambda p: [p.layer(10, 0.5) for _ in range(4)]),
    "faint": (10, lambda p: [p.layer(8, 0.75) for _ in range(4)]),
    "sparse": (10, lambda p: [p.layer(2, 0.45) for _ in range(3)]),
    "many thin layers": (10, lambda p: [p.layer(0.4, 0.55) for _ in range(30)]),
    "noise layers": (10, lambda p: [p.layer(6, 0.5) for _ in range(2)] + [p.layer(20, 1) for _ in range(4)]),
    "contrary layer": (10, lambda p: [p.layer(6, 0.55) for _ in range(3)] + [p.layer(20, 0.3, p.other(10))]),
    "complementary layers": (12, lambda p: [p.layer(9, 0.35, p.merged(3)) for _ in range(4)]),
    "absent nodes": (10, lambda p: [p.layer(8, 0.6, present=p.some(0.5)) for _ in range(5)]),
    "two communities": (2, lambda p: [p.layer(5, 0.6) for _ in range(3)]),
    "small communities": (100, lambda p: [p.layer(5, 0.55) for _ in range(4)]),
}


def planted(regime: str, seed: int = 0, n: int = 2000, k: int | None = None) -> tuple[list[sp.csr_array], NDArray]:
    """A regime's layers and true labels."""
    usual_k, layers = REGIMES[regime]
    planter = Planter(n, k or usual_k, seed)
    return layers(planter), planter.truth


def random_layers(n: int, seed: int) -> list[sp.csr_array]:
    """Three layers with hubs and no communities."""
    planter = Planter(n, 1, seed)
    return [planter.layer(degree, 1) for degree in (3, 6, 12)]


Event = Callable[[NDArray, np.random.Generator], NDArray]


def history(
    n: int,
    k: int,
    steps: int,
    rate: float = 0.0,
    events: dict[int, Event] | None = None,
    degree: float = 8,
    mixing: float = 0.45,
    present: float = 1.0,
    seed: int = 0,
) -> tuple[list[sp.csr_array], NDArray]:
    """Layers in time, and the true labels as nodes x layers, with -1 where a node has no edge.

    At each step its event changes the labels, and then a share `rate` of the nodes takes the label of a random node.
    """
    planter = Planter(n, k, seed, np.geomspace(1, 2, k))
    labels, rng = [planter.truth], planter.rng
    for step in range(1, steps):
        now = events[step](labels[-1], rng) if events and step in events else labels[-1]
        labels.append(np.where(planter.some(rate), rng.permutation(now), now))
    layers = [planter.layer(degree, mixing, now, planter.some(present)) for now in labels]
    return layers, np.where(np.column_stack([layer.sum(1) > 0 for layer in layers]), np.column_stack(labels), -1)


def merge(gone: int, into: int) -> Event:
    return lambda labels, _: np.where(labels == gone, into, labels)


def split(old: int, new: int) -> Event:
    return lambda labels, rng: np.where((labels == old) & (rng.random(len(labels)) < 0.45), new, labels)


def birth(new: int) -> Event:
    return lambda labels, rng: np.where(rng.random(len(labels)) < 0.12, new, labels)


def death(gone: int) -> Event:
    return lambda labels, rng: np.where(labels == gone, rng.choice(labels[labels != gone], len(labels)), labels)


def shock(k: int) -> Event:
    return lambda labels, rng: labels.max() + 1 + rng.integers(0, k, len(labels))

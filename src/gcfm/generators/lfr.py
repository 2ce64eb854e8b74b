"""The multilayer LFR benchmark: its degrees, its communities, and how later layers follow the first."""

import heapq
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gcfm.clustering.groups import members
from gcfm.common.checks import real_number, whole_number
from gcfm.errors import InputError
from gcfm.generators.benchmark import Benchmark, Frame
from gcfm.generators.blocks import Ends
from gcfm.generators.wiring import Wiring, exchanged

_SMALLEST_COMMUNITY = 3
_LARGEST_URN = 10**9 - 1  # that NumPy draws from without replacement


def mlfr(
    n_nodes: int = 1000,
    n_layers: int = 4,
    mixing: float = 0.3,
    *,
    mean_degree: float = 10,
    max_degree: int | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    degree_exponent: float = 2.0,
    size_exponent: float = 1.0,
    overlap_exponent: float = 2.0,
    degree_exchange: float = 0.0,
    membership_exchange: float = 0.0,
    noise_layers: int = 0,
    noise_degree: float | None = None,
    absent: float = 0.0,
    seed: int = 0,
) -> Benchmark:
    """A network from the multilayer LFR benchmark, mLFR (Bródka 2012).

    The first layer is an LFR graph, with power laws of degrees and of community sizes. Later layers have the same
    degrees and communities, and repeat some of its edges. The result's `labels` are the first layer's communities.

    Parameters
    ----------
    mixing
        The share of each node's edges that leave its community. The result holds the share that was reached.
    mean_degree, max_degree, degree_exponent
        The power law of degrees in a layer. The default maximum is three times the mean, but at most a quarter of the
        nodes if that is still above the mean.
    min_size, max_size, size_exponent
        The power law of community sizes. By default it runs from the smallest degree to just over 1.1 times the
        largest, and communities are merged if some nodes would not fit.
    overlap_exponent
        Of the power law that governs in how many layers a pair is linked. Larger values give fewer repeats.
    degree_exchange
        The chance that a node swaps its internal degree with another member of its community, in each later layer.
    membership_exchange
        The chance that a node swaps places with a member of another community, in each later layer.
    noise_layers, noise_degree
        Further layers with no communities, and their mean degree (default: that of the others).
    absent
        The chance that a node is missing from a layer. It loses its edges there.
    seed
        The same arguments and seed give the same network.

    Returns
    -------
    Benchmark

    Raises
    ------
    InputError
        If a value is out of range, or no network of this size can meet them all.

    Examples
    --------
    >>> made = mlfr(300, 3, 0.4)
    >>> made.network.n_layers, round(made.mixing, 1)
    (3, 0.4)
    """
    n = whole_number("the number of nodes", n_nodes, 2 * _SMALLEST_COMMUNITY)
    mixing = real_number("the mixing", mixing, 0, 1)
    mean = real_number("the mean degree", mean_degree, 1, n - 1)
    frame = Frame(n, n_layers, mean, noise_layers, noise_degree, absent)
    if max_degree is None:
        max_degree = int(max(min(3 * mean, n / 4), np.ceil(mean)))
    real_number("the maximum degree", whole_number("the maximum degree", max_degree, 1), mean, n - 1)
    size_exponent = real_number("the size exponent", size_exponent, 0, 10)
    overlap = np.arange(1, n_layers + 1) ** -real_number("the overlap exponent", overlap_exponent, 0, 10)
    degree_exchange = real_number("the chance of a degree exchange", degree_exchange, 0, 1)
    membership_exchange = real_number("the chance of a membership exchange", membership_exchange, 0, 1)

    rng = np.random.default_rng(whole_number("the seed", seed, 0))
    degree = _degrees(n, mean, max_degree, real_number("the degree exponent", degree_exponent, 0, 10), rng)
    inside = np.floor((1 - mixing) * degree + rng.random(n)).astype(np.int32)
    outside = degree - inside
    need = _size_for(inside)
    low, high = _size_range(min_size, max_size, int(degree.min()), max_degree)
    labels = _seated(need, _sizes(need, low, high, min(max_size or n, n), size_exponent, rng), rng)

    # Nodes are wired in the order of their communities, which keeps memory access local.
    node, start = members(labels, labels.max() + 1)
    group, inside, outside = labels[node], inside[node], outside[node]
    by_layer = np.empty((n_layers, n), np.int32)

    def layers() -> Iterator[Ends]:
        refusal = np.concatenate([[0], overlap.cumsum() / overlap.sum()])
        within, between = Wiring(refusal, within=True), Wiring(refusal, within=False)
        for s in range(n_layers):
            internal = _after_degree_exchange(inside, outside, group, start, degree_exchange if s else 0, rng)
            place = _after_membership_exchange(group, start, membership_exchange if s else 0, rng)
            by_layer[s, node] = group[place]
            parts = within.layer(internal[place], group[place], rng), between.layer(outside[place], group[place], rng)
            source, target = (node[np.concatenate(ends)].astype(np.int32) for ends in zip(*parts, strict=True))
            yield source, target

    return frame.fill(list(layers()), labels, by_layer, degree, rng)


def _size_for(internal_degree: ArrayLike) -> NDArray:
    """The smallest community that leaves a node some choice of neighbours."""
    return np.asarray(internal_degree) * 11 // 10 + 1


def _size_range(min_size: int | None, max_size: int | None, min_degree: int, max_degree: int) -> tuple[int, int]:
    low, high = max(_SMALLEST_COMMUNITY, min_degree), int(_size_for(max_degree))
    if min_size is not None:
        low = whole_number("the smallest community size", min_size, _SMALLEST_COMMUNITY)
    if max_size is None:
        return low, high if low <= high else 2 * low
    high = whole_number("the largest community size", max_size, _SMALLEST_COMMUNITY)
    if min_size is not None and low > high:
        raise InputError(f"the smallest community size, {low:,}, is above the largest, {high:,}")
    return min(low, high), high


def _degrees(n: int, mean: float, top: int, exponent: float, rng: np.random.Generator) -> NDArray[np.int32]:
    """Draws from a power law up to `top`. Its smallest value gets only as much weight as gives the mean."""
    value = np.arange(top, 0, -1)
    odds = value**-exponent
    excess = np.cumsum(odds * (value - mean))
    if excess[-1] > 1e-9 * odds.sum():
        raise InputError(
            f"degrees up to {top:,} with exponent {exponent:g} have a mean of at least "
            f"{odds @ value / odds.sum():.2f}, not {mean:g}; lower the maximum degree or raise the exponent"
        )
    last = int(np.argmax(excess <= max(excess[-1], 0)))
    if last:
        odds[last] = excess[last - 1] / (mean - value[last])
    return rng.choice(value[: last + 1], n, p=odds[: last + 1] / odds[: last + 1].sum()).astype(np.int32)


def _sizes(need: NDArray, low: int, high: int, limit: int, exponent: float, rng: np.random.Generator) -> NDArray:
    """Two or more community sizes, largest first, among which every node finds one as large as it needs.

    They are drawn from `low` to `high`, and merging may take them up to `limit`.
    """
    n, first = len(need), max(int(need.max()), low)
    remedy = "allow larger communities, lower the degrees or raise the mixing"
    if first > limit:
        raise InputError(f"some nodes need a community of {first:,}, above the largest size of {limit:,}; {remedy}")
    if first + low > n:
        raise InputError(f"{n:,} nodes are too few for two communities, which need {first:,} and {low:,} here")
    high = min(high, n - low)
    fewest, most = -(-n // high), (n - first) // low + 1
    if fewest > most and limit < n:
        raise InputError(f"cannot divide {n:,} nodes into communities of {low:,} to {high:,}, with one of {first:,}")
    if fewest > most:
        high, fewest = -(-n // most), most

    value = np.arange(low, high + 1)
    odds = value**-exponent
    needy = np.cumsum(np.bincount(need)[::-1])[::-1]
    for _ in range(int(np.clip(100_000 // n, 3, 100))):
        sizes = rng.choice(value, most, p=odds / odds.sum())
        sizes[0] = max(sizes[0], first)
        sizes = sizes[: np.clip(np.count_nonzero(sizes.cumsum() - sizes // 2 <= n), fewest, most)]
        short = n - int(sizes.sum())
        slack = high - sizes if short > 0 else sizes - np.append(first, np.full(len(sizes) - 1, low))
        slack = np.diff(np.minimum(slack.cumsum(), _LARGEST_URN), prepend=0)
        sizes += np.sign(short) * rng.multivariate_hypergeometric(slack, abs(short))
        if merged := _merged_to_fit(sorted(sizes.tolist()), needy, limit):
            return np.sort(merged)[::-1]
    raise InputError(f"communities of {low:,} to {high:,} nodes leave too little room for these degrees; {remedy}")


def _merged_to_fit(sizes: list[int], needy: NDArray, limit: int) -> list[int] | None:
    """Merge the two smallest until, for every s, communities of s or more hold the ``needy[s]`` nodes that need one."""
    top = len(needy) - 1
    seats = np.bincount(np.minimum(sizes, top), sizes, top + 1)
    while (np.cumsum(seats[::-1])[::-1] < needy).any():
        a, b = heapq.heappop(sizes), heapq.heappop(sizes)
        if not sizes or a + b > limit:
            return None
        heapq.heappush(sizes, a + b)
        for size, change in (a, -a), (b, -b), (a + b, a + b):
            seats[min(size, top)] += change
    return sizes


def _seated(need: NDArray, sizes: NDArray, rng: np.random.Generator) -> NDArray[np.int32]:
    """Give each node, neediest first, a random free seat in a community that is large enough."""
    labels, free = np.empty(len(need), np.int32), sizes.copy()
    order, start = members(need, need.max() + 1)
    for size in np.flatnonzero(np.diff(start))[::-1]:
        nodes = order[start[size] : start[size + 1]]
        taken = rng.multivariate_hypergeometric(free[sizes >= size], len(nodes))
        free[: len(taken)] -= taken
        labels[nodes] = rng.permutation(np.repeat(np.arange(len(taken)), taken))
    return labels


def _after_degree_exchange(
    inside: NDArray, outside: NDArray, group: NDArray, start: NDArray, chance: float, rng: np.random.Generator
) -> NDArray:
    """Internal degrees. Only nodes with more edges inside than outside take part."""
    a = np.flatnonzero(rng.random(len(group)) < chance)
    b = rng.integers(start[group[a]], start[group[a] + 1])
    able = (inside[a] > outside[a]) & (inside[b] > outside[b])
    return inside[exchanged(len(group), a[able], b[able])]


def _after_membership_exchange(group: NDArray, start: NDArray, chance: float, rng: np.random.Generator) -> NDArray:
    """For each node, the node whose community and degrees it now has."""
    a, k = np.flatnonzero(rng.random(len(group)) < chance), len(start) - 1
    other = (group[a] + rng.integers(1, k, len(a))) % k
    return exchanged(len(group), a, rng.integers(start[other], start[other + 1]))

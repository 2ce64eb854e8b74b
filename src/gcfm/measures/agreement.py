"""How far two partitions agree. Nodes whose label is missing (-1, None or NaN) in either are left out.

scikit-learn has three of these measures, and the tests compare with it. But it is slow to load, and its AMI visits
every pair of groups where this one visits every pair of sizes.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gcfm.core.labels import codes
from gcfm.errors import InputError


def nmi(truth: ArrayLike, labels: ArrayLike) -> float:
    """Mutual information over the arithmetic mean of the two entropies.

    The parameters and the errors are those of `agreement`.

    Returns
    -------
    float
        From 0 to 1.

    Examples
    --------
    >>> round(nmi([0, 0, 1, 1], [0, 0, 1, 2]), 2)
    0.8
    """
    return _Contingency(truth, labels).information(by_chance=0.0)


def ami(truth: ArrayLike, labels: ArrayLike) -> float:
    """`nmi`, adjusted for chance.

    The parameters and the errors are those of `agreement`.

    Returns
    -------
    float
        1 for the same partition, and 0 on average for random ones with the same sizes.

    References
    ----------
    .. [1] Vinh, Epps and Bailey (2010). Journal of Machine Learning Research 11:2837-2854.

    Examples
    --------
    >>> round(ami([0, 0, 1, 1], [0, 0, 1, 2]), 2)
    0.57
    """
    table = _Contingency(truth, labels)
    return table.information(by_chance=table.expected_information())


def ari(truth: ArrayLike, labels: ArrayLike) -> float:
    """The adjusted Rand index.

    The parameters and the errors are those of `agreement`.

    Returns
    -------
    float
        1 for the same partition, and 0 on average for random ones with the same sizes.

    References
    ----------
    .. [1] Hubert and Arabie (1985). Journal of Classification 2:193-218.

    Examples
    --------
    >>> round(ari([0, 0, 1, 1], [0, 0, 1, 2]), 2)
    0.57
    """
    table = _Contingency(truth, labels)
    if table.identical:
        return 1.0
    both, first, second = (float((x * (x - 1.0)).sum()) for x in (table.count, table.rows, table.columns))
    by_chance = first * second / (table.n * (table.n - 1))
    return (both - by_chance) / ((first + second) / 2 - by_chance)


def purity(truth: ArrayLike, labels: ArrayLike) -> float:
    """The share of nodes that are in their community's most common true class.

    The parameters and the errors are those of `agreement`.

    Returns
    -------
    float
        Up to 1.

    Examples
    --------
    >>> round(purity([0, 0, 1, 1], [0, 0, 1, 2]), 2)
    1.0
    """
    table = _Contingency(truth, labels)
    largest = np.zeros(len(table.columns), np.intp)
    np.maximum.at(largest, table.column, table.count)
    return float(largest.sum() / table.n)


def agreement(truth: ArrayLike, labels: ArrayLike) -> dict[str, float]:
    """All four measures of how far two partitions agree.

    Parameters
    ----------
    truth, labels
        A label of any kind for each node. A node is left out if either is missing: -1, None or NaN.

    Returns
    -------
    dict
        `nmi`, `ami`, `ari` and `purity` by name, and under ``compared`` the number of nodes that have both labels.

    Raises
    ------
    InputError
        If the lengths differ, or no node has both labels.

    Examples
    --------
    >>> agreement(["a", "a", "b", None], [1, 1, 0, 0])
    {'nmi': 1.0, 'ami': 1.0, 'ari': 1.0, 'purity': 1.0, 'compared': 3}
    """
    a, b = codes(truth), codes(labels)
    return {f.__name__: f(a, b) for f in (nmi, ami, ari, purity)} | {"compared": _Contingency(a, b).n}


class _Contingency:
    """The non-zero cells of the contingency table, and its margins."""

    def __init__(self, truth: ArrayLike, labels: ArrayLike) -> None:
        a, b = codes(truth), codes(labels)
        if len(a) != len(b):
            raise InputError(f"cannot compare {len(a):,} labels with {len(b):,}")
        known = (a >= 0) & (b >= 0)
        if not known.any():
            raise InputError("no node has a label in both partitions")
        a, b = codes(a[known]), codes(b[known])
        self.n, self.rows, self.columns = len(a), np.bincount(a), np.bincount(b)
        cell, self.count = np.unique(a * len(self.columns) + b, return_counts=True)
        self.column = cell % len(self.columns)
        self.identical = len(cell) == len(self.rows) == len(self.columns)

    def information(self, by_chance: float) -> float:
        if self.identical:
            return 1.0
        first, second, joint = map(self._entropy, (self.rows, self.columns, self.count))
        return (max(first + second - joint, 0.0) - by_chance) / ((first + second) / 2 - by_chance)

    def expected_information(self) -> float:
        """Mean mutual information under random relabelling. Groups of equal size are handled together."""
        from scipy.special import gammaln

        n, total = self.n, 0.0
        log_factorial = gammaln(np.arange(n + 1) + 1)

        def log_choose(top: NDArray | int, bottom: NDArray) -> NDArray:
            return log_factorial[top] - log_factorial[bottom] - log_factorial[top - bottom]

        sizes, repeats = np.unique(self.columns, return_counts=True)
        rows, times = np.unique(self.rows, return_counts=True)
        for part in np.array_split(np.arange(len(rows)), 1 + len(rows) * len(sizes) // 4096):
            a, b = (grid.ravel() for grid in np.meshgrid(rows[part], sizes, indexing="ij"))
            # A cell is hypergeometric, so all its probability lies within a few standard deviations of its mean.
            mean = a * b / n
            reach = 10 * np.sqrt(mean) + 20
            low = np.maximum(np.maximum(a + b - n, 1), (mean - reach).astype(int))
            length = np.minimum(np.minimum(a, b), (mean + reach).astype(int)) - low + 1
            which = np.repeat(np.arange(len(a)), length)
            a, b, cell = a[which], b[which], np.arange(len(which)) + (low + length - np.cumsum(length))[which]
            chance = np.exp(log_choose(a, cell) + log_choose(n - a, b - cell) - log_choose(n, b))
            total += np.outer(times[part], repeats).ravel()[which] @ (chance * cell / n * np.log(cell / mean[which]))
        return float(total)

    def _entropy(self, counts: NDArray) -> float:
        return float(-(counts / self.n * np.log(counts / self.n)).sum())

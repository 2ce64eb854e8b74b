"""How far two partitions agree. Nodes whose label is missing (-1, None or NaN) in either are left out.

scikit-learn has three of these measures, and the tests compare with it. But it is slow to load, and its AMI visits
every pair of groups where this one visits every pair of sizes.
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gcfm.core.labels import codes
from gcfm.errors import InputError


def ami(truth: ArrayLike, labels: ArrayLike) -> float:
    """`gcfm.ami` for two arrays."""
    return Contingency(truth, labels).ami()


class Contingency:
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

    def nmi(self) -> float:
        return self._information(by_chance=0.0)

    def ami(self) -> float:
        return self._information(by_chance=self._expected_information())

    def ari(self) -> float:
        if self.identical:
            return 1.0
        both, first, second = (float((x * (x - 1.0)).sum()) for x in (self.count, self.rows, self.columns))
        by_chance = first * second / (self.n * (self.n - 1))
        return (both - by_chance) / ((first + second) / 2 - by_chance)

    def purity(self) -> float:
        largest = np.zeros(len(self.columns), np.intp)
        np.maximum.at(largest, self.column, self.count)
        return float(largest.sum() / self.n)

    def _information(self, by_chance: float) -> float:
        if self.identical:
            return 1.0
        first, second, joint = map(self._entropy, (self.rows, self.columns, self.count))
        return (max(first + second - joint, 0.0) - by_chance) / ((first + second) / 2 - by_chance)

    def _expected_information(self) -> float:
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

"""The one eigensolver: Chebyshev-filtered subspace iteration (Zhou and Saad 2007).

Unlike ARPACK it finds repeated eigenvalues, which sparse layers are full of, gives the same vectors every time, copes
with hundreds of them, and can go on from where it was after the matrix has changed a little.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.compute.parallel import blocks, each
from gcfm.compute.sparse import Block, csr_arrays, even_blocks, halved, product

_DENSE_UP_TO = 500
_TOLERANCE = 1e-3
# A filter that favours one direction more than this leaves too few digits for the others in single precision.
_MOST_GAIN = 500
_HIGHEST_DEGREE = 12


class Factor(NamedTuple):
    """The matrix F diag(weight) F^T, where F holds `columns` in the given rows, which rise, and is zero elsewhere."""

    rows: NDArray
    columns: Block
    weight: NDArray | float

    def within(self, part: slice) -> tuple[NDArray | slice, Block]:
        """Its rows in a block, counted from the start of the block, and their values."""
        low, high = np.searchsorted(self.rows, np.array([part.start, part.stop], self.rows.dtype))
        rows = slice(None) if high - low == part.stop - part.start else self.rows[low:high] - part.start
        return rows, self.columns[low:high]


class Symmetric:
    """The n x n sum of a sparse matrix and some factors. Only its product with a block of columns is ever formed."""

    def __init__(self, n: int, sparse: sp.csr_array | None = None, factors: Sequence[Factor] = ()) -> None:
        self.n, self.factors = n, factors
        self.sparse = sp.csr_array((n, n) if sparse is None else sparse, dtype=np.float32)
        self.arrays, self.blocks = csr_arrays(self.sparse), even_blocks(self.sparse.indptr)

    @property
    def cost(self) -> float:
        """The work per column of a product, in dense multiplications. A sparse one takes about as long as eight."""
        return 8 * (self.sparse.nnz + 8 * self.n) + 2 * sum(factor.columns.size for factor in self.factors)

    def __matmul__(self, y: Block) -> Block:
        return np.concatenate(each(self.times(y), self.blocks))

    def times(self, y: Block, gathered: NDArray | None = None) -> Callable[[slice], Block]:
        """A function that gives some rows of the product with y. The sparse part reads `gathered`, if that is given."""
        gathered, along = np.ascontiguousarray(y) if gathered is None else gathered, []
        for rows, columns, weight in self.factors:
            along.append((inner(y if len(rows) == self.n else y[rows], columns) * weight).T.astype(np.float32))

        def block(part: slice) -> Block:
            out = product(self.arrays, gathered, part)
            for (rows, columns), amounts in zip((f.within(part) for f in self.factors), along, strict=True):
                out[rows] += np.dot(columns, amounts)
            return out

        return block


def inner(a: Block, b: Block) -> NDArray[np.float64]:
    """a^T b, added up in double precision."""
    return _total(lambda part: a[part].T @ b[part], blocks(len(a)))


def _total(function: Callable[[slice], Any], parts: list[slice]) -> NDArray[np.float64]:
    """The sum over the blocks in double precision. Only a few partial sums are held, however many blocks there are."""
    groups = blocks(len(parts), -(-len(parts) // 32))
    sums: list[Any] = each(lambda group: sum(np.asarray(function(x), np.float64) for x in parts[group]), groups)
    return np.sum(sums, 0)


def refine(
    matrix: Symmetric, y: Block, damped: tuple[float, float], degree: int, mass: NDArray, rough: bool = False
) -> tuple[NDArray[np.float64], Block]:
    """One round toward the leading solutions of ``matrix @ y = value * mass * y``. It overwrites y.

    A Chebyshev polynomial of the matrix shrinks whatever has its value in the interval `damped`, and the Rayleigh-Ritz
    step sorts out the rest. With `rough`, the sparse products read `halved` numbers.

    Returns
    -------
    values, directions
        Largest first, with ``directions.T @ (mass * directions)`` the identity. Dependent directions are dropped.
    """
    centre, radius, mass = float(sum(damped)) / 2, float(np.ptp(damped)) / 2, mass.astype(np.float32)[:, None]
    # The polynomial's latest two terms take turns in two tables, each with a copy to gather from.
    terms = [y, np.empty_like(y)]
    gathered = [halved(y), np.empty(y.shape, np.uint16)] if rough else terms

    def advance(part: slice, step: int, times: Callable[[slice], Block]) -> None:
        now, then, factor, new = step % 2, 1 - step % 2, (2 if step else 1) / radius, times(part)
        new *= factor / mass[part]
        new -= factor * centre * terms[now][part]
        np.subtract(new, terms[then][part] if step else 0, out=terms[then][part])
        if rough:
            gathered[then][part] = halved(terms[then][part])

    for step in range(degree):
        each(partial(advance, step=step, times=matrix.times(terms[step % 2], gathered[step % 2])), matrix.blocks)
    y, times = terms[degree % 2], matrix.times(terms[degree % 2], gathered[degree % 2])
    gram, action = _total(lambda part: [y[part].T @ (y[part] * mass[part]), y[part].T @ times(part)], matrix.blocks)
    scale = 1 / np.sqrt(gram.diagonal() + 1e-300)
    lengths, basis = np.linalg.eigh(gram * np.outer(scale, scale))
    independent = lengths > 1e-6 * lengths[-1]
    basis = scale[:, None] * basis[:, independent] / np.sqrt(lengths[independent])
    values, turn = np.linalg.eigh(basis.T @ (action + action.T) @ basis / 2)
    turn, out = (basis @ turn[:, ::-1]).astype(np.float32), np.empty((len(y), len(values)), np.float32)
    each(lambda part: np.matmul(y[part], turn, out=out[part]), matrix.blocks)
    return values[::-1], out


def leading(
    matrix: Symmetric, count: int, rng: np.random.Generator, report: Callable[[float], None]
) -> tuple[NDArray, Block]:
    """The `count` algebraically largest eigenvalues, largest first, and their unit eigenvectors; fewer if n is less.

    A small matrix is solved densely. A large one is refined until the residuals are small or a fixed work is spent.
    """
    n, count = matrix.n, min(count, matrix.n)
    width = count + max(8, count // 10)
    if n <= max(_DENSE_UP_TO, 3 * width):
        values, vectors = np.linalg.eigh((matrix @ np.eye(n, dtype=np.float32)).astype(np.float64))
        return values[::-1][:count], vectors[:, ::-1][:, :count].astype(np.float32)
    radius = 1.15 * _spectral_radius(matrix, rng) or 1.0
    definite = not matrix.sparse.nnz and all(np.min(factor.weight) >= 0 for factor in matrix.factors)
    y, cut, spent = np.empty((n, 0), np.float32), radius / 4, 0
    products = np.clip(2e11 // (matrix.cost * width), 16, 600)
    while spent < products or y.shape[1] < count:
        report(min(spent / products, 1))
        low = 0.0 if definite else -radius
        growth = np.arccosh((2 * radius - cut - low) / (cut - low))  # of the logarithm of the gain, with each degree
        degree = int(np.clip(np.arccosh(_MOST_GAIN) / growth, 1, _HIGHEST_DEGREE))
        y = np.hstack([y, rng.standard_normal((n, width - y.shape[1]), np.float32)])
        values, y = refine(matrix, y, (low, cut), degree * (spent < products), np.ones(n))
        residuals = np.linalg.norm(matrix @ y[:, :count] - y[:, :count] * values[:count].astype(np.float32), axis=0)
        if len(values) >= count and (residuals <= _TOLERANCE * np.maximum(values[:count], radius / 100)).all():
            break
        radius, spent = max(radius, 1.05 * np.abs(values).max()), spent + degree + 1
        cut = max(values[-1], radius / 1000)
    return values[:count], np.ascontiguousarray(y[:, :count])


def principal_components(matrix: NDArray | sp.csr_array, most: int, rng: np.random.Generator) -> Block:
    """The rows of a matrix of data along its leading directions, of which those with no variance are left out."""
    from sklearn.decomposition import PCA  # it is slow to load, and only attributes need it

    if sp.issparse(matrix) and min(matrix.shape) <= 2 * most:
        matrix = sp.csr_array(matrix).toarray()
    with np.errstate(invalid="ignore"):
        x = PCA(min(most, *matrix.shape), random_state=int(rng.integers(2**32))).fit_transform(matrix)
    return x[:, x.var(0) > 1e-6 * x[:, 0].var()].astype(np.float32, order="C")


def _spectral_radius(matrix: Symmetric, rng: np.random.Generator) -> float:
    """An estimate from below, by power iteration."""
    x, length = rng.standard_normal((matrix.n, 1), np.float32), 1.0
    for _ in range(40):
        x = matrix @ (x / length)
        if not (length := float(np.linalg.norm(x))):
            break
    return length

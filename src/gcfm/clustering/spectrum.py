"""Symmetric matrices that are sparse but for a few dense factors, and their leading eigenvectors."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import scipy.linalg
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.baselines.settings import affordable
from gcfm.compute.parallel import csr_arrays, kernel, pieces, spread

Block = NDArray[np.float32]

_DENSE_UP_TO = 500
_TOLERANCE = 1e-3
# A filter that favours one direction more than this leaves too few digits for the others in single precision.
_MOST_GAIN = 1e4
_HIGHEST_DEGREE = 12


@dataclass(frozen=True, eq=False)
class Factor:
    """The matrix F diag(weight) F^T, where F holds `columns` in the given rows and is zero elsewhere."""

    rows: NDArray
    columns: Block
    weight: NDArray | float


class Symmetric:
    """The n x n sum of a sparse matrix and some factors. Only its product with a block of columns is ever formed."""

    def __init__(self, n: int, sparse: sp.csr_array | None = None, factors: Sequence[Factor] = ()) -> None:
        self.n, self.factors = n, factors
        self.sparse = sp.csr_array((n, n) if sparse is None else sparse, dtype=np.float32)
        self.arrays = csr_arrays(self.sparse)

    @property
    def cost(self) -> float:
        """The work per column of a product, in dense multiplications. A sparse one takes about as long as eight."""
        return 8 * (self.sparse.nnz + 8 * self.n) + 2 * sum(factor.columns.size for factor in self.factors)

    def __matmul__(self, block: Block) -> Block:
        return self.add_product(np.zeros(block.shape, np.float32), block)

    def add_product(self, out: Block, block: Block) -> Block:
        block, matrix = np.ascontiguousarray(block, np.float32), self.sparse
        for part in pieces(np.diff(matrix.indptr), 5e8 / block.shape[1]):
            entries = matrix.indptr[part.stop] - matrix.indptr[part.start]
            spread(_multiply, part.start, part.stop, int(entries), *self.arrays, block, out)
        for factor in self.factors:
            everywhere = len(factor.rows) == self.n
            along = inner(factor.columns, block if everywhere else block[factor.rows])
            along = (along.T * factor.weight).T.astype(np.float32)
            for part in row_blocks(len(factor.rows)):
                out[part if everywhere else factor.rows[part]] += np.dot(factor.columns[part], along)
        return out


def row_blocks(n: int) -> Iterator[slice]:
    """Ranges of rows that are short enough to stay in the cache, and for Ctrl-C to be heard between them."""
    return (slice(low, low + 2048) for low in range(0, n, 2048))


def inner(a: Block, b: Block) -> NDArray[np.float64]:
    """a^T b, added up in double precision."""
    total = np.zeros((a.shape[1], b.shape[1]))
    for part in row_blocks(len(a)):
        total += a[part].T @ b[part]
    return total


def leading(
    matrix: Symmetric, count: int, rng: np.random.Generator, report: Callable[[float], None]
) -> tuple[NDArray, Block]:
    """The `count` algebraically largest eigenvalues, largest first, and their unit eigenvectors; fewer if n is less.

    A small matrix is solved densely. For a large one, Chebyshev-filtered subspace iteration (Zhou and Saad 2007)
    runs until the residuals are small or a fixed amount of work is spent. Unlike ARPACK it finds repeated eigenvalues,
    which sparse layers are full of, gives the same vectors every time, and copes with hundreds of them.
    """
    n, count = matrix.n, min(count, matrix.n)
    width = count + max(8, count // 10)
    if n <= max(_DENSE_UP_TO, 3 * width):
        values, vectors = scipy.linalg.eigh((matrix @ np.eye(n, dtype=np.float32)).astype(np.float64), driver="evd")
        return values[::-1][:count], vectors[:, ::-1][:, :count].astype(np.float32)

    radius = 1.15 * _spectral_radius(matrix, rng) or 1.0
    definite = not matrix.sparse.nnz and all(np.min(factor.weight) >= 0 for factor in matrix.factors)
    y, cut, spent = rng.standard_normal((n, width), np.float32), radius / 4, 0
    products = affordable("auto", 2e11, matrix.cost * width, 16, 600)
    while spent < products:
        report(spent / products)
        low = 0.0 if definite else -radius
        centre, half = (cut + low) / 2, (cut - low) / 2
        degree = int(np.clip(np.arccosh(_MOST_GAIN) / np.arccosh((radius - centre) / half), 1, _HIGHEST_DEGREE))
        y = _orthonormal(_filtered(matrix, y, centre, half, degree))
        image = matrix @ y
        values, turn = (part[..., ::-1] for part in scipy.linalg.eigh(inner(y, image), driver="evd"))
        y, image, spent = _turned(y, turn), _turned(image, turn[:, :count]), spent + degree + 1
        image -= y[:, :count] * values[:count].astype(np.float32)
        if (_lengths(image) <= _TOLERANCE * np.maximum(values[:count], radius / 100)).all():
            break
        radius = max(radius, 1.05 * np.abs(values).max())
        cut = max(values[-1], radius / 1000)
    return values[:count], np.ascontiguousarray(y[:, :count])


def _spectral_radius(matrix: Symmetric, rng: np.random.Generator) -> float:
    """An estimate from below, by power iteration."""
    x, length = rng.standard_normal((matrix.n, 1), np.float32), 1.0
    for _ in range(40):
        x = matrix @ (x / length)
        if not (length := float(_lengths(x)[0])):
            break
    return length


def _filtered(matrix: Symmetric, y: Block, centre: float, half: float, degree: int) -> Block:
    """T((matrix - centre) / half) y, where Chebyshev's T is small only within centre ± half. Spoils y."""
    other = np.zeros_like(y)  # the term before, and then the next one
    for step in range(degree):
        factor = np.float32((2 if step else 1) / half)
        for part in row_blocks(len(y)):
            other[part] = other[part] / -factor - np.float32(centre) * y[part]
        matrix.add_product(other, y)
        other *= factor
        y, other = other, y
    return y


def _orthonormal(y: Block) -> Block:
    """An orthonormal basis of the columns. Further passes repair the round-off if they were nearly dependent."""
    for _ in range(3):
        gram = inner(y, y)
        scale = 1 / np.sqrt(gram.diagonal())
        squares, axes = scipy.linalg.eigh(gram * np.outer(scale, scale), driver="evd")
        y = _turned(y, scale[:, None] * axes / np.sqrt(np.maximum(squares, 1e-7 * squares[-1])))
        if squares[0] > 1e-3 * squares[-1]:
            break
    return y


def _turned(y: Block, turn: NDArray) -> Block:
    out, turn = np.empty((len(y), turn.shape[1]), np.float32), turn.astype(np.float32, order="C")
    for part in row_blocks(len(y)):
        np.matmul(y[part], turn, out=out[part])
    return out


def _lengths(y: Block) -> NDArray[np.float64]:
    return np.sqrt(np.einsum("ij,ij->j", y, y, dtype=np.float64))


@kernel
def _multiply(low: int, high: int, start: NDArray, column: NDArray, value: NDArray, block: Block, out: Block) -> None:
    for i in range(low, high):
        for e in range(start[i], start[i + 1]):
            source, weight = column[e], value[e]
            for j in range(block.shape[1]):
                out[i, j] += weight * block[source, j]

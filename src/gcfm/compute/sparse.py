"""The product of a sparse matrix and a dense block, as the eigensolver and the convolutions take it."""

from functools import partial

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.compute.parallel import BLOCK_ROWS, kernel, pieces
from gcfm.compute.prefetch import prefetch

Block = NDArray[np.float32]
_ENTRIES_PER_ROW = 32  # a row's dense work, in entries of the matrix


def csr_arrays(matrix: sp.csr_array) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray]:
    """Row starts, columns and values, with one index type so that a kernel is compiled once."""
    return matrix.indptr.astype(np.int32, copy=False), matrix.indices.astype(np.int32, copy=False), matrix.data


def even_blocks(start: NDArray) -> list[slice]:
    """Ranges of the rows of a sparse matrix, given where each row starts, that take about equally long to multiply."""
    return pieces(np.diff(start) + _ENTRIES_PER_ROW, 2 * _ENTRIES_PER_ROW * BLOCK_ROWS)


def product(arrays: tuple, dense: NDArray, part: slice) -> Block:
    """These rows of the product of `csr_arrays` and a dense block, which is in single precision or `halved`."""
    return _product(arrays[0][part.start : part.stop + 1], *arrays[1:], dense)


@kernel
def halved(block: Block) -> NDArray[np.uint16]:
    """The upper 16 bits of each number, rounded, which is the format bfloat16.

    Gathering rows is bound by memory, and much quicker at half the size. Sums are still taken in single precision, and
    an error of 0.4% in each term is far below the noise in any encoding.
    """
    bits, out = block.view(np.uint32), np.empty(block.shape, np.uint16)
    for i in range(block.shape[0]):
        for j in range(block.shape[1]):
            out[i, j] = np.uint32(bits[i, j] + 0x7FFF + (bits[i, j] >> 16 & 1)) >> 16
    return out


@kernel
def _single(x: np.float32 | np.uint16) -> np.float32:
    return np.uint32(x << 16).view(np.float32) if isinstance(x, np.uint16) else x


@partial(kernel, fastmath={"contract"})
def _product(start: NDArray, column: NDArray, value: NDArray, dense: NDArray) -> Block:
    width, last = dense.shape[1], len(column) - 1
    out = np.zeros((len(start) - 1, width), np.float32)
    for i in range(len(out)):
        for e in range(start[i], start[i + 1]):
            ahead, row, weight = np.intp(column[min(e + 24, last)]) * width, np.uint32(column[e]), value[e]
            prefetch(dense, ahead)
            prefetch(dense, ahead + width // 2)
            for j in range(width):
                out[i, j] += weight * _single(dense[row, j])
    return out

"""Operations on memberships, which are sparse matrices of nodes x communities."""

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray


def indicator(labels: NDArray, k: int | None = None) -> sp.csr_array:
    """The 0/1 matrix of nodes x groups."""
    n = len(labels)
    return sp.csr_array((np.ones(n, np.float32), labels, np.arange(n + 1)), shape=(n, k or labels.max() + 1))


def siding_with(labels: NDArray, membership: sp.csr_array) -> sp.csr_array:
    """The same memberships, with each row moved toward its label just far enough for that to be its likeliest."""
    rows = np.arange(len(labels))
    behind = membership.max(1).toarray().ravel() - membership[rows, labels]
    added = np.where(likeliest(membership) == labels, 0, behind + 1e-6)
    return sp.csr_array((membership + sp.csr_array((added, (rows, labels)), membership.shape)) / (1 + added)[:, None])


def likeliest(membership: sp.csr_array) -> NDArray[np.int32]:
    """Each row's largest column; of equals, the first. No row may be empty."""
    membership = membership if membership.has_sorted_indices else membership.sorted_indices()
    top = np.repeat(np.maximum.reduceat(membership.data, membership.indptr[:-1]), np.diff(membership.indptr))
    at = np.flatnonzero(membership.data == top)
    return membership.indices[at[np.searchsorted(at, membership.indptr[:-1])]].astype(np.int32)


def largest(matrix: sp.csr_array) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The column and value of each row's largest positive entry, or -1 and 0. Entries under 0 are removed."""
    matrix.data.clip(min=0, out=matrix.data)
    matrix.eliminate_zeros()
    column, value = np.full(matrix.shape[0], -1), np.zeros(matrix.shape[0])
    rows = np.flatnonzero(np.diff(matrix.indptr))
    column[rows] = likeliest(matrix[rows])
    value[rows] = np.maximum.reduceat(matrix.data, matrix.indptr[rows])
    return column, value


def among(n_nodes: int, rows: NDArray[np.intp], matrix: sp.csr_array) -> sp.csr_array:
    """The matrix with a row for each node: its own at `rows`, which must rise, and empty ones elsewhere."""
    starts = np.zeros(n_nodes + 1, matrix.indptr.dtype)
    starts[rows + 1] = np.diff(matrix.indptr)
    return sp.csr_array((matrix.data, matrix.indices, starts.cumsum(out=starts)), shape=(n_nodes, matrix.shape[1]))


def shared_out(coarse: sp.csr_array, fine: sp.csr_array, parent: NDArray) -> sp.csr_array:
    """Divide each node's membership of a community among its leaves as `fine` does, or else give it to the largest."""
    into = indicator(parent, coarse.shape[1])
    largest = likeliest(sp.csr_array(into.T.multiply(1 + fine.sum(0))))
    fine = fine + 1e-6 * coarse.sign() @ indicator(largest, len(parent))
    scale = sp.csr_array(coarse.multiply((fine @ into).astype(np.float64).power(-1)))
    fine.data = fine.data * scale[fine.tocoo().row, parent[fine.indices]]
    fine.eliminate_zeros()
    return fine

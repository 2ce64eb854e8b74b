"""MDLPA: label propagation in which each node also learns which layers matter to it."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.baselines.assignment import GIVEN, vote_shares
from gcfm.baselines.base import Found, LayerwiseMethod
from gcfm.baselines.layer_matrices import Layers, copies_modularity_matrix
from gcfm.clustering.groups import compact
from gcfm.clustering.leiden import with_count
from gcfm.common.checks import whole_number
from gcfm.common.text import counted
from gcfm.compute.parallel import kernel, pieces
from gcfm.methods import Options

_TIE = 1 - 1e-9


@dataclass(frozen=True, kw_only=True)
class MDLPA(LayerwiseMethod):
    """Multidimensional label propagation. Weights and directions are ignored.

    With D(v, u) the layers that link two nodes, and R(u) the layers that matter to u, the vote of u at v is
    w(v, u) J(R(u), D(v, u)). J is the Jaccard index, and w the share of the distinct sets D(v, x) that lie in D(v, u).
    Nodes take the label with most votes, in random order, until each has such a label.

    Parameters
    ----------
    sweeps
        The most sweeps over the nodes. The verdict says if the labels had not settled by then.

    References
    ----------
    .. [1] Boutemine and Bouguessa (2017). ACM Transactions on Knowledge Discovery from Data.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.detect(gcfm.example_path(), method=MDLPA(sweeps=50)).losses["share of nodes outvoted"][-1]
    0.0
    """

    sweeps: int = 100

    name: ClassVar[str] = "mdlpa"
    needs_k: ClassVar[bool] = False
    accepts: ClassVar[frozenset[str]] = frozenset()

    def __post_init__(self) -> None:
        whole_number("sweeps", self.sweeps, 1)

    def fit(self, layers: Layers, options: Options, rng: np.random.Generator) -> Found:
        state, outvoted = Propagation(layers), list[float]()
        while len(outvoted) < self.sweeps and (not outvoted or outvoted[-1]):
            options.report("Propagating labels", 0.95 * len(outvoted) / self.sweeps)
            state.vote(rng.permutation(layers.n_nodes), rng.random(layers.n_nodes))
            outvoted.append(state.vote(np.arange(layers.n_nodes)) / layers.n_nodes)

        labels, k = compact(state.labels), options.n_communities
        settled = "had not settled" if outvoted[-1] else "settled"
        verdict = f"The labels {settled} after {counted(len(outvoted), 'sweep')}."
        if k is not None and k != (own := labels.max() + 1):
            verdict += f" {GIVEN} The method's own {own:,} were {'joined' if own > k else 'split'} by modularity."
            equal = np.array([layer.arcs.nnz / layer.arcs.sum() for layer in layers])
            labels = with_count(copies_modularity_matrix(layers, equal).contracted(layers.copy_node), labels, k, rng)
        return Found(vote_shares(state.votes, labels), verdict, {"share of nodes outvoted": outvoted})


class Propagation:
    """The state of a run: each node's label, its layers R as bits, and the votes that it last received."""

    def __init__(self, layers: Layers) -> None:
        n = layers.n_nodes
        # A pair's set of layers is known by the sum of their 64-bit marks, however many layers there are.
        marks = np.random.default_rng(0).integers(1, 2**63, len(layers), np.uint64)
        linked = [layer.symmetric.astype(bool) for layer in layers]
        pairs = layers.total([matrix.astype(np.uint64) * mark for matrix, mark in zip(linked, marks, strict=True)])
        _, example, kind = np.unique(pairs.data, return_index=True, return_inverse=True)
        ends = np.searchsorted(pairs.indptr, example, "right") - 1, pairs.indices[example]
        sets = _layers_of_pairs(layers, linked, *ends)

        self.labels, self.relevant = np.arange(n, dtype=np.int32), np.zeros((n, (len(layers) + 63) // 64), np.int64)
        self.votes = sp.csr_array((np.zeros(pairs.nnz), pairs.indices, pairs.indptr), shape=(n, n))
        self.degree, self.n_relevant = np.diff(pairs.indptr), np.zeros(n, np.int32)
        lists = (part.astype(np.int32) for part in (pairs.indptr, pairs.indices, kind, sets.indptr, sets.indices))
        self.arrays = (*lists, np.empty(pairs.nnz), self.relevant, self.n_relevant)
        for part in pieces(self.degree * np.minimum(self.degree, len(example), dtype=float), 5e7):
            _begin(part.start, part.stop, self.arrays)

    def vote(self, order: NDArray, chance: NDArray | None = None) -> int:
        """Count these nodes' votes, and return how many are outvoted. With `chance` to break ties, they also follow."""
        chance = np.empty(0) if chance is None else chance
        return sum(
            _vote(order[part], chance[part], self.labels, self.votes.data, self.arrays)
            for part in pieces(self.degree[order])
        )


def _layers_of_pairs(layers: Layers, linked: list[sp.csr_array], u: NDArray, v: NDArray) -> sp.csr_array:
    """Pairs x layers: whether the layer links the pair."""
    asked = sp.csr_array((np.arange(1, len(u) + 1), (u, v)), shape=(layers.n_nodes,) * 2)
    found = [asked[layer.nodes][:, layer.nodes].multiply(m).data - 1 for layer, m in zip(layers, linked, strict=True)]
    rows, columns = np.concatenate(found), np.repeat(np.arange(len(found)), [len(part) for part in found])
    return sp.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=(len(u), len(found)))


@kernel
def _begin(low: int, high: int, arrays: tuple) -> None:
    """Fill in w, and let R(v) be the set of layers whose neighbours weigh most together, or the union of equals."""
    start, _, kind, set_start, set_layer, base, relevant, n_relevant = arrays
    n_kinds = len(set_start) - 1
    uses, kinds, share = np.zeros(n_kinds, np.int32), np.empty(n_kinds, np.int32), np.empty(n_kinds)
    held_by = np.full(64 * relevant.shape[1], -1, np.int32)
    for v in range(low, high):
        count, heaviest = 0, 0.0
        for e in range(start[v], start[v + 1]):
            if uses[kind[e]] == 0:
                kinds[count] = kind[e]
                count += 1
            uses[kind[e]] += 1
        for outer in kinds[:count]:
            for at in range(set_start[outer], set_start[outer + 1]):
                held_by[set_layer[at]] = outer
            subsets = 0
            for other in kinds[:count]:
                at = set_start[other]
                while at < set_start[other + 1] and held_by[set_layer[at]] == outer:
                    at += 1
                subsets += at == set_start[other + 1]
            share[outer] = subsets / count
            heaviest = max(heaviest, share[outer] * uses[outer])
        for e in range(start[v], start[v + 1]):
            base[e] = share[kind[e]]
        for outer in kinds[:count]:
            if share[outer] * uses[outer] >= _TIE * heaviest:
                for layer in set_layer[set_start[outer] : set_start[outer + 1]]:
                    n_relevant[v] += 1 - (relevant[v, layer >> 6] >> (layer & 63) & 1)
                    relevant[v, layer >> 6] |= 1 << (layer & 63)
            uses[outer] = 0


@kernel
def _vote(order: NDArray, chance: NDArray, labels: NDArray, votes: NDArray, arrays: tuple) -> int:
    start, neighbour, kind, set_start, set_layer, base, relevant, n_relevant = arrays
    n, words, outvoted = len(labels), relevant.shape[1], 0
    score, seen_by, near = np.zeros(n), np.full(n, -1, np.int32), np.empty(n, np.int32)
    theirs = np.zeros(words, np.int64)
    for turn, v in enumerate(order):
        count, top, ties = 0, 0.0, 0
        for e in range(start[v], start[v + 1]):
            u, first, last, common = neighbour[e], set_start[kind[e]], set_start[kind[e] + 1], 0
            for at in range(first, last):
                common += relevant[u, set_layer[at] >> 6] >> (set_layer[at] & 63) & 1
            votes[e], c = base[e] * common / (n_relevant[u] + last - first - common), labels[u]
            if seen_by[c] != v:
                near[count], seen_by[c], score[c] = c, v, 0.0
                count += 1
            score[c] += votes[e]
            top = max(top, score[c])
        outvoted += seen_by[labels[v]] != v or score[labels[v]] < _TIE * top
        if len(chance) == 0:
            continue

        for at in range(count):
            if score[near[at]] >= _TIE * top:
                near[ties] = near[at]
                ties += 1
        labels[v], n_relevant[v] = near[int(chance[turn] * ties)], 0
        for word in range(words):
            theirs[word] = relevant[v, word] = 0
        for e in range(start[v], start[v + 1]):
            if labels[neighbour[e]] == labels[v]:
                for word in range(words):
                    theirs[word] |= relevant[neighbour[e], word]
        for e in range(start[v], start[v + 1]):
            if labels[neighbour[e]] == labels[v]:
                for at in range(set_start[kind[e]], set_start[kind[e] + 1]):
                    word, bit = set_layer[at] >> 6, 1 << (set_layer[at] & 63)
                    if theirs[word] & bit and not relevant[v, word] & bit:
                        relevant[v, word] |= bit
                        n_relevant[v] += 1
    return outvoted

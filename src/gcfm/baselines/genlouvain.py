"""Generalised Louvain: the communities of highest multilayer modularity."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray

from gcfm.baselines.assignment import GIVEN, vote_shares
from gcfm.baselines.base import Auto, Found, LayerwiseMethod, affordable, check_counts
from gcfm.baselines.layer_matrices import Layers, copies_modularity_matrix
from gcfm.clustering.groups import Labels, compact
from gcfm.clustering.leiden import maximise, with_count
from gcfm.common.checks import one_of, real_number
from gcfm.core.memberships import indicator, likeliest, siding_with
from gcfm.errors import InputError
from gcfm.methods import Options

_MOST_COUPLINGS = 10**8
_RESOLUTIONS_TRIED = 8


@dataclass(frozen=True, kw_only=True)
class GenLouvain(LayerwiseMethod):
    """Maximises the multilayer modularity of Mucha et al. (2010), which has one null model per layer.

    The optimiser is Louvain's, with the refinement of Waltman and van Eck (2013). Time and memory follow the edges.

    Parameters
    ----------
    coupling
        None ties a node's copies together, so that `gcfm.modularity` itself is maximised. A number, in the unit of the
        edge weights, lets each copy have a community of its own and is the reward for two that agree. A node's
        membership then says how its edges are divided among its copies' communities, which are the result's
        `layer_labels`. With a given number of communities, they are kept only if they come to that number.
    layer_order
        Whether coupling joins all of a node's copies, or each with the next, as for snapshots in time.
    restarts
        Independent runs, of which the best is kept: from 10 on small networks down to 1.
    passes
        The most passes of a run, each from the last one's communities: from 30 down to 3.

    References
    ----------
    .. [1] Mucha, Richardson, Macon, Porter and Onnela (2010). Science 328:876-878.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.detect(gcfm.example_path(), method=GenLouvain(restarts=3)).n_communities
    4
    """

    coupling: float | None = None
    layer_order: Literal["categorical", "ordinal"] = "categorical"
    restarts: int | Auto = "auto"
    passes: int | Auto = "auto"

    name: ClassVar[str] = "genlouvain"
    needs_k: ClassVar[bool] = False
    accepts: ClassVar[frozenset[str]] = frozenset({"layer_weights", "resolution"})
    signed: ClassVar[bool] = True

    def __post_init__(self) -> None:
        check_counts(self, "restarts", "passes")
        one_of("layer_order", self.layer_order, "categorical", "ordinal")
        if self.coupling is not None:
            real_number("coupling", self.coupling)
        elif self.layer_order == "ordinal":
            raise InputError("ordinal layers need a coupling; without one, a node has the same community in all layers")

    def fit(self, layers: Layers, options: Options, rng: np.random.Generator) -> Found:
        scales = np.array([layer.unit * layer.weight for layer in layers])
        unit, node, k = max(scales.max(), self.coupling or 0), layers.copy_node, options.n_communities
        copies = copies_modularity_matrix(layers, scales / unit)
        matrix = tied = copies.contracted(node)
        if self.coupling is not None:
            between = self._couplings(node) * (self.coupling / unit)
            matrix = replace(copies, links=copies.links + between, volume=copies.volume + between.sum())
        strength, size = abs(copies.links).sum(1) + np.finfo(float).tiny, matrix.links.nnz + matrix.degrees.nnz
        restarts, passes = affordable(self.restarts, 1e6, size, 1, 10), affordable(self.passes, 2e7, size, 3, 30)

        def solve(resolution: float, tried: int = 0) -> _Solution:
            def report(done: float) -> None:
                behind = (tried + (len(runs) + done) / restarts) / (_RESOLUTIONS_TRIED if k else 1)
                options.report("Maximising modularity", 0.95 * behind)

            runs: list[tuple[Labels, list[float]]] = []
            while len(runs) < restarts:
                runs.append(maximise(matrix.at(resolution), passes, rng, report))
            labels, history = max(runs, key=lambda run: run[1][-1])
            if self.coupling is None:
                return _Solution(labels, None, resolution, history)
            shares = sp.csr_array((strength / np.bincount(node, strength)[node], (node, labels)))
            return _Solution(likeliest(shares), shares, resolution, history, labels)

        found = solve(options.resolution or 1.0) if k is None else _closest(solve, k)
        labels, shares = found.labels, found.shares
        verdict = f"These communities have the highest modularity found at resolution {found.resolution:.3g}."
        if k is not None:
            verdict = f"{GIVEN} Resolution {found.resolution:.3g} gives {found.count:,}"
            verdict += "." if found.count == k else ", which were then joined or split by modularity."
            if found.count != k:
                labels, shares = with_count(tied.at(found.resolution), compact(labels), k, rng), None
        membership = vote_shares(tied.links, labels) if shares is None else siding_with(labels, shares)
        own = found.copy_labels if shares is not None and k in (None, shares.shape[1]) else None
        losses = {"negative modularity": [-q for q in found.history]}
        return Found(membership, verdict, losses, copy_labels=own, temporal=self.layer_order == "ordinal")

    def _couplings(self, node: NDArray) -> sp.csr_array:
        """The 0/1 matrix of the copies that are coupled."""
        if self.layer_order == "ordinal":
            order = np.argsort(node, kind="stable")
            same = np.flatnonzero(np.diff(node[order]) == 0)
            onward = sp.csr_array((np.ones(len(same)), (order[same], order[same + 1])), shape=(len(node),) * 2)
            return onward + onward.T
        if (pairs := int(np.square(np.bincount(node)).sum()) - len(node)) > _MOST_COUPLINGS:
            raise InputError(
                f"coupling all layers takes {pairs:,} links here, and genlouvain stops at {_MOST_COUPLINGS:,}; "
                "leave the coupling out, or make the layers ordinal"
            )
        return indicator(node) @ indicator(node).T - sp.eye_array(len(node), format="csr")


@dataclass(frozen=True, eq=False)
class _Solution:
    labels: Labels
    shares: sp.csr_array | None
    resolution: float
    history: list[float]
    copy_labels: Labels | None = None

    @property
    def count(self) -> int:
        return len(np.unique(self.labels))


def _closest(solve: Callable[[float, int], _Solution], k: int) -> _Solution:
    """Search for the resolution that gives k communities, or the closest number."""
    low, high, tried = 0.0, np.inf, [solve(1.0, 0)]
    while (last := tried[-1]).count != k and len(tried) < _RESOLUTIONS_TRIED:
        low, high = (last.resolution, high) if last.count < k else (low, last.resolution)
        tried.append(solve(2 * low if high == np.inf else np.sqrt(low * high) or high / 2, len(tried)))
    # Small components keep the count above k at any resolution, and lowering it then only destroys the rest.
    if tried[-1].count > k and low == 0:
        return tried[0]
    return min(tried, key=lambda solution: (abs(solution.count - k), solution.count < k))

"""One answer from several runs, and how far they agree with it. Nothing here is nodes x nodes."""

import pickle
from collections.abc import Iterable
from contextlib import closing
from dataclasses import dataclass, replace
from tempfile import TemporaryFile
from typing import Any, BinaryIO

import numpy as np
import scipy.sparse as sp

from gcfm.clustering import voting
from gcfm.clustering.groups import Labels
from gcfm.common.progress import COMPILING
from gcfm.core.hierarchy import with_level
from gcfm.core.memberships import siding_with
from gcfm.core.multiplex import Multiplex
from gcfm.core.partition import Stability
from gcfm.errors import OutputError
from gcfm.measures import ami
from gcfm.methods import Method, Options
from gcfm.result import Result
from gcfm.runs import executors
from gcfm.runs.single_run import run


def consensus(network: Multiplex, method: Method, options: Options, runs: int, executor: Any) -> Result:
    """Run a method with `runs` seeds of its own, which no other value of `options.seed` shares, and combine them."""
    options.check_method(method)
    seeds = range(options.seed * runs, (options.seed + 1) * runs)
    work = _Runs(network, method, executors.for_each_run(options, executor), seeds)

    def report(stage: str, _: float | None) -> None:
        options.report(stage if stage == COMPILING else f"{len(kept.labels):,} of {runs:,} runs done", None)

    here = replace(work, options=replace(work.options, report=report))
    with TemporaryFile() as file, closing(executors.completed(work, runs, executor, network, options, here)) as done:
        kept = _Shelf(file)
        for number, outcome in done:
            if isinstance(outcome, BaseException):
                raise outcome
            kept.put(number, outcome)
            options.report(f"{len(kept.labels):,} of {runs:,} runs done", 0.95 * len(kept.labels) / runs)
        options.report("Combining the runs", 0.95)
        return (_most_central if len(kept.by_layer) == runs else _combined)(network, options, kept, seeds)


@dataclass(frozen=True, eq=False)
class _Runs:
    network: Multiplex
    method: Method
    options: Options
    seeds: range

    def __call__(self, number: int) -> Result:
        """A result without its network, which would otherwise travel back with each."""
        result = run(self.network, self.method, replace(self.options, seed=self.seeds[number]))
        return replace(result, network=Multiplex((), ()))


class _Shelf:
    """The runs' labels in memory, and the rest of them in a private temporary file."""

    def __init__(self, file: BinaryIO) -> None:
        self.labels, self.by_layer = dict[int, Labels](), dict[int, Labels]()
        self._file, self._starts = file, dict[int, int]()

    def put(self, number: int, result: Result) -> None:
        self.labels[number], self._starts[number] = result.labels.astype(np.int32), self._file.tell()
        if result.by_layer:
            self.by_layer[number] = result.by_layer.label.astype(np.int32)
        try:
            pickle.dump(result, self._file, 5)
            self._file.flush()
        except OSError as error:
            raise OutputError(f"cannot keep the runs in the temporary folder (TMPDIR): {error.strerror}") from None

    def get(self, number: int) -> Result:
        self._file.seek(self._starts[number])
        return pickle.load(self._file)


def _most_central(network: Multiplex, options: Options, kept: _Shelf, seeds: range) -> Result:
    """The run whose labels by layer recur most. A vote for each layer apart could give histories that no run has."""
    runs = [kept.by_layer[number] for number in range(len(seeds))]
    labels = voting.most_typical(runs)
    typical = kept.get(next(number for number, run in enumerate(runs) if run is labels))
    sizes, agreement = np.array([run.max() + 1 for run in runs], np.intp), np.array([ami(labels, run) for run in runs])
    rows, stability = typical.copies, _stability(labels, runs, seeds, sizes, agreement)
    node = np.bincount(rows.node, stability.node, network.n_nodes) / np.bincount(rows.node, None, network.n_nodes).clip(
        1
    )
    return replace(
        typical,
        network=network,
        seed=options.seed,
        settings={**typical.settings, "runs": len(seeds)},
        stability=replace(stability, node=node),
        by_layer=replace(rows, confidence=np.minimum(rows.confidence, stability.node)),
    )


def _combined(network: Multiplex, options: Options, kept: _Shelf, seeds: range) -> Result:
    runs = [kept.labels[number] for number in range(len(seeds))]
    constrained = options.n_communities is not None or options.min_size is not None or options.fixed is not None
    start = voting.most_typical(runs) if constrained else voting.recurring(runs)
    groups = voting.settled(start, runs)
    if constrained:
        groups = _repaired(groups, start, options)

    k, weights, shares = groups.max() + 1, np.zeros(network.n_layers), []
    votes = sp.csr_array((network.n_nodes, k))
    for number, labels in enumerate(runs):
        one = kept.get(number)
        votes += one.membership @ voting.ballots(voting.matches(labels, groups), k)
        weights += one.layer_weights
        shares += [] if one.feature_weight is None else [one.feature_weight]
    placed, membership = _membership(votes, groups, options)

    # What cannot be averaged comes from the run that is most like the consensus.
    found = np.full(network.n_nodes, -1)
    found[placed] = voting.choices(membership)
    agreement = np.array([ami(found, labels) for labels in runs])
    sizes = np.array([labels.max() + 1 for labels in runs], np.intp)
    alike = sizes == len(np.unique(found[placed]))
    typical = kept.get(int(np.lexsort((-agreement, ~alike))[0]))
    result = Result.from_membership(
        network,
        placed,
        membership,
        typical.embedding[placed],
        weights,
        has_structure=typical.has_structure,
        strength="weak" if typical.strength == "clear" and not alike.any() else typical.strength,
        verdict=typical.verdict if alike.any() else "These are the communities that recur most across the runs.",
        losses=typical.losses,
        method=typical.method,
        seed=options.seed,
        settings={**typical.settings, "runs": len(seeds)},
        feature_weight=float(np.mean(shares)) if shares else None,
    )
    if alike.any() and typical.hierarchy and result.n_communities in typical.hierarchy.n_communities:
        result = replace(result, hierarchy=with_level(typical.hierarchy, result.labels, result.membership))
    return replace(result, stability=_stability(result.labels.astype(np.int32), runs, seeds, sizes, agreement))


def _membership(votes: sp.csr_array, groups: Labels, options: Options) -> tuple[np.ndarray, sp.csr_array]:
    """The nodes that have a community, and their shares of the votes, bent as far as the constraints need."""
    k, free = votes.shape[1], groups >= 0
    if options.fixed is not None:
        free &= options.fixed < 0
    # A trace of a vote for its group keeps every row from being empty, and settles ties.
    votes = sp.diags_array(free.astype(float)) @ votes + 1e-6 * voting.ballots(groups, k)
    placed = np.flatnonzero(groups >= 0)
    membership = sp.csr_array(sp.diags_array(1 / votes.sum(1)[placed]) @ votes[placed])
    if options.n_communities is None and options.min_size is None:
        return placed, membership
    labels = groups.copy()
    labels[placed] = voting.choices(membership)
    return placed, siding_with(_repaired(labels, groups, options)[placed], membership)


def _repaired(labels: Labels, valid: Labels, options: Options) -> Labels:
    """Make labels meet the options, by giving each group that falls short its members in `valid`, which meets them."""
    labels = np.where(valid < 0, valid, labels)
    if options.fixed is not None:
        labels = np.where(options.fixed >= 0, valid, labels)
    while True:
        sizes = np.bincount(labels + 1, minlength=valid.max() + 2)[1:]
        short = (sizes < (options.min_size or 1)) & ((sizes > 0) | (options.n_communities is not None))
        restored = np.append(short, False)[valid] & (labels != valid)
        if not restored.any():
            return labels
        labels[restored] = valid[restored]


def _stability(
    labels: Labels, runs: Iterable[Labels], seeds: range, sizes: np.ndarray, agreement: np.ndarray
) -> Stability:
    node, community = np.zeros(len(labels)), np.zeros(labels.max() + 1)
    for one in runs:
        node += (voting.translated(one, labels) == labels) & (labels >= 0)
        community += voting.best_overlaps(labels, one)
    return Stability(node / len(seeds), community / len(seeds), tuple(seeds), sizes, agreement)

"""`compare`: several methods on one network, each with several seeds."""

import time
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field, replace
from multiprocessing import current_process
from typing import Any
from uuid import UUID, uuid4

import numpy as np
from numpy.typing import NDArray

from gcfm.common.checks import whole_number
from gcfm.common.progress import COMPILING, Progress
from gcfm.common.tables import Table
from gcfm.core.multiplex import Multiplex
from gcfm.errors import GcfmError, InputError
from gcfm.example import example_path
from gcfm.io import read
from gcfm.io.given_labels import read_labels
from gcfm.io.side_inputs import attach
from gcfm.methods import METHODS, Method, Options
from gcfm.report.summary import describe_comparison
from gcfm.runs import executors
from gcfm.runs.single_run import checked_options, resolve, run
from gcfm.scores import agreement

_AGREEMENT = "nmi", "ami", "ari", "purity"

# The methods that this process has warmed up, each with the comparison that it belongs to.
_warm: set[tuple[UUID, str]] = set()


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """What `compare` returns. Print it to read it.

    Both tables are dicts of columns, which pandas, Polars and `gcfm.write` take.

    Attributes
    ----------
    table
        A row for each method: how many of its `runs` finished; over those, the mean of each measure, and in a column
        that ends in ``_sd`` its standard deviation; where its `k` came from; and a `note` on what went wrong.
    runs
        A row for each method and seed, with NaN where the run failed.

    Examples
    --------
    >>> import gcfm
    >>> gcfm.compare(gcfm.example_path(), ["mdlpa"], seeds=2).runs["seed"].tolist()
    [0, 1]
    """

    table: Table
    runs: Table

    def __repr__(self) -> str:
        return describe_comparison(self.table)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C stopped a comparison. Its attribute `comparison` holds the runs that had finished."""

    def __init__(self, comparison: Comparison) -> None:
        self.comparison = comparison


def compare(
    network: Any,
    methods: Iterable[str | Method] | Mapping[str, str | Method] | None = None,
    *,
    truth: Any = None,
    n_communities: int | None = None,
    k_from_truth: bool = False,
    k_for_all: bool = False,
    features: Any = None,
    seeds: int = 3,
    seed: int = 0,
    executor: Any = None,
    threads: int | None = None,
    device: str = "cpu",
    progress: Progress | None = None,
) -> Comparison:
    """Run several methods on a network, and measure their communities and their time.

    Runs take place in other processes, so a method that fails or crashes costs only its own row. Each is timed on one
    thread, after the method has been loaded and compiled.

    Parameters
    ----------
    network, executor, threads, device, progress
        As for `gcfm.detect`.
    methods
        Names, or methods with other settings; in a mapping, its keys name the rows. By default, all of `METHODS`.
    truth
        Known labels, which add NMI, AMI, ARI and purity: one per node, a mapping from node to label, or a table of the
        two. They stay in this process, and no method sees them. Only the nodes that have edges are scored.
    n_communities, k_from_truth
        For the methods that need it: this number, or the number of known classes. With neither, they are not run.
    k_for_all
        Give that number also to the methods that can choose their own.
    features
        For the methods that can use them.
    seeds, seed
        Each method runs this many times, with seeds that count up from that one.

    Returns
    -------
    Comparison
        A table with a row for each method, and one with a row for each run.

    Raises
    ------
    InputError
        If the network or an option cannot be used. An error in a method becomes a note in its row.
    WorkerError
        If the cluster cannot be reached.
    KeyboardInterrupt
        On Ctrl-C. Its attribute `comparison` holds the runs that had finished.

    Examples
    --------
    >>> import gcfm
    >>> office = gcfm.example_path()
    >>> gcfm.compare(office, ["genlouvain"], truth=office.with_name("teams.csv")).table["ami"].round(1).tolist()
    [1.0]
    """
    network, chosen = read(network), _named(methods)
    known = None if truth is None else _known(network, truth)
    network, features = attach(network, features)
    if known is not None:
        # All methods are scored on the same nodes, though those that use features can also place nodes without edges.
        known = np.where(network.isolated, -1, np.pad(known, (0, network.n_nodes - len(known))))
    if k_from_truth:
        if known is None or n_communities is not None:
            raise InputError("taking k from the truth needs known labels, and no other number of communities")
        n_communities = len(np.unique(known[known >= 0]))
    if k_for_all and n_communities is None:
        raise InputError("there is no number of communities to give to all methods")
    options = checked_options(
        network,
        n_communities=n_communities,
        features=features,
        seed=seed,
        threads=threads,
        device=device,
        progress=progress,
    )
    seed_range = range(options.seed, options.seed + whole_number("the number of seeds", seeds, 1))
    trials = [(name, seed) for name in chosen for seed in seed_range]
    work = _Trials(network, chosen, trials, executors.for_each_run(options, executor), k_for_all)

    rows: dict[int, dict[str, Any]] = {}
    here = work if current_process().daemon else None  # a worker of multiprocessing's Pool may start no process
    options.report("Starting the methods", 0.0)
    with (
        suppress(KeyboardInterrupt),
        closing(executors.completed(work, len(trials), executor, network, options, here)) as done,
    ):
        for number, outcome in done:
            rows[number] = _row(outcome, known, "from the truth" if k_from_truth else "given")
            options.report(f"{len(rows):,} of {len(trials):,} runs done", len(rows) / len(trials))

    measures = [*(_AGREEMENT if known is not None else ()), "modularity", "communities", "seconds"]
    words = ["k", *(["features"] if features is not None else []), "note"]
    ordered = [rows.get(number, {"note": "interrupted"}) for number in range(len(trials))]
    runs: Table = {"method": [name for name, _ in trials], "seed": np.array([seed for _, seed in trials])}
    runs |= {name: np.array([row.get(name, np.nan) for row in ordered], np.float64) for name in measures}
    runs |= {name: [row.get(name, "") for row in ordered] for name in words}
    comparison = Comparison(_by_method(runs, len(seed_range), measures, words), runs)
    if len(rows) < len(trials):
        raise Interrupted(comparison)
    return comparison


@dataclass(frozen=True, eq=False)
class _Trials:
    """All that the workers get."""

    network: Multiplex
    methods: Mapping[str, str | Method]
    trials: list[tuple[str, int]]
    options: Options
    k_for_all: bool
    comparison: UUID = field(default_factory=uuid4)

    def __call__(self, number: int) -> dict[str, Any]:
        name, seed = self.trials[number]
        method, stages = resolve(self.methods[name]), list[str]()
        options = replace(
            self.options,
            seed=seed,
            n_communities=self.options.n_communities if method.needs_k or self.k_for_all else None,
            features=self.options.features if "features" in method.accepts else None,
            report=lambda stage, _: stages.append(stage),
        )
        options.check_method(method)
        if (self.comparison, name) not in _warm:
            _warm_up(method, options)
            _warm.add((self.comparison, name))
        # A network can call for kernels that the small one did not. The run is then timed again.
        for _ in range(2):
            stages.clear()
            start = time.perf_counter()
            result = run(self.network, method, options)
            seconds = time.perf_counter() - start
            if COMPILING not in stages:
                break
        return {
            "labels": result.labels.astype(np.int32),
            "modularity": result.modularity,
            "communities": result.n_communities,
            "seconds": seconds,
            "k": options.n_communities,
            "features": "not used" if options.features is None else "used",
        }


def _warm_up(method: Method, options: Options) -> None:
    """Let a method import and compile what it needs, on the small example. Only the real run can fail it."""
    network = read(example_path())
    features = attach(network, options.features and np.random.default_rng(0).normal(size=(network.n_nodes, 4)))[1]
    small = checked_options(
        network, n_communities=options.n_communities and 4, features=features, device=options.device
    )
    with suppress(Exception):
        run(network, method, replace(small, threads=options.threads))


def _row(row: dict[str, Any] | BaseException, known: NDArray | None, source: str) -> dict[str, Any]:
    if isinstance(row, BaseException):
        return {"note": str(row) if isinstance(row, GcfmError) else f"{type(row).__name__}: {row}"}
    labels = row.pop("labels")
    row["k"] = "chosen" if row["k"] is None else source
    return row if known is None else row | agreement(known, labels)


def _by_method(runs: Table, seeds: int, measures: list[str], words: list[str]) -> Table:
    finished = np.isfinite(runs["seconds"]).reshape(-1, seeds)
    table: Table = {"method": runs["method"][::seeds], "runs": finished.sum(1)}
    for name in measures:
        values = [row[kept] for row, kept in zip(runs[name].reshape(-1, seeds), finished, strict=True)]
        table[name] = np.array([row.mean() if len(row) else np.nan for row in values])
        table[f"{name}_sd"] = np.array([row.std(ddof=1) if len(row) > 1 else np.nan for row in values])
    for name in words:
        said = (runs[name][first : first + seeds] for first in range(0, len(runs[name]), seeds))
        table[name] = ["; ".join(dict.fromkeys(filter(None, texts))) for texts in said]
    return table


def _named(methods: Any) -> dict[str, str | Method]:
    """Methods that are given by name are left for the workers to import."""
    if methods is None or isinstance(methods, str | Method):
        methods = list(METHODS) if methods is None else [methods]
    named: dict[str, str | Method] = {}
    for name, method in methods.items() if isinstance(methods, Mapping) else ((None, method) for method in methods):
        own = method if isinstance(method, str) and method in METHODS else resolve(method).name
        if (name := own if name is None else str(name)) in named:
            raise InputError(f"two of the methods are called {name}; in Python, a dict can give them other names")
        named[name] = method
    if not named:
        raise InputError("there is no method to compare")
    return named


def _known(network: Multiplex, truth: Any) -> NDArray[np.intp]:
    known = read_labels(truth, network.nodes)[0]
    if not (known[~network.isolated] >= 0).any():
        raise InputError("none of the network's nodes with edges has a known label")
    return known

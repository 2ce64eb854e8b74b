"""The experiments of docs/experiments.md: which methods run on which networks."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
from ablation import VARIANTS, without_self_training
from numpy.typing import NDArray
from peers import PEERS

import gcfm
from gcfm.io.given_labels import read_labels
from gcfm.methods import METHODS, Method
from gcfm.model import GCFM
from gcfm.runs.single_run import resolve

EXPERIMENTS = "mixing", "size", "layers", "real", "ablation", "sensitivity"
FAMILIES = *METHODS, *PEERS
GIVEN_K = "gcfm, k given"


@dataclass(frozen=True)
class Scale:
    """How large the experiments are. `settings` replace the defaults of the neural methods, to save time."""

    seeds: int
    nodes: int
    mixings: tuple[float, ...]
    sizes: tuple[int, ...]
    layers: tuple[int, ...]
    depths: tuple[int, ...]
    widths: tuple[int, ...]
    largest_real: float
    settings: dict[str, dict]


_BRIEF = {name: {"width": 8, "epochs": 2} for name in ("dmgi", "hdmi")}
SCALES = {
    "quick": Scale(
        seeds=1,
        nodes=150,
        mixings=(0.2, 0.65),
        sizes=(150, 200),
        layers=(1, 4),
        depths=(1, 2),
        widths=(8, 16),
        largest_real=100,
        settings={"gcfm-published": {"widths": (8, 10), "pretraining_epochs": 2, "epochs": 1}} | _BRIEF,
    ),
    "usual": Scale(
        seeds=3,
        nodes=1000,
        mixings=(0.2, 0.4, 0.5, 0.6, 0.65, 0.7, 0.75, 0.8),
        sizes=(250, 500, 1000, 2000, 4000),
        layers=(1, 2, 4, 8),
        depths=(1, 2, 3, 4, 6),
        widths=(8, 16, 32, 64, 128),
        largest_real=2000,
        settings={"gcfm-published": {"widths": (32, 64, 128, 10)}, "hdmi": {"epochs": 60}},
    ),
    "full": Scale(
        seeds=10,
        nodes=1000,
        mixings=(0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.65, 0.7, 0.75, 0.8),
        sizes=(250, 500, 1000, 2000, 4000, 8000, 16000),
        layers=(1, 2, 4, 8, 16),
        depths=(1, 2, 3, 4, 5, 6),
        widths=(8, 16, 32, 64, 128, 256, 512),
        largest_real=np.inf,
        settings={},
    ),
}
_HARD = 0.65  # a mixing at which the methods differ


@dataclass(frozen=True)
class Case:
    """A network with its truth for each seed. `key` identifies it among the stored runs."""

    key: str
    load: Callable[[int], tuple[gcfm.Multiplex, NDArray]]


@dataclass(frozen=True)
class Entrant:
    """A method with its settings, which `key` identifies. `run` takes a network, the true k and a seed."""

    family: str
    key: str
    run: Callable[[gcfm.Multiplex, int, int], NDArray]


@dataclass(frozen=True)
class Point:
    """One mean in a figure or table: `line` at `x` in a `panel` of an experiment."""

    experiment: str
    panel: str
    x: float | str
    line: str
    case: Case
    entrant: Entrant


def points(scale: Scale, data: Path | None) -> Iterator[Point]:
    def mlfr(mixing: float = _HARD, nodes: int = scale.nodes, layers: int = 4, **rest: float) -> Case:
        return _generated(nodes, layers, mixing, **{"min_size": 20, "max_size": 80} | rest)

    methods = {name: replace(resolve(name), **scale.settings.get(name, {})) for name in METHODS}
    everyone = {"gcfm": _ours(GCFM()), GIVEN_K: _ours(GCFM(), given_k=True)}
    everyone |= {name: _ours(method) for name, method in methods.items()} | {name: _peer(name) for name in PEERS}
    compared = [
        *(("mixing", "communities of 20 to 80 nodes", x, mlfr(x)) for x in scale.mixings),
        *(("mixing", "communities of 3 to 34 nodes", x, _generated(scale.nodes, 4, x)) for x in scale.mixings),
        *(("size", "", x, mlfr(nodes=x)) for x in scale.sizes),
        *(("layers", "", x, mlfr(layers=x)) for x in scale.layers),
        *(("real", "", name, case) for name, case in _real(data, scale.largest_real)),
    ]
    for *place, case in compared:
        yield from (Point(*place, line, case, entrant) for line, entrant in everyone.items())

    published = methods["gcfm-published"]
    variants = {f"gcfm: {name}": _ours(model) for name, model in VARIANTS.items()}
    variants["gcfm: no self-training, k given"] = Entrant("gcfm", "k-means on the embedding", without_self_training)
    changes = {"whole": {}, "no pre-training": {"pretraining_epochs": 0}, "no KL loss": {"kl_weight": 0}}
    changes["no training"] = {"pretraining_epochs": 0, "epochs": 0}
    variants |= {f"gcfm-published: {name}": _ours(replace(published, **change)) for name, change in changes.items()}
    kinds = {"plain": mlfr(), "noise layers": mlfr(0.55, noise_layers=4), "absent nodes": mlfr(0.5, absent=0.4)}
    for x, case in kinds.items():
        yield from (Point("ablation", "", x, line, case, entrant) for line, entrant in variants.items())

    first = 512 if published.widths == "auto" else published.widths[0]
    sizes = [("depth", x, GCFM(depth=x), _widths(first, x)) for x in scale.depths]
    sizes += [("width", x, GCFM(width=x), _widths(x, 4)) for x in scale.widths]
    for panel, x, default, widths in sizes:
        for method in default, replace(published, widths=widths):
            yield Point("sensitivity", panel, x, method.name, mlfr(), _ours(method))


def _widths(first: int, depth: int) -> tuple[int, ...]:
    """Of the published model's scales, in the paper's proportions."""
    return *(first << min(t, 2) for t in range(depth - 1)), 10


def _ours(method: Method, given_k: bool = False) -> Entrant:
    def run(network: gcfm.Multiplex, k: int, seed: int) -> NDArray:
        return gcfm.detect(network, k if given_k or method.needs_k else None, None, method, seed, threads=1).labels

    return Entrant(method.name, f"{method!r}{', k given' * given_k}", run)


def _peer(name: str) -> Entrant:
    return Entrant(name, name, lambda network, _, seed: PEERS[name](network, seed))


def _generated(*sizes: float, **options: float) -> Case:
    def load(seed: int) -> tuple[gcfm.Multiplex, NDArray]:
        made = gcfm.generators.mlfr(*sizes, **options, seed=seed)
        return made.network, made.labels

    return Case(f"mlfr({', '.join([*map(str, sizes), *(f'{name}={x}' for name, x in options.items())])})", load)


def _real(data: Path | None, largest: float) -> Iterator[tuple[str, Case]]:
    """Every subfolder with edges.csv and labels.csv, unless it has more labelled nodes than `largest`."""
    for labels in sorted(data.glob("*/labels.csv")) if data else []:
        edges = next(labels.parent.glob("edges.csv*"), None)
        if edges and len(labels.read_bytes().splitlines()) - 1 <= largest:
            yield labels.parent.name, Case(labels.parent.name, partial(_read, edges, labels))


def _read(edges: Path, labels: Path, seed: int) -> tuple[gcfm.Multiplex, NDArray]:
    network = gcfm.read(edges)
    return network, read_labels(labels, network.nodes)[0]

"""Print the tables of docs/benchmarks.md: python benchmarks/run.py SUITE [--data FOLDER]. Needs the bench extra."""

from __future__ import annotations

import argparse
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from ablation import VARIANTS, without_self_training
from numpy.typing import NDArray
from peers import PEERS, leiden_flat
from planted import REGIMES, planted, random_layers
from scipy.optimize import linear_sum_assignment

import gcfm
from gcfm.io.given_labels import read_labels
from gcfm.io.side_inputs import attach

SEEDS = range(3)
Case = tuple[gcfm.Multiplex, NDArray]
Method = Callable[[gcfm.Multiplex, int, int], NDArray]  # network, true k, seed


QUALITY: dict[str, Method] = {
    "gcfm": lambda network, _, seed: gcfm.detect(network, seed=seed).labels,
    "gcfm, k given": lambda network, k, seed: gcfm.detect(network, k, seed=seed).labels,
} | {
    name: lambda network, _, seed, peer=peer: peer(network, seed)
    for name, peer in (PEERS | {"leiden-log": partial(leiden_flat, tempered=True)}).items()
}
ABLATION: dict[str, Method] = {
    name: lambda network, _, seed, model=model: gcfm.detect(network, method=model, seed=seed).labels
    for name, model in VARIANTS.items()
} | {"no self-training, k given": without_self_training}


def planted_cases() -> Iterable[tuple[str, list[Case]]]:
    for regime in REGIMES:
        drawn = [planted(regime, seed) for seed in SEEDS]
        yield regime, [(gcfm.read(layers), truth) for layers, truth in drawn]


def real_cases(folder: Path) -> Iterable[tuple[str, list[Case]]]:
    """Every subfolder with edges.csv and labels.csv, but for those meant for methods that use node attributes."""
    for labels in sorted(folder.glob("*/labels.csv")):
        if not labels.with_name("features.npz").exists():
            network = gcfm.read(next(labels.parent.glob("edges.csv*")))
            yield labels.parent.name, [(network, read_labels(labels, network.nodes)[0])] * len(SEEDS)


def compare(groups: Iterable[tuple[str, list[Case]]], methods: dict[str, Method]) -> None:
    """Mean AMI over the seeds, on labelled nodes that have an edge."""

    def score(method: Method, network: gcfm.Multiplex, truth: NDArray, seed: int) -> float:
        truth = np.where(network.isolated, -1, truth)
        return gcfm.ami(truth, method(network, len(np.unique(truth[truth >= 0])), seed))

    print(f"| network | {' | '.join(methods)} |\n|---|{'--:|' * len(methods)}")
    rows = []
    for name, cases in groups:
        rows.append([np.mean([score(m, *case, seed) for seed, case in enumerate(cases)]) for m in methods.values()])
        print(f"| {name} | {' | '.join(f'{x:z.3f}' for x in rows[-1])} |", flush=True)
    print(f"| **mean** | {' | '.join(f'**{x:.3f}**' for x in np.mean(rows, axis=0))} |")


def null() -> None:
    results = [gcfm.detect(random_layers(n, seed), seed=seed) for n in (60, 200, 1000, 5000) for seed in range(25)]
    print(f"Communities reported in {sum(r.has_structure for r in results)} of {len(results)} random networks.")


def trust(folder: Path) -> None:
    """How many nodes are confident, and how many of those stay put with another seed and 2% of the edges gone."""
    print(f"| strength | networks | confident | of those, stay | lowest | of the others, stay |\n|---|{'--:|' * 5}")
    rows: dict[str, list] = {}
    for _, ((network, _), *_) in real_cases(folder):
        result, rng = gcfm.detect(network), np.random.default_rng(0)
        kept = ((layer, rng.random(layer.n_edges) > 0.02) for layer in network.layers)
        layers = tuple(replace(x, source=x.source[at], target=x.target[at], weight=x.weight[at]) for x, at in kept)
        again = gcfm.detect(replace(network, layers=layers), seed=1).labels
        both = (result.labels >= 0) & (again >= 0)
        before, after, sure = result.labels[both], again[both], result.confidence[both] >= 0.9
        partner = np.full(result.n_communities, -1)
        matched = linear_sum_assignment(sp.coo_array((np.ones(len(after)), (before, after))).toarray(), maximize=True)
        partner[matched[0]] = matched[1]
        stays = partner[before] == after
        shares = [stays[at].mean() if at.any() else np.nan for at in (sure, ~sure)]
        rows.setdefault(result.strength, []).append([sure.mean(), *shares])
    for strength, found in sorted(rows.items()):
        (confident, stay, others), lowest = np.nanmean(found, 0), np.nanmin(found, 0)[1]
        print(f"| {strength} | {len(found)} | {confident:.2f} | {stay:.3f} | {lowest:.2f} | {others:.2f} |")


def attributed(folder: Path) -> None:
    """Mean NMI over the seeds with k given, on all labelled nodes."""
    print(f"| network | gcfm | edges only | k not given | attributes' weight |\n|---|{'--:|' * 4}")
    for matrix in sorted(folder.glob("*/features.npz")):
        network, features = attach(gcfm.read(next(matrix.parent.glob("edges.csv*"))), matrix)
        truth = read_labels(matrix.with_name("labels.csv"), network.nodes)[0]
        settings = (truth.max() + 1, features), (truth.max() + 1, None), (None, features)
        results = [[gcfm.detect(network, *setting, seed=seed) for seed in SEEDS] for setting in settings]
        cells = [np.mean([gcfm.nmi(truth, result.labels) for result in found]) for found in results]
        cells.append(np.mean([result.feature_weight for result in results[0]]))
        print(f"| {matrix.parent.name} | {' | '.join(f'{x:.3f}' for x in cells)} |", flush=True)


def planted_attributes() -> None:
    """Mean AMI with k given and 50 normal columns, whose means differ between communities by the given spread."""

    def detect(spread: float | None, network: gcfm.Multiplex, truth: NDArray, seed: int) -> float:
        rng, k = np.random.default_rng(seed), truth.max() + 1
        features = None if spread is None else rng.normal(spread * rng.normal(size=(k, 50))[truth])
        return gcfm.ami(np.where(network.isolated, -1, truth), gcfm.detect(network, k, features, seed=seed).labels)

    print(f"| network | none | random | spread 0.1 | spread 0.2 |\n|---|{'--:|' * 4}")
    for name, cases in planted_cases():
        cells = [np.mean([detect(x, *case, seed) for seed, case in enumerate(cases)]) for x in (None, 0, 0.1, 0.2)]
        print(f"| {name} | {' | '.join(f'{x:.3f}' for x in cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=["quality", "ablation", "null", "attributes", "trust"])
    parser.add_argument("--data", type=Path, help="a folder of real networks to use in place of the planted ones")
    args = parser.parse_args()
    if args.suite in ("quality", "ablation"):
        compare(
            real_cases(args.data) if args.data else planted_cases(), QUALITY if args.suite == "quality" else ABLATION
        )
    elif args.suite == "trust":
        trust(args.data)
    elif args.suite == "null":
        null()
    else:
        attributed(args.data) if args.data else planted_attributes()

"""Print the tables of docs/benchmarks.md: python benchmarks/run.py SUITE [--data FOLDER]. Needs the bench extra."""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from ablation import VARIANTS, without_self_training
from numpy.typing import NDArray
from planted import REGIMES, Planter, planted, random_layers

import gcfm
from gcfm.readers.label_table import read_labels

SEEDS = range(3)
Case = tuple[gcfm.Multiplex, NDArray]
Method = Callable[[gcfm.Multiplex, int, int], NDArray]  # network, true k, seed


def leidenalg_multiplex(network: gcfm.Multiplex, _: int, seed: int) -> NDArray:
    """leidenalg's multiplex optimiser with modularity, on undirected layers of mean weight 1."""
    import igraph
    import leidenalg

    graphs = []
    for layer in network.layers:
        graph = igraph.Graph(network.n_nodes, np.column_stack([layer.source, layer.target]))
        graph.es["weight"] = layer.weight / layer.weight.mean()
        graphs.append(graph.simplify(combine_edges="max") if layer.directed else graph)
    kind = leidenalg.ModularityVertexPartition
    return np.array(leidenalg.find_partition_multiplex(graphs, kind, weights="weight", seed=seed)[0])


QUALITY: dict[str, Method] = {
    "gcfm": lambda network, _, seed: gcfm.detect(network, seed=seed).labels,
    "gcfm, k given": lambda network, k, seed: gcfm.detect(network, k, seed=seed).labels,
    "leidenalg": leidenalg_multiplex,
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
            network = gcfm.read(labels.with_name("edges.csv"))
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


def speed() -> None:
    gcfm.detect(planted("clear")[0])
    print("| nodes | edges | communities | gcfm | leidenalg | ratio | AMI, gcfm | AMI, leidenalg |\n|" + "--:|" * 8)
    for n, k in (2000, 10), (20_000, 40), (100_000, 200):
        planter = Planter(n, k, seed=0)
        network = gcfm.read([planter.layer(10, 0.6) for _ in range(4)])
        seconds, scores = [], []
        for method in QUALITY["gcfm"], leidenalg_multiplex:
            start = time.perf_counter()
            labels = method(network, k, 0)
            seconds.append(time.perf_counter() - start)
            scores.append(gcfm.ami(planter.truth, labels))
        times = f"{seconds[0]:.1f} s | {seconds[1]:.1f} s | {seconds[1] / seconds[0]:.1f}"
        print(f"| {n:,} | {network.n_edges:,} | {k} | {times} | {scores[0]:.3f} | {scores[1]:.3f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=["quality", "ablation", "null", "speed"])
    parser.add_argument("--data", type=Path, help="a folder of real networks to use in place of the planted ones")
    args = parser.parse_args()
    if args.suite in ("quality", "ablation"):
        compare(
            real_cases(args.data) if args.data else planted_cases(), QUALITY if args.suite == "quality" else ABLATION
        )
    else:
        {"null": null, "speed": speed}[args.suite]()

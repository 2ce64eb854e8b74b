"""Print the tables of docs/methods.md: python benchmarks/baselines.py SUITE [--data FOLDER]. Needs the bench extra."""

from __future__ import annotations

import argparse
import csv
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import scipy.sparse as sp
from numpy.typing import NDArray
from planted import Planter, planted

import gcfm
from gcfm.baselines import CSNMF, MDLPA, PMM
from gcfm.io.given_labels import read_labels
from gcfm.methods import Method
from gcfm.runs.single_run import resolve

BASELINES = "pmm", "mdlpa", "csnmf", "dmgi", "hdmi", "genlouvain"
Case = tuple[gcfm.Multiplex, NDArray]


def node_names(folder: Path) -> list[str]:
    with (folder / "nodes.csv").open(encoding="utf-8", newline="") as file:
        return [row["node"] for row in csv.DictReader(file)]


def public(folder: Path) -> Case:
    """The network, with its nodes in the order of nodes.csv, which the attributes follow, and its known groups."""
    nodes = node_names(folder)
    network = gcfm.read(next(folder.glob("edges.csv*")))
    position = {name: i for i, name in enumerate(nodes)}
    at = np.array([position[str(name)] for name in network.nodes])
    layers = [sp.coo_array((s.weight, (at[s.source], at[s.target])), (len(nodes),) * 2) for s in network.layers]
    return gcfm.read(layers, directed=network.directed), read_labels(folder / "labels.csv", nodes)[0]


def aucs_52(folder: Path) -> Case:
    """The cut of AUCS that MDLPA's authors use: without those who are in no group, in two, or alone in theirs."""
    network, truth = public(folder)
    keep = (truth >= 0) & (np.bincount(truth + 1)[truth + 1] > 1) & ~np.isin(node_names(folder), ["U4", "U123"])
    return gcfm.read([network.adjacency(s)[keep][:, keep] for s in range(network.n_layers)]), truth[keep]


def nmi(case: Case, method: str | Method, seed: int, features: sp.csr_array | None = None) -> float:
    network, truth = case
    k = len(np.unique(truth[truth >= 0])) if resolve(method).needs_k else None
    return gcfm.nmi(truth, gcfm.detect(network, k, features, method, seed, threads=1).labels)


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def head(*cells: str) -> None:
    row(*cells)
    print("|---|" + "--:|" * (len(cells) - 1))


def sanity(data: Path) -> None:
    cases = aucs_52(data / "aucs"), public(data / "cora292"), public(data / "mpd_mit")
    methods = {
        "`PMM(unit_rows=False)`": PMM(unit_rows=False),
        "`PMM()`": PMM(),
        "`MDLPA()`": MDLPA(),
        '`CSNMF(alpha=0.5, start="uniform")`': CSNMF(alpha=0.5, start="uniform"),
        "`CSNMF(alpha=0.5)`": CSNMF(alpha=0.5),
        "`CSNMF()`": CSNMF(),
    }
    head("method", "AUCS-52", "CoRA-292", "MPD-87")
    for name, method in methods.items():
        row(name, *(f"{np.mean([nmi(case, method, seed) for seed in range(10)]):.2f}" for case in cases))


def acm(data: Path) -> None:
    case, features = public(data / "acm"), sp.csr_array(sp.load_npz(data / "acm" / "features.npz"))
    head("method", "NMI", "CPU seconds")
    for method in "dmgi", "hdmi":
        start = time.process_time()
        scores = [f"{nmi(case, method, seed, features):.3f}" for seed in (1, 2)]
        row(f"`{method}`", ", ".join(scores), f"{(time.process_time() - start) / len(scores):.0f}")


def modularity(data: Path) -> None:
    """Against leidenalg on the very same objective: a null model per layer, with weights and directions kept."""
    import igraph
    import leidenalg

    def leiden(network: gcfm.Multiplex, seed: int) -> list[int]:
        n = network.n_nodes
        graphs = [
            igraph.Graph(n, np.column_stack([s.source, s.target]), s.directed, edge_attrs={"w": s.weight})
            for s in network.layers
        ]
        kind = leidenalg.RBConfigurationVertexPartition
        return leidenalg.find_partition_multiplex(graphs, kind, weights="w", seed=seed)[0]

    real = "aucs", "lazega", "dkpol", "wtn", "highschool2013_days", "cora"
    networks = {name: public(data / name)[0] for name in real}
    networks |= {f"planted, {name}": gcfm.read(planted(name)[0]) for name in ("clear", "faint", "many thin layers")}
    head("network", "`genlouvain`", "leidenalg", "difference")
    for name, network in networks.items():
        ours = np.mean([gcfm.detect(network, method="genlouvain", seed=seed).modularity for seed in range(3)])
        theirs = np.mean([gcfm.modularity(network, leiden(network, seed)) for seed in range(3)])
        row(name, f"{ours:.4f}", f"{theirs:.4f}", f"{ours / theirs - 1:+z.1%}")


def large_run(method: str) -> tuple[str, ...]:
    planter = Planter(100_000, 200, seed=0)
    case, start = (gcfm.read([planter.layer(10, 0.6) for _ in range(4)]), planter.truth), time.process_time()
    score = nmi(case, method, 0)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    return f"`{method}`", f"{time.process_time() - start:.0f}", f"{peak:.1f}", f"{score:.3f}"


def scale(methods: list[str]) -> None:
    head("method", "CPU seconds", "peak GiB", "NMI")
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for cells in fresh.map(large_run, methods):
            row(*cells)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=["sanity", "acm", "modularity", "scale"])
    parser.add_argument("--data", type=Path, help="the folder of public networks, one subfolder each")
    parser.add_argument("--methods", nargs="+", choices=BASELINES, default=BASELINES, help="for the suite scale")
    args = parser.parse_args()
    if args.suite == "scale":
        scale(args.methods)
    elif args.data is None:
        parser.error(f"the suite {args.suite} needs --data")
    else:
        {"sanity": sanity, "acm": acm, "modularity": modularity}[args.suite](args.data)

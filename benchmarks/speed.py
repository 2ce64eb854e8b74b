"""Print the tables of docs/performance.md: python benchmarks/speed.py CASE... [--data FOLDER]. Needs the bench extra.

Every peer runs in the same call as gcfm. Run nothing else meanwhile.
"""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from peers import leiden_flat, leidenalg_multiplex, networkit_plm
from planted import REGIMES, Planter, planted

import gcfm

HARD = "fao_trade", "dblp4057", "twitter_sanremo", "homo_genetic", "arxiv_netscience"


def timed(function: Callable[..., Any], *arguments: Any, **options: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    value = function(*arguments, **options)
    return time.perf_counter() - start, value


def process(*arguments: object, **environment: str) -> tuple[float, float]:
    """Seconds and peak GiB of Python with these arguments. A small launcher keeps this process out of the peak."""
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", launcher, sys.executable, *map(str, arguments)]
    seconds, peak = map(float, subprocess.check_output(command, env=os.environ | environment).split())
    return seconds, peak / (2**30 if sys.platform == "darwin" else 2**20)


def row(*cells: object) -> None:
    print("|", " | ".join(f"{x:,}" if isinstance(x, int) else str(x) for x in cells), "|", flush=True)


def head(*cells: str) -> None:
    print()
    row(*cells)
    print("|---|" + "--:|" * (len(cells) - 1))


def timing_case(n: int) -> tuple[gcfm.Multiplex, np.ndarray]:
    planter = Planter(n, max(10, n // 500), seed=0)
    return gcfm.read([planter.layer(10, 0.6) for _ in range(4)]), planter.truth


def peers(_: Path) -> None:
    methods = {"gcfm": lambda network: gcfm.detect(network).labels, "leidenalg": leidenalg_multiplex}
    methods |= {"igraph, flat": leiden_flat} | ({"NetworKit, flat": networkit_plm} if find_spec("networkit") else {})
    head("nodes", "edges", *methods, "leidenalg / gcfm")
    for n in 2000, 20_000, 100_000:
        network, truth = timing_case(n)
        runs = [timed(method, network) for method in methods.values()]
        cells = (f"{seconds:.2f} s, AMI {gcfm.ami(truth, labels):.3f}" for seconds, labels in runs)
        row(n, network.n_edges, *cells, f"{runs[1][0] / runs[0][0]:.1f}")


def against_leidenalg(networks: dict[str, gcfm.Multiplex]) -> None:
    head("network", "nodes", "layers", "edges", "gcfm, s", "leidenalg, s", "ratio")
    total = np.zeros(2)
    for name, network in networks.items():
        ours, theirs = timed(gcfm.detect, network)[0], timed(leidenalg_multiplex, network)[0]
        total += ours, theirs
        sizes = network.n_nodes, network.n_layers, network.n_edges
        row(name, *sizes, f"{ours:.2f}", f"{theirs:.2f}", f"{theirs / ours:.1f}")
    row("**total**", "", "", "", f"{total[0]:.2f}", f"{total[1]:.2f}", f"{total[1] / total[0]:.1f}")


def small(_: Path) -> None:
    against_leidenalg({regime: gcfm.read(planted(regime)[0]) for regime in REGIMES})


def hard(data: Path) -> None:
    against_leidenalg({name: gcfm.read(next((data / name).glob("edges.csv*"))) for name in HARD})


def scale(_: Path) -> None:
    head("nodes", "edges", "communities", "found", "AMI", "seconds", "peak GiB")
    with tempfile.TemporaryDirectory() as folder:
        edges, out = Path(folder, "edges.csv"), Path(folder, "out.csv")
        for n, k in (100_000, 200), (1_000_000, 2000), (200_000, 10_000):
            planter = Planter(n, k, seed=0)
            network = gcfm.read([planter.layer(10, 0.6) for _ in range(4)])
            gcfm.write(network, edges)
            seconds, peak = process("-m", "gcfm", "detect", edges, "-o", out)
            node, labels = np.loadtxt(out, int, delimiter=",", skiprows=1, usecols=(0, 1), unpack=True)
            found = int(labels.max()) + 1, f"{gcfm.ami(planter.truth[node], labels):.3f}"
            row(n, network.n_edges, k, *found, f"{seconds:.1f}", f"{peak:.2f}")


def threads(_: Path) -> None:
    network = timing_case(100_000)[0]
    runs = [[timed(gcfm.detect, network, threads=count) for count in (1, 2)] for _ in range(3)]
    one, two = np.median([[seconds for seconds, _ in pair] for pair in runs], axis=0)
    same = all(np.array_equal(result.confidence, runs[0][0][1].confidence) for pair in runs for _, result in pair)
    print(f"\nOne thread {one:.2f} s, two {two:.2f} s: {one / two:.2f} times as fast. The same result: {same}.")


def start(data: Path) -> None:
    detect = "-m", "gcfm", "detect", data / "aucs" / "edges.csv"
    commands = {'`python -c "import torch"`': ("-c", "import torch"), "`gcfm --help`": ("-m", "gcfm", "--help")}
    commands["`gcfm detect` on AUCS"] = detect
    seconds = np.median([[process(*command)[0] for command in commands.values()] for _ in range(5)], axis=0)
    with tempfile.TemporaryDirectory() as empty:
        first = process(*detect, NUMBA_CACHE_DIR=empty)[0]
    head("process", "seconds", "ratio")
    for name, value in *zip(commands, seconds, strict=True), ("the same, with no kernels compiled yet", first):
        row(name, f"{value:.2f}", f"{value / seconds[0]:.1f}")


def features(data: Path) -> None:
    head("network", "gcfm, s", "dmgi, s", "hdmi, s")
    for matrix in sorted(data.glob("*/features.npz")):
        network = gcfm.read(next(matrix.parent.glob("edges.csv*")))
        k = len(set(np.loadtxt(matrix.with_name("labels.csv"), str, delimiter=",", skiprows=1, usecols=1)))
        seconds = [timed(gcfm.detect, network, k, matrix, method)[0] for method in ("gcfm", "dmgi", "hdmi")]
        row(matrix.parent.name, *(f"{value:.1f}" for value in seconds))


def commands(_: Path) -> None:
    head("task", "2,000 nodes: Python", "command", "100,000 nodes: Python", "command")
    times: dict[str, list[str]] = {}
    for n in 2000, 100_000:
        with tempfile.TemporaryDirectory() as folder:
            for task, (call, *command) in _tasks(n, Path(folder)).items():
                times.setdefault(task, []).extend(
                    f"{x:.2f}" for x in (timed(call)[0], process("-m", "gcfm", *command)[0])
                )
    for task, cells in times.items():
        row(task, *cells)


def _tasks(n: int, folder: Path) -> dict[str, tuple]:
    """For each task, its call and then its command."""
    csv, saved, table = folder / "net.csv", folder / "result.gcfm", folder / "out.csv"
    network = gcfm.generators.mlfr(n, 4, 0.5).network
    result = gcfm.detect(network)
    gcfm.write(result, table)
    tasks: dict[str, tuple] = {
        "generate mLFR": (lambda: gcfm.write(gcfm.generators.mlfr(n, 4, 0.5).network, csv),),
        "detect and save": (lambda: gcfm.detect(csv).save(saved), "detect", csv, "-o", saved),
        "score": (lambda: gcfm.modularity(gcfm.read(csv), result.labels), "score", csv, table),
        "report": (
            lambda: gcfm.write_report(gcfm.load(saved), folder / "r.html"),
            "report",
            saved,
            "-o",
            folder / "r.html",
        ),
        "consensus of 4 runs": (lambda: gcfm.detect(csv, runs=4), "detect", csv, "--runs", 4),
    }
    tasks["generate mLFR"] += "generate", "mlfr", "--nodes", n, "--mixing", 0.5, "-o", csv
    methods = ["gcfm", "genlouvain", "mdlpa"]
    tasks["compare 3 methods"] = (lambda: gcfm.compare(csv, methods=methods, seeds=1), "compare", csv, "--seeds", 1)
    tasks["compare 3 methods"] += "--methods", *methods
    for suffix in "parquet", "mpx", "net", "graphml":
        path = folder / f"net.{suffix}"
        tasks[f"CSV to {suffix}"] = (lambda path=path: gcfm.write(gcfm.read(csv), path), "convert", csv, "-o", path)
        tasks[f"read {suffix}"] = (lambda path=path: gcfm.read(path), "info", path)
    return tasks


CASES = {case.__name__: case for case in (peers, small, hard, scale, threads, start, features, commands)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", nargs="+", choices=CASES)
    parser.add_argument("--data", type=Path, help="the folder of public networks, for hard, start and features")
    args = parser.parse_args()
    if not args.data and {"hard", "start", "features"} & set(args.cases):
        parser.error("these cases need --data")
    gcfm.detect(gcfm.example_path(), 5, np.arange(48)[:, None])  # loads the kernels
    for name in args.cases:
        CASES[name](args.data)

"""Time and peak memory of reading a large CSV file of names, against Polars merely parsing it.

    python benchmarks/reading.py [--rows 20000000] [--nodes 1000000] [--repeats 3]

Each measurement is a fresh process that reads the file from the page cache. Times leave out ``import polars`` and
``import gcfm``, and include whatever gcfm imports later. Memory is the process's peak resident size.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from importlib import import_module
from pathlib import Path

READERS = {"polars": "read_csv", "gcfm": "read"}


def write_edges(path, n_rows, n_nodes):
    """Rows in random order between random names, which is the worst case for the caches."""
    import numpy as np
    import polars as pl

    rng = np.random.default_rng(0)
    names = pl.Series([f"user_{number:x}" for number in rng.choice(1 << 36, n_nodes, replace=False)])
    layers = pl.Series(["work", "home", "lunch", "email"])
    with path.open("wb") as file:
        for start in range(0, n_rows, 1_000_000):
            size = min(1_000_000, n_rows - start)
            columns = {"source": names, "target": names, "layer": layers}
            block = {title: values.gather(rng.integers(len(values), size=size)) for title, values in columns.items()}
            pl.DataFrame(block | {"weight": rng.integers(1, 10, size)}).write_csv(file, include_header=not start)


def measure(package, path):
    read = getattr(import_module(package), READERS[package])
    wall, cpu = time.perf_counter(), time.process_time()
    read(path)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**30 if sys.platform == "darwin" else 2**20)
    print(json.dumps({"seconds": time.perf_counter() - wall, "cpu": time.process_time() - cpu, "peak": peak}))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--nodes", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.measure:
        return measure(*args.measure)

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "edges.csv")
        write_edges(path, args.rows, args.nodes)
        print(f"{args.rows:,} rows, {args.nodes:,} names, {path.stat().st_size / 2**20:,.0f} MiB")
        runs = {package: [] for package in READERS}
        for package in [*READERS] * args.repeats:
            command = [sys.executable, __file__, "--measure", package, path]
            runs[package].append(json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout))

    print("\n| reader | seconds, best | slowest | CPU seconds, best | peak GiB |\n|---|---|---|---|---|")
    best = {}
    for package, results in runs.items():
        seconds, cpu, peak = ([run[what] for run in results] for what in ("seconds", "cpu", "peak"))
        best[package] = min(seconds), min(cpu)
        print(f"| {package} | {min(seconds):.2f} | {max(seconds):.2f} | {min(cpu):.2f} | {max(peak):.2f} |")
    wall, cpu = (ours / theirs for ours, theirs in zip(best["gcfm"], best["polars"], strict=True))
    print(f"\ngcfm takes {wall:.1f} times as long as Polars, and {cpu:.1f} times its CPU time")


if __name__ == "__main__":
    main()
